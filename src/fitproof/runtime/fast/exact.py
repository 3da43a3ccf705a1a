"""Exact sums of long columns: the method of `slices`, compiled.

A slice holds integers of at most 23 bits and a sign. Each of the eight lanes adds at most 128 products of two, which
stays within 53 bits. So every operation is exact, and the block's results go into one long integer for each sum.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ..inputs import FLOAT, INTEGER
from ..summation import Plan, Totals
from .compiler import inner, kernel
from .lanes import (
    BYTES,
    WIDTH,
    below,
    either,
    fma,
    largest,
    load,
    load_integers,
    nonzero,
    peek,
    poke,
    prefetch,
    rint,
    spread,
    store,
    where,
    whole_sum,
)

_BITS = 24
_RADIX = 2.0**_BITS
_ROWS = 512
_STEP = 8 * _ROWS + BYTES  # from one slice to the next; the extra keeps them in different cache sets
_MOST_SLICES = 9  # for a column; a block that needs more is left to NumPy, which splits it by size
_LONGEST_PRODUCT = 100  # slices; so many products of two still add up exactly
_REACH = 1280  # no slice of a column weighs more than 2**_REACH, or less than its inverse
_ROWS_A_CALL = 2**24  # keeps the long integers' digits from overflowing, and Ctrl-C prompt


def exact_sums(plan: Plan, columns: Sequence[Any]) -> Totals | None:
    """Return the exact sums, or None for other types than float64 and int64, or values that do not slice."""
    if not all(type(column) is np.ndarray and column.dtype in (FLOAT, INTEGER) for column in columns):
        return None
    if (rows := len(columns[0])) > _ROWS_A_CALL:
        halves = [exact_sums(plan, [c[part] for c in columns]) for part in (slice(rows // 2), slice(rows // 2, None))]
        return halves[0] and halves[1] and halves[0].plus(halves[1])
    sources = np.array([(column.ctypes.data, column.strides[0], column.dtype == INTEGER) for column in columns])
    products, pairs, places, origin = _layout(plan)
    digits, low = _accumulate(sources, rows, products, pairs, places, origin, np.empty(places[-1] + BYTES, np.uint8))
    if low < 0:
        return None
    data, size = digits.tobytes(), 4 * digits.shape[1]
    values = [int.from_bytes(data[start : start + size], "little", signed=True) for start in range(0, len(data), size)]
    return Totals(values, 1 << (origin - 32 * low))


@lru_cache(maxsize=128)
def _layout(plan: Plan) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The plan as arrays; where each node's slices start, after one to stage input in; the bit that stands for 1."""
    room = plan.spread([_MOST_SLICES] * plan.width, 3, int.__add__)
    places = np.cumsum([1, *room], dtype=np.int64) * _STEP
    origin = _REACH * max(map(len, plan.monomials))
    return np.array(plan.products, np.int64).reshape(-1, 2), np.array(plan.pairs, np.int64), places, origin


@inner
def _fetch(address: int, integers: bool) -> Any:
    return load_integers(address) if integers else load(address)


@inner
def _cut(source: int, integers: bool, size: int, target: int, exponent: int) -> tuple[int, float]:
    """Cut three slices, the first weighing 2**exponent. Return how many are used (4: not enough), and the peak."""
    scale, unscale = math.ldexp(1.0, -exponent), math.ldexp(1.0, exponent)
    peak = seconds = thirds = rests = lost = spread(0.0)
    for at in range(0, size, BYTES):
        value = _fetch(source + at, integers)
        prefetch(source + at + size)
        scaled = value * scale
        first = rint(scaled)
        rest = (scaled - first) * _RADIX
        second = rint(rest)
        third = (rest - second) * _RADIX
        store(target + at, first)
        store(target + _STEP + at, second)
        store(target + 2 * _STEP + at, third)
        peak = where(below(peak, abs(value)), abs(value), peak)
        seconds, thirds, rests = either(seconds, second), either(thirds, third), either(rests, third - rint(third))
        lost = either(lost, fma(scaled, unscale, -value))  # underflow, overflow, infinity or NaN
    return -1 if nonzero(lost) else 4 if nonzero(rests) else 3 if nonzero(thirds) else 2 if nonzero(
        seconds
    ) else 1, largest(peak)


