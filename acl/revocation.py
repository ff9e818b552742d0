"""Ending what people hold, when it is no longer known who holds it.

Links are only suspended, since they stand in course pages, and their secrets cannot be made again.
"""

from sqlalchemy import Connection, delete, select, update

from acl.tokens import SESSION_LABEL
from catalog.schema.access import tokens, users
from catalog.schema.sharing import share_links

BY_ACCOUNT, BY_RESTORE = "account", "restore"


def end_credentials(connection: Connection, user: str, *, kept_token: str = "") -> None:
    """Whoever misused the account may have made any of them. Change the user's row first."""
    connection.execute(delete(tokens).where(tokens.c.user_name == user, tokens.c.id != kept_token))
    connection.execute(update(share_links).filter_by(maker=user).values(suspended_by=BY_ACCOUNT))


def hold_credentials(connection: Connection, user: str) -> None:
    """Until the commit, so that `end_credentials` misses nothing that is being made."""
    connection.execute(select(users.c.name).filter_by(name=user).with_for_update(read=True))


def suspend_everyones(connection: Connection) -> None:
    """For a restore: a backup cannot tell which have been revoked since, or who signed out."""
    is_session = (tokens.c.label == SESSION_LABEL) & tokens.c.expires.is_not(None)
    connection.execute(delete(tokens).where(is_session))
    connection.execute(update(tokens).values(suspended=True))
    live = update(share_links).filter_by(suspended_by=None)
    connection.execute(live.values(suspended_by=BY_RESTORE))
