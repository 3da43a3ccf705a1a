"""Cut a block of a column into planes, and multiply such columns, without error.

A plane holds one integer below 2**72 for each row, twice: as a float, and modulo 2**63. Most columns of floats are one
plane times a power of two. Any further planes each weigh 2**48 less than the one before.
"""

import math
from typing import TypeAlias

import numpy as np

from .compiler import inner
from .lanes import (
    BYTES,
    Lanes,
    below,
    either,
    fma,
    integer_add,
    largest,
    load,
    load_integers,
    load_word,
    nonzero,
    prefetch,
    rint,
    spread,
    store,
    store_word,
    to_integers,
    where,
)

ROWS = 512
TOP = 72  # bits in a plane's integers
BITS = 48  # from the weight of one plane to that of the next
SUMS = 16 * ROWS  # where, after its rows, a plane keeps each lane's sum: roughly as a float, and modulo 2**63
STEP = SUMS + 2 * BYTES  # from one plane to the next
MOST_PLANES = 5  # for a column; a block that needs more is left to NumPy, which splits it by size
REACH = 1000  # no plane of a column weighs more than 2**REACH, or less than its inverse

_RADIX = 2.0**BITS

PlaneSums: TypeAlias = tuple[Lanes, Lanes]  # roughly as floats, and modulo 2**63


@inner
def _put(at: int, value: Lanes, sums: PlaneSums) -> PlaneSums:
    """Store eight integers and their residues, and return `sums` with each added."""
    residue = to_integers(fma(rint(value * 2.0**-63), -(2.0**63), value))
    store(at, value)
    store(at + BYTES, residue)
    rough, wrapped = sums
    return rough + value, integer_add(wrapped, residue)


@inner
def _put_sums(plane: int, sums: PlaneSums) -> None:
    """Store a plane's sums after its rows."""
    rough, wrapped = sums
    store(plane + SUMS, rough)
    store(plane + SUMS + BYTES, wrapped)


@inner
def _complete(plane: int, size: int) -> bool:
    """Fill in a plane that has only its floats. Return whether any is not 0."""
    seen = spread(0.0)
    sums = seen, seen
    for at in range(plane, plane + 2 * size, 2 * BYTES):
        value = load(at)
        seen = either(seen, value)
        sums = _put(at, value, sums)
    _put_sums(plane, sums)
    return nonzero(seen)


@inner
def _power(exponent: int) -> float:
    """Return 2**exponent, made from its bits."""
    return np.int64((exponent + 1023) << 52).view(np.float64)


@inner
def _bits(value: int) -> int:
    """Return the bits of the float that equals a short integer."""
    return int(np.float64(value).view(np.int64))


@inner
def _fetch(address: int, integers: bool) -> Lanes:
    """Load eight values of a column as floats."""
    return load_integers(address) if integers else load(address)


@inner
def _cut(source: int, integers: bool, size: int, target: int, exponent: int, later: int) -> tuple[bool, float, float]:
    """Round to a plane that weighs 2**exponent. Return whether anything is left over, and the extreme values."""
    scale, weight = _power(-exponent), _power(exponent)
    rests = spread(0.0)
    least, most = spread(math.inf), spread(-math.inf)
    sums = rests, rests
    for at in range(0, size, BYTES):
        value = _fetch(source + at, integers)
        prefetch(later + at)
        whole = rint(value * scale)
        sums = _put(target + 2 * at, whole, sums)
        least = where(below(value, least), value, least)
        most = where(below(most, value), value, most)
        rests = either(rests, fma(whole, -weight, value))  # NaN, if the value is not finite
    _put_sums(target, sums)
    return nonzero(rests), -largest(-least), largest(most)


@inner
def cut_column(
    source: int, integers: bool, size: int, target: int, exponent: int, spare: int, later: int
) -> tuple[int, int, float, float]:
    """Return the number of planes, or -1; the first one's exponent; and the least and the greatest value.

    The last block's `exponent` is tried first. Meanwhile a block of input is fetched from the address `later`.
    """
    more, least, most = _cut(source, integers, size, target, exponent, later)
    peak = max(-least, most)
    if integers and peak >= 2.0**53:  # too long for one float
        for at in range(0, size, 8):
            value = load_word(source + at)
            place = target + at + at // BYTES * BYTES  # past the residues of the groups of eight before it
            store_word(place, _bits(value >> BITS))
            store_word(place + STEP, _bits(value & (2**BITS - 1)))
        _complete(target, size)
        _complete(target + STEP, size)
        return 2, BITS, least, most
    if peak > 0 and not 2.0 ** (TOP - 3) <= peak * _power(-exponent) < 2.0**TOP:
        exponent = math.frexp(peak)[1] + 1 - TOP
        if not abs(exponent) < REACH - MOST_PLANES * BITS:
            return -1, 0, least, most
        more, _, _ = _cut(source, integers, size, target, exponent, later)
    count = 1
    while more:
        if count == MOST_PLANES:
            return -1, 0, least, most
        weight = _power(exponent - (count - 1) * BITS)
        for at in range(0, size, BYTES):
            store(spare + at, fma(load(target + 2 * at), -weight, _fetch(source + at, integers)))
        source, integers = spare, False  # go on with what is left over
        target += STEP
        more, _, _ = _cut(source, integers, size, target, exponent - count * BITS, later)
        count += 1
    return count, exponent, least, most


@inner
def _split(value: Lanes, unit: float) -> tuple[Lanes, Lanes]:
    """Return how many units are nearest to the value, and the rest."""
    units = rint(value * (1 / unit))
    return units, fma(units, -unit, value)


@inner
def _carry(target: int, count: int, size: int) -> None:
    """Move what exceeds 48 bits in each plane to the one before."""
    for plane in range(target + (count - 1) * STEP, target, -STEP):
        for at in range(plane, plane + 2 * size, 2 * BYTES):
            carry, rest = _split(load(at), _RADIX)
            store(at, rest)
            store(at - STEP, load(at - STEP) + carry)


@inner
def multiply(left: int, left_count: int, right: int, right_count: int, size: int, target: int) -> tuple[int, int]:
    """Long multiplication. The first plane weighs 2**96 times the factors' first. Return the range that is not 0.

    One plane of `left` adds less than 2**49.7 to each of the result's, so eight fit in a float between carries.
    """
    count = left_count + right_count + 1
    for plane in range(target, target + count * STEP, STEP):
        for at in range(plane, plane + 2 * size, 2 * BYTES):
            store(at, 0.0)
    for i in range(left_count):
        for j in range(right_count):
            a, b, out = left + i * STEP, right + j * STEP, target + (i + j) * STEP
            for at in range(0, 2 * size, 2 * BYTES):
                x, y = load(a + at), load(b + at)
                product = x * y
                top, rest = _split(product, _RADIX * _RADIX)
                middle, bottom = _split(rest, _RADIX)
                more_middle, more_bottom = _split(fma(x, y, -product), _RADIX)
                store(out + at, load(out + at) + top)
                store(out + STEP + at, load(out + STEP + at) + (middle + more_middle))
                store(out + 2 * STEP + at, load(out + 2 * STEP + at) + (bottom + more_bottom))
        if i % 8 == 7:
            _carry(target, count, size)
    first, last = count, 0
    for k in range(count):
        if _complete(target + k * STEP, size):
            first, last = min(first, k), k
    return min(first, last), last + 1
