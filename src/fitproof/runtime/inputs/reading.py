"""Turn what users pass into columns, without rounding anything."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..arithmetic.ratio import nearest
from ..errors import FitError, joined
from .cells import DATE_ADVICE, ROUNDOFF, exact_number, short_decimals
from .containers import Column as Column
from .containers import as_array, in_memory
from .decimals import Decimals, RowIndex, Values

Number: TypeAlias = int | float | Fraction | Decimal | str
NanPolicy: TypeAlias = Literal["raise", "omit"]

FLOAT = np.dtype(np.float64)
INTEGER = np.dtype(np.int64)
_MANY_CELLS = 50  # which NumPy reads sooner than a loop does


class InputColumn(NamedTuple):
    """A column as it was given. Large arrays are converted only a block at a time."""

    values: Values  # a numeric array; an object array of int, Fraction, and float (NaN: missing); or Decimals
    masked: np.ndarray | None
    roundoff: float  # the relative error that the values may have suffered before we saw them
    own: np.ndarray | None = None  # that of each value, where they may differ

    def mapped(self, function: Callable[[np.ndarray], np.ndarray]) -> "InputColumn":
        """Reshape the values and their mask alike."""
        values = self.values
        if isinstance(values, Decimals):
            values = Decimals(function(values.digits), function(values.exponents), values.divisor)
        else:
            values = function(values)
        masked = None if self.masked is None else function(self.masked)
        own = None if self.own is None else function(self.own)
        return InputColumn(values, masked, self.roundoff, own)

    def roundoffs(self, rows: RowIndex) -> np.ndarray | None:
        """Return the roundoff of each value in some rows, flat, or None if it is the column's in all of them."""
        if isinstance(self.values, Decimals) and self.roundoff:
            return np.where(self.values[rows].rounded(), ROUNDOFF, 0.0)
        return None if self.own is None else self.own[rows].reshape(-1)

    def take(self, rows: RowIndex) -> "InputColumn":
        """Return some rows, flat, as float64, int64, objects or Decimals."""
        values = self.values
        if isinstance(rows, np.ndarray) and isinstance(values, np.ndarray) and values.flags.forc and values.ndim == 1:
            values = values.take(rows) if rows.dtype.kind == "i" else values[rows]  # `take` is twice as quick
        else:
            values = values[rows]
        if not isinstance(values, Decimals):
            kind = values.dtype.kind
            if kind == "u" and values.max(initial=0) >= 2**63:
                values = values.astype(object)
            elif kind != "O":
                values = values.astype(FLOAT if kind == "f" else INTEGER, copy=False)
            values = values.reshape(-1)
        return InputColumn(values, None if self.masked is None else self.masked[rows].reshape(-1), self.roundoff)


def read(column: Column, name: str) -> InputColumn:
    """Return the cells of a column of any shape."""
    if type(column) is np.ndarray and (column.dtype is FLOAT or column.dtype is INTEGER):
        return InputColumn(column, None, ROUNDOFF if column.dtype is FLOAT else 0.0)
    if isinstance(column, Decimals):
        rounded = column[:64].rounded().any() or column.rounded().any()  # the first rows mostly tell
        return InputColumn(column, None, ROUNDOFF if rounded else 0.0)
    values = as_array(column, name)
    masked = None
    if values.dtype.names:
        raise FitError(f"{name} holds records with the fields {joined(values.dtype.names)}. Give one of them.")
    if type(values) is not np.ndarray:
        if np.ma.is_masked(values):
            masked = np.ma.getmaskarray(values)
        values = np.asarray(values)
    kind = values.dtype.kind
    if kind in "mM":
        raise FitError(f"{name} holds dates or durations.{DATE_ADVICE}")
    if kind in "iub":
        return InputColumn(values, masked, 0.0)
    if kind == "f" and values.itemsize <= 8:
        return InputColumn(values, masked, float(np.finfo(values.dtype).eps) / 2)
    is_long_column = values.ndim == 1 and len(values) >= _MANY_CELLS and masked is None
    decimals = short_decimals(values.tolist()) if is_long_column else None
    return _from_objects(values, masked, name) if decimals is None else InputColumn(decimals, None, 0.0)


def paired(columns: Sequence[Column], names: Sequence[str]) -> Sequence[Column]:
    """Return the columns of one call in memory, once it is clear that their rows pair up by position."""
    for column in columns:
        if type(column) is not np.ndarray and type(column) is not list:
            from .pairing import check_pairing

            columns = in_memory(columns)
            check_pairing(dict(zip(names, columns, strict=True)))
            break
    return columns


def read_flat(columns: Sequence[Column], names: Sequence[str]) -> list[InputColumn]:
    """Read one-dimensional columns of equal length. An n×1 column counts as one-dimensional."""
    table = list(map(read, paired(columns, names), names))
    shape = table[0].values.shape
    for column in table:
        if len(shape) != 1 or column.values.shape != shape:
            return _flattened(table, names)
    return table


