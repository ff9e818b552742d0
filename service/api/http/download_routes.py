"""Files to save: the export of a clip, of the hits of a search, or of a basket."""

import errno
from collections.abc import Iterator
from itertools import chain
from urllib.parse import quote

from flask import Blueprint, Response, g, request
from google.protobuf.json_format import ParseError

from catalog.errors import InvalidInput
from service.api.caller import Caller
from service.api.calls import MAX_REQUEST_BYTES, failure
from service.api.handlers import library
from service.api.http.json_messages import JsonCodec, from_query
from service.use_cases.exporting.download import WholeFirst
from shotbase.v1.library_pb2 import Basket, Clip, ExportRequest
from shotbase.v1.search_pb2 import SearchRequest

download_routes = Blueprint("download", __name__, url_prefix="/media")

_PICK_FIELDS = ("shot", "thread", "picked")


@download_routes.before_request
def admit_any_user() -> None:
    _ = g.caller.principal


@download_routes.get("/videos/<video>/export.<kind>")
def clip(video: str, kind: str) -> Response:
    return _attachment(ExportRequest(clip=from_query(Clip(), video=video), format=kind))


@download_routes.post("/hits.<kind>")
def hits(kind: str) -> Response:
    """The body is a `SearchRequest` in JSON."""
    request.max_content_length = MAX_REQUEST_BYTES  # it may hold a picture or a clip
    try:
        search = JsonCodec().decode(request.get_data(), SearchRequest)
    except (ParseError, UnicodeDecodeError) as error:
        raise InvalidInput(str(error).partition("\n")[0]) from None
    return _attachment(ExportRequest(search=search, format=kind, topic=request.args.get("topic")))


@download_routes.post("/basket.<kind>")
def basket(kind: str) -> Response:
    """The form repeats `shot`, `thread` and `picked` once for each pick, the best first."""
    columns = [request.form.getlist(name) for name in _PICK_FIELDS]
    if len(set(map(len, columns))) > 1:
        raise InvalidInput(f"every pick has the fields {', '.join(_PICK_FIELDS)}")
    picks = Basket(
        picks=[
            Basket.Pick(shot_id=shot, thread=thread, picked=picked)
            for shot, thread, picked in zip(*columns, strict=True)
        ]
    )
    return _attachment(ExportRequest(basket=picks, format=kind, topic=request.form.get("topic")))


def _attachment(wanted: ExportRequest) -> Response:
    plan = library.plan_export(g.caller, wanted)
    # In HTTP/1.0, which proxies often speak, only a stated length tells a whole file from a part.
    whole = WholeFirst(plan.chunks) if request.environ["SERVER_PROTOCOL"] == "HTTP/1.0" else None
    chunks = library.download(g.caller, plan._replace(chunks=whole or plan.chunks))
    pieces = (chunk.data for chunk in chunks if chunk.data)
    first = next(pieces, b"")  # until then, a failure can still have a status and a message
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(plan.name, safe='')}",
        "Shotbase-Left-Out": str(plan.left_out),
        "X-Accel-Buffering": "no",  # or nginx would hold a gigabyte that no revocation stops
    }
    if whole:
        headers["Content-Length"] = str(whole.size)
    body = _body(chain([first], pieces), g.caller, str(request.endpoint))
    response = Response(body, headers=headers, mimetype="application/octet-stream")
    response.call_on_close(chunks.close)
    return response


def _body(pieces: Iterator[bytes], caller: Caller, route: str) -> Iterator[bytes]:
    """Once the status has left, only a broken connection tells a client that the file is void."""
    try:
        yield from pieces
    except Exception as error:
        told = failure(caller, route, error)
        raise ConnectionAbortedError(errno.ECONNABORTED, str(told)) from error
