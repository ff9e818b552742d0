"""Signing in and out, with the token in a cookie that the page's scripts cannot read."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, g, jsonify, request

from catalog.errors import Unauthenticated
from service.api.handlers import auth
from service.api.http.browser import behind_tls, cookie_name, require_page_header
from service.api.http.json_messages import json_response
from shotbase.v1.auth_pb2 import LoginRequest, LogoutRequest, WhoAmIRequest, WhoAmIResponse

session_routes = Blueprint("session", __name__)


@session_routes.get("/session")
def who() -> Response:
    """As Auth.WhoAmI, except that a visitor who has yet to sign in is no refusal to audit."""
    try:
        return json_response(auth.who_am_i(g.caller, WhoAmIRequest()))
    except Unauthenticated:
        return json_response(WhoAmIResponse())


@session_routes.post("/session")
def sign_in() -> Response:
    require_page_header()
    form = request.form
    wanted = LoginRequest(user=form.get("user"), password=form.get("password"))
    response = jsonify({})
    response.set_cookie(cookie_name(), auth.login(g.caller, wanted).token, **_cookie_options())
    return response


@session_routes.delete("/session")
def sign_out() -> Response:
    with suppress(Unauthenticated):  # the session has ended already
        auth.who_am_i(g.caller, WhoAmIRequest())
        auth.logout(g.caller, LogoutRequest())
    response = jsonify({})
    response.delete_cookie(cookie_name(), **_cookie_options())
    return response


def _cookie_options() -> dict[str, Any]:
    return {"httponly": True, "samesite": "Strict", "secure": behind_tls()}
