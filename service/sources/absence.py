"""Videos that no file holds any more. They are not served, and lose nothing until forgotten."""

from collections.abc import Iterable

from sqlalchemy import Connection

from acl.audit import entry, record
from acl.users import OWNER
from catalog.ids import format_id, missing
from service.caller import Caller
from service.library import Library
from service.sources.files import display_name
from service.store.runs import delete_labels
from service.store.sources import GONE, Source, mark_gone, sources_of
from service.store.videos import delete_video, lock_known_video, update_video, was_deleted


def note_gone(library: Library, source: Source) -> None:
    """A path has lost its video: the file was deleted, moved away or overwritten."""
    with library.changing_content() as connection:
        follow_sources(connection, source.video_id, gone=[source])


def follow_sources(connection: Connection, video_id: int, gone: Iterable[Source]) -> None:
    """A video bears the name of one of its files, and is absent once it has none."""
    video = lock_known_video(connection, video_id)
    if video is None:
        return
    for source in gone:
        mark_gone(connection, source)
    names = [display_name(s.path) for s in sources_of(connection, video_id) if s.state != GONE]
    if names and video.name not in names:
        update_video(connection, video_id, name=names[0])
    elif not names and not video.absent:
        update_video(connection, video_id, absent=True)
        delete_labels(connection, video_id)
        detail = {"video": format_id(video_id), "name": video.name}
        record(connection, entry(OWNER.name, "video.absent", **detail))


def forget_absent(caller: Caller, video_id: int) -> None:
    """Delete an absent video. As with any deletion, its pins and the rules that name it stay."""
    with caller.library.changing_content() as connection:
        video = lock_known_video(connection, video_id)
        if video is None or not video.absent or was_deleted(connection, video_id):
            raise missing("absent video", format_id(video_id))
        delete_video(connection, video_id)
        caller.record(connection, "video.delete", video=format_id(video_id), name=video.name)
    caller.library.media.forget(video.content_hash)
