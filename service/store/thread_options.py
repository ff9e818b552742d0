"""The administrator's choice of how threads are made."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select
from sqlalchemy.dialects.postgresql import insert

from catalog.errors import one_of
from catalog.revision import bump_revision
from catalog.schema.threads import thread_settings
from indexer.threads.options import Clustering, DistanceKind, ThreadOptions, ThreadOrder

_CHOICES = {"distance": DistanceKind, "clustering": Clustering, "order": ThreadOrder}


def load_options(connection: Connection) -> ThreadOptions:
    rows = connection.execute(select(thread_settings))
    return _changed(ThreadOptions(), {row.name: row.value for row in rows})


def change_options(connection: Connection, changes: Mapping[str, Any]) -> None:
    """It holds for the next request on every server process."""
    checked = _changed(ThreadOptions(), changes)
    bump_revision(connection)
    upsert = insert(thread_settings)
    connection.execute(
        upsert.on_conflict_do_update(thread_settings.primary_key, set_=upsert.excluded),
        [{"name": name, "value": getattr(checked, name)} for name in changes],
    )


def _changed(options: ThreadOptions, changes: Mapping[str, Any]) -> ThreadOptions:
    values = dict(changes)
    for name in changes.keys() & _CHOICES.keys():
        values[name] = one_of(name, _CHOICES[name], changes[name])
    return replace(options, **values)
