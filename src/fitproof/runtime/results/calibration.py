"""Inverse prediction: the value of the one predictor at which the curve gives a reading."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..errors import FitError, joined
from ..formulas.trees import Tree, derivative, names, product_of, sum_of
from ..inputs.reading import Column, floats
from ..sums.ranges import Extremes
from . import roots
from .binding import BoundPoints, bind
from .horner import NamedPolynomial
from .prediction import combine
from .quantiles import coverage_factor
from .remarks import spelt_range
from .uncertainty import CurveUncertainty

MARGIN = 0.1  # of the data's range: how far beyond either end a solution is still given

# What has become of a reading.
WITHIN = "ok"
BEYOND = "extrapolated"
NO_SOLUTION = "no solution"
AMBIGUOUS = "ambiguous"

_JUMP = 1e-6  # a gap that stays above this share of a bracket's first one, as that narrows, is a jump or a pole
_PLATEAU = 1e-4  # of the range: a flat stretch that is narrower may be only the rounding of a slope
_FINE = 2.0**-46  # a float this close to a root, as a share of the range, gives the error there to 12 digits


@dataclass(frozen=True)
class InversePrediction:
    """The predictor's value for a reading. For several readings, each attribute is an array.

    Attributes:
        value: Where the curve gives the reading.
        stderr: Its standard error, to first order, from both the curve and the scatter of the readings.
        low: The lower end of its interval.
        high: The upper end.
        status: `"ok"`; `"extrapolated"` just beyond the data; or, with NaN above, `"no solution"` or `"ambiguous"`.
    """

    value: Any
    stderr: Any
    low: Any
    high: Any
    status: Any


class _Solutions(NamedTuple):
    """For each reading: a solution, the float on its other side, how far towards that it lies, and any second one."""

    value: np.ndarray
    neighbour: np.ndarray
    share: np.ndarray
    second: np.ndarray


class Calibration:
    """A curve in one predictor, made ready to be read backwards."""

    def __init__(
        self, uncertainty: CurveUncertainty, data_range: Mapping[str, Extremes] | None, within: Extremes | None = None
    ) -> None:
        self._uncertainty = uncertainty
        self._curve = curve = uncertainty.curve
        tables = curve.tables
        if len(tables.inputs) != 1 or len(uncertainty.responses) != 1:
            raise FitError(
                f"Cannot invert {tables.equation}: that takes one predictor and one measured variable, "
                f"and the model has {joined(curve.residual_variables())}."
            )
        (self.predictor,), (self.response,) = tables.inputs, uncertainty.responses
        self.variables = [self.response, *uncertainty.own_variables]
        self._extremes = data_range[self.predictor] if data_range else None
        self._is_chosen = within is not None
        self._range = self._range_to_search(within)
        low, high = self._range
        places = roots.knots(low, high, 0 if within else MARGIN * ((high - low) or abs(high) or 1))

        # A reading is compared with the curve on the scale of the left side, unless that holds the predictor too.
        # Both are taken from the curve's middle, so that a large offset does not drown their differences.
        self._height: Tree = "height"
        if self.predictor in names(tables.left_tree):
            self._height = curve.solved
            self._leaves = curve.leaves(self._height)
            self._level: NamedPolynomial = {(self.response,): Fraction(1)}
            self._offset = 0.0
        else:
            middle = curve.fitted([low / 2 + high / 2], {})
            self._offset = float(middle) if math.isfinite(middle) else 0.0
            offset: NamedPolynomial = {(): Fraction(self._offset)}
            self._leaves = {"height": combine([(1, curve.right), (-1, offset)])}
            self._level = combine([(1, curve.left), (-1, offset)])
        with np.errstate(all="ignore"):
            self._stretches = list(roots.stretches(self._heights, places))

    def invert(self, reading: Column, named: Mapping[str, Column], replicates: int, level: float) -> InversePrediction:
        """Invert what a call gives. A single reading without one solution is an error; else, anything amiss warns."""
        self._uncertainty.require_weights([reading], named, besides=1)
        points = self.bind([reading], named)
        found = self.invert_points(points, replicates, level)
        if points.shape:
            amiss = {status: int((found.status == status).sum()) for status in (BEYOND, NO_SOLUTION, AMBIGUOUS)}
            if any(amiss.values()):
                counts = joined(f"{count} {status}" for status, count in amiss.items() if count)
                warnings.warn(f"Of {len(found.value)} readings: {counts}. See `status`.", stacklevel=3)
            return InversePrediction(*(array.reshape(points.shape) for array in vars(found).values()))
        single = InversePrediction(*(array.item() for array in vars(found).values()))
        if single.status in (NO_SOLUTION, AMBIGUOUS):
            raise FitError(self.why(points, single.status))
        if single.status == BEYOND:
            warnings.warn(self.why(points, BEYOND), stacklevel=3)
        return single

    def bind(self, columns: list[Column], named: Mapping[str, Column]) -> BoundPoints:
        """Return readings, with any variables of their weights, as points."""
        return bind(self._curve.tables, self.variables, columns, named, self._curve.headers)

    def invert_points(self, points: BoundPoints, replicates: int, level: float) -> InversePrediction:
        """Return flat arrays."""
        if isinstance(replicates, bool) or not isinstance(replicates, int | np.integer) or replicates < 1:
            raise FitError(f"The number of replicates must be a whole number, at least 1, not {replicates!r}.")
        factor = coverage_factor(level, self._uncertainty.dof)
        with np.errstate(all="ignore"):
            value, neighbour, share, second = self._solutions(points)
            status = np.full(len(value), WITHIN, dtype=object)
            if self._extremes:
                status[(value < self._extremes[0]) | (value > self._extremes[1])] = BEYOND
            status[np.isnan(value)] = NO_SOLUTION
            status[~np.isnan(second)] = AMBIGUOUS
            value[~np.isnan(second)] = math.nan
            error = self._error(points, value, replicates)
            # Among timestamps, even the nearest float is too far from the root to give its error to 12 digits.
            coarse = np.flatnonzero(np.abs(neighbour - value) * share > _FINE * (self._range[1] - self._range[0]))
            if len(coarse):
                beside = self._error(points.take(coarse), neighbour[coarse], replicates)
                error[coarse] += np.nan_to_num(share[coarse] * (beside - error[coarse]), posinf=0, neginf=0)
            return InversePrediction(value, error, value - factor * error, value + factor * error, status)

    def why(self, point: BoundPoints, status: str) -> str:
        """Say what is amiss with one reading."""
        reading = f"{self.response} = {floats(point.table[self.response].take(slice(None)).values)[0]:.14g}"
        with np.errstate(all="ignore"):
            found = self._solutions(point)
        if status == BEYOND and self._extremes:
            return (
                f"{reading} gives {self.predictor} = {found.value[0]:.14g}, which is outside the data "
                f"({spelt_range(self._extremes)}), so the curve is extrapolated."
            )
        searched = f"{'the range given' if self._is_chosen else 'the range of the data'} ({spelt_range(self._range)})"
        if status == NO_SOLUTION:
            margin = "" if self._is_chosen else ", or just beyond it"
            return f"Cannot invert {reading}: there is no solution for {self.predictor} within {searched}{margin}."
        first, second = sorted([found.value[0], found.second[0]])
        return (
            f"Cannot invert {reading}: it is ambiguous, with at least two solutions for {self.predictor} "
            f"in or near {searched}: {first:.10g} and {second:.10g}."
        )

    def _range_to_search(self, within: Extremes | None) -> Extremes:
        if within is None:
            if self._extremes is None:
                raise FitError(
                    f"Sums that release 0.1 stored do not hold the range of {self.predictor}. "
                    "Say where to look for a solution, as in within=(0, 100)."
                )
            return self._extremes
        try:
            low, high = map(float, within)
        except (TypeError, ValueError):
            low = high = math.nan
        if not -math.inf < low < high < math.inf:
            raise FitError(f"The range to search must be two finite numbers, the lower first, not {within!r}.")
        return low, high

    def _heights(self, places: np.ndarray) -> np.ndarray:
        points = BoundPoints({}, places.shape).with_column(self.predictor, places)
        return self._curve.at(points, self._height, self._leaves)

    def _residuals(self, points: BoundPoints, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
        return self._curve.polynomial_at(points.take(rows).with_column(self.predictor, places), self._curve.residual)

    def _solutions(self, points: BoundPoints) -> _Solutions:
        """Solve for each reading. A solution within the range goes before any that are beyond it."""
        levels = self._curve.polynomial_at(points, self._level)
        inside, beyond = (_Solutions(*np.full((4, len(levels)), math.nan)) for _ in range(2))
        for stretch in self._stretches:
            rows = np.flatnonzero(self._reaches(stretch, levels) & np.isnan(inside.second))
            if len(rows) == 0:
                continue
            found = self._on_stretch(stretch, points.take(rows), levels[rows])
            is_inside = (self._range[0] <= found.value) & (found.value <= self._range[1])
            is_inside |= ~np.isnan(found.second)
            for solutions, chosen in ((inside, is_inside), (beyond, ~is_inside & ~np.isnan(found.value))):
                _record(solutions, rows[chosen], _Solutions(*(array[chosen] for array in found)))
        return _Solutions(*np.where(np.isnan(inside.value), beyond, inside))

    def _reaches(self, stretch: roots.MonotoneRun, levels: np.ndarray) -> np.ndarray:
        """Tell which levels a stretch takes. A plateau takes those that differ from its height only by rounding."""
        lowest, highest = stretch.heights[[0, -1]]
        is_plateau = lowest == highest and np.ptp(stretch.places) > _PLATEAU * (self._range[1] - self._range[0])
        rounding = 2 * np.spacing(max(abs(lowest), abs(self._offset))) if is_plateau else 0.0
        return (lowest - rounding <= levels) & (levels <= highest + rounding)

    def _on_stretch(self, stretch: roots.MonotoneRun, points: BoundPoints, levels: np.ndarray) -> _Solutions:
        """Solve on a stretch that reaches these levels. Where it only jumps past one, the value is NaN."""
        nothing = np.full(len(levels), math.nan)
        if stretch.heights[0] == stretch.heights[-1]:  # every point of a flat stretch is a solution
            first, last = (np.full(len(levels), place) for place in stretch.places[[0, -1]])
            return _Solutions(first, first, np.zeros(len(levels)), last)
        above = np.searchsorted(stretch.heights, levels).clip(1, len(stretch.heights) - 1)
        residuals = partial(self._residuals, points)
        start = roots.bracket(residuals, stretch.places[above - 1], stretch.places[above])
        near, far, near_value, far_value = roots.narrowed(residuals, start)
        # Where floats are coarse, a smooth curve too leaves a gap between one and the next.
        allowed = np.abs(start.far_value) * (_JUMP + 16 * np.abs(np.spacing(near) / (start.far - start.near)))
        share = np.nan_to_num(near_value / (near_value - far_value)).clip(0, 1)
        return _Solutions(np.where(np.abs(near_value) <= allowed, near, math.nan), far, share, nothing)

    def _error(self, points: BoundPoints, places: np.ndarray, replicates: int) -> np.ndarray:
        """Return the error of the residual, over its slope."""
        points = points.with_column(self.predictor, places)
        return self._uncertainty.error_of_mean(points, replicates) / np.abs(self._curve.at(points, *self._slope()))

    def _slope(self) -> tuple[Tree, dict[str, NamedPolynomial]]:
        """Return the residual's derivative by the predictor, by the chain rule through each column."""
        tables = self._curve.tables
        leaves: dict[str, NamedPolynomial] = {name: {(name,): Fraction(1)} for name in (self.predictor, self.response)}
        terms = []
        for column in tables.columns:
            inner = derivative(tables.factor_trees.get(column, column), self.predictor)
            if inner != 0:
                leaves[f"slope by {column}"] = _partial_derivative(self._curve.residual, column)
                terms.append(product_of([f"slope by {column}", inner]))
        slope = sum_of(terms) if terms else ("add", 0)
        return slope, {name: leaf for name, leaf in leaves.items() if name in names(slope)}


def _record(solutions: _Solutions, rows: np.ndarray, found: _Solutions) -> None:
    """Note what one stretch gives for some readings. Two stretches that meet at a solution both find it."""
    is_first = np.isnan(solutions.value[rows])
    is_other = ~is_first & (solutions.value[rows] != found.value)
    for known, new in zip(solutions, found, strict=True):
        known[rows[is_first]] = new[is_first]
    solutions.second[rows[is_other]] = found.value[is_other]
    is_flat = ~is_first & ~is_other & ~np.isnan(found.second)
    solutions.second[rows[is_flat]] = found.second[is_flat]


def _partial_derivative(polynomial: NamedPolynomial, column: str) -> NamedPolynomial:
    """Differentiate a polynomial by one of its columns."""
    result = {}
    for monomial, coefficient in polynomial.items():
        if column in monomial:
            place = monomial.index(column)
            result[monomial[:place] + monomial[place + 1 :]] = coefficient * monomial.count(column)
    return result
