"""Work that users share, and that outlives the changes which do not touch it."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BYTES_PER_ENTRY = 400  # besides its array's values


class Memo:
    """Arrays by a key that names all that they depend on. The least recently used go first."""

    def __init__(self, most_bytes: int = 256 << 20) -> None:
        self.misses = 0
        self._room = most_bytes
        self._arrays = OrderedDict[Hashable, NDArray[Any]]()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        with self._lock:
            if key in self._arrays:
                self._arrays.move_to_end(key)
                return self._arrays[key]
        array = compute()
        with self._lock:
            self.misses += 1
            if self._arrays.setdefault(key, array) is array:
                self._room -= array.nbytes + _BYTES_PER_ENTRY
            while self._room < 0:
                self._room += self._arrays.popitem(last=False)[1].nbytes + _BYTES_PER_ENTRY
        return array


def digest(*arrays: NDArray[Any]) -> bytes:
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(np.ascontiguousarray(array).data)
    return hashed.digest()
