"""Dot products, and rounding to the bytes that make them fast. Lengths are multiples of 16.

Products of bytes use the best instructions that the processor has. All give the same sums.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from catalog.arrays import Bytes, Floats, Ints
from indexer.compiling import processor_features
from indexer.tree.layout import LANES, LINE
from retrieval.descent.lanes import (
    INTS,
    Lanes,
    call_llvm,
    filled,
    halves,
    instruction,
    kernel,
    largest,
    rounded,
    shuffle,
    total,
)
from retrieval.descent.memory import load, load_word, store

TINY: float = np.float32(1e-30)  # type: ignore[assignment]  # keeps compiled sums in float32

# A query's bytes stay within this, so that AVX2 can add two products of bytes in 16 bits.
QUERY_LEVELS = 64

_BYTES = ir.VectorType(ir.IntType(8), LINE)
_SHORTS = ir.VectorType(ir.IntType(16), 2 * LANES)


@instruction
def dot_bytes(_typing: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Add to each lane the products of its four unsigned bytes with four bytes of a query."""
    return INTS(INTS, INTS, INTS), _emit_bytes


@instruction
def dot_nibbles(_typing: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """The same, up to 17 times, for unsigned bytes below 16. The sums have to be `settled`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not _has_only_avx2():
            return _emit_bytes(context, builder, signature, values)
        shorts = builder.add(builder.bitcast(values[0], _SHORTS), _pairs(builder, *values[1:]))
        return builder.bitcast(shorts, INTS.machine_type)

    return INTS(INTS, INTS, INTS), emit


@instruction
def settled(_typing: Any, sums: Any) -> Any:
    """With AVX2, `dot_nibbles` keeps two sums of 16 bits in each lane. This adds them."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _widened(builder, values[0]) if _has_only_avx2() else values[0]

    return INTS(INTS), emit


def _emit_bytes(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
    if "avx512vnni" in processor_features():
        return call_llvm(builder, "llvm.x86.avx512.vpdpbusd.512", INTS.machine_type, *values)
    if _has_only_avx2():
        return builder.add(values[0], _widened(builder, _pairs(builder, *values[1:])))
    return builder.add(values[0], _portable_dot(builder, *values[1:]))


def _has_only_avx2() -> bool:
    return "avx2" in processor_features() and "avx512vnni" not in processor_features()


def _pairs(builder: Any, unsigned: Any, signed: Any) -> Any:
    factors = builder.bitcast(unsigned, _BYTES), builder.bitcast(signed, _BYTES)
    return _on_avx2(builder, "pmadd.ub.sw", _SHORTS, *factors)


def _widened(builder: Any, pairs: Any) -> Any:
    factors = builder.bitcast(pairs, _SHORTS), _SHORTS(1)
    return _on_avx2(builder, "pmadd.wd", INTS.machine_type, *factors)


def _on_avx2(builder: Any, name: str, result: Any, left: Any, right: Any) -> Any:
    """Its registers hold half a line."""
    half = ir.VectorType(result.element, result.count // 2)
    operands = zip(halves(builder, left), halves(builder, right), strict=True)
    parts = [call_llvm(builder, f"llvm.x86.avx2.{name}", half, *pair) for pair in operands]
    order = ir.VectorType(ir.IntType(32), result.count)(list(range(result.count)))
    return builder.shuffle_vector(*parts, order)


def _portable_dot(builder: Any, unsigned: Any, signed: Any) -> Any:
    """Spelt as products of 16-bit pairs, for which every processor has an instruction."""
    wide = ir.VectorType(ir.IntType(32), 2 * LANES)
    unsigned, signed = builder.bitcast(unsigned, _SHORTS), builder.bitcast(signed, _SHORTS)
    eight, sums = _SHORTS(8), INTS.machine_type(None)
    low_bytes = builder.shl(unsigned, eight), builder.shl(signed, eight)
    for left, right in low_bytes, (unsigned, signed):
        factors = builder.lshr(left, eight), builder.ashr(right, eight)
        products = builder.mul(*(builder.sext(factor, wide) for factor in factors))
        even, odd = (shuffle(builder, products, list(range(i, 2 * LANES, 2))) for i in (0, 1))
        sums = builder.add(sums, builder.add(even, odd))
    return sums


@kernel
def dot(left: Floats, right: Floats, length: int) -> float:
    sums = filled(0.0)
    for i in range(0, length, LANES):
        sums = sums + load(left, i) * load(right, i)
    product: float = total(sums)
    return product


@kernel
def magnitudes(lanes: Lanes) -> Lanes:
    return max(lanes, 0.0 - lanes)


@kernel
def peak(values: Floats, length: int) -> float:
    peaks = filled(TINY)
    for i in range(0, length, LANES):
        peaks = max(magnitudes(load(values, i)), peaks)
    highest: float = largest(peaks)
    return highest


@kernel
def quantise(values: Floats, length: int, query_bytes: Ints) -> tuple[float, int]:
    """Round to signed bytes. Returns their unit and their sum."""
    unit, sums = peak(values, length) / QUERY_LEVELS, filled(0)
    for i in range(0, length, LANES):
        levels = rounded(load(values, i) * (1 / unit))
        store(query_bytes, i, levels)
        sums = sums + levels
    return unit, total(sums)


@kernel
def dot_lines(lines: Bytes, start: int, count: int, query_bytes: Ints) -> Lanes:
    """The products of `query_bytes` with the 16 members of `count` lines, from the byte `start`.

    `count` is a multiple of 4.
    """
    first = second = third = fourth = filled(0)  # four sums, as each addition waits for its last
    for line in range(0, count, 4):
        at, word = start + LINE * line, 4 * line
        first = dot_bytes(first, load(lines, at), load_word(query_bytes, word))
        second = dot_bytes(second, load(lines, at + LINE), load_word(query_bytes, word + 4))
        third = dot_bytes(third, load(lines, at + 2 * LINE), load_word(query_bytes, word + 8))
        fourth = dot_bytes(fourth, load(lines, at + 3 * LINE), load_word(query_bytes, word + 12))
    return (first + second) + (third + fourth)
