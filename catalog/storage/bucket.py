"""`Storage` in an S3 bucket, where a folder is the keys that share a prefix up to a slash."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from unicodedata import normalize

from catalog.storage import s3
from catalog.storage.locations import SCHEME, ObjectPath, is_hidden, object_state
from catalog.storage.ranges import read_range

LONGEST_GAP = 2 << 20
POLL_SECONDS = 5.0  # listings are charged for

_SMALL_FOLDER = 200  # names


def canonical(path: ObjectPath) -> ObjectPath:
    return path


def resolved(folder: ObjectPath) -> ObjectPath:
    return folder


def state(path: ObjectPath) -> str:
    return path.present_state()


def pinned(path: ObjectPath, state: str) -> ObjectPath:
    return ObjectPath(path.address, state)


def state_read(path: ObjectPath) -> str:
    return path.state or state(path)


def is_folder(path: ObjectPath) -> bool:
    return not path.key or _has_keys(path.bucket, prefix_of(path))


def is_missing(path: ObjectPath) -> bool:
    if path.key:
        with suppress(FileNotFoundError):
            return not state(path)
    return not _has_keys(path.bucket, prefix_of(path))


def was_removed(path: ObjectPath) -> bool:
    """A prefix goes with its last object. But an empty bucket may be one that is being restored."""
    try:
        return not state(path)
    except FileNotFoundError:
        return _has_keys(path.bucket, "")


def is_at_rest(path: ObjectPath, seconds: float) -> bool:
    """An object appears whole."""
    return True


def walk(top: ObjectPath) -> Iterator[ObjectPath]:
    prefix = prefix_of(top)
    for path, _ in objects(top.bucket, prefix):
        if not any(map(is_hidden, path.key[len(prefix) :].split("/"))):
            yield path


def children(folder: ObjectPath) -> list[ObjectPath]:
    found: list[ObjectPath] = []
    for page in s3.listing(folder.bucket, prefix_of(folder), Delimiter="/"):
        found += (path for path, _ in _objects_in(folder.bucket, page))
        below = (entry["Prefix"][:-1] for entry in page.get("CommonPrefixes", ()))
        found += (ObjectPath(f"{SCHEME}{folder.bucket}/{key}") for key in below)
    return sorted(found)


def names_beside(path: ObjectPath) -> tuple[str, ...]:
    """A large folder is not listed for every video, but asked for the usual spellings."""
    bucket, prefix = path.bucket, path.key.removesuffix(path.name)
    pages = [next(s3.listing(bucket, prefix, Delimiter="/", MaxKeys=_SMALL_FOLDER))]
    if pages[0]["IsTruncated"]:
        base = path.name.partition(".")[0]
        cases = base, base.lower(), base.upper(), base.capitalize(), base.title()
        spellings = {base, *(normalize(form, case) for case in cases for form in ("NFC", "NFD"))}
        pages = [
            page
            for spelling in spellings
            for page in s3.listing(bucket, f"{prefix}{spelling}.", Delimiter="/")
        ]
    return tuple(sorted({found.name for page in pages for found, _ in _objects_in(bucket, page)}))


def remove(folder: ObjectPath) -> None:
    """One by one: the call for many needs a checksum on which stores disagree."""
    for path, _ in list(objects(folder.bucket, prefix_of(folder))):
        delete(path)


def check_readable(path: ObjectPath) -> None:
    """HEAD also answers for an object that is archived, or whose key may not be used."""
    read_range(path.version(), 0, 1)


def delete(path: ObjectPath) -> None:
    with suppress(FileNotFoundError):
        s3.request("delete_object", path.bucket, Key=path.key)


def put(path: ObjectPath, content: bytes) -> ObjectPath:
    """Returns it pinned."""
    written = s3.request("put_object", path.bucket, Key=path.key, Body=content)
    return pinned(path, object_state(len(content), written))


def objects(bucket: str, prefix: str) -> Iterator[tuple[ObjectPath, float]]:
    """Each pinned, with the time when it was written."""
    for page in s3.listing(bucket, prefix):
        yield from _objects_in(bucket, page)


def prefix_of(folder: ObjectPath) -> str:
    return (folder / "").key


def _objects_in(bucket: str, page: dict[str, Any]) -> Iterator[tuple[ObjectPath, float]]:
    for entry in page.get("Contents", ()):
        if not entry["Key"].endswith("/"):  # consoles mark folders so
            address, found = f"{SCHEME}{bucket}/{entry['Key']}", object_state(entry["Size"], entry)
            yield ObjectPath(address, found), entry["LastModified"].timestamp()


def _has_keys(bucket: str, prefix: str) -> bool:
    return any(page.get("Contents") for page in s3.listing(bucket, prefix, MaxKeys=1))
