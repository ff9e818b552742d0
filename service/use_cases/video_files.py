"""Finding a video's file, and never mistaking other content for it."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sqlalchemy import Engine

from catalog.errors import InvalidInput, Unavailable
from catalog.ids import format_id
from catalog.videos import Video
from retrieval.media.cache import MediaCache
from service.store.files import content_hash, state_if_there
from service.store.sources import Source, confirm_source, sources_of

_log = logging.getLogger(__name__)


class FileGone(Unavailable):
    """No file that holds the video can be reached."""


@dataclass(frozen=True, slots=True)
class VideoFiles:
    """The videos' own files, and the `cache` of what was made from them."""

    engine: Engine
    cache: MediaCache

    @contextmanager
    def unchanged(self, video: Video) -> Iterator[Path]:
        """A file that held the video's content before and after the block.

        Labels and rules were made for that content, so frames of any other must not be served.
        """
        source = self._find(video)
        try:
            yield source.path
        finally:
            if state_if_there(source.path) != source.state:
                self.cache.forget(video.content_hash)
                raise _gone(video)

    @contextmanager
    def decoding(self, *videos: Video) -> Iterator[list[Path]]:
        """The same for a viewer. Why work on them failed is only logged, as it names paths."""
        with ExitStack() as stack:
            sources = [stack.enter_context(self.unchanged(video)) for video in videos]
            try:
                yield sources
            except (InvalidInput, Unavailable) as error:
                ids = ", ".join(format_id(video.id) for video in videos)
                _log.error("cannot serve video %s: %s", ids, error)
                subject = f'"{videos[0].name}"' if len(videos) == 1 else "one of the videos"
                raise Unavailable(
                    f"{subject} cannot be served; the server's log has the cause"
                ) from error

    def _find(self, video: Video) -> Source:
        with self.engine.connect() as connection:
            sources = sources_of(connection, video.id)
        for source in sources:
            if state_if_there(source.path) == source.state:
                return source
        for source in sources:
            if (state := state_if_there(source.path)) and _holds(source.path, state, video):
                touched = source._replace(state=state)
                with self.engine.begin() as connection:
                    confirm_source(connection, touched)
                return touched
        raise _gone(video)


def _holds(path: Path, state: str, video: Video) -> bool:
    with suppress(OSError):
        return _hash(path, state) == video.content_hash
    return False


@lru_cache(1024)
def _hash(path: Path, _state: str) -> str:
    """Remembered, or every request would read a replaced file through. A failed read is not."""
    return content_hash(path)


def _gone(video: Video) -> FileGone:
    return FileGone(f'the file of "{video.name}" is missing or has changed')
