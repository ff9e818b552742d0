"""Named arrays and values in a folder, checked in full before any of them is used."""

import json
import mmap
import zlib
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from catalog.errors import Unavailable
from indexer.tree.layout import aligned, round_up

_FORMAT = 1
_HEADER, _ARRAYS = "tree.json", "tree.bin"
_PAGE = 4096


class DamagedTree(Unavailable):
    """A saved tree is missing, damaged or in another format. It has to be built again."""


def write_fields(folder: Path, fields: Mapping[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    header: dict[str, Any] = {"format": _FORMAT, "values": {}, "arrays": {}}
    (folder / _ARRAYS).unlink(missing_ok=True)  # whoever has the old file mapped keeps it whole
    with (folder / _ARRAYS).open("wb") as file:
        for name, field in fields.items():
            if isinstance(field, np.ndarray):
                header["arrays"][name] = [field.shape, field.dtype.str, file.tell()]
                file.write(field.reshape(-1).view(np.uint8).data)
                file.write(bytes(round_up(file.tell() + 1, _PAGE) - file.tell()))
            else:
                header["values"][name] = field
    header["checksum"] = _checksum(header, _mapped(folder))
    (folder / _HEADER).write_text(json.dumps(header), "utf-8")


def read_fields(folder: Path, shared: Container[str]) -> dict[str, Any]:
    """The `shared` arrays stay mapped. The rest are copied, so later damage cannot reach them."""
    try:
        header, content = json.loads((folder / _HEADER).read_bytes()), _mapped(folder)
        checksum = header.pop("checksum")
        is_sound = header["format"] == _FORMAT and checksum == _checksum(header, content)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedTree(f"the index in {folder} cannot be read: {error}") from error
    if not is_sound:
        raise DamagedTree(f"the index in {folder} is damaged, or is of another version")
    fields: dict[str, Any] = header["values"]
    for name, (shape, dtype, offset) in header["arrays"].items():
        array = np.ndarray(shape, dtype, content, offset)
        fields[name] = array if name in shared else aligned(array, dtype)
    content.madvise(mmap.MADV_DONTNEED)  # the check read every page; searches bring back their own
    return fields


def _mapped(folder: Path) -> mmap.mmap:
    with (folder / _ARRAYS).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _checksum(header: Mapping[str, Any], content: mmap.mmap) -> int:
    """A CRC of the header and of each page's sum. Summing runs at the speed of memory."""
    pages = np.frombuffer(content, np.uint64).reshape(-1, _PAGE // 8)
    return zlib.crc32(pages.sum(axis=1).tobytes(), zlib.crc32(json.dumps(header).encode()))