def _flattened(table: list[InputColumn], names: Sequence[str]) -> list[InputColumn]:
    """Make n×1 columns flat, and refuse other shapes and unequal lengths."""
    flat = {}
    for name, column in zip(names, table, strict=True):
        shape = column.values.shape
        if len(shape) == 1:
            flat[name] = column
        elif shape[1:] == (1,):
            flat[name] = column.mapped(lambda array: array[:, 0])
        else:
            found = f"has the shape {shape}; for many fits, use fit_many" if shape else "is a single value"
            raise FitError(f"{name} must be one column of numbers, but {found}.")
    same_length({name: len(column.values) for name, column in flat.items()})
    return list(flat.values())


def plain_columns(columns: Mapping[str, Column]) -> dict[str, Column]:
    """Take columns out of their containers, for code that reads them more than once. Decimals stay as they are."""
    given = zip(columns, paired(list(columns.values()), list(columns)), strict=True)
    return {name: column if isinstance(column, Decimals) else as_array(column, name) for name, column in given}


def read_given(columns: Mapping[str, Column]) -> dict[str, np.ndarray]:
    """Check columns as a fit does, and return them as flat plain or masked arrays of the very values given."""
    plain = plain_columns(columns)
    read_flat(list(plain.values()), list(plain))
    return {name: as_array(c.fractions() if isinstance(c, Decimals) else c, name).ravel() for name, c in plain.items()}


def read_floats(columns: Mapping[str, Column]) -> dict[str, np.ndarray]:
    """Return columns rounded to float64, without the rows that any of them masks."""
    table = [column.take(slice(None)) for column in read_flat(list(columns.values()), list(columns))]
    masks = [column.masked for column in table if column.masked is not None]
    kept = ~np.logical_or.reduce(masks) if masks else slice(None)
    return {name: floats(column.values)[kept] for name, column in zip(columns, table, strict=True)}


def same_length(lengths: Mapping[str, int]) -> None:
    """Refuse columns of unequal lengths."""
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise FitError(f"The columns have unequal lengths: {found}.")


def omits(nan_policy: str) -> bool:
    """Tell whether a policy leaves out the rows with a missing value."""
    if nan_policy not in ("raise", "omit"):
        raise FitError(f'nan_policy must be "raise" or "omit", not {nan_policy!r}.')
    return nan_policy == "omit"


def constant(value: Number, name: str) -> Fraction:
    """Return the exact value of a constant."""
    if isinstance(value, str) and "/" in value:  # a constant is never a date, so 1/2000 can only be a fraction
        with suppress(ValueError, ZeroDivisionError):
            return Fraction(value.replace("−", "-"))
    values, masked, _, _ = read(value if hasattr(value, "__array__") else np.array(value, dtype=object), name)
    is_one_number = isinstance(values, np.ndarray) and values.size == 1 and masked is None
    number = np.asarray(values).item() if is_one_number else math.nan
    if isinstance(number, float) and not math.isfinite(number):
        raise FitError(f"The constant {name} must be one finite number, not {str(value)[:40]}.")
    return Fraction(number)


def floats(values: Values) -> np.ndarray:
    """Return a block's values as the nearest float64, contiguous."""
    if isinstance(values, Decimals):
        return values.floats()
    if values.dtype == object:
        return np.array([v if isinstance(v, float) else nearest(*v.as_integer_ratio()) for v in values.tolist()], FLOAT)
    # A view of one value passes for contiguous whatever its stride, and NumPy picks its loop for exp by the stride.
    return np.ascontiguousarray(values, FLOAT) if len(values) > 1 else np.array(values.tolist(), FLOAT)


def _from_objects(values: np.ndarray, masked: np.ndarray | None, name: str) -> InputColumn:
    """Read text and Python objects, one cell at a time."""
    hidden = np.zeros(values.shape, bool) if masked is None else masked.copy()
    numbers = np.zeros(values.size, dtype=object)
    own = np.zeros(values.size)
    for row, (cell, skip) in enumerate(zip(values.flat, hidden.reshape(-1).tolist(), strict=True)):
        if skip or type(cell).__name__ == "MaskedConstant":
            hidden.flat[row] = True
            continue
        try:
            numbers[row], own[row] = exact_number(cell)
        except FitError as cause:
            found = f"{name} is {str(cell)[:40]!r}"
            if values.ndim == 0:
                raise FitError(f"{found}{cause}") from None
            raise FitError(found, row, str(cause)) from None
    roundoff = float(own.max(initial=0))
    masked = hidden if hidden.any() else None
    return InputColumn(numbers.reshape(values.shape), masked, roundoff, own.reshape(values.shape) if roundoff else None)
