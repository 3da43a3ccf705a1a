"""Evaluate a fitted curve from its exact parameters. The rounded ones do not reproduce a cubic in timestamps."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..arithmetic.ratio import nearest
from ..formulas.double_double import Estimate
from ..formulas.estimates import estimate
from ..formulas.intervals import precise_value, to_float
from ..formulas.trees import Tree, derivative, names
from ..inputs.decimals import Values
from ..inputs.reading import Column, InputColumn
from ..lazy import lazy
from ..solving.problem import Polynomial
from ..solving.screening import evaluate, not_finite
from ..solving.solution import Solution
from ..sums.ranges import Extremes, extremes_of
from .binding import BoundPoints, Headers, bind
from .horner import CentredPoints, Horner, NamedPolynomial
from .inversion import FITTED, solved_left_side

_BLOCK = 2**14
_FEW_ROWS = 32  # which integers evaluate as quickly as floats do
_PREPARED = 8  # polynomials that are kept ready for the next call
_VARIANCE = "fitted variance"

Predictions = np.ndarray | float  # a value for each point, or for the only one


class Evaluated(NamedTuple):
    """What a method gives for some rows."""

    values: Predictions | list[float]
    doubtful: np.ndarray  # the places of those that may have fewer than 14 digits


Rows = slice | np.ndarray
Method = Callable[[Mapping[str, Values], int], Evaluated | None]  # from columns and their length; None if it cannot


class FittedCurve:
    """The right side of a solved model, as a function of the user's variables."""

    def __init__(self, solution: Solution[int], headers: Headers, extremes: Mapping[str, Extremes]) -> None:
        self.headers = headers
        self.extremes = extremes  # of the predictors, as far as they are known
        self._prepared: tuple[Horner, ...] = ()
        self.solution = solution
        self.problem = solution.problem
        self.tables = solution.problem.tables
        params = [Fraction(param.top, param.bottom) for param in solution.params]
        self.terms = list(map(self.named_polynomial, self.problem.terms))
        offset = self.named_polynomial(self.problem.polynomial(self.tables.offset))
        self.right = combine(zip([1, *params], [offset, *self.terms], strict=True))

    @lazy
    def left(self) -> NamedPolynomial:
        """The left side."""
        return self.named_polynomial(self.problem.polynomial(self.tables.left))

    @lazy
    def residual(self) -> NamedPolynomial:
        """Left side − right side."""
        return combine([(1, self.left), (-1, self.right)])

    @lazy
    def inverse_form(self) -> NamedPolynomial:
        """tᵀ·A·t, where t holds the terms and A is the solution's `inverse`."""
        return combine(
            (entry, _times(first, second))
            for first, row in zip(self.terms, self.solution.inverse, strict=True)
            for second, entry in zip(self.terms, row, strict=True)
        )

    @lazy
    def _variance(self) -> NamedPolynomial:
        """That of the right side, or 0 where it is undefined."""
        unit = self.solution.unit_variance
        return combine([(Fraction(unit.top, unit.bottom) if unit.bottom else 0, self.inverse_form)])

    @lazy
    def solved(self) -> Tree:
        """The left side's variable, as a tree in the value of the right side."""
        return solved_left_side(self.problem)

    def fitted(self, columns: Sequence[Column], named: Mapping[str, Column]) -> Predictions:
        """Return the right side."""
        return self._map(FITTED, {FITTED: self.right}, self.tables.inputs, columns, named)

    def residuals(self, columns: Sequence[Column], named: Mapping[str, Column]) -> Predictions:
        """Return left side − right side."""
        return self._map("residual", {"residual": self.residual}, self.residual_variables(), columns, named)

    def residual_variables(self) -> list[str]:
        """Return the variables of the two sides, in the solver's order."""
        tables = self.tables
        polynomials = (tables.left, tables.offset, *tables.terms.values())
        used = {name for polynomial in polynomials for monomial in polynomial for name in monomial}
        needs = {need for name in used for need in self.problem.needs(name)}
        return [name for name in tables.variables if name in needs]

    def predict(self, columns: Sequence[Column], named: Mapping[str, Column]) -> Predictions:
        """Return the left side's variable."""
        return self._map(self.solved, self.leaves(self.solved), self.tables.inputs, columns, named)

    def predict_stderr(self, columns: Sequence[Column], named: Mapping[str, Column]) -> Predictions:
        """Return the standard error of `predict`, by the delta method."""
        solved = self.solved
        error: Tree = ("sqrt", _VARIANCE)
        leaves = {_VARIANCE: self._variance}
        if solved != FITTED:  # a prediction that is undefined has no error, even if it has a slope
            error = ("where", ("mul", ("abs", derivative(solved, FITTED)), error), ("abs", solved))
            leaves |= self.leaves(solved)
        errors = self._map(error, leaves, self.tables.inputs, columns, named)
        return errors if self.solution.unit_variance.bottom else errors * math.nan

    def named_polynomial(self, polynomial: Polynomial) -> NamedPolynomial:
        """Put the columns' names for their numbers."""
        return {
            tuple(sorted(self.tables.columns[column] for column in monomial)): coefficient
            for monomial, coefficient in polynomial.items()
        }

    def leaves(self, solved: Tree) -> dict[str, NamedPolynomial]:
        """Return what the solved left side needs: the right side, and any of its variables that the left holds too."""
        shared = [name for name in names(solved) if name in self.tables.inputs]
        return {FITTED: self.right} | {name: {(name,): Fraction(1)} for name in shared}

    def _map(
        self,
        tree: Tree,
        leaves: Mapping[str, NamedPolynomial],
        needed: Sequence[str],
        columns: Sequence[Column],
        named: Mapping[str, Column],
    ) -> Predictions:
        """Evaluate a tree in polynomials at the points that a call gives."""
        points = bind(self.tables, needed, columns, named, self.headers)
        return shaped(self.at(points, tree, leaves), points.shape)

    def polynomial_at(
        self, points: BoundPoints, polynomial: NamedPolynomial, quick: Method | None = None
    ) -> np.ndarray:
        """Evaluate one polynomial, as `at` does."""
        return self.at(points, FITTED, {FITTED: polynomial}, quick)

    def at(
        self, points: BoundPoints, tree: Tree, leaves: Mapping[str, NamedPolynomial], quick: Method | None = None
    ) -> np.ndarray:
        """Evaluate a tree in polynomials at every point. Where an input is missing or a factor undefined, it is NaN.

        The result is flat. A `quick` method is tried before the usual ones.
        """
        table, shape = points
        prepared = {name: self._prepare(polynomial) for name, polynomial in leaves.items()}
        result = np.empty(math.prod(shape))
        left = self._as_product(prepared[tree], table, result) if isinstance(tree, str) and tree in leaves else None
        if left is not None and len(left) == 0:
            return result
        formula = _Formula(tree, prepared, self.problem.known)
        used = list(dict.fromkeys(name for polynomial in leaves.values() for m in polynomial for name in m))
        blocks = _blocks(len(result)) if left is None else [left[part] for part in _blocks(len(left))]
        with np.errstate(all="ignore"):
            for method in chain([quick] if quick else [], formula.methods(len(result))):
                doubtful = [self._fill(result, rows, table, used, method) for rows in blocks]
                if not any(map(len, doubtful)):
                    break
                left = np.concatenate(doubtful)
                blocks = [left[part] for part in _blocks(len(left))]
        return result

    def _prepare(self, polynomial: NamedPolynomial) -> Horner:
        """Return a polynomial's methods. Setting them up takes longer than a thousand points do, so they are kept."""
        for prepared in self._prepared:
            if prepared.polynomial is polynomial:
                return prepared
        prepared = Horner(polynomial)
        self._prepared = (prepared, *self._prepared[: _PREPARED - 1])
        return prepared

    def _as_product(self, leaf: Horner, table: Mapping[str, InputColumn], result: np.ndarray) -> np.ndarray | None:
        """Fill in the values of a polynomial in the only variable. Return the rows left in doubt, or None for all."""
        name = leaf.only_column
        if len(result) <= _FEW_ROWS or name is None or table.keys() != {name} or table[name].masked is not None:
            return None
        values = table[name].take(slice(None)).values
        if not isinstance(values, np.ndarray) or values.dtype.kind not in "fi":
            return None
        least, most = self.extremes.get(name) or extremes_of(values)
        factored = leaf.factored(least / 2 + most / 2)
        return None if factored is None else factored.fill(values, result)

    def _fill(
        self, result: np.ndarray, rows: Rows, table: Mapping[str, InputColumn], used: Sequence[str], method: Method
    ) -> np.ndarray:
        """Write one method's values for some rows into the result. Return the rows that it leaves in doubt."""
        block = {name: given.take(rows) for name, given in table.items()}
        values = evaluate(self.problem, {name: given.values for name, given in block.items()}, used)
        gaps = [where for column in values.values() for where in not_finite(column) or ()]
        gaps += [given.masked for given in block.values() if given.masked is not None]
        columns = {name: values[name] for name in used}
        if gaps:
            result[rows] = np.nan
            good = np.flatnonzero(~np.logical_or.reduce(gaps))
            rows, columns = _among(rows, good), {name: column[good] for name, column in columns.items()}
        count = rows.stop - rows.start if isinstance(rows, slice) else len(rows)
        found = method(columns, count) if count else None
        if found is None:
            return _among(rows, np.arange(count))
        result[rows] = found.values
        return _among(rows, found.doubtful)


