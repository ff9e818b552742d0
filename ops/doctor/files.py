"""Whether the files that the library relies on are as it remembers them."""

from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import Connection

from catalog.settings import Settings
from catalog.videos import Video
from indexer.segment_folder import SegmentFolder
from ops.doctor.findings import Finding, offenders
from service.store.files import content_hash, state_if_there
from service.store.sources import Source, load_sources
from service.store.videos import load_videos


def check_files(connection: Connection, *, deep: bool) -> Iterator[Finding]:
    """Only a `deep` check reads the files whose size and times are unchanged."""
    unfound = load_videos(connection)
    for source in load_sources(connection):
        if (video := unfound.get(source.video_id)) and _holds(source, video, deep):
            del unfound[video.id]
    lost = sorted(video.name for video in unfound.values())
    remedy = "Mount or restore their files. If they have moved, `shotbase ingest` the new folder."
    yield offenders("videos whose file is missing or changed", lost, "fault", remedy)


def check_index(settings: Settings) -> Finding:
    folder = settings.data / "index"
    if not (folder.is_dir() and (opened := SegmentFolder(folder).open())):
        return Finding("index", "ok", "none saved yet")
    if all(opened.values()):
        shots = sum(len(segment.shots) for segment in opened.values() if segment)
        return Finding("index", "ok", f"shots: {shots:,}, segments: {len(opened)}")
    remedy = f"It is a cache: servers do without it, and rebuild it. You may delete {folder}."
    return Finding("index", "warning", "a segment is damaged, or of another version", remedy)


def _holds(source: Source, video: Video, deep: bool) -> bool:
    state = state_if_there(source.path)
    if state == source.state and not deep:
        return True
    with suppress(OSError):
        return state is not None and content_hash(source.path) == video.content_hash
    return False
