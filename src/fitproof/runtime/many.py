"""Many fits in one call: along an axis, by group and by window. Each becomes a batch of row ranges."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from . import acceleration
from .errors import FitError, joined
from .inputs.containers import in_memory
from .inputs.decimals import Decimals, RowIndex
from .inputs.grouping import group
from .inputs.pairing import check_pairing
from .inputs.reading import FLOAT, INTEGER, Column, InputColumn, paired, read, read_flat, same_length
from .results.fits import Fits
from .solving.batches import LONG_FOR_BALLS, result_count, settle_matrices, solve_ranges
from .solving.integer_batches import counts_before, seconds_for_fits
from .solving.kernels import kernels_for
from .solving.problem import FitProblem
from .solving.reduction import seconds_for_sums, summable_as_given
from .solving.screening import screen

_CHUNK_ROWS = 2**16
_CHUNK_FITS = 2**15  # where the rows are not copied


class RowRanges(NamedTuple):
    """The rows of some consecutive fits."""

    rows: RowIndex  # picks them from the table
    starts: np.ndarray  # where each fit starts among those rows
    ends: np.ndarray
    row_name: Callable[[int], str]  # what to call one of those rows in a message


class FitDivision(NamedTuple):
    """How a call divides the table into fits, and those into chunks that are solved together."""

    cuts: list[int]  # the first fit of each chunk, and then the number of fits
    ranges: Callable[[int, int], RowRanges]  # those of the fits between two cuts
    unfilled: int = 0  # this many fits at the start have no answer
    min_rows: int = 0  # nor has a fit in which fewer rows count


class FitArrays(NamedTuple):
    """What is found of some fits. The last axis of each array runs along them."""

    results: np.ndarray
    n: np.ndarray  # the number of rows that counted
    ok: np.ndarray  # whether there is an answer

    @staticmethod
    def empty(problem: FitProblem, count: int) -> "FitArrays":
        """Return room for so many fits."""
        return FitArrays(np.empty((result_count(problem), count)), np.empty(count, np.int64), np.empty(count, bool))


def fit_many(problem: FitProblem, columns: Sequence[Column], axis: int, omit: bool) -> Fits:
    """Fit along one axis of arrays that broadcast."""
    table = _broadcast_along(in_memory(columns), problem.tables.variables, axis)
    *shape, rows = table[0].values.shape
    count = math.prod(shape)
    _count_work(problem, table, count, count * rows)
    try:
        table = [column.mapped(lambda array: array.reshape(count, rows, copy=False)) for column in table]
        flat = True
    except ValueError:  # flattening would copy everything at once, so each chunk is gathered instead
        flat = False
    found = _settled_in_place(problem, table) if flat else None
    left = np.arange(count) if found is None else np.flatnonzero(~found.ok)

    def ranges(first: int, last: int) -> RowRanges:
        fits = left[first:last]

        def row_name(row: int) -> str:
            if not shape:
                return f"row {row % rows}"
            fit = [int(place) for place in np.unravel_index(fits[row // rows], shape)]
            return f"row {row % rows} of fit {fit}"

        bounds = np.arange(last - first + 1) * rows
        index: RowIndex = fits if flat else np.unravel_index(fits, shape)
        if flat and len(left) == count:
            index = slice(first, last)
        return RowRanges(index, bounds[:-1], bounds[1:], row_name)

    fits_per_chunk = max(1, _CHUNK_ROWS // max(rows, 4))
    rest = _solve(problem, table, omit, FitDivision([*range(0, len(left), fits_per_chunk), len(left)], ranges))
    if found is None or len(left) == count:
        return _as_fits(problem, rest, shape)
    found.results[:, left], found.n[left], found.ok[left] = rest
    return _as_fits(problem, found, shape)


def _settled_in_place(problem: FitProblem, table: list[InputColumn]) -> FitArrays | None:
    """Give plain matrices to the kernels as they are, which spares copies and shows which columns all fits share.

    A value that is not finite leaves its fit unsolved, to be screened later, provided that the answer depends on every
    column. A constant or a constraint might take one out. Returns None where this does not apply.
    """
    tables = problem.tables
    kernels = kernels_for(0)
    count, rows = table[0].values.shape
    if not kernels or tables.constants or tables.tied or not problem.unknowns < rows <= LONG_FOR_BALLS:
        return None
    matrices = summable_as_given(problem, table)
    if matrices is None:
        return None
    roundoffs = problem.roundoffs([column.roundoff for column in table])
    found = FitArrays.empty(problem, count)

    def settle(fits: slice) -> None:
        chunk = [matrix[fits] for matrix in matrices]
        found.ok[fits] = settle_matrices(kernels, problem, roundoffs, chunk, found.results[:, fits])
        found.n[fits] = rows

    step = min(_CHUNK_FITS // 2, 16 * _CHUNK_ROWS // rows)
    acceleration.run(settle, [slice(first, first + step) for first in range(0, count, step)])
    return found


def fit_groups(problem: FitProblem, columns: Sequence[Column], by: Column, omit: bool) -> Fits:
    """Fit the rows of each key."""
    names = problem.tables.variables
    *columns, by = paired([*columns, by], [*names, "by="])  # a variable may be named by, too
    table = read_flat(columns, names)
    keys, order, bounds, rows = group(by, omit)
    same_length({names[0]: len(table[0].values), "by": rows})

    def ranges(first: int, last: int) -> RowRanges:
        low, high = bounds[first], bounds[last]
        starts = bounds[first:last] - low
        ends = bounds[first + 1 : last + 1] - low
        if order is None:
            return RowRanges(slice(low, high), starts, ends, lambda row: f"row {low + row}")
        return RowRanges(order[low:high], starts, ends, lambda row: f"row {order[low + row]}")

    first_groups = np.searchsorted(bounds, range(0, bounds[-1], _CHUNK_ROWS)).tolist()
    cuts = sorted({*first_groups, len(keys)})
    _count_work(problem, table, len(keys), rows)
    fits = _as_fits(problem, _solve(problem, table, omit, FitDivision(cuts, ranges)), [len(keys)])
    return replace(fits, keys=keys)


def fit_rolling(problem: FitProblem, columns: Sequence[Column], window: int, min_rows: int | None, omit: bool) -> Fits:
    """Fit the window that ends at each row."""
    window = _row_count(window, "window")
    if min_rows is not None and _row_count(min_rows, "min_rows") > window:
        raise FitError(f"min_rows is {min_rows}, but a window has only {window} rows.")
    table = read_flat(columns, problem.tables.variables)
    rows = len(table[0].values)
    window = min(window, rows + 1)

    def ranges(first: int, last: int) -> RowRanges:
        low = max(0, first + 1 - window)
        ends = np.arange(first + 1 - low, last + 1 - low)
        starts = ends - window
        starts[: max(0, window - ends[0])] = 0
        return RowRanges(slice(low, last), starts, ends, lambda row: f"row {low + row}")

    # A chunk reads up to a window of rows before its own, so it must be at least as long for the cost to stay linear.
    cuts = [*range(0, rows, max(_CHUNK_FITS, window)), rows]
    if min_rows is None:
        division = FitDivision(cuts, ranges, unfilled=window - 1)
    else:
        division = FitDivision(cuts, ranges, min_rows=min(min_rows, rows + 1))
    _count_work(problem, table, max(0, rows - division.unfilled), rows)
    return _as_fits(problem, _solve(problem, table, omit, division), [rows])


def _row_count(value: int, name: str) -> int:
    """Check an option that is a number of rows."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise FitError(f"{name} must be a whole number of rows, at least 1, not {value!r}.")
    return operator.index(value)


