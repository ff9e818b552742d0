"""How to reach an OpenID Connect provider, from the environment."""

import ipaddress
import os
from dataclasses import dataclass, field, fields
from urllib.parse import urlsplit

from catalog.errors import InvalidInput

_PREFIX = "SHOTBASE_OIDC_"


@dataclass(frozen=True, slots=True)
class SignOnSettings:
    issuer: str
    client_id: str
    client_secret: str = field(default="", repr=False)  # a public client has none
    scopes: str = "profile email"  # beside `openid`
    name_claim: str = "preferred_username"
    groups_claim: str = "groups"
    label: str = "single sign-on"  # the page's button says "Continue with" this

    @classmethod
    def from_environment(cls) -> "SignOnSettings | None":
        """Each field has its variable, as in SHOTBASE_OIDC_CLIENT_ID."""
        names = (setting.name for setting in fields(cls))
        texts = {name: os.environ.get(_PREFIX + name.upper(), "").strip() for name in names}
        given = {name: text for name, text in texts.items() if text}
        if not given:
            return None
        for name in ("issuer", "client_id"):
            if name not in given:
                raise InvalidInput(f"single sign-on also needs {_PREFIX}{name.upper()}")
        if not is_private_channel(given["issuer"]):
            raise InvalidInput(f'{_PREFIX}ISSUER is an https:// address, not "{given["issuer"]}"')
        return cls(**given)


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
