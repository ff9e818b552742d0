"""How long a job will still take, from how it has been progressing."""

from collections import deque
from statistics import median

_STEPS = 15
_FEWEST_STEPS = 3


class TimeLeft:
    """By the median pace of the last steps: a model that loads, or a skipped part, is no guide."""

    def __init__(self) -> None:
        self._paces: deque[float] = deque(maxlen=_STEPS)

    def after(self, seconds: float, before: float, fraction: float) -> float | None:
        """In seconds, after a step of this length and progress. None while it is too early."""
        self._paces.append(seconds / (fraction - before))
        return median(self._paces) * (1 - fraction) if len(self._paces) >= _FEWEST_STEPS else None
