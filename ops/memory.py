"""Keeping the memory of a process that runs for months as small as what it uses."""

import ctypes
import gc
import os
import platform
import threading
import time

_TIDY_SECONDS = 10
_REST_PER_TIDYING = 1000  # requests wait for it, so it takes at most a thousandth of the time
_M_ARENA_MAX = -8  # from glibc's malloc.h
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_arenas() -> None:
    """Call it before threads start.

    glibc spreads threads over eight arenas a core, and each keeps the pages of its busiest moment.
    One a core is enough: the models and decoders run without the GIL, but on no more cores.
    """
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, max(2, len(os.sched_getaffinity(0))))


def keep_memory_tidy() -> None:
    """Call it once start-up is over.

    A failed request leaves a reference cycle that holds its state of the whole library. Python
    makes a full collection only when objects have grown by a quarter, however large they are.
    """
    gc.collect()
    gc.freeze()  # the modules, which are most objects, so that later collections are short
    threading.Thread(target=_keep_tidying, name="memory", daemon=True).start()


def _keep_tidying() -> None:
    took = 0.0
    while True:
        time.sleep(max(_TIDY_SECONDS, _REST_PER_TIDYING * took))
        start = time.thread_time()
        gc.collect()
        if _GLIBC:
            _GLIBC.malloc_trim(0)
        took = time.thread_time() - start
