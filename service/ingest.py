"""A file in, a searchable video out: whole, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from acl.audit import entry, record
from acl.policy_store import load_policy
from acl.users import OWNER
from catalog import ids
from catalog.database import holding
from catalog.errors import InvalidInput
from catalog.videos import Video
from catalog.vocabulary import Progress, ignore_progress
from indexer.mined import MinedVideo
from indexer.mining import mine_video
from service.files import content_hash, display_name, file_state
from service.library import Library
from service.store.pins import load_pins
from service.store.runs import add_run
from service.store.sources import Source, save_source, source_at, sources_of
from service.store.videos import add_video, find_video, lock_video, update_video


class Ingested(NamedTuple):
    video: Video
    is_new: bool


def ingest_file(library: Library, path: Path, progress: Progress = ignore_progress) -> Ingested:
    """Mine a file, unless the library has its content already."""
    path = path.parent.resolve() / path.name
    with _reading(path):
        state = file_state(path)
        with library.engine.connect() as connection:
            seen = source_at(connection, path)
            if seen and seen.state == state and (video := find_video(connection, seen.video_id)):
                return Ingested(video, is_new=False)
        digest = content_hash(path)
    source = Source(path, ids.video_id(digest), state)

    # Another process with the same content waits here, and then finds it mined.
    with holding(library.engine, source.video_id):
        with library.engine.connect() as connection:
            is_new = find_video(connection, source.video_id) is None
        mined = mine_video(path, library.encoder, progress) if is_new else None
        with _reading(path):
            if file_state(path) != state:
                raise InvalidInput(f"{display_name(path)}: it changed while it was being read")
        with library.changing_content() as connection:
            if mined:
                add_mined(library, connection, digest, display_name(path), mined)
                _hold_if_it_replaces_a_protected_video(connection, source)
            else:
                _follow_move(connection, source)
            save_source(connection, source)
            return Ingested(lock_video(connection, source.video_id), is_new)


def add_mined(
    library: Library, connection: Connection, digest: str, name: str, mined: MinedVideo
) -> None:
    """Store and file a new video, within `Library.changing_content`."""
    video_id = add_video(connection, digest, name, mined.facts)
    add_run(connection, video_id, library.encoder.name, mined)
    video = lock_video(connection, video_id)
    library.filer(connection).file(connection, video, mined.shots, mined.keyframes)
    record(connection, entry(OWNER.name, "video.add", video=ids.format_id(video_id), name=name))


def _hold_if_it_replaces_a_protected_video(connection: Connection, source: Source) -> None:
    """A new cut of a video would otherwise escape the denies and pins of the old one."""
    seen = source_at(connection, source.path)
    replaced = seen and find_video(connection, seen.video_id)
    if replaced and (
        replaced.held
        or replaced.id in load_policy(connection).policy.denied_videos
        or load_pins(connection, replaced.id)
    ):
        update_video(connection, source.video_id, held=True)


def _follow_move(connection: Connection, source: Source) -> None:
    """A video takes the name of a new path once none of its old ones is there."""
    lock_video(connection, source.video_id)
    if not any(old.path.exists() for old in sources_of(connection, source.video_id)):
        update_video(connection, source.video_id, name=display_name(source.path))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{display_name(path)}: {error.strerror}") from error
