"""Where and when the kernel runs gRPC's threads. Only for Linux, where each has its own settings.

A call passes several times between the loop and gRPC's own threads. Waking a thread on another
core costs more than a descent, and so does each interruption of the loop for a single event.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def starting_threads(core: int | None) -> Iterator[None]:
    """Those that start inside take their turn without interrupting others.

    They and this thread stay on the `core`, if one is given.
    """
    with suppress(OSError):
        if core is not None:
            os.sched_setaffinity(0, {core})
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    try:
        yield
    finally:
        with suppress(OSError):
            _take_usual_policy()


def run_as_usual() -> None:
    """For a thread that the loop has started, and that has inherited its settings."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(0, os.sched_getaffinity(os.getpid()))
            _take_usual_policy()


def _take_usual_policy() -> None:
    main = os.getpid()
    os.sched_setscheduler(0, os.sched_getscheduler(main), os.sched_getparam(main))
