"""Keyframes and filings of many videos at once."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from pgvector.sqlalchemy import VECTOR
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    FromClause,
    MetaData,
    Table,
    cast,
    func,
    select,
    text,
    update,
)
from sqlalchemy.schema import CreateTable

from catalog.arrays import Floats, Ints
from catalog.binary_copy import read_columns, write_columns
from catalog.schema.base import new_stamp
from catalog.schema.mined import filings, runs
from catalog.shot_table import bit_sets
from indexer.concepts.encoder import DIMENSIONS
from indexer.concepts.filing import Filing
from indexer.mined import Keyframes
from service.store.hierarchy import StoredHierarchy
from service.store.keyframes import filed_keyframes as keyframes

_KEY = ("run_id", "position")
_LABELS = ("concept_id", "tags", "possible_concepts", "scores")
_incoming = Table(
    "incoming_filings",
    MetaData(),
    *(Column(column.name, column.type) for column in filings.c[(*_KEY, *_LABELS)]),
    prefixes=["TEMPORARY"],
    postgresql_on_commit="DROP",
)


class ShotKeys(NamedTuple):
    """ShotKeys as their rows name them."""

    runs: Ints
    positions: Ints

    @property
    def keys(self) -> Ints:
        return self.runs.astype(np.int64) << 32 | self.positions

    def subset(self, rows: Ints) -> "ShotKeys":
        return ShotKeys(self.runs[rows], self.positions[rows])


def load_keyframes_of(connection: Connection, shots: ShotKeys) -> Keyframes:
    """Their `shots` are indices into these. Each shot's are in order of time."""
    key = keyframes.c.run_id.bitwise_lshift(32) + keyframes.c.shot
    among = key == func.any(text(f"'{{{','.join(map(str, shots.keys.tolist()))}}}'::bigint[]"))
    return _read(connection, shots, keyframes, _of_runs(shots) & among, keyframes.c[_KEY])


def load_keyframes_near(
    connection: Connection, shots: ShotKeys, texts: Floats, least: float
) -> Keyframes:
    """Of the shots of whole videos, those keyframes that reach this cosine with any of the texts.

    PostgreSQL finds them in a quarter of the time that it takes to send them all.
    """
    # The cast unpacks a stored vector, and the offset makes that happen once, not once per text.
    unpacked = cast(keyframes.c.embedding, VECTOR(texts.shape[1])).label("embedding")
    rows = select(*keyframes.c["run_id", "shot", "time", "region"], unpacked).where(_of_runs(shots))
    source = rows.offset(0).subquery()
    negated_cosines = map(source.c.embedding.max_inner_product, texts)
    return _read(connection, shots, source, func.least(*negated_cosines) <= -least)


def update_filings(
    connection: Connection, stored: StoredHierarchy, shots: ShotKeys, filing: Filing
) -> None:
    """Events stay as they are. `restamp` must follow in the same transaction."""
    labels = stored.ids[filing.concept], bit_sets(filing.tags), bit_sets(filing.possible)
    values = dict(zip(_incoming.c.keys(), (*shots, *labels, filing.scores), strict=True))
    # Unlike new rows, updated ones need no check of the foreign keys that stay the same.
    connection.execute(CreateTable(_incoming))
    write_columns(connection, _incoming, values)
    write = update(filings).values({name: _incoming.c[name] for name in _LABELS})
    matching = (filings.c[name] == _incoming.c[name] for name in _KEY)
    connection.execute(write.where(*matching, _of_runs(shots, filings)))
    _incoming.drop(connection)


def restamp(connection: Connection, stored: StoredHierarchy, run_ids: Sequence[int]) -> None:
    """A stamp need only differ from its own run's earlier ones, so these may share one."""
    changes = {"hierarchy_version": stored.version, "stamp": new_stamp()}
    connection.execute(update(runs).where(runs.c.id.in_(run_ids)).values(changes))


def _of_runs(shots: ShotKeys, table: FromClause = keyframes) -> ColumnElement[bool]:
    return table.c.run_id.in_(np.unique(shots.runs).tolist())


def _read(
    connection: Connection,
    shots: ShotKeys,
    source: FromClause,
    wanted: ColumnElement[bool],
    order: Iterable[ColumnElement[int]] = (),
) -> Keyframes:
    query = (
        select(*source.c["run_id", "shot", "time", "embedding", "region"])
        .where(wanted)
        .order_by(*order)
    )
    columns = read_columns(connection, query)
    keys, found = shots.keys, ShotKeys(columns["run_id"], columns["shot"]).keys
    by_key = np.argsort(keys)
    places = by_key[keys.searchsorted(found, sorter=by_key)]
    embeddings = columns["embedding"] if len(places) else np.empty((0, DIMENSIONS), np.float32)
    return Keyframes(places, columns["time"], embeddings.copy(), columns["region"].reshape(-1, 4))
