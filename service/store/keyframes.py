"""Stored keyframes: rounded, except where an upgraded library's labels rest on the last bits."""

from typing import NamedTuple

from pgvector.sqlalchemy import VECTOR
from sqlalchemy import Connection, cast, delete, func, select, update

from catalog.arrays import Ints
from catalog.schema.mined import keyframes, runs, unchecked_embeddings

_unchecked = unchecked_embeddings.c
_IS_SAME = (_unchecked.run_id == keyframes.c.run_id) & (_unchecked.position == keyframes.c.position)
_EMBEDDING = func.coalesce(
    keyframes.c.unrounded,
    select(_unchecked.embedding).where(_IS_SAME).scalar_subquery(),
    cast(keyframes.c.embedding, VECTOR),
    type_=VECTOR,
)

filed_keyframes = select(
    *keyframes.c["run_id", "position", "shot", "time", "region"], _EMBEDDING.label("embedding")
).subquery("filed_keyframes")
"""With the embeddings that shots are filed from."""


class UncheckedRun(NamedTuple):
    id: int
    video_id: int
    model: str


def next_unchecked_run(connection: Connection) -> UncheckedRun | None:
    first = select(func.min(_unchecked.run_id)).scalar_subquery()
    row = connection.execute(select(*runs.c[UncheckedRun._fields]).filter_by(id=first)).first()
    return UncheckedRun(*row) if row else None


def keep_unrounded(connection: Connection, run_id: int, positions: Ints) -> None:
    """Ends a run's check. Its other keyframes are rounded from now on."""
    wanted = (keyframes.c.run_id == run_id) & keyframes.c.position.in_(positions.tolist())
    keep = update(keyframes).where(_IS_SAME, wanted).values(unrounded=_unchecked.embedding)
    connection.execute(keep)
    connection.execute(delete(unchecked_embeddings).filter_by(run_id=run_id))
