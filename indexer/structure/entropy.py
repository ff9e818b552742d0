"""The "fast entropy" threshold that ClassMiner cites, as a maximum-entropy threshold."""

import numpy as np

from catalog.arrays import Floats, Ints

FEWEST_FOR_HISTOGRAM = 8
MOST_BINS = 256
UNIFORM_RANGE = 1e-6


def entropy_threshold(values: Floats) -> float:
    """The level that parts `values` into the two classes with the largest summed entropy.

    Compare with `values > threshold`. Uniform values are one class, and none lies above the
    threshold. Values too few for a histogram are parted at their widest gap.
    """
    ordered = np.sort(values, axis=None).astype(np.float64)
    if len(ordered) == 0:
        return np.inf
    if ordered[-1] - ordered[0] <= UNIFORM_RANGE:
        return float(ordered[-1])
    if len(ordered) < FEWEST_FOR_HISTOGRAM:
        below = int(np.diff(ordered).argmax()) + 1
    else:
        counts, _ = np.histogram(ordered, min(MOST_BINS, int(2 * np.sqrt(len(ordered)))))
        counts = counts[counts > 0]
        summed = _entropy_of_prefixes(counts)[:-1] + _entropy_of_prefixes(counts[::-1])[-2::-1]
        below = int(counts[: summed.argmax() + 1].sum())
    return float(ordered[below - 1] + ordered[below]) / 2


def _entropy_of_prefixes(counts: Ints) -> Floats:
    totals = np.cumsum(counts)
    entropies: Floats = np.log(totals) - np.cumsum(counts * np.log(counts)) / totals
    return entropies
