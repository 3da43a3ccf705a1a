"""Exact sums of long columns, compiled: each block is cut into planes, and each sum is made of their dot products."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..inputs.decimals import Values
from ..inputs.reading import FLOAT, INTEGER
from ..sums.totals import ProductPlan, Totals
from .compiler import address_of, inner, kernel
from .dots import BLOCKS_A_DEPOSIT, COUNTS, EXPONENTS, FIRSTS, JOB, deposit_jobs, list_jobs, most_jobs, run_jobs
from .lanes import BYTES, WIDTH, load_word, store, store_word
from .planes import BITS, MOST_PLANES, REACH, ROWS, STEP, cut_column, multiply

_ROWS_A_CALL = 2**24  # keeps Ctrl-C prompt, and the long integers' digits far from overflowing


class _KernelLayout(NamedTuple):
    """A plan as arrays."""

    products: np.ndarray  # rows of two nodes
    pairs: np.ndarray  # rows of two nodes and the number of their sum
    places: np.ndarray  # where each node's planes start; node 0's are for staging input
    origin: int  # the bit of a long integer that stands for 1


def exact_sums(plan: ProductPlan, columns: Sequence[Values], extremes: np.ndarray | None = None) -> Totals | None:
    """Return the exact sums, or None for other types than float64 and int64, or values that do not fit in planes.

    Each row of `extremes` is filled with a column's least and greatest value.
    """
    if extremes is None:
        extremes = np.empty((len(columns), 2))
    sources = np.empty((len(columns), 3), np.int64)
    for place, column in enumerate(columns):
        if not isinstance(column, np.ndarray) or column.dtype not in (FLOAT, INTEGER):
            return None
        _describe(column.view(INTEGER), column.dtype == INTEGER, sources, place)
    rows = len(columns[0])
    if rows > _ROWS_A_CALL:
        later = np.empty_like(extremes)
        first = exact_sums(plan, [column[: rows // 2] for column in columns], extremes)
        second = exact_sums(plan, [column[rows // 2 :] for column in columns], later)
        np.minimum(extremes[:, 0], later[:, 0], out=extremes[:, 0])
        np.maximum(extremes[:, 1], later[:, 1], out=extremes[:, 1])
        return first.plus(second) if first and second else None
    products, pairs, places, origin = _layout(plan)
    memory = np.empty(places.item(-1) + BYTES, np.uint8)
    digits, scale_bits = _accumulate(sources, rows, products, pairs, places, origin, memory, extremes)
    if scale_bits < 0:
        return None
    data = digits.tobytes()
    size = 4 * digits.shape[1]
    values = [int.from_bytes(data[start : start + size], "little", signed=True) for start in range(0, len(data), size)]
    return Totals(values, 1 << scale_bits)


@kernel("void(Array(int64, 1, 'A', readonly=True, aligned=False), boolean, int64[:, ::1], int64)", allocates=False)
def _describe(column: np.ndarray, integers: bool, sources: np.ndarray, place: int) -> None:
    """Note a column's address, its stride, and whether it holds integers. NumPy takes longer to tell the address."""
    sources[place, 0], sources[place, 1], sources[place, 2] = address_of(column), column.strides[0], integers


@lru_cache(maxsize=128)
def _layout(plan: ProductPlan) -> _KernelLayout:
    """Turn a plan into arrays."""
    room = plan.spread([MOST_PLANES] * plan.width, 1, lambda left, right: left + right + 1)
    places = np.cumsum([0, *room], dtype=np.int64) * STEP
    origin = (REACH + 24) * plan.degree
    pairs = [(left, right, number) for number, (left, right) in enumerate(plan.pairs) if number > 0]
    pairs.sort(key=lambda pair: _cache_order(*pair))
    return _KernelLayout(np.array(plan.products, np.int64).reshape(-1, 2), np.array(pairs, np.int64), places, origin)


def _cache_order(left: int, right: int, _number: int) -> tuple[bool, int, bool, int]:
    """In this order three nodes stay in the first-level cache while the later ones stream past them.

    The stream runs backwards, and so ends with the three that stay next.
    """
    staying, streaming = (min(left, right) - 1) // 3, (max(left, right) - 1) // 3
    return right > 0, staying, streaming > staying, -max(left, right)


@inner
def _same(nodes: np.ndarray, others: np.ndarray) -> bool:
    """Tell whether two tables of nodes are equal."""
    differences = 0
    for row in range(nodes.shape[0]):
        for node in range(nodes.shape[1]):
            differences |= nodes[row, node] ^ others[row, node]
    return differences == 0


@inner
def _stage(source: int, stride: int, length: int, size: int, stage: int) -> None:
    """Copy a block of a column to where its values lie side by side, padded with zeros to whole lanes."""
    store(stage + size - BYTES, 0.0)
    for row in range(length):
        store_word(stage + 8 * row, load_word(source + row * stride))


@inner
def _extremes(source: int, stride: int, integers: bool, length: int) -> tuple[float, float]:
    """Return the least and the greatest of some values, taken one at a time."""
    least, most = np.inf, -np.inf
    for row in range(length):
        word = np.int64(load_word(source + stride * row))
        value = float(word) if integers else word.view(np.float64)
        least, most = min(least, value), max(most, value)
    return least, most


