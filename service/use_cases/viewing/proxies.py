"""Getting a video ready to be copied: examining its file, and making a proxy where it needs one."""

from contextlib import suppress
from pathlib import Path

from catalog.errors import Refused
from catalog.videos import Video
from retrieval.media.proxy import needs_proxy, write_proxy
from retrieval.media.recording import Recording, examine_packed
from service.store.drafts import draft_folder, remove_abandoned
from service.store.job_requests import API_QUEUE, Priority, submit, video_job
from service.store.runs import load_shots
from service.store.videos import find_video
from service.use_cases.sandbox import Work
from service.use_cases.video_files import PROXY, VideoFiles

_NEARLY_FULL = 0.9


def prepare_playback(files: VideoFiles, video: Video, work: Work) -> None:
    """For a new video, so that its first viewer does not wait. It pushes no other's proxy out."""
    with files.unchanged(video) as source:
        packed = work.run(examine_packed, source, bool(video.facts.damage))
    files.keep_recording(video, packed)
    recording, room = Recording.unpacked(source, packed), _NEARLY_FULL * files.proxies.budget
    if _lacks_proxy(files, video, recording) and files.proxy_bytes() < room:
        ask_for_proxy(files, video, recording)


def ask_for_proxy(files: VideoFiles, video: Video, recording: Recording) -> None:
    """If it needs one. No command waits for the job."""
    if _lacks_proxy(files, video, recording):
        with files.engine.begin() as connection:
            submit(connection, API_QUEUE, [video_job("proxy", video, Priority.PROXY)])


def make_proxy(files: VideoFiles, video: Video, work: Work) -> bool:
    """Whether it did: there may be no need any more, or another worker may be at it."""
    proxies, content = files.proxies, video.content_hash
    with files.engine.connect() as connection:
        spans = load_shots(connection, video.run_id).spans
    with (
        suppress(_Taken),
        proxies.turn(content, PROXY, _leave_it),
        draft_folder(proxies.folder) as folder,
    ):
        remove_abandoned(proxies.folder)
        draft = Path(folder, "proxy")
        with files.unchanged(video) as source:
            recording = files.playable(video, source)
            if not _lacks_proxy(files, video, recording):
                return False
            if not work.run(write_proxy, recording.packed(), source, spans, draft, proxies.budget):
                files.recordings.get(content, _too_large(files), lambda _: b"yes")
                raise Refused("its proxy would be larger than SHOTBASE_PROXY_GB allows")
        files.keep_proxy(video, draft)
        with files.engine.connect() as connection:
            if find_video(connection, video.id) is None:  # it was deleted meanwhile
                files.forget(content)
        return True
    return False


class _Taken(Exception):
    pass


def _leave_it() -> None:
    raise _Taken


def _lacks_proxy(files: VideoFiles, video: Video, recording: Recording) -> bool:
    return (
        files.proxies.budget > 0
        and recording.proxy is None
        and needs_proxy(recording, video.facts.duration)
        and files.recordings.find(video.content_hash, _too_large(files)) is None
    )


def _too_large(files: VideoFiles) -> str:
    """The name of a note, so that the work is not done in vain for every viewer."""
    return f"its proxy exceeds {files.proxies.budget} bytes"
