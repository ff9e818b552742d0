"""Following a video's files. One that has none is absent: not served, though nothing is lost."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from sqlalchemy import Connection, Engine

from acl.audit import entry, record
from acl.users import OWNER
from catalog import ids
from catalog.ids import format_id
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location, display_name
from catalog.storage.s3 import Replaced, StoreFailure, StoreRefusal
from service.store.files import content_hash, state_if_there
from service.store.runs import delete_labels
from service.store.sources import (
    GONE,
    Source,
    mark_gone,
    save_source,
    set_source_collection,
    source_at,
    sources_of,
)
from service.store.transactions import changing_content
from service.store.videos import (
    known_video,
    lock_known_video,
    note_name,
    update_video,
)
from service.use_cases.mining.placing import note_copy, place_video


def note_gone(engine: Engine, source: Source) -> None:
    """A path has lost its video: the file was deleted, moved away or overwritten."""
    with changing_content(engine) as connection:
        follow_sources(connection, source.video_id, gone=[source])


def follow_sources(connection: Connection, video_id: int, gone: Iterable[Source]) -> None:
    """A video has the name and the folder of one of its files, and is absent once it has none."""
    video = lock_known_video(connection, video_id)
    if video is None:
        return
    for source in gone:
        mark_gone(connection, source)
    left = [source for source in sources_of(connection, video_id) if source.state != GONE]
    folders = [source.collection for source in left if source.collection is not None]
    if folders and video.folder not in folders:
        update_video(connection, video_id, folder=folders[0])
        place_video(connection, video, folders[0])
    names = [display_name(source.path) for source in left]
    if names and video.name not in names:
        update_video(connection, video_id, name=names[0])
    elif not names and not video.absent:
        update_video(connection, video_id, absent=True)
        delete_labels(connection, video_id)
        detail = {"video": format_id(video_id), "name": video.name}
        record(connection, entry(OWNER.name, "video.absent", **detail))


def note_source(connection: Connection, source: Source) -> None:
    """A path holds a video, and perhaps the video's other paths no longer do."""
    note_name(connection, source.video_id, display_name(source.path))
    had = {old.collection for old in sources_of(connection, source.video_id) if old.state != GONE}
    save_source(connection, source)
    others = (old for old in sources_of(connection, source.video_id) if old.path != source.path)
    follow_sources(connection, source.video_id, gone=list(filter(_has_left, others)))
    if source.collection and source.collection not in had:
        _note_folder(connection, source.video_id, source.collection)


def _has_left(source: Source) -> bool:
    with suppress(StoreFailure):
        return source.state != GONE and storage_of(source.path).is_missing(source.path)
    return False


def follow_folders(engine: Engine, named: Mapping[Source, str | None]) -> None:
    """A watcher has begun or ceased to take collections from the folders of known files."""
    with changing_content(engine) as connection:
        for source in sorted(named, key=lambda source: source.video_id):
            if lock_known_video(connection, source.video_id):
                set_source_collection(connection, source, folder := named[source])
                if folder is not None:
                    follow_sources(connection, source.video_id, gone=[])
                    _note_folder(connection, source.video_id, folder)


def _note_folder(connection: Connection, video_id: int, folder: str) -> None:
    if (video := known_video(connection, video_id)).folder != folder:
        note_copy(connection, video, folder)


def follow_move(
    engine: Engine, path: Location, missing: Collection[int], folder: str | None
) -> None:
    """If a file holds one of the missing videos, give that its new name without awaiting a job."""
    with suppress(OSError, Replaced, StoreRefusal):  # the file's job will tell
        state = state_if_there(path)
        video_id = ids.video_id(content_hash(storage_of(path).pinned(path, state or "")))
        if video_id in missing and state and state == state_if_there(path):
            with changing_content(engine) as connection:
                if (seen := source_at(connection, path)) and seen.video_id != video_id:
                    follow_sources(connection, seen.video_id, gone=[seen])
                if (known := lock_known_video(connection, video_id)) and not known.absent:
                    note_source(connection, Source(path, video_id, state, folder))
