"""The stored vectors, which give true scores. Each row's bytes depend on that row alone."""

import numpy as np

from catalog.arrays import Floats, unit_rows
from catalog.errors import InvalidInput
from catalog.vocabulary import Space
from indexer.tree.layout import BYTE_ZERO, LANES, LINE, StoredVectors, aligned_empty, round_up
from indexer.tree.spaces import LARGEST_VALUE, chunks, squared_lengths


def _hadamard(order: int) -> Floats:
    index = np.arange(order)
    return np.where(np.bitwise_count(index[:, None] & index) % 2, -1, 1).astype(np.float32)


# Embeddings have a few huge values, which would leave the rest few of a byte's levels. Mixing each
# 64 values by signs and a Hadamard transform evens them out, and keeps every angle.
MIXING_SIGNS = _hadamard(8).ravel()
_MIXING = MIXING_SIGNS[:, None] * _hadamard(LINE)
_EXACT_RANGE = 2**17  # sums of 64 such integers are exact in float32, in any order


def store_vectors(space: Space, vectors: Floats) -> StoredVectors:
    count, dimensions = vectors.shape
    is_embedding = space is Space.SEMANTIC
    width = round_up(dimensions, LINE if is_embedding else LANES)
    values = aligned_empty((count, width), np.uint8 if is_embedding else np.float32)
    scales = np.zeros(count, np.float32)
    for rows in chunks(count):
        padded = np.zeros((rows.stop - rows.start, width), np.float32)
        padded[:, :dimensions] = _checked(vectors[rows], rows.start)
        if is_embedding:
            mixed = _to_integers(padded, _EXACT_RANGE).reshape(-1, LINE) @ _MIXING
            levels = _to_integers(mixed.reshape(-1, width), BYTE_ZERO - 1)
            lengths = np.sqrt(squared_lengths(levels.astype(np.float64)))
            scales[rows] = (lengths > 0) / np.maximum(lengths, 1)
            values[rows] = levels + BYTE_ZERO
        else:
            values[rows] = padded
    return StoredVectors(values.view(np.uint8), scales)


def restore_vectors(space: Space, values: np.ndarray, dimensions: int) -> Floats:
    """(n, dimensions) float32 from rows of stored values. Embeddings come back at length one."""
    if space is not Space.SEMANTIC:
        return np.array(values.view(np.float32)[:, :dimensions])
    levels = values.astype(np.float32).reshape(-1, LINE) - BYTE_ZERO
    return unit_rows((levels @ _MIXING.T).reshape(values.shape)[:, :dimensions])


def _checked(vectors: Floats, first_row: int) -> Floats:
    is_valid = np.abs(vectors).max(axis=1).astype(np.float64) <= LARGEST_VALUE
    if not is_valid.all():
        row = first_row + is_valid.argmin()
        raise InvalidInput(f"vector {row} holds NaN or a value beyond {LARGEST_VALUE:g}")
    return vectors


def _to_integers(vectors: Floats, largest: int) -> Floats:
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    integers: Floats = np.rint(vectors / peaks * largest)
    return integers
