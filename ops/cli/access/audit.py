"""`shotbase audit`"""

import csv
import json
import sys
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from acl.times import format_moment
from catalog.errors import InvalidInput
from catalog.spreadsheets import safe_cells
from ops.cli.connection import AsOption, connect
from ops.cli.options import date_option
from ops.cli.output import JsonFlag, clock, print_json, print_table, say

if TYPE_CHECKING:
    from shotbase.v1.viewings_pb2 import Viewing

app = typer.Typer(name="audit")

_COLUMNS = ("time", "actor", "address", "action", "detail", "video")
_TABLE_ROWS = 50
_PAGE_SIZE = 1000
_ACTION_HELP = "Such as search, login, refused, rule, pin, user or user.add."

_Since = Annotated[datetime | None, date_option("--since", "Such as 2030-06-30.")]
_Until = Annotated[datetime | None, date_option("--until", "Only what came before.")]
_Limit = Annotated[
    int | None, typer.Option(min=1, help=f"By default {_TABLE_ROWS} in a table, else all.")
]
_CsvFlag = Annotated[bool, typer.Option("--csv", help="Print CSV.")]


@app.callback(invoke_without_command=True)
def audit(
    context: typer.Context,
    actor: Annotated[str, typer.Option(metavar="USER", help="Only what this user did.")] = "",
    action: Annotated[str, typer.Option(help=_ACTION_HELP)] = "",
    containing: Annotated[str, typer.Option(help="Text in the detail, or a video's name.")] = "",
    since: _Since = None,
    until: _Until = None,
    limit: _Limit = None,
    as_csv: _CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """List or export the audit log, the latest entry first."""
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.admin_pb2 import ListAuditRequest

    if context.invoked_subcommand:
        if any(context.params.values()):  # or more would go than was meant
            command = context.invoked_subcommand
            raise InvalidInput(f"{command} takes no filter from before it; its options follow it")
        return
    _check_format(as_csv, as_json)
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
        else:
            rows = ([entry[column] for column in _COLUMNS] for entry in entries)
            _print_rows(_COLUMNS, rows, limit, as_csv)


@app.command()
def viewings(
    video: Annotated[str, typer.Option(help="Its id, or any name that it has had.")] = "",
    user: Annotated[str, typer.Option(help="Only what this user was sent.")] = "",
    kind: Annotated[str, typer.Option(help="play or export.")] = "",
    since: _Since = None,
    until: _Until = None,
    limit: _Limit = None,
    as_csv: _CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """List who played or exported which seconds of which video, the latest first."""
    from service.api.viewing_tables import VIEWING_COLUMNS, viewing_rows
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.viewings_pb2 import ListViewingsRequest

    _check_format(as_csv, as_json)
    request = ListViewingsRequest(
        video=video, user=user, kind=kind, since=since, until=until, page_size=_PAGE_SIZE
    )
    with connect() as client:
        listing = pages(client.viewings.ListViewings, request)
        found = (viewing for page in listing for viewing in page.viewings)
        if as_json:
            print_json({"viewings": list(map(as_document, islice(found, limit)))})
        elif as_csv:
            _print_rows(VIEWING_COLUMNS, viewing_rows(found), limit, as_csv)
        else:
            header = ("began", "user", "kind", "video", "seconds", "ranges")
            _print_rows(header, map(_viewing_cells, found), limit, as_csv)


@app.command()
def totals(
    collection: Annotated[str, typer.Option(help="Only videos in it, or below it.")] = "",
    since: _Since = None,
    until: _Until = None,
    as_user: AsOption = "",
    limit: _Limit = None,
    as_csv: _CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Count the viewers, plays and exports of each video, as its managers see them."""
    from service.api.viewing_tables import TOTAL_COLUMNS, total_rows
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.viewings_pb2 import ListViewingTotalsRequest

    _check_format(as_csv, as_json)
    request = ListViewingTotalsRequest(collection=collection, since=since, until=until)
    with connect(as_user) as client:
        listing = pages(client.viewings.ListViewingTotals, request)
        found = (total for page in listing for total in page.totals)
        if as_json:
            print_json({"totals": list(map(as_document, islice(found, limit)))})
        else:
            _print_rows(TOTAL_COLUMNS, total_rows(found), limit, as_csv)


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


def _check_format(as_csv: bool, as_json: bool) -> None:
    if as_csv and as_json:
        raise InvalidInput("give either --csv or --json")


def _print_rows(
    header: Sequence[str], rows: Iterator[Sequence[object]], limit: int | None, as_csv: bool
) -> None:
    if as_csv:
        writer = csv.writer(sys.stdout)
        writer.writerow(header)
        writer.writerows(map(safe_cells, islice(rows, limit)))
    elif shown := list(islice(rows, limit or _TABLE_ROWS)):
        print_table(header, shown)
        if next(rows, None):
            say("There are more. Raise --limit, or export them all with --csv.")
    else:
        say("No entry matches.")


def _viewing_cells(viewing: "Viewing") -> Sequence[object]:
    notes = [
        viewing.full_name,
        viewing.as_user and f"as {viewing.as_user}",
        viewing.link and f"through link {viewing.link}",
    ]
    return (
        format_moment(viewing.began.ToDatetime(UTC).replace(microsecond=0)),
        ", ".join(filter(None, [viewing.user, *notes])),
        f"{viewing.kind} {viewing.format}".strip(),
        viewing.video or viewing.video_id,
        f"{viewing.seconds:.1f}",
        ", ".join(f"{clock(span.start)}-{clock(span.end)}" for span in viewing.ranges),
    )
