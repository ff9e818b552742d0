"""Every page of viewings, or of their totals, as one CSV file."""

from collections.abc import Iterable, Sequence
from functools import partial

from flask import Blueprint, Response, g

from catalog.spreadsheets import csv_text
from service.api import viewing_tables as tables
from service.api.handlers import viewings
from service.api.handlers.messages import MAX_PAGE
from service.api.http.json_messages import from_query
from shotbase.client import pages
from shotbase.v1.viewings_pb2 import ListViewingsRequest, ListViewingTotalsRequest

viewing_routes = Blueprint("viewings", __name__, url_prefix="/viewings")


@viewing_routes.get("/list.csv")
def listed() -> Response:
    g.caller.require_admin()
    request = from_query(ListViewingsRequest(page_size=MAX_PAGE))
    listing = pages(partial(viewings.list_viewings, g.caller), request)
    found = (viewing for page in listing for viewing in page.viewings)
    return _spreadsheet("viewings", tables.VIEWING_COLUMNS, tables.viewing_rows(found))


@viewing_routes.get("/totals.csv")
def totals() -> Response:
    g.caller.require_manager()
    request = from_query(ListViewingTotalsRequest(page_size=MAX_PAGE))
    listing = pages(partial(viewings.list_viewing_totals, g.caller), request)
    found = (total for page in listing for total in page.totals)
    return _spreadsheet("totals", tables.TOTAL_COLUMNS, tables.total_rows(found))


def _spreadsheet(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={name}.csv"}
    return Response(csv_text(header, rows).encode("utf-8-sig"), 200, headers, "text/csv")