class _Formula:
    """A tree whose leaves are constants, and polynomials in some columns."""

    def __init__(self, tree: Tree, leaves: Mapping[str, Horner], constants: Mapping[str, Fraction]) -> None:
        self.tree = tree
        self.constants = constants
        self.leaves = leaves

    def methods(self, rows: int) -> Iterator[Method]:
        """Yield the ways to evaluate it, by rising cost. Each gets only the rows that those before left in doubt."""
        if rows > _FEW_ROWS:
            yield partial(self._in_floats, Horner.in_floats)
            yield partial(self._in_floats, Horner.compensated)
        if isinstance(self.tree, tuple):
            yield self._from_exact_leaves
        yield self._precisely

    def _in_floats(
        self, rule: Callable[[Horner, CentredPoints], Estimate | None], columns: Mapping[str, Values], rows: int
    ) -> Evaluated | None:
        """Evaluate the polynomials by a rule in floats, if the columns are plain numbers."""
        arrays = {
            name: column
            for name, column in columns.items()
            if isinstance(column, np.ndarray) and column.dtype.kind in "fi"
        }
        if rows <= _FEW_ROWS or len(arrays) < len(columns):
            return None
        points = CentredPoints(arrays)
        leaves = {}
        for name, leaf in self.leaves.items():
            found = rule(leaf, points)
            if found is None:
                return None
            leaves[name] = found
        return self._estimated(leaves, rows)

    def _from_exact_leaves(self, columns: Mapping[str, Values], rows: int) -> Evaluated:
        """Evaluate the polynomials exactly, and the tree in floats."""
        return self._estimated({name: leaf.rounded(columns, rows) for name, leaf in self.leaves.items()}, rows)

    def _estimated(self, leaves: Mapping[str, Estimate], rows: int) -> Evaluated:
        """Evaluate the tree in floats, with a bound on its error."""
        if isinstance(self.tree, str):
            values, certain = leaves[self.tree].high, leaves[self.tree].accurate
        else:
            (found,) = estimate([self.tree], {**self.constants, **leaves})
            values = np.where(found.undefined, np.nan, found.high + 0.0)  # the sum turns -0.0 into 0.0
            certain = found.accurate | found.undefined | found.beyond
        if not certain.ndim:  # the formula holds no column
            certain = np.full(rows, certain)
        return Evaluated(values, np.flatnonzero(~certain))

    def _precisely(self, columns: Mapping[str, Values], rows: int) -> Evaluated:
        """Evaluate each row with as many digits as it takes."""
        exact = {name: leaf.exactly(columns, rows) for name, leaf in self.leaves.items()}
        if isinstance(self.tree, str):
            tops, bottom = exact[self.tree]
            return Evaluated([nearest(top, bottom) for top in tops], np.arange(0))
        values = []
        for row in range(rows):
            leaves = {name: Fraction(tops[row], bottom) for name, (tops, bottom) in exact.items()}
            values.append(to_float(precise_value(self.tree, {**self.constants, **leaves})))
        return Evaluated(values, np.arange(0))