@inner
def _carry(totals: np.ndarray, low: int, high: int) -> None:
    """Carry the overflow of each long integer's digits, from place `low` to place `high`."""
    for k in range(len(totals)):
        carry = 0
        for place in range(low, high + 1):
            carry += totals[k, place]
            totals[k, place] = carry & 0xFFFFFFFF
            carry >>= 32


@inner
def _lowest_bit(totals: np.ndarray, low: int, limit: int) -> int:
    """Return the lowest bit that is set in any long integer, or else `limit`. None is set below place `low`."""
    for place in range(low, (limit >> 5) + 1):
        bits = 0
        for k in range(len(totals)):
            bits |= totals[k, place]
        for bit in range(32):
            if bits >> bit & 1:
                return min(32 * place + bit, limit)
    return limit


@inner
def _write_digits(totals: np.ndarray, bit: int, digits: np.ndarray) -> None:
    """Copy each long integer's digits, from this bit up."""
    for k in range(len(totals)):
        for place in range(digits.shape[1]):
            source = (bit >> 5) + place
            digits[k, place] = (totals[k, source] | totals[k, source + 1] << 32) >> (bit & 31) & 0xFFFFFFFF


@kernel(
    "Tuple((uint32[:, ::1], int64))"
    "(int64[:, ::1], int64, int64[:, ::1], int64[:, ::1], int64[::1], int64, uint8[::1], float64[:, ::1])"
)
def _accumulate(
    sources: np.ndarray,
    rows: int,
    products: np.ndarray,
    pairs: np.ndarray,
    places: np.ndarray,
    origin: int,
    memory: np.ndarray,
    extremes: np.ndarray,
) -> tuple[np.ndarray, int]:
    """Return each sum's 32-bit digits in two's complement, and how many bits follow the point; -1 on failure."""
    width = len(sources)
    stage = (address_of(memory) + BYTES - 1) & -BYTES  # aligned

    nodes = np.zeros((3, len(places)), np.int64)
    firsts, counts, exponents = nodes[FIRSTS], nodes[COUNTS], nodes[EXPONENTS]
    for node in range(len(places)):
        firsts[node], counts[node] = stage + places[node], 1

    totals = np.zeros((len(pairs) + 1, origin // 16 + 16), np.int64)  # a long integer for each sum
    lowest = highest = origin  # the bits that have been added at
    ahead = np.empty(width, np.int64)  # the address of each column's next block
    jobs, with_ones, others = np.empty(0, np.uint8), 0, 0
    nodes_of_jobs = np.zeros_like(nodes)

    for c in range(width):
        extremes[c, 0], extremes[c, 1] = np.inf, -np.inf

    for start in range(0, rows, ROWS):
        length = min(ROWS, rows - start)
        size = (length + WIDTH - 1) // WIDTH * BYTES

        # Cut the columns into planes, backwards, since the first ones are needed first.
        for c in range(width - 1, -1, -1):
            stride = sources[c, 1]
            source = sources[c, 0] + start * stride
            ahead[c] = source + ROWS * stride
            if stride != 8 or size != 8 * length:
                _stage(source, stride, length, size, stage)
                source = stage
            integers = sources[c, 2] != 0
            later = ahead[c] + ROWS * stride  # asking for each block twice, here and in `run_jobs`, proves quicker
            count, exponent, least, most = cut_column(
                source, integers, size, firsts[c + 1], exponents[c + 1], stage, later
            )
            if count < 0:
                return np.empty((0, 0), np.uint32), -1
            counts[c + 1], exponents[c + 1] = count, exponent
            if size != 8 * length:  # the block ended in zeros that are no data
                least, most = _extremes(sources[c, 0] + start * stride, stride, integers, length)
            extremes[c, 0], extremes[c, 1] = min(extremes[c, 0], least), max(extremes[c, 1], most)

        # Multiply them.
        for k in range(len(products)):
            a, b = products[k, 0], products[k, 1]
            node = 1 + width + k
            first, last = multiply(firsts[a], counts[a], firsts[b], counts[b], size, stage + places[node])
            firsts[node], counts[node] = stage + places[node] + first * STEP, last - first
            exponents[node] = exponents[a] + exponents[b] + (2 - first) * BITS

        # Take the dot products. Most blocks have the same planes as the one before, and so the same jobs.
        is_new = not _same(nodes, nodes_of_jobs)
        if is_new or start % (BLOCKS_A_DEPOSIT * ROWS) == 0:
            deposit_jobs(address_of(jobs), with_ones + others)
        if is_new:
            nodes_of_jobs = nodes.copy()
            jobs = np.zeros(most_jobs(pairs, nodes) * JOB, np.uint8)
            with_ones, others, low_bit, high_bit = list_jobs(pairs, nodes, origin, totals, address_of(jobs))
            lowest, highest = min(lowest, low_bit), max(highest, high_bit)
        run_jobs(address_of(jobs), with_ones, others, size, ahead)
    deposit_jobs(address_of(jobs), with_ones + others)
    totals[0] = 0
    totals[0, origin >> 5] = rows
    high = (highest >> 5) + 9
    _carry(totals, lowest >> 5, high)
    first_bit = _lowest_bit(totals, lowest >> 5, origin)  # zeros at the end would only slow the elimination
    digits = np.empty((len(totals), high - (first_bit >> 5)), np.uint32)
    _write_digits(totals, first_bit, digits)
    return digits, origin - first_bit
