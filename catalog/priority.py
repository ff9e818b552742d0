"""Threads for long computations, which short requests go before."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

SOMEONE_WAITS = 5  # a niceness: behind short requests, and ahead of mining


def yielding_threads(count: int | None, name: str, niceness: int) -> ThreadPoolExecutor:
    """The threads that codecs and models start from these inherit their priority."""
    return ThreadPoolExecutor(count, name, _give_way, (niceness,))


def _give_way(niceness: int) -> None:
    if sys.platform == "linux":  # elsewhere a priority is the whole process's
        with suppress(OSError):
            os.nice(niceness)
