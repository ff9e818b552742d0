"""Names for the arrays that pass between packages. Docstrings give their shapes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]

Picture: TypeAlias = NDArray[np.uint8]
"""(height, width, 3) RGB, upright and with square pixels."""


def unit_rows(vectors: Floats) -> Floats:
    """Scale along the last axis to length one; zero vectors stay zero."""
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, np.finfo(vectors.dtype).tiny)
