"""The review queue: the time that a deny closes, or is due to close, only by doubt."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from acl.coverage import Coverage, label_sets
from acl.explain import doubted_labels
from acl.policy import Rule
from acl.view import AccessState, Evaluator
from catalog.arrays import Ints, Mask
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable, stacked
from catalog.shots import Pins
from catalog.spans import TOLERANCE
from catalog.vocabulary import Event


class Doubt(NamedTuple):
    label: str  # an `Event`, or the path of a concept or a tag
    rule: Rule
    stretches: Ints  # rising


@dataclass(frozen=True)
class ReviewQueue:
    """A stretch is a shot, or a piece of one. Stretches that adjoin make one item."""

    rows: Ints  # of each stretch's shot, in order
    stretches: ShotTable
    doubts: list[Doubt]

    @cached_property
    def item_bounds(self) -> Ints:
        """The first stretch of each item, and then the number of stretches."""
        video, start, end = self.stretches.video, self.stretches.start, self.stretches.end
        is_bound = np.ones(len(video) + 1, np.bool_)
        is_bound[1:-1] = (video[1:] != video[:-1]) | (start[1:] > end[:-1] + TOLERANCE)
        return np.flatnonzero(is_bound)

    def doubts_within(self, first: int, stop: int) -> list[Doubt]:
        """Those of a range of stretches, cut down to it."""
        cut = (
            doubt._replace(stretches=own[own.searchsorted(first) : own.searchsorted(stop)])
            for doubt in self.doubts
            for own in [doubt.stretches]
        )
        return [doubt for doubt in cut if len(doubt.stretches)]


def review_queue(state: AccessState, pins: Pins, now: datetime) -> ReviewQueue:
    """What one of `pins` says is present is no doubt, though its shot be filed elsewhere."""
    denies = state.policy.standing_denies(now)
    rows, stretches = _doubtful_stretches(state, denies)
    found = list(_doubts(state, stretches, denies, pins))
    is_left = np.zeros(len(rows), np.bool_)
    for doubt in found:
        is_left[doubt.stretches] = True
    places = np.cumsum(is_left) - 1
    doubts = [doubt._replace(stretches=places[doubt.stretches]) for doubt in found]
    return ReviewQueue(rows[is_left], stretches.subset(is_left), doubts)


def _doubtful_stretches(state: AccessState, denies: list[Rule]) -> tuple[Ints, ShotTable]:
    evaluator = Evaluator(state, denies)
    of_shots, of_pieces = (
        coverage.mask(reduce(np.bitwise_or, map(coverage.doubted, denies), coverage.no_rows()))
        for coverage in (evaluator.of_shots, evaluator.of_pieces)
    )
    cut, pieces = evaluator.pieces
    of_shots[cut] = False
    whole = np.flatnonzero(of_shots)
    rows = np.append(whole, cut[of_pieces])
    order = np.argsort(rows, kind="stable")
    return rows[order], stacked([state.shots.subset(whole), pieces.subset(of_pieces)]).subset(order)


def _doubts(
    state: AccessState, stretches: ShotTable, denies: list[Rule], pins: Pins
) -> Iterator[Doubt]:
    hierarchy, middle = state.hierarchy, (stretches.start + stretches.end) / 2
    coverage = Coverage(hierarchy, stretches, state.placement)

    def confirmed(label: str) -> Mask:
        meant = [label] if isinstance(label, Event) else _subtree(hierarchy, label)
        found = np.zeros(len(stretches), np.bool_)
        for video, own in pins.items():
            for pin in own:
                if pin.present and pin.label in meant:
                    rows = coverage.rows_of(video)
                    found[rows] |= (pin.span.start <= middle[rows]) & (middle[rows] < pin.span.end)
        return found

    for rule in denies:
        if not (doubted := coverage.doubted(rule)).any():
            continue
        closed = np.flatnonzero(coverage.mask(doubted))
        by_label: dict[str, Mask] = {}
        for label, rows in doubted_labels(rule, hierarchy, stretches.subset(closed)):
            broad = _broadest(label, rule, hierarchy)
            by_label[broad] = by_label.get(broad, rows) | rows
        for label, rows in by_label.items():
            if len(left := closed[rows & ~confirmed(label)[closed]]):
                yield Doubt(label, rule, left)


def _broadest(label: str, rule: Rule, hierarchy: Hierarchy) -> str:
    """The broadest concept above it that the rule denies whole, or else itself.

    A pin that rules out one kind of surgery would only leave the shot in doubt of surgery itself.
    """
    parent = label.rpartition("/")[0]
    if parent and np.any(label_sets(rule, hierarchy), axis=0)[_subtree(hierarchy, parent)].all():
        return _broadest(parent, rule, hierarchy)
    return label


def _subtree(hierarchy: Hierarchy, path: str) -> list[int]:
    return np.flatnonzero(hierarchy.subtree(hierarchy.position(path))).tolist()
