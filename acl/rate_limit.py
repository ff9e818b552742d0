"""How many requests one user may make of one server."""

import os
import secrets
import threading
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b
from mmap import mmap
from time import monotonic

from catalog.errors import LimitExceeded
from catalog.settings import Shared

_BURST_SECONDS = 2.0
_SLOTS = 1 << 20  # so that two busy users hardly ever share one
_BYTES = 8 * _SLOTS


class RateLimit:
    """The generic cell rate algorithm: a user may spend up to two seconds' allowance ahead.

    A server's processes share the allowances. They take no lock between them, so
    two requests in the same microsecond may count as one.
    """

    def __init__(
        self, per_second: int, shared: Shared | None = None, clock: Callable[[], float] = monotonic
    ) -> None:
        self._per_second = per_second
        self._clock = clock
        self._spent_until = memoryview(_mapped(shared)).cast("d")
        self._key = shared.folder.name.encode()[-32:] if shared else secrets.token_bytes()
        self._lock = threading.Lock()

    def spend(self, user: str, requests: int = 1) -> None:
        """A batch larger than what is left goes through, and later requests wait for it."""
        slot = _slot(self._key, user)
        with self._lock:
            now = self._clock()
            spent_until = max(self._spent_until[slot], now)
            if spent_until - now >= _BURST_SECONDS:
                raise LimitExceeded(
                    f"a user may make {self._per_second:,} requests a second; try again shortly"
                )
            self._spent_until[slot] = spent_until + requests / self._per_second


@lru_cache(4096)
def _slot(key: bytes, user: str) -> int:
    """Keyed, so that nobody can choose a name that spends another's allowance."""
    return int.from_bytes(blake2b(user.encode(), digest_size=4, key=key).digest()) % _SLOTS


def _mapped(shared: Shared | None) -> mmap:
    if shared:
        os.posix_fallocate(shared.memory, 0, _BYTES)  # or a write could find no room
    return mmap(shared.memory if shared else -1, _BYTES)
