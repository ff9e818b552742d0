"""Videos that clients send. The library keeps them by content hash, on disk or in a bucket."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from acl.policy_store import load_policy
from catalog import ids
from catalog.database import session
from catalog.disk import full_disk
from catalog.errors import InvalidInput, Unavailable
from catalog.settings import Settings
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location
from catalog.storage.s3 import tidying
from catalog.videos import one_line
from catalog.words import Track
from retrieval.scope import Scope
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
from service.store.sources import sources_within
from service.store.staging import Draft, discard_abandoned, passing_draft
from service.store.uploads import hold_upload, take_upload, upload_folder, upload_folders
from service.store.videos import deleted_ids, note_name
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


class Accepted(NamedTuple):
    """An `Upload` that has been checked, in terms that JSON can hold."""

    name: str
    hold: bool
    metadata: dict[str, str]
    subtitles: dict[str, str]


def upload(
    engine: Engine,
    settings: Settings,
    actor: Actor,
    scope: Scope | None,
    said: Upload,
    chunks: Iterable[bytes],
) -> Job:
    """Keep a file and queue its mining. Both are stored when this returns.

    `scope` is a manager's. What is wrong with `said` is refused before any of the file is read.
    """
    accepted = accept(engine, scope, said)
    with storing(settings), passing_draft(upload_folder(settings)) as draft:
        draft.check_room(said.size)
        whole = _checked(chunks, accepted.name, said.size)
        content_hash = draft.fill(whole, said.size or MAX_UPLOAD_BYTES)
        with (
            session(engine) as connection,
            keeping(connection, actor, accepted, draft, content_hash) as job_id,
        ):
            return find_job(connection, job_id)


def accept(engine: Engine, scope: Scope | None, said: Upload) -> Accepted:
    name, subtitles = safe_name(said.name), _encoded(said.subtitles, said.name)
    with engine.connect() as connection:
        collection = _collection(connection, scope, said.collection)
    details = {"title": one_line("title", said.title), "collection": collection}
    _check_size(said.size)
    return Accepted(
        name, said.hold, {key: text for key, text in details.items() if text}, subtitles
    )


@contextmanager
def keeping(
    connection: Connection, actor: Actor, accepted: Accepted, draft: Draft, content_hash: str
) -> Iterator[int]:
    """In a `session`. Puts a whole draft in its place, which may take a bucket minutes.

    The block is the transaction that queues its mining, and is given the job's id.
    """
    target = draft.folder.parent / content_hash / accepted.name
    take_upload(connection, content_hash)
    with connection.begin() as trial:  # nothing is dismissed for a file that fails to be stored
        _make_way(connection, actor, accepted, content_hash)
        is_kept = is_wanted(connection, target.parent)
        trial.rollback()
    path = _publish(draft, target, is_kept)
    with connection.begin():
        yield _queue(connection, actor, accepted, path)


def _make_way(
    connection: Connection, actor: Actor, accepted: Accepted, content_hash: str
) -> str | None:
    """Dismisses the sender's ended jobs for this content. Returns the sender, if a manager."""
    (authority := actor.authority(connection)).require(accepted.metadata.get("collection", ""))
    manager = None if authority.is_admin else actor.author
    dismiss_jobs(connection, of_upload(ids.video_id(content_hash)), of_manager(manager))
    return manager


def _queue(connection: Connection, actor: Actor, accepted: Accepted, path: Location) -> int:
    name, hold, metadata, subtitles = accepted
    video_id = ids.video_id(path.parent.name)
    manager = _make_way(connection, actor, accepted, path.parent.name)
    if path.name != name and not manager:  # then its job will not note it
        note_name(connection, video_id, name)
    given = {"metadata": metadata, "subtitles": subtitles, "manager": manager}
    request = file_job("upload", path, Priority.ASKED_FILE, hold=hold, **given)
    request = request._replace(video_id=video_id, manager=manager)
    if manager:  # the kept file may bear a name that someone else gave it
        request = request._replace(name=name)
    [job_id] = submit(connection, API_QUEUE, [request])
    actor.record(connection, "video.upload", video=ids.format_id(video_id), name=name, **metadata)
    return job_id


