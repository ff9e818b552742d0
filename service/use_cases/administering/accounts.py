"""Changes to users, passwords and tokens, each with its audit entry."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Engine

from acl import tokens, users
from acl.login import forget_failures
from acl.names import composed
from acl.passwords import generate_password, hash_password
from acl.policy import Principal
from catalog.errors import Refused
from service.store.jobs import disown_jobs
from service.use_cases.actor import Actor, administering


def add_user(
    engine: Engine,
    actor: Actor,
    name: str,
    roles: Sequence[str],
    password: str | None,
    expires: datetime | None = None,
) -> str | None:
    """Without a password, generates one and returns it."""
    password_hash, generated = _hashed(password)
    with administering(engine, actor) as connection:
        users.add_user(connection, name, roles, password_hash)
        actor.record(connection, "user.add", user=name, roles=sorted(set(roles)))
        if expires:
            users.set_expiry(connection, name, expires)
            actor.record(connection, "user.expiry", user=name, expires=expires)
    return generated


def set_password(engine: Engine, actor: Actor, name: str, password: str | None) -> str | None:
    """Without a password, generates one and returns it."""
    password_hash, generated = _hashed(password)
    with administering(engine, actor) as connection:
        users.set_password(connection, name, password_hash)
        forget_failures(connection, name)
        actor.record(connection, "user.password", user=name)
    return generated


def set_roles(engine: Engine, actor: Actor, name: str, roles: Sequence[str]) -> list[str]:
    """Returns all that the user then holds."""
    with administering(engine, actor) as connection:
        before = users.find_account(connection, name).roles
        users.set_roles(connection, name, roles)
        held = users.find_account(connection, name).roles
        actor.record(connection, "user.roles", user=name, before=before, roles=held)
    return held


def set_disabled(engine: Engine, actor: Actor, name: str, disabled: bool) -> None:
    with administering(engine, actor) as connection:
        users.set_disabled(connection, name, disabled)
        actor.record(connection, "user.disable" if disabled else "user.enable", user=name)


def set_expiry(engine: Engine, actor: Actor, name: str, expires: datetime | None) -> None:
    with administering(engine, actor) as connection:
        users.set_expiry(connection, name, expires)
        actor.record(connection, "user.expiry", user=name, expires=expires)


def remove_user(engine: Engine, actor: Actor, name: str) -> None:
    with administering(engine, actor) as connection:
        users.remove_user(connection, name)
        disown_jobs(connection, composed(name))
        actor.record(connection, "user.remove", user=name)


def create_token(
    engine: Engine, actor: Actor, user: str, expires: datetime | None, label: str
) -> tokens.IssuedToken:
    with administering(engine, actor) as connection:
        account = users.find_account(connection, user)
        user = account.name
        if account.state != "active":
            raise Refused(f'the account of "{user}" is {account.state}')
        if account.has_lapsed:
            raise Refused(f'"{user}" must first sign in again at {account.issuer}')
        issued = tokens.issue_token(connection, user, expires, label)
        actor.record(connection, "token.create", user=user, token=issued.token.id, expires=expires)
    return issued


def revoke_token(engine: Engine, actor: Actor, token_id: str) -> None:
    with administering(engine, actor) as connection:
        user = tokens.revoke_token(connection, token_id)
        actor.record(connection, "token.revoke", user=user, token=token_id)


def resume_tokens(engine: Engine, actor: Actor, token_id: str | None) -> int:
    """One, or else all that a restore has suspended."""
    with administering(engine, actor) as connection:
        resumed = tokens.resume_tokens(connection, token_id)
        actor.record(connection, "token.resume", tokens=resumed)
    return len(resumed)


def _hashed(password: str | None) -> tuple[str, str | None]:
    """Slow on purpose, so it is done before the library is locked."""
    if password is not None:
        return hash_password(password), None
    generated = generate_password()
    return hash_password(generated), generated


def all_users(engine: Engine) -> list[users.Account]:
    with engine.connect() as connection:
        return users.list_accounts(connection)


def is_external(engine: Engine, user: Principal) -> bool:
    with engine.connect() as connection:
        return user != users.OWNER and bool(users.find_account(connection, user.name).issuer)


def all_tokens(engine: Engine, user: str) -> list[tokens.Token]:
    """Of one user, or of all."""
    with engine.connect() as connection:
        name = users.find_user(connection, user).name if user else None
        return tokens.list_tokens(connection, name)


def log_out(engine: Engine, actor: Actor, token_id: str) -> None:
    with engine.begin() as connection:
        tokens.revoke_token(connection, token_id)
        actor.record(connection, "logout", token=token_id)
