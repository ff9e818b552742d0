"""Finding a video's file, and never mistaking other content for it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from catalog.errors import Unavailable
from catalog.videos import Video
from service.library import Library
from service.sources.files import content_hash, state_if_there
from service.store.sources import Source, confirm_source, sources_of


class FileGone(Unavailable):
    """No file that holds the video can be reached."""


@contextmanager
def unchanged_source(library: Library, video: Video) -> Iterator[Path]:
    """A file that held the video's content before and after the block.

    Labels and rules were made for that content, so frames of any other must not be served.
    """
    source = _find(library, video)
    try:
        yield source.path
    finally:
        if state_if_there(source.path) != source.state:
            library.media.forget(video.content_hash)
            raise _gone(video)


def _find(library: Library, video: Video) -> Source:
    with library.engine.connect() as connection:
        sources = sources_of(connection, video.id)
    for source in sources:
        if state_if_there(source.path) == source.state:
            return source
    for source in sources:
        if (state := state_if_there(source.path)) and _holds(source.path, state, video):
            touched = source._replace(state=state)
            with library.engine.begin() as connection:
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
