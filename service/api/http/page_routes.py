"""The web application's files, which are the same for everyone.

Their addresses hold a digest of them all, so a browser keeps them until Shotbase is upgraded.
"""

import gzip
import hashlib
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from flask import Blueprint, Response, abort, render_template_string, request

_FOLDER = Path(__file__).parents[3] / "web" / "public"
_INDEX = "index.html"
# The machine's own table of types may call a script plain text, which no browser runs.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".woff2": "font/woff2",
}
_KEEP_FOR_A_YEAR = "public, max-age=31536000, immutable"

page_routes = Blueprint("page", __name__)


class _Site(NamedTuple):
    version: str
    files: dict[str, bytes]  # compressed, by name


@page_routes.get("/", defaults={"version": "", "name": _INDEX})
@page_routes.get("/static/<version>/<path:name>")
def file(version: str, name: str) -> Response:
    site = _site()
    if name not in site.files:
        abort(404)
    response = Response(site.files[name], mimetype=_TYPES[PurePosixPath(name).suffix])
    if request.accept_encodings["gzip"]:
        response.content_encoding = "gzip"
    else:
        response.data = gzip.decompress(response.data)
    response.vary.add("Accept-Encoding")
    # While servers are upgraded one by one, a page may ask for another version than this one has.
    response.headers["Cache-Control"] = _KEEP_FOR_A_YEAR if version == site.version else "no-cache"
    return response


@cache
def _site() -> _Site:
    """The index names every module, so that the browser need not find them import by import."""
    paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _TYPES)
    files = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in paths}
    version = hashlib.sha256(b"\0".join(files.values())).hexdigest()[:12]
    modules = [name for name in files if name.endswith(".js")]
    for name in [name for name in files if name.endswith(".html")]:
        template, static = files[name].decode(), f"/static/{version}"
        files[name] = render_template_string(template, static=static, modules=modules).encode()
    return _Site(version, {name: gzip.compress(content) for name, content in files.items()})
