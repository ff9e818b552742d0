"""For each video, a number that changes with what one view shows of it, and with nothing else."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from catalog.vocabulary import Level
from retrieval.scope import Scope

_MIXER = np.uint64(0xBF58476D1CE4E5B9)  # of SplitMix64

_known = WeakKeyDictionary[Scope, Mapping[int, int]]()


def digest(*parts: object) -> int:
    """The same in every process."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()) >> 1


def video_digests(scope: Scope) -> Mapping[int, int]:
    """Of its details, and of the times, labels and levels of its shots that may be found."""
    if scope not in _known:
        of_shots = _shot_digests(scope)
        _known[scope] = {
            v.id: digest(v.name, v.state, v.facts, v.metadata, scope.manages(v), of_shots[v.id])
            for v in scope.all_videos
        }
    return _known[scope]


def _shot_digests(scope: Scope) -> dict[int, int]:
    shots, view, firsts = scope.contents.shots, scope.view, scope.contents.first_rows
    # By path, since a concept's position moves when another is added.
    paths = np.array([digest(concept.path) for concept in scope.contents.hierarchy.concepts])
    labels = paths[shots.concept], shots.event, view.levels
    of_rows = _mixed([shots.id, shots.start, shots.end, *labels]) * view.allows(Level.FIND)
    pieces = view.pieces.subset(view.pieces.levels >= Level.FIND)
    np.add.at(of_rows, pieces.rows, _mixed([pieces.start, pieces.end, pieces.levels]))
    sums = np.add.reduceat(of_rows, firsts)
    return dict(zip(shots.video[firsts].tolist(), sums.tolist(), strict=True))


def _mixed(columns: Iterable[NDArray[Any]]) -> NDArray[np.uint64]:
    """A hash of each row."""
    mixed = np.ones(1, np.uint64)
    for column in columns:
        bits = column.astype(np.float64 if column.dtype.kind == "f" else np.int64).view(np.uint64)
        mixed = (mixed ^ bits) * _MIXER
        mixed ^= mixed >> np.uint64(31)
    return mixed
