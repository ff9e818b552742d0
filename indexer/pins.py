"""Which shots an administrator's pins reach: any overlap restricts, and only full cover opens."""

from collections.abc import Iterable

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.vocabulary import Span


def overlapped(shots: Floats, pinned: Iterable[Span]) -> Mask:
    """For shots (n, 2) as start and end, whether some of the shot lies in a pinned span."""
    found = np.zeros(len(shots), np.bool_)
    for start, end in pinned:
        found |= (shots[:, 0] < end) & (start < shots[:, 1])
    return found


def covered(shots: Floats, pinned: Iterable[Span]) -> Mask:
    """For shots (n, 2) as start and end, whether the pinned spans together hold all of the shot."""
    reached = shots[:, 0]
    for start, end in sorted(pinned):
        reached = np.where(start <= reached, np.maximum(reached, end), reached)
    return (reached >= shots[:, 1]) & (reached > shots[:, 0])
