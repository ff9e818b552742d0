"""Dissolves: frames that are mixtures of the pictures before and after."""

import cv2
import numpy as np

from catalog.arrays import Floats, Mask
from indexer.structure.novelty import changed_in_place, detail_kept, novelty
from indexer.structure.signatures import Signatures
from indexer.structure.transitions.spans import Spans, Transition, search_spans, surroundings

_FULL_DIP = 0.45  # an even mixture of unrelated pictures keeps about half of their detail
_MOST_MISFIT = 1.2
_LEAST_NOVELTY = 0.4
_LEAST_COVER = 0.3
_LEAST_EVIDENCE = 0.22
_MOST_OF_THE_CHANGE = 0.7
_NOISE = 0.05  # squared levels
_CHANGED = 6  # levels


def find_dissolves(signatures: Signatures, spans: Spans, taken: Mask) -> list[Transition]:
    """Dissolves among the `spans`, clear of the frames that other transitions have `taken`."""
    detail = signatures.detail + 1  # this rough measure only orders the spans for trial
    dip = 2 * detail[(spans.first + spans.last) // 2] / (detail[spans.first] + detail[spans.last])
    misfit = spans.bend + np.maximum(dip, _FULL_DIP)
    rows = np.argsort(misfit, kind="stable")[: np.count_nonzero(misfit < _MOST_MISFIT)]

    def dissolve_in(row: int, taken: Mask) -> Transition | None:
        first, last = spans.ends(row)
        is_one = _is_dissolve(signatures, first, last, float(spans.bend[row]))
        return _extent(signatures, first, last, taken) if is_one else None

    return search_spans(spans, rows, taken, dissolve_in, most_tried=0.7)


def _is_dissolve(signatures: Signatures, first: int, last: int, bend: float) -> bool:
    """The picture must be replaced all over and in place, and lose detail all over on the way."""
    cover = _cover(signatures, first, last)
    kept, kept_by_block = detail_kept(signatures, first, last)
    shortfall = _LEAST_EVIDENCE + 2 * bend + kept + kept_by_block / 2 - cover
    if cover < _LEAST_COVER or shortfall > 1.4:  # more than novelty and the rest could make up
        return False
    new = novelty(signatures, first, last)
    if new < max(_LEAST_NOVELTY, shortfall - 0.5):
        return False
    return new + changed_in_place(signatures, first, last) / 2 > shortfall


def _cover(signatures: Signatures, first: int, last: int) -> float:
    """The share of the picture that changes, black borders apart."""
    one, other = signatures.coarse[first], signatures.coarse[last]
    lit = np.maximum(one, other)[..., 0] > 20
    inside = lit.any(axis=1)[:, None] & lit.any(axis=0)
    changed = cv2.absdiff(one, other).max(axis=2) > _CHANGED
    return float((changed & inside).sum() / max(inside.sum(), 1))


def _extent(signatures: Signatures, first: int, last: int, taken: Mask) -> Transition:
    """The ramp that best fits how the picture's regions change, with a margin."""
    low, high = surroundings(signatures, first, last, taken)
    regions = signatures.vectors[low:high].reshape(-1, 6, 3, 8, 4, 3).mean(axis=(2, 4))
    times = signatures.times[low:high]
    start, stop = _fit_ramp(regions.reshape(high - low, -1), times, first - low, last - low)
    length = stop - start
    return Transition(
        int(max(low + 1, low + start - length // 6)),
        int(min(high - 1, low + stop + 1 + length // 20)),
    )


def _fit_ramp(series: Floats, times: Floats, first: int, last: int) -> tuple[int, int]:
    """The last frame before and the first after the linear change from `first` to `last`.

    Motion wanders, so the fit is made to the steps. Summing the logarithms of the errors lets
    the columns that motion disturbs least decide.
    """
    count, inside, whole = len(series), (first + last) // 2, series[last] - series[first]
    stride = 1 + count // 100
    starts, stops = (
        grid.ravel()
        for grid in np.meshgrid(np.arange(0, inside, stride), np.arange(inside + 1, count, stride))
    )
    moved = series[stops] - series[starts]
    clock = ((times - times[0]) * (count - 1) / np.ptp(times)).astype(np.float32)[:, None]
    explained = np.square(moved) / (clock[stops] - clock[starts])
    total = (np.square(np.diff(series, axis=0)) / np.diff(clock, axis=0)).sum(axis=0)
    errors = np.maximum(total - explained, 0) / count
    share = (moved * whole).sum(axis=1) / max(np.square(whole).sum(), 1)
    best = np.lexsort((np.log(errors + _NOISE).sum(axis=1), share < _MOST_OF_THE_CHANGE))[0]
    return int(starts[best]), int(stops[best])
