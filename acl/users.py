"""Users and the roles that they hold.

Each change takes the library's lock before it checks anything, so two cannot race past a check.
"""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, insert, select, update

from acl.audit import entry, record
from acl.names import account_name, composed
from acl.passwords import generate_password, hash_password
from acl.policy import ADMIN, Policy, Principal
from acl.policy_store import lock_policy
from catalog.errors import InvalidInput, NotFound, Refused, unknown_name
from catalog.revision import bump_revision, lock_library
from catalog.schema.access import tokens, users

OWNER = Principal("(owner)", frozenset({ADMIN}))
"""Whoever owns the data folder. No user can have this name."""


def list_users(connection: Connection) -> list[Principal]:
    rows = connection.execute(select(users.c.name, users.c.roles).order_by(users.c.name))
    return [Principal(name, frozenset(roles)) for name, roles in rows]


def find_user(connection: Connection, name: str) -> Principal:
    """For admins: the error suggests the nearest name."""
    name = composed(name)
    if name.isprintable():
        roles = connection.scalar(select(users.c.roles).where(users.c.name == name))
        if roles is not None:
            return Principal(name, frozenset(roles))
    raise NotFound(unknown_name("user", name, connection.scalars(select(users.c.name))))


def add_user(connection: Connection, name: str, roles: Iterable[str], password_hash: str) -> None:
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
    held = _known_roles(lock_policy(connection).policy, roles)
    name = find_user(connection, name).name
    if ADMIN not in held:
        _keep_an_admin(connection, name)
    connection.execute(update(users).where(users.c.name == name).values(roles=held))
    bump_revision(connection)


def set_password(
    connection: Connection, name: str, password_hash: str, *, kept_token: str = ""
) -> None:
    """Also revokes the user's other tokens, which whoever knew the old password may hold."""
    bump_revision(connection)
    name = find_user(connection, name).name
    connection.execute(
        update(users).where(users.c.name == name).values(password_hash=password_hash)
    )
    connection.execute(delete(tokens).where(tokens.c.user_name == name, tokens.c.id != kept_token))


def remove_user(connection: Connection, name: str) -> None:
    policy = lock_policy(connection).policy
    name = find_user(connection, name).name
    _keep_an_admin(connection, name)
    if naming := [rule.id for rule in policy.rules if name in rule.users]:
        raise Refused(f'first remove the rules that name "{name}": {", ".join(naming)}')
    connection.execute(delete(users).where(users.c.name == name))
    bump_revision(connection)


def _known_roles(policy: Policy, roles: Iterable[str]) -> list[str]:
    held = sorted(set(map(composed, roles)))
    for role in held:
        if role not in policy.role_names:
            message = unknown_name("role", role, policy.role_names)
            raise InvalidInput(f"{message} Roles come from the policy, or `shotbase role add`.")
    return held


def admin_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(users.c.name).where(users.c.roles.contains([ADMIN]))))


def _keep_an_admin(connection: Connection, leaving: str) -> None:
    if admin_names(connection) == [leaving]:
        raise Refused(f'"{leaving}" is the last admin. Make another one first.')
