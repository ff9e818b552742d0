"""The time that a user's masks cover, and with what."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from acl.coverage import Coverage
from acl.pieces import Pieces
from acl.policy import Effect, Rule
from catalog.arrays import Floats, Ints, Mask
from catalog.masks import Box, MaskKind
from catalog.shot_table import ShotTable
from catalog.spans import TOLERANCE, merged
from catalog.vocabulary import Span


class Layer(NamedTuple):
    """One thing that masks cover."""

    what: MaskKind | Box
    by_manager: bool  # then it yields to a manager's corrections too


class MaskedTime(NamedTuple):
    """Shots and pieces, in order of row. Each reaches through the transitions at its ends."""

    rows: Ints
    start: Floats
    end: Floats

    def spans(self, rows: slice) -> tuple[Span, ...]:
        own = slice(*self.rows.searchsorted([rows.start, rows.stop]))
        return tuple(merged(map(Span, self.start[own].tolist(), self.end[own].tolist())))


class TimeLookup:
    """The time of some layers, in all videos. Complex numbers sort by video, and then by time."""

    def __init__(self, first_rows: Ints, times: Iterable[MaskedTime]) -> None:
        starts, ends = [np.array([-1 + 0j])], [np.array([-1 + 0j])]  # before every video
        for rows, start, end in times:
            video = first_rows[first_rows.searchsorted(rows, "right") - 1]
            starts.append(video + 1j * start)
            ends.append(video + 1j * end)
        order = np.argsort(begins := np.concatenate(starts))
        self._starts, self._ends = begins[order], np.maximum.accumulate(np.concatenate(ends)[order])

    def overlaps(self, first_rows: Ints, start: Floats, end: Floats) -> Mask:
        """For some stretches, each in the video that begins at this row."""
        last = self._starts.searchsorted(first_rows + 1j * (end - TOLERANCE)) - 1
        found: Mask = self._ends[last] > first_rows + 1j * (start + TOLERANCE)
        return found


VideoMasks: TypeAlias = tuple[tuple[Layer, tuple[Span, ...]], ...]
"""The layers on one video, each with its time."""


def masks_on(masks: Mapping[Layer, MaskedTime], rows: slice) -> VideoMasks:
    return tuple((layer, spans) for layer, time in masks.items() if (spans := time.spans(rows)))


def muted_rows(masks: Mapping[Layer, MaskedTime], count: int) -> Mask:
    """For each of all `count` shots, whether a mask on sound reaches any of it."""
    is_muted = np.zeros(count, np.bool_)
    for layer, time in masks.items():
        is_muted[time.rows] |= layer.what is MaskKind.SOUND
    return is_muted


def masked_rows(
    coverages: tuple[Coverage, Coverage], rules: Iterable[Rule]
) -> dict[Layer, list[Mask]]:
    """Of the shots and of the pieces, as `coverages` are. Masks add up."""
    layers = defaultdict(list)
    for rule in rules:
        for layer in _layers(rule):
            layers[layer].append(rule)
    return {
        layer: [one.mask(reduce(np.bitwise_or, map(one.covered, own))) for one in coverages]
        for layer, own in layers.items()
    }


def masked_time(
    shots: ShotTable, pieces: Pieces, masked: Mapping[Layer, Sequence[Mask]]
) -> dict[Layer, MaskedTime]:
    """`masked` is as `masked_rows` gives it."""
    found = {}
    for layer, (of_shots, is_cut) in masked.items():
        is_whole = of_shots.copy()
        is_whole[pieces.rows] = False
        rows = np.append(np.flatnonzero(is_whole), pieces.rows[is_cut])
        start = np.append(shots.start[is_whole], pieces.table.start[is_cut])
        end = np.append(shots.end[is_whole], pieces.table.end[is_cut])
        if len(order := np.argsort(rows, kind="stable")):
            found[layer] = through_transitions(shots, rows[order], start[order], end[order])
    return found


def layers_of(rules: Iterable[Rule]) -> list[Layer]:
    """In the order of `masked_time`."""
    return list(dict.fromkeys(layer for rule in rules for layer in _layers(rule)))


def _layers(rule: Rule) -> Iterator[Layer]:
    if rule.effect is Effect.MASK:
        yield from (Layer(kind, bool(rule.manager)) for kind in rule.what)
        if rule.region:
            yield Layer(rule.region, by_manager=False)


def through_transitions(shots: ShotTable, rows: Ints, start: Floats, end: Floats) -> MaskedTime:
    """The frames of a dissolve show both its neighbours, so they take the masks of both."""
    video = shots.video[rows]
    before, after = np.maximum(rows - 1, 0), np.minimum(rows + 1, len(shots) - 1)
    opens = (before < rows) & (shots.video[before] == video) & (start == shots.start[rows])
    closes = (after > rows) & (shots.video[after] == video) & (end == shots.end[rows])
    start = np.where(opens, np.minimum(shots.blend_start[before], start), start)
    return MaskedTime(rows, start, np.where(closes, np.maximum(shots.clear_from[after], end), end))
