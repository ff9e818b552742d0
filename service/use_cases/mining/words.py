"""The words stage of one video. Each origin is read when it is due, and stored as a whole."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Connection, Engine

from catalog.errors import InvalidInput
from catalog.settings import Settings
from catalog.storage.locations import Location
from catalog.videos import Video
from catalog.words import Kind, Origin, Track, time_covered
from indexer.words.sidecars import read_sidecars, sidecars_of
from indexer.words.slides import READER, read_slides, slide_takes
from indexer.words.speech import Expected, recognise_speech
from indexer.words.streams import read_streams
from service.store import words as store
from service.store.files import file_state
from service.store.runs import load_shots
from service.store.sources import sources_of
from service.store.speech import load_language, terms_for
from service.store.videos import lock_video
from service.use_cases.sandbox import Work
from service.use_cases.video_files import VideoFiles

# In the order of reading, each with the part of the progress bar that it takes.
_SHARES = {
    Origin.BESIDE: (0.0, 0.01),
    Origin.INSIDE: (0.01, 0.05),
    Origin.SLIDES: (0.05, 0.35),
    Origin.SPEECH: (0.35, 1.0),
}


def words_are_due(engine: Engine, settings: Settings, video: Video) -> bool:
    """Opens no file, so it can be asked of every video whenever a folder changes."""
    with engine.connect() as connection:
        return bool(_due(settings, connection, video, _sidecars(connection, video)))


def mine_words(files: VideoFiles, settings: Settings, video: Video, work: Work) -> str:
    """Returns what was found, if anything. A subtitle file that cannot be read is named."""
    outcome: list[str] = []
    for origin, share in _SHARES.items():
        with files.engine.connect() as connection:
            sidecars = _sidecars(connection, video)
            state = _due(settings, connection, video, sidecars).get(origin)
        if state is None:
            continue
        tracks = _read(files, settings, video, origin, sidecars or {}, _Share(work, *share))
        with files.engine.begin() as connection:
            lock_video(connection, video.id)
            store.save_reading(connection, video.id, origin, state, tracks)
        outcome += (track.problem or f"{track.key}: {len(track.lines)} lines" for track in tracks)
    return "; ".join(outcome)


def _due(
    settings: Settings, connection: Connection, video: Video, sidecars: dict[Location, str] | None
) -> dict[Origin, str]:
    """The origins to read, each with the state to record for it."""
    wanted = {Origin.INSIDE: video.content_hash}
    if sidecars is not None:
        wanted[Origin.BESIDE] = hashlib.sha256(os.fsencode(repr(sidecars))).hexdigest()
    if settings.slides:
        wanted[Origin.SLIDES] = READER
    if settings.speech and video.facts.has_sound:
        subtitles = store.subtitle_ids(connection, video.id)
        language = load_language(connection, video.id) or "detected"
        wanted[Origin.SPEECH] = " ".join([language, *map(str, subtitles)])
    return dict(wanted.items() - store.load_readings(connection, video.id).items())


def _sidecars(connection: Connection, video: Video) -> dict[Location, str] | None:
    """With their states. None if no file of the video can be reached: its words then stay.

    Subtitles beside a path that now holds other content are not this video's.
    """
    found: dict[Location, str] | None = None
    for source in sources_of(connection, video.id):
        with suppress(OSError, InvalidInput):
            if file_state(source.path) == source.state:
                found = (found or {}) | {
                    path: file_state(path) for path in sidecars_of(source.path)
                }
    return found


def _read(
    files: VideoFiles,
    settings: Settings,
    video: Video,
    origin: Origin,
    sidecars: dict[Location, str],
    share: "_Share",
) -> list[Track]:
    if origin is Origin.BESIDE:
        return share.run(read_sidecars, list(sidecars), video.name) if sidecars else []
    with files.unchanged(video) as path:
        if origin is Origin.INSIDE:
            return share.run(read_streams, path)
        if origin is Origin.SPEECH:
            expected = _expected(files.engine, video)
            return share.run(recognise_speech, path, video.facts.duration, settings, expected)
        with files.engine.connect() as connection:
            shots = load_shots(connection, lock_video(connection, video.id).run_id)
        takes = slide_takes(shots.features.shots, shots.cues, shots.features.visual)
        return share.run(read_slides, path, takes, settings.threads) if takes else []


def _expected(engine: Engine, video: Video) -> Expected:
    with engine.connect() as connection:
        tracks = store.load_tracks(connection, video.id)
        language = load_language(connection, video.id)
        terms = terms_for(connection, video.metadata.collection)
    subtitles = (track for track in tracks if track.origin.kind is Kind.SUBTITLE)
    return Expected(time_covered(line for one in subtitles for line in one.lines), language, terms)


class _Share:
    """Runs a reader, whose progress counts for a part of the whole."""

    def __init__(self, work: Work, first: float, last: float) -> None:
        self._work, self._range = work, (first, last)

    def run(self, reader: Callable[..., list[Track]], *arguments: object) -> list[Track]:
        return self._work.run(_within, *self._range, reader, arguments)


def _within(
    first: float,
    last: float,
    reader: Callable[..., list[Track]],
    arguments: tuple[object, ...],
    progress: Callable[[float], None],
) -> list[Track]:
    return reader(*arguments, lambda fraction: progress(first + fraction * (last - first)))
