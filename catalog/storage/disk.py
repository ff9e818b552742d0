"""`Storage` in a file system, which may be a network mount."""

import fcntl
import os
import shutil
import signal
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from catalog.errors import InvalidInput
from catalog.storage.locations import display_name, is_hidden

LONGEST_GAP = 1 << 15
POLL_SECONDS = 1.0

_CLOCK_STEP_NS = 3 * 10**9  # a folder may change again this soon and keep its time


def canonical(path: Path) -> Path:
    return path.parent.resolve() / path.name


def resolved(folder: Path) -> Path:
    return folder.resolve()


def state(path: Path) -> str:
    """No program can set the change time back."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInput(f"{display_name(path)}: not a file that can be read")
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def pinned(path: Path, state: str) -> Path:
    """A file cannot be held to a state, so its reader checks that again afterwards."""
    return path


def state_read(path: Path) -> str:
    return state(path)


def is_folder(path: Path) -> bool:
    return path.is_dir()


def is_missing(path: Path) -> bool:
    return not os.path.lexists(path)


def was_removed(path: Path) -> bool:
    """Only its folder can tell. One that is missing or empty may be a mount that is away."""
    with suppress(OSError), os.scandir(path.parent) as entries:
        has_others = any(not is_hidden(entry.name) for entry in entries)
        try:
            path.lstat()
        except FileNotFoundError:
            return has_others
    return False


def is_at_rest(path: Path, seconds: float) -> bool:
    with suppress(OSError):
        if abs(time.time() - path.stat().st_ctime) < seconds:
            return False
    return not _is_open_for_writing(path)


def walk(top: Path) -> Iterator[Path]:
    """A folder that cannot be listed is yielded, so that it is reported."""
    waiting = [top]  # os.walk recurses before Python 3.12, and so fails on deep trees
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(
                    (e for e in listing if not is_hidden(e.name)), key=lambda e: e.name
                )
        except OSError:
            yield folder
            continue
        folders = {entry for entry in entries if _is_folder(entry)}
        yield from (folder / entry.name for entry in entries if entry not in folders)
        waiting += (folder / e.name for e in entries[::-1] if e in folders and not e.is_symlink())


def children(folder: Path) -> list[Path]:
    return sorted(folder.glob("*"))


def names_beside(path: Path) -> tuple[str, ...]:
    changed = path.parent.stat().st_mtime_ns
    is_settled = time.time_ns() - changed > _CLOCK_STEP_NS
    return (_file_names if is_settled else _file_names.__wrapped__)(path.parent, changed)


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


@lru_cache(16)
def _file_names(folder: Path, _changed: int) -> tuple[str, ...]:
    with os.scandir(folder) as entries:
        return tuple(sorted(entry.name for entry in entries if entry.is_file()))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):
        return entry.is_dir()
    return False


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. Where it cannot tell, the answer is no."""
    try:
        with path.open("rb") as file:
            # A writer that opens it just now would otherwise end this process with SIGIO.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return True
    except (OSError, AttributeError):
        pass
    return False
