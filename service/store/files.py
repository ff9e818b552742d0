"""Source files: which ones to mine, what they hold, and whether they have changed."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from catalog.errors import InvalidInput
from catalog.settings import Settings
from catalog.storage.interface import storage_of
from catalog.storage.locations import (
    Location,
    ObjectPath,
    display_name,
    names_below,
    parse_location,
)
from catalog.vocabulary import Progress, ignore_progress
from catalog.words import SUBTITLE_SUFFIXES

MAX_PATH_BYTES = 2600  # PostgreSQL indexes no more
UPLOADS, PROXIES, RECORDINGS = "uploads", "proxies", "recordings"  # the library's own folders

_CHUNK_BYTES = 8 << 20
_CONTENT_HASH = re.compile("[0-9a-f]{64}")

# What lies beside videos in a folder. Anything else is tried, so no video is passed over unsaid.
_COMPANIONS = SUBTITLE_SUFFIXES.union(
    (".bmp", ".heic", ".jpeg", ".jpg", ".png", ".psd", ".svg", ".thm", ".tif", ".tiff", ".webp"),
    (".aac", ".flac", ".m4a", ".mp3", ".wav"),
    (".csv", ".htm", ".html", ".json", ".jsonl", ".log", ".md", ".nfo", ".pdf", ".rtf", ".txt"),
    (".doc", ".docx", ".odp", ".ods", ".odt", ".ppt", ".pptx", ".xls", ".xlsx"),
    (".db", ".ini", ".lnk", ".md5", ".sha256", ".tsv", ".url", ".xml", ".xmp", ".yaml", ".yml"),
    (".crdownload", ".filepart", ".part", ".partial", ".tmp"),  # unfinished downloads
)


def video_locations(texts: Iterable[str], settings: Settings) -> list[Location]:
    """Of the files and folders that someone names. An upload must not be mined as one of them."""
    named = list(map(parse_location, texts))
    own = [settings.storage / name for name in (UPLOADS, PROXIES, RECORDINGS) if settings.storage]
    for path, folder in product(named, own):
        if (names_below(folder, path), names_below(path, folder)) != (None, None):
            raise InvalidInput(
                f"{path} holds the library's own uploads and proxies. Give the videos and "
                "SHOTBASE_STORAGE a prefix each."
            )
    return named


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


def is_content_hash(name: str) -> bool:
    """The library touches only what is so named, since a bucket may hold other things too."""
    return _CONTENT_HASH.fullmatch(name) is not None
