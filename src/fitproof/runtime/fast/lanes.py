"""Eight floats as one value, for kernels. LLVM maps it to whatever vector registers the processor has.

Written out like this, a loop is vectorised for certain, and no operation is reordered or fused behind our back.
A *wide* value is the same with 32 floats, for loops so short that their own overhead would count.
Memory is reached by address: callers keep their arrays alive, and stay within them.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Protocol, TypeAlias, TypeVar, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
BYTES = 8 * WIDTH
WIDE = 32

_DOUBLE, _LONG = ir.DoubleType(), ir.IntType(64)
_FLOATS, _INTEGERS = ir.VectorType(_DOUBLE, WIDTH), ir.VectorType(_LONG, WIDTH)


class Lanes(Protocol):
    """What kernels may do with eight floats. Only type checkers use this; Numba knows them as `_lanes`."""

    def __add__(self, other: "Floats", /) -> "Lanes": ...
    def __radd__(self, other: float, /) -> "Lanes": ...
    def __sub__(self, other: "Floats", /) -> "Lanes": ...
    def __rsub__(self, other: float, /) -> "Lanes": ...
    def __mul__(self, other: "Floats", /) -> "Lanes": ...
    def __rmul__(self, other: float, /) -> "Lanes": ...
    def __truediv__(self, other: "Floats", /) -> "Lanes": ...
    def __rtruediv__(self, other: float, /) -> "Lanes": ...
    def __neg__(self) -> "Lanes": ...
    def __abs__(self) -> "Lanes": ...


class LaneFlags(Protocol):
    """The same for eight truth values."""

    def __and__(self, other: "LaneFlags", /) -> "LaneFlags": ...
    def __or__(self, other: "LaneFlags", /) -> "LaneFlags": ...
    def __invert__(self) -> "LaneFlags": ...


Floats: TypeAlias = Lanes | float  # a float stands for eight copies of itself
Emitter: TypeAlias = Callable[..., ir.Value]  # takes LLVM's builder and the arguments, and adds instructions
Result = TypeVar("Result")


class _LanesType(types.Type):
    """Numba's type for either."""

    def __init__(self, element: ir.Type, width: int) -> None:
        super().__init__(f"{__name__}.{width}x{element}")
        self.vector = ir.VectorType(element, width)


_lanes, _flags = _LanesType(_DOUBLE, WIDTH), _LanesType(ir.IntType(1), WIDTH)
_wide, _wide_flags = _LanesType(_DOUBLE, WIDE), _LanesType(ir.IntType(1), WIDE)
_WIDENED: dict[types.Type, types.Type] = {_lanes: _wide, _flags: _wide_flags}


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    """Tells Numba to hold them in LLVM's vectors."""

    def __init__(self, manager: object, kind: _LanesType) -> None:
        super().__init__(manager, kind, kind.vector)


def _widened(kinds: Iterable[types.Type]) -> tuple[types.Type, ...]:
    return tuple(_WIDENED.get(kind, kind) for kind in kinds)


def _spread(builder: ir.IRBuilder, value: ir.Value, width: int) -> ir.Value:
    """Turn a single float into a copy for each lane. Anything else stays as it is."""
    if value.type != _DOUBLE:
        return value
    first = builder.insert_element(ir.VectorType(_DOUBLE, width)(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), width)([0] * width))


def _llvm(name: str, result: ir.Type | None = None, suffix: str = "v{}f64") -> Emitter:
    """Return an emitter that calls one of LLVM's intrinsics. By default it returns what it is given."""

    def call(builder: ir.IRBuilder, *args: ir.Value) -> ir.Value:
        given = args[0].type
        kind = ir.FunctionType(given if result is None else result, [arg.type for arg in args])
        full_name = f"llvm.{name}.{suffix.format(getattr(given, 'count', 0))}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), args)

    return call


def _with_spread_arguments(emit: Emitter) -> Emitter:
    """Adapt an emitter to the way that Numba calls it."""

    def lower(context: object, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]) -> ir.Value:
        width = WIDE if {_wide, _wide_flags} & {signature.return_type, *signature.args} else WIDTH
        return emit(builder, *(_spread(builder, arg, width) for arg in args))

    return lower


def _operator(
    function: Callable[..., object], emit: Emitter, result: types.Type, *forms: tuple[types.Type, ...]
) -> None:
    """Give one of Python's operators a meaning on lanes of either width, for these types of arguments."""
    results = dict.fromkeys(forms, result) | dict.fromkeys(map(_widened, forms), _WIDENED[result])

    def unary(a: types.Type) -> types.Type | None:
        return results.get((a,))

    def binary(a: types.Type, b: types.Type) -> types.Type | None:
        return results.get((a, b))

    type_callable(function)(lambda context: unary if len(forms[0]) == 1 else binary)
    for form in results:
        lower_builtin(function, *form)(_with_spread_arguments(emit))


