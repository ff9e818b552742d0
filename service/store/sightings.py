"""The state in which a watcher last queued each file."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.postgresql import insert

from catalog.schema.jobs import sightings
from catalog.storage.locations import Location, stored_location
from service.store.sources import within


def load_sightings(connection: Connection, folder: Location) -> dict[Location, str]:
    rows = connection.execute(select(sightings).where(within(sightings.c.path, folder)))
    return {stored_location(path): state for path, state in rows}


def claim_sightings(connection: Connection, states: Mapping[Location, str]) -> list[Location]:
    """Record them. Returns those that another watcher had not recorded first."""
    upsert = insert(sightings)
    is_news = sightings.c.state != upsert.excluded.state
    claim = upsert.on_conflict_do_update(sightings.primary_key, set_=upsert.excluded, where=is_news)
    rows = [{"path": bytes(path), "state": states[path]} for path in sorted(states)]
    return sorted(map(stored_location, connection.scalars(claim.returning(sightings.c.path), rows)))


def forget_sightings(connection: Connection, paths: Collection[Location]) -> None:
    connection.execute(delete(sightings).where(sightings.c.path.in_(map(bytes, paths))))
