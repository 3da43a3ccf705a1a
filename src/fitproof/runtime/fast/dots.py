"""Exact dot products of planes, whose terms are integers below 2**144.

Each is taken twice: in double-double, which is wrong by less than 2**60, and in integers that wrap around, which is
right modulo 2**63. Only one integer fits both. The manual's page on rounding has the bound.
"""

from typing import TypeAlias

import numpy as np

from .compiler import address_of, inner, subroutine
from .lanes import (
    BYTES,
    Lanes,
    fma,
    integer_fma,
    integer_sum,
    load,
    load_word,
    prefetch,
    rint,
    spread,
    store_word,
    to_integers,
)
from .planes import BITS, ROWS, STEP, SUMS

_HIGH, _LOW = 99, 56  # the units, as powers of two, in which the two parts of the double-double are read
_START = 1.5 * 2.0 ** (_HIGH + 52)  # a lane's 64 terms leave it in the same binade, where a float's last bit is 2**99
_TOGETHER = 3  # dot products in one loop

# The rows of a table with a column for each node: the address of its first plane, the number of its planes, and the
# first one's exponent.
FIRSTS, COUNTS, EXPONENTS = range(3)

# A job is a dot product that is taken in each block, as seven 64-bit integers: the addresses of two planes and of a
# long integer, the bit there to add at, and what waits to be added, in units of 2**_HIGH, 2**_LOW and 1. These are
# their offsets in bytes, and the size of a job.
_LEFT, _RIGHT, _TOTAL, _BIT, _HIGHS, _LOWS, _ONES, JOB = range(0, 64, 8)
BLOCKS_A_DEPOSIT = 64  # each adds less than 2**56 to what waits

DotSums: TypeAlias = tuple[Lanes, Lanes, Lanes]  # a double-double's high and low part, and the sum modulo 2**63


@inner
def _deposit(total: int, bit: int, value: int) -> None:
    """Add value * 2**bit to a long integer, whose 32-bit digits have room to overflow."""
    at = total + 8 * (bit >> 5)
    low = (value & 0xFFFFFFFF) << (bit & 31)
    high = (value >> 32) << (bit & 31)
    store_word(at, load_word(at) + (low & 0xFFFFFFFF))
    store_word(at + 8, load_word(at + 8) + (low >> 32) + (high & 0xFFFFFFFF))
    store_word(at + 16, load_word(at + 16) + (high >> 32))


@inner
def _step(sums: DotSums, left: int, right: int) -> DotSums:
    """Add the products of eight rows of two planes."""
    high, low, wrapped = sums
    a, b = load(left), load(right)
    after = fma(a, b, high)
    return after, low + fma(a, b, high - after), integer_fma(load(left + BYTES), load(right + BYTES), wrapped)


@inner
def _finish(sums: DotSums, job: int) -> None:
    """Add the one integer that fits both sums of a dot product to what waits in its job."""
    high_lanes, low_lanes, wrapped = sums
    high = integer_sum(to_integers((high_lanes - _START) * 2.0**-_HIGH))
    low = integer_sum(to_integers(rint(low_lanes * 2.0**-_LOW)))
    missing = integer_sum(wrapped) - ((low & 127) << _LOW)  # modulo 2**63, where the other bits count for nothing
    missing = (missing << 1) >> 1  # the shifts make it signed
    store_word(job + _HIGHS, load_word(job + _HIGHS) + high)
    store_word(job + _LOWS, load_word(job + _LOWS) + low + (missing >> _LOW))
    store_word(job + _ONES, load_word(job + _ONES) + (missing & (2**_LOW - 1)))


@subroutine
def deposit_jobs(jobs: int, count: int) -> None:
    """Add what waits in each job to its long integer."""
    for job in range(jobs, jobs + count * JOB, JOB):
        for part, unit in ((_HIGHS, _HIGH), (_LOWS, _LOW), (_ONES, 0)):
            _deposit(load_word(job + _TOTAL), load_word(job + _BIT) + unit, load_word(job + part))
            store_word(job + part, 0)


