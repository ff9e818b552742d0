"""Videos that clients send. The library keeps them in its data folder, by content hash."""

import hashlib
import shutil
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from acl.policy_store import load_policy
from catalog import ids
from catalog.database import Lock
from catalog.database import hold as hold_lock
from catalog.disk import full_disk
from catalog.errors import InvalidInput, Unavailable
from catalog.settings import Settings
from catalog.videos import one_line
from catalog.words import Track
from retrieval.scope import Scope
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
    of_manager,
    of_upload,
)
from service.store.sources import UPLOADS, sources_within
from service.store.videos import note_name
from service.use_cases.actor import Actor
from service.use_cases.managing import known_collections
from service.use_cases.mining.deliveries import added_track

MAX_UPLOAD_BYTES = 200 << 30

_MAX_NAME_BYTES = 255
_MOST_SUBTITLES = 32
_MOST_SUBTITLE_BYTES = 8 << 20


class Upload(NamedTuple):
    """What is said of a file."""

    name: str
    size: int  # the number of bytes announced, or 0 if that is unknown
    hold: bool = False
    title: str = ""
    collection: str = ""
    subtitles: Sequence[tuple[str, bytes]] = ()  # each file's name and content


def upload(
    engine: Engine,
    settings: Settings,
    actor: Actor,
    scope: Scope | None,
    said: Upload,
    chunks: Iterable[bytes],
) -> Job:
    """Keep a file and queue its mining. Both are on disk when this returns.

    `scope` is a manager's. What is wrong with `said` is refused before any of the file is read.
    """
    name, subtitles = safe_name(said.name), _encoded(said.subtitles)
    with engine.connect() as connection:
        collection = _collection(connection, scope, said.collection)
    details = {"title": one_line("title", said.title), "collection": collection}
    metadata = {key: text for key, text in details.items() if text}
    with _received(settings, name, chunks, said.size) as (draft, content_hash):
        video_id = ids.video_id(content_hash)
        with engine.begin() as connection:
            (authority := actor.authority(connection)).require(collection)
            manager = None if authority.is_admin else actor.author
            hold_lock(connection, Lock.UPLOADS)
            dismiss_jobs(connection, of_upload(video_id), of_manager(manager))
            path = _keep(connection, draft, _folder(settings) / content_hash)
            if path.name != name and not manager:  # then its job will not note it
                note_name(connection, video_id, name)
            given = {"metadata": metadata, "subtitles": subtitles, "manager": manager}
            request = file_job("upload", path, Priority.ASKED_FILE, hold=said.hold, **given)
            request = request._replace(video_id=video_id, manager=manager)
            if manager:  # the kept file may bear a name that someone else gave it
                request = request._replace(name=name)
            [job_id] = submit(connection, API_QUEUE, [request])
            detail = {"video": ids.format_id(video_id), "name": name, **metadata}
            actor.record(connection, "video.upload", **detail)
            return find_job(connection, job_id)


def uploaded_tracks(encoded: Mapping[str, str]) -> list[Track]:
    """From a job's arguments."""
    return [added_track(name, b64decode(content)) for name, content in encoded.items()]


def check_subtitles(count: int, size: int) -> None:
    if count > _MOST_SUBTITLES or size > _MOST_SUBTITLE_BYTES:
        raise InvalidInput(
            f"an upload carries at most {_MOST_SUBTITLES} subtitle files, "
            f"of {_MOST_SUBTITLE_BYTES >> 20} MiB in all. Add more once it is mined."
        )


def _encoded(subtitles: Sequence[tuple[str, bytes]]) -> dict[str, str]:
    check_subtitles(len(subtitles), sum(len(content) for _, content in subtitles))
    encoded = {added_track(*file).name: b64encode(file[1]).decode() for file in subtitles}
    if len(encoded) < len(subtitles):
        raise InvalidInput("two of the subtitle files have the same name")
    return encoded


def _collection(connection: Connection, scope: Scope | None, text: str) -> str:
    """It has to exist, since a misspelt one would escape the denies on the right one."""
    if text:
        text = known_collections(connection, load_policy(connection).policy, scope).find(text)
    if scope:
        if not text and len(own := scope.view.authority.collections) > 1:
            raise InvalidInput(f"name the upload's collection, such as {' or '.join(own[:5])}")
        text = text or scope.view.authority.collections[0]
        scope.view.authority.require(text)
    return text


def safe_name(name: str) -> str:
    """The last part of a path from any system."""
    last = name.replace("\\", "/").rpartition("/")[2].strip()
    if not last.strip(".") or any(character < " " for character in last):
        raise InvalidInput(f"an upload needs a file name, such as lecture.mp4, not {name[:200]!r}")
    if len(last.encode(errors="replace")) > _MAX_NAME_BYTES:
        raise InvalidInput(f"the name of an upload may have at most {_MAX_NAME_BYTES} bytes")
    return last


def discard_upload(engine: Engine, settings: Settings, content_hash: str) -> None:
    """Remove the library's copy of a deleted video, unless it has just been sent again."""
    with engine.begin() as connection:
        hold_lock(connection, Lock.UPLOADS)
        dismiss_jobs(connection, of_upload(ids.video_id(content_hash)))
        if not _is_wanted(connection, kept := _folder(settings) / content_hash):
            shutil.rmtree(kept, ignore_errors=True)


def discard_bad_upload(path: Path) -> None:
    shutil.rmtree(path.parent, ignore_errors=True)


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
    return settings.data / UPLOADS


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
