"""Finding a video's file, and never mistaking other content for it."""

import logging
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from sqlalchemy import Engine

from catalog.errors import InvalidInput, Unavailable
from catalog.ids import format_id, video_id
from catalog.settings import Settings
from catalog.storage.locations import Location
from catalog.storage.s3 import StoreFailure, tidying
from catalog.videos import Video
from retrieval.media.cache import MediaCache
from retrieval.media.encoders import Encoders
from retrieval.media.proxy import needs_proxy
from retrieval.media.recording import Recording, examine_packed, packed_end
from service.store.files import (
    PROXIES,
    RECORDINGS,
    chunks_of,
    content_hash,
    listed_state,
    size_in,
    state_if_there,
)
from service.store.shared_media import SharedMedia
from service.store.sources import GONE, Source, confirm_source, sources_of
from service.store.videos import deleted_ids
from service.use_cases.usage import Usage

RECORDING, PROXY = "recording", "proxy"  # the names of a video's entries

_RECORDINGS_BUDGET = 20 * 10**9  # bytes: some 3,000 hours
_MOST_REMEMBERED = 10_000  # sources
_log = logging.getLogger(__name__)


class FileGone(Unavailable):
    """No file that holds the video can be reached."""


class VideoFiles:
    """The videos' own files, and what is made from them. All of the latter can be made again."""

    def __init__(self, engine: Engine, settings: Settings) -> None:
        self.engine = engine
        self.cache = MediaCache(settings.data / "media", settings.cache_bytes)
        self.recordings = MediaCache(settings.data / RECORDINGS, _RECORDINGS_BUDGET)
        self.proxies = MediaCache(settings.data / PROXIES, settings.proxy_bytes, shards=1)
        names = (RECORDING, RECORDINGS), (PROXY, PROXIES)
        self._shared = {
            recipe: SharedMedia(settings.storage / name)
            for recipe, name in names
            if settings.storage
        }
        self._needs_proxy: dict[str, bool] = {}
        self.encoders, self.usage = Encoders(), Usage()
        self._last_found: dict[int, Source] = {}
        # If the disk is full, a file is still not read through for every segment.
        self._examined = lru_cache(4)(self._examine)

    def playable(self, video: Video, source: Location) -> Recording:
        """With its proxy, if it has one."""
        if proxy := self.proxies.find(video.content_hash, PROXY):
            return Recording.unpacked(source, proxy)
        original = self._original(video, source)
        if self._shared:
            with suppress(StoreFailure):  # the source may lie elsewhere, and will do
                return self._shared_proxy(video, original) or original
        return original

    def keep_recording(self, video: Video, packed: bytes) -> None:
        self.recordings.get(video.content_hash, RECORDING, lambda _: packed)
        self._share_recording(video, packed)

    def keep_proxy(self, video: Video, draft: Path) -> None:
        if shared := self._shared.get(PROXY):
            shared.shrink_to(self.proxies.budget - (size := draft.stat().st_size))
            shared.keep(video.content_hash, PROXY, chunks_of(draft), size)
        else:
            self.proxies.keep(video.content_hash, PROXY, draft)

    def proxy_bytes(self) -> int:
        return self._shared.get(PROXY, self.proxies).size()

    def exportable(self, video: Video, source: Location) -> Recording:
        """A file, unlike a segment, can take groups of any length from the original."""
        original = self._original(video, source)
        is_enough = not needs_proxy(original, video.facts.duration, math.inf)
        return original if is_enough else self.playable(video, source)

    def forget(self, content_hash: str) -> None:
        for store in (self.cache, self.recordings, self.proxies):
            store.forget(content_hash)
        with tidying():
            for shared in self._shared.values():
                shared.forget(content_hash)

    def tidy_bucket(self) -> None:
        """Of what a killed process left, or a deletion while the store was away."""
        with tidying():
            for shared in self._shared.values():
                shared.discard_abandoned()
                with self.engine.connect() as connection:
                    deleted = deleted_ids(connection)
                for content in shared.contents() if deleted else ():
                    if video_id(content) in deleted:
                        shared.forget(content)

    @contextmanager
    def unchanged(self, video: Video) -> Iterator[Location]:
        """A file that held the video's content before and after the block.

        Labels and rules were made for that content, so frames of any other must not be served.
        """
        source = self._find(video)
        try:
            yield source.file
        finally:
            self.confirm(video, source)

    def confirm(self, video: Video, source: Source) -> None:
        """That the file is as it was found. Call it before anything read from it leaves."""
        if listed_state(source.file) != source.state:  # a bucket has checked it at every read
            self.cache.forget(video.content_hash)
            raise _gone(video)

    @contextmanager
    def decoding(self, *videos: Video) -> Iterator[list[Location]]:
        with self.reading(*videos) as sources:
            yield [source.file for source in sources]

    @contextmanager
    def reading(self, *videos: Video) -> Iterator[list[Source]]:
        """As `unchanged`, for a viewer. Why work failed is only logged, as it names paths."""
        with ExitStack() as stack:
            sources = [self._find(video) for video in videos]
            for video, source in zip(videos, sources, strict=True):
                stack.callback(self.confirm, video, source)
            try:
                yield sources
            except (InvalidInput, Unavailable) as error:
                ids = ", ".join(format_id(video.id) for video in videos)
                _log.error("cannot serve video %s: %s", ids, error)
                subject = f'"{videos[0].name}"' if len(videos) == 1 else "one of the videos"
                raise Unavailable(
                    f"{subject} cannot be served; the server's log has the cause"
                ) from error

    def _original(self, video: Video, source: Location) -> Recording:
        packed = self.recordings.get(video.content_hash, RECORDING, lambda _: self._examined(video))
        return Recording.unpacked(source, packed)

    def _shared_proxy(self, video: Video, original: Recording) -> Recording | None:
        """Its tables are cached here, and its packets read from the bucket."""
        content = video.content_hash
        if (is_needed := self._needs_proxy.get(content)) is None:  # most need none, and no request
            if len(self._needs_proxy) >= _MOST_REMEMBERED:
                self._needs_proxy.clear()
            is_needed = self._needs_proxy[content] = needs_proxy(original, video.facts.duration)
        if not (is_needed and (proxy := self._shared[PROXY].find(content, PROXY))):
            return None
        packed = self.recordings.get(content, f"proxy {proxy.state}", lambda _: packed_end(proxy))
        return Recording.unpacked(original.source, packed)._replace(proxy=proxy)

    def _examine(self, video: Video) -> bytes:
        shared = self._shared.get(RECORDING)
        with suppress(StoreFailure):
            if shared and (found := shared.find(video.content_hash, RECORDING)):
                return b"".join(chunks_of(found))
        with self.unchanged(video) as source:
            packed = examine_packed(source, bool(video.facts.damage))
        self._share_recording(video, packed)
        return packed

    def _share_recording(self, video: Video, packed: bytes) -> None:
        if shared := self._shared.get(RECORDING):
            with suppress(StoreFailure):  # the next machine to need it tries again
                shared.keep(video.content_hash, RECORDING, [packed], len(packed))

    def _find(self, video: Video) -> Source:
        source = self._last_found.get(video.id)
        if source is None or state_if_there(source.path) != source.state:
            if len(self._last_found) >= _MOST_REMEMBERED:
                self._last_found.clear()
            source = self._last_found[video.id] = self._look_up(video)
        return source

    def _look_up(self, video: Video) -> Source:
        with self.engine.connect() as connection:
            sources = sources_of(connection, video.id)
        states: dict[Source, str | None] = {}
        failure = None
        for source in sources:
            try:
                states[source] = state_if_there(source.path)
            except StoreFailure as error:  # a copy elsewhere may do
                failure = error
            if states.get(source) == source.state:
                return source
        for source, state in states.items():
            if state and _holds(touched := source._replace(state=state), source.state, video):
                with self.engine.begin() as connection:
                    confirm_source(connection, touched)
                return touched
        raise failure or _gone(video)


def _holds(source: Source, former_state: str, video: Video) -> bool:
    if former_state != GONE and size_in(former_state) != size_in(source.state):
        return False
    with suppress(OSError):
        return _hash(source.file, source.state) == video.content_hash
    return False


@lru_cache(1024)
def _hash(path: Location, _state: str) -> str:
    """Remembered, or every request would read a replaced file through. A failed read is not."""
    return content_hash(path)


def _gone(video: Video) -> FileGone:
    return FileGone(f'the file of "{video.name}" is missing or has changed')
