"""Where shots are and how they are labelled, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catalog.arrays import Bytes, Floats, Ints, Mask
from catalog.vocabulary import EVENTS

NO_SCENE = -1
"""The scene of a shot, for a user whose mask covers some of what placed it there."""


@dataclass(frozen=True, slots=True)
class ShotTable:
    """One row per shot. The rows of a video are adjacent and in time order.

    Labels come in two strengths, with pins already applied. What a shot is *taken* to show
    (`concept`, `tags`, `event`) opens it under an allow. What it *may* show (`possible_concepts`,
    `possible_events`) includes the former, and closes it under a deny.
    """

    id: Ints
    video: Ints
    start: Floats
    end: Floats
    blend_start: Floats  # from here on, it also shows the next shot
    clear_from: Floats  # until here, it also shows the shot before
    keyframe_time: Floats
    scene: Ints  # numbered from 0 within its video
    concept: Ints  # position in the hierarchy
    event: Ints  # index in EVENTS
    tags: Bytes  # bit sets over positions
    possible_concepts: Bytes  # bit sets over positions, tags included
    possible_events: Bytes  # bit sets over EVENTS

    def __len__(self) -> int:
        return len(self.id)

    def spans(self) -> Floats:
        """(shots, 2): start and end."""
        return np.column_stack([self.start, self.end])

    def first_rows(self) -> Ints:
        """Of each video."""
        return np.flatnonzero(np.diff(self.video, prepend=-1))

    def columns(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in COLUMNS}

    def subset(self, rows: Ints | Mask | slice) -> "ShotTable":
        return ShotTable(**{name: column[rows] for name, column in self.columns().items()})


COLUMNS = tuple(field.name for field in fields(ShotTable))


def stacked(tables: Sequence[ShotTable]) -> ShotTable:
    """One table after another. If all are empty, the last gives the columns their widths."""
    filled = [table for table in tables if len(table)] or tables[-1:]
    if len(filled) == 1:
        return filled[0]
    return ShotTable(*(np.concatenate([getattr(t, name) for t in filled]) for name in COLUMNS))


def bit_sets(members: Mask) -> Bytes:
    """Pack the last axis, eight members to a byte."""
    return np.packbits(members, axis=-1, bitorder="little")


def unpacked(bit_set: Bytes, size: int) -> Mask:
    return np.unpackbits(bit_set, count=size, bitorder="little").view(np.bool_)


def members_of(bit_set: Bytes) -> list[int]:
    return np.flatnonzero(np.unpackbits(bit_set, bitorder="little")).tolist()


def intersects(sets: Bytes, members: Mask) -> Mask:
    """For each row of bit sets, whether it holds any of `members`."""
    wanted = bit_sets(members)
    found = np.zeros(len(sets), np.bool_)
    for byte in np.flatnonzero(wanted):
        found |= (sets[:, byte] & wanted[byte]) != 0
    return found


def unlabelled(start: Floats, end: Floats, blend_start: Floats, clear_from: Floats) -> ShotTable:
    """The shots of one video, of which only the times are known."""
    zeros, no_bits = np.zeros(len(start), np.intp), np.zeros((len(start), 0), np.uint8)
    rows, labels = np.arange(len(start)), (zeros, zeros, zeros, no_bits, no_bits, no_bits)
    return ShotTable(rows, zeros, start, end, blend_start, clear_from, start, *labels)


def no_shots(concepts: int) -> ShotTable:
    """With the types and widths of stored shots, under a hierarchy of this size."""
    ids, times, small, event = (np.empty(0, kind) for kind in ("i8", "f8", "i4", "i2"))
    labels, events = (bit_sets(np.empty((0, size), np.bool_)) for size in (concepts, len(EVENTS)))
    return ShotTable(
        ids, ids, times, times, times, times, times, small, small, event, labels, labels, events
    )  # fmt: skip
