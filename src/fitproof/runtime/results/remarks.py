"""What a user must be told, lest a fit mislead. Probabilities are bounded from above, which needs no SciPy."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..solving.solution import Solution
from ..sums.ranges import Extremes
from .quantiles import student_density

UNLIKELY = 0.01  # a fit to data that meets the model earns each remark less often than this
_LEAST_FAR_OUT = 2.5  # no studentised residual below this is unlikely, however few the rows
_ROUNDING = 1e-13  # a residual this small beside the largest fitted value is only the rounding of the data
_MOST_NAMED = 5


class FarRow(NamedTuple):
    """A row that lies further from the curve than any of so many should."""

    row: int
    studentized: float


def misjudged_sigma(solution: Solution[int]) -> float | None:
    """Return the scatter as a multiple of `sigma`, if χ² is too large or too small to be chance."""
    tables = solution.problem.tables
    if not tables.sigma or tables.penalty or solution.dof < 1:
        return None
    ratio = float(solution.rss / solution.dof)
    if 0 < ratio < math.inf:
        log_of_bound = solution.dof / 2 * (math.log(ratio) + 1 - ratio)  # Chernoff's, on either tail
        if log_of_bound >= math.log(UNLIKELY / 2):
            return None
    return math.sqrt(ratio)


def far_rows(diagnostics: Mapping[str, np.ndarray], n: int, dof: int) -> list[FarRow]:
    """Return the rows that are far out among the `n` of a fit, by Bonferroni's test. The furthest comes first."""
    if dof < 3:  # three points that happen to lie on a line say nothing against a fourth
        return []
    studentized = diagnostics["studentized"]
    sizes = np.abs(diagnostics["fitted"])
    noise = _ROUNDING * sizes.max(initial=0, where=np.isfinite(sizes))
    suspects = np.flatnonzero((np.abs(studentized) > _LEAST_FAR_OUT) & (np.abs(diagnostics["residual"]) > noise))
    found = []
    for row in suspects[np.argsort(-np.abs(studentized[suspects]), kind="stable")].tolist():
        if not is_far_out(abs(float(studentized[row])), n, dof):
            break
        found.append(FarRow(row, float(studentized[row])))
    return found


def is_far_out(size: float, n: int, dof: int) -> bool:
    """Tell whether a studentised residual of this size is unlikely among the `n` of a fit."""
    return size > _LEAST_FAR_OUT and n * _bound_on_tails(size, dof - 1) < UNLIKELY


def _bound_on_tails(t: float, dof: int) -> float:
    """Bound the probability that Student's statistic is beyond ±t, by Mills's ratio. It is close for a large t."""
    if t > 1e100:
        return 0.0
    return 2 * student_density(t, dof) * (1 + t * t / dof) / t


def outside(point: Mapping[str, float], data_range: Mapping[str, Extremes] | None) -> list[str]:
    """Return the predictors whose value at a point lies outside the data."""
    return [name for name, (low, high) in (data_range or {}).items() if point[name] < low or point[name] > high]


def about_sigma(multiple: float) -> str:
    """Say that the scatter is this multiple of `sigma`."""
    if multiple > 1:
        return (
            f"Warning: χ² is too large to be chance: the scatter is {multiple:.3g} times sigma. Either sigma is too "
            "small or the model does not fit, and the standard errors are too small."
        )
    return (
        f"Warning: χ² is too small to be chance: the scatter is only {multiple:.3g} times sigma. "
        "If sigma is too large, so are the standard errors."
    )


def about_far_rows(studentized: Mapping[str, float], n: int) -> list[str]:
    """Say that rows, which are given by what to call them, are far out."""
    lines = [
        f"Warning: {place} is far out: its studentised residual is {value:.3g}, too large to be chance in {n:,} rows."
        for place, value in list(studentized.items())[:_MOST_NAMED]
    ]
    if len(studentized) > _MOST_NAMED:
        lines.append("Further rows are far out too.")
    return lines


def spelt_range(extremes: Extremes) -> str:
    """Return `4 to 17`."""
    return " to ".join(repr(float(end)).removesuffix(".0") for end in extremes)
