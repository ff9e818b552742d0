"""Loads and stores for compiled code.

Indices count an array's elements as if it were flat, and are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import types

from indexer.compiling import processor_features
from indexer.tree.layout import LANES
from retrieval.descent.lanes import (
    FLOATS,
    INTS,
    broadcast,
    call_llvm,
    halves,
    instruction,
    lanes_of_bits,
)

_I8, _I16, _I32 = ir.IntType(8), ir.IntType(16), ir.IntType(32)
# For each set of eight lanes, the lanes in an order that puts its members first.
_CHOSEN_FIRST = b"".join(
    bytes(sorted(range(8), key=lambda lane: not bits >> lane & 1)) for bits in range(256)
)


def _pointer(context: Any, builder: Any, signature: Any, values: Any, pointee: Any) -> Any:
    """To the element that the first two arguments name."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


@instruction
def element(_typing: Any, array: Any, index: Any) -> Any:
    """Plain indexing would first see whether the index counts from the end."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointee = context.get_data_type(array.dtype)
        return builder.load(_pointer(context, builder, signature, values, pointee))

    return array.dtype(array, index), emit


@instruction
def load(_typing: Any, array: Any, index: Any) -> Any:
    """Sixteen elements. From an array of bytes, four to a lane."""
    kind = FLOATS if array.dtype == types.float32 else INTS

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_short = array.dtype == types.uint16
        pointee = ir.VectorType(_I16, LANES) if is_short else kind.machine_type
        vector = builder.load(_pointer(context, builder, signature, values, pointee), align=1)
        return builder.zext(vector, kind.machine_type) if is_short else vector

    return kind(array, index), emit


@instruction
def load_word(_typing: Any, array: Any, index: Any) -> Any:
    """The same four bytes in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _pointer(context, builder, signature, values, _I32)
        return broadcast(builder, builder.load(pointer, align=1))

    return INTS(array, index), emit


@instruction
def store(_typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write 16 elements. An array of int8 takes the low byte of each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = values[2]
        if array.dtype == types.int8:
            vector = builder.trunc(vector, ir.VectorType(_I8, LANES))
        _store_at(builder, _pointer(context, builder, signature, values, _I8), vector)

    return types.none(array, index, lanes), emit


@instruction
def store_chosen(_typing: Any, array: Any, index: Any, bits: Any, lanes: Any) -> Any:
    """Write the chosen lanes side by side. Up to 16 elements change."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        *_, chosen, vector = values
        place = _pointer(context, builder, signature, values, vector.type.element)
        if "avx512f" in processor_features():
            _store_at(builder, place, _compressed(builder, chosen, vector))
            return
        for number, half in enumerate(halves(builder, vector)):
            own = builder.and_(builder.lshr(chosen, chosen.type(8 * number)), chosen.type(255))
            _store_at(builder, place, _compressed_by_table(builder, own, half))
            place = builder.gep(place, [builder.ctpop(own)])

    return types.none(array, index, types.int64, lanes), emit


def _store_at(builder: Any, place: Any, vector: Any) -> None:
    builder.store(vector, builder.bitcast(place, vector.type.as_pointer()), align=1)


def _compressed(builder: Any, bits: Any, vector: Any) -> Any:
    kind = vector.type
    name = "llvm.experimental.vector.compress.v16" + ("i32" if kind.element == _I32 else "f32")
    return call_llvm(builder, name, kind, vector, lanes_of_bits(builder, bits), kind(ir.Undefined))


def _compressed_by_table(builder: Any, bits: Any, eight: Any) -> Any:
    """One permutation. Without AVX-512, LLVM's own way takes eight instructions for each lane."""
    table = builder.module.globals.get("chosen_first")
    if table is None:
        content = ir.ArrayType(_I8, len(_CHOSEN_FIRST))(bytearray(_CHOSEN_FIRST))
        table = ir.GlobalVariable(builder.module, content.type, "chosen_first")
        table.initializer, table.global_constant = content, True
        table.linkage, table.unnamed_addr = "private", True  # so that LLVM keeps one copy
    entry = builder.gep(builder.bitcast(table, ir.VectorType(_I8, 8).as_pointer()), [bits])
    order, result = builder.zext(builder.load(entry, align=1), ir.VectorType(_I32, 8)), eight
    for lane in map(_I32, range(8)):
        value = builder.extract_element(eight, builder.extract_element(order, lane))
        result = builder.insert_element(result, value, lane)
    return result


@instruction
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = _pointer(context, builder, signature, values, _I8)
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(3), _I32(1))

    return types.none(array, index), emit
