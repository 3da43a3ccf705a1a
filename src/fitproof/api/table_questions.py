"""What is asked of the fit to a table beyond its coefficients: predictions and inverses."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from fitproof.runtime import Fit, FitError, Solver
from fitproof.runtime.results.remarks import outside
from fitproof.settings import Setting
from fitproof.tables import Table
from fitproof.tables.options import shown

USUAL_LEVEL = 0.95


@dataclass(frozen=True)
class Questions:
    """Points to predict at and readings to invert, as they were typed. With a `level`, intervals are wanted."""

    predict: Sequence[Mapping[str, str]] = ()
    invert: Sequence[Mapping[str, str]] = ()
    replicates: int = 1
    level: float | None = None


@dataclass(frozen=True)
class Prediction:
    """The curve at one point, which is given as it was typed. `outside` lists the predictors beyond the data."""

    at: Mapping[str, str]
    value: float
    stderr: float
    outside: Sequence[str] = ()
    interval: tuple[float, float] | None = None
    reading_interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class InvertedReading:
    """The predictor's value for one reading, which is given as it was typed. `remark` says what is amiss."""

    at: Mapping[str, str]
    variable: str
    value: float
    stderr: float
    low: float
    high: float
    status: str
    remark: str | None


def check_point(point: Mapping[str, str], tables: Solver) -> None:
    """Refuse a point that lacks a variable of the right-hand side, or has one that is neither that nor a weight's."""
    inputs = tables.inputs
    optional = set(tables.variables) if tables.weight else set(inputs)
    if set(inputs) <= point.keys() <= optional:
        return
    example = Setting("predict", dict.fromkeys(inputs, 12))
    mend = f"Give {', '.join(inputs)}, as in {example}." if inputs else "This model has nothing to vary."
    raise FitError(f"Cannot predict at {', '.join(map(shown, point))}. {mend}")


def predictions(fit: Fit, table: Table, questions: Questions) -> list[Prediction]:
    """Predict at each point."""
    found = []
    for point in questions.predict:
        uncertainty = fit._uncertainty()
        values = _typed(table, point)
        inputs = [values[name] for name in uncertainty.curve.tables.inputs]
        interval = reading_interval = None
        if questions.level is not None:
            interval = fit.predict_interval(*inputs, level=questions.level)
            if values.keys() >= set(uncertainty.own_variables):
                reading_interval = fit.predict_interval(values, level=questions.level, of="reading")
        beyond = outside({name: _as_float(value) for name, value in values.items()}, fit.data_range)
        value, error = fit.predict(*inputs), fit.predict_stderr(*inputs)
        found.append(Prediction(point, value, error, beyond, interval, reading_interval))
    return found


def inverses(fit: Fit, table: Table, questions: Questions) -> list[InvertedReading]:
    """Invert each reading."""
    if not questions.invert:
        return []
    from fitproof.runtime.results.calibration import WITHIN, Calibration

    calibration = Calibration(fit._uncertainty(), fit.data_range)
    found = []
    for reading in questions.invert:
        if reading.keys() != set(calibration.variables):
            example = ",".join(f"{name}=..." for name in calibration.variables)
            raise FitError(
                f"Cannot invert {', '.join(map(shown, reading))}. Give the reading and all that its scatter depends "
                f"on, as in {Setting('invert', example)}."
            )
        point = calibration.bind([_typed(table, reading)], {})
        inverse = calibration.invert_points(point, questions.replicates, questions.level or USUAL_LEVEL)
        value, error, low, high, status = (array.item() for array in vars(inverse).values())
        remark = None if status == WITHIN else calibration.why(point, status)
        found.append(InvertedReading(reading, calibration.predictor, value, error, low, high, status, remark))
    return found


def _typed(table: Table, point: Mapping[str, str]) -> dict[str, Fraction]:
    return {name: table.values.typed(name, text) for name, text in point.items()}


def _as_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
