"""Uploads whose bytes are a request's body, since a browser cannot stream a call."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from flask import Blueprint, Response, g, request
from werkzeug.sansio.multipart import (
    Data,
    Epilogue,
    Event,
    File,
    MultipartDecoder,
    NeedData,
    Preamble,
)

from catalog.errors import InvalidInput
from service.api.calls import MAX_REQUEST_BYTES
from service.api.handlers.jobs import continue_upload, receive
from service.api.http.json_messages import from_query, json_response
from service.use_cases.mining.uploads import MAX_UPLOAD_BYTES, check_subtitles
from shotbase.v1.jobs_pb2 import ContinueUploadRequest, UploadRequest

_CHUNK_BYTES = 1 << 20
_FORM = 'the form of an upload has any "subtitles" files, and then one "video" file'

upload_routes = Blueprint("upload", __name__)


@upload_routes.post("/uploads")
def video() -> Response:
    """Jobs.Upload. The body is the file; or a form of any `subtitles`, and then the `video`."""
    g.caller.require_manager()
    request.max_content_length = MAX_UPLOAD_BYTES
    chunks: Iterable[bytes] = iter(partial(request.stream.read, _CHUNK_BYTES), b"")
    wanted = from_query(UploadRequest())  # so that a misspelt `hold` is refused
    if request.mimetype == "multipart/form-data":
        chunks = _read_form(_events(chunks), wanted)
    else:
        wanted.size = request.content_length or 0
    return json_response(receive(g.caller, wanted, chunks))


@upload_routes.put("/uploads/<upload_id>")
def part(upload_id: str) -> Response:
    """Jobs.ContinueUpload."""
    g.caller.require_manager()
    request.max_content_length = MAX_REQUEST_BYTES
    wanted = from_query(ContinueUploadRequest(), upload_id=upload_id)
    wanted.data = request.get_data(cache=False)
    return json_response(continue_upload(g.caller, wanted))


def _read_form(events: Iterator[Event], wanted: UploadRequest) -> Iterator[bytes]:
    """Reads up to the video. Flask's own parser would first copy that to a temporary file."""
    size = 0
    for event in events:
        match event:
            case File(name="video"):
                wanted.name = wanted.name or event.filename
                return _last_file(events)
            case File(name="subtitles"):
                wanted.subtitles.add(name=event.filename)
            case Data():
                wanted.subtitles[-1].content += event.data
                size += len(event.data)
            case _:
                break
        check_subtitles(len(wanted.subtitles), size)
    raise InvalidInput(_FORM)


def _last_file(events: Iterator[Event]) -> Iterator[bytes]:
    for event in events:
        if not isinstance(event, Data):
            raise InvalidInput(_FORM)
        yield event.data


def _events(chunks: Iterable[bytes]) -> Iterator[Event]:
    """It ends only at the form's closing line, so a cut form cannot pass for whole."""
    boundary = request.mimetype_params.get("boundary", "").encode()
    decoder = MultipartDecoder(boundary, max_form_memory_size=4 * _CHUNK_BYTES)
    try:
        for chunk in chain(chunks, [None]):
            decoder.receive_data(chunk)
            while not isinstance(event := decoder.next_event(), NeedData):
                if isinstance(event, Epilogue):
                    return
                if not isinstance(event, Preamble):
                    yield event
    except ValueError:
        pass
    raise InvalidInput("the upload's form is malformed, or was cut short")
