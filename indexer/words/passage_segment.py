"""The searchable form of some tracks' passages, and its copy on disk. It holds no text."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from catalog.arrays import Floats
from catalog.vocabulary import Space
from catalog.words import Kind
from indexer.tree.build import build_tree
from indexer.tree.tree import Tree
from indexer.words.embedder import DIMENSIONS
from indexer.words.passages import Passage

_TIMES = np.dtype([("start", "<f8"), ("end", "<f8"), ("moment", "<f8")])
_SET = np.dtype([("stamp", "<i8"), ("video", "<i8"), ("size", "<i8"), ("kind", "i1")])
_CHECKSUM = "checksum"

PACKED = np.dtype([("times", _TIMES), ("vector", "i1", DIMENSIONS)])
Packed: TypeAlias = NDArray[np.void]


class PassageSet(NamedTuple):
    """The passages of one track."""

    stamp: int
    video: int
    kind: Kind
    packed: Packed


def pack(passages: Sequence[Passage], vectors: Floats) -> Packed:
    """A cosine needs no scale, so none is kept. Packing a vector again does not change it."""
    packed = np.empty(len(passages), PACKED)
    packed["times"] = [passage[:3] for passage in passages]
    packed["vector"] = np.rint(127 * (vectors / np.abs(vectors).max(axis=1, keepdims=True)))
    return packed


@dataclass(frozen=True, eq=False)
class PassageSegment:
    """Its rows are the passages of one set after another."""

    sets: NDArray[np.void]
    times: NDArray[np.void]
    tree: Tree

    @classmethod
    def of(cls, sets: Iterable[PassageSet], *, branched: bool) -> "PassageSegment":
        """Without branches it is built at once, and always scanned."""
        sets = list(sets)
        packed = np.concatenate([np.empty(0, PACKED), *(one.packed for one in sets)])
        vectors, unfiled = packed["vector"].astype(np.float32), np.zeros(len(packed), np.intp)
        parents = np.array([-1]) if branched else None
        tree = build_tree(Space.SEMANTIC, vectors, unfiled, unfiled, parents)
        listed = [(one.stamp, one.video, len(one.packed), one.kind.number) for one in sets]
        return cls(np.array(listed, _SET), packed["times"].copy(), tree)

    def __len__(self) -> int:
        return len(self.tree)

    @cached_property
    def stamps(self) -> Mapping[int, int]:
        """By video id, the sum of those of its sets."""
        sums = Counter[int]()
        for video, stamp in self.sets[["video", "stamp"]].tolist():
            sums[video] += stamp
        return sums

    def save(self, folder: Path) -> None:
        self.tree.save(folder)
        np.save(folder / "sets", self.sets)
        np.save(folder / "times", self.times)
        (folder / _CHECKSUM).write_text(self._checksum())

    @classmethod
    def load(cls, folder: Path) -> "PassageSegment":
        """Access is decided from the sets and the times, so they are checked like the tree."""
        segment = cls(
            np.load(folder / "sets.npy"), np.load(folder / "times.npy"), Tree.load(folder)
        )
        if segment.sets.dtype != _SET or segment._checksum() != (folder / _CHECKSUM).read_text():
            raise ValueError("it is damaged, or in an older form")
        return segment

    def _checksum(self) -> str:
        return " ".join(
            f"{array.dtype} {zlib.crc32(array.tobytes())}" for array in (self.sets, self.times)
        )
