"""The index of one space."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.vocabulary import Space
from indexer.tree.layout import Branches, Store
from indexer.tree.storage import read_fields, write_fields
from indexer.tree.store import restore_vectors

# The bulk of a tree. No value in these serves as an address, so damage cannot lead the descent out.
_SHARED = {"store.values", "store.scales", "codes.blocks", "codes.fine"}


@dataclass(frozen=True, slots=True, eq=False)
class Tree:
    """Never changes once built, so any number of threads and processes may search it."""

    space: Space
    dimensions: int
    store: Store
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
        write_fields(folder, {"space": self.space, "dimensions": self.dimensions, **self._fields()})

    @classmethod
    def load(cls, folder: Path) -> "Tree":
        """Map a saved tree into memory, or raise `DamagedTree`."""
        fields = read_fields(folder, _SHARED)

        def part(name: str, kind: Any) -> Any:
            return kind(*(fields[f"{name}.{field}"] for field in kind._fields))

        parts = (part(name, kind) for name, kind in get_type_hints(Branches).items())
        branches = Branches(*parts) if "fans.root" in fields else None
        return cls(Space(fields["space"]), fields["dimensions"], part("store", Store), branches)

    def _fields(self) -> dict[str, Any]:
        parts = {"store": self.store, **(self.branches._asdict() if self.branches else {})}
        return {
            f"{name}.{field}": value
            for name, part in parts.items()
            for field, value in part._asdict().items()
        }
