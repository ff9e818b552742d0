"""A connection to a Shotbase server. Failed calls raise `grpc.RpcError`."""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar, Unpack, cast
from urllib.parse import quote

import grpc

from shotbase.channel import MAX_REQUEST_BYTES, PASSING, Channel
from shotbase.search_options import SearchOptions
from shotbase.uploading import PATIENCE_SECONDS, send_file
from shotbase.v1 import auth_pb2, jobs_pb2, library_pb2, search_pb2
from shotbase.v1.admin_pb2_grpc import AdminStub
from shotbase.v1.auth_pb2_grpc import AuthStub
from shotbase.v1.changes_pb2 import JobChanges, VideoChanges, WatchRequest
from shotbase.v1.changes_pb2_grpc import ChangesStub
from shotbase.v1.collections_pb2_grpc import CollectionsStub
from shotbase.v1.curation_pb2_grpc import CurationStub
from shotbase.v1.editor_pb2_grpc import EditorStub
from shotbase.v1.improvements_pb2_grpc import ImprovementsStub
from shotbase.v1.jobs_pb2_grpc import JobsStub
from shotbase.v1.library_pb2_grpc import LibraryStub
from shotbase.v1.links_pb2_grpc import LinksStub
from shotbase.v1.masks_pb2_grpc import MasksStub
from shotbase.v1.metadata_pb2_grpc import MetadataStub
from shotbase.v1.playlists_pb2_grpc import PlaylistsStub
from shotbase.v1.review_pb2_grpc import ReviewStub
from shotbase.v1.speech_pb2_grpc import SpeechStub
from shotbase.v1.threads_pb2_grpc import ThreadsStub
from shotbase.v1.types_pb2 import Shot, Video
from shotbase.v1.viewings_pb2_grpc import ViewingsStub
from shotbase.v1.words_pb2_grpc import WordsStub

_MOST_HITS_PER_PAGE = 1000
_POLL_SECONDS = 0.5
_RESUME_SECONDS = 1

File = bytes | str | Path
"""A file's content, or its path."""


class _Paged(Protocol):
    next_page_token: str


_Page = TypeVar("_Page", bound=_Paged)


