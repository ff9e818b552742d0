"""Telling which folder is full. A failed write does not say."""

import errno
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from catalog.settings import Settings

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_POSTGRES_DISK_FULL = "53100"
_NEARLY_FULL = 64 << 20  # bytes; the writer may have removed its draft


def full_disk(error: BaseException, settings: Settings, *, with_path: bool = True) -> str:
    """What to say of an error that comes of a full disk; empty for any other."""
    if getattr(getattr(error, "orig", error), "pgcode", None) == _POSTGRES_DISK_FULL:
        if settings.database_url:
            return "the database server's disk is full"
        kind, folder = "the data folder", settings.data
    elif isinstance(error, OSError) and error.errno in _NO_ROOM:
        kind, folder = _fullest(settings, error.filename)
    else:
        return ""
    return f"the disk of {kind}{f', {folder},' * with_path} is full"


def _fullest(settings: Settings, file: str | None) -> tuple[str, Path]:
    folders = {
        "the data folder": settings.data,
        "the models' folder": settings.models,
        "the temporary folder": Path(tempfile.gettempdir()),
    }
    if file:
        holding = (item for item in folders.items() if Path(file).is_relative_to(item[1]))
        return next(holding, ("another folder", Path(file).parent))
    folders["the current folder"] = Path.cwd()
    return min(folders.items(), key=lambda item: max(_free(item[1]), _NEARLY_FULL))


def _free(folder: Path) -> float:
    with suppress(OSError):
        return shutil.disk_usage(folder).free
    return float("inf")
