"""One fit. What only its outputs, predictions and summary need is imported on first use."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arithmetic.ratio import Ratio, nearest, root
from ..errors import FitError, Remedy
from ..inputs.reading import Column
from ..lazy import lazy
from ..solving.diagnosis import check
from ..solving.problem import FitProblem
from ..solving.rank import clearly_full_rank
from ..solving.solution import Solution
from ..sums.ranges import Extremes, Reduced
from ..sums.totals import Totals

if TYPE_CHECKING:
    from ..solving.outputs import PreciseOutput
    from .binding import Headers
    from .calibration import InversePrediction
    from .prediction import FittedCurve
    from .uncertainty import CurveUncertainty, IntervalOf


class Fit:
    """The result of one fit. It unpacks to its parameters, and holds exact sums but none of the data.

    Statistics are right to 14 digits, exactly 0 where they are 0, and NaN where they are undefined.

    Attributes:
        params: Each parameter by name: the float nearest to the exact solution or, with `exact=True`, a Fraction.
        n: The number of rows that counted.
    """

    _headers: "Headers" = MappingProxyType({})  # where `predict` and its kin find the variables in a data frame
    _dates: Mapping[str, str] = MappingProxyType({})  # how a table's dates became numbers
    _is_range_tight = True  # false if rows were subtracted, so that the data may not reach the extremes

    def __init__(
        self,
        solution: Solution[int],
        exact: bool,
        roundoffs: tuple[float, ...] = (),
        extremes: Sequence[Extremes] | None = None,
    ) -> None:
        problem = solution.problem
        self._solution = solution
        self._roundoffs = roundoffs
        self._extremes = extremes  # of each predictor; None if they are not known
        self.n = int(solution.count)
        if exact:
            _require_exact_factors(problem)
        vector = solution.vector
        denominator = -vector[-1]
        divide = Fraction if exact else nearest
        self.params: dict[str, Any] = {}  # floats or Fractions, as the caller chose
        for place, name in enumerate(problem.tables.params):
            value = self.params[name] = divide(vector[place], denominator)
            if abs(value) == math.inf:
                cause = f"{problem.prefix}{name} is beyond the range of float64. Rescale the data."
                raise FitError(cause, remedy=Remedy.EXACT)

    @lazy
    def outputs(self) -> dict[str, float]:
        """The model's outputs by name, computed from the unrounded parameters. NaN if undefined, or beyond float64."""
        return {name: output.floats().value for name, output in self._outputs.items()}

    @lazy
    def stderr(self) -> dict[str, float]:
        """The standard error of each parameter and, by the delta method, of each output."""
        errors = dict(zip(self.params, map(_root, self._solution.variances), strict=True))
        return errors | {name: output.floats().error for name, output in self._outputs.items()}

    @lazy
    def covariance(self) -> np.ndarray:
        """The parameters' covariance matrix, in their order."""
        unit = self._solution.unit_variance
        return np.array([[nearest(entry * unit.top, unit.bottom) for entry in row] for row in self._solution.inverse])

    @property
    def rss(self) -> float:
        """The weighted sum of squared residuals, without the penalty. Under `sigma` it is χ²."""
        return float(self._solution.rss)

    @property
    def residual_sd(self) -> float:
        """The square root of rss / dof."""
        return _root(self._solution.rss / max(0, self.dof))

    @property
    def r_squared(self) -> float:
        """R² of the left side, weighted, against the best constant that the model can fit. NaN if it can fit none."""
        return float(self._solution.r_squared)

    @property
    def dof(self) -> int:
        """The degrees of freedom: n − parameters + constraints."""
        return self._solution.dof

    @property
    def data_range(self) -> dict[str, Extremes] | None:
        """The least and the greatest value of each predictor. None for sums that release 0.1 stored.

        Where rows were subtracted from sums, it is the range before that.
        """
        if self._extremes is None:
            return None
        return dict(zip(self._solution.problem.tables.inputs, self._extremes, strict=True))

    @property
    def p_values(self) -> dict[str, float]:
        """The two-sided p-value of each parameter and output, against 0."""
        from .quantiles import error_dof
        from .uncertainty import p_values

        return p_values(self.params | self.outputs, self.stderr, error_dof(self._solution))

    def interval(self, level: float = 0.95) -> dict[str, tuple[float, float]]:
        """Return the confidence interval of each parameter and output: by Student's t or, under `sigma`, the normal."""
        from .quantiles import error_dof
        from .uncertainty import intervals

        return intervals(self.params | self.outputs, self.stderr, level, error_dof(self._solution))

    def predict_interval(
        self, /, *columns: Column, level: float = 0.95, of: "IntervalOf" = "curve", **named: Column
    ) -> tuple[Any, Any]:
        """Return the low and the high end of the interval about `predict`.

        With `of="reading"` it includes the scatter of a new point. Give any variable of the weights' own as a keyword.
        """
        low, high = self._uncertainty().predict_interval(columns, named, level, of)
        return low, high

    def invert(
        self,
        y: Column,
        replicates: int = 1,
        level: float = 0.95,
        *,
        within: tuple[float, float] | None = None,
        **named: Column,
    ) -> "InversePrediction":
        """Return the predictor's value at which the curve gives `y`, which is the mean of `replicates` readings.

        It is looked for in the data's range and, with a warning, a tenth of that beyond either end; or else `within`
        two values. Give any variable of the weights' own as a keyword.

        Raises:
            FitError: A single reading has no solution there, or more than one. Among several, such a one gives NaN.
        """
        from .calibration import Calibration

        return Calibration(self._uncertainty(), self.data_range, within).invert(y, named, replicates, level)

    def diagnostics(self, /, *columns: Column, **named: Column) -> dict[str, np.ndarray]:
        """Return `fitted`, `residual`, `leverage`, `studentized` and `cooks_distance` for rows that were fitted.

        The rows are a dict or a data frame, or are given as to `fit`. The residual is studentised externally.
        """
        from .diagnostics import diagnostics

        return diagnostics(self._uncertainty(), columns, named)

    def leverage(self, /, *columns: Column, **named: Column) -> Any:
        """Return only the leverage, at points that are given as to `predict`, with any variables of the weights."""
        return self._uncertainty().leverage(columns, named)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model and the exact sums as JSON. Loading them gives the same bits."""
        from .data_range import DataRange
        from .saved import SavedFit, write

        solution = self._solution
        tables = solution.problem.tables
        headers = {name: tuple(h for h in found if type(h) in (str, int)) for name, found in self._headers.items()}
        saved = SavedFit(
            arguments=tables.arguments,
            fingerprint=tables.fingerprint,
            constants=dict(zip(tables.constants, solution.problem.constants, strict=True)),
            monomials=tables.monomials,
            totals=Totals(solution.sums, solution.scale),
            roundoffs=tuple(map(float, self._roundoffs)),
            predictors=tables.inputs,
            data_range=None if self._extremes is None else DataRange(self._extremes, self._is_range_tight),
            exact=any(isinstance(value, Fraction) for value in self.params.values()),
            headers={name: found for name, found in headers.items() if found},  # type: ignore[misc]
            dates=dict(self._dates),
        )
        write(saved, {name: float(param) for name, param in zip(self.params, solution.params, strict=True)}, path)

    def predict(self, /, *columns: Column, **named: Column) -> Any:
        """Return the left side's variable at these values of the right side's, undoing each step of the left."""
        return self._curve.predict(columns, named)

    def predict_stderr(self, /, *columns: Column, **named: Column) -> Any:
        """Return the standard error of `predict`: that of the curve, without the scatter of a new reading."""
        return self._curve.predict_stderr(columns, named)

    def fitted(self, /, *columns: Column, **named: Column) -> Any:
        """Return the value of the right side."""
        return self._curve.fitted(columns, named)

    def residuals(self, /, *columns: Column, **named: Column) -> Any:
        """Return left side − right side, unweighted, for variables given as to `fit`."""
        return self._curve.residuals(columns, named)

    def summary(self, data: Column = None, *, level: float | None = None) -> str:
        """Return the fit as a table, with enough digits to reproduce the curve, and a warning where it may mislead.

        Args:
            data: The rows that were fitted, as a dict or a data frame, so that any that are far out can be named.
            level: Add intervals at this level, and p-values.
        """
        from .remarks import about_far_rows, far_rows
        from .summary import summary

        lines = [summary(self, self._solution, self._outputs, level)]
        if data is not None:
            far = far_rows(self.diagnostics(data), self.n, self.dof)
            lines += about_far_rows({f"row {row}": studentized for row, studentized in far}, self.n)
        return "\n".join(lines)

    def __str__(self) -> str:
        from ..streams import printable

        return printable(self.summary())

    def __iter__(self) -> Iterator[Any]:
        return iter(self.params.values())

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is kept only to speed up predictions."""
        return {name: value for name, value in vars(self).items() if name != "_curve"}

    def _repr_html_(self) -> str:
        from .notebook import summary_html

        return summary_html(self.summary())

    def __repr__(self) -> str:
        from .summary import fraction

        shown = (f"{name}={value if type(value) is float else fraction(value)}" for name, value in self.params.items())
        return f"Fit({', '.join(shown)}; n={self.n})"

    @lazy
    def _outputs(self) -> "dict[str, PreciseOutput]":
        if not self._solution.problem.tables.outputs:
            return {}
        from ..solving.outputs import precise_outputs

        return precise_outputs(self._solution)

    @lazy
    def _curve(self) -> "FittedCurve":
        from .prediction import FittedCurve

        return FittedCurve(self._solution, self._headers, self.data_range or {})

    def _uncertainty(self) -> "CurveUncertainty":
        from .uncertainty import CurveUncertainty

        return CurveUncertainty(self._curve)


