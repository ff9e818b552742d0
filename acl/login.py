"""A password in, a token out, at a rate that makes guessing useless."""

import hashlib
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, Engine, delete, func, insert, select

from acl.audit import entry, record
from acl.names import composed
from acl.passwords import verify_password
from acl.tokens import IssuedToken, issue_token
from catalog.database import Lock, hold
from catalog.errors import LimitExceeded, Unauthenticated
from catalog.schema.access import login_attempts as attempts
from catalog.schema.access import users

SESSION = timedelta(hours=12)
WINDOW = timedelta(minutes=15)
# Failures within the window. The first limit is the lowest, so that one stranger cannot lock a
# user out from everywhere.
MAX_FOR_NAME_AT_ADDRESS = 10
MAX_FOR_NAME = 50
MAX_AT_ADDRESS = 200


def log_in(engine: Engine, name: str, password: str, address: str) -> IssuedToken:
    """`address` is the caller's host, without its port. Every outcome is audited.

    An attempt is counted as failed before the password is checked, so that attempts made at once,
    on any server process, cannot pass the limit together.
    """
    name = composed(name)
    name_digest = hashlib.sha256(name.encode(errors="surrogatepass")).digest()
    account = select(users.c.password_hash).where(users.c.name == name)
    with engine.begin() as connection:
        password_hash = connection.scalar(account) if name.isprintable() else None
        actor = name if password_hash else ""  # an unknown name may be a mistyped password
        admitted = _count_attempt(connection, name_digest, address)
        if not admitted:
            record(connection, entry(actor, "login.throttled", address))
    if not admitted:
        minutes = WINDOW.seconds // 60
        raise LimitExceeded(f"too many failed logins. Try again in {minutes} minutes.")

    verified = verify_password(password, password_hash)
    with engine.begin() as connection:
        # The lock orders this login and a change of password, which must revoke what it issues.
        if verified and connection.scalar(account.with_for_update(read=True)) == password_hash:
            own = (attempts.c.name_digest == name_digest) & (attempts.c.address == address)
            hold(connection, Lock.LOGIN_ATTEMPTS)
            connection.execute(delete(attempts).where(own))
            issued = issue_token(connection, name, datetime.now(UTC) + SESSION, "login")
            record(connection, entry(name, "login", address, token=issued.token.id))
            return issued
        record(connection, entry(actor, "login.failed", address))
    raise Unauthenticated("the name or the password is wrong")


def _count_attempt(connection: Connection, name_digest: bytes, address: str) -> bool:
    """Whether there was room for one more."""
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
