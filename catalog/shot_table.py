"""Where shots are and how they are labelled, as columns."""

from dataclasses import dataclass

import numpy as np

from catalog.arrays import Bytes, Floats, Ints, Mask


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
    blend_start: Floats
    keyframe_time: Floats
    scene: Ints  # numbered from 0 within its video
    concept: Ints  # position in the hierarchy
    event: Ints  # index in EVENTS
    tags: Bytes  # bit sets over positions
    possible_concepts: Bytes  # bit sets over positions, tags included
    possible_events: Bytes  # bit sets over EVENTS

    def __len__(self) -> int:
        return len(self.id)


def bit_sets(members: Mask) -> Bytes:
    """Pack the last axis, eight members to a byte."""
    return np.packbits(members, axis=-1, bitorder="little")


def intersects(sets: Bytes, members: Mask) -> Mask:
    """For each row of bit sets, whether it holds any of `members`."""
    wanted = bit_sets(members)
    found = np.zeros(len(sets), np.bool_)
    for byte in np.flatnonzero(wanted):
        found |= (sets[:, byte] & wanted[byte]) != 0
    return found
