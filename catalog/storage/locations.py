"""Naming a file or a folder: by a path, or by an `s3://` address."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, Literal, TypeAlias, cast
from unicodedata import normalize

from catalog.errors import InvalidInput
from catalog.storage import s3
from catalog.storage.ranges import RangeReader, Version

SCHEME = "s3://"

_MAX_KEY_BYTES = 1024
_BUCKET = re.compile(r"[A-Za-z0-9._-]{3,255}")
# Where file systems and file servers keep deleted files, old versions and previews.
_SYSTEM_FOLDERS = {
    *("lost+found", "$recycle.bin", "system volume information", "__macosx"),
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "~snapshot"),
}


@dataclass(frozen=True, order=True, slots=True)
class ObjectPath:
    """As much of `Path` as readers use. A key is never normalised: `a//b` is not `a/b`."""

    address: str
    state: str = field(default="", compare=False, repr=False)  # if given, reads hold to it

    def __str__(self) -> str:
        return self.address

    def __bytes__(self) -> bytes:
        return self.address.encode()

    def __truediv__(self, name: str) -> "ObjectPath":
        return ObjectPath(f"{self.address}/{name}")

    @property
    def bucket(self) -> str:
        return self.address.removeprefix(SCHEME).partition("/")[0]

    @property
    def key(self) -> str:
        return self.address.removeprefix(SCHEME).partition("/")[2]

    @property
    def parent(self) -> "ObjectPath":
        return ObjectPath(self.address.rpartition("/")[0])

    @property
    def name(self) -> str:
        return self.address.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    def open(self, _mode: Literal["rb"], buffering: int = -1) -> BinaryIO:
        return cast(BinaryIO, RangeReader(self.version()))

    def version(self) -> Version:
        size, _, etag = (self.state or self.present_state()).partition(":")
        return Version(self.bucket, self.key, int(size), etag)

    def present_state(self) -> str:
        found = s3.head(self.bucket, self.key)
        return object_state(found["ContentLength"], found)


Location: TypeAlias = Path | ObjectPath


def object_state(size: int, described: dict[str, Any]) -> str:
    """The same from a listing as from HEAD. Their times differ in precision, so it has none."""
    if not (etag := described.get("ETag", "").strip('"')):
        raise s3.StoreRefusal("the object store gives no ETag, so a change would go unnoticed")
    return f"{size}:{etag}"


def parse_location(text: str) -> Location:
    """As a person gives it."""
    if not text.lower().startswith(SCHEME):
        return Path(text)
    path = ObjectPath(SCHEME + text[len(SCHEME) :].removesuffix("/"))
    if not _BUCKET.fullmatch(path.bucket):
        raise InvalidInput(f'"{text[:200]}" names no bucket. Write it as s3://bucket/prefix.')
    if path.key.encode(errors="replace").decode() != path.key or (
        len(path.key.encode()) > _MAX_KEY_BYTES
    ):
        raise InvalidInput(f"a key in a bucket is UTF-8, of at most {_MAX_KEY_BYTES:,} bytes")
    return path


def stored_location(value: bytes) -> Location:
    """The inverse of `bytes(location)`."""
    value = bytes(value)
    is_object = value.startswith(SCHEME.encode())
    return ObjectPath(value.decode()) if is_object else Path(os.fsdecode(value))


def names_below(path: Location, folder: Location) -> list[str] | None:
    """The names that lead from the folder to the path. None if it does not lie there."""
    text, top = f"{path}/", f"{str(folder).removesuffix('/')}/"
    return text[len(top) :].split("/")[:-1] if text.startswith(top) else None


def display_name(path: Location) -> str:
    return readable(path.name)


def readable(name: str) -> str:
    """A file's name need not be UTF-8, and a key may hold what PostgreSQL's text cannot."""
    text = name.encode(errors="surrogateescape").decode(errors="replace")
    return normalize("NFC", text.replace("\0", "\ufffd"))


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS
