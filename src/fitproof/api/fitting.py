"""Fit any model in one call, in floats or exactly."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from fitproof.errors import ModelError, RoleError, UsageError
from fitproof.model import CATALOGUE, Model, as_model
from fitproof.model.arguments import read_names
from fitproof.model.selection import MODEL_OPTIONS, names_in
from fitproof.runtime import Column, Fit, FitError, Fits, NanPolicy
from fitproof.runtime.inputs.containers import as_array, column_names
from fitproof.runtime.inputs.reading import paired, read_given, same_length
from fitproof.runtime.results.binding import headers_of
from fitproof.runtime.results.fit import with_headers
from fitproof.settings import Setting


class LoadedFit(NamedTuple):
    """A saved fit, and its model."""

    fit: Fit
    model: Model


@lru_cache(maxsize=128)
def solver_for(model: Model | str) -> ModuleType:
    """Return a model's solver: the committed one if it is in the catalogue, else one derived and checked now."""
    model = as_model(model)
    for name, entry in CATALOGUE.items():
        if entry.options["equation"] == model.equation and entry.model == model:
            return import_module(f"fitproof.solvers.{name}")
    from fitproof.api.deriving import derive  # only now, since SymPy is slow to import

    return derive(model).solver()


def model_for(model: Model | str, data: object, columns: Mapping[str, object] | None) -> Model:
    """Return the Model to fit. Where an equation can be read in several ways, the data's headers choose."""
    try:
        if isinstance(model, str):
            return _read(model, names_in(data, columns))
        return as_model(model)
    except RoleError as error:
        where = "Such settings go into Model(equation, ...), which then takes the equation's place."
        raise RoleError(f"{error}\n{where}") from None


@lru_cache(maxsize=128)
def _read(text: str, headers: frozenset[str]) -> Model:
    """Read a model once, however often it is fitted."""
    return as_model(text, headers=headers)


def fit(
    model: Model | str,
    data: object,
    *,
    by: Hashable | Sequence[Hashable] = None,
    columns: Mapping[str, object] | None = None,
    exact: bool = False,
    nan_policy: NanPolicy = "raise",
    **keywords: object,
) -> Any:
    """Fit a model to data. Each parameter is the float nearest to the exact least-squares solution.

    Args:
        model: A `Model`, an equation or a catalogue name. Its solver is derived once, and kept.
        data: A dict or data frame with a column for each variable.
        by: The header of a column, or a list of several. The rows of each key are then fitted apart.
        columns: Headers for variables whose column has another name, such as `{"x": "Load (kg)"}`. The fit's
            `predict` and `residuals` look for the same headers.
        exact: Return the parameters as Fractions.
        nan_policy: `"omit"` leaves out the rows with a missing value.
        **keywords: The arguments of `Model`, such as `weights="w"`, and the constants' values. Those may also be
            entries of a `data` dict.

    Returns:
        A `Fit` or, with `by`, `Fits`.

    Raises:
        FitError: The data gives no answer.
    """
    model, constants = _with_options(model, data, columns, keywords)
    if by is not None and "by" in model.constants:
        constants["by"] = by
        by = None
    chosen, values = model.select(data, columns, constants)
    solver = solver_for(model)
    if by is not None:
        if exact:
            raise UsageError(f"{Setting('exact')} is for a single fit, and cannot go with {Setting('by')}.")
        headers = list(by) if isinstance(by, list | tuple) else [by]
        fits: Fits = solver.fit_groups(*chosen.values(), **values, by=_keys(data, headers), nan_policy=nan_policy)
        return replace(fits, key_name=str(headers[0]))
    result: Fit = solver.fit(*chosen.values(), **values, exact=exact, nan_policy=nan_policy)
    return with_headers(result, headers_of(data, columns)) if columns else result


def _with_options(
    model: Model | str, data: object, columns: Mapping[str, object] | None, keywords: dict[str, Any]
) -> tuple[Model, dict[str, object]]:
    """Return the model that some of the keywords complete, and the others. A constant's own name comes first."""
    declared = model.constants if isinstance(model, Model) else ()
    if "constants" in keywords and "constants" not in declared:
        declared += read_names(keywords["constants"], "constants")
    options = {name: value for name, value in keywords.items() if name in MODEL_OPTIONS and name not in declared}
    constants = {name: value for name, value in keywords.items() if name not in options}
    if options:
        return as_model(model, headers=names_in(data, columns), **options), constants
    return model_for(model, data, columns), constants


def _keys(data: Column, headers: Sequence[object]) -> Column:
    """Return the column to group by or, for several, their rows as records."""
    there = column_names(data) or []
    if not headers or not all(isinstance(header, Hashable) and header in there for header in headers):
        raise UsageError(
            f"{Setting('by')} takes the header of a column, or a list of several. "
            f"The data has {', '.join(map(repr, there))}."
        )
    if len(headers) == 1:
        return data[headers[0]]
    names = list(map(str, headers))
    given = paired([data[header] for header in headers], names)
    parts = {name: as_array(column, name, as_keys=True) for name, column in zip(names, given, strict=True)}
    same_length({name: len(part) for name, part in parts.items()})
    records = np.ma.zeros(len(parts[names[0]]), [(name, part.dtype) for name, part in parts.items()])
    for name, part in parts.items():
        records[name] = part
    return records


def load(path: str | os.PathLike[str]) -> Fit:
    """Return a fit that `Fit.save` wrote, with the same bits. Nothing in the file is run.

    Raises:
        FitError: The file is damaged, is no saved fit, or comes from a later release.
    """
    return load_with_model(path).fit


def load_with_model(path: str | os.PathLike[str]) -> LoadedFit:
    """Return a saved fit, and its model."""
    from fitproof.runtime.results.restoring import restored
    from fitproof.runtime.results.saved import read

    saved = read(path)
    try:
        model = Model(**saved.arguments)
    except ModelError as error:
        raise FitError(f"Cannot load {os.fspath(path)}: its model is not valid. {error}") from None
    return LoadedFit(restored(solver_for(model)._solver, saved, os.fspath(path)), model)


def solve_exact(
    model: Model | str, data: object, *, columns: Mapping[str, object] | None = None, **constants: object
) -> dict[str, Fraction]:
    """Return the exact least-squares parameters as Fractions, by a method that is independent of the solvers.

    It is meant for small data. Quotients stay exact; an irrational factor such as `log(x)` is rounded to float64.
    The arguments are those of `fit`.

    Raises:
        FitError: The data gives no answer.
    """
    from fitproof.checking.exact import Unsolvable, solve

    model = model_for(model, data, columns)
    chosen, values = model.select(data, columns, constants)
    arrays = read_given(chosen)  # the witness reads the numbers in them for itself
    try:
        return solve(model, {name: list(array) for name, array in arrays.items()}, values)
    except Unsolvable as error:
        raise FitError(f"Cannot fit {model.equation}. {error}") from None
