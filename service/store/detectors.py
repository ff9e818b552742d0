"""The detectors' rows."""

from collections.abc import Mapping

import numpy as np
from sqlalchemy import Connection, select
from sqlalchemy.dialects.postgresql import insert

from catalog.schema.concepts import detectors
from indexer.concepts.detector import Detector

_ARRAYS = ("descriptions", "examples", "pulls")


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
