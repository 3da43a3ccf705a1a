"""The numbers behind a plot: the rows that counted in a fit, as floats, and points on its curve."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fitproof.model import Model
from fitproof.model.tree import ONE, Node, show
from fitproof.runtime import Fit, FitError, inputs


def floats(column: Any, name: str = "A column") -> np.ndarray:
    """Return any column that a solver takes as flat floats, with NaN for what is missing or masked."""
    cells = inputs.read(column, name).take(slice(None))
    values = inputs.floats(cells.values)
    return values if cells.masked is None else np.where(cells.masked, np.nan, values)


class Scatter:
    """One fit and its data.

    Attributes:
        predictors: The right side's variables.
        responses: The left side's variables.
        variables: Those of both sides, in solver order.
        rows: The number of each row that counted, from 1. All other arrays have just these rows.
    """

    def __init__(
        self,
        model: Model,
        columns: Mapping[str, Any],
        constants: Mapping[str, Any],
        fit: Fit,
        labels: Mapping[str, str],
    ) -> None:
        self.model, self.fit, self._labels = model, fit, labels
        self.predictors = [name for name in model.variables if name in model.right.names]
        self.responses = [name for name in model.variables if name in model.left.names]
        self.variables = list(dict.fromkeys(self.predictors + self.responses))
        self._known = {name: float(inputs.constant(value, name)) for name, value in {**constants, **fit.params}.items()}

        self.values = {name: floats(columns[name], name) for name in model.variables}
        counted = np.logical_and.reduce(
            [self.evaluate(model.weight or ONE) != 0, *map(np.isfinite, self.values.values())]
        )
        if not counted.any():
            raise FitError(f"Cannot plot {model.equation}: there is no row within the range of float64.")
        self.rows = np.flatnonzero(counted) + 1
        self.values = {name: values[counted] for name, values in self.values.items()}
        self.residuals = np.ravel(fit.residuals(**{name: columns[name] for name in model.variables}))[counted]
        self.observed = self.evaluate(model.left)
        self.sigma = self.evaluate(model.sigma) if model.sigma else None

    def evaluate(self, tree: Node) -> np.ndarray:
        """Return a tree's value on each row."""
        rows = next(iter(self.values.values())).shape
        return np.broadcast_to(_value(tree, {**self._known, **self.values}), rows)

    def label(self, what: Node | str) -> str:
        """Return the text for a variable or a tree, with each variable under its label."""
        if isinstance(what, str):
            return self._labels.get(what, what)
        return show(what, lambda node: self.label(node.value) if node.op == "name" else None)

    def grid(self, name: str, steps: int) -> np.ndarray:
        """Return points across a variable's range, and more near 0, where logs and reciprocals bend."""
        low, high = self.values[name].min(), self.values[name].max()
        even = np.linspace(low, high, steps)
        return np.union1d(even, np.geomspace(low, high, steps // 4)) if 0 < low < high / 20 else even

    def undone(self, at: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray | None] | None:
        """Return the data, the curve and sigma in the units of the left side's variable, if that can be undone."""
        try:
            curve = self.fit.predict(**at)
        except FitError:
            return None
        name = self.responses[0]
        y = self.values[name]
        if self.sigma is None or self.model.left.op == "name":
            return y, curve, self.sigma
        step = np.abs(y) * 1e-6
        rise = _value(self.model.left, {**self._known, name: y + step}) - self.observed
        return y, curve, np.nan_to_num(np.abs(self.sigma * step / rise))

    def straightened(self) -> Node | None:
        """Return the term against which the left side is a straight line, unless that is the plain plot already."""
        model = self.model
        varying = [term for term in model.terms.values() if set(term.names) & set(self.variables)]
        if len(varying) != 1 or not self.predictors or set(model.target.names) & set(self.predictors):
            return None
        atoms = {(a, power) for monomial in model.expand(varying[0]) for a, power in monomial if not model.is_scalar(a)}
        if atoms != {(self.predictors[0], 1)}:
            return varying[0]
        name = self.predictors[0]
        return model.right.find(name) if model.left.op != "name" and self.undone({name: self.values[name][0]}) else None

    def circle(self, names: Sequence[str]) -> tuple[float, float, float] | None:
        """Return the centre and radius, if the fitted relation between two variables is a circle."""
        model, form = self.model, dict[tuple[int, int], float]()
        for monomial, coefficient in model.expand(Node("add", (model.left, Node("neg", (model.right,))))).items():
            powers = dict(monomial)
            key = powers.pop(names[0], 0), powers.pop(names[1], 0)
            if not all(atom in model.params or model.is_scalar(atom) for atom in powers):
                return None
            trees = {
                atom: model.factors[atom].node if atom in model.factors else Node("name", value=atom) for atom in powers
            }
            factors = (_value(trees[atom], self._known) ** power for atom, power in powers.items())
            form[key] = form.get(key, 0.0) + float(coefficient) * math.prod(factors)
        scale = form.pop((2, 0), 0.0)
        if not scale or form.pop((0, 2), 0.0) != scale or any(sum(key) > 1 for key in form):
            return None
        x0, y0 = (-form.get(key, 0.0) / (2 * scale) for key in ((1, 0), (0, 1)))
        # The residual at the centre is exact, where x0**2 + y0**2 + c would cancel for a circle far from the origin.
        square = -self.fit.residuals(**{names[0]: x0, names[1]: y0}) / scale
        return (x0, y0, math.sqrt(square)) if square > 0 else None


def _value(node: Node, known: Mapping[str, Any]) -> Any:
    args = [_value(arg, known) for arg in node.args]
    match node.op:
        case "number" | "pi":
            return np.float64(math.pi if node.op == "pi" else node.value)
        case "name":
            return known[node.value]
        case "add" | "mul":
            return sum(args) if node.op == "add" else math.prod(args)
    name = {"neg": "negative", "inv": "reciprocal"}.get(node.op, node.value or node.op)
    return getattr(np, "log" if name == "ln" else name)(*args)  # NumPy 2 knows asin, atan2, pow and the rest
