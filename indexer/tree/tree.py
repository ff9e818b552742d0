"""The index of one space, and its form on disk, which is checked in full before it is used."""

import json
import mmap
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.errors import Unavailable
from catalog.vocabulary import Space
from indexer.tree.layout import Branches, StoredVectors, aligned, round_up
from indexer.tree.vectors import restore_vectors

_FORMAT = 2
_HEADER, _ARRAYS = "tree.json", "tree.bin"
_PAGE = 4096
# The bulk of a tree. No value in these serves as an address, so damage cannot lead the descent out.
_SHARED = {"store.values", "store.scales", "codes.blocks", "codes.fine"}


class DamagedTree(Unavailable):
    """A saved tree is missing, damaged or in another format. It has to be built again."""


@dataclass(frozen=True, slots=True, eq=False)
class Tree:
    """Never changes once built, so any number of threads and processes may search it."""

    space: Space
    dimensions: int
    store: StoredVectors
    branches: Branches | None  # None for so few shots that they are always scanned

    def __len__(self) -> int:
        return len(self.store.values)

    @property
    def nbytes(self) -> int:
        return sum(f.nbytes for f in self._fields().values() if isinstance(f, np.ndarray))

    def vectors(self, rows: Ints) -> Floats:
        """(rows, dimensions) as stored: histograms exactly, embeddings to 8 bits at length one."""
        return restore_vectors(self.space, self.store.values[rows], self.dimensions)

    def save(self, folder: Path) -> None:
        _write_fields(
            folder, {"space": self.space, "dimensions": self.dimensions, **self._fields()}
        )

    @classmethod
    def load(cls, folder: Path) -> "Tree":
        """Map a saved tree into memory, or raise `DamagedTree`."""
        fields = _read_fields(folder)

        def part(name: str, kind: Any) -> Any:
            return kind(*(fields[f"{name}.{field}"] for field in kind._fields))

        parts = (part(name, kind) for name, kind in get_type_hints(Branches).items())
        branches = Branches(*parts) if "nodes.root" in fields else None
        store = part("store", StoredVectors)
        return cls(Space(fields["space"]), fields["dimensions"], store, branches)

    def _fields(self) -> dict[str, Any]:
        parts = {"store": self.store, **(self.branches._asdict() if self.branches else {})}
        return {
            f"{name}.{field}": value
            for name, part in parts.items()
            for field, value in part._asdict().items()
        }


def _write_fields(folder: Path, fields: Mapping[str, Any]) -> None:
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


def _read_fields(folder: Path) -> dict[str, Any]:
    """The `_SHARED` arrays stay mapped. The rest are copied, so later damage cannot reach them."""
    try:
        header, content = json.loads((folder / _HEADER).read_bytes()), _mapped(folder)
        checksum = header.pop("checksum")
        is_valid = header["format"] == _FORMAT and checksum == _checksum(header, content)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedTree(f"the index in {folder} cannot be read: {error}") from error
    if not is_valid:
        raise DamagedTree(f"the index in {folder} is damaged, or is of another version")
    fields: dict[str, Any] = header["values"]
    for name, (shape, dtype, offset) in header["arrays"].items():
        array = np.ndarray(shape, dtype, content, offset)
        fields[name] = array if name in _SHARED else aligned(array, dtype)
    content.madvise(mmap.MADV_DONTNEED)  # the check read every page; searches bring back their own
    return fields


def _mapped(folder: Path) -> mmap.mmap:
    with (folder / _ARRAYS).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _checksum(header: Mapping[str, Any], content: mmap.mmap) -> int:
    """A CRC of the header and of each page's sum. Summing runs at the speed of memory."""
    pages = np.frombuffer(content, np.uint64).reshape(-1, _PAGE // 8)
    return zlib.crc32(pages.sum(axis=1).tobytes(), zlib.crc32(json.dumps(header).encode()))
