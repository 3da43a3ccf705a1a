"""Solve a batch of fits, each to a range of rows: on balls where that settles the rounding, and otherwise exactly."""

import math
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np

from . import acceleration
from .outputs import in_range
from .problem import Problem
from .ratio import Ratio, nearest, root
from .reduction import column_sums
from .solution import Solution
from .summation import Totals, row_values

NEAREST, CLOSE, ROOT = range(3)  # how a ratio is wanted: correctly rounded; to 14 digits; its root to 14 digits
FAILED, SOLVED, UNSETTLED = range(3)

_LONG_FOR_BALLS, _LONG_FOR_INTEGERS = 4096, 128  # rows; a longer range is summed on its own, as one fit is
_AT_ONCE = 4096  # fits

_ROUNDINGS = {
    NEAREST: np.frompyfunc(nearest, 2, 1),
    CLOSE: np.frompyfunc(nearest, 2, 1),
    ROOT: np.frompyfunc(root, 2, 1),
}


def measures(problem: Problem) -> dict[str, list[int]]:
    """What is found for each fit, in the order of `quantities`, and how each entry is rounded."""
    tables = problem.tables
    groups = list(map(len, tables.outputs.values()))
    return {
        "params": [NEAREST] * problem.size,
        "errors": [ROOT] * problem.size,
        "statistics": [CLOSE, CLOSE],
        "output parts": [NEAREST] * tables.part_count,
        "output errors": [ROOT] * sum(groups),
        "output covariances": [CLOSE] * sum(math.comb(size, 2) for size in groups),
    }


def quantities(solution: Solution) -> list[tuple[Ratio, int]]:
    """Everything that `Fits` is made from, with the way to round it."""
    ratios = [solution.params, solution.variances, [solution.rss, solution.r_squared], *solution.output_parts]
    kinds = measures(solution.problem).values()
    return [pair for part in zip(ratios, kinds, strict=True) for pair in zip(*part, strict=True)]


def solve_ranges(
    problem: Problem, roundoffs: tuple[float, ...], columns: Sequence[Any], starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return `quantities`, rounded, with a column for each fit, and whether each has an answer.

    The ranges that are not empty start and end in order. They may overlap.
    """
    values = np.empty((sum(map(len, measures(problem).values())), len(starts)))
    lengths = ends - starts
    status = np.where(lengths > 0, UNSETTLED, FAILED).astype(np.uint8)
    overlapping = lengths.sum() > len(columns[0])
    if kernels := acceleration.kernels():
        short = np.flatnonzero((lengths > 0) & (overlapping | (lengths <= _LONG_FOR_BALLS)))
        if len(short):
            kernels.settle(problem, roundoffs, columns, starts, ends, short, overlapping, values, status)

    if len(fits := np.flatnonzero(status == UNSETTLED)):
        long = (lengths[fits] > _LONG_FOR_INTEGERS) & (lengths[fits].sum() <= 2 * len(columns[0]))
        for chosen, sums in ((fits[long], _one_by_one), (fits[~long], _running)):
            if len(chosen):
                totals, scale = sums(problem, columns, starts[chosen], ends[chosen])
                for first in range(0, len(chosen), _AT_ONCE):
                    some = slice(first, first + _AT_ONCE)
                    count = lengths[chosen[some]].astype(object)
                    solution = Solution(problem, [total[some] for total in totals], scale, count)  # type: ignore[index]
                    values[:, chosen[some]], status[chosen[some]] = _rounded(solution, roundoffs)
    if not (ok := status == SOLVED).all():
        values[:, ~ok] = np.nan
    return values, ok


def _one_by_one(problem: Problem, columns: Sequence[Any], starts: np.ndarray, ends: np.ndarray) -> Totals:
    each = [column_sums(problem.tables.plan, [c[rows] for c in columns]) for rows in map(slice, starts, ends)]
    scale = math.lcm(*{totals.scale for totals in each})
    return Totals(list(np.array([[v * (scale // own) for v in values] for values, own in each], object).T), scale)


def _running(problem: Problem, columns: Sequence[Any], starts: np.ndarray, ends: np.ndarray) -> Totals:
    """Take differences of running sums. They are exact, so a row outside a range leaves no trace in it."""
    plan, size = problem.tables.plan, len(columns[0]) + 1
    needed = np.cumsum(np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size))[:-1] > 0
    before = np.concatenate([[0], np.cumsum(needed)])
    rows, exponents, divisors = row_values(plan, [column[needed] for column in columns])
    running = (np.fromiter(accumulate(values, initial=0), object, before[-1] + 1) for values in rows)
    return plan.totals((sums[before[ends]] - sums[before[starts]] for sums in running), exponents, divisors)


def _rounded(solution: Solution, roundoffs: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    ok, zeros = np.ones(len(solution.count), bool), np.zeros(len(solution.count), object)
    for _, margin in solution.tests(roundoffs):
        ok &= margin > 0
    with np.errstate(all="ignore"):
        values = np.array(
            [_ROUNDINGS[kind](r.top + zeros, r.bottom + zeros) for r, kind in quantities(solution)], float
        )
    # A part of an output that float64 cannot hold would give that output wrong digits, so it gives none.
    first = sum(len(measures(solution.problem)[name]) for name in ("params", "errors", "statistics"))
    for row, ratio in zip(values[first:], chain(*solution.output_parts[:2]), strict=False):
        row[(ratio.top + zeros != 0) & ~in_range(row)] = np.nan
    return values, np.where(ok & np.isfinite(values[: solution.problem.size]).all(axis=0), SOLVED, FAILED)