@inner
def _slice_column(source: int, integers: bool, size: int, target: int, exponent: int) -> tuple[int, int]:
    """Slice a block, trying the last block's exponent first. Return the number of slices (-1: no) and the exponent."""
    count = -1
    for _ in range(2):
        count, peak = _cut(source, integers, size, target, exponent)
        if integers and peak >= 2.0**53:
            for at in range(0, size, 8):
                value = peek(source + at)
                for place in range(2, -1, -1):
                    carry = (value >> _BITS) + ((value >> (_BITS - 1)) & 1)
                    poke(target + place * _STEP + at, np.float64(value - (carry << _BITS)).view(np.int64))
                    value = carry
            return 3, 2 * _BITS
        best = math.frexp(peak)[1] - (_BITS - 1)
        if peak == 0 or best <= exponent <= best + 2:
            break
        if not abs(best) < 1000:
            return -1, 0
        exponent = best + 1
    while count > 3:  # the last slice still has a fraction: move that to a further one
        if count > _MOST_SLICES:
            return -1, 0
        last, rests = target + (count - 2) * _STEP, spread(0.0)
        for at in range(last, last + size, BYTES):
            value = load(at)
            rest = (value - rint(value)) * _RADIX
            store(at, rint(value))
            store(at + _STEP, rest)
            rests = either(rests, rest - rint(rest))
        if not nonzero(rests):
            break
        count += 1
    return count, exponent


@inner
def _multiply(left: int, lefts: int, right: int, rights: int, size: int, target: int) -> None:
    """Long multiplication, from the lowest slice up. Each carry waits in the slice above."""
    _clear(target + (lefts + rights - 1) * _STEP, size)
    for digit in range(lefts + rights - 1, 0, -1):
        here = target + digit * _STEP
        for i in range(max(0, digit - rights), min(lefts, digit)):
            a, b = left + i * _STEP, right + (digit - 1 - i) * _STEP
            for at in range(0, size, BYTES):
                store(here + at, fma(load(a + at), load(b + at), load(here + at)))
        for at in range(here, here + size, BYTES):
            carry = rint(load(at) * (1 / _RADIX))
            store(at, fma(carry, -_RADIX, load(at)))
            store(at - _STEP, carry)


@inner
def _clear(target: int, size: int) -> None:
    for at in range(target, target + size, BYTES):
        store(at, 0.0)


@inner
def _deposit(total: int, bit: int, value: int) -> None:
    """Add value * 2**bit to a long integer, whose 32-bit digits have room to overflow."""
    at, low, high = total + 8 * (bit >> 5), (value & 0xFFFFFFFF) << (bit & 31), (value >> 32) << (bit & 31)
    poke(at, peek(at) + (low & 0xFFFFFFFF))
    poke(at + 8, peek(at + 8) + (low >> 32) + (high & 0xFFFFFFFF))
    poke(at + 16, peek(at + 16) + (high >> 32))


@inner
def _tile(left: int, right: int, size: int, total: int, bit: int, wide: bool, same: bool) -> None:
    """Add the products of three slices with three (`wide`) or with one. The two flags are known when compiling."""
    zero = s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = spread(0.0)
    for at in range(0, size, BYTES):
        a0, a1, a2, b0 = load(left + at), load(left + _STEP + at), load(left + 2 * _STEP + at), load(right + at)
        s00, s10, s20 = fma(a0, b0, s00), fma(a1, b0, s10), fma(a2, b0, s20)
        if wide:
            b1, b2 = load(right + _STEP + at), load(right + 2 * _STEP + at)
            s11, s21, s22 = fma(a1, b1, s11), fma(a2, b1, s21), fma(a2, b2, s22)
            if not same:
                s01, s02, s12 = fma(a0, b1, s01), fma(a0, b2, s02), fma(a1, b2, s12)
    if same:
        s01, s02, s12 = s10, s20, s21
    _deposit(total, bit, whole_sum(s00, zero, zero))
    _deposit(total, bit - _BITS, whole_sum(s01, s10, zero))
    _deposit(total, bit - 2 * _BITS, whole_sum(s02, s11, s20))
    if wide:
        _deposit(total, bit - 3 * _BITS, whole_sum(s12, s21, zero))
        _deposit(total, bit - 4 * _BITS, whole_sum(s22, zero, zero))