def shaped(values: np.ndarray, shape: tuple[int, ...]) -> Predictions:
    """Give flat results the shape of their points. A single point gives a float."""
    return values.reshape(shape) if shape else float(values[0])


def _blocks(rows: int) -> list[Rows]:
    """Cut rows into ranges that stay in the cache."""
    return [slice(start, min(start + _BLOCK, rows)) for start in range(0, rows, _BLOCK)]


def _among(rows: Rows, places: np.ndarray) -> np.ndarray:
    """Return the numbers of some of these rows."""
    return rows.start + places if isinstance(rows, slice) else rows[places]


def combine(parts: Iterable[tuple[int | Fraction, NamedPolynomial]]) -> NamedPolynomial:
    """Return a sum of polynomials, each times its weight."""
    total: NamedPolynomial = defaultdict(Fraction)
    for weight, polynomial in parts:
        for monomial, coefficient in polynomial.items():
            total[monomial] += weight * coefficient
    return dict(total)


def _times(left: NamedPolynomial, right: NamedPolynomial) -> NamedPolynomial:
    """Multiply two polynomials."""
    product: NamedPolynomial = defaultdict(Fraction)
    for left_monomial, left_coefficient in left.items():
        for right_monomial, right_coefficient in right.items():
            product[tuple(sorted(left_monomial + right_monomial))] += left_coefficient * right_coefficient
    return dict(product)
