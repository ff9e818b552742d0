"""The state in which watchers last queued each file."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.postgresql import insert

from catalog.schema.jobs import sightings
from service.store.sources import stored_path, within


def load_sightings(connection: Connection, folder: Path) -> dict[Path, str]:
    rows = connection.execute(select(sightings).where(within(sightings.c.path, folder)))
    return {stored_path(path): state for path, state in rows}


def claim_sightings(connection: Connection, states: Mapping[Path, str]) -> list[Path]:
    """Record them. Returns those that another watcher had not recorded first."""
    upsert = insert(sightings)
    is_news = sightings.c.state != upsert.excluded.state
    claim = upsert.on_conflict_do_update(sightings.primary_key, set_=upsert.excluded, where=is_news)
    rows = [{"path": os.fsencode(path), "state": states[path]} for path in sorted(states)]
    return sorted(map(stored_path, connection.scalars(claim.returning(sightings.c.path), rows)))


def forget_sightings(connection: Connection, paths: Collection[Path]) -> None:
    connection.execute(delete(sightings).where(sightings.c.path.in_(map(os.fsencode, paths))))
