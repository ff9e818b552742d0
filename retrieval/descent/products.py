"""Products of bytes, in the best instructions that the processor has. All give the same sums."""

from typing import Any

from llvmlite import ir

from indexer.tree.layout import LANES, LINE
from retrieval.descent.lanes import INTS, call_llvm, halves, has_feature, instruction, shuffle

_BYTES = ir.VectorType(ir.IntType(8), LINE)
_SHORTS = ir.VectorType(ir.IntType(16), 2 * LANES)


@instruction
def dot_bytes(_typing: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Add to each lane the products of its four unsigned bytes with its four signed ones."""
    return INTS(INTS, INTS, INTS), _emit_bytes


@instruction
def dot_nibbles(_typing: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """The same for unsigned bytes below 16, whose products AVX2 can add without saturating."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if has_feature(context, "avx512vnni") or not has_feature(context, "avx2"):
            return _emit_bytes(context, builder, signature, values)
        shorts, ints = ir.VectorType(ir.IntType(16), LANES), ir.VectorType(ir.IntType(32), 8)
        parts = []
        factors = (halves(builder, builder.bitcast(value, _BYTES)) for value in values[1:])
        for left, right in zip(*factors, strict=True):
            pairs = call_llvm(builder, "llvm.x86.avx2.pmadd.ub.sw", shorts, left, right)
            parts.append(call_llvm(builder, "llvm.x86.avx2.pmadd.wd", ints, pairs, shorts(1)))
        whole = builder.shuffle_vector(*parts, INTS.machine_type(list(range(LANES))))
        return builder.add(values[0], whole)

    return INTS(INTS, INTS, INTS), emit


def _emit_bytes(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
    if has_feature(context, "avx512vnni"):
        return call_llvm(builder, "llvm.x86.avx512.vpdpbusd.512", INTS.machine_type, *values)
    return builder.add(values[0], _portable_dot(builder, *values[1:]))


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
