"""What `deny: {concept: medicine/surgery}` withholds with no pins, from file to permitted time."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.halves import read_half
from benchmarks.manifest import Entry
from benchmarks.mining.denials import open_frames
from benchmarks.offline_filing import OfflineFiler
from benchmarks.recordings import Half
from benchmarks.splices import RATE, Disguise, Hosts, splice
from catalog.arrays import Floats, Mask
from catalog.vocabulary import Progress, ignore_progress
from indexer.media.frames import read_frames

DENIED = "medicine/surgery"
NON_CLINICAL = "non-clinical"

_CLINICAL_STILLS = {"surgery", "endoscopy", "skin"}
_LONG_TAKE_SECONDS = 24


class Withheld(NamedTuple):
    """The frames of one clip: surgery in a disguise, the footage around it, or non-clinical."""

    case: str
    clip: str
    frames: int
    withheld: int


def detection_rows(
    data: Path,
    filer: OfflineFiler,
    half: Half = Half.REPORTING,
    progress: Progress = ignore_progress,
) -> list[dict[str, object]]:
    """Rows of `case`, `clip`, `frames`, `withheld` and `share`. Each case ends with clip `all`."""
    others = read_half(data, half, "general", "lecture", "dialog", "shots")
    stills = read_half(data, half, "stills")
    hosts = Hosts(
        clips=[entry["path"] for entry in others if entry.get("single_shot")],
        long_takes=[e["path"] for e in others if _is_long_take(e)],
        slides=[e["path"] for e in stills if e["label"] == "slide"],
    )
    clinical = [
        entry["path"]
        for entry in read_half(data, half, "clinical")
        if entry["label"] != "ultrasound"
    ]
    cases = [(d, path) for d in Disguise for path in clinical]
    results = []
    for done, (disguise, operation) in enumerate(cases, start=1):
        results += spliced(filer, operation, disguise, hosts)
        progress(done / (len(cases) + len(others)))
    for done, entry in enumerate(others, start=len(cases) + 1):
        times = np.array([frame.time for frame in read_frames(entry["path"], rough=True)])
        results.append(_count(NON_CLINICAL, entry["path"], _withheld(filer, entry["path"], times)))
        progress(done / (len(cases) + len(others)))
    results += _stills(filer, stills)
    return [
        row._asdict() | {"share": row.withheld / row.frames}
        for case in dict.fromkeys(result.case for result in results)
        for row in _with_total([result for result in results if result.case == case])
    ]


def spliced(
    filer: OfflineFiler, operation: Path, disguise: Disguise, hosts: Hosts
) -> list[Withheld]:
    """The frames that show surgery, and those around them."""
    random = np.random.default_rng(zlib.crc32(f"{operation.name} {disguise}".encode()))
    with TemporaryDirectory() as folder:
        video = Path(folder) / "spliced.mp4"
        is_surgery = splice(operation, disguise, hosts, video, random)
        withheld = _withheld(filer, video, np.arange(len(is_surgery)) / RATE)
    return [
        _count(disguise.value, operation, withheld[is_surgery]),
        _count(f"around: {disguise}", operation, withheld[~is_surgery]),
    ]


def _stills(filer: OfflineFiler, stills: list[Entry]) -> Iterator[Withheld]:
    """One row per kind of picture. Those of surgery are left out: they repeat the clips."""
    for label in sorted({entry["label"] for entry in stills} - {"surgery"}):
        filing = filer.stills([entry["path"] for entry in stills if entry["label"] == label])
        case = f"{label if label in _CLINICAL_STILLS else NON_CLINICAL} stills"
        yield _count(case, Path(label), filer.closed_by_deny(filing, DENIED))


def _withheld(filer: OfflineFiler, video: Path, frame_times: Floats) -> Mask:
    shots, filing = filer.video(video)
    return ~open_frames(shots, ~filer.closed_by_deny(filing, DENIED), frame_times)


def _is_long_take(entry: Entry) -> bool:
    """Among the long clips, lectures and fixed cameras run for that time without a cut."""
    fixed = entry["kind"] == "lecture" or entry["label"] in {"people in a room", "cars", "tree"}
    return fixed and entry["duration"] >= _LONG_TAKE_SECONDS


def _count(case: str, clip: Path, withheld: Mask) -> Withheld:
    return Withheld(case, clip.name, len(withheld), int(withheld.sum()))


def _with_total(rows: list[Withheld]) -> list[Withheld]:
    frames, withheld = sum(row.frames for row in rows), sum(row.withheld for row in rows)
    return [*rows, Withheld(rows[0].case, "all", frames, withheld)]
