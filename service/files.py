"""Source files: which ones to mine, what they hold, and whether they have changed."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from unicodedata import normalize

from catalog.errors import InvalidInput

# What lies beside videos in a folder. Anything else is tried, so no video is passed over unsaid.
_SUBTITLES = {".ass", ".srt", ".ssa", ".vtt"}
_PICTURES = {".jpeg", ".jpg", ".png", ".webp"}
_NOTES = {".csv", ".db", ".ini", ".json", ".jsonl", ".md", ".nfo", ".pdf", ".txt", ".xml", ".yaml"}
_COMPANIONS = _SUBTITLES | _PICTURES | _NOTES


def files_to_mine(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file named, and those in each folder but for hidden files and companions.

    A folder that cannot be listed is yielded itself, so that its failure is reported.
    """
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        unlisted: list[OSError] = []
        for folder, folders, names in os.walk(path, onerror=unlisted.append):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(names):
                if not name.startswith(".") and Path(name).suffix.lower() not in _COMPANIONS:
                    yield Path(folder, name)
        yield from (Path(error.filename) for error in unlisted)


def display_name(path: Path) -> str:
    return normalize("NFC", os.fsencode(path.name).decode(errors="replace"))


def file_state(path: Path) -> str:
    """Changes whenever the content may have. No program can set the change time back."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInput(f"{display_name(path)}: not a file that can be read")
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
