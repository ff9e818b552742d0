"""Whether a server should be sent requests."""

import threading

from catalog.database import OUTAGES
from service.library import Library

_PROBING = threading.Semaphore(2)  # anyone may ask, and each reader takes a connection


def is_ready(library: Library, stopping: threading.Event) -> bool:
    """By the read with which every request begins."""
    if stopping.is_set():
        return False
    try:
        with _PROBING:
            library.revision.read()
    except OUTAGES:
        return False
    return True
