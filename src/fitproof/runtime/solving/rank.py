"""Is a fit unique, and by more than the rounding of its inputs?

As in `solution.py`, a test may not look at a value, so each comes back as a number that must be positive. Only the
short cuts do, and only for one fit in integers.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Generic, cast

from ..arithmetic.elimination import Swept, null_space, restrict, sweep
from ..arithmetic.operands import N
from .problem import FitProblem
from .solution import Solution

_FEW = 6  # terms that are quicker to regress on than the whole matrix is to invert


class Regression(Generic[N]):
    """One term regressed on some others: the directions that take part, the term's own last, and their swept form."""

    def __init__(self, basis: list[list[int]], swept: Swept[N]) -> None:
        self.basis = basis
        self.swept = swept


@cache
def rounding_factor(roundoff: float) -> int:
    """Return 1/(8u)²: a term whose residual is smaller than its size by this much is only rounding."""
    return round((8 * roundoff) ** -2)


def clearly_full_rank(solution: Solution[int], roundoffs: Sequence[float]) -> bool:
    """A short cut for one fit to real rows: true only if all `rank_tests` pass, by Hadamard's inequality."""
    tables = solution.problem.tables
    if not (tables.homogeneous and tables.formulas):
        return False
    determinant = -solution.vector[-1]
    roundoff = max(roundoffs)
    if not roundoff:
        return determinant > 0
    _, _, term_sizes = tables.squares(*solution.sums)
    return determinant * rounding_factor(roundoff) > math.prod(term_sizes)


def rank_tests(solution: Solution[N], roundoffs: Sequence[float]) -> Iterator[tuple[int | None, N | int]]:
    """Yield numbers that must all be positive, each after the term that it suspects of being only rounding, if any."""
    yield None, solution.count
    for pivot in solution.swept.pivots:
        yield None, pivot
    problem = solution.problem
    in_integers = type(solution.count) is int
    floors = None
    for term, columns in enumerate(problem.term_columns):
        roundoff = max((roundoffs[column] for column in columns), default=0)
        if not roundoff:
            continue
        factor = rounding_factor(roundoff)
        if in_integers:
            single = cast("Solution[int]", solution)
            floors = floors or _residual_floors(single)
            if floors[term] + factor.bit_length() > single.system.term_sizes[term].bit_length() + 1:
                continue
            if len(terms_sharing_no_column(problem, term)) > _FEW and _margin_on_all_terms(single, term, factor) > 0:
                continue  # on fewer terms the residual can only be larger
        margin = _margin(solution, term, factor)
        if margin is not None:
            yield term, margin


def terms_sharing_no_column(problem: FitProblem, term: int) -> list[int]:
    """Return the other terms whose rounding is independent of this one's."""
    own = problem.term_columns[term]
    return [other for other, columns in enumerate(problem.term_columns) if other != term and own.isdisjoint(columns)]


def regression(solution: Solution[N], term: int) -> Regression[N] | None:
    """Regress a term on those that share no column with it. None if the constraints forbid that."""
    basis = _regression_basis(solution.problem, term)
    if basis is None:
        return None
    return Regression(basis, sweep(restrict(solution.system.form, basis)))


@lru_cache(maxsize=256)
def _regression_basis(problem: FitProblem, term: int) -> list[list[int]] | None:
    """Return the directions of that regression, which do not depend on the data."""
    chosen = [*terms_sharing_no_column(problem, term), term]
    constraints = [[row[j] for j in chosen] for row in problem.constraints]
    free = null_space(constraints or [[0] * len(chosen)])
    if not free or free[-1][-1] == 0:
        return None
    basis = []
    for vector in free:
        by_term = dict(zip(chosen, vector, strict=True))
        basis.append([by_term.get(j, 0) for j in range(problem.size)])
    return basis


def _margin(solution: Solution[N], term: int, factor: int) -> N | int | None:
    """Return a number that is positive if the term's residual exceeds its rounding, or None if there is no test."""
    problem = solution.problem
    if len(terms_sharing_no_column(problem, term)) == problem.size - 1:
        return _margin_on_all_terms(solution, term, factor)
    found = regression(solution.original, term)
    if found is None:
        return None
    size = solution.original.system.term_sizes[term]
    multiple = found.basis[-1][term]
    return found.swept.minimum * factor - size * found.swept.denominator * (multiple * multiple)


def _margin_on_all_terms(solution: Solution[N], term: int, factor: int) -> N | int:
    """The residual of term j on all the others is 1/(M⁻¹)ⱼⱼ."""
    size = solution.original.system.term_sizes[term]
    return solution.swept.denominator * factor - size * solution.inverse[term][term]


def _residual_floors(solution: Solution[int]) -> list[float]:
    """Return a floor under log₂ of each term's residual on all others, which mostly spares the inverse.

    The elimination has left M = L·D·Lᵀ. With zⱼ² = (M⁻¹)ⱼⱼ, which is 1 over that residual, the triangle inequality
    gives zⱼ ≤ 1/√Dⱼ + Σ|Lᵢⱼ|·zᵢ over the later terms i. Nothing cancels in that, so logarithms in floats will do.
    """
    size, swept = solution.problem.size, solution.swept
    if solution.problem.basis:
        return [-math.inf] * size
    log_pivots = list(map(math.log2, swept.pivots))
    log_z = [0.0] * size
    for j in reversed(range(size)):
        row, log_pivot = swept.matrix[j], log_pivots[j]
        log_d = log_pivot - log_pivots[j - 1] if j else log_pivot
        logs = [math.log2(abs(row[i])) - log_pivot + log_z[i] for i in range(j + 1, size) if row[i]]
        log_z[j] = _log_of_sum([-log_d / 2, *logs])
    return [-2 * log - 1 for log in log_z]  # less one bit for the rounding of the logarithms


def _log_of_sum(logs: list[float]) -> float:
    """Return log₂ of the sum of some numbers, given log₂ of each."""
    largest = max(logs)
    return largest + math.log2(sum([math.exp2(log - largest) for log in logs]))
