"""Filing videos under the library's hierarchy, with its detectors and their pins."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from catalog.videos import Video
from indexer.calibrations import calibration_numbered
from indexer.concepts.detector import Detector, build_detector
from indexer.concepts.difference import GONE, Difference
from indexer.concepts.encoder import Encoder
from indexer.concepts.reference import embed_reference
from indexer.concepts.scorer import Scorer
from indexer.labelling import label_video
from indexer.mined import Keyframes, MinedShots
from service.store.hierarchy import StoredHierarchy
from service.store.pins import load_pins
from service.store.runs import load_keyframes, load_shots, save_labels


@dataclass(frozen=True, slots=True)
class Filer:
    """Good for one version of the hierarchy: whoever uses it holds `Lock.FILING`."""

    stored: StoredHierarchy
    detectors: list[Detector]  # by position
    scorer: Scorer

    @classmethod
    def of(
        cls, stored: StoredHierarchy, known: Mapping[int, Detector], encoder: Encoder
    ) -> "Filer":
        """`known` is by concept id. The other concepts get detectors from their descriptions."""
        detectors = [
            known.get(concept_id) or build_detector(concept, encoder)
            for concept_id, concept in zip(
                stored.ids.tolist(), stored.hierarchy.concepts, strict=True
            )
        ]
        reference = embed_reference(encoder, calibration_numbered(stored.calibration))
        return cls(stored, detectors, Scorer(stored.hierarchy, detectors, reference))

    def by_concept_id(self) -> dict[int, Detector]:
        return dict(zip(self.stored.ids.tolist(), self.detectors, strict=True))

    def difference(self, new: "Filer") -> Difference:
        """Concepts are matched by id."""
        positions = {concept_id: place for place, concept_id in enumerate(new.stored.ids.tolist())}
        successors = np.array([positions.get(kept, GONE) for kept in self.stored.ids.tolist()])
        return Difference.between(
            self.stored.hierarchy, self.detectors, new.stored.hierarchy, new.detectors, successors
        )

    def file(
        self, connection: Connection, video: Video, shots: MinedShots, keyframes: Keyframes
    ) -> None:
        pins = [stored.pin for stored in load_pins(connection, video.id)]
        labels = label_video(self.scorer, shots, keyframes, pins)
        save_labels(connection, video.run_id, self.stored, labels)

    def refile(self, connection: Connection, video: Video) -> None:
        """From what is stored, with no decoding."""
        shots = load_shots(connection, video.run_id)
        self.file(connection, video, shots, load_keyframes(connection, video.run_id))
