"""Take the values out of any container, with their masks and nulls.

`numpy.asarray` alone will not do: it drops masks, gives an Arrow dictionary's nulls a category, and rounds integers.
The libraries are never imported here, and are known by the names of their types.
"""

import math
import re
import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..errors import FitError

Column: TypeAlias = Any  # a user's container, of any library: a sequence, array, series, frame or Decimals

_LIBRARIES = ("pandas", "polars", "pyarrow", "xarray", "astropy")
_TYPE_NAMES = ("dtypes", "dtype", "schema", "type")  # where pandas, Polars and Arrow say what a column holds
_LISTERS = ("rows", "to_pylist", "to_list")  # and how they hand it over as Python's objects
_CATEGORICAL = r"categor|enum\(|dictionary<"  # in the names of their types for categories
_SAFELY_WHOLE = 2.0**40  # below this, an integer that passes for a float loses nothing, and is not judged as rounded


class Traits(NamedTuple):
    """What a container's type tells about it."""

    library: str | None  # that it comes from or inherits from, if it is one of those that need care
    is_frame: bool
    has_labels: bool  # an index, named dimensions or headers
    type_attribute: str | None  # where it says what it holds


_traits: dict[type, Traits] = {}  # looking for attributes again would take much of the time of a small fit


def traits(column: Column) -> Traits:
    """Return the traits of a container's type."""
    kind = type(column)
    if kind not in _traits:
        packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
        library = next((package for package in packages if package in _LIBRARIES), None)
        is_frame = bool(library) and (hasattr(kind, "columns") or hasattr(kind, "colnames"))
        has_index = bool(library) and (hasattr(kind, "iloc") or hasattr(kind, "indexes"))
        type_attribute = next((key for key in _TYPE_NAMES if hasattr(kind, key)), None)
        _traits[kind] = Traits(library, is_frame, is_frame or has_index, type_attribute)
    return _traits[kind]


def any_lazy(columns: Iterable[Column]) -> bool:
    """Tell whether any of these is a Dask collection."""
    if "dask" in sys.modules:
        for column in columns:
            if hasattr(type(column), "__dask_graph__") and sys.modules["dask"].is_dask_collection(column):
                return True
    return False


def in_memory(columns: Sequence[Column]) -> Sequence[Column]:
    """Compute the Dask collections among these, together, so that a file that they share is read once."""
    return sys.modules["dask"].compute(*columns, traverse=False) if any_lazy(columns) else columns


def column_names(data: Column) -> list[Hashable] | None:
    """Return the headers of a dict, a structured array or a data frame, and None for anything else."""
    if isinstance(data, Mapping):
        return list(data)
    if isinstance(data, np.ndarray):
        return list(data.dtype.names) if data.dtype.names else None
    if hasattr(type(data), "collect"):  # a lazy frame of Polars, which hands over no columns
        return None
    for attribute in ("column_names", "colnames", "columns"):
        if hasattr(type(data), attribute) and getattr(data, "ndim", 2) == 2:
            return list(getattr(data, attribute))
    return None


def as_array(column: Column, name: str, *, as_keys: bool = False) -> np.ndarray:
    """Return a plain or masked array with the very values that were given. A null is NaN, NaT, None or pandas' NA.

    Categories of text are labels, whatever they spell, so they are refused unless they are wanted `as_keys`.
    """
    if isinstance(column, np.ndarray | np.generic):
        return _from_numpy(column)
    if not hasattr(column, "__array__"):
        return _from_python(column, name)
    if any_lazy([column]):
        return as_array(column.compute(), name, as_keys=as_keys)
    parts = _unlike_columns(column) if traits(column).is_frame else []
    if parts:
        return _stacked([as_array(part, name, as_keys=as_keys) for part in parts], name).T
    declared = _declared_type(column)
    if isinstance(declared, np.dtype):
        return _converted(column)
    description = _described(declared)
    if description.startswith("struct(") and traits(column).library == "polars":  # a frame, packed as one column
        return as_array(column.struct.unnest(), name, as_keys=as_keys)
    if not re.search(_CATEGORICAL, description):
        return _from_typed(column, description)
    column = _decoded(column)
    values = _from_typed(column, _described(_declared_type(column)))
    if not as_keys and values.dtype.kind in "OUST" and any(isinstance(cell, str) for cell in values.flat):
        raise FitError(
            f"{name} is categorical, and its categories are text: they are labels, not quantities. "
            "Convert the column if they do stand for numbers, or fit each category with fit_groups."
        )
    return values


def _from_numpy(array: Column) -> np.ndarray:
    """Keep a subclass's mask, and nothing else of it."""
    if type(array) is np.ndarray:
        return array
    if hasattr(type(array), "recordmask"):
        return np.ma.MaskedArray(np.asarray(array), np.ma.getmask(array))
    if hasattr(type(array), "unmasked"):  # Astropy's Masked, which is no masked array of NumPy's
        return np.ma.MaskedArray(np.asarray(array.unmasked), array.mask)
    return np.asarray(array)


def _converted(column: Column) -> np.ndarray:
    """Return what the container itself makes of its values."""
    known = traits(column)
    if known.library == "polars" or (known.library == "pandas" and known.has_labels):
        return np.asarray(column.to_numpy())  # the same values, in half the time
    return _from_numpy(np.asanyarray(column))


