"""Videos that clients send. The library keeps them in its data folder, by content hash."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path

from catalog import ids
from catalog.errors import InvalidInput, Unavailable
from catalog.settings import Settings
from service.caller import Caller
from service.drafts import draft_folder, remove_abandoned, sync
from service.jobs.orders import API_QUEUE, Priority, file_order, submit
from service.store.jobs import Job, find_job

MAX_UPLOAD_BYTES = 200 << 30

_MAX_NAME_BYTES = 255


def upload(caller: Caller, name: str, chunks: Iterable[bytes], size: int, *, hold: bool) -> Job:
    """Keep a file and queue its mining. Both are on disk when this returns.

    `size` is the number of bytes announced, or 0 if that is unknown.
    """
    library, name = caller.library, safe_name(name)
    try:
        path = _keep(library.settings, name, chunks, size)
    except OSError as error:
        raise Unavailable(f"the upload could not be stored: {error.strerror or error}") from error
    caller.anew().require_admin()  # an upload can outlast its sender's rights
    video_id = ids.video_id(path.parent.name)
    order = file_order("upload", path, Priority.ASKED_FILE, hold=hold)._replace(video_id=video_id)
    with library.engine.begin() as connection:
        [job_id] = submit(connection, API_QUEUE, [order])
        caller.record(connection, "video.upload", video=ids.format_id(video_id), name=name)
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


def discard_abandoned_uploads(settings: Settings) -> None:
    """Those that a killed server left half received."""
    remove_abandoned(_folder(settings))


def _folder(settings: Settings) -> Path:
    return settings.data / "uploads"


def _keep(settings: Settings, name: str, chunks: Iterable[bytes], size: int) -> Path:
    uploads = _folder(settings)
    uploads.mkdir(mode=0o700, exist_ok=True)
    _check_size(size)
    if size > (free := shutil.disk_usage(uploads).free):
        raise Unavailable(f"the upload has {size:,} bytes, and the disk has room for {free:,}")
    with draft_folder(uploads) as partial:
        draft = Path(partial, "draft")
        draft.mkdir()
        kept = uploads / _receive(draft / name, chunks, size)
        sync(draft)
        try:
            draft.rename(kept)
        except OSError:
            if not kept.is_dir():  # else the same content is there, perhaps by another name
                raise
    sync(uploads)
    return min(kept.iterdir())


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
