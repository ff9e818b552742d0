"""Files that are written under another name, and count only once they are whole."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

DRAFT_PREFIX = ".partial-"
ABANDONED_SECONDS = 24 * 3600


def draft_folder(parent: Path) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix=DRAFT_PREFIX, dir=parent)


def remove_abandoned(parent: Path) -> None:
    """The draft folders of processes that were killed. Another may be writing a recent one."""
    for folder in parent.glob(f"{DRAFT_PREFIX}*"):
        with suppress(OSError):
            written = max(path.stat().st_mtime for path in (folder, *folder.rglob("*")))
            if time.time() - written > ABANDONED_SECONDS:
                shutil.rmtree(folder)


def sync(path: Path) -> None:
    """Wait until a file, or the list of a folder, is on disk."""
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
