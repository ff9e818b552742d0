"""The searchable form of some videos, and its files.

A segment is a cache, and never changes. It names each video by a stamp that changes with the
video's rows in PostgreSQL, so a reader can tell exactly which part of it still holds.
"""

import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catalog.arrays import Floats, Ints
from catalog.shot_table import COLUMNS, ShotTable
from catalog.vocabulary import Space
from indexer.tree.build import build_tree
from indexer.tree.tree import DamagedTree, Tree


@dataclass(frozen=True, eq=False)
class Segment:
    """Its shots are in order of video id, then of time. Each tree knows them by that row."""

    stamps: Mapping[int, int]  # by video id
    shots: ShotTable
    scores: Floats  # (positions, shots), so that one concept's scores lie together
    trees: Mapping[Space, Tree]
    regions: Tree  # the embeddings of insets and other regions
    region_shots: Ints  # the row of each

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


def build_segment(
    stamps: Mapping[int, int],
    shots: ShotTable,
    vectors_in: Callable[[Space], Floats],
    regions: tuple[Ints, Floats],
    parents: Ints | None,
) -> Segment:
    """`regions` are rows and embeddings. Only one space's vectors are held at a time.

    Without the hierarchy's `parents` it has no branches: it is quick to build, and is scanned.
    """
    trees = {}
    for space in Space:
        vectors = vectors_in(space)
        trees[space] = build_tree(space, vectors, shots.concept, shots.event, parents)
        if space is Space.CONCEPT:
            scores = np.ascontiguousarray(vectors.astype(np.float16).T)
    rows, embeddings = regions
    of_regions = build_tree(
        Space.SEMANTIC, embeddings, shots.concept[rows], shots.event[rows], parents
    )
    return Segment(stamps, shots, scores, trees, of_regions, rows)


def save_segment(segment: Segment, folder: Path) -> None:
    folder.mkdir(mode=0o700)  # a lock makes a deleted index folder again, with the default mode
    stamps = np.array(list(segment.stamps.items()), np.int64).reshape(-1, 2)
    checked = {
        "stamps": stamps,
        "scores": segment.scores,
        "region_shots": segment.region_shots,
        **segment.shots.columns(),
    }
    for name, array in checked.items():
        np.save(folder / name, array)
    for name, tree in (*segment.trees.items(), ("regions", segment.regions)):
        tree.save(folder / name)
    (folder / "checksums.json").write_text(json.dumps(_checksums(checked)))


def open_segment(folder: Path) -> Segment | None:
    """Mapped into memory. None if it is gone, damaged or of another format."""
    try:
        segment = _load(folder)
    except (OSError, ValueError, KeyError, EOFError, DamagedTree):
        return None
    _ = segment.first_row, segment.id_order  # now, so that no query has to
    return segment


def _load(folder: Path) -> Segment:
    def mapped(name: str) -> NDArray[Any]:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

    # Access and filters are decided from these, so not one bit of them is taken on trust.
    checked = {name: mapped(name) for name in ("stamps", "scores", "region_shots", *COLUMNS)}
    if _checksums(checked) != json.loads((folder / "checksums.json").read_text()):
        raise ValueError("the checksums differ")
    stamps, scores = dict(checked.pop("stamps").tolist()), checked.pop("scores")
    trees = {space: Tree.load(folder / space) for space in Space}
    regions = Tree.load(folder / "regions"), checked.pop("region_shots")
    return Segment(stamps, ShotTable(**checked), scores, trees, *regions)


def _checksums(arrays: Mapping[str, NDArray[Any]]) -> dict[str, str]:
    return {
        name: f"{array.dtype.str} {array.shape} {zlib.crc32(np.ascontiguousarray(array).data)}"
        for name, array in arrays.items()
    }
