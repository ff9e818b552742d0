"""Camera shots alone, from as little decoding as will find them."""

from bisect import bisect_left
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from catalog.shots import Shot
from indexer.media.damage import Damage
from indexer.media.frames import probe, read_frames
from indexer.structure.camera_shots import extend_shots, follow_shots
from indexer.structure.signatures import Sample, Signatures, sample

_LARGE = 900_000  # pixels: 720p. Smaller frames cost too little to be worth leaving out
_READ_AHEAD = 128  # frames


def read_camera_shots(path: Path, *, thin: bool | None = None) -> tuple[list[Shot], str | None]:
    """The shots, undivided, and any damage.

    `thin` leaves out frames on which no other depends. By default only large video is thinned.
    """
    if thin is None:
        info = probe(path)
        thin = info.width * info.height >= _LARGE
    damage, shots, skipped = Damage(), list[Shot](), list[float]()
    frames = read_frames(path, damage=damage, rough=True, skipped=skipped if thin else None)
    last_seen: list[float] = []  # the time of each shot's last decoded frame
    for stretch in follow_shots(_read_ahead(map(sample, frames))):
        extend_shots(shots, stretch)
        last_seen[len(shots) - 1 :] = [float(stretch.signatures.times[-1])]
    _restore_skipped(path, shots, last_seen, sorted(skipped))
    return shots, damage.describe()


def _restore_skipped(
    path: Path, shots: list[Shot], last_seen: list[float], skipped: list[float]
) -> None:
    """Count the skipped frames, and decode any that lies in a cut to learn on which side."""
    for row in range(1, len(shots)):
        old, new, seen = shots[row - 1], shots[row], last_seen[row - 1]
        passed = bisect_left(skipped, new.start)
        in_cut = passed > 0 and seen < skipped[passed - 1] and old.blend_start == new.start
        if in_cut and _opens_shot(path, seen):
            passed -= 1
            shots[row - 1] = replace(old, end=skipped[passed], blend_start=skipped[passed])
            new = replace(new, start=skipped[passed])
        shots[row] = replace(new, first_frame=new.first_frame + passed)


def _opens_shot(path: Path, last_seen: float) -> bool:
    """Whether the skipped frame that follows `last_seen` is already past the cut."""
    with closing(read_frames(path, last_seen, rough=True)) as frames:
        steps = Signatures.from_samples([sample(frame) for frame in islice(frames, 3)]).steps
    return int(steps.argmax()) == 1


def _read_ahead(samples: Iterator[Sample]) -> Iterator[Sample]:
    """Keeps the decoder busy while the detectors look at what it has already given."""
    with ThreadPoolExecutor(1) as pool:
        coming: Future[list[Sample]] = pool.submit(list, islice(samples, _READ_AHEAD))
        while batch := coming.result():
            coming = pool.submit(list, islice(samples, _READ_AHEAD))
            yield from batch