def fit_rows(problem: FitProblem, reduced: Reduced, roundoffs: tuple[float, ...], exact: bool) -> Fit:
    """Return the fit for sums that were just taken over real rows."""
    totals, extremes = reduced
    solution = Solution(problem, totals.values, totals.scale, totals.rows)
    if not clearly_full_rank(solution, roundoffs):
        check(solution, roundoffs)
    return Fit(solution, exact, roundoffs, extremes)


def with_headers(fit: Fit, headers: "Headers", dates: Mapping[str, str] | None = None) -> Fit:
    """Return a fit that was just made, told under which headers its variables were found, and how dates were read."""
    vars(fit).pop("_curve", None)  # which holds the headers
    fit._headers = headers
    fit._dates = dates or {}
    return fit


def formula_arguments(fit: Fit) -> list[Fraction]:
    """Return the exact sums and scalars that the solver's generated functions take for a fit."""
    solution = fit._solution
    sums = [Fraction(total, solution.scale) for total in solution.sums]
    return [*sums, *(Fraction(scalar.top, scalar.bottom) for scalar in solution.problem.scalars)]


def _require_exact_factors(problem: FitProblem) -> None:
    """Refuse to give fractions for a model with a part that is rounded."""
    rounded = [text for text, factor in problem.tables.factors.items() if not factor.exact]
    if rounded:
        raise problem.error(
            f"exact=True is not possible, since {rounded[0]} is rounded to float64 first. "
            "fitproof.solve_exact gives fractions, and keeps quotients exact."
        )


def _root(square: Ratio[int]) -> float:
    return root(square.top, square.bottom)
