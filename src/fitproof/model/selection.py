"""Find a model's columns and constants in the user's data."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from fitproof.model.errors import ModelError, listed

if TYPE_CHECKING:
    from fitproof.model.model import Model

_KEYWORDS = ("model", "data", "columns", "title")  # of the functions that also take constants as keywords
_NO_COLUMNS = {"e": "For a power of Euler's number, write exp(...).", "π": "For the number, write pi."}


def select(
    model: "Model", data: Any, columns: Any, constants: Mapping[str, Any] | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return each variable's column and each constant's value, in solver order."""
    columns, constants = {} if columns is None else columns, constants or {}
    if not isinstance(columns, Mapping):
        mend = " Give the constant of that name as an entry of the data's dict." * ("columns" in model.constants)
        raise ModelError(f'columns must be a dict of headers by variable, such as {{"x": "Load (kg)"}}.{mend}')
    if not (there := _headers(data)) and not isinstance(data, Mapping):
        mend = " Call collect() on a lazy frame." * hasattr(type(data), "collect")
        raise ModelError(f"Data must be a dict or a data frame with a column for {listed(model.variables)}.{mend}")
    for kind, given, known in (("variable", columns, model.variables), ("constant", constants, model.constants)):
        for name in given.keys() - set(known):
            raise ModelError(f"{name} is not a {kind} of {model.equation} ({model.roles()}).")
    for name in model.variables:
        if (header := columns.get(name, name)) not in there:
            raise ModelError(
                f"The data has no column {header!r}; it has {', '.join(map(repr, there)) or 'none'}.\n"
                f"{model.equation} was read with {model.roles()}. Name the column with columns={{{name!r}: ...}}, "
                f"or set the roles with params and constants. {_NO_COLUMNS.get(name, '')}".rstrip()
            )
    values = {name: data[name] for name in model.constants if name in there and isinstance(data, Mapping)}
    values |= constants
    if missing := [name for name in model.constants if name not in values]:
        example = f"the data's entry {missing[0]!r}: 2" if missing[0] in _KEYWORDS else f"{missing[0]}=2"
        raise ModelError(f"Give a value for the constant {listed(missing)}, as in {example}.")
    return {name: data[columns.get(name, name)] for name in model.variables}, {c: values[c] for c in model.constants}


def _headers(data: Any) -> list[Any]:
    """The names of the columns in a dict, a structured array, an Arrow table or a data frame."""
    if isinstance(data, Mapping):
        return list(data)
    if hasattr(type(data), "collect"):
        return []
    fields = getattr(getattr(data, "dtype", None), "names", None)
    return list(fields or getattr(data, "column_names" if hasattr(type(data), "column_names") else "columns", ()))
