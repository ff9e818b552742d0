"""A tree as flat arrays, laid out for 16-lane vector instructions.

Centres stand in *fans* of 16, and shots in *blocks* of 16. Both are transposed into 64-byte
*lines* that hold four bytes of each member, so that one instruction serves all 16. A centre is
numbered `16 * fan + lane`, and a shot's *slot* is `16 * block + lane`.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from catalog.arrays import Bytes, Floats, Ints, Mask

LANES = 16
LINE = 64  # bytes
BYTE_ZERO = 128  # a signed value is stored as this plus the value
NIBBLE_ZERO = 7.5  # and a 4-bit one as this plus the value
SHORTEST_HEAD, LONGEST_HEAD = 64, 256
FINE = 128  # coordinates in a fine code: one line of 4-bit values
PROBES = 64
# A shot's nearness to its neighbours falls with half its squared distance from the centre. A query
# that is like the shots shares some of that offset, and wins back this much of the squared radius.
BULGE = 0.25
VACANT = -1  # the row of a slot that holds no shot

TERMS = np.dtype([("error", "u1"), ("step", "u1"), ("bias", "<i2")])
"""What a code says of its shot besides the residual, in multiples of the `Codes` units."""


class Subspace(NamedTuple):
    """The library's principal axes. What they miss of a point is its *tail*.

    Cells use the first coordinates, the *head*. Inner centres and coarse codes use half of the
    head, and fine codes the `FINE` coordinates after that half.

    After the axes come some *probes*, random directions that are distributed as tails are. The
    squared products of a query with them add up to the squared length of a shot-like tail that
    would cause as much doubt as its own.
    """

    mean: Floats  # (padded dimensions,)
    axes: Bytes  # ((axes + probes) / 16, lines, 64)
    steps: Floats  # (axes + probes,): the unit of each axis's bytes


class Fans(NamedTuple):
    """Every node's centres. A fan comes after those below it, so the root's come last."""

    centres: Bytes  # (fans, head / 4, 64), in multiples of `step`
    bias: Floats  # (fans, 16): the mean bias of the shots below
    radius: Floats  # (fans, 16): their root-mean-square distance from the centre
    first: Ints  # (fans, 16): the first fan below an inner centre, or the first block of a cell
    extent: Ints  # (fans, 16): how many; 0 in a vacant lane
    holds_cells: Mask  # (fans,)
    root: int  # the root's first fan
    step: float


class Codes(NamedTuple):
    """The buckets of the scene nodes' hash tables, end to end."""

    blocks: Bytes  # (blocks, head / 16 + 1, 64): 4-bit offsets from the cell, then `TERMS`
    fine: Bytes  # (slots, 64): further 4-bit offsets, read for hopeful shots only
    rows: Ints  # (slots,)
    error_unit: float
    step_unit: float
    bias_unit: float
    fine_step: float  # for each unit of a shot's error


class Margins(NamedTuple):
    """How far a true score may lie above its estimate, as `calibration` found it."""

    cell_spread: Floats  # (axes + 1,): shots' variance about their cell, by axis and in the tail
    coarse_spread: Floats  # the same for what coarse codes leave out
    fine_spread: Floats
    cell_radius: float  # the mean
    inner_reach: float = 0.0  # in standard deviations, beyond a centre's `BULGE`
    cell_reach: float = 0.0
    flat_inner_reach: float = 0.0  # the same without it
    flat_cell_reach: float = 0.0
    coarse_reach: float = 0.0
    fine_reach: float = 0.0
    slack: float = 0.0  # how much farther than the k-th nearest point a true neighbour's may be


class Branches(NamedTuple):
    subspace: Subspace
    fans: Fans
    codes: Codes
    margins: Margins


class Store(NamedTuple):
    """The vectors that give true scores, by input row."""

    values: Bytes  # (shots, bytes): int8 of a mixed embedding, or float32 of a histogram
    scales: Floats  # (shots,): what brings an embedding to length one


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + LINE, np.uint8)
    start = -memory.ctypes.data % LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned(values: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    copy = aligned_empty(values.shape, dtype)
    copy[...] = values
    return copy


def to_lines(members: NDArray[Any]) -> Bytes:
    """Transpose (16 * groups, 4 * lines) bytes into (groups, lines, 64)."""
    groups, lines = len(members) // LANES, members.shape[1] // 4
    words = np.ascontiguousarray(members, np.uint8).view(np.uint32).reshape(groups, LANES, lines)
    return aligned(words.transpose(0, 2, 1), np.uint32).view(np.uint8)


def from_lines(lines: Bytes, members: Ints) -> Bytes:
    """The bytes of the given members: `to_lines` undone."""
    words = lines.view(np.uint32)[members // LANES, :, members % LANES]
    return np.ascontiguousarray(words).view(np.uint8)
