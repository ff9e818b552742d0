"""The division of a row of shots into its most coherent stretches, by dynamic programming."""

from collections.abc import Iterator

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from indexer.structure.similarity import blocks

LONGEST = 1024  # shots in a stretch; the bound keeps time and memory linear


def coherent_starts(vectors: Floats, weights: Floats, prices: Floats) -> Mask:
    """Where stretches start, so that their scatter plus the prices of their starts is least.

    Scatter is the weighted sum of squared distances from the stretch's mean. `vectors` is
    (shots, d) and `weights` (shots,). Each row of `prices` (k, shots) gets its own exact optimum,
    in the same row of the result.
    """
    tariffs, count = prices.shape
    entry = prices.astype(np.float64)  # gains the least cost of all that precedes each shot
    opened = np.zeros((tariffs, count), np.intp)
    for last, scatters in enumerate(_scatters(vectors, weights)):
        first = last + 1 - len(scatters)
        costs = entry[:, first : last + 1] + scatters
        opened[:, last] = first + costs.argmin(axis=1)
        entry[:, last + 1 : last + 2] += costs.min(axis=1, keepdims=True)
    return np.array([_trace_back(row) for row in opened])


def _scatters(vectors: Floats, weights: Floats) -> Iterator[Floats]:
    """For each shot, the scatter of every stretch that ends with it, the longest first."""
    mass, squares, products = np.zeros((3, len(vectors)))  # running sums, by a stretch's start
    for block in blocks(np.arange(len(vectors))):
        offset = max(0, block[0] + 1 - LONGEST)
        dots = vectors[block] @ vectors[offset : block[-1] + 1].T
        for last, row in zip(block, dots, strict=True):
            starts = slice(max(0, last + 1 - LONGEST), last + 1)
            weighted = row[starts.start - offset : starts.stop - offset] * weights[starts]
            mass[starts] += weights[last]
            squares[starts] += weighted[-1]
            products[starts] += weights[last] * (2 * weighted[::-1].cumsum()[::-1] - weighted[-1])
            yield squares[starts] - products[starts] / mass[starts]


def _trace_back(opened: Ints) -> Mask:
    starts = np.zeros(len(opened), np.bool_)
    end = len(opened)
    while end:
        end = opened[end - 1]
        starts[end] = True
    return starts
