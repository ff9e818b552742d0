"""The hierarchy's rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, delete, insert, select, update

from catalog.arrays import Ints
from catalog.hierarchy import Concept, Hierarchy
from catalog.schema.base import new_stamp
from catalog.schema.concepts import concepts
from catalog.schema.library import library


@dataclass(frozen=True, slots=True)
class StoredHierarchy:
    hierarchy: Hierarchy
    ids: Ints  # by position
    version: int


def hierarchy_version(connection: Connection) -> int:
    """0 until a hierarchy is installed."""
    return int(connection.execute(select(library.c.hierarchy_version)).scalar_one())


def hierarchy_stamp(connection: Connection) -> int:
    """Changes with the concepts, their detectors and the model."""
    return int(connection.execute(select(library.c.hierarchy_stamp)).scalar_one())


def set_hierarchy_version(connection: Connection, version: int, **others: str) -> None:
    """It holds up every change of access until the commit."""
    changes = {"hierarchy_version": version, "hierarchy_stamp": new_stamp(), **others}
    connection.execute(update(library).values(changes))


def load_hierarchy(connection: Connection) -> StoredHierarchy:
    query = select(concepts, select(library.c.hierarchy_version).scalar_subquery().label("version"))
    rows = connection.execute(query.order_by(concepts.c.position)).all()
    hierarchy = Hierarchy(
        Concept(row.path, tuple(row.descriptions), tuple(map(bytes, row.examples)), row.is_tag)
        for row in rows
    )
    return StoredHierarchy(hierarchy, np.array([row.id for row in rows]), rows[0].version)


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
