"""What the kernels are written in: a numba type of 16 float32 or int32 values, its *lanes*.

It has the usual operators, and floats have `max` and `min`. A number beside a vector stands for
sixteen of itself, and a comparison gives one bit for each lane. All of it is portable LLVM IR,
which becomes whatever vector instructions the processor has.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, TypeVar, cast

import numba
from llvmlite import ir
from numba import extending, types

from indexer.tree.layout import LANES

Lanes: TypeAlias = Any  # exists only in compiled code
Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime (_nrt) a function cannot allocate, and does not count references to the
# arrays that it passes on, which would cost more than a whole small search.
KERNEL_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_numba: Any = extending
_I32 = ir.IntType(32)
instruction: Callable[[Any], Callable[..., Any]] = extending.intrinsic


class LanesType(types.Type):
    def __init__(self, element: Any, machine_element: Any) -> None:
        self.element = element
        self.machine_type = ir.VectorType(machine_element, LANES)
        super().__init__(f"lanes({element})")


FLOATS = LanesType(types.float32, ir.FloatType())
INTS = LanesType(types.int32, _I32)


@_numba.register_model(LanesType)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, kind.machine_type)  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """A function for other compiled functions to call. It is inlined into them."""
    inner: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**KERNEL_OPTIONS, **inner)(function))


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), arguments)


def shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(order))(order))


def halves(builder: Any, vector: Any) -> list[Any]:
    size = vector.type.count // 2
    return [shuffle(builder, vector, list(range(first, first + size))) for first in (0, size)]


def lanes_of_bits(builder: Any, bits: Any) -> Any:
    short = builder.trunc(bits, ir.IntType(LANES))
    return builder.bitcast(short, ir.VectorType(ir.IntType(1), LANES))


def broadcast(builder: Any, value: Any) -> Any:
    vector = ir.VectorType(value.type, LANES)(None)
    return shuffle(builder, builder.insert_element(vector, value, _I32(0)), [0] * LANES)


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


_define(operator.add, _arithmetic("add"))
_define(operator.sub, _arithmetic("sub"))
_define(operator.mul, _arithmetic("mul"))
_define(operator.and_, _arithmetic("and_"))
_define(operator.rshift, _arithmetic("ashr"))
_define(operator.ge, _comparison(">="), types.int64)
_define(operator.gt, _comparison(">"), types.int64)
_define(operator.le, _comparison("<="), types.int64)
_define(operator.lt, _comparison("<"), types.int64)
_define(max, _extreme(">"))
_define(min, _extreme("<"))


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
        return _fold(builder, values[0], partial(_extreme(">"), builder, True))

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
