"""`shotbase audit`"""

import csv
import json
import sys
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Annotated, Any

import typer

from acl.times import format_moment
from catalog.errors import InvalidInput
from catalog.spreadsheets import safe_cells
from ops.cli.connection import connect
from ops.cli.options import date_option
from ops.cli.output import JsonFlag, print_json, print_table, say

app = typer.Typer(name="audit")

_COLUMNS = ("time", "actor", "address", "action", "detail")
_TABLE_ROWS = 50
_PAGE_SIZE = 1000
_ACTION_HELP = "Such as search, login, refused, rule, pin, user or user.add."


@app.callback(invoke_without_command=True)
def audit(
    context: typer.Context,
    actor: Annotated[str, typer.Option(metavar="USER", help="Only what this user did.")] = "",
    action: Annotated[str, typer.Option(help=_ACTION_HELP)] = "",
    containing: Annotated[str, typer.Option(help="Text in the detail, such as an id.")] = "",
    since: Annotated[datetime | None, date_option("--since", "Such as 2030-06-30.")] = None,
    until: Annotated[datetime | None, date_option("--until", "Only what came before.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"By default {_TABLE_ROWS} in a table, else all.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List or export the audit log, the latest entry first."""
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.admin_pb2 import ListAuditRequest

    if context.invoked_subcommand:
        if any(context.params.values()):  # or more would go than was meant
            raise InvalidInput("prune takes no filter, and its options stand after it")
        return
    if as_csv and as_json:
        raise InvalidInput("give either --csv or --json")
    request = ListAuditRequest(
        actor=actor,
        action=action,
        containing=containing,
        since=since,
        until=until,
        page_size=_PAGE_SIZE,
    )
    with connect() as client:
        listing = pages(client.admin.ListAudit, request)
        entries = (as_document(entry) for page in listing for entry in page.entries)
        if as_json:
            wanted = islice(entries, limit)
            print_json({"entries": [e | {"detail": json.loads(e["detail"])} for e in wanted]})
        elif as_csv:
            writer = csv.writer(sys.stdout)
            writer.writerow(_COLUMNS)
            writer.writerows(safe_cells(_cells(entry)) for entry in islice(entries, limit))
        else:
            _print_entries(entries, limit or _TABLE_ROWS)


@app.command()
def prune(
    before: Annotated[datetime, date_option("--before", "Such as 2025-01-01.")],
    yes: Annotated[bool, typer.Option("--yes", help="Without it, only count them.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete old entries for good, and log that it was done."""
    from shotbase.v1.admin_pb2 import PruneAuditRequest

    with connect() as client:
        count = client.admin.PruneAudit(PruneAuditRequest(before=before, dry_run=not yes)).entries
    moment = format_moment(before)
    if yes:
        say(f"Entries deleted: {count:,}")
    else:
        say(f"Entries before {moment}: {count:,}. Nothing was deleted.")
        say(f"Keep a copy with `shotbase audit --until {moment} --csv`, then repeat with --yes.")
    if as_json:
        print_json({"entries": count, "deleted": yes})


def _print_entries(entries: Iterator[dict[str, Any]], limit: int) -> None:
    if rows := list(map(_cells, islice(entries, limit))):
        print_table(_COLUMNS, rows)
    else:
        say("No entry matches.")
    if next(entries, None):
        say("There are earlier entries. Raise --limit, or export them all with --csv.")


def _cells(entry: dict[str, Any]) -> list[object]:
    return [entry[column] for column in _COLUMNS]
