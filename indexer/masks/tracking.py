"""Looks joined into tracks, and tracks widened into boxes that hold between the looks."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.masks import TimedBoxes, enclosed
from indexer.masks.looks import Look

_OUTWARDS = np.array([-1, -1, 1, 1])
_SAME_THING = 0.5  # of the smaller box, where two of one look overlap
_REACH = 1.0  # sizes of a box by which it may have moved at the next look
_GROWTH = 2.5  # times its size
_BEYOND_DOUBT = 0.85
_SLACK = 0.003  # of the picture; a box is grown by this, and then kept while it holds the next


class Evidence(NamedTuple):
    """The score that some look must give a track, for each of the tuning's `sides`."""

    in_company: tuple[float, ...]  # of something beyond doubt, at about that time
    alone: tuple[float, ...]


class Tuning(NamedTuple):
    step: float  # seconds between looks
    sides: tuple[float, ...]  # a box's shorter side, as a share of the picture's
    usual: Evidence
    on_tissue: Evidence  # which both models often take for what they seek
    doubt: float  # by how much less a track's other looks may score
    margin: float  # on each side, in lengths of the box's shorter side
    hold: float  # seconds before the first sighting and after the last
    gap: float  # seconds for which it may go unseen, turned away or behind something


def evident(look: Look) -> Floats:
    """(n, 4): the boxes that are beyond doubt."""
    return _each_once(look.found[look.found[:, 4] >= _BEYOND_DOUBT])[:, :4]


def tracks_of(
    looks: Sequence[Look], tuning: Tuning, aspect: float, end: float, paths: Iterable[Floats] = ()
) -> list[TimedBoxes]:
    """`aspect` is the picture's width over its height, and `end` that of its last frame.

    Each of the `paths` of a `HeadFollower` is a track apart, so that it can be cleared alone.
    """
    times = np.array([look.time for look in looks])
    of_tissue = np.array([look.is_tissue for look in looks])
    with_evident = times[[len(evident(look)) > 0 for look in looks]]

    def spare(found: Floats, is_tissue: Mask | bool, *, is_alone: bool = False) -> Floats:
        """A small false box costs little of the picture, so it needs less evidence."""
        side = (_sides(found) * (aspect, 1)).min(axis=1) / min(aspect, 1)
        on_tissue, usual = (
            np.interp(side, tuning.sides, evidence.alone if is_alone else evidence.in_company)
            for evidence in (tuning.on_tissue, tuning.usual)
        )
        left: Floats = found[:, 4] - np.where(is_tissue, on_tissue, usual)
        return left

    def is_kept(track: Floats) -> bool:
        """Where there is one face, a faint one is likely another."""
        is_tissue = of_tissue[times.searchsorted(track[:, 0])]
        first, last = with_evident.searchsorted(track[[0, -1], 0] + (-tuning.gap, tuning.gap))
        return bool((spare(track[:, 1:], is_tissue, is_alone=first == last) >= 0).any())

    likely = (
        (time, found[spare(found, is_tissue) >= -tuning.doubt]) for time, found, is_tissue in looks
    )
    kept = filter(is_kept, _linked(likely, tuning.gap))
    tracks = (_widened(track, times, tuning, aspect, end) for track in chain(kept, paths))
    return sorted(tracks, key=lambda boxes: boxes[0, 0])


def _linked(looks: Iterable[tuple[float, Floats]], gap: float) -> Iterator[Floats]:
    """Each is (n, 6): a time, a box and a score. The nearest pairs are joined first."""
    live: list[list[Floats]] = []
    for time, found in looks:
        yield from (np.array(track) for track in live if time - track[-1][0] > gap)
        live = [track for track in live if time - track[-1][0] <= gap]
        rows = np.insert(_each_once(found), 0, time, axis=1)
        last = np.array([track[-1] for track in live]).reshape(-1, 6)
        distance = _distances(last[:, 1:5], rows[:, 1:5])
        distance[distance > _REACH] = np.inf
        distance += time - last[:, :1]  # so that a track that goes on beats one that was lost
        is_new = np.ones(len(rows), np.bool_)
        while np.isfinite(distance).any():
            track, row = np.unravel_index(distance.argmin(), distance.shape)
            live[track].append(rows[row])
            distance[track], distance[:, row], is_new[row] = np.inf, np.inf, False
        live += [[row] for row in rows[is_new]]
    yield from map(np.array, live)


