"""The division of a row of shots into the most coherent scenes, by dynamic programming."""

import numpy as np

from catalog.arrays import Floats, Mask

LONGEST = 400


def coherent_starts(vectors: Floats, weights: Floats, penalties: Floats) -> Mask:
    """Where scenes start, so that their scatter plus the penalty of each start is least."""
    count = len(vectors)
    sums = np.vstack([np.zeros(vectors.shape[1]), np.cumsum(vectors * weights[:, None], axis=0)])
    mass = np.append(0, np.cumsum(weights))
    least = np.zeros(count + 1)
    opened = np.zeros(count + 1, np.intp)
    for end in range(1, count + 1):
        starts = np.arange(max(end - LONGEST, 0), end)
        totals = sums[end] - sums[starts]
        held = mass[end] - mass[starts]
        costs = least[starts] + penalties[starts] + held - (totals * totals).sum(axis=1) / held
        least[end], opened[end] = costs.min(), starts[costs.argmin()]
    flags = np.zeros(count, np.bool_)
    while count:
        count = opened[count]
        flags[count] = True
    return flags
