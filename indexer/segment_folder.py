"""The segments on disk, which all processes of a machine map.

A segment appears, and goes, by one rename. There is no list of them to keep in step: a merge adds
its result before it removes its inputs, so a process may be killed at any point.
"""

import secrets
import shutil
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock

from indexer.tree.tree import DamagedTree

_SEGMENT, _DRAFT, _IN_USE = ".segment", ".draft", "in-use.lock"

_S = TypeVar("_S")


class Draft:
    """Saved segments that no reader knows of yet."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._added: list[Path] = []

    def add(self) -> Path:
        """An empty folder, to write a segment in."""
        path = _new_path(self._folder, _SEGMENT)
        path.mkdir(mode=0o700)  # a lock makes a deleted index folder again, with the default mode
        self._added.append(path)
        return path

    def publish(self) -> None:
        for path in self._added:
            path.rename(self._folder.parent / path.name)


class SegmentFolder(Generic[_S]):
    def __init__(self, path: Path, load: Callable[[Path], _S]) -> None:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path, self._load = path, load
        self.steady = FileLock(path / "steady.lock")  # held for moments only
        self._opened: dict[Path, _S | None] = {}  # None if it is damaged
        self._opening = threading.Lock()

    @property
    def segments(self) -> list[_S]:
        """As `open` last found them."""
        return [segment for segment in self._opened.values() if segment is not None]

    def listed(self) -> list[Path]:
        return sorted(self.path.glob(f"*{_SEGMENT}"))

    def has_news(self) -> bool:
        """Whether a segment has come or gone since `open`, or is damaged."""
        return self.listed() != [path for path, one in self._opened.items() if one is not None]

    def open(self) -> dict[Path, _S | None]:
        """Maps the new ones, which takes as long as reading them."""
        with self._opening:
            while (listed := self.listed()) != list(self._opened):  # a merge may end meanwhile
                self._opened = {
                    path: self._opened[path] if path in self._opened else self._mapped(path)
                    for path in listed
                }
            return self._opened

    @contextmanager
    def draft(self) -> Iterator[Draft]:
        folder = _new_path(self.path, _DRAFT)
        in_use = FileLock(folder / _IN_USE)
        with self.steady:
            folder.mkdir()
            in_use.acquire()
        try:
            yield Draft(folder)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            in_use.release()

    def remove(self, segments: Collection[_S] = ()) -> None:
        """Also what is damaged, of another format, or left by a killed process.

        Processes that have mapped a segment keep it.
        """
        for path, segment in self._opened.items():
            if segment is None or segment in segments:
                with suppress(FileNotFoundError):
                    path.rename(path.with_suffix(".gone"))
        with self.steady:
            left = [path for path in self.path.iterdir() if path.is_dir() and _is_left_over(path)]
        for path in left:
            shutil.rmtree(path, ignore_errors=True)

    def _mapped(self, path: Path) -> _S | None:
        """None if it is gone, damaged or of another format."""
        try:
            return self._load(path)
        except (OSError, ValueError, KeyError, EOFError, DamagedTree):
            return None


def _new_path(parent: Path, suffix: str) -> Path:
    return parent / f"{secrets.token_hex(8)}{suffix}"


def _is_left_over(folder: Path) -> bool:
    if folder.suffix != _DRAFT:
        return folder.suffix != _SEGMENT
    with suppress(OSError), FileLock(folder / _IN_USE, blocking=False):
        return True
    return False
