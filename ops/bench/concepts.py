"""How well the default hierarchy files clips that have a published category."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.hierarchy_file import default_hierarchy
from catalog.shots import Shot
from indexer.concepts.detector import build_detector
from indexer.concepts.encoder import Encoder
from indexer.concepts.filing import Filing, file_shots
from indexer.concepts.reference import embed_reference
from indexer.concepts.scorer import Scorer
from indexer.footage import read_footage
from indexer.media.stills import read_picture
from indexer.structure.mining import mine_structure
from ops.bench import Row
from ops.bench.manifest import Entry, read_manifest
from ops.bench.recordings import Half

_SEARCHED = {"sports_activity": "sport", "vehicle": "transport", "food": "food"}
_CLIP_CONCEPTS = _SEARCHED | {"animal": "nature/animals", "scenery": "nature"}
_HITS = 5


class Filed(NamedTuple):
    shots: list[Shot]
    filing: Filing


class Filer:
    """Mines and files as an ingest does, with the default hierarchy and no database."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.hierarchy = default_hierarchy()
        detectors = [build_detector(concept, encoder) for concept in self.hierarchy.concepts]
        self._scorer = Scorer(self.hierarchy, detectors, embed_reference(encoder))

    def video(self, path: Path) -> Filed:
        footage = read_footage(path, self._encoder.embed_picture, lambda picture: None)
        scenes = mine_structure(footage.features()).scene
        spans = [shot.span for shot in footage.shots]
        filing = file_shots(self._scorer, footage.embeddings, footage.keyframe_shots, spans, scenes)
        return Filed(footage.shots, filing)

    def stills(self, paths: Sequence[Path]) -> Filing:
        pictures = (read_picture(path.read_bytes()) for path in paths)
        return self.embedded(np.stack([self._encoder.embed_picture(one) for one in pictures]))

    def embedded(self, embeddings: Floats) -> Filing:
        """Each as a shot and a scene of its own."""
        rows = np.arange(len(embeddings))
        return file_shots(self._scorer, embeddings, rows, np.c_[rows, rows + 1.0], rows)

    def filed_under(self, filing: Filing, path: str) -> Mask:
        return self.hierarchy.subtree(self.hierarchy.position(path))[filing.concept]

    def closed_by_deny(self, filing: Filing, path: str) -> Mask:
        denied = self.hierarchy.subtree(self.hierarchy.position(path))
        return np.asarray(filing.possible[:, denied].any(axis=1))


def half_of(entry: Entry, data: Path) -> Half:
    name = entry["path"].relative_to(data).as_posix()
    return Half.REPORTING if zlib.crc32(name.encode()) % 2 else Half.TUNING


def concept_rows(data: Path, filer: Filer) -> list[Row]:
    """Rows of `measure`, `on`, `concept`, `count` and `share`."""
    clips = [
        (entry, filer.video(entry["path"]))
        for entry in read_manifest(data, "general")
        if "caption" in entry  # those from Panda-70M, which has the categories
    ]
    reported = [clip for clip in clips if half_of(clip[0], data) is Half.REPORTING]
    rows = []
    for on, chosen in (("all clips", clips), ("reporting clips", reported)):
        for label, path in _SEARCHED.items():
            hits = _search(filer, chosen, path)
            rows.append(_row(f"precision@{_HITS}", on, path, [hit == label for hit in hits]))
    for label, path in _CLIP_CONCEPTS.items():
        filings = [filed.filing for entry, filed in reported if entry["label"] == label]
        rows += _filing_rows(filer, "reporting clips", path, filings)
    return rows


def _search(filer: Filer, clips: list[tuple[Entry, Filed]], path: str) -> list[str | None]:
    """The categories of the best shots filed under a concept. A missing hit is None."""
    position = filer.hierarchy.position(path)
    found = [
        (score, entry["label"])
        for entry, (_, filing) in clips
        for score in filing.scores[filer.filed_under(filing, path), position]
    ]
    return [*(label for _, label in sorted(found, reverse=True)), *[None] * _HITS][:_HITS]


def _filing_rows(filer: Filer, on: str, path: str, filings: list[Filing]) -> list[Row]:
    return [
        _row(measure, on, path, [right for filing in filings for right in test(filing, path)])
        for measure, test in (("filed", filer.filed_under), ("denied", filer.closed_by_deny))
    ]


def _row(measure: str, on: str, path: str, right: list[bool]) -> Row:
    share = float(np.mean(right)) if right else None
    return {"measure": measure, "on": on, "concept": path, "count": len(right), "share": share}
