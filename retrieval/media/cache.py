"""Segments and thumbnails kept on disk, within a budget that all server processes share."""

import hashlib
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from catalog.vocabulary import Span
from retrieval.media import hls, thumbnails
from retrieval.media.reel import Reel

DEFAULT_BUDGET = 2 << 30  # bytes
_VERSION = 2  # raised whenever the same request would be drawn or mixed differently
_SHARDS = 64  # each has its own lock and share of the budget, so no write lists the whole cache


class MediaCache:
    """An entry's name covers the source's content and the exact spans that it was made from.

    So a request can only ever find bytes that it would have made itself. `content` is the hash
    of the source file.
    """

    def __init__(self, folder: Path, budget: int = DEFAULT_BUDGET) -> None:
        self._folder, self._shard_budget = folder, budget // _SHARDS

    def segment(self, source: Path, content: str, reel: Reel, number: int) -> bytes:
        recipe = f"segment {number} of {reel.fingerprint()} as {hls.ENCODING}"
        return self.get(content, recipe, lambda: hls.segment(source, reel, number))

    def thumbnail(self, source: Path, content: str, span: Span, time: float, width: int) -> bytes:
        recipe = f"thumbnail at {time!r} in {span!r}, {width} wide"
        return self.get(content, recipe, lambda: thumbnails.thumbnail(source, span, time, width))

    def get(self, content: str, recipe: str, make: Callable[[], bytes]) -> bytes:
        """The stored bytes, or else those from `make`. Others who want them meanwhile wait."""
        name = f"{_digest(content)}-{_digest(f'{recipe}, version {_VERSION}')}"
        entry = self._folder / f"{int(_digest(name), 16) % _SHARDS:02}" / name
        if (data := _read(entry)) is not None:
            return data
        with ExitStack() as held:
            try:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                entry.parent.mkdir(exist_ok=True)
                held.enter_context(FileLock(entry.parent.with_suffix(".lock")))
            except OSError:  # a full or read-only disk makes playback slower, and no worse
                return make()
            if (data := _read(entry)) is None:
                data = make()
                with suppress(OSError):
                    self._store(entry, data)
            return data

    def forget(self, content: str) -> None:
        """Remove all that was made from a video."""
        for entry in self._folder.glob(f"*/{_digest(content)}-*"):
            entry.unlink(missing_ok=True)

    def _store(self, entry: Path, data: bytes) -> None:
        room = self._shard_budget - len(data)
        if room < 0:
            return
        stored = [(path.stat(), path) for path in entry.parent.iterdir()]
        for status, path in sorted(stored, key=lambda pair: -pair[0].st_mtime_ns):
            room -= status.st_size
            if room < 0:
                path.unlink(missing_ok=True)
        partial = entry.with_suffix(".partial")
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(entry)


def _read(entry: Path) -> bytes | None:
    try:
        data = entry.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(entry)  # the least recently used go first
    return data


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
