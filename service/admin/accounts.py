"""Changes to users, passwords and tokens, each with its audit entry."""

from collections.abc import Sequence
from datetime import datetime

from acl import tokens, users
from acl.login import forget_failures
from acl.passwords import generate_password, hash_password
from service.admin.transaction import administering
from service.caller import Caller


def add_user(caller: Caller, name: str, roles: Sequence[str], password: str | None) -> str | None:
    """Without a password, generates one and returns it."""
    password_hash, generated = _hashed(password)
    with administering(caller) as connection:
        users.add_user(connection, name, roles, password_hash)
        caller.record(connection, "user.add", user=name, roles=sorted(set(roles)))
    return generated


def set_password(caller: Caller, name: str, password: str | None) -> str | None:
    """Without a password, generates one and returns it."""
    password_hash, generated = _hashed(password)
    with administering(caller) as connection:
        users.set_password(connection, name, password_hash)
        forget_failures(connection, name)
        caller.record(connection, "user.password", user=name)
    return generated


def set_roles(caller: Caller, name: str, roles: Sequence[str]) -> None:
    with administering(caller) as connection:
        before = sorted(users.find_user(connection, name).roles)
        users.set_roles(connection, name, roles)
        caller.record(connection, "user.roles", user=name, before=before, roles=sorted(set(roles)))


def remove_user(caller: Caller, name: str) -> None:
    with administering(caller) as connection:
        users.remove_user(connection, name)
        caller.record(connection, "user.remove", user=name)


def create_token(
    caller: Caller, user: str, expires: datetime | None, label: str
) -> tokens.IssuedToken:
    with administering(caller) as connection:
        user = users.find_user(connection, user).name
        issued = tokens.issue_token(connection, user, expires, label)
        caller.record(connection, "token.create", user=user, token=issued.token.id, expires=expires)
    return issued


def revoke_token(caller: Caller, token_id: str) -> None:
    with administering(caller) as connection:
        user = tokens.revoke_token(connection, token_id)
        caller.record(connection, "token.revoke", user=user, token=token_id)


def _hashed(password: str | None) -> tuple[str, str | None]:
    """Slow on purpose, so it is done before the library is locked."""
    if password is not None:
        return hash_password(password), None
    generated = generate_password()
    return hash_password(generated), generated
