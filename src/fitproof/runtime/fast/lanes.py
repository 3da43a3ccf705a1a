"""Eight floats as one value, for kernels. LLVM maps it to whatever vector registers the processor has.

Written out like this, a loop is vectorised for certain, and no operation is reordered or fused behind our back.
Memory is reached by address: callers keep their arrays alive, and stay within them.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
BYTES = 8 * WIDTH

_DOUBLE, _LONG = ir.DoubleType(), ir.IntType(64)
_FLOATS, _INTEGERS = ir.VectorType(_DOUBLE, WIDTH), ir.VectorType(_LONG, WIDTH)


class _LanesType(types.Type):
    pass


_lanes, _flags = _LanesType(f"{__name__}.lanes"), _LanesType(f"{__name__}.flags")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS if kind == _lanes else ir.VectorType(ir.IntType(1), WIDTH))


def _spread(builder: Any, value: Any) -> Any:
    if value.type != _DOUBLE:
        return value
    first = builder.insert_element(_FLOATS(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)([0] * WIDTH))


def _llvm(name: str, result: Any = _FLOATS, suffix: str = f"v{WIDTH}f64") -> Callable[..., Any]:
    def call(builder: Any, *args: Any) -> Any:
        kind = ir.FunctionType(result, [arg.type for arg in args])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}"), args)

    return call


def _operator(function: Any, emit: Callable[..., Any], result: Any, *forms: tuple[Any, ...]) -> None:
    """Give one of Python's operators a meaning on lanes."""

    def typer(*kinds: Any) -> Any:
        return result if kinds in forms else None

    type_callable(function)(lambda _: (lambda a, b: typer(a, b)) if len(forms[0]) == 2 else (lambda a: typer(a)))
    for form in forms:
        lower_builtin(function, *form)(lambda _, builder, __, args: emit(builder, *(_spread(builder, a) for a in args)))


def _function(emit: Callable[..., Any], result: Any, *kinds: Any) -> Any:
    """Make a function for kernels, of one to three arguments. A float stands for eight copies of itself."""

    def typed(*given: Any) -> Any:
        form = [
            types.float64 if kind == _lanes and isinstance(got, types.Float) else kind
            for kind, got in zip(kinds, given, strict=True)
        ]
        return result(*form), lambda _, builder, __, args: emit(builder, *(_spread(builder, a) for a in args))

    return intrinsic(
        [lambda _, a: typed(a), lambda _, a, b: typed(a, b), lambda _, a, b, c: typed(a, b, c)][len(kinds) - 1]
    )


def _compare(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)  # false wherever there is a NaN


_PAIRS = (_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)
_operator(operator.add, ir.IRBuilder.fadd, _lanes, *_PAIRS)
_operator(operator.sub, ir.IRBuilder.fsub, _lanes, *_PAIRS)
_operator(operator.mul, ir.IRBuilder.fmul, _lanes, *_PAIRS)
_operator(operator.truediv, ir.IRBuilder.fdiv, _lanes, *_PAIRS)
_operator(operator.neg, ir.IRBuilder.fneg, _lanes, (_lanes,))
_operator(abs, _llvm("fabs"), _lanes, (_lanes,))
_operator(operator.and_, ir.IRBuilder.and_, _flags, (_flags, _flags))
_operator(operator.or_, ir.IRBuilder.or_, _flags, (_flags, _flags))


def _load(kind: Any) -> Callable[..., Any]:
    return lambda builder, address: builder.load(builder.inttoptr(address, kind.as_pointer()), align=1)


def _store(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=1)


def _any_bits(builder: Any, value: Any) -> Any:
    bits = _llvm("vector.reduce.or", _LONG, f"v{WIDTH}i64")(builder, builder.bitcast(value, _INTEGERS))
    return builder.icmp_unsigned("!=", builder.shl(bits, _LONG(1)), _LONG(0))


def _on_integers(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Treat the bits of lanes as 64-bit integers, which wrap around."""

    def call(builder: Any, *values: Any) -> Any:
        result = emit(builder, *(builder.bitcast(value, _INTEGERS) for value in values))
        return builder.bitcast(result, _FLOATS) if result.type == _INTEGERS else result

    return call


def _prefetch(builder: Any, address: Any) -> None:
    pointer = builder.inttoptr(address, ir.IntType(8).as_pointer())
    _llvm("prefetch", ir.VoidType(), "p0")(builder, pointer, *map(ir.IntType(32), (0, 2, 1)))


_address = types.int64
spread = _function(lambda _, value: value, _lanes, _lanes)
load = _function(_load(_FLOATS), _lanes, _address)
load_integers = _function(lambda builder, at: builder.sitofp(_load(_INTEGERS)(builder, at), _FLOATS), _lanes, _address)
store = _function(_store, types.none, _address, _lanes)
peek = _function(_load(_LONG), types.int64, _address)
poke = _function(_store, types.none, _address, types.int64)
prefetch = _function(_prefetch, types.none, _address)

fma = _function(_llvm("fma"), _lanes, _lanes, _lanes, _lanes)  # a*b + c, rounded once
rint = _function(_llvm("rint"), _lanes, _lanes)
sqrt = _function(_llvm("sqrt"), _lanes, _lanes)
equal = _function(_compare("=="), _flags, _lanes, _lanes)
below = _function(_compare("<"), _flags, _lanes, _lanes)
at_most = _function(_compare("<="), _flags, _lanes, _lanes)
where = _function(ir.IRBuilder.select, _lanes, _flags, _lanes, _lanes)
either = _function(_on_integers(ir.IRBuilder.or_), _lanes, _lanes, _lanes)  # bitwise or: zero only where both are
nonzero = _function(_any_bits, types.boolean, _lanes)  # in any lane; NaN counts
largest = _function(_llvm("vector.reduce.fmax", _DOUBLE), types.float64, _lanes)

# Lanes that hold the bits of integers, and not floats.
to_integers = _function(lambda builder, a: builder.bitcast(builder.fptosi(a, _INTEGERS), _FLOATS), _lanes, _lanes)
integer_add = _function(_on_integers(ir.IRBuilder.add), _lanes, _lanes, _lanes)
integer_fma = _function(_on_integers(lambda builder, a, b, c: builder.add(builder.mul(a, b), c)), *[_lanes] * 4)
integer_sum = _function(_on_integers(_llvm("vector.reduce.add", _LONG, f"v{WIDTH}i64")), types.int64, _lanes)
