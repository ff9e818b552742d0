"""Watching and cancelling a re-filing from any process, though its transaction is not committed.

It shows its progress as its connection's name, and is asked to stop by an advisory lock.
"""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, case, column, func, select, table

from catalog.database import Lock, hold
from catalog.errors import Conflict, Refused
from service.store.hierarchy import hierarchy_version

_PREFIX = "shotbase-refiling"
_ACTIVITY = table("pg_stat_activity", column("application_name"), column("datname"))


class Stage(StrEnum):
    DRY_RUN = "dry_run"
    FILING = "filing"
    INDEXING = "indexing"


class Status(NamedTuple):
    stage: Stage
    fraction: float


def report(connection: Connection, stage: Stage, fraction: float) -> None:
    """It stands until the next report, or the end of the transaction."""
    name = f"{_PREFIX} {stage} {fraction:.3f}"
    connection.execute(select(func.set_config("application_name", name, True)))


def load_status(connection: Connection, *, of_dry_run: bool) -> Status | None:
    """Of the change that is under way, or of the latest of the dry runs."""
    name = _ACTIVITY.c.application_name
    query = select(name).where(name.startswith(_PREFIX))
    names = connection.scalars(query.where(_ACTIVITY.c.datname == func.current_database()))
    found = (Status(Stage(stage), float(done)) for _, stage, done in map(str.split, names))
    return min((one for one in found if (one.stage is Stage.DRY_RUN) == of_dry_run), default=None)


def stop_if_cancelled(connection: Connection) -> None:
    key = int(Lock.STOP_REFILING)
    is_free = case((func.pg_try_advisory_lock_shared(key), func.pg_advisory_unlock_shared(key)))
    if not connection.scalar(select(is_free)):
        raise Conflict("the change was cancelled, and the library is as it was")


def cancel(connection: Connection) -> None:
    """Returns when the change has been taken back."""
    version, status = hierarchy_version(connection), load_status(connection, of_dry_run=False)
    if status is None:
        raise Refused("no change of the hierarchy is under way")
    if status.stage is Stage.FILING:
        hold(connection, Lock.STOP_REFILING)
        hold(connection, Lock.FILING, shared=True)
    if status.stage is Stage.INDEXING or hierarchy_version(connection) != version:
        raise Refused("it is too late to cancel: every shot has been filed, and the change stands")
