"""Column types that hold a value for every shot of a run, compressed without loss.

PostgreSQL compresses only rows of over 2 KB, and has no entropy coder.
"""

import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Dialect, LargeBinary, TypeDecorator

_WIDTH_BYTES = 4


class PackedArray(TypeDecorator[NDArray[Any]]):
    """(rows,) or (rows, width). Stored as that width or 0, and then a zlib stream.

    The stream has every value's highest byte before any lower one, since those are much alike.
    """

    impl, cache_ok = LargeBinary, True

    def __init__(self, element: str) -> None:
        super().__init__()
        self.element = element

    def process_bind_param(self, value: NDArray[Any] | None, dialect: Dialect) -> bytes:
        values = np.ascontiguousarray(value, f">{self.element}")
        width = values.shape[1] if values.ndim > 1 else 0
        planes = values.view(np.uint8).reshape(-1, values.itemsize).T.tobytes()
        stream = zlib.compressobj(strategy=zlib.Z_RLE)  # numbers hold no other repeats to look for
        return width.to_bytes(_WIDTH_BYTES) + stream.compress(planes) + stream.flush()

    def process_result_value(self, value: Any, dialect: Dialect) -> NDArray[Any]:
        stored, width = np.dtype(f">{self.element}"), int.from_bytes(value[:_WIDTH_BYTES])
        planes = np.frombuffer(zlib.decompress(value[_WIDTH_BYTES:]), np.uint8)
        values: NDArray[Any] = np.column_stack([*planes.reshape(stored.itemsize, -1)]).view(stored)
        return values.astype(self.element).reshape((-1, width) if width else -1)


class PackedJson(TypeDecorator[Any]):
    impl, cache_ok = LargeBinary, True

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes:
        return zlib.compress(json.dumps(value).encode())

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return json.loads(zlib.decompress(value))
