"""Keeping the memory of a process that runs for months as small as what it uses."""

import ctypes
import gc
import platform
import threading
import time

_TIDY_SECONDS = 10
_M_ARENA_MAX = -8  # from glibc's malloc.h
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_arenas() -> None:
    """Call it before threads start.

    glibc spreads threads over eight arenas a core, and each keeps the pages of its busiest moment.
    Python runs one thread at a time, so it gains nothing from more than two.
    """
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 2)


def keep_memory_tidy() -> None:
    """Call it once start-up is over.

    A failed request leaves a reference cycle that holds its state of the whole library. Python
    makes a full collection only when objects have grown by a quarter, however large they are.
    """
    gc.collect()
    gc.freeze()  # the modules, which are most objects, so that later collections are short
    threading.Thread(target=_keep_tidying, name="memory", daemon=True).start()


def _keep_tidying() -> None:
    while True:
        time.sleep(_TIDY_SECONDS)
        gc.collect()
        if _GLIBC:
            _GLIBC.malloc_trim(0)
