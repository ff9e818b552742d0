"""Keeping the passages' index in step with PostgreSQL: shared segments, plus the recent sets.

A segment names its sets by their stamps, so a reader can tell which part of it still holds.
"""

import logging
import secrets
import shutil
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import FileLock
from sqlalchemy import Engine

from indexer.tree.tree import DamagedTree
from indexer.words.passage_segment import PassageSegment
from retrieval.words.nearest import LiveSegment
from service.store.passages import load_sets, set_sizes

# In passages. Every change reads the recent ones again, and an edit rewrites one segment.
_FEW_RECENT = 4000
_TOO_MANY_TO_WAIT = 100_000
_LARGEST_SEGMENT = 100_000

_log = logging.getLogger(__name__)


class PassageIndex:
    def __init__(self, engine: Engine, folder: Path) -> None:
        self._engine, self._folder = engine, folder
        self._mapped: dict[str, PassageSegment] = {}  # by the name of its folder
        self._live: list[LiveSegment] = []
        self._version: int | None = None
        self._refreshing = threading.Lock()
        self._background = ThreadPoolExecutor(1, "passages")
        self._merging: Future[None] | None = None

    def segments(self, version: int) -> list[LiveSegment]:
        """Each current set is live in one of them. `version` is a `PassageState`'s."""
        with self._refreshing:
            if version != self._version:
                self._live, self._version = self._refreshed(), version
            return self._live

    def merge_soon(self) -> None:
        """Behind the queries, and only if it pays or removed words must leave the disk."""
        is_queued = self._merging and not (self._merging.running() or self._merging.done())
        if self._folder.exists() and not is_queued:
            self._merging = self._background.submit(self._merge_behind)

    def wait(self) -> None:
        if merging := self._merging:
            merging.result()

    def _refreshed(self) -> list[LiveSegment]:
        sizes, saved = self._sizes(), self._saved()
        if sum(_lacking(sizes, saved).values()) > _TOO_MANY_TO_WAIT:
            self._merge()
            sizes, saved = self._sizes(), self._saved()
        if len(_kept(sizes, saved)) < len(saved) or _is_worth_saving(_lacking(sizes, saved)):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self.merge_soon()
        with self._engine.connect() as connection:
            recent = PassageSegment.of(
                load_sets(connection, _lacking(sizes, saved)), branched=False
            )

        before, unclaimed, live = {one.segment: one for one in self._live}, set(sizes), []
        for segment in (*saved.values(), recent):
            is_live = np.array([stamp in unclaimed for stamp in segment.sets["stamp"].tolist()])
            unclaimed -= segment.stamps
            if segment in before and (before[segment].is_live == is_live).all():
                live.append(before[segment])  # with the filters that it has worked out
            elif is_live.any():
                live.append(LiveSegment(segment, is_live))
        return live

    def _sizes(self) -> dict[int, int]:
        with self._engine.connect() as connection:
            return set_sizes(connection)

    def _saved(self) -> dict[str, PassageSegment]:
        """The largest first. One that is damaged, or is being written or removed, is left out."""
        found = {}
        for folder in self._folder.glob("*/"):
            with suppress(OSError, ValueError, EOFError, DamagedTree):
                found[folder.name] = self._mapped.get(folder.name) or PassageSegment.load(folder)
        self._mapped = dict(sorted(found.items(), key=lambda named: -len(named[1].tree)))
        return self._mapped

    def _merge_behind(self) -> None:
        try:
            self._merge()
        except Exception:  # noqa: BLE001 - the old segments keep serving
            _log.exception("the passages could not be indexed; the next change tries again")
        else:
            with self._refreshing:
                self._version = None

    def _merge(self) -> None:
        """Processes that have mapped a removed segment keep it."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(self._folder / "writing.lock"):
            sizes = self._sizes()
            kept = _kept(sizes, self._saved())
            names, lacking = set(kept), _lacking(sizes, kept)
            for stamps in _batches(lacking) if _is_worth_saving(lacking) else ():
                with self._engine.connect() as connection:
                    sets = list(load_sets(connection, stamps))
                names.add(name := secrets.token_hex(8))
                PassageSegment.of(sets, branched=True).save(self._folder / name)
            for folder in self._folder.iterdir():
                if folder.is_dir() and folder.name not in names:
                    shutil.rmtree(folder, ignore_errors=True)


def _kept(
    sizes: Mapping[int, int], saved: Mapping[str, PassageSegment]
) -> dict[str, PassageSegment]:
    """Those that hold nothing removed, but for small ones that the rest should be merged with.

    A segment is merged only with half as much again, so a passage is rewritten a few times.
    """
    kept = {name: one for name, one in saved.items() if one.stamps <= sizes.keys()}
    lacking = _lacking(sizes, kept)
    if _is_worth_saving(lacking):
        pending = sum(lacking.values())
        for name, segment in reversed(list(kept.items())):
            if len(segment.tree) <= min(2 * pending, _LARGEST_SEGMENT - pending):
                pending += len(kept.pop(name).tree)
    return kept


def _lacking(sizes: Mapping[int, int], saved: Mapping[str, PassageSegment]) -> dict[int, int]:
    held = set[int]().union(*(segment.stamps for segment in saved.values()))
    return {stamp: size for stamp, size in sizes.items() if stamp not in held}


def _is_worth_saving(sizes: Mapping[int, int]) -> bool:
    return sum(sizes.values()) > _FEW_RECENT


def _batches(sizes: Mapping[int, int]) -> Iterator[list[int]]:
    stamps = np.array(list(sizes))
    numbers = (np.cumsum(list(sizes.values())) - 1) // _LARGEST_SEGMENT
    return (stamps[numbers == number].tolist() for number in np.unique(numbers))
