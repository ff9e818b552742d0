"""Source files: which ones to mine, what they hold, and whether they have changed."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from catalog.errors import InvalidInput
from catalog.words import SUBTITLE_SUFFIXES

MAX_PATH_BYTES = 2600  # PostgreSQL indexes no more

# What lies beside videos in a folder. Anything else is tried, so no video is passed over unsaid.
_COMPANIONS = SUBTITLE_SUFFIXES.union(
    (".bmp", ".heic", ".jpeg", ".jpg", ".png", ".psd", ".svg", ".thm", ".tif", ".tiff", ".webp"),
    (".aac", ".flac", ".m4a", ".mp3", ".wav"),
    (".csv", ".htm", ".html", ".json", ".jsonl", ".log", ".md", ".nfo", ".pdf", ".rtf", ".txt"),
    (".doc", ".docx", ".odp", ".ods", ".odt", ".ppt", ".pptx", ".xls", ".xlsx"),
    (".db", ".ini", ".lnk", ".md5", ".sha256", ".tsv", ".url", ".xml", ".xmp", ".yaml", ".yml"),
    (".crdownload", ".filepart", ".part", ".partial", ".tmp"),  # unfinished downloads
)
# Where file systems and file servers keep deleted files, old versions and previews.
_SYSTEM_FOLDERS = {
    *("lost+found", "$recycle.bin", "system volume information", "__macosx"),
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "~snapshot"),
}


def files_to_mine(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file named, and those in each folder but for hidden files and companions."""
    for path in paths:
        if path.is_dir():
            yield from (found for found in files_within(path) if not is_companion(found))
        else:
            yield path


def files_within(top: Path) -> Iterator[Path]:
    """All but hidden ones. A folder that cannot be listed is yielded, so that it is reported."""
    waiting = [top]  # os.walk recurses before Python 3.12, and so fails on deep trees
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(
                    (e for e in listing if not _is_hidden(e.name)), key=lambda e: e.name
                )
        except OSError:
            yield folder
            continue
        folders = {entry for entry in entries if _is_folder(entry)}
        yield from (folder / entry.name for entry in entries if entry not in folders)
        waiting += (folder / e.name for e in entries[::-1] if e in folders and not e.is_symlink())


def is_companion(path: Path) -> bool:
    return path.suffix.lower() in _COMPANIONS


def canonical(path: Path) -> Path:
    """Absolute. A link keeps its own name, and the subtitles beside it."""
    return path.parent.resolve() / path.name


def display_name(path: Path) -> str:
    return normalize("NFC", os.fsencode(path.name).decode(errors="replace"))


def file_state(path: Path) -> str:
    """Changes whenever the content may have. No program can set the change time back."""
    if len(os.fsencode(path)) > MAX_PATH_BYTES:
        raise InvalidInput(f"{display_name(path)}: its path has over {MAX_PATH_BYTES:,} bytes")
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInput(f"{display_name(path)}: not a file that can be read")
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def state_if_there(path: Path) -> str | None:
    with suppress(OSError, InvalidInput):
        return file_state(path)
    return None


def size_in(state: str) -> str:
    return state.partition(":")[0]


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def was_removed(path: Path) -> bool:
    """Only its folder can tell. One that is missing or empty may be a mount that is away."""
    with suppress(OSError), os.scandir(path.parent) as entries:
        has_others = any(not _is_hidden(entry.name) for entry in entries)
        try:
            path.lstat()
        except FileNotFoundError:
            return has_others
    return False


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):
        return entry.is_dir()
    return False


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS
