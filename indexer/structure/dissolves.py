"""Dissolves: frames that are mixtures of the pictures before and after."""

import cv2
import numpy as np

from catalog.arrays import Floats, Mask, unit_rows
from indexer.structure.novelty import changed_in_place, colour_distance, novelty
from indexer.structure.signatures import Signatures
from indexer.structure.spans import ONE_STROKE, Spans
from indexer.structure.transition import Transition

_FULL_DIP = 0.45  # an even mixture of unrelated pictures keeps about half of their detail
_MOST_DOUBT = 1.15
_LEAST_NOVELTY = 0.45
_LEAST_EVIDENCE = 0.75
_CHANGED = 6  # levels


def find_dissolves(signatures: Signatures, spans: Spans, taken: Mask) -> list[Transition]:
    """Dissolves among the `spans`, clear of the frames that other transitions have `taken`."""
    detail = signatures.detail + 1
    dip = 2 * detail[(spans.first + spans.last) // 2] / (detail[spans.first] + detail[spans.last])
    doubt = spans.bend + np.maximum(dip, _FULL_DIP)
    taken, tried, found = taken.copy(), np.zeros_like(taken), []
    for row in np.argsort(doubt, kind="stable")[: np.count_nonzero(doubt < _MOST_DOUBT)]:
        first, last = int(spans.first[row]), int(spans.last[row])
        if taken[first + 1 : last].any() or tried[first : last + 1].mean() > 0.7:
            continue
        tried[first : last + 1] = True
        if _evidence(signatures, first, last, float(doubt[row])) > _LEAST_EVIDENCE:
            dissolve = _extent(signatures, first, last, taken)
            taken[dissolve.start : dissolve.stop] = True
            found.append(dissolve)
    return found


def _evidence(signatures: Signatures, first: int, last: int, doubt: float) -> float:
    """High when nearly all of the picture is replaced, in place, by one of other colours."""
    cover = _cover(signatures, first, last)
    if cover < 0.4 or (new := novelty(signatures, first, last)) < _LEAST_NOVELTY:
        return 0.0
    in_place = changed_in_place(signatures, first, last)
    recoloured = colour_distance(signatures, first, last)
    return new + 0.5 * in_place + 0.3 * min(recoloured, 0.7) + 0.4 * cover - doubt


def _cover(signatures: Signatures, first: int, last: int) -> float:
    """The share of the picture that changes, black borders apart."""
    one, other = signatures.coarse[first], signatures.coarse[last]
    lit = np.maximum(one, other)[..., 0] > 20
    inside = lit.any(axis=1)[:, None] & lit.any(axis=0)
    changed = cv2.absdiff(one, other).max(axis=2) > _CHANGED
    return float((changed & inside).sum() / max(inside.sum(), 1))


def _extent(signatures: Signatures, first: int, last: int, taken: Mask) -> Transition:
    """The ramp that best fits how the picture's regions change, with a margin."""
    change = np.abs(signatures.vectors[last] - signatures.vectors[first]).mean()
    barriers = np.flatnonzero(taken | (signatures.steps > ONE_STROKE * change))
    reach = max(6, (last - first) * 3 // 4)
    low = max(first - reach, barriers[barriers <= first].max(initial=0))
    high = min(last + reach + 1, barriers[barriers > last].min(initial=len(signatures)))
    regions = signatures.vectors[low:high].reshape(-1, 6, 3, 8, 4, 3).mean(axis=(2, 4))
    start, stop = _fit_ramp(regions.reshape(high - low, -1), (first + last) // 2 - low)
    length = stop - start
    return Transition(
        int(max(low + 1, low + start - length // 6)),
        int(min(high - 1, low + stop + 1 + length // 16)),
    )


def _fit_ramp(series: Floats, inside: int) -> tuple[int, int]:
    """The last frame before and the first after a linear change that includes frame `inside`.

    Summing the logarithms of the errors lets the columns that motion disturbs least decide.
    """
    count = len(series)
    stride = 1 + count // 100
    starts, stops = (
        grid.ravel()
        for grid in np.meshgrid(np.arange(0, inside, stride), np.arange(inside + 1, count, stride))
    )
    ramps = np.clip((np.arange(count) - starts[:, None]) / (stops - starts)[:, None], 0, 1)
    ramps = unit_rows((ramps - ramps.mean(axis=1, keepdims=True)).astype(np.float32))
    series = series - series.mean(axis=0)
    errors = np.square(series).sum(axis=0) - np.square(ramps @ series)
    best = np.log(np.maximum(errors, 0) / count + 0.05).sum(axis=1).argmin()
    return int(starts[best]), int(stops[best])
