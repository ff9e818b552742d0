"""One decode of a video gives the tracks of its faces and of its text."""

from collections.abc import Collection, Sequence
from contextlib import closing

from catalog.masks import MaskKind, TimedBoxes
from catalog.settings import Settings
from catalog.storage.locations import Location
from catalog.videos import VideoFacts
from catalog.vocabulary import Progress, ignore_progress
from indexer.masks.face_model import face_model
from indexer.masks.finders import FaceFinder, TextFinder
from indexer.masks.following import HeadFollower
from indexer.masks.looks import Looker, sketch_of
from indexer.masks.tracking import Evidence, Tuning, tracks_of
from indexer.media.damage import Damage
from indexer.media.frames import probe, read_frames

# Chosen on the tuning half of `python -m benchmarks masks`.
TUNINGS = {
    MaskKind.FACES: Tuning(
        step=0.25,
        sides=(0.08, 0.15, 0.3),
        usual=Evidence((0.1, 0.2, 0.4), alone=(0.4, 0.5, 0.7)),
        on_tissue=Evidence((0.1, 0.5, 0.85), alone=(0.75, 0.75, 0.85)),
        doubt=0.2,
        margin=0.4,
        hold=0.5,
        gap=2.0,
    ),
    MaskKind.TEXT: Tuning(
        step=0.5,
        sides=(0.05, 0.15, 0.3),
        usual=Evidence((0.6, 0.7, 0.8), alone=(0.75, 0.75, 0.8)),
        on_tissue=Evidence((0.6, 0.85, 0.93), alone=(0.75, 0.85, 0.93)),
        doubt=0.2,
        margin=0.4,
        hold=0.5,
        gap=2.0,
    ),
}


def mine_tracks(
    path: Location,
    kinds: Collection[MaskKind],
    settings: Settings,
    facts: VideoFacts | None = None,
    cuts: Sequence[float] = (),
    progress: Progress = ignore_progress,
) -> dict[MaskKind, list[TimedBoxes]]:
    """Raises `Unavailable` if less is read than when the video's `facts` were mined.

    No head is followed past one of the `cuts`, the rising times at which takes start.
    """
    lookers = {kind: Looker(_finder(kind, settings), TUNINGS[kind].step) for kind in kinds}
    follower = HeadFollower(TUNINGS[MaskKind.FACES], cuts)
    info, damage, end = probe(path), Damage(), 0.0
    with closing(read_frames(path, damage=damage, threads=settings.threads or 0)) as frames:
        for frame in frames:
            sketch, end = sketch_of(frame), frame.end
            looks = {kind: looker.see(frame, sketch) for kind, looker in lookers.items()}
            follower.see(frame.time, sketch, looks.get(MaskKind.FACES))
            progress(min(frame.time / (info.stated_duration or end), 1.0))
    if facts:
        facts.check_read_again(path.name, end, damage.describe())
    aspect, paths = info.width / info.height, {MaskKind.FACES: follower.finish()}
    return {
        kind: tracks_of(looker.finish(), TUNINGS[kind], aspect, end, paths.get(kind, ()))
        for kind, looker in lookers.items()
    }


def _finder(kind: MaskKind, settings: Settings) -> FaceFinder | TextFinder:
    if kind is MaskKind.TEXT:
        return TextFinder(settings.threads)
    return FaceFinder(face_model(settings), settings.threads)
