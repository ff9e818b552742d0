"""A tree as flat arrays, laid out for 16-lane vector instructions.

Centres, and the codes of shots, stand in *blocks* of 16, one member to a *lane*. A block is
transposed into 64-byte *lines* that hold four bytes of each member, so that one instruction serves
all 16. A centre's number, and a shot's *slot*, is `16 * block + lane`.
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
VACANT = -1  # the row of a slot that holds no shot

TERMS = np.dtype([("error", "u1"), ("step", "u1"), ("bias", "<i2")])
"""What a code says of its shot besides the offset, in multiples of the `Codes` units."""


class Subspace(NamedTuple):
    """The library's principal axes. What they miss of a point is its *residual*.

    Cells use the first coordinates, the *head*. Inner centres and coarse codes use half of the
    head, and fine codes the `FINE` coordinates after that half.

    After the axes come some *probes*, random directions that are distributed as residuals are.
    The squared products of a query with them add up to the squared length of a shot's residual
    that would make estimates as uncertain as the query's own does.
    """

    mean: Floats  # (padded dimensions,)
    axes: Bytes  # ((axes + probes) / 16, lines, 64)
    steps: Floats  # (axes + probes,): the unit of each axis's bytes


class NodeCentres(NamedTuple):
    """Every node's centres. A block comes after those below it, so the root's come last.

    The children of an *inner* centre are centres, and those of a *cell* are shots.
    """

    centres: Bytes  # (blocks, head / 4, 64), in multiples of `step`
    bias: Floats  # (blocks, 16): the mean bias of the shots below
    radius: Floats  # (blocks, 16): their root-mean-square distance from the centre
    first_block: Ints  # (blocks, 16): of its children, here or, for a cell, in `Codes`
    block_count: Ints  # (blocks, 16): 0 in a vacant lane
    holds_cells: Mask  # (blocks,)
    root: int  # the root's first block
    step: float


class Codes(NamedTuple):
    """The buckets of the scene nodes' hash tables, end to end."""

    blocks: Bytes  # (blocks, head / 16 + 1, 64): 4-bit offsets from the cell, then `TERMS`
    fine: Bytes  # (slots, 64): further 4-bit offsets, read for candidates only
    rows: Ints  # (slots,)
    error_unit: float
    step_unit: float
    bias_unit: float
    fine_step: float  # for each unit of a shot's error


class Margins(NamedTuple):
    """How far a true score may lie above its estimate, as `calibration` found it."""

    cell_spread: Floats  # (axes + 1,): shots' variance about their cell, by axis and residual
    coarse_spread: Floats  # the same for what coarse codes leave out
    fine_spread: Floats
    cell_radius: float  # the mean
    # The margins, in standard deviations.
    inner: float = 0.0  # beyond what `RADIUS_WEIGHT` adds
    cell: float = 0.0
    far_inner: float = 0.0  # for a query far from all shots, to which it adds nothing
    far_cell: float = 0.0
    coarse: float = 0.0
    fine: float = 0.0
    slack: float = 0.0  # how much farther than the k-th nearest point a true neighbour's may be


class Branches(NamedTuple):
    subspace: Subspace
    nodes: NodeCentres
    codes: Codes
    margins: Margins


class StoredVectors(NamedTuple):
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
