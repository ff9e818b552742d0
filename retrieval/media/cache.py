"""What is made from videos, kept on disk within a budget that all server processes share."""

import fcntl
import hashlib
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from mmap import ACCESS_READ, mmap
from pathlib import Path
from tempfile import NamedTemporaryFile

from catalog.masks import NO_COVERS, Covers
from catalog.storage.locations import Location
from catalog.vocabulary import Span
from retrieval.media import thumbnails
from retrieval.media.encoders import Encoders

DEFAULT_BUDGET = 2 << 30  # bytes
_VERSION = 5  # raised whenever the same request would be drawn or mixed differently
_DAY = 24 * 3600
_POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 0.5  # since the last sign of another who waits
_STILLS = Encoders(niceness=10)  # each may decode a whole group, and playback must not wait for it


def _never_stop() -> None:
    pass


class MediaCache:
    """An entry's name covers the source's content and the exact spans that it was made from.

    So a request can only ever find bytes that it would have made itself. `content` is the hash
    of the source file. Each shard has its share of the budget, so no write lists the whole cache.
    """

    def __init__(self, folder: Path, budget: int = DEFAULT_BUDGET, shards: int = 64) -> None:
        self.folder, self.budget, self._shards = folder, budget, shards
        self.outcomes = Counter[str]()  # "hit" and "miss"

    def thumbnail(
        self,
        source: Location,
        content: str,
        span: Span,
        time: float,
        width: int,
        covers: Covers = NO_COVERS,
        confirm: Callable[[], None] = _never_stop,
    ) -> bytes:
        """`confirm` raises if the source has changed, and then nothing is stored."""

        def make(_check: Callable[[], None]) -> bytes:
            jpeg = _STILLS.run(partial(thumbnails.thumbnail, source, span, time, width, covers))
            confirm()
            return jpeg

        recipe = f"thumbnail at {time!r} in {span!r}, {width} wide, under {covers}"
        return bytes(self.get(content, recipe, make))

    def get(
        self,
        content: str,
        recipe: str,
        make: Callable[[Callable[[], None]], bytes],
        stop_if_gone: Callable[[], None] = _never_stop,
    ) -> bytes | mmap:
        """The stored bytes, or else those from `make`. Others who want them meanwhile wait.

        `make` is given a function to call often, which raises once none of them waits any more.
        """
        entry = self._entry(content, recipe)
        with ExitStack() as held:
            if (stored := _mapped(entry)) is None:
                try:
                    check = held.enter_context(self.turn(content, recipe, stop_if_gone))
                except OSError:  # a full or read-only disk makes playback slower, and no worse
                    check = stop_if_gone
                stored = _mapped(entry)
            self.outcomes["miss" if stored is None else "hit"] += 1
            if stored is not None:
                return stored
            data = make(check)
            with (
                suppress(OSError),
                NamedTemporaryFile(dir=entry.parent, suffix=".partial") as draft,
            ):
                draft.write(data)
                draft.flush()
                self.keep(content, recipe, Path(draft.name))
            return data

    def turn(
        self, content: str, recipe: str, while_waiting: Callable[[], None]
    ) -> AbstractContextManager[Callable[[], None]]:
        """Entered once no other thread or process is making the entry."""
        self._make_folders(entry := self._entry(content, recipe))
        return _turn(entry, while_waiting)

    def find(self, content: str, recipe: str) -> mmap | None:
        return _mapped(self._entry(content, recipe))

    def keep(self, content: str, recipe: str, draft: Path) -> None:
        """Store a file of the same disk, if it fits. The least recently used make room."""
        entry, room = self._entry(content, recipe), self.budget // self._shards
        with draft.open("rb") as file:
            if (room := room - os.fstat(file.fileno()).st_size) < 0:
                return
            os.fsync(file.fileno())
        self._make_folders(entry)
        with entry.parent.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            for status, path in sorted(_entries(entry.parent), key=lambda e: -e[0].st_mtime_ns):
                room -= status.st_size
                if room < 0:
                    path.unlink(missing_ok=True)
            draft.replace(entry)

    def forget(self, content: str) -> None:
        """Remove all that was made from a video."""
        for entry in self.folder.glob(f"*/{_digest(content)}-*"):
            entry.unlink(missing_ok=True)

    def size(self) -> int:
        """Bytes in use."""
        shards = self.folder.glob("[0-9][0-9]")
        return sum(status.st_size for shard in shards for status, _ in _entries(shard))

    def _entry(self, content: str, recipe: str) -> Path:
        name = f"{_digest(content)}-{recipe_name(recipe)}"
        return self.folder / f"{int(_digest(name), 16) % self._shards:02}/{name}"

    def _make_folders(self, entry: Path) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        entry.parent.mkdir(exist_ok=True)


def recipe_name(recipe: str) -> str:
    return _digest(f"{recipe}, version {_VERSION}")


@contextmanager
def _turn(entry: Path, stop_if_gone: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Wait until the entry is there, or ours to make. Those who wait keep touching the lock."""
    path = entry.with_suffix(".lock")
    while True:
        with path.open("a") as lock:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.fstat(lock.fileno()).st_nlink:  # or its last holder removed it
                    os.utime(lock.fileno(), (0, 0))
                    ours = os.dup(lock.fileno())
                    break
            os.utime(lock.fileno())
        stop_if_gone()
        time.sleep(_POLL_SECONDS)
        if entry.exists():
            yield stop_if_gone
            return

    def stop_if_all_are_gone() -> None:
        if time.time() - os.fstat(ours).st_mtime > _PATIENCE_SECONDS:
            stop_if_gone()

    try:
        yield stop_if_all_are_gone
    finally:
        with suppress(OSError):
            path.unlink()
        os.close(ours)


def _entries(shard: Path) -> Iterator[tuple[os.stat_result, Path]]:
    for path in shard.iterdir():
        with suppress(FileNotFoundError):
            status = path.stat()
            is_abandoned = path.suffix == ".partial" and time.time() - status.st_mtime > _DAY
            if is_abandoned or not path.suffix:
                yield status, path


def _mapped(entry: Path) -> mmap | None:
    """An entry is never rewritten, so its map stays good even after it is removed."""
    try:
        with entry.open("rb", buffering=0) as file:
            with suppress(OSError):
                os.utime(file.fileno())  # the least recently used go first
            return mmap(file.fileno(), 0, access=ACCESS_READ)
    except (OSError, ValueError):  # ValueError: it is empty
        return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