def _count_work(problem: FitProblem, table: list[InputColumn], fits: int, rows: int) -> None:
    """Load the kernels if this call makes them worth it. They cannot help with Python's objects."""
    if any(isinstance(column.values, np.ndarray) and column.values.dtype == object for column in table):
        return
    if rows > fits * LONG_FOR_BALLS:
        kernels_for(seconds_for_sums(problem, table, rows))
    else:
        kernels_for(seconds_for_fits(problem, fits, rows))


def _broadcast_along(columns: Sequence[Column], names: Sequence[str], axis: int) -> list[InputColumn]:
    """Read arrays, and return views of one shape in which the rows of a fit run along the last axis."""
    table = [_without_decimals(column) for column in map(read, columns, names)]
    depth = max(len(column.values.shape) for column in table)
    if not isinstance(axis, int | np.integer) or not -depth <= axis < depth:
        raise FitError(f"There is no axis {axis!r} in inputs of {depth} dimensions.")
    check_pairing(dict(zip(names, columns, strict=True)), int(axis) % depth - depth)

    def axis_last(array: np.ndarray) -> np.ndarray:
        if array.ndim <= 1:
            return array
        new_axes = (np.newaxis,) * (depth - array.ndim)
        return np.moveaxis(array[new_axes], axis, -1)

    moved = [column.mapped(axis_last) for column in table]
    try:
        shape = np.broadcast_shapes(*(column.values.shape for column in moved))
    except ValueError:
        given = zip(names, table, strict=True)
        shapes = joined(f"{name} has the shape {column.values.shape}" for name, column in given)
        raise FitError(f"The inputs have unequal lengths along axis {axis}, or do not broadcast: {shapes}.") from None
    return [column.mapped(lambda array: np.broadcast_to(array, shape)) for column in moved]


