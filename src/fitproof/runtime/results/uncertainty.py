"""Intervals and p-values: of the parameters, of the curve and of a new reading."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..arithmetic.ratio import Ratio, root
from ..errors import FitError, joined
from ..formulas.trees import HALF, Tree, derivative
from ..inputs.containers import column_names
from ..inputs.reading import Column
from ..solving.solution import Solution
from .binding import BoundPoints, bind
from .inversion import FITTED
from .leverage import FormAndFitted, InverseForm
from .prediction import FittedCurve, Predictions, shaped
from .quantiles import coverage_factor, error_dof, p_value

IntervalOf: TypeAlias = Literal["curve", "reading"]

_CACHED_ROWS = 2**14
_REACH = "half the width"  # no name of a model has a space


class Limits(NamedTuple):
    """The two ends of an interval, or of one at each point."""

    low: Predictions
    high: Predictions


def intervals(
    values: Mapping[str, float | Fraction], errors: Mapping[str, float], level: float, dof: float
) -> dict[str, tuple[float, float]]:
    """Return value ∓ t·error for each name."""
    factor = coverage_factor(level, dof)
    return {name: (value - factor * errors[name], value + factor * errors[name]) for name, value in values.items()}


def p_values(values: Mapping[str, float | Fraction], errors: Mapping[str, float], dof: float) -> dict[str, float]:
    """Return each name's two-sided p-value against 0."""
    with np.errstate(all="ignore"):  # an error of 0 gives p = 0, or NaN if the value is 0 too
        return {name: p_value(float(np.divide(float(value), errors[name])), dof) for name, value in values.items()}


def unit_scatter(solution: Solution[int]) -> float:
    """Return the standard deviation of a reading of weight 1. NaN where the fit has no standard errors."""
    square: Ratio[int] = solution.unit_variance * Ratio(solution.swept.denominator, solution.system.denominator)
    return root(square.top, square.bottom)


