"""How well the default hierarchy files clips that have a published category."""

from pathlib import Path

import numpy as np

from benchmarks.halves import half_of
from benchmarks.manifest import Entry, read_manifest
from benchmarks.offline_filing import FiledVideo, OfflineFiler
from benchmarks.recordings import Half
from indexer.concepts.filing import Filing
from ops.bench import Row

_SEARCHED = {"sports_activity": "sport", "vehicle": "transport", "food": "food"}
_CLIP_CONCEPTS = _SEARCHED | {"animal": "nature/animals", "scenery": "nature"}
_HITS = 5


def concept_rows(data: Path, filer: OfflineFiler) -> list[Row]:
    """Rows of `measure`, `on`, `concept`, `count` and `share`."""
    clips = [
        (entry, filer.video(entry["path"]))
        for entry in read_manifest(data, "general")
        if "caption" in entry  # those from Panda-70M, which has the categories
    ]
    reported = [clip for clip in clips if half_of(clip[0]) is Half.REPORTING]
    rows = []
    for on, chosen in (("all clips", clips), ("reporting clips", reported)):
        for label, path in _SEARCHED.items():
            hits = _search(filer, chosen, path)
            rows.append(_row(f"precision@{_HITS}", on, path, [hit == label for hit in hits]))
    for label, path in _CLIP_CONCEPTS.items():
        filings = [filed.filing for entry, filed in reported if entry["label"] == label]
        rows += _filing_rows(filer, "reporting clips", path, filings)
    return rows


def _search(
    filer: OfflineFiler, clips: list[tuple[Entry, FiledVideo]], path: str
) -> list[str | None]:
    """The categories of the best shots filed under a concept. A missing hit is None."""
    position = filer.hierarchy.position(path)
    found = [
        (score, entry["label"])
        for entry, (_, filing) in clips
        for score in filing.scores[filer.filed_under(filing, path), position]
    ]
    return [*(label for _, label in sorted(found, reverse=True)), *[None] * _HITS][:_HITS]


def _filing_rows(filer: OfflineFiler, on: str, path: str, filings: list[Filing]) -> list[Row]:
    return [
        _row(measure, on, path, [right for filing in filings for right in test(filing, path)])
        for measure, test in (("filed", filer.filed_under), ("denied", filer.closed_by_deny))
    ]


def _row(measure: str, on: str, path: str, right: list[bool]) -> Row:
    share = float(np.mean(right)) if right else None
    return {"measure": measure, "on": on, "concept": path, "count": len(right), "share": share}
