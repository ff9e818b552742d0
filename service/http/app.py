"""The routes of the HTTP port, and what all of their answers share."""

from http import HTTPStatus

from flask import Flask, Response, g, jsonify, request
from werkzeug.exceptions import HTTPException

from service.api.calls import SERVICES, calls_of, failure
from service.caller import Caller, Claim
from service.http.connect import ConnectApi
from service.http.media_routes import media_routes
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


def http_app(library: Library) -> Flask:
    app = Flask(__name__, static_folder=None)
    calls = [call for service in SERVICES for call in calls_of(service)]
    api = ConnectApi(calls)
    for call in calls:
        app.add_url_rule(call.path, call.name, lambda: api, methods=["POST"])
    app.register_blueprint(media_routes)

    @app.before_request
    def find_caller() -> None:
        headers = {name.lower(): value for name, value in request.headers}
        g.caller = Caller(library, Claim.from_headers(request.remote_addr or "", headers))

    app.after_request(_forbid_keeping)
    app.register_error_handler(Exception, _error_response)
    return app


def _forbid_keeping(response: Response) -> Response:
    """A copy in a browser or a proxy would outlive a revocation."""
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def _error_response(error: Exception) -> HTTPException | tuple[Response, int]:
    if isinstance(error, HTTPException):
        return error
    told = failure(g.caller, str(request.endpoint), error)
    return jsonify(code=told.status.lower(), message=str(told)), _HTTP_STATUSES[told.status]
