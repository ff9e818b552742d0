"""A file in, a searchable video out: whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from acl.audit import entry, record
from acl.policy_store import load_policy
from acl.users import OWNER
from catalog import ids
from catalog.errors import Conflict, InvalidInput, Refused
from catalog.videos import Video
from catalog.vocabulary import Progress
from indexer.mined import MinedVideo
from service.library import Library
from service.mining.lock import mining_lock
from service.mining.work import Work
from service.models import mine_with
from service.sources.absence import follow_sources, note_gone
from service.sources.files import canonical, content_hash, display_name, file_state
from service.store import videos
from service.store.pins import load_pins
from service.store.runs import add_run, delete_run, has_run
from service.store.sources import GONE, Source, save_source, source_at, sources_of


class Ingested(NamedTuple):
    video: Video
    is_new: bool


class Unreadable(InvalidInput):
    """The file could not be read through, which says nothing of its content."""


class Deleted(Refused):
    """The file holds a video that an administrator deleted."""


def ingest_file(
    library: Library,
    path: Path,
    work: Work | None = None,
    *,
    unless_deleted: bool = False,
    hold: bool = False,
) -> Ingested:
    """Mine a file, unless the library has its content already. `hold` is for a new video only."""
    path, work = canonical(path), work or Work()
    with _reading(path):
        state = file_state(path)
    with library.engine.connect() as connection:
        seen = source_at(connection, path)
        if seen and seen.state == state and (video := videos.find_video(connection, seen.video_id)):
            return Ingested(video, is_new=False)
    digest = work.run(_hash, path)
    source = Source(path, ids.video_id(digest), state)
    _check_unchanged(source)
    if seen and seen.state != GONE and seen.video_id != source.video_id:
        note_gone(library, seen)  # now, since the new content may take hours or be no video

    # Another process with the same content waits here, and then finds it mined.
    with mining_lock(library.engine, source.video_id, work):
        with library.engine.connect() as connection:
            if unless_deleted and videos.was_deleted(connection, source.video_id):
                raise Deleted(f"{display_name(path)}: an administrator deleted this video")
            model = videos.served_model(connection)
            is_new = not has_run(connection, source.video_id, model)
        mined = work.run(mine_with, library.settings, model, path) if is_new else None
        _check_unchanged(source)
        with library.changing_content() as connection:
            check_model(connection, model)
            return Ingested(_store(library, connection, source, digest, mined, hold=hold), is_new)


def serve_run(library: Library, connection: Connection, video_id: int, mined: MinedVideo) -> None:
    """Store and file a run of the served model, within `Library.changing_content`.

    It takes the place of any earlier run at the commit, pins applied, so no deny ever lapses.
    """
    model = videos.served_model(connection)
    videos.update_video(connection, video_id, **asdict(mined.facts))
    delete_run(connection, video_id, model)
    add_run(connection, video_id, model, mined)
    video = videos.lock_video(connection, video_id)
    library.filer(connection).file(connection, video, mined.shots, mined.keyframes)


def check_model(connection: Connection, model: str) -> None:
    if videos.served_model(connection) != model:
        raise Conflict("the library changed its model meanwhile; try again")


def _store(
    library: Library,
    connection: Connection,
    source: Source,
    digest: str,
    mined: MinedVideo | None,
    *,
    hold: bool,
) -> Video:
    video_id, name = source.video_id, display_name(source.path)
    known = videos.lock_known_video(connection, video_id)
    if mined and not known:
        videos.add_video(connection, digest, name, mined.facts)
    if not known or known.absent:
        is_held = (known.held if known else hold) or _replaces_protected(
            connection, source, not known
        )
        videos.update_video(connection, video_id, absent=False, held=is_held)
        action = "video.return" if known else "video.add"
        record(connection, entry(OWNER.name, action, video=ids.format_id(video_id), name=name))
    if mined:
        serve_run(library, connection, video_id, mined)
    elif not known or known.absent:
        library.filer(connection).refile(connection, videos.lock_video(connection, video_id))

    save_source(connection, source)
    left = [old for old in sources_of(connection, video_id) if not os.path.lexists(old.path)]
    follow_sources(connection, video_id, gone=left)
    return videos.lock_video(connection, video_id)


def _replaces_protected(connection: Connection, source: Source, is_new: bool) -> bool:
    """Another cut of a video would otherwise escape the denies and pins of the one before it."""
    seen = source_at(connection, source.path)
    if seen is None or seen.video_id == source.video_id:
        return False
    replaced = videos.lock_known_video(connection, seen.video_id)
    return bool(
        (is_new and replaced and replaced.held)
        or seen.video_id in load_policy(connection).policy.denied_videos
        or load_pins(connection, seen.video_id)
    )


def _hash(path: Path, _progress: Progress) -> str:
    with _reading(path):
        return content_hash(path)


def _check_unchanged(source: Source) -> None:
    with _reading(source.path):
        if file_state(source.path) != source.state:
            raise Unreadable(f"{display_name(source.path)}: it changed while it was being read")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unreadable(f"{display_name(path)}: {error.strerror}") from error
