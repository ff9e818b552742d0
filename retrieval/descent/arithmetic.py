"""Small vector routines. Every length is a multiple of 16, or of 4 lines."""

import numpy as np

from catalog.arrays import Bytes, Floats, Ints
from indexer.tree.layout import LANES, LINE
from retrieval.descent.compiler import kernel
from retrieval.descent.instructions import filled, largest, rounded, total
from retrieval.descent.lanes import Lanes, larger
from retrieval.descent.memory import load, load_word, store
from retrieval.descent.products import dot_bytes

TINY: float = np.float32(1e-30)  # type: ignore[assignment]  # keeps compiled sums in float32


@kernel
def dot(left: Floats, right: Floats, length: int) -> float:
    sums = filled(0.0)
    for i in range(0, length, LANES):
        sums = sums + load(left, i) * load(right, i)
    product: float = total(sums)
    return product


@kernel
def magnitudes(lanes: Lanes) -> Lanes:
    return larger(lanes, 0.0 - lanes)


@kernel
def peak(values: Floats, length: int) -> float:
    peaks = filled(TINY)
    for i in range(0, length, LANES):
        peaks = larger(magnitudes(load(values, i)), peaks)
    highest: float = largest(peaks)
    return highest


@kernel
def to_digits(values: Floats, length: int, digits: Ints) -> tuple[float, int]:
    """Round to signed bytes. Returns their unit and their sum."""
    unit, sums = peak(values, length) / 127, filled(0)
    for i in range(0, length, LANES):
        levels = rounded(load(values, i) * (1 / unit))
        store(digits, i, levels)
        sums = sums + levels
    return unit, total(sums)


@kernel
def dot_lines(lines: Bytes, start: int, count: int, digits: Ints) -> Lanes:
    """The products of `digits` with the 16 members of `count` lines, from the byte `start`."""
    first = second = third = fourth = filled(0)  # four sums, as each addition waits for its last
    for line in range(0, count, 4):
        at, word = start + LINE * line, 4 * line
        first = dot_bytes(first, load(lines, at), load_word(digits, word))
        second = dot_bytes(second, load(lines, at + LINE), load_word(digits, word + 4))
        third = dot_bytes(third, load(lines, at + 2 * LINE), load_word(digits, word + 8))
        fourth = dot_bytes(fourth, load(lines, at + 3 * LINE), load_word(digits, word + 12))
    return (first + second) + (third + fourth)
