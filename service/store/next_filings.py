"""Filings under the next hierarchy, written beside the served ones while others go on working.

They take effect when their runs are given that version.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np
from sqlalchemy import Connection, Engine, delete, insert, select, tuple_

from catalog.database import OUTAGES, Lock, hold
from catalog.schema.base import new_stamp
from catalog.schema.mined import IS_SERVED, filings, runs
from indexer.concepts.filing import Filing
from indexer.labelling import Labels
from service.store.refiling import ShotKeys
from service.store.runs import concept_columns, write_labels

_RUNS_AT_ONCE = 100
_EVENTS = select(*filings.c["run_id", "event", "event_is_pinned", "possible_events"])


@contextmanager
def next_hierarchy(engine: Engine) -> Iterator[None]:
    """One at a time. Before and after, only the filings that are served remain."""
    with engine.begin() as connection:
        hold(connection, Lock.NEXT_HIERARCHY)
        _delete_unserved(engine)
        try:
            yield
        finally:
            with suppress(*OUTAGES):  # then the next change does it
                _delete_unserved(engine)


def add_filings(engine: Engine, version: int, shots: ShotKeys, filing: Filing) -> None:
    """Of whole videos. Events stay as they are."""
    columns, firsts = concept_columns(filing), np.flatnonzero(shots.positions == 0)
    places = dict(zip(shots.runs[firsts].tolist(), firsts.tolist(), strict=True))
    with engine.begin() as connection:
        rows, kept = [], filings.c.run_id.in_(_keep(connection, list(places)))
        for served in connection.execute(_EVENTS.where(kept, IS_SERVED)).mappings():
            first, count = places[served["run_id"]], len(served["event"])
            own = {name: values[first : first + count] for name, values in columns.items()}
            rows.append({**served, **own, "hierarchy_version": version})
        if rows:
            connection.execute(insert(filings), rows)


def add_labels(engine: Engine, version: int, run_id: int, labels: Labels) -> None:
    with engine.begin() as connection:
        if _keep(connection, [run_id]):
            write_labels(connection, run_id, version, labels)


def filed_runs(connection: Connection, version: int) -> set[int]:
    return set(connection.scalars(select(filings.c.run_id).filter_by(hierarchy_version=version)))


def shared_stamp() -> int:
    """For all the runs at once, so that their index can be built before they get it."""
    return new_stamp()


def _keep(connection: Connection, run_ids: Sequence[int]) -> Sequence[int]:
    """Those that nobody is deleting, and now nobody does until the commit."""
    query = select(runs.c.id).where(runs.c.id.in_(run_ids))
    locking = query.with_for_update(read=True, key_share=True, skip_locked=True)
    return connection.scalars(locking).all()


def _delete_unserved(engine: Engine) -> None:
    """It never waits, and so cannot deadlock. A locked row is being deleted anyway."""
    with engine.connect() as connection:
        run_ids = connection.scalars(select(runs.c.id)).all()
        for first in range(0, len(run_ids), _RUNS_AT_ONCE):
            some = filings.c.run_id.in_(run_ids[first : first + _RUNS_AT_ONCE])
            unserved = select(*filings.primary_key).join(runs).where(some, ~IS_SERVED)
            free = unserved.with_for_update(of=filings, skip_locked=True).correlate(None)
            connection.execute(delete(filings).where(some, tuple_(*filings.primary_key).in_(free)))
            connection.commit()
