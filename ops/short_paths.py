"""A socket's path may hold only about 100 bytes, and the data folder's may be longer."""

import os
from pathlib import Path

_handles: dict[tuple[int, int], int] = {}  # by device and inode


def short_path(folder: Path) -> Path:
    """Leads this account to the folder, for as long as this process lives."""
    status = folder.stat()
    identity = status.st_dev, status.st_ino
    if identity not in _handles:
        _handles[identity] = os.open(folder, os.O_PATH)
    return Path("/proc/self/fd").resolve() / str(_handles[identity])
