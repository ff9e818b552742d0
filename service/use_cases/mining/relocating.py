"""Moving uploads from the data folder to the bucket, while servers and workers go on."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Engine

from catalog import ids
from catalog.database import session
from catalog.errors import Refused
from catalog.settings import Settings
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location
from service.store.files import chunks_of, content_hash, file_state, size_in
from service.store.jobs import JobState, in_state, job_ids, of_video
from service.store.sources import move_uploads
from service.store.staging import passing_draft
from service.store.uploads import kept_files, local_uploads, note_copied, take_upload, upload_folder
from service.use_cases.mining.uploads import is_wanted


class Moved(NamedTuple):
    path: Location
    problem: str = ""  # why it stays where it was


def relocate_uploads(engine: Engine, settings: Settings) -> Iterator[Moved]:
    """A file is removed only once its copy has been read back, and the library names that."""
    if not settings.storage:
        raise Refused("name the bucket first, as in SHOTBASE_STORAGE=s3://bucket/prefix")
    for path in kept_files(local_uploads(settings)):
        try:
            if _relocate(engine, path, upload_folder(settings)):
                yield Moved(path)
        except (Refused, OSError) as error:
            yield Moved(path, getattr(error, "strerror", None) or str(error))


def _relocate(engine: Engine, path: Location, folder: Location) -> bool:
    """False for a file that the library has no use for."""
    digest = path.parent.name
    target = folder / digest / path.name
    with session(engine) as connection, passing_draft(folder) as draft:
        take_upload(connection, digest)
        with connection.begin():
            if not any(is_wanted(connection, one.parent) for one in (path, target)):
                return False
        if draft.fill(chunks_of(path), int(size_in(file_state(path)))) != digest:
            raise Refused("it is not what was uploaded; restore it from a backup")
        draft.publish(target)
        if content_hash(target) != digest:
            raise Refused("its copy in the bucket differs from it")
        with connection.begin():
            move_uploads(connection, path.parent, target.parent)
            note_copied(connection, target)
            # Asked last, since no worker can take up the jobs that were just changed.
            if job_ids(connection, of_video(ids.video_id(digest)), in_state(JobState.RUNNING)):
                raise Refused("a job is reading it; try again when that has ended")
    storage_of(path).remove(path.parent)
    return True