class CurveUncertainty:
    """The scatter of a fitted curve, and of readings about it."""

    def __init__(self, curve: FittedCurve) -> None:
        self.curve = curve
        self.form = InverseForm(curve)
        self.scatter = unit_scatter(curve.solution)
        self.dof = error_dof(curve.solution)
        problem, tables = curve.problem, curve.tables
        self.weight = None if problem.weight is None else curve.named_polynomial(problem.weight)
        needs = {need for monomial in self.weight or () for name in monomial for need in problem.needs(name)}
        on_the_sides = curve.residual_variables()
        self.responses = [name for name in on_the_sides if name not in tables.inputs]
        self.weight_variables = [name for name in tables.variables if name in needs]
        self.own_variables = [name for name in self.weight_variables if name not in on_the_sides]  # such as w

    def whole_rows(self, columns: Sequence[Column], named: Mapping[str, Column]) -> BoundPoints:
        """Return the rows that a call gives, with every variable of the model."""
        return bind(self.curve.tables, self.curve.tables.variables, columns, named, self.curve.headers)

    def weights(self, points: BoundPoints) -> np.ndarray | float:
        """Return the weight of a reading at each point, or NaN where it could have none."""
        if self.weight is None:
            return 1.0
        weights = self.curve.polynomial_at(points, self.weight)
        sigma = self.curve.problem.sigma
        if sigma:
            weights[~(self.curve.polynomial_at(points, {(sigma,): Fraction(1)}) > 0)] = math.nan
        return np.where(weights < 0, math.nan, weights)

    def leverage(self, columns: Sequence[Column], named: Mapping[str, Column]) -> Predictions:
        """Return the leverage at the points that a call gives."""
        needed = list(dict.fromkeys([*self.curve.tables.inputs, *self.weight_variables]))
        points = bind(self.curve.tables, needed, columns, named, self.curve.headers)
        leverage = self.form.at(points)
        if self.weight is not None:
            leverage *= self.weights(points)
        return shaped(leverage, points.shape)

    def error_of_mean(self, points: BoundPoints, replicates: int = 1) -> np.ndarray:
        """Return the standard error of the left side's mean over some new readings, less the curve."""
        with np.errstate(all="ignore"):
            return self.scatter * np.sqrt(self.form.at(points) + 1 / (replicates * self.weights(points)))

    def require_weights(self, columns: Sequence[Column], named: Mapping[str, Column], besides: int) -> None:
        """Refuse a call that does not give the weight's own variables, after so many others."""
        given = set(named).union(*(column_names(column) or () for column in columns[:1]))
        spellings = self.curve.tables.spellings
        missing = [name for name in self.own_variables if given.isdisjoint([name, spellings.get(name)])]
        if missing and len(columns) <= besides and not any(name in self.curve.headers for name in missing):
            raise FitError(
                f"The scatter of a new reading depends on its {joined(missing)}. Give that too, as in {missing[0]}=1."
            )

    def predict_interval(
        self, columns: Sequence[Column], named: Mapping[str, Column], level: float, of: IntervalOf
    ) -> Limits:
        """Return the interval of the curve, or of a new reading, at the points that a call gives."""
        if of not in ("curve", "reading"):
            raise FitError(f'of must be "curve" or "reading", not {of!r}.')
        curve = self.curve
        needed = list(curve.tables.inputs)
        if of == "reading":
            self.require_weights(columns, named, besides=len(needed))
            needed += self.own_variables
        points = bind(curve.tables, needed, columns, named, curve.headers)
        low, high = self.limits(points, level, of)
        return Limits(shaped(low, points.shape), shaped(high, points.shape))

    def reach_of_fitted(self, named: Mapping[str, Column], level: float) -> np.ndarray:
        """Return half the width of the right side's interval at each point, flat."""
        points = bind(self.curve.tables, self.curve.tables.inputs, [], named, {})
        return coverage_factor(level, self.dof) * self.scatter * np.sqrt(self.form.at(points))

    def limits(self, points: BoundPoints, level: float, of: IntervalOf) -> tuple[np.ndarray, np.ndarray]:
        """Return the flat ends of the interval at each point."""
        factor = coverage_factor(level, self.dof)
        solved = self.curve.solved
        if solved == FITTED and of == "curve":
            return _ends_in_place(self.form.with_fitted(points), factor * self.scatter)
        predicted = self.curve.at(points, solved, self.curve.leaves(solved))
        if of == "curve":
            reach = np.sqrt(self.form.at(points))
            reach *= factor * self.scatter
        else:
            for name in set(self.responses).intersection(self.weight_variables):  # as in weights of 1/y**2
                points = points.with_column(name, predicted)
            reach = factor * self.error_of_mean(points)
        if solved == FITTED:
            return predicted - reach, predicted + reach
        return self._undone_ends(points.with_column(_REACH, reach), solved, predicted, np.isnan(reach))

    def _undone_ends(
        self, points: BoundPoints, solved: Tree, predicted: np.ndarray, no_interval: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take the ends for the left side back to its variable. One that passes a pole or a bound is infinite."""
        curve = self.curve
        leaves = curve.leaves(solved)
        below, above = (
            curve.at(points, _roots_from_zero(solved), leaves | {FITTED: curve.right | {(_REACH,): Fraction(sign)}})
            for sign in (-1, 1)
        )
        falls = curve.at(points, derivative(solved, FITTED), leaves) < 0
        low, high = np.where(falls, above, below), np.where(falls, below, above)
        rounding = 1e-13 * np.abs(predicted)
        with np.errstate(invalid="ignore"):
            low[~(low <= predicted + rounding)] = -math.inf
            high[~(high >= predicted - rounding)] = math.inf
        undefined = no_interval | ~np.isfinite(predicted)
        low[undefined] = high[undefined] = math.nan
        return low, high


def _ends_in_place(found: FormAndFitted, multiple: float) -> tuple[np.ndarray, np.ndarray]:
    """Overwrite the two arrays with fitted ∓ multiple·√form, a block at a time, which stays in the cache."""
    for start in range(0, len(found.form), _CACHED_ROWS):
        form, fitted = (array[start : start + _CACHED_ROWS] for array in found)
        reach = np.sqrt(form) * multiple
        np.subtract(fitted, reach, out=form)
        fitted += reach
    return found.form, found.fitted


def _roots_from_zero(tree: Tree) -> Tree:
    """Where a root is undone, put 0 for a negative value: an interval for √y that reaches below 0 ends at y = 0."""
    if not isinstance(tree, tuple):
        return tree
    operands = list(map(_roots_from_zero, tree[1:]))
    if tree[0] == "where" and operands[0] == operands[1]:
        return ("mul", HALF, ("add", operands[0], ("abs", operands[0])))
    return (tree[0], *operands)
