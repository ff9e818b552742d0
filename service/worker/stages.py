"""What each kind of job does. All may run twice, since a worker can die just after a commit."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple

from sqlalchemy import Engine

from catalog.errors import InvalidInput, ShotbaseError, Unavailable
from catalog.storage.interface import storage_of
from catalog.storage.locations import display_name
from catalog.videos import Video
from service.library import Library
from service.store.files import state_if_there
from service.store.job_requests import JobRequest, Priority, unquoted_path, video_job
from service.store.videos import find_video
from service.store.words import outdate_words
from service.use_cases.mining import remining
from service.use_cases.mining.deliveries import Delivery
from service.use_cases.mining.ingest import Deleted, Ingested, Unreadable, ingest_file
from service.use_cases.mining.masks import due_mask_jobs, mine_masks
from service.use_cases.mining.passages import Renewal
from service.use_cases.mining.uploads import discard_bad_upload, uploaded_tracks
from service.use_cases.mining.words import mine_words, words_are_due
from service.use_cases.models import Models
from service.use_cases.sandbox import Work
from service.use_cases.video_files import FileGone
from service.use_cases.viewing.proxies import make_proxy, prepare_playback


class Outcome(NamedTuple):
    detail: str
    did_work: bool = True
    video_id: int | None = None
    next_jobs: Sequence[JobRequest] = ()


def _ingest(
    library: Library,
    work: Work,
    path: str,
    words: bool,
    metadata: Mapping[str, str],
    hold: bool = False,
) -> Outcome:
    changes: dict[str, str | datetime | None] = dict(metadata)
    if (air_time := metadata.get("air_time")) is not None:
        changes["air_time"] = datetime.fromisoformat(air_time) if air_time else None
    parts = library.engine, library.models, unquoted_path(path), work
    return _added(
        library, work, ingest_file(*parts, hold=hold, delivery=Delivery(changes)), words=words
    )


def _upload(
    library: Library,
    work: Work,
    path: str,
    hold: bool = False,
    metadata: Mapping[str, str] | None = None,
    subtitles: Mapping[str, str] | None = None,
    manager: str | None = None,
) -> Outcome:
    file = unquoted_path(path)
    delivery = Delivery(metadata or {}, tuple(uploaded_tracks(subtitles or {}, file.name)), manager)
    try:
        ingested = ingest_file(
            library.engine, library.models, file, work, hold=hold, delivery=delivery
        )
    except InvalidInput as error:
        if not isinstance(error, Unreadable):
            discard_bad_upload(file)
        raise
    outcome = _added(library, work, ingested)
    return outcome._replace(detail=_for_a_manager(ingested)) if manager else outcome


def _for_a_manager(ingested: Ingested) -> str:
    """It counts no shots, since a deny may hide some from them."""
    video, is_new = ingested
    if video.held and not video.held_by_manager:
        return "held until an admin releases it"
    if not is_new:
        return "already in the collection, so nothing was changed"
    return "held until it is released" if video.held else "added to the collection"


def _watch(
    library: Library,
    work: Work,
    path: str,
    state: str,
    hold: bool = False,
    folder: str = "",
    collection: str | None = None,
) -> Outcome:
    """A file that has moved on from `state` is no failure: its watcher queues it again."""
    file = unquoted_path(path)
    try:
        if state_if_there(file) in (state, None):
            watched = unquoted_path(folder) if folder else file.parent
            ingested = ingest_file(
                library.engine,
                library.models,
                file,
                work,
                hold=hold,
                watched=watched,
                delivery=Delivery(folder=collection),
            )
            return _added(library, work, ingested, is_watched=True)
    except Deleted:
        return Outcome("left out, since an administrator deleted it", did_work=False)
    except InvalidInput as error:
        if (now := state_if_there(file)) == state:
            raise
        if now is None and not storage_of(file).was_removed(file):
            raise Unavailable(
                f'the folder "{display_name(file.parent)}" cannot be reached'
            ) from error
    return Outcome("it has changed or gone since it was queued", did_work=False)


def _added(
    library: Library, work: Work, ingested: Ingested, *, words: bool = True, **options: bool
) -> Outcome:
    """`options` are for the words stage."""
    video, is_new = ingested
    if is_new:
        with suppress(ShotbaseError):  # it is mined, and its first viewer can do this too
            prepare_playback(library.files, video, work)
    notes = [
        _shots(video) if is_new else "already in the library",
        video.facts.damage and f"partial: {video.facts.damage}",
        video.held and "held for review: only admins see it until it is released",
    ]
    detail = "; ".join(note for note in notes if note)
    is_due = words and words_are_due(library.engine, library.settings, video)
    later = [video_job("words", video, Priority.WORDS, **options)] if is_due else []
    later += due_mask_jobs(library.engine, library.live, video.id)
    return Outcome(detail, is_new, video.id, later)


def _words(
    library: Library, work: Work, video: Video, again: bool = False, is_watched: bool = False
) -> Outcome:
    if again:
        with library.engine.begin() as connection:
            outdate_words(connection, video.id)
    try:
        detail = mine_words(library.files, library.settings, video, work)
    except FileGone:
        if not is_watched:
            raise
        return Outcome("put off until its watcher sees the file again", did_work=False)
    _passages(library, work, video)
    return Outcome(detail or "no new words", did_work=bool(detail))


def _passages(library: Library, work: Work, video: Video) -> Outcome:
    settings = library.settings
    count = settings.meaning and Renewal(library.engine, video.id).run(settings.models, work)
    return Outcome(f"passages: {count:,}" if count else "no new passages", did_work=bool(count))


def _proxy(library: Library, work: Work, video: Video) -> Outcome:
    is_made = make_proxy(library.files, video, work)
    return Outcome("it plays from a proxy" if is_made else "nothing to make", did_work=is_made)


def _masks(library: Library, work: Work, video: Video, again: bool = False) -> Outcome:
    detail = mine_masks(library.models, library.files, library.live, video.id, work, again=again)
    return Outcome(detail or "its masks are up to date", did_work=bool(detail))


def _pictures(library: Library, work: Work, video: Video) -> Outcome:
    remining.remine_pictures(library.models, library.files, video, work)
    return Outcome("mined again", next_jobs=due_mask_jobs(library.engine, library.live, video.id))


def _without_decoding(
    stage: Callable[[Engine, Models, Video], None], library: Library, _work: Work, video: Video
) -> Outcome:
    stage(library.engine, library.models, video)
    return Outcome("mined again")


def _prepare(library: Library, work: Work, video: Video, model: str) -> Outcome:
    remining.prepare_run(library.models, library.files, video, model, work)
    return Outcome("ready for the new model")


def _change_model(library: Library, work: Work, model: str, forget_teaching: bool) -> Outcome:
    parts = library.models, library.files, library.live.index
    remining.change_model(*parts, model, work, forget_teaching=forget_teaching)
    return Outcome(f"now served with {model}")


def _of_a_video(stage: Callable[..., Outcome]) -> Callable[..., Outcome]:
    def run(library: Library, work: Work, video_id: int, **arguments: object) -> Outcome:
        with library.engine.connect() as connection:
            video = find_video(connection, video_id)
        if video is None:
            return Outcome("the video has left the library", did_work=False)
        return stage(library, work, video, **arguments)

    return run


def _shots(video: Video) -> str:
    return f"{video.shot_count:,} shot{'' if video.shot_count == 1 else 's'}"


# Each is called with the library, a `Work` and its request's arguments.
STAGES: dict[str, Callable[..., Outcome]] = {
    "ingest": _ingest,
    "upload": _upload,
    "watch": _watch,
    "words": _of_a_video(_words),
    "passages": _of_a_video(_passages),
    "proxy": _of_a_video(_proxy),
    "masks": _of_a_video(_masks),
    "pictures": _of_a_video(_pictures),
    "structure": _of_a_video(partial(_without_decoding, remining.remine_structure)),
    "filing": _of_a_video(partial(_without_decoding, remining.remine_filing)),
    "prepare": _of_a_video(_prepare),
    "model": _change_model,
}
