"""Replay a recorded program on balls, and round its results.

A register holds a ball for each of 64 lanes. The results are the tests, then a quotient and its bottom for each
quantity.
"""

import math

import numpy as np

from ..solving.quantities import FAILED, SOLVED, UNSETTLED, RatioRounding
from .balls import (
    Ball,
    add,
    divide,
    is_close,
    is_not_positive,
    is_positive,
    is_zero,
    multiply,
    negative,
    rounds_to_high,
)
from .compiler import address_of, inner, kernel, pasted
from .lanes import BYTES, WIDTH, LaneFlags, Lanes, load, load_word, prefetch, spread, sqrt, store, store_word, where
from .tape import ADD, MULTIPLY, SUBTRACT

LANES = 64
PART = 8 * LANES  # bytes from a register's highs to its lows, and from there to its radii
_REGISTER = 3 * PART


@inner
def get(at: int) -> Ball:
    """Load eight lanes of a register."""
    return load(at), load(at + PART), load(at + 2 * PART)


@inner
def put(at: int, ball: Ball) -> None:
    """Store eight lanes of a register."""
    high, low, radius = ball
    store(at, high)
    store(at + PART, low)
    store(at + 2 * PART, radius)


@inner
def register_at(registers: np.ndarray, register: int) -> int:
    """Return where a register starts."""
    return address_of(registers) + register * _REGISTER


@kernel("void(int64[:, ::1], int64, float64[:, :, ::1], int64)", allocates=False)
def run(code: np.ndarray, first_step: int, registers: np.ndarray, lanes: int) -> None:
    """Run a recorded program from some step on, in the first few lanes."""
    for step in range(first_step, len(code)):
        operation = code[step, 0]
        target = register_at(registers, code[step, 1])
        left, right = register_at(registers, code[step, 2]), register_at(registers, code[step, 3])
        if operation == MULTIPLY:  # a loop for each, since a test inside one would slow it
            for at in range(0, 8 * lanes, BYTES):
                put(target + at, multiply(get(left + at), get(right + at)))
        elif operation == ADD:
            for at in range(0, 8 * lanes, BYTES):
                put(target + at, add(get(left + at), get(right + at)))
        elif operation == SUBTRACT:
            for at in range(0, 8 * lanes, BYTES):
                put(target + at, add(get(left + at), negative(get(right + at))))
        else:
            for at in range(0, 8 * lanes, BYTES):
                put(target + at, divide(get(left + at), get(right + at)))


@pasted
def _rounded(ball: Ball, rounding: int) -> tuple[Lanes, LaneFlags]:
    """Return the float that is wanted of a ball, and whether the ball is narrow enough to settle it."""
    high, low, radius = ball
    if rounding == RatioRounding.NEAREST:
        return high, rounds_to_high(ball)
    if rounding == RatioRounding.ROOT:
        return sqrt(high), is_close(ball)
    if rounding == RatioRounding.REMAINDER:
        return low, is_close(ball)
    if rounding == RatioRounding.RADIUS:
        return radius, is_close(ball)
    return high, is_close(ball)


@kernel(
    "void(float64[:, :, ::1], int64[::1], int64[::1], int64[::1], float64[:, ::1], float64[:, :], uint8[::1])",
    allocates=False,
)
def write_results(
    registers: np.ndarray,
    results: np.ndarray,
    roundings: np.ndarray,
    fits: np.ndarray,
    found: np.ndarray,
    values: np.ndarray,
    status: np.ndarray,
) -> None:
    """Write out each lane's fit. It is settled if every test and every rounding is.

    `found` is room for a row of lanes for each quantity, and for the status. The rows of `values` are contiguous.
    """
    tests = len(results) - 2 * len(roundings)
    for at in range(0, 8 * len(fits), BYTES):
        verdict = spread(float(SOLVED))
        out = address_of(found) + at
        for k in range(len(roundings)):
            undefined = is_zero(get(register_at(registers, results[tests + 2 * k + 1]) + at))
            value, settled = _rounded(get(register_at(registers, results[tests + 2 * k]) + at), roundings[k])
            store(out + k * PART, where(undefined, math.nan, value + 0.0))  # the sum turns -0.0 into 0.0
            verdict = where(settled | undefined, verdict, float(UNSETTLED))
        for k in range(tests):
            verdict = where(is_positive(get(register_at(registers, results[k]) + at)), verdict, float(UNSETTLED))
        for k in range(tests):
            verdict = where(is_not_positive(get(register_at(registers, results[k]) + at)), float(FAILED), verdict)
        store(out + len(roundings) * PART, verdict)
    in_a_row, first = True, fits[0]
    for lane in range(len(fits)):
        in_a_row &= fits[lane] == first + lane
    for k in range(len(roundings)):
        row = address_of(values) + k * values.strides[0]
        if in_a_row and len(fits) == LANES:
            for at in range(0, PART, BYTES):
                store(row + 8 * first + at, load(address_of(found) + k * PART + at))
        else:
            for lane in range(WIDTH):  # each lane writes along its own run of fits
                prefetch(row + 8 * fits[min(lane, len(fits) - 1)] + 2 * BYTES)
            for lane in range(len(fits)):
                store_word(row + 8 * fits[lane], load_word(address_of(found) + k * PART + 8 * lane))
    verdicts = found[len(roundings)]
    if in_a_row:  # which the compiler turns into a few vector instructions
        for lane in range(len(fits)):
            status[np.uint64(first + lane)] = np.int32(verdicts[lane])
    else:
        for lane in range(len(fits)):
            status[np.uint64(fits[lane])] = np.int32(verdicts[lane])
