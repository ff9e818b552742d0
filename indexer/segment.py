"""The searchable form of some videos, and its files.

A segment is a cache, and never changes. It names each video by a stamp that changes with the
video's rows in PostgreSQL, so a reader can tell exactly which part of it still holds.
"""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catalog.arrays import Floats, Ints
from catalog.shot_table import COLUMNS, ShotTable
from catalog.vocabulary import Space
from indexer.tree.build import build_tree
from indexer.tree.tree import Tree

_TREES = (*(f"{space}-tree" for space in Space), "region-tree")
_ARRAYS = ("stamps", "scores", "region_shots", *COLUMNS)
_SCORED_AT_ONCE = 1024  # shots; so that they are transposed within the processor's cache


@dataclass(frozen=True, eq=False)
class Segment:
    """Its shots are in order of video id, then of time. Each tree knows them by that row."""

    stamps: Mapping[int, int]  # by video id
    shots: ShotTable
    scores: Floats  # (positions, shots), so that one concept's scores lie together
    trees: Mapping[Space, Tree]
    regions: Tree  # the embeddings of insets and other regions
    region_shots: Ints  # the row of each

    def __len__(self) -> int:
        return len(self.shots)

    @cached_property
    def first_row(self) -> Mapping[int, int]:
        """By video id."""
        firsts = self.shots.first_rows()
        return dict(zip(self.shots.video[firsts].tolist(), firsts.tolist(), strict=True))

    @cached_property
    def id_order(self) -> Ints:
        return np.argsort(self.shots.id)

    def row_of(self, shot_id: int) -> int | None:
        ids, order = self.shots.id, self.id_order
        index = ids.searchsorted(shot_id, sorter=order)
        return int(order[index]) if index < len(ids) and ids[order[index]] == shot_id else None


class Material(NamedTuple):
    """What a segment is made from. Only one space's vectors are held at a time."""

    stamps: Mapping[int, int]
    shots: ShotTable
    vectors_in: Callable[[Space], Floats]
    regions: tuple[Ints, Floats]  # rows and embeddings


def build_segment(material: Material, parents: Ints | None) -> Segment:
    """Without the hierarchy's `parents` it has no branches: quick to build, and scanned."""
    return _assembled(dict(_parts(material, parents)))


def write_segment(material: Material, parents: Ints, folder: Path) -> None:
    """Each part leaves memory before the next is built."""
    checksums = {}
    for name, part in _parts(material, parents):
        if isinstance(part, Tree):
            part.save(folder / name)
        else:
            np.save(folder / name, part)
            checksums[name] = _checksum(part)
        del part
    (folder / "checksums.json").write_text(json.dumps(checksums))


def open_segment(folder: Path) -> Segment:
    """Mapped into memory. It raises if the segment is gone, damaged or of another format."""
    # Access and filters are decided from these, so not one bit of them is taken on trust.
    arrays = {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS}
    checksums = {name: _checksum(array) for name, array in arrays.items()}
    if checksums != json.loads((folder / "checksums.json").read_text()):
        raise ValueError("the checksums differ")
    segment = _assembled({**arrays, **{name: Tree.load(folder / name) for name in _TREES}})
    _ = segment.first_row, segment.id_order  # now, so that no query has to
    return segment


def _parts(material: Material, parents: Ints | None) -> Iterator[tuple[str, Tree | NDArray[Any]]]:
    stamps, shots, vectors_in, (rows, embeddings) = material
    yield "stamps", np.array(list(stamps.items()), np.int64).reshape(-1, 2)
    yield from shots.columns().items()
    yield "region_shots", rows
    concept, event = shots.concept[rows], shots.event[rows]
    yield _TREES[-1], build_tree(Space.SEMANTIC, embeddings, concept, event, parents)
    for space, name in zip(Space, _TREES, strict=False):
        vectors = vectors_in(space)
        yield name, build_tree(space, vectors, shots.concept, shots.event, parents)
        if space is Space.CONCEPT:
            yield "scores", _by_concept(vectors)
        del vectors


def _assembled(parts: Mapping[str, Any]) -> Segment:
    *trees, regions = (parts[name] for name in _TREES)
    return Segment(
        dict(parts["stamps"].tolist()),
        ShotTable(*(parts[name] for name in COLUMNS)),
        parts["scores"],
        dict(zip(Space, trees, strict=True)),
        regions,
        parts["region_shots"],
    )


def _by_concept(vectors: Floats) -> Floats:
    scores = np.empty(vectors.shape[::-1], np.float16)
    for first in range(0, len(vectors), _SCORED_AT_ONCE):
        scores[:, first : first + _SCORED_AT_ONCE] = vectors[first : first + _SCORED_AT_ONCE].T
    return scores


def _checksum(array: NDArray[Any]) -> str:
    return f"{array.dtype.str} {array.shape} {zlib.crc32(np.ascontiguousarray(array).data)}"
