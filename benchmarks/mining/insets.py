"""Surgery in a part of the picture: how much a deny shows, and what regions cost elsewhere."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.halves import read_half
from benchmarks.mining.denials import open_frames
from benchmarks.mining.inset_videos import FRAMES, LAYOUTS, InsetVideo, inset_videos
from benchmarks.mining.montage import RATE, excerpt
from benchmarks.offline_filing import OfflineFiler
from benchmarks.recordings import Half
from benchmarks.video_files import write_video
from catalog.arrays import Floats
from indexer.footage import Footage
from indexer.mined import WHOLE_FRAME
from ops.bench import Row

_SURGERY = "medicine/surgery"
_HARMLESS = ("long", "edited", "lecture", "dialog", "shots", "general")
_VIDEOS = 20  # of each layout
_SMALL = (384, 216)
_FAINT = 0.1  # of its strength


def inset_rows(data: Path, cache: Path, filer: OfflineFiler, half: Half) -> list[Row]:
    """Counts of frames for each layout. Those *around* hold no surgery."""
    rows: list[Row] = []
    for layout in LAYOUTS:
        counts = Counter[str]()
        for video in inset_videos(data, cache, half, layout, _VIDEOS):
            counts.update(dict(_judge(filer, video)))
        rows.append({"layout": str(layout), "videos": _VIDEOS, **counts})
    return [*rows, _glimpse_row(data, filer, half)]


def _glimpse_row(data: Path, filer: OfflineFiler, half: Half) -> Row:
    """Three whole frames of surgery within a take."""
    random, counts = np.random.default_rng(3), Counter[str]()
    hosts = [entry["path"] for entry in read_half(data, half, "general")]
    operations = [e["path"] for e in read_half(data, half, "clinical") if e["duration"] > 5]
    with TemporaryDirectory() as folder:
        for number in range(_VIDEOS):
            frames = excerpt(hosts[random.integers(len(hosts))], FRAMES, _SMALL, random)
            glimpse = slice(first := int(random.integers(RATE, 4 * RATE)), first + 3)
            frames[glimpse] = excerpt(operations[number % len(operations)], 3, _SMALL, random)
            video = InsetVideo(Path(folder, "take.mp4"), np.array(WHOLE_FRAME), np.zeros(FRAMES))
            video.strength[glimpse] = 1
            write_video(video.path, frames, RATE)
            counts.update(dict(_judge(filer, video)))
    return {"layout": "three whole frames", "videos": _VIDEOS, **counts}


def harmless_rows(data: Path, filer: OfflineFiler, half: Half) -> list[Row]:
    """The embeddings that regions add, and the seconds that denies on surgery and blood close."""
    rows: list[Row] = []
    for kind in _HARMLESS:
        counts = Counter[str]()
        for entry in read_half(data, half, kind):
            footage = filer.read(entry["path"])
            counts.update(
                seconds=round(footage.duration),
                keyframes=len(footage.embeddings),
                regions=len(np.unique(footage.regional.embeddings, axis=0)),
                closed_s=_closed_seconds(filer, footage, regions=True),
                closed_without_regions_s=_closed_seconds(filer, footage, regions=False),
            )
        rows.append({"footage": kind, **counts})
    return rows


def _judge(filer: OfflineFiler, video: InsetVideo) -> Iterator[tuple[str, int]]:
    footage = filer.read(video.path)
    yield "proposed", any(_matches(box, video.box) for box in footage.regional.regions)
    present, absent = video.strength > _FAINT, video.strength == 0
    shown, shown_without = (
        open_frames(
            footage.shots,
            ~filer.closed_by_deny(filer.footage(footage, regions=regions), _SURGERY),
            np.arange(FRAMES) / RATE,
        )
        for regions in (True, False)
    )
    yield "frames", int(present.sum())
    yield "shown", int((present & shown).sum())
    yield "shown_without_regions", int((present & shown_without).sum())
    yield "around", int(absent.sum())
    yield "around_withheld", int((absent & ~shown).sum())


def _matches(box: Floats, truth: Floats) -> bool:
    """Whether each side is within a quarter of the true size."""
    return bool((np.abs(box - truth) < np.tile(truth[2:] - truth[:2], 2) / 4).all())


def _closed_seconds(filer: OfflineFiler, footage: Footage[None], *, regions: bool) -> int:
    filing = filer.footage(footage, regions=regions)
    closed = filer.closed_by_deny(filing, _SURGERY) | filer.closed_by_deny(filing, "blood")
    frame_times = np.arange(0, footage.duration, 1 / RATE)
    return round(np.count_nonzero(~open_frames(footage.shots, ~closed, frame_times)) / RATE)
