"""The page of a share link, which alone may stand in another site's frame, and its captions."""

from urllib.parse import quote

from flask import Blueprint, Response, g, request

from service.api.handlers.links import WATCH_PATH
from service.api.handlers.words import get_captions
from service.api.http.json_messages import from_query
from service.api.http.page_routes import file
from shotbase.v1.library_pb2 import Clip
from shotbase.v1.words_pb2 import GetCaptionsRequest

watch_routes = Blueprint("watch", __name__)

WATCH_PAGE = "watch.page"


@watch_routes.get(WATCH_PATH)
def page() -> Response:
    """The same for everyone. It does nothing by a session, so a frame cannot misuse one."""
    return file("", "watch.html")


@watch_routes.get("/media/videos/<video>/captions.vtt")
def captions(video: str) -> Response:
    """By `language`, if one is given. Unlike Words.GetCaptions, it tells no track's file."""
    clip = from_query(Clip(), "language", video=video)
    wanted = GetCaptionsRequest(clip=clip, language=request.args.get("language"))
    found = get_captions(g.caller, wanted)
    response = Response(found.webvtt, mimetype="text/vtt")
    response.content_language = found.language or None
    response.headers["Shotbase-Languages"] = ",".join(map(quote, found.languages))
    return response


def frame_ancestors() -> str:
    """For the content security policy of the answer to this request."""
    origins = g.caller.library.settings.embed_origins if request.endpoint == WATCH_PAGE else ()
    return " ".join(origins) or "'none'"