def _without_decimals(column: InputColumn) -> InputColumn:
    """Turn Decimals, which have only one dimension, into an array of fractions."""
    if isinstance(column.values, Decimals):
        return column._replace(values=np.array(column.values.fractions(), dtype=object))
    return column


def _solve(problem: FitProblem, table: list[InputColumn], omit: bool, division: FitDivision) -> FitArrays:
    """Solve all the chunks, on threads if the kernels are in use."""
    found = FitArrays.empty(problem, division.cuts[-1])

    def solve_chunk(fits: slice) -> None:
        found.n[fits], found.ok[fits] = _solve_chunk(problem, table, omit, division, fits, found.results[:, fits])

    chunks = [slice(first, last) for first, last in pairwise(division.cuts)]
    if kernels_for(0):
        acceleration.run(solve_chunk, chunks)
    else:
        for chunk in chunks:
            solve_chunk(chunk)
    return found


def _solve_chunk(
    problem: FitProblem, table: list[InputColumn], omit: bool, division: FitDivision, fits: slice, results: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fill in the results of some fits. Return the number of rows that counted in each, and which have an answer."""
    ranges = division.ranges(fits.start, fits.stop)
    try:
        screened = screen(problem, [_taken(column, ranges.rows) for column in table], omit)
    except FitError as error:
        raise error.about(ranges.row_name(error.row or 0)) from None
    starts, ends = ranges.starts, ranges.ends
    if screened.kept is not None:
        before = counts_before(screened.kept)
        starts, ends = before[starts], before[ends]
    counted = ends - starts
    wanted = counted >= division.min_rows
    wanted[: max(0, division.unfilled - fits.start)] = False
    if screened.faulty is not None:
        before = counts_before(screened.faulty)
        wanted &= before[ranges.starts] == before[ranges.ends]
    if not wanted.all():
        ends = np.where(wanted, ends, starts)
    roundoffs = problem.roundoffs([column.roundoff for column in table])
    ok = solve_ranges(problem, roundoffs, screened.columns, starts, ends, results)

    # Where only some values of a column are rounded, they must not get a fit refused that holds none of them.
    refused = np.flatnonzero(wanted & ~ok)
    if len(refused):
        for finer, which in _finer_roundoffs(table, ranges.rows, ranges.starts[refused], ranges.ends[refused]):
            again = refused[which]
            anew = np.empty((len(results), len(again)))
            ok[again] = solve_ranges(
                problem, problem.roundoffs(finer), screened.columns, starts[again], ends[again], anew
            )
            results[:, again] = anew
    return counted, ok


def _taken(column: InputColumn, rows: RowIndex) -> InputColumn:
    """Return some rows of a column, by the kernel if they are scattered over a plain array."""
    values, kernels = column.values, acceleration.kernels()
    is_plain = isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype in (FLOAT, INTEGER)
    if kernels and isinstance(rows, np.ndarray) and is_plain and column.masked is None:
        return InputColumn(kernels.gather_rows(values, rows), None, column.roundoff)
    return column.take(rows)


def _finer_roundoffs(
    table: list[InputColumn], rows: RowIndex, starts: np.ndarray, ends: np.ndarray
) -> Iterator[tuple[Sequence[float], np.ndarray]]:
    """Yield each set of roundoffs, other than the columns', that some of these ranges have, and which do."""
    of_columns = [column.roundoff for column in table]
    of_ranges = np.tile(of_columns, (len(starts), 1))
    for place, column in enumerate(table):
        of_rows = column.roundoffs(rows)
        if of_rows is None:
            continue
        for level in np.unique(of_rows):  # rising, so that the largest in a range stays
            before = counts_before(of_rows == level)
            of_ranges[before[starts] < before[ends], place] = level
    differing = of_ranges[(of_ranges != of_columns).any(axis=1)]
    for roundoffs in set(map(tuple, differing.tolist())):
        yield roundoffs, (of_ranges == roundoffs).all(axis=1)


def _as_fits(problem: FitProblem, found: FitArrays, shape: list[int]) -> Fits:
    """Give each row of the results its name, and the shape of the fits."""
    tables = problem.tables
    rows = (row.reshape(shape) for row in found.results)
    params = {name: next(rows) for name in tables.params}
    stderr = {name: next(rows) for name in tables.params}
    rss = next(rows)
    r_squared = next(rows)
    outputs = {name: next(rows) for name in tables.outputs}
    stderr |= {name: next(rows) for name in tables.outputs}
    n, ok = found.n.reshape(shape), found.ok.reshape(shape)
    return Fits(params=params, outputs=outputs, stderr=stderr, rss=rss, r_squared=r_squared, n=n, ok=ok)
