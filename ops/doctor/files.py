"""Whether the files that the library relies on are as it remembers them."""

from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import Connection

from catalog.settings import Settings
from catalog.storage.bucket import check_readable
from catalog.storage.locations import ObjectPath
from catalog.storage.s3 import StoreAway, StoreFailure
from catalog.videos import Video
from indexer.segment import open_segment
from indexer.segment_folder import SegmentFolder
from ops.doctor.findings import Finding, offenders
from service.store.files import content_hash, state_if_there
from service.store.sources import Source, load_sources
from service.store.videos import load_videos


def check_files(connection: Connection, *, deep: bool) -> Iterator[Finding]:
    """Only a `deep` check reads the files whose size and times are unchanged."""
    unfound = load_videos(connection)
    failures: dict[int, str] = {}  # by video
    away: dict[str, StoreAway] = {}  # by bucket, which is then asked no more
    for source in load_sources(connection):
        bucket = source.path.bucket if isinstance(source.path, ObjectPath) else ""
        try:
            if bucket in away:
                raise StoreAway(*away[bucket].args)
            if (video := unfound.get(source.video_id)) and _holds(source, video, deep):
                del unfound[video.id]
        except StoreFailure as error:
            failures[source.video_id] = str(error)
            if isinstance(error, StoreAway):
                away[bucket] = error
    if causes := sorted({failures[video] for video in failures.keys() & unfound.keys()}):
        remedy = "Mend that, or check the AWS_ variables. Nothing is lost meanwhile."
        yield offenders("videos that cannot be read from their bucket", causes, "fault", remedy)
    lost = sorted(video.name for video in unfound.values() if video.id not in failures)
    remedy = "Mount or restore their files. If they have moved, `shotbase ingest` the new folder."
    yield offenders("videos whose file is missing or changed", lost, "fault", remedy)


def check_index(settings: Settings) -> Finding:
    folder = settings.data / "index"
    if not (folder.is_dir() and (opened := SegmentFolder(folder, open_segment).open())):
        return Finding("index", "ok", "none saved yet")
    if all(opened.values()):
        shots = sum(len(segment.shots) for segment in opened.values() if segment)
        return Finding("index", "ok", f"shots: {shots:,}, segments: {len(opened)}")
    remedy = f"It is a cache: servers do without it, and rebuild it. You may delete {folder}."
    return Finding("index", "warning", "a segment is damaged, or of another version", remedy)


def _holds(source: Source, video: Video, deep: bool) -> bool:
    state = state_if_there(source.path)
    if state == source.state and not deep:
        if isinstance(source.file, ObjectPath):
            check_readable(source.file)
        return True
    with suppress(OSError):
        return state is not None and content_hash(source.path) == video.content_hash
    return False
