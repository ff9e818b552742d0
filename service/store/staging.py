"""A file that is written in parts, by any process, and takes its place only once it is whole."""

import hashlib
import os
import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from catalog import ids
from catalog.errors import Refused, Unavailable
from catalog.storage import bucket, s3
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location, ObjectPath
from service.store.drafts import ABANDONED_SECONDS, DRAFT_PREFIX, remove_abandoned, sync
from service.store.files import chunks_of, is_content_hash

# S3 joins at most 10,000 parts, each but the last of 5 MiB or more.
_MOST_PARTS = 10_000
_LEAST_PART_BYTES = 8 << 20
_COPIES_AT_ONCE = 8


class PartsLost(Refused):
    def __init__(self) -> None:
        super().__init__("the earlier parts of the upload are gone; send it again")


def part_bytes(size: int) -> int:
    """The length of every part but the last, of a file of at most this size."""
    return max(_LEAST_PART_BYTES, -(-size // _MOST_PARTS))


class Draft(ABC):
    folder: Location  # hidden, and its own

    @abstractmethod
    def check_room(self, size: int) -> None: ...

    @abstractmethod
    def write(self, offset: int, part: bytes) -> None:
        """Durably. Parts come in order, and the latest may come again."""

    @abstractmethod
    def files(self) -> list[Location]:
        """Those that hold the parts, in order."""

    @abstractmethod
    def publish(self, target: Location) -> None:
        """What `fill` or `content_hash` hashed, within the folder that the draft was made in."""

    def discard(self) -> None:
        with suppress(s3.StoreFailure):  # it will be found abandoned
            storage_of(self.folder).remove(self.folder)

    def fill(self, chunks: Iterable[bytes], most: int) -> str:
        """With `most` bytes or fewer. Returns the content hash."""
        digest, length, offset, waiting = hashlib.sha256(), part_bytes(most), 0, bytearray()
        for chunk in chunks:
            digest.update(chunk)
            waiting += chunk
            while len(waiting) > length:
                self.write(offset, bytes(waiting[:length]))
                del waiting[:length]
                offset += length
        self.write(offset, bytes(waiting))
        return digest.hexdigest()

    def content_hash(self, size: int) -> str:
        """Of what is stored, which must have this size."""
        digest = hashlib.sha256()
        for file in self.files():
            for chunk in chunks_of(file):
                digest.update(chunk)
                size -= len(chunk)
        if size:
            raise PartsLost
        return digest.hexdigest()


def draft_in(folder: Location, draft_id: int) -> Draft:
    own = folder / f"{DRAFT_PREFIX}{ids.format_id(draft_id)}"
    return _OnDisk(own) if isinstance(own, Path) else _InBucket(own)


@contextmanager
def passing_draft(folder: Location) -> Iterator[Draft]:
    draft = draft_in(folder, ids.random_id())
    try:
        yield draft
    finally:
        draft.discard()


def discard_abandoned(folder: Location) -> None:
    """The drafts that nobody has added to for a day."""
    if isinstance(folder, Path):
        return remove_abandoned(folder)
    limit, prefix = time.time() - ABANDONED_SECONDS, bucket.prefix_of(folder)
    latest: dict[ObjectPath, float] = {}
    for part, written in bucket.objects(folder.bucket, prefix + DRAFT_PREFIX):
        latest[part.parent] = max(written, latest.get(part.parent, 0))
    for draft, written in latest.items():
        if written < limit:
            bucket.remove(draft)
    # Those of servers that died while joining. Any past the first page get their turn later.
    ask = partial(s3.request, bucket=folder.bucket)
    for begun in ask("list_multipart_uploads", Prefix=prefix).get("Uploads", ()):
        is_ours = is_content_hash(begun["Key"].removeprefix(prefix).partition("/")[0])
        if is_ours and "Initiated" in begun and begun["Initiated"].timestamp() < limit:
            ask("abort_multipart_upload", Key=begun["Key"], UploadId=begun["UploadId"])
    return None


class _OnDisk(Draft):
    """One file that grows."""

    folder: Path

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / "draft"

    def check_room(self, size: int) -> None:
        self.folder.parent.mkdir(mode=0o700, exist_ok=True)
        if size > (free := shutil.disk_usage(self.folder.parent).free):
            raise Unavailable(
                f"the upload has {size:,} bytes, and the data folder's disk has room for {free:,}"
            )

    def write(self, offset: int, part: bytes) -> None:
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, exist_ok=True)
        with self._file.open("ab") as file:
            if file.tell() < offset:
                raise PartsLost
            file.truncate(offset)
            file.write(part)
            file.flush()
            os.fsync(file)

    def files(self) -> list[Location]:
        return [self._file] if self._file.exists() else []

    def publish(self, target: Location) -> None:
        assert isinstance(target, Path)
        target.parent.mkdir(exist_ok=True)
        self._file.rename(target)
        for folder in target.parents[:2]:
            sync(folder)


class _InBucket(Draft):
    """An object for each part, since S3's own parts cannot be read, and so not hashed."""

    folder: ObjectPath

    def __init__(self, folder: ObjectPath) -> None:
        self.folder = folder
        self._parts: list[ObjectPath] = []  # pinned, as they were written or read

    def check_room(self, size: int) -> None:
        """A bucket does not say."""

    def write(self, offset: int, part: bytes) -> None:
        self._parts.append(bucket.put(self.folder / f"{offset:015}", part))

    def files(self) -> list[Location]:
        self._parts = bucket.children(self.folder)
        return list(self._parts)

    def publish(self, target: Location) -> None:
        """The store joins the parts itself, and refuses one that has been replaced."""
        assert isinstance(target, ObjectPath)
        ask = partial(s3.request, bucket=target.bucket, Key=target.key)
        parts: list[dict[str, Any]] = [
            {"CopySource": {"Bucket": p.bucket, "Key": p.key}, "CopySourceIfMatch": f'"{p.etag}"'}
            for p in map(ObjectPath.version, self._parts)
        ]
        if len(parts) == 1:
            ask("copy_object", **parts[0])
            return
        ask = partial(ask, UploadId=ask("create_multipart_upload")["UploadId"])

        def copy(number: int, part: dict[str, Any]) -> dict[str, Any]:
            copied = ask("upload_part_copy", PartNumber=number, **part)
            return {"PartNumber": number, "ETag": copied["CopyPartResult"]["ETag"]}

        try:
            with ThreadPoolExecutor(_COPIES_AT_ONCE) as pool:
                copies = list(pool.map(copy, range(1, len(parts) + 1), parts))
            ask("complete_multipart_upload", MultipartUpload={"Parts": copies})
        except BaseException:
            with suppress(s3.StoreFailure):
                ask("abort_multipart_upload")
            raise
