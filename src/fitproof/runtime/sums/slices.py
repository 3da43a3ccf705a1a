"""Exact sums at the speed of BLAS.

Each column is cut into slices: floats that hold integers of at most 20 bits. A product of two has at most 40, and
a block of 8,192 such products adds up within 53. So a matrix product of the slices is exact, in any order.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations_with_replacement, islice

import numpy as np

from ..inputs.decimals import Decimals, Values
from .integers import integer_sums
from .totals import ProductPlan, Totals

BITS = 20
_RADIX = 2.0**BITS
_MOST_SLICES = 8  # a block that needs more spans many decades, and is split by size first
_FEW_ROWS = 30  # up to here, Python's integers beat the cost of calling NumPy
_UNTHREADED = 2**18  # products in one call to BLAS
_TILE = 32  # slices on a side of one piece of the matrix product
_ONES = np.ones((1, 8192))

# Until it has freed one large block, glibc returns each block's scratch arrays to the system, and the page faults of
# getting them back take three times as long as the sums. This memory is never touched, so it costs nothing.
np.empty(2**24, np.uint8)


def sliced_sums(plan: ProductPlan, columns: Sequence[Values]) -> Totals | None:
    """Return the exact sums of columns of any length, or None if a value is not finite."""
    step = max(256, min(8192, 2**17 // plan.degrees))  # fewer rows for large models, whose slices would fill the memory
    if len(columns[0]) <= step:
        return block_sums(plan, columns)
    result = plan.no_rows()
    for low in range(0, len(columns[0]), step):
        found = block_sums(plan, [column[low : low + step] for column in columns])
        if found is None:
            return None
        result = result.plus(found)
    return result


def block_sums(plan: ProductPlan, columns: Sequence[Values]) -> Totals | None:
    """Return the exact sums of one block, or None if a value is not finite."""
    rows = len(columns[0])
    if rows <= _FEW_ROWS:
        return integer_sums(plan, columns)
    cut, exponents, divisors = [], [], []
    for column in columns:
        exponent, divisor = 0, 1
        if isinstance(column, Decimals):
            steps, powers, divisor = column.alignment()
            if len(powers) > _MOST_SLICES * BITS // 4:
                return integer_sums(plan, columns)
            slices = _integer_slices(column.digits)
            if len(powers) > 1:
                slices = _product(slices, _integer_slices(powers)[:, steps])
        elif column.dtype.kind == "O":
            return integer_sums(plan, columns)
        elif column.dtype.kind == "i":
            slices = _integer_slices(column)
        else:
            sizes = np.abs(column)
            largest, smallest = sizes.item(sizes.argmax()), sizes.item(sizes.argmin())  # quicker than max and min
            if not math.isfinite(largest):
                return None
            top = math.frexp(largest)[1]
            low = math.frexp(smallest or sizes.min(where=sizes > 0, initial=largest))[1]
            count = math.ceil((top - low + 53) / BITS)
            if count > _MOST_SLICES:
                return _split_sums(plan, columns, sizes < math.ldexp(1, (top + low) // 2))
            slices = _float_slices(column, top, count)
            exponent = top - count * BITS
        cut.append(slices)
        exponents.append(exponent)
        divisors.append(divisor)
    nodes = plan.spread(cut, _ONES[:, :rows], _product)
    places, starts, lengths = _layout(plan, tuple(map(len, nodes)))
    products = _gram(np.concatenate(nodes)).take(places).astype(np.int64)
    digits = iter(np.add.reduceat(products, starts).tolist())
    values = []
    for length in lengths:
        value = 0
        for digit in islice(digits, length):
            value = (value << BITS) + digit
        values.append(value)
    return plan.totals(values, exponents, divisors)


def _gram(stack: np.ndarray) -> np.ndarray:
    """Return stack·stackᵀ, in pieces too small for BLAS to use threads: on a busy machine those stall a hundredfold."""
    size, rows = stack.shape
    if size * size * rows <= _UNTHREADED:
        return np.dot(stack, stack.T)
    length = _power_of_two_within(_UNTHREADED // min(size, _TILE) ** 2)
    if rows % length:
        stack = np.concatenate([stack, np.zeros((size, -rows % length))], axis=1)
    pieces = stack.reshape(size, -1, length).swapaxes(0, 1)
    gram = np.empty((size, size))
    gram[0, 0] = rows  # the first row is all ones; leaving it out of one side takes a quicker path through BLAS
    for left, top in combinations_with_replacement(range(0, size, _TILE), 2):
        i, j = slice(max(top, 1), top + _TILE), slice(left, left + _TILE)
        gram[i, j] = (pieces[:, i] @ pieces[:, j].swapaxes(1, 2)).sum(axis=0)
        gram[j, i] = gram[i, j].T
    return gram


def _power_of_two_within(limit: int) -> int:
    return 1 << (limit.bit_length() - 1)


def _split_sums(plan: ProductPlan, columns: Sequence[Values], small: np.ndarray) -> Totals | None:
    """Sum the rows with small values and the others apart, so that each part needs fewer slices."""
    first, second = (block_sums(plan, [column[rows] for column in columns]) for rows in (small, ~small))
    if first is None or second is None:
        return None
    return first.plus(second)


def _float_slices(column: np.ndarray, top: int, count: int) -> np.ndarray:
    """Slice floats below 2**top, lowest slice first. Every step is exact."""
    if abs(top) > 800:
        column, top = np.ldexp(column, -top), 0
    slices = column * _multipliers(top, count)
    np.rint(slices, out=slices)
    slices[:-1] -= slices[1:] * _RADIX
    return slices


@lru_cache(maxsize=256)
def _multipliers(top: int, count: int) -> np.ndarray:
    """Return, as a column, what brings each slice of floats below 2**top before the point."""
    return np.ldexp(1.0, BITS * np.arange(count, 0, -1)[:, None] - top)


def _integer_slices(column: np.ndarray) -> np.ndarray:
    """Slice integers. Only the highest slice carries the sign."""
    bits = max(column.item(column.argmax()), -column.item(column.argmin())).bit_length()
    slices = np.empty((max(1, math.ceil(bits / BITS)), len(column)))
    for place in range(len(slices) - 1):
        slices[place] = column & (2**BITS - 1)
        column = column >> BITS
    slices[-1] = column
    return slices


def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Multiply two sliced columns row by row, as in long multiplication."""
    if len(left) > len(right):
        left, right = right, left
    slices = np.zeros((len(left) + len(right) + 1, left.shape[1]))
    for place, row in enumerate(left):
        slices[place : place + len(right)] += row * right
    for _ in range(2):  # each pass leaves at most 2**19 in a slice, and a carry that is 20 bits shorter than before
        carries = np.rint(slices[:-1] * (1 / _RADIX))
        slices[1:] += carries
        carries *= _RADIX
        slices[:-1] -= carries
    while len(slices) > 1 and not slices[-1].any():
        slices = slices[:-1]
    return slices


@lru_cache(maxsize=16)
def _layout(plan: ProductPlan, counts: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """Return where the products of slices lie in the flat matrix, sum by sum and from the highest weight down.

    Those of one weight add up to a digit, which fits an int64, since blocks with many slices have few rows. Return too
    where each digit's products start, and each sum's number of digits.
    """
    size = sum(counts)
    rows = np.split(np.arange(size), np.cumsum(counts))
    shapes = [(counts[left], counts[right]) for left, right in plan.pairs]
    orders = {shape: _by_weight(shape) for shape in set(shapes)}
    places, sizes = [], []
    for (left, right), shape in zip(plan.pairs, shapes, strict=True):
        order, products_per_digit = orders[shape]
        places.append((rows[left][:, None] * size + rows[right]).take(order))
        sizes.append(products_per_digit)
    all_sizes = np.concatenate(sizes)
    return np.concatenate(places), all_sizes.cumsum() - all_sizes, list(map(len, sizes))


def _by_weight(shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat places of one sum's products, from the highest weight down, and how many have each weight."""
    weights = np.indices(shape).sum(axis=0).ravel()
    return np.argsort(-weights), np.bincount(weights)[::-1]