def _declared_type(column: Column) -> object:
    """Return what a container says that it holds, in its own terms."""
    attribute = traits(column).type_attribute
    return None if attribute is None else getattr(column, attribute)


def _described(declared: object) -> str:
    """Return the name of a declared type, or of each of several, in lower case."""
    return repr(declared.tolist() if hasattr(declared, "tolist") else declared).lower()


def _unlike_columns(frame: Column) -> list[Column]:
    """Return the columns of a frame, if converting it whole could lose masks and nulls, or turn dates into numbers."""
    library = traits(frame).library
    if library == "astropy":
        return [frame[header] for header in frame.colnames]
    if library == "pyarrow":
        return list(frame.columns)
    types = set(frame.dtypes)
    if len(types) == 1 and not re.search(_CATEGORICAL, _described(types)):
        return []
    return frame.get_columns() if library == "polars" else [column for _, column in frame.items()]


def _decoded(column: Column) -> Column:
    """Return an Arrow dictionary column, which pandas may wrap, as a column of the values themselves."""
    if hasattr(getattr(column, "dtype", None), "pyarrow_dtype"):
        wrapper: Column = getattr(column, "array", column)
        column = wrapper.__arrow_array__()
    if traits(column).library == "pyarrow" and hasattr(column.type, "index_type"):
        return column.cast(column.type.value_type)
    return column


def _from_typed(column: Column, description: str) -> np.ndarray:
    """Data frames hand over integers as floats, beside a null, which rounds the large ones."""
    if "int128" not in description:
        values = _converted(column)
        if "int" not in description or values.dtype.kind != "f":
            return values
        if _safely_whole(values):
            return values if "float" in description else values.astype(float, copy=False)  # short ones come as float32
    method = next((key for key in _LISTERS if hasattr(type(column), key)), None)
    if method is None:
        return np.asarray(column.astype(object))
    rows = getattr(column, method)()
    return np.array([list(row.values()) if type(row) is dict else row for row in rows], dtype=object)


def _from_python(column: Column, name: str) -> np.ndarray:
    """NumPy's own guess would round large integers beside floats, spell floats beside text, and drop masks."""
    if isinstance(column, list | tuple):
        items = column
    elif isinstance(column, Mapping | Set):
        raise FitError(f"{name} must be a sequence of numbers, not a {type(column).__name__}.")
    elif isinstance(column, str | bytes) or not isinstance(column, Iterable):
        return np.array(column, dtype=object)
    else:
        items = list(column)
    types = set(map(type, items))
    if type(None) in types and float in types:
        return _from_python([math.nan if item is None else item for item in items], name)
    if types <= {int, float, np.float64} or (len(types) == 1 and isinstance(items[0], np.number)):
        values = np.array(items)
        if int not in types or values.dtype.kind == "i" or (values.dtype.kind == "f" and _safely_whole(values)):
            return values
    elif _are_rows(items, types):
        return _stacked([as_array(item, name) for item in items], name)
    return as_objects(items)


def _are_rows(items: Sequence[object], types: set[type]) -> bool:
    """Tell whether every item is itself a sequence of values."""
    if not all(hasattr(kind, "__len__") and not issubclass(kind, str | bytes) for kind in types):
        return False
    return all(getattr(item, "shape", None) != () for item in items)


def as_objects(items: Sequence[object]) -> np.ndarray:
    """Return the items of a list as they are, but for those that came from a masked array, which keep their masks."""
    values = np.fromiter(items, dtype=object, count=len(items))
    if not any(issubclass(kind, np.ndarray) for kind in set(map(type, items))):
        return values
    mask = np.zeros(len(values), bool)
    for row, item in enumerate(items):
        # Quantities are left to be refused, since each item may have another unit.
        if isinstance(item, np.ndarray) and item.shape == () and not hasattr(item, "unit"):
            mask[row] = np.ma.is_masked(_from_numpy(item))
            values[row] = None if mask[row] else np.asarray(item)[()]
    return np.ma.MaskedArray(values, mask)


def _stacked(rows: list[np.ndarray], name: str) -> np.ndarray:
    """Stack rows in a type that holds all their values exactly, with their masks."""
    if len({row.shape for row in rows}) > 1:
        raise FitError(f"The rows of {name} have unequal lengths. For fits of unequal sizes, use fit_groups.")
    parts = list(map(np.asarray, rows))
    if len({part.dtype for part in parts}) == 1:
        values = np.stack(parts)
    elif all(np.can_cast(part.dtype, np.int64) for part in parts):
        values = np.stack(parts, dtype=np.int64)
    elif all(np.can_cast(part.dtype, float) and (part.dtype.kind == "f" or _safely_whole(part)) for part in parts):
        values = np.stack(parts, dtype=float)
    else:  # astype(object) would turn nanoseconds into integers
        values = np.stack([np.fromiter(part.flat, object, part.size).reshape(part.shape) for part in parts])
    if all(type(row) is np.ndarray for row in rows):
        return values
    return np.ma.MaskedArray(values, np.stack(list(map(np.ma.getmaskarray, rows))))


def _safely_whole(values: np.ndarray) -> bool:
    """Tell whether all values are small enough for integers to pass for floats."""
    return not ((values > _SAFELY_WHOLE) | (values < -_SAFELY_WHOLE)).any()
