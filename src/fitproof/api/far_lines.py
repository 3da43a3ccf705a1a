"""Find the lines of a table that are far out, without keeping all its rows.

The verdict on a line is always reached in exact decimals. Floats only choose the few that are worth testing.
"""

import math
from typing import NamedTuple

import numpy as np

from fitproof.runtime import Fit, FitError, Sums
from fitproof.runtime.results.remarks import far_rows, is_far_out
from fitproof.runtime.solving.problem import FitProblem, Polynomial
from fitproof.runtime.solving.screening import evaluate
from fitproof.tables import Chunk

_MOST_HELD = 2048  # rows of one group
_LEAST_HELD = 512  # the same, however many groups there are
_HELD_IN_ALL = 2**21
_CHOSEN = 64  # rows that are kept from many, by each measure
_WORST_CONDITION = 1e8  # at which floats still give a row's influence to some six digits


class FarLine(NamedTuple):
    """A line of the file that is far out."""

    line: int
    studentized: float


class SuspectRows:
    """The rows of one group that may prove far out: all of them, until they are many."""

    def __init__(self) -> None:
        self._chunks: list[Chunk] = []
        self._are_all = True

    def add(self, rows: Chunk, sums: Sums, groups: int) -> None:
        """Take in some rows, given the group's sums with them, and the number of groups that share the memory."""
        limit = min(_MOST_HELD, max(_LEAST_HELD, _HELD_IN_ALL // groups))
        if len(rows) > limit:
            rows = self._thinned(rows, sums)
        self._chunks.append(rows)
        if sum(map(len, self._chunks)) > limit:
            self._chunks = [self._thinned(Chunk.join(self._chunks), sums)]

    def _thinned(self, rows: Chunk, sums: Sums) -> Chunk:
        """Return the few rows that are the most suspect so far."""
        self._are_all = False
        try:
            return _furthest(sums.fit(), rows)
        except FitError:
            return _outermost(rows)

    def far_lines(self, fit: Fit, all_rows: Chunk | None) -> list[FarLine]:
        """Test the suspects against the final fit, or else all its rows, if they have been kept."""
        if not self._chunks or fit.dof < 3:
            return []
        rows = all_rows or Chunk.join(self._chunks)
        if len(rows) > _MOST_HELD:
            rows = _furthest(fit, rows)
        else:  # as a rule none is far out, which floats show many times sooner
            floats = _rough_floats(rows)
            if self._are_all and _none_is_near_being_far(fit, floats):
                return []
            if not far_rows(fit.diagnostics(*floats.values()), fit.n, fit.dof):
                return []
        far = far_rows(fit.diagnostics(*rows.columns.values()), fit.n, fit.dof)
        return [FarLine(int(rows.lines[row]), studentized) for row, studentized in far]


def _furthest(fit: Fit, rows: Chunk) -> Chunk:
    """Return the few rows that are, or may yet prove, furthest from a fit that includes them.

    A row of high leverage pulls the curve to itself, so its residual alone says little.
    """
    uncertainty = fit._uncertainty()
    points = uncertainty.whole_rows(list(_rough_floats(rows).values()), {})
    form, fitted = uncertainty.form.with_fitted(points)
    weights = uncertainty.weights(points)
    left = uncertainty.curve.polynomial_at(points, uncertainty.curve.left)
    with np.errstate(all="ignore"):
        leverage = form * weights
        distances = np.abs(left - fitted) * np.sqrt(weights / (1 - leverage))
    return _greatest(rows, [distances, leverage])


def _outermost(rows: Chunk) -> Chunk:
    """Return the few rows at either end of each column. They are the suspects while there is no fit to judge by."""
    return _greatest(rows, [sign * column for column in _rough_floats(rows).values() for sign in (1, -1)])


def _greatest(rows: Chunk, measures: list[np.ndarray]) -> Chunk:
    """Return the rows that are among the few greatest by any of the measures. NaN counts as the least."""
    chosen = np.zeros(len(rows), bool)
    for values in measures:
        chosen[np.argpartition(-values, _CHOSEN)[:_CHOSEN]] = True
    return rows[np.flatnonzero(chosen)]


def _rough_floats(rows: Chunk) -> dict[str, np.ndarray]:
    return {name: column.rough_floats() for name, column in rows.columns.items()}


def _none_is_near_being_far(fit: Fit, variables: dict[str, np.ndarray]) -> bool:
    """Tell from one QR decomposition of all a fit's rows that none is far out. False if that leaves any doubt.

    With the target as the last column, Q's last column is the residuals over √rss, and the others give the leverage.
    """
    with np.errstate(all="ignore"):
        columns = _terms_and_target(fit._solution.problem, variables)
        try:
            inverse = np.linalg.inv(np.linalg.qr(columns.T, mode="r")).T
        except np.linalg.LinAlgError:
            return False
        sizes = np.sqrt(np.einsum("ij,ij->i", columns, columns))
        squares = np.square(inverse @ columns)
        free = 1 - squares[:-1].sum(axis=0)
        share = float((squares[-1] / free).max())  # by which rss falls when the furthest row is left out
        if not ((np.abs(inverse) @ sizes).max() < _WORST_CONDITION and free.min() > 0.01 and share < 0.99):
            return False
    studentized = math.sqrt(share * (fit.dof - 1) / (1 - share))
    return not is_far_out(1.02 * studentized, fit.n, fit.dof)


def _terms_and_target(problem: FitProblem, variables: dict[str, np.ndarray]) -> np.ndarray:
    """Return a row of weighted values for each direction in which the fit is free, and one for what it is to match."""
    tables = problem.tables
    values = evaluate(problem, dict(variables), tables.columns)
    columns = [np.asarray(values[name]) for name in tables.columns]

    def at_each_row(polynomial: Polynomial) -> np.ndarray | float:
        return sum(
            math.prod((columns[place] for place in monomial), start=np.float64(coefficient))
            for monomial, coefficient in polynomial.items()
        )

    matrix = np.empty((problem.size + 1, len(columns[0])))
    for row, term in zip(matrix, problem.terms, strict=False):
        row[:] = at_each_row(term)
    matrix[-1] = at_each_row(problem.polynomial(tables.left)) - at_each_row(problem.polynomial(tables.offset))
    if problem.basis:
        matrix = np.array(problem.basis, float) @ matrix
    if problem.weight is not None:
        matrix *= np.sqrt(at_each_row(problem.weight))
    return matrix
