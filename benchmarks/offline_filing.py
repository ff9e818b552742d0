"""Filing under the default hierarchy, with no library."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.hierarchy import Hierarchy
from catalog.hierarchy_file import default_hierarchy
from catalog.shots import Shot
from indexer.calibrations import NEWEST, Calibration
from indexer.concepts.detector import build_detector
from indexer.concepts.encoder import Encoder
from indexer.concepts.filing import Filing, file_shots
from indexer.concepts.reference import embed_reference
from indexer.concepts.scorer import Scorer
from indexer.footage import Footage, read_footage
from indexer.media.stills import read_picture
from indexer.structure.mining import mine_structure


class FiledVideo(NamedTuple):
    shots: list[Shot]
    filing: Filing


class OfflineFiler:
    """Mines as an ingest does, but for events. By default it files as a new library does."""

    def __init__(
        self,
        encoder: Encoder,
        calibration: Calibration = NEWEST,
        hierarchy: Hierarchy | None = None,
    ) -> None:
        self._encoder = encoder
        self.hierarchy = hierarchy or default_hierarchy()
        detectors = [build_detector(concept, encoder) for concept in self.hierarchy.concepts]
        self.scorer = Scorer(self.hierarchy, detectors, embed_reference(encoder, calibration))

    def video(self, path: Path) -> FiledVideo:
        footage = self.read(path)
        return FiledVideo(footage.shots, self.footage(footage))

    def read(self, path: Path) -> Footage[None]:
        return read_footage(path, self._encoder.embed_picture, lambda picture: None)

    def footage(self, footage: Footage[None], *, regions: bool = True) -> Filing:
        scenes = mine_structure(footage.features()).scene
        spans, seen = [shot.span for shot in footage.shots], footage.keyframes
        seen = seen if regions else seen.subset(seen.is_whole)
        return file_shots(
            self.scorer, seen.embeddings, seen.shots, spans, scenes, (), seen.is_whole
        )

    def stills(self, paths: Sequence[Path]) -> Filing:
        pictures = (read_picture(path.read_bytes()) for path in paths)
        return self.embedded(np.stack([self._encoder.embed_picture(one) for one in pictures]))

    def embedded(self, embeddings: Floats) -> Filing:
        """Each as a shot and a scene of its own."""
        rows = np.arange(len(embeddings))
        return file_shots(self.scorer, embeddings, rows, np.c_[rows, rows + 1.0], rows)

    def filed_under(self, filing: Filing, path: str) -> Mask:
        return self.hierarchy.subtree(self.hierarchy.position(path))[filing.concept]

    def closed_by_deny(self, filing: Filing, path: str) -> Mask:
        denied = self.hierarchy.subtree(self.hierarchy.position(path))
        return np.asarray(filing.possible[:, denied].any(axis=1))
