"""What a password is traded for: a token, or a new password. Guessing is too slow to pay."""

import hashlib
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, Engine, Select, delete, func, insert, select

from acl.audit import entry, record
from acl.audit_writer import AuditWriter
from acl.names import composed
from acl.passwords import hash_password, verify_password
from acl.tokens import SESSION_LABEL, IssuedToken, issue_token
from acl.users import find_account, require_active, set_password
from catalog.database import Lock, hold
from catalog.errors import LimitExceeded, PermissionDenied, Unauthenticated
from catalog.revision import lock_library
from catalog.schema.access import login_attempts as attempts
from catalog.schema.access import users

SESSION = timedelta(hours=12)
WINDOW = timedelta(minutes=15)
# Failures within the window. The first limit is the lowest, so that one stranger cannot lock a
# user out from everywhere.
MAX_FOR_NAME_AT_ADDRESS = 10
MAX_FOR_NAME = 50
MAX_AT_ADDRESS = 200
THROTTLED = f"too many wrong passwords. Try again in {WINDOW.seconds // 60} minutes."


def log_in(
    engine: Engine, audit: AuditWriter, name: str, password: str, address: str
) -> IssuedToken:
    """`address` is the caller's host, without its port. Every outcome is audited."""
    name = composed(name)
    password_hash = _begin_attempt(engine, audit, name, address)
    verified = verify_password(password, password_hash)
    try:
        with engine.begin() as connection:
            if verified and _accept_attempt(connection, name, address, password_hash):
                require_active(find_account(connection, name))
                return start_session(connection, name, address)
    except Unauthenticated as error:
        audit.add(entry(name, "login.refused", address, reason=str(error)))
        raise
    # The throttle bounds the failures of each user, but unknown names are endless.
    add = audit.add if password_hash else audit.add_of_stranger
    add(entry(_actor(name, password_hash), "login.failed", address))
    raise Unauthenticated("the name or the password is wrong")


def start_session(connection: Connection, name: str, address: str, **detail: str) -> IssuedToken:
    issued = issue_token(connection, name, datetime.now(UTC) + SESSION, SESSION_LABEL)
    record(connection, entry(name, "login", address, token=issued.token.id, **detail))
    return issued


def change_password(
    engine: Engine,
    audit: AuditWriter,
    name: str,
    old: str,
    new: str,
    address: str,
    *,
    kept_token: str,
) -> None:
    """A wrong `old` counts as a failed login, so a stolen token is no help in guessing it."""
    new_hash = hash_password(new)
    old_hash = _begin_attempt(engine, audit, name, address)
    if verify_password(old, old_hash):
        with engine.begin() as connection:
            # Locks are always taken in one order: the library, the user, the attempts.
            lock_library(connection)
            connection.execute(_hash_of(name).with_for_update())
            if _accept_attempt(connection, name, address, old_hash):
                set_password(connection, name, new_hash, kept_token=kept_token)
                record(connection, entry(name, "user.password", address, user=name))
                return
    raise PermissionDenied("the current password is wrong")


def forget_failures(connection: Connection, name: str) -> None:
    """So that whoever forgot a password need not wait to use a new one."""
    hold(connection, Lock.LOGIN_ATTEMPTS)
    connection.execute(delete(attempts).filter_by(name_digest=_digest(composed(name))))


def _begin_attempt(engine: Engine, audit: AuditWriter, name: str, address: str) -> str | None:
    """The user's password hash, if there is such a user, and they have one.

    An attempt is counted as failed before the password is checked, so that attempts made at once,
    on any server process, cannot pass the limit together.
    """
    with engine.begin() as connection:
        password_hash = connection.scalar(_hash_of(name)) if name.isprintable() else None
        if count_attempt(connection, name, address):
            return password_hash
    audit.add_of_stranger(entry(_actor(name, password_hash), "login.throttled", address))
    raise LimitExceeded(THROTTLED)


def _accept_attempt(connection: Connection, name: str, address: str, checked: str | None) -> bool:
    """Forgives this sender's failures, unless the password has changed since it was `checked`."""
    # The row's lock makes a change of password wait, and then revoke what this login issues.
    if connection.scalar(_hash_of(name).with_for_update(read=True)) != checked:
        return False
    forgive_attempts(connection, name, address)
    return True


def forgive_attempts(connection: Connection, name: str, address: str) -> None:
    hold(connection, Lock.LOGIN_ATTEMPTS)
    connection.execute(delete(attempts).filter_by(name_digest=_digest(name), address=address))


def _hash_of(name: str) -> Select[str]:
    return select(users.c.password_hash).filter_by(name=name)


def count_attempt(connection: Connection, name: str, address: str) -> bool:
    """Whether there was room for one more. `name` is of a user, or of another locked thing."""
    name_digest = _digest(name)
    hold(connection, Lock.LOGIN_ATTEMPTS)
    connection.execute(delete(attempts).where(attempts.c.time < func.now() - WINDOW))
    same_name, same_address = attempts.c.name_digest == name_digest, attempts.c.address == address
    room = select(
        func.count().filter(same_name & same_address) < MAX_FOR_NAME_AT_ADDRESS,
        func.count().filter(same_name) < MAX_FOR_NAME,
        func.count().filter(same_address) < MAX_AT_ADDRESS,
    )
    if not all(connection.execute(room).one()):
        return False
    connection.execute(insert(attempts).values(name_digest=name_digest, address=address))
    return True


def _actor(name: str, password_hash: str | None) -> str:
    """An unknown name may be a mistyped password, so the audit log does not get it."""
    return name if password_hash else ""


def _digest(name: str) -> bytes:
    return hashlib.sha256(name.encode(errors="surrogatepass")).digest()
