"""Jobs.Upload for a browser, which cannot stream a call: the request's body is the file."""

from functools import partial

from flask import Blueprint, Response, g, request

from service.api.handlers.jobs import job_message
from service.api.http.json_messages import from_query, json_response
from service.use_cases.mining.uploads import MAX_UPLOAD_BYTES, upload
from shotbase.v1.jobs_pb2 import UploadRequest

_CHUNK_BYTES = 1 << 20

upload_routes = Blueprint("upload", __name__)


@upload_routes.post("/uploads")
def video() -> Response:
    g.caller.require_admin()
    request.max_content_length = MAX_UPLOAD_BYTES
    chunks = iter(partial(request.stream.read, _CHUNK_BYTES), b"")
    wanted = from_query(UploadRequest())  # so that a misspelt `hold` is refused
    library, actor = g.caller.library, g.caller.actor
    job = upload(
        library.engine,
        library.settings,
        actor,
        wanted.name,
        chunks,
        request.content_length or 0,
        hold=wanted.hold,
    )
    return json_response(job_message(job))