@contextmanager
def storing(settings: Settings) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = full_disk(error, settings) or error.strerror or error
        raise Unavailable(f"the upload could not be stored: {cause}") from error


def empty_upload(name: str) -> InvalidInput:
    return InvalidInput(f"{name}: not a video: the file is empty")


def uploaded_tracks(encoded: Mapping[str, str], video_name: str) -> list[Track]:
    """From a job's arguments."""
    return [added_track(name, b64decode(content), video_name) for name, content in encoded.items()]


def check_subtitles(count: int, size: int) -> None:
    if count > _MOST_SUBTITLES or size > _MOST_SUBTITLE_BYTES:
        raise InvalidInput(
            f"an upload carries at most {_MOST_SUBTITLES} subtitle files, "
            f"of {_MOST_SUBTITLE_BYTES >> 20} MiB in all. Add more once it is mined."
        )


def _encoded(subtitles: Sequence[tuple[str, bytes]], video_name: str) -> dict[str, str]:
    check_subtitles(len(subtitles), sum(len(content) for _, content in subtitles))
    encoded = {added_track(*one, video_name).name: b64encode(one[1]).decode() for one in subtitles}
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
        hold_upload(connection, content_hash)
        dismiss_jobs(connection, of_upload(ids.video_id(content_hash)))
    with tidying():
        for folder in upload_folders(settings):
            _discard_unless_wanted(engine, folder / content_hash)


def discard_bad_upload(path: Location) -> None:
    with tidying():
        storage_of(path).remove(path.parent)


def discard_unwanted_uploads(engine: Engine, settings: Settings) -> None:
    """Those whose jobs were cancelled, or whose videos were deleted while a store was away."""
    with engine.connect() as connection:
        cancelled = load_jobs(connection, of_upload(), in_state(JobState.CANCELLED))
        video_ids = {job.video_id for job in cancelled} | deleted_ids(connection)
    with tidying():
        for folder in upload_folders(settings) if video_ids else ():
            for kept in storage_of(folder).children(folder):
                if ids.video_id(kept.name) in video_ids:
                    _discard_unless_wanted(engine, kept)


def discard_abandoned_uploads(settings: Settings) -> None:
    """Those that were left half received."""
    with tidying():
        for folder in upload_folders(settings):
            discard_abandoned(folder)


def is_wanted(connection: Connection, kept: Location) -> bool:
    of_it = of_upload(ids.video_id(kept.name))
    return bool(
        job_ids(connection, of_it, UNFINISHED | in_state(JobState.FAILED))
        or sources_within(connection, kept)
    )


def _discard_unless_wanted(engine: Engine, kept: Location) -> None:
    with engine.begin() as connection:
        hold_upload(connection, kept.name)
        if not is_wanted(connection, kept):
            storage_of(kept).remove(kept)


def _publish(draft: Draft, target: Location, is_kept: bool) -> Location:
    """The same content may be there already, perhaps by another name."""
    storage, kept = storage_of(target), target.parent
    if there := storage.children(kept):
        if is_kept:
            return there[0]
        storage.remove(kept)
    draft.publish(target)
    return target


def _checked(chunks: Iterable[bytes], name: str, size: int) -> Iterator[bytes]:
    arrived = 0
    for chunk in chunks:
        _check_size(arrived := arrived + len(chunk))
        yield chunk
    if not arrived:
        raise empty_upload(name)
    if size and arrived != size:
        raise InvalidInput(f"{name}: {arrived:,} bytes arrived, not {size:,}")


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise InvalidInput(f"an upload may have at most {MAX_UPLOAD_BYTES:,} bytes")