@inner
def _dots(jobs: int, size: int, ahead: int, also: int, slowness: int) -> None:
    """Take three dot products at once, since each waits on its own last step.

    Meanwhile fetch the next input from two addresses, each by a column's block over 2**slowness.
    """
    job0, job1, job2 = jobs, jobs + JOB, jobs + 2 * JOB
    a0, a1, a2 = load_word(job0 + _LEFT), load_word(job1 + _LEFT), load_word(job2 + _LEFT)
    b0, b1, b2 = load_word(job0 + _RIGHT), load_word(job1 + _RIGHT), load_word(job2 + _RIGHT)
    s0 = s1 = s2 = spread(_START), spread(0.0), spread(0.0)
    if b0 == b1 and b0 == b2 and ahead == also:  # the usual case in a large model, where the loads set the pace
        for at in range(0, 2 * size, 2 * BYTES):
            s0, s1, s2 = _step(s0, a0 + at, b0 + at), _step(s1, a1 + at, b0 + at), _step(s2, a2 + at, b0 + at)
            prefetch(ahead + (at >> (1 + slowness)))
    else:
        for at in range(0, 2 * size, 2 * BYTES):
            s0, s1, s2 = _step(s0, a0 + at, b0 + at), _step(s1, a1 + at, b1 + at), _step(s2, a2 + at, b2 + at)
            prefetch(ahead + (at >> (1 + slowness)))
            prefetch(also + (at >> (1 + slowness)))
    _finish(s0, job0)
    _finish(s1, job1)
    _finish(s2, job2)


@inner
def _write_job(job: int, left: int, right: int, total: int, bit: int) -> None:
    store_word(job + _LEFT, left)
    store_word(job + _RIGHT, right)
    store_word(job + _TOTAL, total)
    store_word(job + _BIT, bit)


@inner
def most_jobs(pairs: np.ndarray, nodes: np.ndarray) -> int:
    """Return how many jobs `list_jobs` needs room for."""
    jobs = _TOGETHER
    for k in range(len(pairs)):
        jobs += nodes[COUNTS, pairs[k, 0]] * nodes[COUNTS, pairs[k, 1]]
    return jobs


@inner
def list_jobs(
    pairs: np.ndarray, nodes: np.ndarray, origin: int, totals: np.ndarray, jobs: int
) -> tuple[int, int, int, int]:
    """Write a job for every two planes of each pair. Their room is all 0.

    The pairs with node 0, which is all ones, must come first. Return the number of their jobs and of the others, and
    the lowest and the highest bit that any adds at.
    """
    listed = with_ones = 0
    lowest = highest = origin
    for k in range(len(pairs)):
        a, b = pairs[k, 0], pairs[k, 1]
        total = address_of(totals) + pairs[k, 2] * totals.strides[0]
        for i in range(nodes[COUNTS, a]):
            for j in range(i + 1 if a == b else nodes[COUNTS, b]):
                bit = origin + nodes[EXPONENTS, a] + nodes[EXPONENTS, b] - (i + j) * BITS
                lowest, highest = min(lowest, bit), max(highest, bit)
                if a == b and j < i:  # a square holds these twice
                    bit += 1
                _write_job(jobs + listed * JOB, nodes[FIRSTS, a] + i * STEP, nodes[FIRSTS, b] + j * STEP, total, bit)
                listed += 1
        if b == 0:
            with_ones = listed
    while (listed - with_ones) % _TOGETHER:  # spare jobs add to the count's row, which is written afterwards
        _write_job(jobs + listed * JOB, nodes[FIRSTS, 1], nodes[FIRSTS, 1], address_of(totals), 0)
        listed += 1
    return with_ones, listed - with_ones, lowest, highest


@inner
def run_jobs(jobs: int, with_ones: int, others: int, size: int, ahead: np.ndarray) -> None:
    """Do the jobs on one block, and meanwhile fetch each column's next block from its address in `ahead`."""
    for job in range(jobs, jobs + with_ones * JOB, JOB):  # a plane has its own sum
        sums = load_word(job + _LEFT) + SUMS
        _finish((spread(_START), load(sums), load(sums + BYTES)), job)
    width, calls = len(ahead), others // _TOGETHER
    pace = 1 if calls > width else 2  # columns fetched in one call
    slowness = 1 if calls >= 2 * width else 0  # or else half a column, to spread the traffic
    for call in range(calls):
        fetched = call * pace
        one = min(fetched >> slowness, width - 1)
        other = min((fetched + pace - 1) >> slowness, width - 1)
        half = (fetched & slowness) * 4 * ROWS
        _dots(jobs + (with_ones + call * _TOGETHER) * JOB, size, ahead[one] + half, ahead[other] + half, slowness)