class Client:
    """Methods for everyday reads, and a stub for each service, such as `library` and `admin`.

    `tls` is True to trust the usual authorities, or the path of a certificate to trust. Left out,
    it is True for any other machine. An admin may give `as_user` to get that user's answers.

    A read has `timeout` seconds. With `retry`, it is tried again while the server is busy or away.
    Changes are never repeated, and they and exports take as long as they need.
    """

    def __init__(
        self,
        address: str = "localhost:50051",
        *,
        token: str = "",
        tls: bool | str | Path | None = None,
        as_user: str = "",
        timeout: float | None = 60,
        retry: bool = True,
    ) -> None:
        self._channel = Channel(address, tls, timeout, retry)
        if as_user:
            self._channel.metadata["shotbase-as"] = quote(as_user)
        if token:
            self._use(token)
        channel = cast(grpc.Channel, self._channel)
        self.auth = AuthStub(channel)
        self.library = LibraryStub(channel)
        self.collections = CollectionsStub(channel)
        self.changes = ChangesStub(channel)
        self._resumes = retry
        self.curation = CurationStub(channel)
        self.admin = AdminStub(channel)
        self.masks = MasksStub(channel)
        self.improvements = ImprovementsStub(channel)
        self.jobs = JobsStub(channel)
        self.metadata = MetadataStub(channel)
        self.links = LinksStub(channel)
        self.playlists = PlaylistsStub(channel)
        self.review = ReviewStub(channel)
        self.speech = SpeechStub(channel)
        self.threads = ThreadsStub(channel)
        self.viewings = ViewingsStub(channel)
        self.words = WordsStub(channel)
        self.editor = EditorStub(channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def login(self, user: str, password: str) -> str:
        """Use the user's new token from now on, and return it."""
        token = self.auth.Login(auth_pb2.LoginRequest(user=user, password=password)).token
        self._use(token)
        return token

    def search(
        self,
        text: str | None = None,
        *,
        image: File | None = None,
        clip: File | None = None,
        shot: str | None = None,
        k: int | None = 10,
        **options: Unpack[SearchOptions],
    ) -> list[Shot]:
        """The best `k` hits, or all if it is None, for a text, an example or only filters.

        For reasons, moments and counts, call `search_pages`.
        """
        if sum(example is not None for example in (text, image, clip, shot)) > 1:
            raise ValueError("give only one of text, image, clip and shot")
        request = search_pb2.SearchRequest(
            text=text, image=_content(image), clip=_content(clip), shot_id=shot, **options
        )
        return list(self.search_pages(request, k).hits)

    def search_pages(
        self, request: search_pb2.SearchRequest, k: int | None
    ) -> search_pb2.SearchResponse:
        """As many pages as `k` hits take, or all if it is None, joined into one response."""
        request, found = copy(request), search_pb2.SearchResponse()
        while k is None or len(found.hits) < k:
            missing = _MOST_HITS_PER_PAGE if k is None else k - len(found.hits)
            request.k = min(missing, _MOST_HITS_PER_PAGE)
            page = self.library.Search(request)
            found.MergeFrom(page)
            found.next_page_token = request.page_token = page.next_page_token
            request.counts = False
            if not page.next_page_token:
                break
        return found

    def browse(self, concept: str = "") -> library_pb2.BrowseResponse:
        return self.library.Browse(library_pb2.BrowseRequest(concept=concept))

    def videos(
        self,
        collection: str = "",
        *,
        containing: str = "",
        channel: str = "",
        state: str = "",
        readiness: str = "",
    ) -> list[Video]:
        request = library_pb2.ListVideosRequest(
            collection=collection,
            containing=containing,
            channel=channel,
            state=state,
            readiness=readiness,
        )
        return [video for page in pages(self.library.ListVideos, request) for video in page.videos]

    def watch_videos(
        self, resume_token: str = "", *, follow: bool = True
    ) -> Iterator[VideoChanges]:
        """All videos, or what changed after the token; and then, with `follow`, every change."""
        return self._watch(self.changes.WatchVideos, resume_token, follow)

    def watch_jobs(self, resume_token: str = "", *, follow: bool = True) -> Iterator[JobChanges]:
        """As `watch_videos`, for admins and managers."""
        return self._watch(self.changes.WatchJobs, resume_token, follow)

    def video(self, name_or_id: str) -> library_pb2.GetVideoResponse:
        return self.library.GetVideo(library_pb2.GetVideoRequest(video=name_or_id))

    def thumbnail(self, shot_id: str, width: int = 320) -> bytes:
        """A JPEG."""
        request = library_pb2.GetThumbnailRequest(shot_id=shot_id, width=width)
        return self.library.GetThumbnail(request).jpeg

    def export(
        self,
        video: str,
        target: str | Path,
        *,
        start: float | None = None,
        end: float | None = None,
        skim_level: int = 0,
    ) -> None:
        """Write some of one video, in the format that the target's extension names."""
        clip = library_pb2.Clip(video=video, start=start, end=end, skim_level=skim_level)
        self.save(library_pb2.ExportRequest(clip=clip), target)

    def export_shots(self, shots: Iterable[Shot], target: str | Path) -> None:
        """Write hits, of any videos, as one film, a .zip of clips, or a list such as a .csv."""
        picks = (library_pb2.Basket.Pick(shot_id=shot.shot_id) for shot in shots)
        self.save(library_pb2.ExportRequest(basket=library_pb2.Basket(picks=picks)), target)

    def save(
        self,
        request: library_pb2.ExportRequest,
        target: str | Path,
        on_start: Callable[[library_pb2.ExportSummary], object] = lambda _: None,
        on_progress: Callable[[float], object] = lambda _: None,
    ) -> None:
        """Write any export, whole or not at all, in the format of the target's extension.

        `on_progress` is given the share that is done. If it raises, the server's work stops too.
        """
        request, target = copy(request), Path(target)
        if not target.suffix:
            raise ValueError(f"{target} needs an extension, such as .mp4, to name its format")
        request.format = target.suffix[1:].lower()
        draft = target.parent.resolve(strict=True) / f".{secrets.token_hex(8)}.partial"
        responses = self.library.Export(request)
        try:
            with draft.open("xb") as file:
                for response in responses:
                    if response.HasField("summary"):
                        on_start(response.summary)
                    file.write(response.data)
                    on_progress(response.progress)
            draft.replace(target)
        finally:
            responses.cancel()
            draft.unlink(missing_ok=True)

    def upload(
        self,
        path: str | Path,
        *,
        hold: bool = False,
        title: str = "",
        collection: str = "",
        subtitles: Iterable[str | Path] = (),
    ) -> jobs_pb2.Job:
        """Send a video to be mined; for admins and managers. `wait` follows the job.

        With `hold`, the video is hidden until it is released. With the client's `retry`, the upload
        resumes if its server, or another at that address, answers within ten minutes.
        """
        opening = jobs_pb2.UploadRequest(
            name=Path(path).name,
            size=Path(path).stat().st_size,
            hold=hold,
            title=title,
            collection=collection,
        )
        for track in map(Path, subtitles):
            opening.subtitles.add(name=track.name, content=track.read_bytes())
        with Path(path).open("rb") as file:
            return send_file(self.jobs, opening, file, PATIENCE_SECONDS if self._resumes else 0)

    def wait(self, job: jobs_pb2.Job) -> jobs_pb2.Job:
        """The job once it has ended, with the `state` "done", "failed" or "cancelled"."""
        while job.state in ("queued", "running"):
            time.sleep(_POLL_SECONDS)
            job = self.jobs.GetJob(jobs_pb2.GetJobRequest(job_id=job.job_id))
        return job

    def wait_for_video(self, job: jobs_pb2.Job) -> Video:
        """An upload's video, once its `readiness` is no longer "mining".

        Raises RuntimeError if the upload failed, or if its video is hidden from the caller.
        """
        job = self.wait(job)
        while job.state == "done" and (found := self._videos_of(job)):
            if found[0].readiness != "mining":
                return found[0]
            time.sleep(_POLL_SECONDS)
        raise RuntimeError(f"{job.name} is not there to be found: {job.detail or job.state}")

    def _videos_of(self, job: jobs_pb2.Job) -> list[Video]:
        return [v for v in self.videos(containing=job.video_id) if v.video_id == job.video_id]

    def _watch(
        self, call: Callable[[WatchRequest], Any], token: str, follow: bool
    ) -> Iterator[Any]:
        """Once the server has answered, the stream is taken up again whenever it is away."""
        has_answered = False
        while True:
            stream = call(WatchRequest(resume_token=token, follow=follow))
            try:
                for batch in stream:
                    has_answered, token = True, batch.resume_token
                    yield batch
                return
            except grpc.RpcError as error:
                if not (self._resumes and has_answered and error.code() in PASSING):
                    raise
            finally:
                stream.cancel()
            time.sleep(_RESUME_SECONDS)

    def _use(self, token: str) -> None:
        self._channel.metadata["authorization"] = f"Bearer {token.strip()}"


def pages(call: Callable[[Any], _Page], request: Any) -> Iterator[_Page]:
    """The responses of a call that has page tokens."""
    request = copy(request)
    while True:
        page = call(request)
        yield page
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token


def _content(file: File | None) -> bytes | None:
    if not isinstance(file, str | Path):
        return file
    if Path(file).stat().st_size > MAX_REQUEST_BYTES:
        raise ValueError(f"{file} exceeds {MAX_REQUEST_BYTES >> 20} MiB; search with a part of it")
    return Path(file).read_bytes()
