"""`shotbase audit`"""

import csv
import json
import sys
from itertools import islice
from typing import Annotated

import typer

from catalog.errors import InvalidInput
from catalog.spreadsheets import safe_cells
from ops.cli.connection import connect
from ops.cli.output import JsonFlag, print_json, print_table

_COLUMNS = ("time", "actor", "address", "action", "detail")
_TABLE_ROWS = 50
_PAGE_SIZE = 1000


def audit(
    actor: Annotated[str, typer.Option(help="Only what this user did.")] = "",
    action: Annotated[str, typer.Option(help="Such as search, login or user.add.")] = "",
    containing: Annotated[str, typer.Option(help="Text in the detail, such as an id.")] = "",
    since: Annotated[str | None, typer.Option(help="Such as 2030-06-30.")] = None,
    until: str | None = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"By default {_TABLE_ROWS} in a table, else all.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List or export the audit log, the latest entry first."""
    from acl.times import parse_moment
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.admin_pb2 import ListAuditRequest

    if as_csv and as_json:
        raise InvalidInput("give either --csv or --json")
    limit = limit or (None if as_csv or as_json else _TABLE_ROWS)
    request = ListAuditRequest(
        actor=actor,
        action=action,
        containing=containing,
        since=None if since is None else parse_moment(since),
        until=None if until is None else parse_moment(until),
        page_size=min(limit or _PAGE_SIZE, _PAGE_SIZE),
    )
    with connect() as client:
        listing = pages(client.admin.ListAudit, request)
        entries = islice((as_document(entry) for page in listing for entry in page.entries), limit)
        rows = ([entry[column] for column in _COLUMNS] for entry in entries)
        if as_json:
            print_json({"entries": [e | {"detail": json.loads(e["detail"])} for e in entries]})
        elif as_csv:
            writer = csv.writer(sys.stdout)
            writer.writerow(_COLUMNS)
            writer.writerows(map(safe_cells, rows))
        else:
            print_table(_COLUMNS, rows)
