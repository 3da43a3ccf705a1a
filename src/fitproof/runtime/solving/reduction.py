"""Reduce columns of any length to their exact sums, a block at a time, by the quickest exact means at hand."""

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from .. import acceleration
from ..errors import FitError
from ..inputs.decimals import Values
from ..inputs.reading import FLOAT, INTEGER, InputColumn
from ..sums.ranges import NO_VALUES, Reduced, extremes_of
from ..sums.slices import sliced_sums
from ..sums.totals import ProductPlan, Totals
from .kernels import kernels_for
from .problem import FitProblem, ModelTables

if TYPE_CHECKING:
    from .screening import ScreenedRows

_ROWS_PER_CALL = 1500  # NumPy takes as long to start as to sum this many
_SCREENED_ROWS = 2**16  # screened at once: enough to hide the cost of the calls, few enough to stay in the cache


def total(problem: FitProblem, table: Sequence[InputColumn], omit: bool) -> Reduced:
    """Return the sums over the rows that count, and the extremes of their predictors."""
    rows = len(table[0].values)
    if not (kernels_for(0) or kernels_for(seconds_for_sums(problem, table, rows))):
        return _range_total(problem, table, omit, 0, rows)
    shares = acceleration.shares(rows, len(problem.tables.monomials))
    if len(shares) == 1:
        return _range_total(problem, table, omit, 0, rows)
    return reduce(Reduced.plus, acceleration.run(lambda share: _range_total(problem, table, omit, *share), shares))


def seconds_for_sums(problem: FitProblem, table: Sequence[InputColumn], rows: int) -> float:
    """Estimate the time that the kernels would save on some rows. They sum no decimals, and no Python objects."""
    tables = problem.tables
    for name, column in zip(tables.variables, table, strict=True):
        if name in tables.columns and (not isinstance(column.values, np.ndarray) or column.values.dtype == object):
            return 0
    return 1e-9 * (rows + _ROWS_PER_CALL) * (1.5 * len(tables.monomials) + 30 * len(tables.plan.products))


def summable_as_given(problem: FitProblem, table: Sequence[InputColumn]) -> list[np.ndarray] | None:
    """Return the arrays if all that screening could find in them is a value that is not finite, and otherwise None."""
    if not problem.tables.sums_as_given:
        return None
    arrays = []
    for column in table:
        values = column.values
        if column.masked is not None or not isinstance(values, np.ndarray) or values.dtype not in (FLOAT, INTEGER):
            return None
        arrays.append(values)
    return arrays


def _range_total(problem: FitProblem, table: Sequence[InputColumn], omit: bool, start: int, stop: int) -> Reduced:
    """Return the sums over the rows of one range that count."""
    tables, plan = problem.tables, problem.tables.plan
    arrays = summable_as_given(problem, table)
    if arrays is not None:
        if stop - start < len(arrays[0]):
            arrays = [array[start:stop] for array in arrays]
        found = _total_at_once(plan, arrays, tables.input_places)
        if found is not None:
            return found
    return _total_by_screening(problem, table, omit, start, stop)


def _total_by_screening(
    problem: FitProblem, table: Sequence[InputColumn], omit: bool, start: int, stop: int
) -> Reduced:
    """Do the same for rows that may have factors, weights, gaps or faults."""
    from .screening import screen  # only now, so that importing a solver stays quick

    tables = problem.tables
    result = Reduced(tables.plan.no_rows(), [NO_VALUES] * len(tables.inputs))
    for first in range(start, stop, _SCREENED_ROWS):
        rows = slice(first, min(stop, first + _SCREENED_ROWS))
        block = [column.take(rows) for column in table]
        try:
            screened = screen(problem, block, omit)
        except FitError as error:
            raise error.moved(first) from None
        if screened.fault:
            raise screened.fault.moved(first)
        result = result.plus(_screened_total(tables, block, screened))
    return result


def _screened_total(tables: ModelTables, block: Sequence[InputColumn], screened: "ScreenedRows") -> Reduced:
    """Sum a block that has been screened."""
    if set(tables.inputs) <= set(tables.columns):  # so that the extremes may come with the sums
        places = [tables.columns.index(tables.variables[place]) for place in tables.input_places]
        found = _total_at_once(tables.plan, screened.columns, places)
        if found is not None:
            return found
    inputs = [block[place].values for place in tables.input_places]
    if screened.kept is not None:
        inputs = [values[screened.kept] for values in inputs]
    return Reduced(column_sums(tables.plan, screened.columns), list(map(extremes_of, inputs)))


def _total_at_once(plan: ProductPlan, columns: Sequence[Values], places: Sequence[int]) -> Reduced | None:
    """Return the sums, and the extremes of the columns at some places, or None if screening must come first."""
    kernels = kernels_for(0)
    if kernels:
        extremes = np.empty((len(columns), 2))
        found = kernels.exact_sums(plan, columns, extremes)
        if found is not None:
            return Reduced(found, [(extremes.item(place, 0), extremes.item(place, 1)) for place in places])
        if len(columns[0]) > _SCREENED_ROWS:  # the kernel may still take most of the blocks
            return None
    found = sliced_sums(plan, columns)
    if found is None:
        return None
    return Reduced(found, [extremes_of(columns[place]) for place in places])


def column_sums(plan: ProductPlan, columns: Sequence[Values]) -> Totals:
    """Return the sums over columns that have been screened."""
    kernels = kernels_for(0)
    found = (kernels.exact_sums(plan, columns) if kernels else None) or sliced_sums(plan, columns)
    assert found  # screening has left only finite values
    return found
