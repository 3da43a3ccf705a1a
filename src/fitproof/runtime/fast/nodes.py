"""The nodes of a product plan on a block of rows, as balls, for eight ranges side by side; and their sums.

A node has eight balls for each row, and after the rows its *profile*: the largest high part, the sum of the radii, and
something that is 0 only if every value is one float that is safe from underflow.
"""

from typing import TypeAlias

import numpy as np

from .balls import TINY, UP, Ball, U, add, multiply, negative, two_sum
from .columns import ADDRESS, IS_INTEGER, ROW_STRIDE, START_STRIDE, fetch
from .compiler import inner, pasted
from .lanes import (
    BYTES,
    Lanes,
    at_most,
    below,
    either,
    equal,
    fma,
    largest,
    load,
    prefetch,
    rint,
    spread,
    store,
    where,
)

ROWS = 128
BALLS = 3 * BYTES  # the size of eight balls
NODE = (ROWS + 2) * BALLS  # the rows, the profile, and a column's anchors
_PROFILE, ANCHORS = ROWS * BALLS, (ROWS + 1) * BALLS
_RUN = 32  # rows that are added up before the sum is made a ball again
_SAFE = 2.0**-450  # from here up, the error of a product of two floats is itself a float

Profile: TypeAlias = tuple[Lanes, Lanes, Lanes]


@inner
def load_balls(at: int) -> Ball:
    """Load eight balls whose parts lie one after the other."""
    return load(at), load(at + BYTES), load(at + 2 * BYTES)


@inner
def store_balls(at: int, ball: Ball) -> None:
    """Store them so."""
    high, low, radius = ball
    store(at, high)
    store(at + BYTES, low)
    store(at + 2 * BYTES, radius)


@inner
def _addresses(columns: np.ndarray, column: int, starts: Lanes) -> Lanes:
    """Return where each lane's range starts in a column."""
    return starts * float(columns[column, START_STRIDE]) + float(columns[column, ADDRESS])


@pasted
def set_anchors(node: int, columns: np.ndarray, column: int, starts: Lanes, lengths: Lanes) -> None:
    """Of the first, middle and last value of each lane's range, take the one that lies between the others."""
    is_integer = columns[column, IS_INTEGER] != 0
    stride = float(columns[column, ROW_STRIDE])
    first = _addresses(columns, column, starts)
    a, a_low = fetch(first, 0, is_integer)
    b, b_low = fetch(first + rint((lengths - 1.0) * 0.5) * stride, 0, is_integer)
    c, c_low = fetch(first + (lengths - 1.0) * stride, 0, is_integer)
    b_is_central, c_is_central = at_most(0.0, (b - a) * (c - b)), at_most(0.0, (c - a) * (b - c))
    store(node + ANCHORS, where(b_is_central, b, where(c_is_central, c, a)))
    store(node + ANCHORS + BYTES, where(b_is_central, b_low, where(c_is_central, c_low, a_low)))


@inner
def _less_anchors(value: tuple[Lanes, Lanes], anchors: Ball, is_integer: bool) -> Ball:
    high, low = value
    if is_integer:
        return add((high, low, spread(0.0)), negative(anchors))
    high, low = two_sum(high, -anchors[0])
    return high, low, spread(0.0)


@inner
def _keep(at: int, ball: Ball, profile: Profile) -> Profile:
    """Store one row of a node, and return the profile with it counted."""
    store_balls(at, ball)
    high, low, radius = ball
    most, radii, rough = profile
    size = abs(high)
    rough = either(either(rough, low), where(below(size, _SAFE), size, 0.0))
    return where(below(most, size), size, most), radii + radius, rough


