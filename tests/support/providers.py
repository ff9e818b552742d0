"""OpenID providers on this machine: a real one, and one whose answers a test can spoil."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import httpx
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from flask import Flask, request
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey
from werkzeug.serving import make_server

CLIENT_ID, CLIENT_SECRET = "shotbase", "a-secret"
PAGE = {"shotbase-page": "1"}
KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": "first"}) for _ in range(2))

# Its last release for Python 3.11 uses names that Authlib has since changed.
_START_PROVIDER = """
import runpy
from authlib.oauth2 import OAuth2Request
from authlib.oidc.core import OpenIDCode
for name in ("data", "redirect_uri"):
    setattr(OAuth2Request, name, property(lambda self, name=name: getattr(self.payload, name)))
OpenIDCode.resolve_client_private_key = lambda self, _: self.get_jwt_config(None)["key"]
OpenIDCode.get_client_claims = lambda self, client: {
    "iss": self.get_jwt_config(None)["iss"], "aud": client.id
}
OpenIDCode.get_client_algorithm = lambda *_: "RS256"
runpy.run_module("oidc_provider_mock", run_name="__main__")
"""


@contextmanager
def provider_process():
    """The issuer of oidc-provider-mock. To a browser, localhost is another site than 127.0.0.1."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-c", _START_PROVIDER, "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://localhost:{port}"
        finally:
            process.kill()


class ScriptedProvider:
    """It checks the client's secret, the redirect address and PKCE, and takes a code once."""

    def __init__(self):
        app = Flask(__name__)
        app.get("/.well-known/openid-configuration")(self._description)
        app.get("/keys")(self._keys)
        app.post("/token")(self._token)
        app.get("/userinfo")(self._userinfo)
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.issuer = f"http://127.0.0.1:{self._server.port}"
        self.described, self.userinfo, self.keys = {}, {}, [KEY]
        self.sign = lambda claims: jwt.encode({"alg": "RS256", "kid": "first"}, claims, KEY)
        self.on_request = lambda: None
        app.before_request(lambda: self.on_request())
        self._grants = {}
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def authorize(self, url, **claims):
        """The parameters with which it sends a browser back. A claim of None is left out."""
        self.asked = asked = dict(parse_qsl(urlsplit(url).query))
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        now, code = int(time.time()), f"code-{asked['state']}"
        usual = {"iss": self.issuer, "aud": CLIENT_ID, "sub": "s-1", "nonce": asked["nonce"]}
        claims = {"iat": now, "exp": now + 300, "preferred_username": "sam", **usual, **claims}
        self._grants[code] = asked, {k: v for k, v in claims.items() if v is not None}
        return {"code": code, "state": asked["state"]}

    def sign_in(self, browser, **claims):
        """Takes an HTTP client through the whole flow, and returns the last response."""
        return finish(browser, self.authorize(begin(browser), **claims))

    def _description(self):
        return {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": f"{self.issuer}/token",
            "userinfo_endpoint": f"{self.issuer}/userinfo",
            "jwks_uri": f"{self.issuer}/keys",
            "id_token_signing_alg_values_supported": ["RS256", "HS256", "none"],
        } | self.described

    def _keys(self):
        return KeySet(self.keys).as_dict(private=False)

    def _token(self):
        form, basic = request.form, request.authorization
        methods = self.described.get("token_endpoint_auth_methods_supported")
        if (form.get("client_secret") if methods else basic.password) != CLIENT_SECRET:
            return {"error": "invalid_client"}, 401
        asked, claims = self._grants.pop(form["code"], ({}, {}))
        proof = create_s256_code_challenge(form["code_verifier"]), form["redirect_uri"]
        if proof != (asked.get("code_challenge"), asked.get("redirect_uri")):
            return {"error": "invalid_grant"}, 400
        tokens = {"access_token": claims.get("sub", "none"), "token_type": "Bearer"}
        return tokens | ({"id_token": signed} if (signed := self.sign(claims)) else {})

    def _userinfo(self):
        return {"sub": request.authorization.token} | self.userinfo


def begin(browser, **form):
    response = browser.post("/session/provider", data=form, headers=PAGE)
    return response.raise_for_status().json()["url"]


def finish(browser, answer, url="", **headers):
    return browser.put(f"{url}/session/provider", data=answer, headers=PAGE | headers)


def set_claims(issuer, subject, **claims):
    httpx.put(f"{issuer}/users/{subject}", json=claims).raise_for_status()