def _each_once(found: Floats) -> Floats:
    """Without a box that repeats a surer one. Both scales find a face of middling size."""
    found = found[np.argsort(-found[:, 4])]
    low = np.maximum(found[:, None, :2], found[:, :2])
    high = np.minimum(found[:, None, 2:4], found[:, 2:4])
    shared, area = (high - low).clip(0).prod(axis=2), _sides(found).prod(axis=1)
    repeats = shared > _SAME_THING * np.maximum(area[:, None], area)
    kept, surest = found.copy(), repeats.argmax(axis=1) if len(found) else np.empty(0, int)
    np.minimum.at(kept[:, :2], surest, found[:, :2])
    np.maximum.at(kept[:, 2:4], surest, found[:, 2:4])
    each: Floats = kept[np.unique(surest)]
    return each


def _sides(boxes: Floats) -> Floats:
    return boxes[:, 2:4] - boxes[:, :2]


def _distances(first: Floats, second: Floats) -> Floats:
    """Between the centres of all pairs, in their mean size. Infinite for unlike sizes."""
    one, other = _sides(first)[:, None], _sides(second)[None]
    shift = (first[:, None, :2] + one / 2 - second[None, :, :2] - other / 2) / (one + other) * 2
    is_alike = (np.maximum(one / other, other / one) < _GROWTH).all(axis=2)
    return np.where(is_alike, np.linalg.norm(shift, axis=2), np.inf)


def _widened(track: Floats, looks: Floats, tuning: Tuning, aspect: float, end: float) -> TimedBoxes:
    """From one sighting to the next, the box that holds both. At either end it carries on as it
    was moving, at least as far as the look that did not find it.
    """
    times, boxes = track[:, 0], track[:, 1:5]
    first, last = looks.searchsorted(times[[0, -1]])
    since = min(times[0] - tuning.hold, looks[first - 1] if first else 0.0)
    until = max(times[-1] + tuning.hold, looks[last + 1] if last + 1 < len(looks) else end)
    before = _carried_on(times, boxes, tuning.step)
    after = _carried_on(times[::-1], boxes[::-1], tuning.step)
    times, boxes = (
        np.array([max(since, 0), *times, min(until, end)]),
        np.vstack([before, boxes, after]),
    )
    shorter = (_sides(boxes) * (aspect, 1)).clip(0).min(axis=1, keepdims=True)
    boxes = boxes + _OUTWARDS * tuning.margin * shorter / (aspect, 1, aspect, 1)
    hulls = _OUTWARDS * np.maximum(_OUTWARDS * boxes[:-1], _OUTWARDS * boxes[1:])
    return _joined(np.column_stack([times[:-1], times[1:], hulls])[times[:-1] < times[1:]])


def _carried_on(times: Floats, boxes: Floats, seconds: float) -> Floats:
    """The first box, moved on away from the later ones."""
    other = min(int(abs(times - times[0]).searchsorted(seconds / 2)), len(times) - 1)
    if not other:
        return boxes[:1]
    shift = (boxes[0] - boxes[other]).reshape(2, 2).mean(axis=0)
    moved: Floats = boxes[:1] + np.tile(shift, 2) * min(2, seconds / abs(times[other] - times[0]))
    return moved


def _joined(boxes: TimedBoxes) -> TimedBoxes:
    """What stands still takes one row, and its cover does not tremble."""
    rows: list[Floats] = []
    for row in boxes:
        box = row[None, 2:]
        if (
            rows
            and enclosed(box, held := rows[-1][None, 2:])
            and abs(box - held).max() < 3 * _SLACK
        ):
            rows[-1][1] = row[1]
        else:
            rows.append(np.array([*row[:2], *(row[2:] + _OUTWARDS * _SLACK)]))
    joined = np.array(rows)
    joined[:, 2:] = joined[:, 2:].clip(0, 1)
    return joined
