"""Users and the roles that they hold.

Each change takes the library's lock before it checks anything, so two cannot race past a check.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from acl.audit import entry, record
from acl.memberships import member_roles
from acl.names import account_name, composed
from acl.passwords import generate_password, hash_password
from acl.policy import ADMIN, Policy, Principal
from acl.policy_store import lock_policy
from acl.revocation import end_credentials
from catalog.errors import InvalidInput, NotFound, Refused, Unauthenticated, unknown_name
from catalog.revision import bump_revision, lock_library
from catalog.schema.access import identities, users

OWNER = Principal("(owner)", frozenset({ADMIN}))
"""Whoever owns the data folder. No user can have this name."""


class Account(NamedTuple):
    name: str
    roles: list[str]
    full_name: str
    disabled: bool
    expires: datetime | None
    issuer: str  # of its sign-on provider; empty for a local account
    groups: list[str]
    given_roles: list[str]  # by hand, as against by its groups
    vouched_until: datetime | None  # by its provider, which does not tell when someone leaves

    @property
    def principal(self) -> Principal:
        return Principal(self.name, frozenset(self.roles))

    @property
    def has_lapsed(self) -> bool:
        """Its tokens and links then wait for the next sign-in."""
        return self.vouched_until is not None and self.vouched_until <= datetime.now(UTC)

    @property
    def state(self) -> str:
        has_expired = self.expires is not None and self.expires <= datetime.now(UTC)
        return "disabled" if self.disabled else "expired" if has_expired else "active"


_ACCOUNTS = select(
    *users.c["name", "roles", "full_name", "disabled", "expires"],
    func.coalesce(identities.c.issuer, ""),
    func.coalesce(identities.c.groups, []),
    func.coalesce(identities.c.given_roles, users.c.roles),
    identities.c.vouched_until,
).outerjoin_from(users, identities)


def list_accounts(connection: Connection) -> list[Account]:
    return list(map(Account._make, connection.execute(_ACCOUNTS.order_by(users.c.name))))


def list_users(connection: Connection) -> list[Principal]:
    rows = connection.execute(select(users.c.name, users.c.roles).order_by(users.c.name))
    return [Principal(name, frozenset(roles)) for name, roles in rows]


def find_account(connection: Connection, name: str) -> Account:
    """For admins: the error suggests the nearest name."""
    name = composed(name)
    named = _ACCOUNTS.where(users.c.name == name)
    if name.isprintable() and (row := connection.execute(named).first()):
        return Account._make(row)
    raise NotFound(unknown_name("user", name, connection.scalars(select(users.c.name))))


def find_user(connection: Connection, name: str) -> Principal:
    """As `find_account`. It may be disabled or have expired."""
    return find_account(connection, name).principal


def require_active(account: Account) -> None:
    """Only for someone who has proved that the account is theirs."""
    if account.state != "active":
        raise Unauthenticated(f"the account is {account.state}. Ask an administrator.")


def add_user(
    connection: Connection, name: str, roles: Iterable[str], password_hash: str | None
) -> None:
    name = account_name("user", name)
    held = _known_roles(lock_policy(connection).policy, roles)
    if name.casefold() == ADMIN and ADMIN not in held:
        raise Refused(f'the name "{name}" is kept for an admin')
    for other in connection.scalars(select(users.c.name)).all():
        if other.casefold() == name.casefold():
            raise Refused(f'there is already a user "{other}"')
    connection.execute(insert(users).values(name=name, roles=held, password_hash=password_hash))
    bump_revision(connection)


def ensure_admin(connection: Connection) -> str | None:
    """If there is no admin yet, makes one called `admin`, and returns its random password."""
    lock_library(connection)
    if admin_names(connection):
        return None
    password = generate_password()
    add_user(connection, ADMIN, [ADMIN], hash_password(password))
    record(connection, entry(OWNER.name, "user.add", user=ADMIN, roles=[ADMIN]))
    return password


def set_roles(connection: Connection, name: str, roles: Iterable[str]) -> None:
    """An account of a provider also keeps the roles of its groups."""
    policy = lock_policy(connection).policy
    given, account = _known_roles(policy, roles), find_account(connection, name)
    if ADMIN not in given:
        _keep_an_admin(connection, account.name)
    held = sorted(member_roles(policy, account.groups, given))
    connection.execute(update(users).filter_by(name=account.name).values(roles=held))
    connection.execute(
        update(identities).filter_by(user_name=account.name).values(given_roles=given)
    )
    bump_revision(connection)


def set_disabled(connection: Connection, name: str, disabled: bool) -> None:
    """Disabling ends the tokens and links too, so that none returns with the account unasked."""
    bump_revision(connection)
    name = find_user(connection, name).name
    if disabled:
        _keep_an_admin(connection, name)
    connection.execute(update(users).filter_by(name=name).values(disabled=disabled))
    if disabled:
        end_credentials(connection, name)


def set_expiry(connection: Connection, name: str, expires: datetime | None) -> None:
    bump_revision(connection)
    name = find_user(connection, name).name
    if expires is not None:
        if expires <= datetime.now(UTC):
            raise InvalidInput("that moment has passed. To end an account now, disable it.")
        _keep_an_admin(connection, name)
    connection.execute(update(users).filter_by(name=name).values(expires=expires))


def set_password(
    connection: Connection, name: str, password_hash: str, *, kept_token: str = ""
) -> None:
    """Also ends the user's links and other tokens, which whoever knew the old one may hold."""
    bump_revision(connection)
    account = find_account(connection, name)
    name = account.name
    if account.issuer:
        raise Refused(f'"{name}" signs in through {account.issuer}, and has no password here')
    connection.execute(
        update(users).where(users.c.name == name).values(password_hash=password_hash)
    )
    end_credentials(connection, name, kept_token=kept_token)


def remove_user(connection: Connection, name: str) -> None:
    policy = lock_policy(connection).policy
    account = find_account(connection, name)
    name = account.name
    _keep_an_admin(connection, name)
    if account.issuer and (account.disabled or account.expires or account.given_roles):
        raise Refused(
            f'"{name}" would return at their next sign-in, free of what was set by hand. Disable '
            "the account instead, or first enable it and clear its expiry and its own roles."
        )
    if naming := [rule.id for rule in policy.rules if name in rule.users]:
        raise Refused(f'first remove the rules that name "{name}": {", ".join(naming)}')
    connection.execute(delete(users).where(users.c.name == name))
    bump_revision(connection)


def _known_roles(policy: Policy, roles: Iterable[str]) -> list[str]:
    held = sorted(set(map(composed, roles)))
    for role in held:
        if role not in policy.role_names:
            message = unknown_name("role", role, policy.role_names)
            raise InvalidInput(
                f"{message} Roles come from the policy. "
                "On the command line, `shotbase role add` makes one."
            )
    return held


def admin_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(users.c.name).where(users.c.roles.contains([ADMIN]))))


def _keep_an_admin(connection: Connection, leaving: str) -> None:
    """One who can always sign in, even while the provider is down."""
    lasting = users.c.password_hash.is_not(None) & ~users.c.disabled & users.c.expires.is_(None)
    admins = select(users.c.name).where(users.c.roles.contains([ADMIN]), lasting)
    if connection.scalars(admins).all() == [leaving]:
        raise Refused(
            f'"{leaving}" is the last admin with a password and no expiry. Make another one first.'
        )
