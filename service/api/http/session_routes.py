"""Signing in and out, with the token in a cookie that the page's scripts cannot read."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Semaphore
from typing import Any

from flask import Blueprint, Response, after_this_request, g, jsonify, request

from catalog.errors import LimitExceeded, Unauthenticated
from service.api.handlers import auth
from service.api.http.browser import behind_tls, cookie_name, require_page_header
from service.api.http.json_messages import json_response
from service.api.lanes import ANONYMOUS
from shotbase.v1.auth_pb2 import LoginRequest, LogoutRequest, WhoAmIRequest, WhoAmIResponse

_PROVIDER_PLACES = Semaphore(ANONYMOUS.waiting // 2)

session_routes = Blueprint("session", __name__)


@session_routes.get("/session")
def who() -> Response:
    """As Auth.WhoAmI, except that a visitor who has yet to sign in is no refusal to audit."""
    try:
        return json_response(auth.who_am_i(g.caller, WhoAmIRequest()))
    except Unauthenticated:
        return json_response(WhoAmIResponse(sign_on=auth.sign_on_label(g.caller)))


@session_routes.post("/session")
def sign_in() -> Response:
    require_page_header()
    form = request.form
    wanted = LoginRequest(user=form.get("user"), password=form.get("password"))
    return _with_cookie(cookie_name(), auth.login(g.caller, wanted).token)


@session_routes.post("/session/provider")
def leave_for_provider() -> Response:
    """The provider sends the browser back to the page, which then calls `return_from_provider`.

    So no request that needs a cookie comes from another site, and all cookies can be strict.
    """
    require_page_header()
    provider = g.caller.library.sign_on.provider
    with _awaiting_provider():
        url, secret = provider.begin(_page_address(), ask_again="again" in request.form)
    return _with_cookie(_attempt_cookie(), secret, url=url)


@session_routes.put("/session/provider")
def return_from_provider() -> Response:
    require_page_header()
    secret, sign_on = request.cookies.get(_attempt_cookie(), ""), g.caller.library.sign_on
    with _awaiting_provider():
        after_this_request(_forget_attempt)
        issued = sign_on.finish(g.caller.actor, secret, _page_address(), request.form)
    return _with_cookie(cookie_name(), issued.secret)


@session_routes.delete("/session")
def sign_out() -> Response:
    with suppress(Unauthenticated):  # the session has ended already
        auth.who_am_i(g.caller, WhoAmIRequest())
        auth.logout(g.caller, LogoutRequest())
    response = jsonify({})
    response.delete_cookie(cookie_name(), **_cookie_options())
    return response


@contextmanager
def _awaiting_provider() -> Iterator[None]:
    """One that hangs must leave the lane's turns, and most of its places, to password logins."""
    if not _PROVIDER_PLACES.acquire(blocking=False):
        raise LimitExceeded("too many sign-ins wait for the provider; try again shortly")
    try:
        g.turn.close()
        yield
    finally:
        _PROVIDER_PLACES.release()


def _page_address() -> str:
    """As the browser has it, whatever a proxy has rewritten. The provider checks it."""
    return f"{request.origin}/" if request.origin else request.host_url


def _attempt_cookie() -> str:
    return f"{cookie_name()}-attempt"


def _forget_attempt(response: Response) -> Response:
    response.delete_cookie(_attempt_cookie(), **_cookie_options())
    return response


def _with_cookie(name: str, value: str, **body: str) -> Response:
    response = jsonify(body)
    response.set_cookie(name, value, **_cookie_options())
    return response


def _cookie_options() -> dict[str, Any]:
    return {"httponly": True, "samesite": "Strict", "secure": behind_tls()}
