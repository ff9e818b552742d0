"""The page of a share link, which alone may stand in another site's frame."""

from flask import Blueprint, Response, g, request

from service.api.handlers.links import WATCH_PATH
from service.api.http.page_routes import file

watch_routes = Blueprint("watch", __name__)

WATCH_PAGE = "watch.page"


@watch_routes.get(WATCH_PATH)
def page() -> Response:
    """The same for everyone. It does nothing by a session, so a frame cannot misuse one."""
    return file("", "watch.html")


def frame_ancestors() -> str:
    """For the content security policy of the answer to this request."""
    origins = g.caller.library.settings.embed_origins if request.endpoint == WATCH_PAGE else ()
    return " ".join(origins) or "'none'"
