"""Sixteen float32 or int32 values in one vector, as a numba type with the usual operators.

A number beside a vector stands for sixteen of itself. A comparison gives one bit for each lane.
LLVM turns these into whatever vector instructions the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from indexer.tree.layout import LANES

Lanes: TypeAlias = Any  # exists only in compiled code

_numba: Any = extending
_llvm: Any = cgutils
instruction: Callable[[Any], Callable[..., Any]] = extending.intrinsic


class LanesType(types.Type):
    def __init__(self, element: Any, machine_element: Any) -> None:
        self.element = element
        self.machine_type = ir.VectorType(machine_element, LANES)
        super().__init__(f"lanes({element})")


FLOATS = LanesType(types.float32, ir.FloatType())
INTS = LanesType(types.int32, ir.IntType(32))


@_numba.register_model(LanesType)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, kind.machine_type)  # type: ignore[no-untyped-call]


def has_feature(context: Any, name: str) -> bool:
    """Of the processor that is being compiled for."""
    *_, features = context.codegen().magic_tuple()
    return f"+{name}" in features.split(",")


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(_llvm.get_or_insert_function(builder.module, kind, name), arguments)


def shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(order))(order))


def halves(builder: Any, vector: Any) -> list[Any]:
    size = vector.type.count // 2
    return [shuffle(builder, vector, list(range(first, first + size))) for first in (0, size)]


def lanes_of_bits(builder: Any, bits: Any) -> Any:
    short = builder.trunc(bits, ir.IntType(LANES))
    return builder.bitcast(short, ir.VectorType(ir.IntType(1), LANES))


def broadcast(builder: Any, value: Any) -> Any:
    vector = ir.VectorType(value.type, LANES)(None)
    return shuffle(builder, builder.insert_element(vector, value, ir.IntType(32)(0)), [0] * LANES)


def _define(operation: Callable[..., Any], emit: Callable[..., Any], result: Any = None) -> None:
    def kind_of(left: Any, right: Any) -> LanesType | None:
        kinds = {side for side in (left, right) if isinstance(side, LanesType)}
        return kinds.pop() if len(kinds) == 1 else None

    def typer(left: Any, right: Any) -> Any:
        kind = kind_of(left, right)
        return kind and (result or kind)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind: Any = kind_of(*signature.args)
        left, right = (
            value
            if given == kind
            else broadcast(builder, context.cast(builder, value, given, kind.element))
            for value, given in zip(values, signature.args, strict=True)
        )
        return emit(builder, kind == FLOATS, left, right)

    _numba.type_callable(operation)(lambda _context: typer)
    for sides in (LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType):
        _numba.lower_builtin(operation, *sides)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, floats, a, b: getattr(builder, "f" * floats + name)(a, b)


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, _, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    def emit(builder: Any, floats: bool, left: Any, right: Any) -> Any:
        compare = builder.fcmp_ordered if floats else builder.icmp_signed
        bits = builder.bitcast(compare(sign, left, right), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return emit


def larger(left: Lanes, right: Lanes) -> Lanes:
    """Lane by lane, of floats."""
    raise TypeError("only compiled code has lanes")


def smaller(left: Lanes, right: Lanes) -> Lanes:
    """Lane by lane, of floats."""
    raise TypeError("only compiled code has lanes")


_define(operator.add, _arithmetic("add"))
_define(operator.sub, _arithmetic("sub"))
_define(operator.mul, _arithmetic("mul"))
_define(operator.and_, _arithmetic("and_"))
_define(operator.rshift, _arithmetic("ashr"))
_define(operator.ge, _comparison(">="), types.int64)
_define(operator.gt, _comparison(">"), types.int64)
_define(operator.le, _comparison("<="), types.int64)
_define(operator.lt, _comparison("<"), types.int64)
_define(larger, _extreme(">"))
_define(smaller, _extreme("<"))
