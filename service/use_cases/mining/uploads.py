"""Videos that clients send. The library keeps them in its data folder, by content hash."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine

from catalog import ids
from catalog.database import Lock
from catalog.database import hold as hold_lock
from catalog.disk import full_disk
from catalog.errors import InvalidInput, Unavailable
from catalog.settings import Settings
from service.store.drafts import draft_folder, remove_abandoned, sync
from service.store.job_requests import API_QUEUE, Priority, file_job, submit
from service.store.jobs import (
    UNFINISHED,
    Job,
    JobState,
    dismiss_jobs,
    find_job,
    in_state,
    job_ids,
    load_jobs,
    of_upload,
)
from service.store.sources import sources_within
from service.use_cases.actor import Actor

MAX_UPLOAD_BYTES = 200 << 30

_MAX_NAME_BYTES = 255


def upload(
    engine: Engine,
    settings: Settings,
    actor: Actor,
    name: str,
    chunks: Iterable[bytes],
    size: int,
    *,
    hold: bool,
) -> Job:
    """Keep a file and queue its mining. Both are on disk when this returns.

    `size` is the number of bytes announced, or 0 if that is unknown.
    """
    name = safe_name(name)
    with _received(settings, name, chunks, size) as (draft, content_hash):
        video_id = ids.video_id(content_hash)
        with engine.begin() as connection:
            actor.confirm_admin(connection)
            hold_lock(connection, Lock.UPLOADS)
            dismiss_jobs(connection, of_upload(video_id))
            path = _keep(connection, draft, _folder(settings) / content_hash)
            request = file_job("upload", path, Priority.ASKED_FILE, hold=hold)
            [job_id] = submit(connection, API_QUEUE, [request._replace(video_id=video_id)])
            actor.record(connection, "video.upload", video=ids.format_id(video_id), name=name)
            return find_job(connection, job_id)


def safe_name(name: str) -> str:
    """The last part of a path from any system."""
    last = name.replace("\\", "/").rpartition("/")[2].strip()
    if not last.strip(".") or any(character < " " for character in last):
        raise InvalidInput(f"an upload needs a file name, such as lecture.mp4, not {name[:200]!r}")
    if len(last.encode(errors="replace")) > _MAX_NAME_BYTES:
        raise InvalidInput(f"the name of an upload may have at most {_MAX_NAME_BYTES} bytes")
    return last


def discard_upload(settings: Settings, content_hash: str) -> None:
    """If this content was uploaded, remove the library's copy."""
    shutil.rmtree(_folder(settings) / content_hash, ignore_errors=True)


def discard_unwanted_uploads(engine: Engine, settings: Settings) -> None:
    """Those whose jobs were cancelled."""
    with engine.begin() as connection:
        hold_lock(connection, Lock.UPLOADS)
        cancelled = load_jobs(connection, of_upload(), in_state(JobState.CANCELLED))
        video_ids = {job.video_id for job in cancelled}
        for kept in _folder(settings).glob("[!.]*") if video_ids else ():
            if ids.video_id(kept.name) in video_ids and not _is_wanted(connection, kept):
                shutil.rmtree(kept, ignore_errors=True)


def discard_abandoned_uploads(settings: Settings) -> None:
    """Those that a killed server left half received."""
    remove_abandoned(_folder(settings))


def _folder(settings: Settings) -> Path:
    return settings.data / "uploads"


def _is_wanted(connection: Connection, kept: Path) -> bool:
    of_it = of_upload(ids.video_id(kept.name))
    return bool(
        job_ids(connection, of_it, UNFINISHED | in_state(JobState.FAILED))
        or sources_within(connection, kept.resolve())
    )


def _keep(connection: Connection, draft: Path, kept: Path) -> Path:
    """The same content may be there already, perhaps by another name."""
    if not (any(kept.glob("*")) and _is_wanted(connection, kept)):
        shutil.rmtree(kept, ignore_errors=True)
        draft.rename(kept)
        sync(kept.parent)
    return min(kept.iterdir())


@contextmanager
def _received(
    settings: Settings, name: str, chunks: Iterable[bytes], size: int
) -> Iterator[tuple[Path, str]]:
    """A draft folder that holds the file, and its content hash."""
    _check_size(size)
    uploads = _folder(settings)
    try:
        uploads.mkdir(mode=0o700, exist_ok=True)
        if size > (free := shutil.disk_usage(uploads).free):
            raise Unavailable(
                f"the upload has {size:,} bytes, and the data folder's disk has room for {free:,}"
            )
        with draft_folder(uploads) as partial:
            draft = Path(partial, "draft")
            draft.mkdir()
            content_hash = _receive(draft / name, chunks, size)
            sync(draft)
            yield draft, content_hash
    except OSError as error:
        cause = full_disk(error, settings) or error.strerror or error
        raise Unavailable(f"the upload could not be stored: {cause}") from error


def _receive(path: Path, chunks: Iterable[bytes], size: int) -> str:
    """Returns the content hash."""
    digest = hashlib.sha256()
    with path.open("xb") as file:
        for chunk in chunks:
            _check_size(file.tell() + len(chunk))
            digest.update(chunk)
            file.write(chunk)
        if not file.tell():
            raise InvalidInput(f"{path.name}: not a video: the file is empty")
        if size and file.tell() != size:
            raise InvalidInput(f"{path.name}: {file.tell():,} bytes arrived, not {size:,}")
    sync(path)
    return digest.hexdigest()


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise InvalidInput(f"an upload may have at most {MAX_UPLOAD_BYTES:,} bytes")
