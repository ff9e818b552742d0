"""One version of an object as a seekable file, read by ranges in bounded memory."""

import io
import threading
from collections import OrderedDict
from contextlib import closing, suppress
from typing import Any, NamedTuple

from catalog.storage import s3

_BLOCK = 256 << 10  # bytes
_MOST_PER_REQUEST = 32  # blocks
_MOST_KEPT = 256  # blocks, in a process
_TRIES = 3  # of a body that breaks off; boto3 retries only up to the headers


class Version(NamedTuple):
    bucket: str
    key: str
    size: int
    etag: str  # without its quotes. It is opaque: only some are MD5 digests


# A file's index is read whenever it is opened, and a segment's sound lies among its pictures.
_recent = OrderedDict[tuple[Version, int], bytes]()
_guard = threading.Lock()


class RangeReader(io.RawIOBase):
    """It asks for ever more at once while it is read in order."""

    def __init__(self, version: Version) -> None:
        self._version, self._position = version, 0
        self._fetched: dict[int, bytes] = {}  # by the last request; others may empty `_recent`
        self._ahead = 1

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._version.size)[whence])
        return self._position

    def read(self, size: int = -1) -> bytes:
        """All that is asked for, up to the end of the object."""
        start, whole = self._position, self._version.size
        end = whole if size < 0 else min(start + size, whole)
        if end <= start:
            return b""
        first, last = start // _BLOCK, (end - 1) // _BLOCK
        data = b"".join(
            self._block(index, last)[max(start - index * _BLOCK, 0) : end - index * _BLOCK]
            for index in range(first, last + 1)
        )
        self._position = end
        return data

    def _block(self, index: int, last_wanted: int) -> bytes:
        if block := self._fetched.get(index) or _recall(self._version, index):
            return block
        is_in_order = index - 1 in self._fetched
        self._ahead = min(2 * self._ahead, _MOST_PER_REQUEST) if is_in_order else 1
        count = min(max(last_wanted + 1 - index, self._ahead), _MOST_PER_REQUEST)
        start = index * _BLOCK
        data = read_range(self._version, start, min(start + count * _BLOCK, self._version.size))
        starts = range(0, len(data), _BLOCK)
        self._fetched = {index + at // _BLOCK: data[at : at + _BLOCK] for at in starts}
        _remember(self._version, self._fetched)
        return self._fetched[index]


def read_range(version: Version, start: int, end: int) -> bytes:
    """Of that version, or else `Replaced`."""
    for _ in range(_TRIES - 1):
        response = _ask(version, start, end)
        with suppress(s3.StoreAway):
            return _body(version, response, start, end)
    return _body(version, _ask(version, start, end), start, end)


def forget_blocks() -> None:
    with _guard:
        _recent.clear()


def _ask(version: Version, start: int, end: int) -> dict[str, Any]:
    wanted = {"Range": f"bytes={start}-{end - 1}", "IfMatch": f'"{version.etag}"'}
    try:
        return s3.request("get_object", version.bucket, Key=version.key, **wanted)
    except FileNotFoundError as error:
        raise s3.Replaced(error.filename) from error


def _body(version: Version, response: dict[str, Any], start: int, end: int) -> bytes:
    """Nothing rests on a store's heeding the request's headers."""
    with closing(response["Body"]) as body, s3.explained(version.bucket, version.key):
        if response.get("ETag", "").strip('"') != version.etag:
            raise s3.Replaced(version.key.rpartition("/")[2])
        sent = response.get("ContentRange") or f"bytes 0-{version.size - 1}/{version.size}"
        if sent != f"bytes {start}-{end - 1}/{version.size}":
            raise s3.StoreRefusal("the object store does not answer with the range asked for")
        data: bytes = body.read()
    if len(data) != end - start:
        raise s3.StoreAway("the object store's answer broke off")
    return data


def _recall(version: Version, index: int) -> bytes | None:
    with _guard:
        if block := _recent.get((version, index)):
            _recent.move_to_end((version, index))
        return block


def _remember(version: Version, blocks: dict[int, bytes]) -> None:
    with _guard:
        _recent.update(((version, index), block) for index, block in blocks.items())
        while len(_recent) > _MOST_KEPT:
            _recent.popitem(last=False)
