"""Filings under the next hierarchy, written beside the served ones while others go on working.

They take effect when their runs are given that version.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np
from sqlalchemy import (
    Column,
    Connection,
    Engine,
    MetaData,
    Table,
    delete,
    func,
    insert,
    literal,
    select,
    tuple_,
)
from sqlalchemy.schema import CreateTable

from catalog.binary_copy import write_columns
from catalog.database import OUTAGES, Lock, hold
from catalog.schema.base import new_stamp
from catalog.schema.mined import IS_SERVED, filings, runs
from catalog.shot_table import bit_sets
from indexer.concepts.filing import Filing
from indexer.labelling import Labels
from service.store.refiling import ShotKeys
from service.store.runs import write_labels

_RUNS_AT_ONCE = 100
_KEY = ("run_id", "position")
_LABELS = ("concept", "tags", "possible_concepts", "scores")
_EVENTS = ("event", "event_is_pinned", "possible_events")
_incoming = Table(
    "incoming_filings",
    MetaData(),
    *(Column(column.name, column.type) for column in filings.c[(*_KEY, *_LABELS)]),
    prefixes=["TEMPORARY"],
    postgresql_on_commit="DROP",
)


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
    """Events stay as they are."""
    labels = filing.concept, bit_sets(filing.tags), bit_sets(filing.possible), filing.scores
    values = dict(zip(_incoming.c.keys(), (*shots, *labels), strict=True))
    with engine.begin() as connection:
        kept = _keep(connection, np.unique(shots.runs).tolist())
        connection.execute(CreateTable(_incoming))
        write_columns(connection, _incoming, values)
        matching = (filings.c[name] == _incoming.c[name] for name in _KEY)
        rows = select(_incoming, *filings.c[_EVENTS], literal(version))
        rows = rows.where(*matching, IS_SERVED, filings.c.run_id.in_(kept))
        names = [*values, *_EVENTS, "hierarchy_version"]
        connection.execute(insert(filings).from_select(names, rows))


def add_labels(engine: Engine, version: int, run_id: int, labels: Labels) -> None:
    with engine.begin() as connection:
        if _keep(connection, [run_id]):
            write_labels(connection, run_id, version, labels)


def filed_runs(connection: Connection, version: int) -> set[int]:
    """Those with a filing of this version for every shot."""
    query = select(runs.c.id).join(filings).where(filings.c.hierarchy_version == version)
    whole = query.group_by(runs.c.id).having(func.count() == runs.c.shot_count)
    return set(connection.scalars(whole))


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
