"""Source files: which ones to mine, what they hold, and whether they have changed."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from catalog.errors import InvalidInput
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location, ObjectPath, display_name
from catalog.vocabulary import Progress, ignore_progress
from catalog.words import SUBTITLE_SUFFIXES

MAX_PATH_BYTES = 2600  # PostgreSQL indexes no more
_CHUNK_BYTES = 8 << 20

# What lies beside videos in a folder. Anything else is tried, so no video is passed over unsaid.
_COMPANIONS = SUBTITLE_SUFFIXES.union(
    (".bmp", ".heic", ".jpeg", ".jpg", ".png", ".psd", ".svg", ".thm", ".tif", ".tiff", ".webp"),
    (".aac", ".flac", ".m4a", ".mp3", ".wav"),
    (".csv", ".htm", ".html", ".json", ".jsonl", ".log", ".md", ".nfo", ".pdf", ".rtf", ".txt"),
    (".doc", ".docx", ".odp", ".ods", ".odt", ".ppt", ".pptx", ".xls", ".xlsx"),
    (".db", ".ini", ".lnk", ".md5", ".sha256", ".tsv", ".url", ".xml", ".xmp", ".yaml", ".yml"),
    (".crdownload", ".filepart", ".part", ".partial", ".tmp"),  # unfinished downloads
)


def files_to_mine(paths: Iterable[Location]) -> Iterator[Location]:
    """Each file named, and those in each folder but for hidden files and companions."""
    for path in paths:
        if (storage := storage_of(path)).is_folder(path):
            yield from (found for found in storage.walk(path) if not is_companion(found))
        else:
            yield path


def is_companion(path: Location) -> bool:
    return path.suffix.lower() in _COMPANIONS


def file_state(path: Location) -> str:
    """Changes whenever the content may have."""
    if len(bytes(path)) > MAX_PATH_BYTES:
        raise InvalidInput(f"{display_name(path)}: its path has over {MAX_PATH_BYTES:,} bytes")
    return storage_of(path).state(path)


def state_if_there(path: Location) -> str | None:
    """A store that does not answer raises, since that is not to say that the file is gone."""
    with suppress(OSError, InvalidInput):
        return file_state(path)
    return None


def listed_state(path: Location) -> str | None:
    """Of what a walk gave, at no further request."""
    return path.state if isinstance(path, ObjectPath) and path.state else state_if_there(path)


def size_in(state: str) -> str:
    return state.partition(":")[0]


def chunks_of(path: Location) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _CHUNK_BYTES), b"")


def content_hash(path: Location, progress: Progress = ignore_progress) -> str:
    digest = hashlib.sha256()
    for chunk in chunks_of(path):
        digest.update(chunk)
        progress(0)  # a sign of life: reading a large object shows no other
    return digest.hexdigest()
