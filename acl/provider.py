"""Asking an OpenID Connect provider who someone is: the code flow, with PKCE.

Sections are those of OpenID Connect Core 1.0. Authlib is slow to import, so a library imports
this module only if it has a provider.
"""

import hmac
import logging
import re
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.requests_client import OAuth2Session
from authlib.oauth2.claims import ClaimsOption
from authlib.oidc.core import CodeIDToken
from authlib.oidc.discovery import get_well_known_url
from joserfc.errors import JoseError

from acl.identities import Identity
from catalog.errors import Unauthenticated, Unavailable
from catalog.sign_on_settings import SignOnSettings, is_private_channel

ATTEMPT_SECONDS = 600  # for the user to finish at the provider

_CLOCK_SKEW = 60
_TIMEOUT = 5
_KEYS_KEPT_SECONDS = 300  # so that a key which the provider withdraws soon stops working
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
_SUBJECT = re.compile(r"[ -~]{1,255}")  # section 2

_log = logging.getLogger(__name__)


class Attempt(NamedTuple):
    """One browser's way to the provider and back.

    The browser keeps the secret, and the rest derives from it. So no server stores an attempt,
    and any of them can finish it.
    """

    secret: str
    redirect_uri: str

    @classmethod
    def begin(cls, redirect_uri: str) -> "Attempt":
        return cls(f"{int(time.time())}.{secrets.token_urlsafe(32)}", redirect_uri)

    def derived(self, purpose: str) -> str:
        return hmac.new(self.secret.encode(), purpose.encode(), "sha256").hexdigest()

    def check(self, state: str) -> None:
        began = re.fullmatch(r"([0-9]{1,12})\.[\w-]{43}", self.secret)
        if not began or time.time() - int(began[1]) > ATTEMPT_SECONDS:
            raise Unauthenticated("it has expired, or began in another browser")
        if not hmac.compare_digest(state.encode(), self.derived("state").encode()):
            raise Unauthenticated("its state is not that of this browser's latest attempt")


class _Client(OAuth2Mixin[requests.Response], OpenIDMixin, BaseApp[requests.Response]):
    client_cls = OAuth2Session


