"""Keyframes of many videos at once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from pgvector.sqlalchemy import VECTOR
from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    cast,
    func,
    select,
    text,
)

from catalog.arrays import Floats, Ints
from catalog.binary_copy import read_columns
from indexer.concepts.encoder import DIMENSIONS
from indexer.mined import Keyframes
from service.store.keyframes import filed_keyframes as keyframes

_KEY = ("run_id", "position")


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


def _of_runs(shots: ShotKeys) -> ColumnElement[bool]:
    return keyframes.c.run_id.in_(np.unique(shots.runs).tolist())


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