@inner
def _dot(left: int, lefts: int, right: int, rights: int, size: int, total: int, bit: int) -> None:
    """Add the dot product of two sliced nodes, whose slices are padded with zeros to a multiple of three."""
    for i in range(0, lefts, 3):
        for j in range(0, rights, 3):
            a, b, place = left + i * _STEP, right + j * _STEP, bit - (i + j) * _BITS
            if j == rights - 1:
                _tile(a, b, size, total, place, False, False)
            elif a == b:
                _tile(a, a, size, total, place, True, True)
            else:
                _tile(a, b, size, total, place, True, False)


@kernel(
    "Tuple((uint32[:, ::1], int64))(int64[:, ::1], int64, int64[:, ::1], int64[:, ::1], int64[::1], int64, uint8[::1])"
)
def _accumulate(sources: Any, rows: int, products: Any, pairs: Any, places: Any, origin: int, memory: Any) -> Any:
    """Return each sum's 32-bit digits in two's complement, and the place of the lowest; -1 there on failure."""
    stage = (np.int64(memory.ctypes.data) + BYTES - 1) & -BYTES
    counts, exponents = np.ones(len(places), np.int64), np.zeros(len(places), np.int64)
    totals = np.zeros((len(pairs), origin // 16 + 8), np.int64)
    lowest = highest = origin
    for at in range(0, 8 * _ROWS, BYTES):
        store(stage + places[0] + at, 1.0)
    for start in range(0, rows, _ROWS):
        length = min(_ROWS, rows - start)
        size = (length + WIDTH - 1) // WIDTH * BYTES
        for node in range(1, len(places) - 1):
            target = stage + places[node]
            if node <= len(sources):
                stride = sources[node - 1, 1]
                source = sources[node - 1, 0] + start * stride
                if stride != 8 or size != 8 * length:
                    store(stage + size - BYTES, 0.0)
                    for row in range(length):
                        poke(stage + 8 * row, peek(source + row * stride))
                    source = stage
                count, exponent = _slice_column(source, sources[node - 1, 2] != 0, size, target, exponents[node])
            else:
                a, b = products[node - 1 - len(sources), 0], products[node - 1 - len(sources), 1]
                _multiply(stage + places[a], counts[a], stage + places[b], counts[b], size, target)
                count = counts[a] + counts[b] if min(counts[a], counts[b]) <= _LONGEST_PRODUCT else -1
                exponent = exponents[a] + exponents[b] + _BITS
            if count < 0:
                return np.empty((0, 0), np.uint32), -1
            counts[node], exponents[node] = count, exponent
            if count > 3 or node > len(sources):
                for spare in range(count, (count + 2) // 3 * 3):
                    _clear(target + spare * _STEP, size)
        for k in range(1, len(pairs)):
            a, b = pairs[k, 0], pairs[k, 1]
            bit, total = origin + exponents[a] + exponents[b], np.int64(totals.ctypes.data) + k * totals.strides[0]
            lowest, highest = min(lowest, bit - (counts[a] + counts[b] + 2) * _BITS), max(highest, bit)
            _dot(stage + places[a], counts[a], stage + places[b], counts[b], size, total, bit)
    totals[0, origin >> 5] = rows
    low = max(lowest, 0) >> 5
    digits = np.empty((len(pairs), (highest >> 5) + 5 - low), np.uint32)
    for k in range(len(pairs)):
        carry = 0
        for place in range(digits.shape[1]):
            carry += totals[k, low + place]
            digits[k, place] = carry & 0xFFFFFFFF
            carry >>= 32
    return digits, low
