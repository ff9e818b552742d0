"""Shots cut where a rule's range or a pin begins or ends, so that each piece has one level."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from acl.policy import WHOLE_VIDEO, Rule
from catalog.arrays import Floats, Ints
from catalog.hierarchy import ROOT, Hierarchy
from catalog.shot_table import ShotTable, bit_sets, unpacked
from catalog.shots import Pin, Pins
from catalog.spans import TOLERANCE, covered
from catalog.vocabulary import EVENTS, Event

_Labels: TypeAlias = list[tuple[int, bool]]  # each an event's or a concept's number, and if present


class Pieces(NamedTuple):
    """Those of the shots that are cut, in order. Each is labelled as the pins on it say."""

    rows: Ints  # of its shot
    table: ShotTable


def cut_shots(
    hierarchy: Hierarchy,
    shots: ShotTable,
    rows_of: Callable[[int], slice],
    rules: Iterable[Rule],
    pins: Pins,
) -> Pieces:
    cuts = defaultdict(list, {video: pin_bounds(own) for video, own in pins.items()})
    for target in (rule.target for rule in rules):
        if target.video is not None and target.span != WHOLE_VIDEO:
            cuts[target.video] += target.span
    found = [
        (row, *piece)
        for video, times in cuts.items()
        for row, inside in cuts_within(shots, rows_of(video), times).items()
        for piece in pairwise([shots.start[row], *inside, shots.end[row]])
    ]
    rows, start, end = np.array(sorted(found)).reshape(-1, 3).T
    pieces = Pieces(
        rows.astype(np.intp), replace(shots.subset(rows.astype(np.intp)), start=start, end=end)
    )
    for piece in np.flatnonzero(np.isin(pieces.table.video, list(pins))).tolist():
        whole = shots.subset(pieces.rows[[piece]]).spans()
        _apply_pins(hierarchy, pieces.table, piece, whole, pins[int(pieces.table.video[piece])])
    return pieces


def pin_bounds(pins: Iterable[Pin]) -> list[float]:
    return [time for pin in pins for time in (*pin.span, *pin.opens)]


def cuts_within(shots: ShotTable, rows: slice, times: Iterable[float]) -> dict[int, list[float]]:
    """By row, those times of one video that lie inside a shot and not at its edge."""
    starts, ends = shots.start[rows], shots.end[rows]
    within = defaultdict(list)
    previous = -math.inf
    for time in sorted(times):
        row = int(starts.searchsorted(time - TOLERANCE)) - 1
        if row >= 0 and previous + TOLERANCE < time < ends[row] - TOLERANCE:
            within[rows.start + row].append(previous := time)
    return within


def _apply_pins(
    hierarchy: Hierarchy, table: ShotTable, piece: int, shot: Floats, pins: Sequence[Pin]
) -> None:
    """As `file_shots` and `label_shots` do for whole shots, but from the labels alone."""
    middle = (table.start[piece] + table.end[piece]) / 2
    closing = [pin for pin in pins if pin.span.start <= middle < pin.span.end]
    opening = [  # those on the whole shot have had their say
        pin
        for pin in closing
        if pin.opens.start <= middle < pin.opens.end and not covered(shot, [pin.opens])[0]
    ]
    _pin_events(table, piece, *map(_on_events, (opening, closing)))
    _pin_concepts(hierarchy, table, piece, *map(_on_concepts, (opening, closing)))


def _pin_events(table: ShotTable, piece: int, opening: _Labels, closing: _Labels) -> None:
    possible = unpacked(table.possible_events[piece], len(EVENTS))
    for event, present in opening:
        possible[event] = False
        if present:
            table.event[piece] = event
    for event, present in closing:
        possible[event] |= present
        if not present and table.event[piece] == event:
            table.event[piece] = EVENTS.index(Event.OTHER)
    table.possible_events[piece] = bit_sets(possible)


def _pin_concepts(
    hierarchy: Hierarchy, table: ShotTable, piece: int, opening: _Labels, closing: _Labels
) -> None:
    tags, possible = (
        unpacked(sets[piece], len(hierarchy)) for sets in (table.tags, table.possible_concepts)
    )
    for position, present in sorted(opening, reverse=True):  # the narrower first
        subtree, parent = hierarchy.subtree(position), hierarchy.parents[position]
        if not present:
            if parent != ROOT:  # it had lost its doubt to the narrower concept
                possible[parent] |= possible[subtree].any()
            possible[subtree] = False
        elif hierarchy.is_tag[position]:
            tags[position] = True
        elif not subtree[table.concept[piece]]:
            table.concept[piece] = position
    for position, present in closing:
        possible[position] |= present
        tags[position] &= present
        if not present and hierarchy.subtree(position)[table.concept[piece]]:
            table.concept[piece] = hierarchy.unsorted
    table.tags[piece], table.possible_concepts[piece] = bit_sets(tags), bit_sets(possible)


def _on_events(pins: Iterable[Pin]) -> _Labels:
    return [(EVENTS.index(p.label), p.present) for p in pins if isinstance(p.label, Event)]


def _on_concepts(pins: Iterable[Pin]) -> _Labels:
    return [(pin.label, pin.present) for pin in pins if not isinstance(pin.label, Event)]
