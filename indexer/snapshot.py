"""The searchable form of some videos, and its copy on disk that server processes share.

A snapshot is a cache. It names each video by a stamp that changes with the video's rows in
PostgreSQL, so a reader can tell exactly which part of it still holds.
"""

import json
import secrets
import shutil
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from catalog.arrays import Floats, Ints
from catalog.shot_table import COLUMNS, ShotTable
from catalog.vocabulary import Space
from indexer.tree.build import build_tree
from indexer.tree.tree import DamagedTree, Tree


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    """Its shots are in order of video id, then of time. Each tree knows them by that row."""

    stamps: Mapping[int, int]  # by video id
    shots: ShotTable
    scores: Floats  # (positions, shots), so that one concept's scores lie together
    trees: Mapping[Space, Tree]
    regions: Tree  # the embeddings of insets and other regions
    region_shots: Ints  # the row of each


def build_segment(
    stamps: Mapping[int, int],
    shots: ShotTable,
    vectors_in: Callable[[Space], Floats],
    regions: tuple[Ints, Floats],
    parents: Ints,
) -> Segment:
    """`regions` are rows and embeddings. Only one space's vectors are held at a time."""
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


class Snapshots:
    """The newest segment that was saved in a folder."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        self.writing = FileLock(folder / "writing.lock")
        self._pointer = folder / "newest"
        self._loaded: tuple[str, Segment | None] = ("", None)

    def newest(self) -> Segment | None:
        """Mapped into memory. None if there is none, or it is damaged or of another format."""
        try:
            name = self._pointer.read_text()
            if name != self._loaded[0]:
                self._loaded = (name, _load(self.folder / name))
        except (OSError, ValueError, KeyError, EOFError, DamagedTree):
            return None
        return self._loaded[1]

    def publish(self, segment: Segment) -> None:
        """Replace the snapshot in one step. Processes that have mapped the old one keep it."""
        name = secrets.token_hex(8)
        with self.writing:
            try:
                _save(segment, self.folder / name)
                draft = self.folder / name / self._pointer.name
                draft.write_text(name)
                draft.replace(self._pointer)
            finally:
                kept = self._pointer.read_bytes() if self._pointer.exists() else b""
                for other in self.folder.iterdir():
                    if other.is_dir() and other.name.encode() != kept:
                        shutil.rmtree(other, ignore_errors=True)


def _save(segment: Segment, folder: Path) -> None:
    folder.mkdir()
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