@pasted
def fill(
    nodes: int, columns: np.ndarray, products: np.ndarray, stale: np.ndarray,
    starts: Lanes, lengths: Lanes, direction: int, first: int, rows: int,
) -> None:  # fmt: skip
    """Compute the stale nodes on some rows of each lane's range, from its row `first` on. Beyond its end they are 0.

    Even an empty range must start at a row that exists.
    """
    zero = spread(0.0)
    in_all_lanes = max(0, min(rows, int(-largest(-lengths)) - first))
    for c in range(len(columns)):
        if not stale[c + 1]:
            continue
        node, stride = nodes + (c + 1) * NODE, direction * columns[c, ROW_STRIDE]
        is_integer = columns[c, IS_INTEGER] != 0
        addresses = _addresses(columns, c, starts)
        anchors = load_balls(node + ANCHORS)
        profile = zero, zero, zero
        ahead = int(largest(addresses)) + rows * BYTES  # where later fits' rows lie, if they follow these
        for row in range(in_all_lanes):
            prefetch(ahead + row * BYTES)
            value = fetch(addresses, (first + row) * stride, is_integer)
            profile = _keep(node + row * BALLS, _less_anchors(value, anchors, is_integer), profile)
        for row in range(in_all_lanes, rows):
            present = below(float(first + row), lengths)
            high, low = fetch(addresses + where(present, float((first + row) * stride), 0.0), 0, is_integer)
            value = where(present, high, anchors[0]), where(present, low, anchors[1])
            profile = _keep(node + row * BALLS, _less_anchors(value, anchors, is_integer), profile)
        store_balls(node + _PROFILE, profile)
    for k in range(len(products)):
        if stale[1 + len(columns) + k]:
            node = nodes + (1 + len(columns) + k) * NODE
            left, right = nodes + products[k, 0] * NODE, nodes + products[k, 1] * NODE
            profile = zero, zero, zero
            for at in range(0, rows * BALLS, BALLS):
                profile = _keep(node + at, multiply(load_balls(left + at), load_balls(right + at)), profile)
            store_balls(node + _PROFILE, profile)


@pasted
def _doubt(left: int, right: int, rows: int) -> Lanes:
    """Bound what the radii, the low parts and underflow do to a dot product, beyond the roundings of its sum."""
    a_largest, a_radii, a_rough = load_balls(left + _PROFILE)
    b_largest, b_radii, b_rough = load_balls(right + _PROFILE)
    doubt = a_largest * b_radii + a_radii * (b_largest + b_radii) + (8 * U * U * rows) * (a_largest * b_largest) + TINY
    is_plain = equal(either(a_rough, b_rough), 0.0) & equal(a_radii + b_radii, 0.0)
    return where(is_plain | equal(a_largest + a_radii, 0.0) | equal(b_largest + b_radii, 0.0), 0.0, doubt)


@pasted
def add_products(nodes: int, pairs: np.ndarray, stale: np.ndarray, rows: int, totals: int, afresh: bool) -> None:
    """Add the dot product of each pair of nodes, of which one is stale, to its total or else to 0.

    The high parts are added with what each sum loses kept, as by Ogita, Rump and Oishi. The rest is added in floats,
    and the sizes of its partial sums bound the error of that.
    """
    for k in range(len(pairs)):
        if not (stale[pairs[k, 0]] or stale[pairs[k, 1]]):
            continue
        left, right = nodes + pairs[k, 0] * NODE, nodes + pairs[k, 1] * NODE
        doubt = _doubt(left, right, rows)
        for first in range(0, rows * BALLS, _RUN * BALLS):
            last = min(first + _RUN * BALLS, rows * BALLS)
            high = low = sizes = spread(0.0)
            if pairs[k, 1] == 0:
                for at in range(left + first, left + last, BALLS):
                    high, lost = two_sum(high, load(at))
                    low = low + (lost + load(at + BYTES))
                    sizes = sizes + abs(low)
            else:
                for at in range(first, last, BALLS):
                    a, b = load(left + at), load(right + at)
                    product = a * b
                    rest = fma(load(left + at + BYTES), b, fma(a, load(right + at + BYTES), fma(a, b, -product)))
                    high, lost = two_sum(high, product)
                    low = low + (lost + rest)
                    sizes = sizes + abs(low)
            high, low = two_sum(high, low)
            radius = (4 * U * sizes + doubt) * UP + where(equal(sizes, 0.0), 0.0, TINY)
            total = high, low, radius
            if first or not afresh:
                total = add(load_balls(totals + k * BALLS), total)
            store_balls(totals + k * BALLS, total)
            doubt = spread(0.0)


@pasted
def add_running(nodes: int, pairs: np.ndarray, rows: int, table: int) -> None:
    """Write, after the sums in the table's first row, what they are after each further row."""
    size = len(pairs) * BALLS
    for row in range(rows):
        for k in range(len(pairs)):
            term = load_balls(nodes + pairs[k, 0] * NODE + row * BALLS)
            if pairs[k, 1] != 0:
                term = multiply(term, load_balls(nodes + pairs[k, 1] * NODE + row * BALLS))
            at = table + row * size + k * BALLS
            store_balls(at + size, add(load_balls(at), term))


@pasted
def start_ones(nodes: int) -> None:
    """Give node 0, which is all ones, its profile."""
    store(nodes + _PROFILE, 1.0)
