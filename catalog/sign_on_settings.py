"""How to reach an OpenID Connect provider, from the environment."""

import ipaddress
import os
import re
from dataclasses import dataclass, field, fields
from typing import Any
from urllib.parse import urlsplit

from catalog.errors import InvalidInput

_PREFIX = "SHOTBASE_OIDC_"
_MOST_DAYS = 366


@dataclass(frozen=True, slots=True)
class SignOnSettings:
    issuer: str
    client_id: str
    client_secret: str = field(default="", repr=False)  # a public client has none
    scopes: str = "profile email"  # beside `openid`
    name_claim: str = "preferred_username"
    groups_claim: str = "groups"
    label: str = "single sign-on"  # the page's button says "Continue with" this
    trust_days: int = 14  # after a sign-in, for which the user's tokens and links hold

    @classmethod
    def from_environment(cls) -> "SignOnSettings | None":
        """Each field has its variable, as in SHOTBASE_OIDC_CLIENT_ID."""
        names = (setting.name for setting in fields(cls))
        texts = {name: os.environ.get(_PREFIX + name.upper(), "").strip() for name in names}
        given: dict[str, Any] = {name: text for name, text in texts.items() if text}
        if not given:
            return None
        for name in ("issuer", "client_id"):
            if name not in given:
                raise InvalidInput(f"single sign-on also needs {_PREFIX}{name.upper()}")
        if not is_private_channel(given["issuer"]):
            raise InvalidInput(f'{_PREFIX}ISSUER is an https:// address, not "{given["issuer"]}"')
        if "trust_days" in given:
            given["trust_days"] = _days(given["trust_days"])
        return cls(**given)


def _days(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,4}", text) and 1 <= int(text) <= _MOST_DAYS):
        raise InvalidInput(f'{_PREFIX}TRUST_DAYS is from 1 to {_MOST_DAYS}, not "{text}"')
    return int(text)


def is_private_channel(url: str) -> bool:
    """Whether nobody can listen in on requests to it: they use TLS, or stay on this machine."""
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        if parts.scheme == "http":
            return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
    return parts.scheme == "https" and bool(host)