def _function(emit: Emitter, *narrow: types.Type) -> Callable[..., Result]:
    """Make a function for kernels, given the types of its result and of one to three arguments.

    It is wide if any argument is.
    """

    def typed(*given: types.Type) -> tuple[object, Emitter]:
        result, *kinds = _widened(narrow) if {_wide, _wide_flags} & set(given) else narrow
        form = [
            types.float64 if kind in (_lanes, _wide) and isinstance(got, types.Float) else kind
            for kind, got in zip(kinds, given, strict=True)
        ]
        return result(*form), _with_spread_arguments(emit)

    # Numba reads the number of arguments from the signature, so `typed` itself will not do.
    by_argument_count: dict[int, Callable[..., object]] = {
        1: lambda context, a: typed(a),
        2: lambda context, a, b: typed(a, b),
        3: lambda context, a, b, c: typed(a, b, c),
    }
    return cast(Callable[..., Result], intrinsic(by_argument_count[len(narrow) - 1]))


def _compare(sign: str) -> Emitter:
    """Return an emitter of a comparison."""
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)  # false wherever there is a NaN


_PAIRS = (_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)
_operator(operator.add, ir.IRBuilder.fadd, _lanes, *_PAIRS)
_operator(operator.sub, ir.IRBuilder.fsub, _lanes, *_PAIRS)
_operator(operator.mul, ir.IRBuilder.fmul, _lanes, *_PAIRS)
_operator(operator.iadd, ir.IRBuilder.fadd, _lanes, *_PAIRS)
_operator(operator.isub, ir.IRBuilder.fsub, _lanes, *_PAIRS)
_operator(operator.imul, ir.IRBuilder.fmul, _lanes, *_PAIRS)
_operator(operator.truediv, ir.IRBuilder.fdiv, _lanes, *_PAIRS)
_operator(operator.neg, ir.IRBuilder.fneg, _lanes, (_lanes,))
_operator(abs, _llvm("fabs"), _lanes, (_lanes,))
_operator(operator.and_, ir.IRBuilder.and_, _flags, (_flags, _flags))
_operator(operator.or_, ir.IRBuilder.or_, _flags, (_flags, _flags))
_operator(operator.invert, ir.IRBuilder.not_, _flags, (_flags,))


def _load(kind: ir.Type) -> Emitter:
    """Return an emitter that reads a value of this type from an address."""
    return lambda builder, address: builder.load(builder.inttoptr(address, kind.as_pointer()), align=1)


def _gather(builder: ir.IRBuilder, addresses: ir.Value, offset: ir.Value) -> ir.Value:
    """Emit a load for each lane. Several processors take longer over their own instruction for that."""
    whole = builder.fptosi(addresses, _INTEGERS)
    values = _FLOATS(ir.Undefined)
    for lane in map(ir.IntType(32), range(WIDTH)):
        address = builder.add(builder.extract_element(whole, lane), offset)
        values = builder.insert_element(values, _load(_DOUBLE)(builder, address), lane)
    return values


def _masked_integers(builder: ir.IRBuilder, value: ir.Value, mask: ir.Value) -> ir.Value:
    bits = builder.and_(
        builder.bitcast(value, _INTEGERS),
        builder.bitcast(_spread(builder, builder.bitcast(mask, _DOUBLE), WIDTH), _INTEGERS),
    )
    return builder.sitofp(bits, _FLOATS)


def _store(builder: ir.IRBuilder, address: ir.Value, value: ir.Value) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=1)


