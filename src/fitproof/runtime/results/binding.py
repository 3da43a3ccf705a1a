"""Match what is passed to `predict` and its kin with the model's variables, and broadcast it to one list of points."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..errors import FitError, joined
from ..inputs.containers import column_names
from ..inputs.reading import Column, InputColumn, paired, read
from ..solving.problem import ModelTables

# For each variable that was fitted under another header: the headers that may hold it in a frame, the best first.
Headers: TypeAlias = Mapping[str, tuple[Hashable, ...]]


class BoundPoints(NamedTuple):
    """Where a curve is evaluated."""

    table: dict[str, InputColumn]  # each variable's values, flat and of one length
    shape: tuple[int, ...]  # that of the result

    def take(self, rows: np.ndarray) -> "BoundPoints":
        """Return the points with these numbers."""
        return BoundPoints({name: column.take(rows) for name, column in self.table.items()}, rows.shape)

    def with_column(self, name: str, values: np.ndarray) -> "BoundPoints":
        """Return the same points with one more flat column."""
        return BoundPoints(self.table | {name: read(values, name)}, self.shape)


def bind(
    tables: ModelTables, needed: Sequence[str], columns: Sequence[Column], named: Mapping[str, Column], headers: Headers
) -> BoundPoints:
    """Return the points that a call gives: by position, by keyword, or as one dict or data frame."""
    variables = tables.variables
    original = {safe: name for name, safe in tables.spellings.items()}
    if len(columns) == 1 and not named:
        columns, named = _unpacked(columns[0], needed, headers)
    as_to_fit = tables.weight and len(columns) == len(variables)  # the weights are then passed over
    given = dict(zip(variables if as_to_fit or not needed else needed, columns, strict=False))
    given |= {name if name in variables else original.get(name, name): value for name, value in named.items()}
    repeated_or_too_many = len(given) < len(columns) + len(named)
    if repeated_or_too_many or not set(needed) <= given.keys() <= set(variables):
        if not needed:
            raise FitError("This takes no variables.")
        raise FitError(f"Give one value or column for each of {joined(needed)}.")
    names = list(needed or given)
    inputs = paired([given[name] for name in names], names)
    return _broadcast(dict(zip(names, map(read, inputs, names), strict=True)))


def headers_of(data: Column, columns: Mapping[str, Hashable]) -> Headers:
    """Return the headers that a fit to this data looks for later.

    A variable's own name serves too, unless the data used that name for some other column.
    """
    there = column_names(data) or ()
    return {name: (header,) if name in there else (header, name) for name, header in columns.items() if header != name}


def _unpacked(data: Column, needed: Sequence[str], headers: Headers) -> tuple[Sequence[Column], Mapping[str, Column]]:
    """Take a dict or a data frame as columns by name. A frame of one column may have any header."""
    there = column_names(data)
    if there is None:
        return (data,), {}
    if len(there) == 1 and not isinstance(data, Mapping) and there[0] not in headers:
        return (data[there[0]],), {}
    named = {}
    for name in needed:
        found = [header for header in headers.get(name, (name,)) if header in there]
        if found:
            named[name] = data[found[0]]
        elif name in headers:
            raise FitError(
                f"{name} was fitted from the column {headers[name][0]!r}, which this data lacks. "
                f"Add that column, or give the values as {name}=..."
            )
    return (), named


def _broadcast(table: dict[str, InputColumn]) -> BoundPoints:
    """Bring the variables to one shape."""
    shapes = {column.values.shape for column in table.values()}
    if len(shapes) == 1:  # the usual case, which is quick
        (shape,) = shapes
        return BoundPoints({name: _flat(column, shape) for name, column in table.items()}, shape)
    if any(len(column.values.shape) == 1 for column in table.values()):  # beside 1-D inputs, n×1 is 1-D too
        for name, column in table.items():
            if column.values.shape[1:] == (1,):
                table[name] = _flat(column, column.values.shape)
    try:
        shape = np.broadcast_shapes(*(column.values.shape for column in table.values()))
    except ValueError:
        found = joined(f"{name} has {column.values.shape}" for name, column in table.items())
        raise FitError(f"The inputs have unequal lengths: {found}.") from None
    return BoundPoints({name: _flat(column, shape) for name, column in table.items()}, shape)


def _flat(column: InputColumn, shape: tuple[int, ...]) -> InputColumn:
    """Broadcast a column to a shape, and flatten it."""
    if len(shape) == 1 and column.values.shape == shape:
        return column
    return column.mapped(lambda array: np.broadcast_to(array, shape).reshape(-1))
