"""How many requests one user may make of one server."""

import threading
from collections.abc import Callable
from time import monotonic

from catalog.errors import LimitExceeded

_BURST_SECONDS = 2.0


class RateLimit:
    """The generic cell rate algorithm: a user may spend up to two seconds' allowance ahead."""

    def __init__(self, per_second: int, clock: Callable[[], float] = monotonic) -> None:
        self._per_second = per_second
        self._clock = clock
        self._spent_until: dict[str, float] = {}
        self._lock = threading.Lock()

    def spend(self, user: str, requests: int = 1) -> None:
        """A batch larger than what is left goes through, and later requests wait for it."""
        with self._lock:
            now = self._clock()
            spent_until = max(self._spent_until.get(user, now), now)
            if spent_until - now >= _BURST_SECONDS:
                raise LimitExceeded(
                    f"a user may make {self._per_second:,} requests a second; try again shortly"
                )
            self._spent_until[user] = spent_until + requests / self._per_second
