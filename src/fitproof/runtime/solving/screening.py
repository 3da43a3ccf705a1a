"""From a block of the user's variables to the columns that are summed: factors, gaps, weights and faults."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import FitError, Remedy
from ..inputs.decimals import Decimals, Values
from ..inputs.reading import InputColumn, floats
from ..sums.integers import ExactPolynomial
from .problem import FitProblem, Polynomial


class ScreenedRows(NamedTuple):
    """The rows of a block that count."""

    columns: list[Values]
    kept: np.ndarray | None  # which of the given rows these are; None if all
    faulty: np.ndarray | None  # rows left out that leave their fit with no answer
    fault: FitError | None  # what is wrong with the first of those


class NotFinite(NamedTuple):
    """Which values of a block are NaN, and which are infinite."""

    nan: np.ndarray
    infinite: np.ndarray


class _RowFault(NamedTuple):
    """One thing that can be wrong with a row."""

    rows: np.ndarray  # which have it
    cause: str
    shown: tuple[str, ...] = ()  # the variables whose values the message gives


def evaluate(problem: FitProblem, variables: dict[str, Values], names: Sequence[str]) -> dict[str, Values]:
    """Return the variables, and beside them the named factors."""
    factors = [name for name in names if name not in variables]
    needed = {need for name in factors for need in problem.tables.factors[name].needs} & variables.keys()
    rounded = {name: floats(variables[name]) for name in needed}
    return variables | {name: problem.factor(name, rounded) for name in factors}


def not_finite(values: Values) -> NotFinite | None:
    """Return where a block is NaN and where it is infinite, or None if it is neither anywhere."""
    if isinstance(values, Decimals) or values.dtype.kind == "i":
        return None
    if values.dtype == object:
        values = np.array([value if isinstance(value, float) else 0.0 for value in values.tolist()])
    return None if np.isfinite(values).all() else NotFinite(np.isnan(values), np.isinf(values))


def screen(problem: FitProblem, table: Sequence[InputColumn], omit: bool) -> ScreenedRows:
    """Drop the rows that do not count, and find those at fault. A missing value raises, unless `omit`."""
    tables = problem.tables
    rows = len(table[0].values)
    variables = {name: column.values for name, column in zip(tables.variables, table, strict=True)}
    values = evaluate(problem, variables, [*tables.columns, problem.sigma] if problem.sigma else tables.columns)
    columns = [values[name] for name in tables.columns]
    gaps = {name: found for name, column in values.items() if (found := not_finite(column))}
    masks = [column.masked for column in table if column.masked is not None]
    signs = _weight_signs(problem, columns, gaps, rows)
    weights_positive = signs is None or signs.min(initial=1) > 0
    sigma_positive = not problem.sigma or (floats(values[problem.sigma]) > 0).all()
    if not gaps and not masks and weights_positive and sigma_positive:
        return ScreenedRows(columns, None, None, None)

    kept = ~_any_of(masks, rows)
    if signs is not None:
        kept &= signs != 0
    for name in tables.variables:
        if name in gaps:
            missing = gaps[name].nan & kept
            if not omit and missing.any():
                row = int(missing.argmax())
                raise FitError(f"{problem.prefix}{name} is missing (NaN)", row, ".", Remedy.OMIT_MISSING)
            kept &= ~missing

    faults = _faults(problem, values, gaps, signs)
    faulty = _any_of((fault.rows for fault in faults), rows) & kept
    kept &= ~faulty
    columns = [column[kept] for column in columns]
    if not faulty.any():
        return ScreenedRows(columns, kept, None, None)
    return ScreenedRows(columns, kept, faulty, _error(problem, faults, variables, int(faulty.argmax())))


def _any_of(marks: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """Return the rows that any of these marks."""
    return np.logical_or.reduce([np.zeros(rows, bool), *marks])


def _faults(
    problem: FitProblem, values: dict[str, Values], gaps: dict[str, NotFinite], signs: np.ndarray | None
) -> list[_RowFault]:
    """List what may be wrong with the rows, root causes first."""
    variables = problem.tables.variables
    faults = [_RowFault(gaps[name].infinite, f"{name} is infinity") for name in variables if name in gaps]
    if problem.sigma:
        not_positive = ~(floats(values[problem.sigma]) > 0)
        faults.append(_RowFault(not_positive, "sigma is zero, negative or undefined", problem.needs(problem.sigma)))
    for text, gap in gaps.items():
        if text not in variables:
            cause = f"{text} is undefined or beyond float64"
            faults.append(_RowFault(gap.nan | gap.infinite, cause, problem.needs(text)))
    if signs is not None:
        faults.append(_RowFault(signs < 0, "there is a negative weight", _weight_variables(problem)))
    return faults


def _error(problem: FitProblem, faults: list[_RowFault], variables: dict[str, Values], row: int) -> FitError:
    """Say what is wrong with one row."""
    fault = next(fault for fault in faults if fault.rows[row])
    shown = []
    for name in fault.shown:
        if name in variables:
            (value,) = floats(variables[name][row : row + 1])
            shown.append(f"{name} is negative: {value}" if value < 0 else f"{name} is {value}")
    return FitError(problem.prefix + fault.cause, row, f", where {', '.join(shown)}." if shown else ".")


def _weight_variables(problem: FitProblem) -> tuple[str, ...]:
    """Return the variables that the weight depends on."""
    tables = problem.tables
    needs = {need for monomial in tables.weight or () for name in monomial for need in problem.needs(name)}
    return tuple(name for name in tables.variables if name in needs)


def _weight_signs(
    problem: FitProblem, columns: list[Values], gaps: dict[str, NotFinite], rows: int
) -> np.ndarray | None:
    """Return the exact sign of each row's weight, and 1 where the weight is not a number at all."""
    if problem.weight is None:
        return None
    used = {column: columns[column] for monomial in problem.weight for column in monomial}
    names = [*_weight_variables(problem), *(problem.tables.columns[column] for column in used)]
    unknown = [where for name in names if name in gaps for where in gaps[name]]
    if not unknown:
        return _polynomial_signs(problem.weight, used, rows)
    known = ~_any_of(unknown, rows)
    signs = np.ones(rows, np.int8)
    signs[known] = _polynomial_signs(problem.weight, _rows_of(used, known), int(known.sum()))
    return signs


def _polynomial_signs(polynomial: Polynomial, columns: dict[int, Values], rows: int) -> np.ndarray:
    """Return a polynomial's exact sign on each row. It is evaluated only where its terms differ in sign."""
    if not polynomial:
        return np.zeros(rows, np.int8)
    of_terms = []
    for monomial, coefficient in polynomial.items():
        signs = np.full(rows, -1 if coefficient < 0 else 1, np.int8)
        for column in monomial:
            signs *= _signs(columns[column])
        of_terms.append(signs)
    if len(of_terms) == 1:
        return of_terms[0]
    highest = np.max(of_terms, axis=0)
    lowest = np.min(of_terms, axis=0)
    signs = np.sign(highest + lowest)
    mixed = highest * lowest < 0
    if mixed.any():
        numerators, _ = ExactPolynomial(polynomial).at(_rows_of(columns, mixed), int(mixed.sum()))
        signs[mixed] = _signs(np.array(numerators, object))
    return signs


def _rows_of(columns: dict[int, Values], rows: np.ndarray) -> dict[int, Values]:
    return {column: values[rows] for column, values in columns.items()}


def _signs(values: Values) -> np.ndarray:
    """Return −1, 0 or 1 for each value."""
    array = values.digits if isinstance(values, Decimals) else values
    return (array > 0).view(np.int8) - (array < 0).view(np.int8)
