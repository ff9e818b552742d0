"""Where a segment's rows stand in the library's one table."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from catalog.arrays import Ints, Mask
from catalog.shot_table import bit_sets, unpacked
from catalog.videos import Video
from catalog.vocabulary import Space
from indexer.merge_policy import Holding
from indexer.segment import Segment
from retrieval.descent.filtering import FilteredTree, filter_tree

_FILTERS_KEPT = 32  # each takes three bits for a shot


class FilteredSegment(NamedTuple):
    shots: FilteredTree
    regions: FilteredTree | None  # only in the semantic space


def filter_segment(segment: Segment, space: Space, own: Mask) -> FilteredSegment:
    has_regions = space is Space.SEMANTIC and len(segment.region_shots)
    regions = filter_tree(segment.regions, own[segment.region_shots]) if has_regions else None
    return FilteredSegment(filter_tree(segment.trees[space], own), regions)


class _Runs(NamedTuple):
    """Stretches of rows that are adjacent in both the segment and the table."""

    own: Ints  # where each starts
    table: Ints
    lengths: Ints

    def slices(self) -> Iterator[tuple[slice, slice]]:
        for own, table, length in zip(*(column.tolist() for column in self), strict=True):
            yield slice(own, own + length), slice(table, table + length)


class PlacedSegment:
    """Its other rows, of videos that were deleted or changed since it was built, are skipped.

    It outlasts changes to other videos, and so do the branches that it has found to be open.
    """

    def __init__(self, holding: Holding[Segment, Video], first_row: Mapping[int, int]) -> None:
        self.segment = segment = holding.segment
        self.video_ids = [video.id for video in holding.videos]
        places = ((segment.first_row[v.id], first_row[v.id], v.shot_count) for v in holding.videos)
        own, table, lengths = np.array(sorted(places)).T
        follows = (np.diff(own) == lengths[:-1]) & (np.diff(table) == lengths[:-1])
        starts = np.flatnonzero(np.append(True, ~follows))
        self._runs = runs = _Runs(own[starts], table[starts], np.add.reduceat(lengths, starts))
        self._shifts = runs.table - runs.own
        self._by_table = _Runs._make(column[np.argsort(runs.table)] for column in runs)
        self._reach = slice(int(table.min()), int((table + lengths).max()))
        within = runs._replace(table=runs.table - self._reach.start)
        self._filtered = lru_cache(_FILTERS_KEPT)(partial(_filter, segment, within))

    def slices(self) -> Iterator[tuple[slice, slice]]:
        """Of its own rows, and of the table's."""
        return self._runs.slices()

    def filtered(self, space: Space, mask: Mask) -> FilteredSegment:
        """`mask` is over the table's rows."""
        return self._filtered(space, bit_sets(mask[self._reach]).tobytes())

    def table_rows(self, own_rows: Ints) -> Ints:
        run = 0 if len(self._shifts) == 1 else self._runs.own.searchsorted(own_rows, "right") - 1
        rows: Ints = own_rows + self._shifts[run]
        return rows

    def table_row(self, own_row: int) -> int | None:
        """None if it is skipped."""
        own, _, lengths = self._runs
        run = own.searchsorted(own_row, "right") - 1
        is_served = run >= 0 and own_row < own[run] + lengths[run]
        return own_row + int(self._shifts[run]) if is_served else None

    def among(self, rows: Ints) -> tuple[Mask, Ints]:
        """Which of these rows of the table are its own, and their own numbers."""
        own, table, lengths = self._by_table
        run = table.searchsorted(rows, "right") - 1
        offsets = rows - table[run]
        is_own = (run >= 0) & (offsets < lengths[run])
        return is_own, (own[run] + offsets)[is_own]


def _filter(segment: Segment, runs: _Runs, space: Space, bits: bytes) -> FilteredSegment:
    mask = unpacked(np.frombuffer(bits, np.uint8), 8 * len(bits))
    own = np.zeros(len(segment.shots), np.bool_)
    for own_rows, rows in runs.slices():
        own[own_rows] = mask[rows]
    return filter_segment(segment, space, own)
