"""Viewings and their totals as the rows of a spreadsheet, for the web page and the commands."""

from collections.abc import Iterable, Iterator
from typing import Any

from acl.times import format_seconds
from shotbase.documents import as_document
from shotbase.v1.viewings_pb2 import Viewing, ViewingTotals

VIEWING_COLUMNS = tuple(Viewing.DESCRIPTOR.fields_by_name)
TOTAL_COLUMNS = tuple(ViewingTotals.DESCRIPTOR.fields_by_name)


def viewing_rows(viewings: Iterable[Viewing]) -> Iterator[list[Any]]:
    """Ranges read "0 to 12; 40 to 44.5", since a spreadsheet would take "4-8" for a date."""
    for viewing in viewings:
        ranges = (f"{format_seconds(r.start)} to {format_seconds(r.end)}" for r in viewing.ranges)
        cells = as_document(viewing) | {"ranges": "; ".join(ranges)}
        yield [cells[column] for column in VIEWING_COLUMNS]


def total_rows(totals: Iterable[ViewingTotals]) -> Iterator[list[Any]]:
    return ([getattr(total, column) for column in TOTAL_COLUMNS] for total in totals)
