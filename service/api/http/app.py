"""The routes of the HTTP port, and what all of their answers share."""

from contextlib import suppress
from http import HTTPStatus

from flask import Flask, Response, g, jsonify, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from catalog.errors import LimitExceeded
from service.api.calls import MAX_REQUEST_BYTES, SERVICES, calls_of, failure
from service.api.http.browser import read_claim, refuse_foreign_host, refuse_forgery
from service.api.http.connect import ConnectApi
from service.api.http.download_routes import download_routes
from service.api.http.media_routes import media_routes
from service.api.http.page_routes import page_routes
from service.api.http.session_routes import session_routes
from service.api.http.upload_routes import upload_routes
from service.api.http.viewing_routes import viewing_routes
from service.api.http.watch_routes import WATCH_PAGE, frame_ancestors, watch_routes
from service.api.link_caller import caller_of
from service.library import Library

# As the Connect protocol has them, so that media and calls fail alike.
_HTTP_STATUSES = {
    "INVALID_ARGUMENT": HTTPStatus.BAD_REQUEST,
    "FAILED_PRECONDITION": HTTPStatus.BAD_REQUEST,
    "UNAUTHENTICATED": HTTPStatus.UNAUTHORIZED,
    "PERMISSION_DENIED": HTTPStatus.FORBIDDEN,
    "NOT_FOUND": HTTPStatus.NOT_FOUND,
    "ABORTED": HTTPStatus.CONFLICT,
    "RESOURCE_EXHAUSTED": HTTPStatus.TOO_MANY_REQUESTS,
    "INTERNAL": HTTPStatus.INTERNAL_SERVER_ERROR,
    "UNAVAILABLE": HTTPStatus.SERVICE_UNAVAILABLE,
}

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",  # the picture of a search
    "media-src 'self' blob:",  # hls.js feeds the player through Media Source Extensions
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",  # no text is ever parsed as markup
)
_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Calls and files have their own limits. MAX_FORM_MEMORY_SIZE would bound only multipart forms.
_MAX_FORM_BYTES = 2 << 20
_SIGN_IN = "Auth.Login"  # it audits its own failures, and so do these routes
_SIGN_IN_ROUTES = ("session.sign_in", "session.return_from_provider")


def http_app(library: Library, *, tls: bool = False) -> Flask:
    """`tls` says that browsers reach it by HTTPS, whether the server or a proxy provides that."""
    app = Flask(__name__, static_folder=None)
    app.config.update(TLS=tls, MAX_CONTENT_LENGTH=_MAX_FORM_BYTES)
    calls = [
        call
        for service in SERVICES
        for call in calls_of(service)
        if not call.method.client_streaming
    ]
    api = ConnectApi(calls)
    for call in calls:
        app.add_url_rule(call.path, call.name, lambda: api, methods=["POST"])
    for routes in (
        page_routes,
        session_routes,
        media_routes,
        download_routes,
        upload_routes,
        viewing_routes,
        watch_routes,
    ):
        app.register_blueprint(routes)

    @app.before_request
    def find_caller() -> None:
        authorization = request.headers.get("authorization", "")
        g.caller = caller_of(library, read_claim(), request.endpoint, authorization)
        refuse_foreign_host(g.caller)
        # Any site may link to the pages.
        if request.blueprint != page_routes.name and request.endpoint != WATCH_PAGE:
            refuse_forgery()

    app.after_request(_protect)
    app.register_error_handler(Exception, _error_response)
    return app


def _protect(response: Response) -> Response:
    # A copy in a browser or a proxy would outlive a revocation.
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers.update(_HEADERS)
    policy = *_CONTENT_SECURITY_POLICY, f"frame-ancestors {frame_ancestors()}"
    response.headers["Content-Security-Policy"] = "; ".join(policy)
    if response.status_code == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _error_response(error: Exception) -> HTTPException | tuple[Response, int]:
    _discard_body()
    if isinstance(error, RequestEntityTooLarge):
        error = LimitExceeded(f"this request may hold {request.max_content_length:,} bytes at most")
    if isinstance(error, HTTPException):
        return error
    call = _SIGN_IN if request.endpoint in _SIGN_IN_ROUTES else str(request.endpoint)
    told = failure(g.caller, call, error)
    return jsonify(code=told.status.lower(), message=str(told)), _HTTP_STATUSES[told.status]


def _discard_body() -> None:
    """A browser reads no answer while it still sends. A larger body ends the connection."""
    with suppress(OSError):
        for _ in range(MAX_REQUEST_BYTES >> 20):
            if not (request.content_length and request.input_stream.read(1 << 20)):
                break
