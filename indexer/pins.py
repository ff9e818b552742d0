"""Which shots an administrator's pins reach: any overlap restricts, and only full cover opens."""

from collections.abc import Iterable, Mapping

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


def reached(shots: Floats, pinned: Mapping[int, list[Span]], labels: int) -> tuple[Mask, Mask]:
    """`overlapped` and `covered`, each (labels, n), given the spans pinned with each label."""
    partly, wholly = np.zeros((2, labels, len(shots)), np.bool_)
    for label, spans in pinned.items():
        partly[label], wholly[label] = overlapped(shots, spans), covered(shots, spans)
    return partly, wholly
