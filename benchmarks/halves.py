"""Which labelled files the concept detectors are tuned on, and which they are reported on."""

import zlib
from pathlib import Path

from benchmarks.manifest import Entry, read_manifest
from benchmarks.recordings import Half

_TUNING_CLIPS = {"cholec68", "endo1", "endo2", "bunny", "talk_show"}
_TUNING_WOUNDS = 20  # neighbours may show one patient, so the halves are runs


def read_half(data: Path, half: Half, *kinds: str) -> list[Entry]:
    return [entry for entry in read_manifest(data, *kinds) if half_of(entry) is half]


def half_of(entry: Entry) -> Half:
    """One operation, programme, product or kind of occasion stays in one half."""
    path, kind = entry["path"], entry["kind"]
    if kind in ("clinical", "long", "edited"):
        is_tuning = path.stem in _TUNING_CLIPS
    elif entry["label"] == "surgery":  # stills from the operations of the cholec clips
        is_tuning = path.name.startswith("v68_")
    elif kind == "faces":  # by the kind of occasion, where there is one
        source = path.name.split("_")[1] if path.name.startswith("wider_") else path.name
        is_tuning = zlib.crc32(source.encode()) % 2 == 0
    elif kind == "wounds":
        is_tuning = int(path.stem) <= _TUNING_WOUNDS
    else:
        is_of_a_series = path.name.startswith(("wider_", "grocery_"))
        source = entry["label"] if is_of_a_series else "/".join(path.parts[-_depth(entry) :])
        is_tuning = zlib.crc32(source.encode()) % 2 == 0
    return Half.TUNING if is_tuning else Half.REPORTING


def _depth(entry: Entry) -> int:
    """How many parts its path has within the data folder."""
    return 3 if entry["kind"] == "stills" else 2
