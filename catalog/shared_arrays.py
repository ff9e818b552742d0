"""Copies of large arrays that take memory, and time, only for the pages that are changed."""

import mmap
import weakref
from collections.abc import Mapping
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from numpy.typing import NDArray


class SharedArrays:
    """It keeps them in an unnamed file, of which each copy is a private mapping."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays, self._offsets = arrays, {}
        self._file = TemporaryFile()  # noqa: SIM115 - it lives as long as this object
        weakref.finalize(self, self._file.close)
        for name, array in arrays.items():
            self._offsets[name] = self._file.tell()
            self._file.write(np.ascontiguousarray(array).data)
            self._file.write(bytes(-self._file.tell() % mmap.PAGESIZE))
        self._file.flush()

    def copies(self) -> dict[str, NDArray[Any]]:
        pages = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_COPY)
        return {
            name: np.ndarray(array.shape, array.dtype, pages, self._offsets[name])
            for name, array in self._arrays.items()
        }
