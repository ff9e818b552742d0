"""Bearer tokens. Only a digest is stored, so a copy of the database opens nothing."""

import hashlib
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, Connection, delete, func, insert, or_, select, update

from acl.policy import Principal
from catalog.errors import InvalidInput, NotFound, Unauthenticated
from catalog.revision import bump_revision
from catalog.schema.access import identities, tokens, users

MAX_LIFETIME = timedelta(days=36500)
MAX_LABEL = 200
SESSION_LABEL = "login"

_SEE_THE_LIST = "On the command line, see `shotbase token list`."


@dataclass(frozen=True, slots=True)
class Token:
    """All that is known of a token after it is issued. Its id is no secret."""

    id: str
    user: str
    label: str
    created: datetime
    expires: datetime | None
    suspended: bool = False


@dataclass(frozen=True, slots=True)
class IssuedToken:
    token: Token
    secret: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Credential:
    """Holds while the library's revision is unchanged, and until it `expires`."""

    principal: Principal
    token_id: str
    expires: datetime | None

    def has_expired(self, now: datetime) -> bool:
        return self.expires is not None and self.expires <= now


def issue_token(
    connection: Connection, user: str, expires: datetime | None, label: str = ""
) -> IssuedToken:
    """It leaves the revision alone, so nobody may cache that a secret is unknown."""
    now = datetime.now(UTC)
    if expires is not None and not now < expires <= now + MAX_LIFETIME:
        raise InvalidInput("a token must expire in the future, and within 100 years")
    if len(label) > MAX_LABEL or not label.isprintable():
        raise InvalidInput(f"a token's label is one line of up to {MAX_LABEL} characters")
    token = Token(secrets.token_hex(6), user, label, now, expires)
    secret = f"sb_{secrets.token_urlsafe(32)}"
    connection.execute(delete(tokens).where(tokens.c.user_name == user, ~_is_live()))
    connection.execute(
        insert(tokens).values(
            id=token.id,
            digest=digest_of(secret),
            user_name=user,
            label=label,
            created=now,
            expires=expires,
        )
    )
    return IssuedToken(token, secret)


def authenticate(connection: Connection, secret: str) -> Credential:
    """A token ends with its account, and holds only while a sign-on provider vouches for that."""
    ends = func.least(tokens.c.expires, users.c.expires).label("ends")  # null only if both are
    query = select(users.c.name, users.c.roles, tokens.c.id, tokens.c.suspended, ends)
    query = query.add_columns(identities.c.vouched_until).join_from(users, tokens)
    found = query.outerjoin(identities).where(tokens.c.digest == digest_of(secret))
    row, now = connection.execute(found.where(~users.c.disabled)).first(), datetime.now(UTC)
    if row is None or (row.ends and row.ends <= now):
        raise Unauthenticated("the token is wrong, expired or revoked")
    if row.suspended:
        raise Unauthenticated(
            "the token is suspended, since the library was restored from a backup. "
            "Have an admin resume it. On the command line, see `shotbase token resume`."
        )
    if row.vouched_until and row.vouched_until <= now:
        raise Unauthenticated("the token is refused until its user signs in at the provider again")
    expires = min(filter(None, (row.ends, row.vouched_until)), default=None)
    return Credential(Principal(row.name, frozenset(row.roles)), row.id, expires)


def list_tokens(connection: Connection, user: str | None = None) -> list[Token]:
    """Those that have not expired, oldest first."""
    columns = tokens.c["id", "user_name", "label", "created", "expires", "suspended"]
    query = select(*columns).where(_is_live()).order_by(tokens.c.created)
    if user is not None:
        query = query.where(tokens.c.user_name == user)
    return [Token(*row) for row in connection.execute(query)]


def revoke_token(connection: Connection, token_id: str) -> str:
    """Returns whose it was."""
    bump_revision(connection)
    removal = delete(tokens).where(tokens.c.id == token_id).returning(tokens.c.user_name)
    user = connection.scalar(removal) if token_id.isprintable() else None
    if user is None:
        # The text is not repeated: it may be the secret, given in place of the id.
        raise NotFound(f"no token has that id. {_SEE_THE_LIST}")
    return str(user)


def resume_tokens(connection: Connection, token_id: str | None) -> list[str]:
    """One, or else all that are suspended. Returns their ids."""
    change = update(tokens).where(tokens.c.suspended, _is_live()).values(suspended=False)
    if token_id is not None:
        change = change.filter_by(id=token_id if token_id.isprintable() else "")
    resumed = sorted(connection.scalars(change.returning(tokens.c.id)))
    if token_id is not None and not resumed:
        raise NotFound(f"no suspended token has that id. {_SEE_THE_LIST}")
    return resumed


def _is_live() -> ColumnElement[bool]:
    return or_(tokens.c.expires.is_(None), tokens.c.expires > datetime.now(UTC))


def digest_of(secret: str) -> bytes:
    """A secret has 256 random bits, so a quick hash is enough."""
    return hashlib.sha256(secret.encode(errors="surrogatepass")).digest()
