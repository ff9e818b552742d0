"""What a browser adds to a request: the session cookie, and the attacks that come with it."""

import ipaddress
from urllib.parse import urlsplit

from flask import current_app, request

from catalog.errors import PermissionDenied, Unauthenticated
from service.api.caller import Caller, Claim

# A page of another origin cannot send it without a CORS preflight, which is never granted.
PAGE_HEADER = "shotbase-page"
AS_USER = "as"  # a picture or a stream cannot send the header `shotbase-as`

_OWN_SITE = ("same-origin", "none")  # "none" is an address that the user typed


def behind_tls() -> bool:
    return bool(current_app.config["TLS"])


def cookie_name() -> str:
    """Cookies ignore ports, so two libraries on one machine would sign each other out."""
    port = request.host.rpartition(":")[2]
    name = f"shotbase-{port}" if port.isdigit() else "shotbase"
    return f"__Host-{name}" if behind_tls() else name


def read_claim() -> Claim:
    """An `authorization` header, even a wrong one, sets the cookie aside."""
    headers = {name.lower(): value for name, value in request.headers}
    claim = Claim.from_headers(request.remote_addr or "", headers)
    return claim._replace(
        token=_session_token() or claim.token,
        as_user=claim.as_user or request.args.get(AS_USER, ""),
    )


def refuse_forgery() -> None:
    """SameSite alone would trust other ports and sibling subdomains."""
    if not _session_token():
        return
    if request.headers.get("sec-fetch-site", "none") not in _OWN_SITE:
        raise PermissionDenied("a session is good only on Shotbase's own page")
    if request.method not in ("GET", "HEAD"):
        require_page_header()


def require_page_header() -> None:
    if PAGE_HEADER not in request.headers:
        raise PermissionDenied(f'a request of a session needs the header "{PAGE_HEADER}"')


def refuse_foreign_host(caller: Caller) -> None:
    """Against DNS rebinding, by which a stranger's page would reach this port under its own name.

    Such a page can show neither a certificate nor a valid token.
    """
    if behind_tls():
        origin = request.origin or "https://"
        trusted = origin.startswith("https://") or _cannot_be_rebound(origin)
    else:
        trusted = _cannot_be_rebound(request.host_url)
    if not trusted and not _has_valid_bearer_token(caller):
        raise PermissionDenied(
            "without HTTPS this server answers only as localhost. "
            "If a proxy provides HTTPS, start the server with --behind-tls-proxy."
        )


def _session_token() -> str:
    return "" if "authorization" in request.headers else request.cookies.get(cookie_name(), "")


def _has_valid_bearer_token(caller: Caller) -> bool:
    try:
        return "authorization" in request.headers and bool(caller.principal)
    except Unauthenticated:
        return False


def _cannot_be_rebound(url: str) -> bool:
    """No DNS server has a say in localhost or in an IP address."""
    try:
        host = urlsplit(url).hostname or ""
        return host.rpartition(".")[2] == "localhost" or bool(ipaddress.ip_address(host))
    except ValueError:
        return False
