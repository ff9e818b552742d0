"""The rows of a mining run: shots, keyframes and filings."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from sqlalchemy import Connection, FromClause, Select, Table, delete, insert, select, update

from catalog.arrays import Floats, Mask
from catalog.binary_copy import Columns, read_columns, write_columns
from catalog.ids import shot_id
from catalog.schema.base import new_stamp
from catalog.schema.mined import IS_SERVED, filings, keyframes, runs, shot_features, shots
from catalog.shot_table import bit_sets
from catalog.shots import Shot
from indexer.concepts.filing import Filing
from indexer.events.cues import ShotCues
from indexer.labelling import Labels
from indexer.mined import Keyframes, MinedShots, MinedVideo
from indexer.structure.labels import Structure
from indexer.structure.similarity import ShotFeatures
from service.store.hierarchy import StoredHierarchy
from service.store.keyframes import filed_keyframes

MINING_VERSION = 2
"""Raise it when mining a file again gains something, and say what in curating/improvements.py."""

_SHOT = tuple(field.name for field in fields(Shot))
_STRUCTURE = tuple(field.name for field in fields(Structure))


@dataclass(frozen=True, slots=True)
class _StoredShots(MinedShots):
    """Stored again without a decoding, as with new scenes, they are as old as they were."""

    mining_version: int


def add_run(connection: Connection, video_id: int, model: str, mined: MinedVideo) -> int:
    """Returns the run's id. `save_labels` must follow in the same transaction."""
    features, found = mined.shots.features, mined.keyframes
    row = {"video_id": video_id, "model": model, "shot_count": len(features)}
    row["mining_version"] = (
        mined.shots.mining_version if isinstance(mined.shots, _StoredShots) else MINING_VERSION
    )
    run_id: int = connection.execute(
        insert(runs).values(hierarchy_version=0, stamp=0, **row).returning(runs.c.id)
    ).scalar_one()
    _write(
        connection,
        shots,
        run_id,
        id=[shot_id(video_id, span) for span in mined.shots.spans],
        **{name: [getattr(shot, name) for shot in features.shots] for name in _SHOT},
        **{name: getattr(mined.shots.structure, name) for name in _STRUCTURE},
        keyframe_time=mined.representative_times,
    )
    cues = [one.to_json() for one in mined.shots.cues]
    connection.execute(
        insert(shot_features), {"run_id": run_id, "cues": cues, "visual": features.visual}
    )
    _write(
        connection,
        keyframes,
        run_id,
        shot=found.shots,
        time=found.times,
        embedding=found.embeddings,
        region=found.regions,
    )
    return run_id


def has_run(connection: Connection, video_id: int, model: str) -> bool:
    found = select(runs.c.id).filter_by(video_id=video_id, model=model)
    return connection.scalar(found) is not None


def outdated_runs(connection: Connection) -> set[int]:
    """The ids of those that an earlier version of the picture mining made."""
    return set(connection.scalars(select(runs.c.id).where(runs.c.mining_version < MINING_VERSION)))


def delete_run(connection: Connection, video_id: int, model: str) -> None:
    connection.execute(delete(runs).filter_by(video_id=video_id, model=model))


def delete_other_runs(connection: Connection, model: str) -> None:
    connection.execute(delete(runs).where(runs.c.model != model))


def delete_labels(connection: Connection, video_id: int) -> None:
    """A run that is not served has none, since they would go stale with the hierarchy."""
    of_video = select(runs.c.id).filter_by(video_id=video_id)
    connection.execute(delete(filings).where(filings.c.run_id.in_(of_video)))


def save_labels(
    connection: Connection, run_id: int, stored: StoredHierarchy, labels: Labels
) -> None:
    connection.execute(delete(filings).filter_by(run_id=run_id))
    write_labels(connection, run_id, stored.version, labels)
    restamp(connection, [run_id], stored.version, new_stamp())


def restamp(connection: Connection, run_ids: Sequence[int], version: int, stamp: int) -> None:
    """Serves their filings of this version. A stamp need only be new to its own run."""
    changes = {"hierarchy_version": version, "stamp": stamp}
    connection.execute(update(runs).where(runs.c.id.in_(run_ids)).values(changes))


def write_labels(connection: Connection, run_id: int, version: int, labels: Labels) -> None:
    row = {
        "run_id": run_id,
        "hierarchy_version": version,
        **concept_columns(labels.filing),
        "event": labels.events.event,
        "event_is_pinned": labels.event_is_pinned,
        "possible_events": bit_sets(labels.events.possible),
    }
    connection.execute(insert(filings), row)


def concept_columns(filing: Filing) -> Columns:
    """Those of `filings` that depend on the hierarchy."""
    return {
        "concept": filing.concept,
        "tags": bit_sets(filing.tags),
        "possible_concepts": bit_sets(filing.possible),
        "scores": filing.scores,
    }


def load_shots(connection: Connection, run_id: int) -> MinedShots:
    columns = read_columns(connection, _rows(shots, run_id, *_SHOT, *_STRUCTURE))
    semantic = load_keyframes(connection, run_id).rounded().mean_per_shot()
    found = [Shot(*row) for row in zip(*(columns[name].tolist() for name in _SHOT), strict=True)]
    query = select(shot_features.c.cues, shot_features.c.visual, runs.c.mining_version).join(runs)
    cues, visual, mining_version = connection.execute(query.where(runs.c.id == run_id)).one()
    return _StoredShots(
        ShotFeatures(found, visual.astype(np.float32), semantic),
        Structure(*(columns[name] for name in _STRUCTURE)),
        list(map(ShotCues.from_json, cues)),
        mining_version,
    )


def load_keyframes(connection: Connection, run_id: int) -> Keyframes:
    columns = read_columns(
        connection, _rows(filed_keyframes, run_id, "shot", "time", "embedding", "region")
    )
    return Keyframes(
        columns["shot"], columns["time"], columns["embedding"].copy(), columns["region"]
    )


def load_representative_times(connection: Connection, run_id: int) -> Floats:
    return np.array(connection.scalars(_rows(shots, run_id, "keyframe_time")).all())


def load_take_starts(connection: Connection, run_id: int) -> Sequence[float]:
    return connection.scalars(_rows(shots, run_id, "start").where(~shots.c.continues_take)).all()


def load_pinned_events(connection: Connection, run_id: int) -> Mask:
    query = select(filings.c.event_is_pinned).where(runs.c.id == run_id, IS_SERVED)
    is_pinned: Mask = connection.execute(query).scalar_one()
    return is_pinned


def _rows(table: FromClause, run_id: int, *names: str) -> Select[*tuple[Any, ...]]:
    query = select(*(table.c[name] for name in names))
    return query.where(table.c.run_id == run_id).order_by(table.c.position)


def _write(connection: Connection, table: Table, run_id: int, **columns: Any) -> None:
    positions = np.arange(len(next(iter(columns.values()))))
    write_columns(connection, table, {"run_id": run_id, "position": positions, **columns})