def _any_bits(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """Emit a test for any bit in any lane, other than the sign's."""
    bits = _llvm("vector.reduce.or", _LONG, f"v{WIDTH}i64")(builder, builder.bitcast(value, _INTEGERS))
    return builder.icmp_unsigned("!=", builder.shl(bits, _LONG(1)), _LONG(0))


def _largest(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """Emit a maximum by halves. LLVM's own takes each lane in turn, to look for NaN."""
    for distance in (4, 2, 1):
        places = ir.VectorType(ir.IntType(32), WIDTH)([lane ^ distance for lane in range(WIDTH)])
        other = builder.shuffle_vector(value, value, places)
        value = builder.select(builder.fcmp_ordered("<", value, other), other, value)
    return builder.extract_element(value, ir.IntType(32)(0))


def _any_lane(builder: ir.IRBuilder, flags: ir.Value) -> ir.Value:
    """Emit a test for any flag that is true."""
    bits = ir.IntType(flags.type.count)
    return builder.icmp_unsigned("!=", builder.bitcast(flags, bits), bits(0))


def _to_integers(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    return builder.bitcast(builder.fptosi(value, ir.VectorType(_LONG, value.type.count)), value.type)


def _on_integers(emit: Emitter) -> Emitter:
    """Treat the bits of lanes as 64-bit integers, which wrap around."""

    def call(builder: ir.IRBuilder, *values: ir.Value) -> ir.Value:
        result = emit(builder, *(builder.bitcast(value, _INTEGERS) for value in values))
        return builder.bitcast(result, _FLOATS) if result.type == _INTEGERS else result

    return call


def _prefetch(builder: ir.IRBuilder, address: ir.Value) -> None:
    """Emit a hint that an address will soon be read."""
    pointer = builder.inttoptr(address, ir.IntType(8).as_pointer())
    for_reading, second_level, data_cache = map(ir.IntType(32), (0, 2, 1))
    _llvm("prefetch", ir.VoidType(), "p0")(builder, pointer, for_reading, second_level, data_cache)


_address = types.int64
spread: Callable[[float], Lanes] = _function(lambda _, value: value, _lanes, _lanes)
load: Callable[[int], Lanes] = _function(_load(_FLOATS), _lanes, _address)
spread_wide: Callable[[float], Lanes] = _function(lambda _, value: value, _wide, _wide)
load_wide: Callable[[int], Lanes] = _function(_load(_wide.vector), _wide, _address)
load_integers: Callable[[int], Lanes] = _function(
    lambda builder, at: builder.sitofp(_load(_INTEGERS)(builder, at), _FLOATS), _lanes, _address
)
store: Callable[[int, Floats], None] = _function(_store, types.none, _address, _lanes)
load_word: Callable[[int], int] = _function(_load(_LONG), types.int64, _address)
load_byte: Callable[[int], int] = _function(_load(ir.IntType(8)), types.uint8, _address)
# from each lane's address, which a float holds exactly, plus an offset
gather: Callable[[Lanes, int], Lanes] = _function(_gather, _lanes, _lanes, types.int64)
store_word: Callable[[int, int], None] = _function(_store, types.none, _address, types.int64)
prefetch: Callable[[int], None] = _function(_prefetch, types.none, _address)

# a*b + c, rounded once
fma: Callable[[Lanes, Floats, Floats], Lanes] = _function(_llvm("fma"), _lanes, _lanes, _lanes, _lanes)
rint: Callable[[Lanes], Lanes] = _function(_llvm("rint"), _lanes, _lanes)
sqrt: Callable[[Lanes], Lanes] = _function(_llvm("sqrt"), _lanes, _lanes)
equal: Callable[[Floats, Floats], LaneFlags] = _function(_compare("=="), _flags, _lanes, _lanes)
below: Callable[[Floats, Floats], LaneFlags] = _function(_compare("<"), _flags, _lanes, _lanes)
at_most: Callable[[Floats, Floats], LaneFlags] = _function(_compare("<="), _flags, _lanes, _lanes)
where: Callable[[LaneFlags, Floats, Floats], Lanes] = _function(ir.IRBuilder.select, _lanes, _flags, _lanes, _lanes)
any_lane: Callable[[LaneFlags], bool] = _function(_any_lane, types.boolean, _flags)
# bitwise or: zero only where both are
either: Callable[[Lanes, Lanes], Lanes] = _function(_on_integers(ir.IRBuilder.or_), _lanes, _lanes, _lanes)
# in any lane; NaN counts
nonzero: Callable[[Lanes], bool] = _function(_any_bits, types.boolean, _lanes)
# of lanes that hold no NaN
largest: Callable[[Lanes], float] = _function(_largest, types.float64, _lanes)

# Lanes that hold the bits of integers, and not floats.
to_integers: Callable[[Lanes], Lanes] = _function(_to_integers, _lanes, _lanes)
# as floats, with only the bits of a mask
from_integers: Callable[[Lanes, int], Lanes] = _function(_masked_integers, _lanes, _lanes, types.int64)
integer_add: Callable[[Lanes, Lanes], Lanes] = _function(_on_integers(ir.IRBuilder.add), _lanes, _lanes, _lanes)
integer_fma: Callable[[Lanes, Lanes, Lanes], Lanes] = _function(
    _on_integers(lambda builder, a, b, c: builder.add(builder.mul(a, b), c)), _lanes, _lanes, _lanes, _lanes
)
integer_sum: Callable[[Lanes], int] = _function(
    _on_integers(_llvm("vector.reduce.add", _LONG, f"v{WIDTH}i64")), types.int64, _lanes
)
