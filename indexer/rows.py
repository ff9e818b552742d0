"""A matrix that grows a row at a time."""

import numpy as np

from catalog.arrays import Floats


class Rows:
    """One float32 buffer. A list of small arrays would take twice the memory, once stacked."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def append(self, row: Floats) -> None:
        self._buffer += row.astype(np.float32).tobytes()
        self._count += 1

    def matrix(self) -> Floats:
        """Shares the buffer, so no row can be added afterwards."""
        return np.frombuffer(self._buffer, np.float32).reshape(self._count, -1)
