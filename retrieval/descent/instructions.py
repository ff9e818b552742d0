"""Vector instructions for compiled code, in portable LLVM IR."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from indexer.tree.layout import LANES
from retrieval.descent.lanes import (
    FLOATS,
    INTS,
    broadcast,
    halves,
    instruction,
    lanes_of_bits,
    shuffle,
)

_I32 = ir.IntType(32)


@instruction
def filled(_typing: Any, number: Any) -> Any:
    kind = FLOATS if isinstance(number, types.Float) else INTS
    return kind(kind.element), lambda _c, builder, _s, values: broadcast(builder, values[0])


@instruction
def lane_numbers(_typing: Any) -> Any:
    return INTS(), lambda *_: INTS.machine_type(list(range(LANES)))


@instruction
def to_floats(_typing: Any, lanes: Any) -> Any:
    return FLOATS(INTS), lambda _c, builder, _s, ints: builder.sitofp(*ints, FLOATS.machine_type)


@instruction
def as_floats(_typing: Any, lanes: Any) -> Any:
    """The same bits."""
    return FLOATS(INTS), lambda _c, builder, _s, bits: builder.bitcast(*bits, FLOATS.machine_type)


@instruction
def rounded(_typing: Any, lanes: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        # Floats from 2^23 to 2^24 are whole, and their low bits count up one by one.
        magic = FLOATS.machine_type([1.5 * 2**23] * LANES)
        shifted = builder.bitcast(builder.fadd(values[0], magic), INTS.machine_type)
        return builder.sub(shifted, builder.bitcast(magic, INTS.machine_type))

    return INTS(FLOATS), emit


@instruction
def total(_typing: Any, lanes: Any) -> Any:
    """The sum of the lanes, always added in the same order."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _fold(builder, values[0], builder.fadd if lanes == FLOATS else builder.add)

    return lanes.element(lanes), emit


@instruction
def largest(_typing: Any, lanes: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _fold(
            builder, values[0], lambda a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)
        )

    return types.float32(FLOATS), emit


def _fold(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    while vector.type.count > 1:
        vector = combine(*halves(builder, vector))
    return builder.extract_element(vector, _I32(0))


@instruction
def where(_typing: Any, bits: Any, lanes: Any, otherwise: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.select(lanes_of_bits(builder, values[0]), values[1], values[2])

    return lanes(types.int64, lanes, lanes), emit


@instruction
def count_bits(_typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, values: builder.ctpop(*values)


@instruction
def hadamard(_typing: Any, lanes: Any) -> Any:
    """The Walsh-Hadamard transform of order 16, unscaled."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = values[0]
        for gap in 1, 2, 4, 8:
            signs = FLOATS.machine_type([-1.0 if lane & gap else 1.0 for lane in range(LANES)])
            partners = shuffle(builder, vector, [lane ^ gap for lane in range(LANES)])
            vector = builder.fadd(partners, builder.fmul(vector, signs))
        return vector

    return FLOATS(FLOATS), emit
