"""A file in, a searchable video out: whole, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from acl.audit import AuditFilter, entry, read_entries, record
from catalog import ids
from catalog.errors import Conflict, InvalidInput, Refused
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location, display_name, names_below
from catalog.videos import Video
from catalog.vocabulary import Progress
from indexer.mined import MinedVideo
from service.store import videos
from service.store.files import content_hash, file_state
from service.store.pins import stretch_pins
from service.store.runs import add_run, delete_run, has_run
from service.store.sources import GONE, Source, source_at, sources_of
from service.store.transactions import changing_content, mining_lock
from service.use_cases.mining.deliveries import Delivery, deliver, repeated_by_manager
from service.use_cases.mining.placing import hold_if_another_cut
from service.use_cases.mining.sources import note_gone, note_source
from service.use_cases.models import Models, mine_with
from service.use_cases.sandbox import Work


class Ingested(NamedTuple):
    video: Video
    is_new: bool


class Unreadable(InvalidInput):
    """The file could not be read through, which says nothing of its content."""


class Deleted(Refused):
    """The file holds a video that an administrator deleted."""


def ingest_file(
    engine: Engine,
    models: Models,
    path: Location,
    work: Work | None = None,
    *,
    hold: bool = False,
    watched: Location | None = None,
    delivery: Delivery | None = None,
) -> Ingested:
    """Mine a file, unless the library has its content already.

    A file of a `watched` folder was not asked for. So it brings back no deleted video, and `hold`
    spares one that the folder has had before. What a manager sends changes no video that is there.
    """
    storage, work, delivery = storage_of(path), work or Work(), delivery or Delivery()
    path = storage.canonical(path)
    with _reading(path):
        state = file_state(path)
    with engine.connect() as connection:
        seen = source_at(connection, path)
        video = seen and seen.state == state and videos.find_video(connection, seen.video_id)
    if video and (watched or not (hold or delivery != Delivery())):
        return Ingested(video, is_new=False)
    digest = video.content_hash if video else work.run(_hash, storage.pinned(path, state))
    folder = seen.collection if seen and delivery.folder is None else delivery.folder
    source = Source(path, ids.video_id(digest), state, folder)
    _check_unchanged(source)
    if seen and seen.state != GONE and seen.video_id != source.video_id:
        note_gone(engine, seen)  # now, since the new content may take hours or be no video

    # Another process with the same content waits here, and then finds it mined.
    with mining_lock(engine, source.video_id, work.progress):
        with engine.connect() as connection:
            if watched and videos.was_deleted(connection, source.video_id):
                raise Deleted(f"{display_name(path)}: an administrator deleted this video")
            if repeated := repeated_by_manager(connection, delivery, source.video_id):
                return Ingested(repeated, is_new=False)
            model = videos.served_model(connection)
            is_new = not has_run(connection, source.video_id, model)
        mined = work.run(mine_with, models.settings, model, source.file) if is_new else None
        _check_unchanged(source)
        with changing_content(engine) as connection:
            check_model(connection, model)
            repeated_by_manager(connection, delivery, source.video_id)  # mining may take hours
            if watched and hold:
                had = sources_of(connection, source.video_id)
                hold = all(names_below(old.path, watched) is None for old in had)
            stored = _store(models, connection, source, digest, mined, delivery, hold=hold)
            return Ingested(stored, is_new)


def serve_run(models: Models, connection: Connection, video_id: int, mined: MinedVideo) -> None:
    """Store and file a run of the served model, within `changing_content`.

    It takes the place of any earlier run at the commit, pins applied, so no deny ever lapses.
    """
    model = videos.served_model(connection)
    stretch_pins(connection, video_id, mined.facts.duration)
    videos.update_video(connection, video_id, **asdict(mined.facts))
    delete_run(connection, video_id, model)
    add_run(connection, video_id, model, mined)
    video = videos.lock_video(connection, video_id)
    models.filer(connection).file(connection, video, mined.shots, mined.keyframes.rounded())


def check_model(connection: Connection, model: str) -> None:
    if videos.served_model(connection) != model:
        raise Conflict("the library changed its model meanwhile; try again")


def _store(
    models: Models,
    connection: Connection,
    source: Source,
    digest: str,
    mined: MinedVideo | None,
    delivery: Delivery,
    *,
    hold: bool,
) -> Video:
    video_id, name = source.video_id, display_name(source.path)
    known = videos.lock_known_video(connection, video_id)
    was_deleted = videos.was_deleted(connection, video_id)
    if not mined and (not known or was_deleted):
        raise Conflict(f"{name}: its video was deleted meanwhile")
    if mined and not known:
        videos.add_video(connection, digest, name, mined.facts)
    detail, namesakes = {"video": ids.format_id(video_id), "name": name}, []
    if not known or known.absent:
        namesakes = videos.later_bearers(connection, video_id, name)
        videos.undelete(connection, video_id)
        videos.update_video(connection, video_id, absent=False)
        record(
            connection, entry(delivery.sender, "video.return" if known else "video.add", **detail)
        )
    elif hold and not known.held:
        record(connection, entry(delivery.sender, "video.hold", **detail))
    if hold:
        videos.hold_video(connection, video_id, by_manager=delivery.manager is not None)
    if was_deleted and not known and _lost_its_pins(connection, video_id):
        videos.hold_video(connection, video_id)
    if known and delivery.manager:  # it may have been withdrawn on purpose
        videos.hold_video(connection, video_id)
    if mined:
        serve_run(models, connection, video_id, mined)
    elif not known or known.absent:
        models.filer(connection).refile(connection, videos.lock_video(connection, video_id))

    deliver(connection, videos.known_video(connection, video_id), delivery, was_deleted=was_deleted)
    note_source(connection, source)
    placed = videos.known_video(connection, video_id)
    hold_if_another_cut(connection, placed, namesakes, is_new=not known)
    return videos.lock_video(connection, video_id)


def _lost_its_pins(connection: Connection, video_id: int) -> bool:
    """0.1.0 deleted a video's pins with it, and only the audit log remembers them."""

    def count(action: str) -> int:
        wanted = AuditFilter(action=action, containing=ids.format_id(video_id))
        return len(read_entries(connection, wanted, limit=10_000))

    return count("pin.add") > count("pin.remove")


def _hash(path: Location, progress: Progress) -> str:
    with _reading(path):
        return content_hash(path, progress)


def _check_unchanged(source: Source) -> None:
    with _reading(source.path):
        if file_state(source.path) != source.state:
            raise Unreadable(f"{display_name(source.path)}: it changed while it was being read")


@contextmanager
def _reading(path: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unreadable(f"{display_name(path)}: {error.strerror}") from error
