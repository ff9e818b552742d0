"""Files to save: the export of a clip, and a basket of picked shots."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from typing import BinaryIO

from flask import Blueprint, Response, g, request, send_file

from catalog.errors import InvalidInput
from service.exports import exported
from service.http.basket import Pick, basket_file
from service.http.json_messages import from_query
from shotbase.v1.library_pb2 import Clip

download_routes = Blueprint("download", __name__, url_prefix="/media")


@download_routes.before_request
def admit_any_user() -> None:
    _ = g.caller.principal


@download_routes.get("/videos/<video>/export.<kind>")
def clip(video: str, kind: str) -> Response:
    return _attachment(exported(g.caller, from_query(Clip(), video=video), kind), f"export.{kind}")


@download_routes.post("/basket.<kind>")
def basket(kind: str) -> Response:
    """The form repeats `shot`, `thread` and `picked` once for each pick, the best first."""
    topic = request.form.get("topic", "1")
    return _attachment(basket_file(g.caller, list(_picks()), kind, topic), f"basket.{kind}")


def _picks() -> Iterator[Pick]:
    columns = [request.form.getlist(name) for name in Pick._fields]
    if len(set(map(len, columns))) > 1:
        raise InvalidInput(f"every pick has the fields {', '.join(Pick._fields)}")
    return map(Pick, *columns)


def _attachment(making: AbstractContextManager[BinaryIO], name: str) -> Response:
    """The file is whole, or refused, before the first byte leaves."""
    with ExitStack() as stack:
        file = stack.enter_context(making)
        response = send_file(file, as_attachment=True, download_name=name, conditional=False)
        response.headers["Cache-Control"] = "no-store"
        response.direct_passthrough = False  # or the response would never be closed
        response.call_on_close(stack.pop_all().close)
    return response
