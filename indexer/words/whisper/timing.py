"""When each token is said, from where in the sound the decoder attended as it chose the token."""

import numpy as np

from catalog.arrays import Floats

_FRAMES_A_SECOND = 50
_LAST_TOKENS = 3
_AFTER_THE_LAST = 50  # frames


def token_starts(attention: Floats, seconds: float) -> Floats:
    """In seconds, for `attention` (tokens, heads, frames). The last token is what ends the text."""
    attention = attention[..., : max(round(seconds * _FRAMES_A_SECOND), 1)]
    attention = attention / (attention.sum(axis=2, keepdims=True) + 1e-12)
    # A text may stop short of the sound, and must not be stretched over the rest.
    peaks = attention[-_LAST_TOKENS - 1 :].mean(axis=1).argmax(axis=1)
    attention = attention[..., : int(np.sort(peaks)[-2:][0]) + _AFTER_THE_LAST]
    unusual = (attention - attention.mean(axis=0)) / (attention.std(axis=0) + 1e-12)
    return np.asarray(best_division(unusual.mean(axis=1)), np.float64) / _FRAMES_A_SECOND


def best_division(fit: Floats) -> list[int]:
    """The first column of each row, when rows take the columns in order, for the greatest sum."""
    sums = np.pad(fit.cumsum(axis=1, dtype=np.float64), ((0, 0), (1, 0)))
    best, entries = sums[0], []
    for row in sums[1:]:
        entries.append(best - row)
        best = row + np.maximum.accumulate(entries[-1])
    starts = [fit.shape[1]]
    for entry in reversed(entries):
        starts.append(int(entry[: starts[-1] + 1].argmax()))
    return [0, *starts[:0:-1]]
