"""The web application's files, which are the same for everyone."""

from pathlib import Path

from flask import Blueprint, Response, send_from_directory

_FILES = Path(__file__).parents[2] / "web" / "public"

page_routes = Blueprint("page", __name__)


@page_routes.get("/", defaults={"name": "index.html"})
@page_routes.get("/static/<path:name>")
def file(name: str) -> Response:
    """A browser keeps its copy, but asks each time whether it still holds."""
    return send_from_directory(_FILES, name)
