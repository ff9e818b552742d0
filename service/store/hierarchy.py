"""The rows of the hierarchy, and of its detectors."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, Engine, delete, select, true, update
from sqlalchemy.dialects.postgresql import insert

from catalog.arrays import Floats, Ints
from catalog.database import Lock, hold
from catalog.hierarchy import Concept, Hierarchy
from catalog.hierarchy_file import default_hierarchy
from catalog.schema.base import new_stamp
from catalog.schema.concepts import concepts, detectors
from catalog.schema.library import library
from indexer.calibrations import NEWEST
from indexer.concepts.detector import Detector

_ARRAYS = ("descriptions", "examples", "pulls")


@dataclass(frozen=True, slots=True)
class StoredHierarchy:
    hierarchy: Hierarchy
    ids: Ints  # by position
    version: int
    calibration: int  # the number of the thresholds that its detectors go by


def hierarchy_version(connection: Connection) -> int:
    """0 until a hierarchy is installed."""
    return int(connection.execute(select(library.c.hierarchy_version)).scalar_one())


def hierarchy_stamp(connection: Connection) -> int:
    """Changes with the concepts, their detectors and the model."""
    return int(connection.execute(select(library.c.hierarchy_stamp)).scalar_one())


def set_hierarchy_version(connection: Connection, version: int, **others: str | int) -> None:
    """It holds up every change of access until the commit."""
    changes = {"hierarchy_version": version, "hierarchy_stamp": new_stamp(), **others}
    connection.execute(update(library).values(changes))


def load_hierarchy(connection: Connection) -> StoredHierarchy:
    query = select(concepts, *library.c["hierarchy_version", "calibration"]).join(library, true())
    rows = connection.execute(query.order_by(concepts.c.position)).all()
    hierarchy = Hierarchy(
        Concept(row.path, tuple(row.descriptions), tuple(map(bytes, row.examples)), row.is_tag)
        for row in rows
    )
    return StoredHierarchy(
        hierarchy,
        np.array([row.id for row in rows]),
        rows[0].hierarchy_version,
        rows[0].calibration,
    )


def save_concepts(connection: Connection, hierarchy: Hierarchy, kept: Mapping[str, int]) -> Ints:
    """Write every concept, under the id that `kept` has for its path if any. Returns the ids."""
    ids = []
    for position, concept in enumerate(hierarchy.concepts):
        row = {
            "path": concept.path,
            "position": position,
            "is_tag": concept.is_tag,
            "descriptions": concept.descriptions,
            "examples": concept.examples,
        }
        known = kept.get(concept.path)
        write = insert(concepts) if known is None else update(concepts).filter_by(id=known)
        ids.append(connection.scalar(write.returning(concepts.c.id), row))
    return np.array(ids)


def delete_other_concepts(connection: Connection, ids: Ints) -> None:
    connection.execute(delete(concepts).where(concepts.c.id.not_in(ids.tolist())))


def load_detectors(connection: Connection, model: str) -> dict[int, Detector]:
    """By concept id. A concept has none until it is first scored."""
    loaded = {}
    for row in connection.execute(select(detectors).filter_by(model=model)):
        descriptions, examples, pulls = (np.frombuffer(getattr(row, a), "<f4") for a in _ARRAYS)
        matrices = (values.reshape(-1, row.dimensions) for values in (descriptions, examples))
        loaded[row.concept_id] = Detector(next(matrices), next(matrices), pulls, row.quality)
    return loaded


def save_detectors(connection: Connection, model: str, by_concept: Mapping[int, Detector]) -> None:
    rows = [
        {
            "concept_id": concept_id,
            "model": model,
            "dimensions": detector.descriptions.shape[1],
            "quality": detector.quality,
            **{name: getattr(detector, name).astype("<f4").tobytes() for name in _ARRAYS},
        }
        for concept_id, detector in by_concept.items()
    ]
    if rows:
        upsert = insert(detectors)
        key = detectors.primary_key
        connection.execute(upsert.on_conflict_do_update(key, set_=upsert.excluded), rows)


def hierarchy_editor(connection: Connection) -> str | None:
    """None while it is the default one."""
    editor: str | None = connection.scalar(select(library.c.hierarchy_editor))
    return editor


def set_up_library(engine: Engine, model: str) -> None:
    """Give a new library the default hierarchy, and this model."""
    with engine.begin() as connection:
        hold(connection, Lock.SCHEMA)
        if hierarchy_version(connection) == 0:
            save_concepts(connection, default_hierarchy(), kept={})
            set_hierarchy_version(connection, 1, model=model, calibration=NEWEST.number)


def delete_detectors(connection: Connection) -> None:
    connection.execute(delete(detectors))


def detector_qualities(connection: Connection, hierarchy: Hierarchy) -> Floats:
    """By position; 1 where it has not been measured."""
    served = detectors.c.model == select(library.c.model).scalar_subquery()
    query = select(concepts.c.path, detectors.c.quality).join(detectors).where(served)
    qualities = {row.path: row.quality for row in connection.execute(query)}
    return np.array([qualities.get(concept.path, 1.0) for concept in hierarchy.concepts])
