"""The numbers behind a plot: the rows that counted in a fit, as floats, and points on its curve."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fitproof.expr.nodes import ONE, Expression, Name, Negate, Node
from fitproof.model import Model
from fitproof.rendering.axis import Axis
from fitproof.rendering.float_values import float_value
from fitproof.rendering.given_points import given_places
from fitproof.runtime import Fit, FitError
from fitproof.runtime.inputs import reading
from fitproof.runtime.inputs.containers import Column

_CURVE_POINTS = (1_001, 4_001, 16_001)  # a curve gets the first of these numbers at which it is smooth


class CurvePoints(NamedTuple):
    """Points of a fit, as places on the predictor's axis and the response's."""

    x: np.ndarray
    y: np.ndarray


class Scatter:
    """One fit and its data.

    Attributes:
        predictors: The right side's variables.
        responses: The left side's variables.
        variables: Those of both sides, in solver order.
        observed: The left side. `residuals` and `sigma` are in its unit.
    """

    def __init__(
        self,
        model: Model,
        columns: Mapping[str, Column],
        constants: Mapping[str, Any],
        fit: Fit,
        labels: Mapping[str, str],
        level: float | None = None,
    ) -> None:
        self.level = level  # of the band about the curve, if one is wanted
        self.model = model
        self.fit = fit
        self.predictors = [name for name in model.variables if name in model.right.names]
        self.responses = [name for name in model.variables if name in model.left.names]
        self.variables = list(dict.fromkeys(self.predictors + self.responses))
        self._labels = labels
        self._constants = {name: float(reading.constant(value, name)) for name, value in constants.items()}
        self._axes: dict[str, Axis] = {}

        read = reading.read_flat([columns[name] for name in model.variables], model.variables)
        table = {name: column.take(slice(None)) for name, column in zip(model.variables, read, strict=True)}
        self._floats = {name: reading.floats(column.values) for name, column in table.items()}
        dropped = self.evaluate(model.weight or ONE) == 0
        for name, column in table.items():
            dropped |= np.isnan(self._floats[name])
            if column.masked is not None:
                dropped |= column.masked
        self._is_dropped = dropped
        counted = ~dropped if dropped.any() else slice(None)  # which copies nothing
        self._floats = {name: values[counted] for name, values in self._floats.items()}
        self._exact = {name: table[name].values[counted] for name in self.variables}

        self.observed = self.axis(model.left)
        self.residuals = self.observed.scaled(np.ravel(fit.residuals(**self._exact)))
        self.sigma = self.observed.scaled(self.evaluate(model.sigma)) if model.sigma else None

    @cached_property
    def rows(self) -> np.ndarray:
        """The number of each row that counted, from 1. All other arrays have just these rows."""
        return np.flatnonzero(~self._is_dropped) + 1

    def evaluate(self, tree: Expression) -> np.ndarray:
        """Return a tree's value on each row."""
        shape = self._floats[self.model.variables[0]].shape
        return np.broadcast_to(float_value(tree, {**self._constants, **self.fit.params, **self._floats}), shape)

    def axis(self, tree: Expression) -> Axis:
        """Return a tree on each row, named with each variable under its label."""
        key = str(tree)
        if key not in self._axes:
            is_variable = isinstance(tree, Name) and tree.name in self._exact
            self._axes[key] = Axis.of(self._labelled(tree), self._exact[key] if is_variable else self.evaluate(tree))
        return self._axes[key]

    def residuals_at(self, places: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return the left side less the right, at some places on the variables' axes."""
        values = {name: self.axis(Name(name)).exact(place) for name, place in places.items()}
        return np.asarray(self.fit.residuals(**values))

    def curve(self) -> CurvePoints:
        """Return points of the fit. With no predictor it is level, and runs along the rows."""
        if not self.predictors:
            ends = np.array([self.rows[0] - 0.5, self.rows[-1] + 0.5])
            return CurvePoints(ends, np.broadcast_to(self._height({}), 2))
        [predictor] = self.predictors
        across = self.axis(Name(predictor))
        reached = np.append(across.values, self.given_points().x)
        low, high = reached.min(), reached.max()
        for count in _CURVE_POINTS:
            x = np.linspace(low, high, count)
            if 0 < low < high / 20:  # more points near 0, where logs and reciprocals bend
                x = np.union1d(x, np.geomspace(low, high, count // 4))
            y = self._height({predictor: across.exact(x)})
            rises = np.diff(y)
            turns = np.count_nonzero(rises[1:] * rises[:-1] < 0)
            if turns < count / 100:  # a wave that is sampled too coarsely would look like another wave
                break
        return CurvePoints(x, y)

    def band(self, curve: CurvePoints, level: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the lower and the upper edge of the curve's interval. They are NaN where it has none."""
        at = {name: self.axis(Name(name)).exact(curve.x) for name in self.predictors}
        if self.response is self.observed:  # the left side itself is drawn, so nothing is undone
            below = above = self.fit._uncertainty().reach_of_fitted(at, level)
        else:
            predicted = self.fit.predict(**at)
            low, high = self.fit.predict_interval(at, level=level)
            below, above = predicted - low, high - predicted
        return curve.y - self.response.scaled(np.asarray(below)), curve.y + self.response.scaled(np.asarray(above))

    def given_points(self) -> CurvePoints:
        """Return the points that the constraints make the curve pass through."""
        places = given_places(self.model, self.predictors[0], self._constants) if len(self.predictors) == 1 else []
        if not places:
            return CurvePoints(np.empty(0), np.empty(0))
        across = self.axis(Name(self.predictors[0]))
        x = across.scaled(np.array(places) - float(across.origin))
        return CurvePoints(x, self._height({self.predictors[0]: np.array(places)}))

    @cached_property
    def response(self) -> Axis:
        """The left side's variable, if a fit can be solved for it, and otherwise the left side."""
        first_row = {name: self._exact[name][:1] for name in self.predictors}
        try:
            self.fit.predict(**first_row)
        except FitError:
            return self.observed
        return self.axis(Name(self.responses[0]))

    def error_bars(self) -> np.ndarray | None:
        """Return sigma on the axis of `response`: divided by the left side's slope in that variable."""
        if self.sigma is None or self.response is self.observed:
            return self.sigma
        name = self.responses[0]
        step = np.abs(self._floats[name]) * 1e-6
        moved = float_value(self.model.left, {**self._constants, name: self._floats[name] + step})
        rise = self.observed.scaled(moved - self.evaluate(self.model.left))
        return self.response.scaled(np.nan_to_num(np.abs(self.sigma * step / rise)))

    def straightening_term(self) -> Expression | None:
        """Return the term against which the left side is a straight line, unless that is the plain plot already."""
        model = self.model
        varying = [term for term in model.terms.values() if set(term.names) & set(self.variables)]
        if len(varying) != 1 or not self.predictors or set(model.target.names) & set(self.predictors):
            return None
        [term] = varying
        predictor = self.predictors[0]
        powers = {power for monomial in model.expand(term) for power in monomial}
        powers_of_data = {(atom, exponent) for atom, exponent in powers if not model.is_scalar(atom)}
        if powers_of_data != {(predictor, 1)}:
            return term.operand if isinstance(term, Negate) else term
        return None if self.response is self.observed else Name(predictor)

    def _height(self, predictors: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return the fit on the axis of `response`, at exact values of the predictors."""
        response = self.response
        left = self.model.left
        if isinstance(left, Name) and response.origin:  # the difference is exact, where the fitted value is rounded
            point: dict[str, np.ndarray | Fraction] = {**predictors, left.name: response.origin}
            return response.scaled(-self.fit.residuals(**point))
        heights = self.fit.fitted(**predictors) if response is self.observed else self.fit.predict(**predictors)
        return response.scaled(heights - float(response.origin))

    def _labelled(self, node: Node) -> str:
        """Spell a tree with each variable under its label."""
        if isinstance(node, Name):
            return self._labels.get(node.name, node.name)
        return node.spelt(self._labelled)
