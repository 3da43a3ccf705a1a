"""Data sets for an audit, made for the model at hand, from easy to hard.

Each kind has a ladder of severities, and takes the first that the model allows: exp(x) cannot have timestamps.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from fitproof.model import Model, ModelError
from fitproof.runtime import FitError

Columns = dict[str, Any]

MANY_ROWS = 100_000
MANY_CELLS = 400_000
_LARGEST = 1e140  # of a term, so that its square is still a float


@dataclass(frozen=True)
class DataSet:
    """Float64 columns in solver order. `trait` is what makes them hard, which several kinds may share."""

    name: str
    trait: str
    about: str
    columns: Columns


class Workshop:
    """Makes the data sets. The solver says which are valid, and gives the residuals that some are built from."""

    def __init__(self, model: Model, solver: ModuleType, constants: Mapping[str, float]) -> None:
        self.model, self.solver, self.constants = model, solver, constants
        in_terms = {name for term in model.terms.values() for name in term.names}
        in_sides = {*model.left.names, *model.right.names}
        self.predictors = [name for name in model.variables if name in in_terms]
        self.responses = [name for name in model.variables if name in model.response.names and name not in in_terms]
        self.weights = [name for name in model.variables if name not in in_sides]
        self.moved = self.predictors or self.responses  # what the hard kinds act on
        self.rows = max(24, 3 * len(model.params))
        self.ranges = self._ranges()

    def data_sets(self) -> Iterator[DataSet]:
        """Yield each kind that the model allows."""
        moved, many = _named(self.moved), max(1000, min(MANY_ROWS, MANY_CELLS // len(self.model.params)))
        kinds: list[tuple[str, str, str, Callable[[Any], Columns], tuple[float, ...]]] = [
            ("clean", "easy", "round numbers close to the curve", self._clean, (2, 6)),
            ("noisy", "easy", "ordinary numbers with scatter", lambda noise: self._plain(noise=noise), (0.2, 0.02)),
            ("perfect fit", "easy", "points on the curve, but for rounding", self._residual, (0,)),
            ("many rows", "rows", "{:,} rows", lambda rows: self._plain(rows), (many,)),
            ("large offset", "collinear", f"{moved} near {{:g}}", self._offset, (1e6, 1e4, 1e2)),
            ("timestamps", "collinear", f"{moved} in seconds since 1970", self._timestamps, (1.7e9,)),
            ("narrow range", "collinear", f"{moved} varying by {{:g}} of the size", self._narrow, (1e-7, 1e-5, 1e-3)),
            ("nearly dependent terms", "collinear", "terms dependent to within {:g}", self._dependent, (1e-6, 1e-3)),
            ("huge scale", "scale", "numbers near {:g}", self._scaled, (1e100, 1e60, 1e40, 1e20, 1e10, 1e5, 50)),
            ("tiny scale", "scale", "numbers near {:g}", self._scaled, (1e-100, 1e-60, 1e-40, 1e-20, 1e-10, 1e-5)),
            ("large residual", "residual", "the scatter magnified {:g} times", self._residual, (1e8, 1e4, 100, 10)),
        ]
        for name, trait, about, make, severities in kinds:
            for severity in severities:
                if columns := self._valid(make, severity):
                    yield DataSet(name, trait, about.format(severity), columns)
                    break

    def _valid(self, make: Callable[[Any], Columns], severity: Any) -> Columns | None:
        with np.errstate(all="ignore"), suppress(FitError):
            columns = make(severity)
            sizes = np.abs([*self._fit(columns)])
            if np.all((sizes < _LARGEST) & ((sizes > 1 / _LARGEST) | (sizes == 0))):
                return columns
        return None

    def _fit(self, columns: Columns) -> Any:
        return self.solver.fit(*columns.values(), **self.constants)

    def _ranges(self) -> dict[str, tuple[float, float]]:
        """Find where the model is defined: near 1 to 10 if it can be, else near a number that it mentions."""
        model = self.model
        trees = [model.left, model.right, *filter(None, [model.weight])]
        numbers = [float(min(node.value, 10**100)) for tree in trees for node in tree.walk() if node.op == "number"]
        spans = [(1.0, 10.0), (0.1, 0.9), (-10.0, -1.0)]
        for number in dict.fromkeys(filter(None, [*numbers, *self.constants.values()])):
            spans += [(number * low, number * high) for low, high in ((1.1, 2.0), (0.1, 0.9))]
        random = np.random.default_rng(0)
        choices = [[span] * len(model.variables) for span in spans]
        choices += [[spans[k] for k in random.integers(len(spans), size=len(model.variables))] for _ in range(200)]
        for choice in choices:
            self.ranges = dict(zip(model.variables, choice, strict=True))
            if self._valid(self._plain, None):
                return self.ranges
        raise ModelError(
            f"Cannot make data for {model.equation}: no range was found in which it has a unique fit. "
            "Check the values of its constants."
        )

    def _plain(self, rows: int | None = None, noise: float = 0.05) -> Columns:
        """Spread the predictors over their ranges. A response is a curved function of them, so that no term is idle."""
        random, rows = np.random.default_rng(1), rows or self.rows
        unit = {name: (random.permutation(rows) + random.random(rows)) / rows for name in self.model.variables}
        for name in self.responses:
            parts = [(1 + k % 3) * np.exp(2 * unit[other]) for k, other in enumerate(self.predictors)]
            curve = np.sum(parts, axis=0) / np.max(np.sum(parts, axis=0)) if parts else 0.7
            unit[name] = 0.3 + 0.5 * curve + noise * random.uniform(-1, 1, rows)
        columns = {name: low + (high - low) * unit[name] for name, (low, high) in self.ranges.items()}
        for name in self.weights:  # powers of two, so that a weight such as 1/u**2 is not rounded
            columns[name] = np.copysign(2.0 ** np.round(np.log2(np.abs(columns[name]))), columns[name])
        return columns

    def _changed(self, change: Callable[[Any], Any], names: list[str] | None = None) -> Columns:
        return {name: change(x) if name in (names or self.moved) else x for name, x in self._plain().items()}

    def _clean(self, decimals: int) -> Columns:
        return {name: np.round(column, decimals) for name, column in self._residual(0.1).items()}

    def _offset(self, offset: float) -> Columns:
        return self._changed(lambda x: x + offset)

    def _timestamps(self, start: float) -> Columns:
        return self._changed(lambda x: start + 60.0 * np.argsort(np.argsort(x)))

    def _narrow(self, share: float) -> Columns:
        return self._changed(lambda x: np.mean(x) * (1 + share * (x - np.mean(x)) / np.ptp(x)))

    def _scaled(self, scale: float) -> Columns:
        degree = max(sum(k for _, k in m) for term in self.model.terms.values() for m in self.model.expand(term))
        if degree * abs(np.log(10 * scale)) > np.log(_LARGEST):
            raise FitError("The terms leave the range of floats.")
        return self._changed(lambda x: x * scale, self.predictors + self.responses)

    def _dependent(self, gap: float) -> Columns:
        """Crowd the points around too few places to determine the parameters."""
        columns, places = self._plain(), len(self.model.params) - 1
        if not places or not self.predictors:
            raise FitError("One term depends on no other.")
        crowded = {name: np.resize(columns[name][:places], self.rows) for name in self.predictors}
        return columns | {name: x * (1 + gap * columns[name] / np.max(columns[name])) for name, x in crowded.items()}

    @cached_property
    def _plain_fit(self) -> tuple[Any, Any]:
        fit = self._fit(columns := self._plain())
        return fit, fit.residuals(*columns.values())

    def _residual(self, share: float) -> Columns:
        """Multiply the residuals, which keeps the fit. Newton's method moves the points, through any left side."""
        columns, free = self._plain(), self.responses or self.predictors
        fit, first = self._plain_fit
        if (name := self.model.response.value) in self.responses and self.model.target.op == "name":
            return columns | {name: columns[name] + (share - 1) * first}
        for _ in range(60):
            now = fit.residuals(*columns.values())
            miss = share * first - now
            if np.max(np.abs(miss)) <= 1e-14 * (1 + share) * np.max(np.abs(first)):
                break
            steps = {name: 1e-6 * np.abs(columns[name]) for name in free}
            slopes = {
                name: (fit.residuals(*(columns | {name: columns[name] + step}).values()) - now) / step
                for name, step in steps.items()
            }
            size = np.sum([slope**2 for slope in slopes.values()], axis=0)
            for name, slope in slopes.items():
                x, move = columns[name], miss * slope / size
                inside = self.responses and self.model.response.op != "name"  # a log or a root, so keep the sign
                columns[name] = x + (np.clip(move / x, -0.8, 4) * x if inside else move)
        if not np.max(np.abs(miss)) <= 1e-6 * (1 + share) * np.max(np.abs(first)):
            raise FitError("The points cannot be moved that far.")
        return columns


def _named(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else "each predictor"