class Provider:
    """Nothing is fetched until someone signs in, so a server starts while the provider is down."""

    def __init__(self, settings: SignOnSettings) -> None:
        self.settings = settings
        self._client_of_period = lru_cache(1)(lambda _period: _discover(settings))

    def begin(self, redirect_uri: str, *, ask_again: bool) -> tuple[str, str]:
        """Where to send the browser, and the secret for it to keep meanwhile.

        With `ask_again`, a session at the provider does not do: it may be the last person's.
        """
        attempt = Attempt.begin(redirect_uri)
        values = {name: attempt.derived(name) for name in ("state", "nonce", "code_verifier")}
        prompt = {"prompt": "login"} if ask_again else {}
        request = self._client().create_authorization_url(redirect_uri, **values, **prompt)
        return request["url"], attempt.secret

    def identify(self, secret: str, redirect_uri: str, answer: Mapping[str, str]) -> Identity:
        """From the parameters with which the provider has sent the browser back."""
        attempt = Attempt(secret, redirect_uri)
        attempt.check(answer.get("state", ""))
        client = self._client()
        self._check_answer(client, answer)
        with _asking():
            tokens = client.fetch_access_token(
                redirect_uri, code=answer["code"], code_verifier=attempt.derived("code_verifier")
            )
            claims = self._verified_claims(client, tokens, attempt.derived("nonce"))
            is_whole = self._groups(claims) is not None and self.settings.name_claim in claims
            if not is_whole and "userinfo_endpoint" in client.server_metadata:
                # Given the ID token's claims, Authlib checks that the subject is the same (5.3.2).
                claims = {**client.userinfo(token={**tokens, "userinfo": claims}), **claims}
        groups = self._groups(claims)
        if groups is None and self.settings.groups_claim in claims.get("_claim_names", ()):
            raise Unauthenticated("the provider only refers to the groups, and sent none")
        names = (_text(claims, claim) for claim in (self.settings.name_claim, "email"))
        name = next(filter(None, names), claims["sub"])
        person = self.settings.issuer, claims["sub"], name, _text(claims, "name"), groups
        return Identity(*person, datetime.now(UTC) + timedelta(self.settings.trust_days))

    def check(self) -> None:
        """Raises Unavailable unless the provider describes itself as it should."""
        self._client()

    def _client(self) -> _Client:
        return self._client_of_period(time.monotonic() // _KEYS_KEPT_SECONDS)

    def _check_answer(self, client: _Client, answer: Mapping[str, str]) -> None:
        """Section 3.1.2.7, and the parameter `iss` of RFC 9207."""
        is_promised = client.server_metadata.get("authorization_response_iss_parameter_supported")
        if ("iss" in answer or is_promised) and answer.get("iss") != self.settings.issuer:
            raise Unauthenticated("the answer names another issuer, or none")
        if "error" in answer or not answer.get("code"):
            raise Unauthenticated(f'the provider answered "{answer.get("error", "no code")[:100]}"')

    def _verified_claims(
        self, client: _Client, tokens: Mapping[str, Any], nonce: str
    ) -> dict[str, Any]:
        """Section 3.1.3.7. Authlib checks the signature, `nonce`, `azp`, `exp` and `at_hash`."""
        issuer, client_id = self.settings.issuer, self.settings.client_id
        earliest = time.time() - ATTEMPT_SECONDS - _CLOCK_SKEW
        options: dict[str, ClaimsOption] = {
            "iss": {"validate": lambda _, value: value == issuer},
            # Authlib would accept other audiences beside this one.
            "aud": {"validate": lambda _, value: value in (client_id, [client_id])},
            "sub": {"validate": lambda _, value: bool(_SUBJECT.fullmatch(value))},
            "iat": {"validate": lambda _, value: value >= earliest},
        }
        claims = client.parse_id_token(tokens, nonce, options, CodeIDToken, _CLOCK_SKEW)
        if claims is None:
            raise Unauthenticated("the provider sent no ID token")
        return dict(claims)

    def _groups(self, claims: Mapping[str, Any]) -> frozenset[str] | None:
        """None if the claim is missing. Its name may be a path, as in `realm_access.roles`."""
        claim = self.settings.groups_claim
        found: Any = claims
        for step in [claim] if claim in claims else claim.split("."):
            found = found.get(step) if isinstance(found, Mapping) else None
        if found is None:
            return None
        groups = found if isinstance(found, list) else [found]
        if not all(isinstance(group, str) for group in groups):
            raise Unauthenticated(f'the claim "{claim}" is not a list of names')
        return frozenset(filter(str.isprintable, groups))  # a policy can name no others


def _discover(settings: SignOnSettings) -> _Client:
    """OpenID Connect Discovery 1.0. Authlib refuses a description of another issuer."""
    scopes = dict.fromkeys(["openid", *settings.scopes.split()])
    client = _Client(
        FrameworkIntegration("provider"),
        client_id=settings.client_id,
        client_secret=settings.client_secret or None,
        issuer=settings.issuer,
        server_metadata_url=get_well_known_url(settings.issuer, external=True),
        client_kwargs={
            "scope": " ".join(scopes),
            "code_challenge_method": "S256",
            "default_timeout": _TIMEOUT,
        },
    )
    try:
        described = client.load_server_metadata()
    except (requests.RequestException, AuthlibBaseError, AttributeError) as error:
        raise _unavailable(error) from error
    for name in {*_ENDPOINTS, *described.keys() & {"userinfo_endpoint"}}:
        if not is_private_channel(str(described.get(name))):
            raise _unavailable(f"its {name} is missing, or does not use HTTPS")
    methods = described.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
    if settings.client_secret and "client_secret_basic" not in methods:
        client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return client


@contextmanager
def _asking() -> Iterator[None]:
    try:
        yield
    except requests.RequestException as error:
        raise _unavailable(error) from error
    except (AuthlibBaseError, JoseError) as error:
        raise Unauthenticated(str(error).rstrip(": ")[:200]) from error
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Unauthenticated("the provider's answer is malformed") from error


def _unavailable(cause: object) -> Unavailable:
    """Anyone may be told, so the cause goes only into the log, and into a note for the operator."""
    _log.error("the sign-on provider cannot be used: %s", cause)
    error = Unavailable("the sign-on provider cannot be used now. A password still works.")
    error.add_note(str(cause))
    return error


def _text(claims: Mapping[str, Any], claim: str) -> str:
    value = claims.get(claim)
    return "".join(filter(str.isprintable, value[:200])).strip() if isinstance(value, str) else ""
