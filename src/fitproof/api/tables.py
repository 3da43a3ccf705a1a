"""Fit a model to a table of any length: the reader's chunks become exact sums, one for each group."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from fitproof.api.far_lines import FarLine, SuspectRows
from fitproof.api.fitting import solve_exact, solver_for
from fitproof.api.group_sums import SmallGroups, SolvedGroups
from fitproof.api.table_parts import ReadingProgress, parts
from fitproof.api.table_questions import InvertedReading, Prediction, Questions, check_point, inverses, predictions
from fitproof.model import Model
from fitproof.runtime import Fit, FitError, Remedy, Sums
from fitproof.runtime.results.fit import with_headers
from fitproof.runtime.results.quantiles import check_level
from fitproof.settings import Setting
from fitproof.tables import Chunk, Table, TableError, TableOptions, open_table
from fitproof.tables.options import shown
from fitproof.tables.spelling import UNCALCULATED

_NO_QUESTIONS = Questions()

GroupLabels: TypeAlias = tuple[str, ...]  # a group's value in each `by` column


@dataclass
class GroupFit:
    """The fit to one group of rows, or the reason why there is none.

    Attributes:
        fit: The fit.
        error: Why there is none.
        exact: The parameters as fractions, if they were asked for.
        is_by_reference: Whether those come from `solve_exact`, beside a fit in floats.
        predictions: The curve at each point that was asked for.
        inverses: The predictor for each reading that was given.
        far_lines: The rows that are far out.
        rows: The group's data, if it was kept.
    """

    fit: Fit | None = None
    error: str | None = None
    exact: dict[str, Fraction] | None = None
    is_by_reference: bool = False
    predictions: list[Prediction] = field(default_factory=list)
    inverses: list[InvertedReading] = field(default_factory=list)
    far_lines: list[FarLine] = field(default_factory=list)
    rows: Chunk | None = None


@dataclass(frozen=True)
class TableFit:
    """The fits to a table that has been read to its end. Without `by`, the only group has no labels.

    Each group is either in `groups` or, by its number in the table, in `in_bulk`.
    """

    model: Model
    constants: Mapping[str, object]
    table: Table
    groups: dict[GroupLabels, GroupFit]
    questions: Questions
    in_bulk: Sequence[SolvedGroups]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the only fit, with what it takes to read another table in the same way."""
        fit, options = self.groups[()].fit, self.table.options
        assert fit
        titles = self.table.layout.titles
        taken = {titles[name].header.casefold() for name in self.model.variables}
        headers: dict[str, tuple[str, ...]] = {}
        for name, typed in options.columns.items():
            header = titles[name].header if typed.isdecimal() else typed  # a number says nothing about another table
            if header:  # where x was the column headed y, a column headed y is never the variable y
                headers[name] = (header,) if name.casefold() in taken else (header, name)
        dates = {"time_unit": options.time_unit, "origin": options.origin}
        with_headers(fit, headers, {key: value for key, value in dates.items() if value}).save(path)


@dataclass
class _GroupSums:
    """What has been read of one group: its sums, its rows if they are kept, and the fault that ended its reading."""

    sums: Sums | None = None
    chunks: list[Chunk] = field(default_factory=list)
    fault: str | None = None
    suspects: SuspectRows = field(default_factory=SuspectRows)

    def add(self, sums: Sums | None) -> None:
        """Add the sums of more rows."""
        if sums is not None:
            self.sums = sums if self.sums is None else self.sums + sums


def fit_table(
    model: Model,
    source: str | os.PathLike[str],
    options: TableOptions,
    constants: Mapping[str, Any],
    *,
    exact: bool = False,
    questions: Questions = _NO_QUESTIONS,
    keep_rows: bool = False,
    in_bulk: bool = False,
    progress: ReadingProgress = lambda rows, share: None,
) -> TableFit:
    """Fit each group of a table. Rows stay in memory only with `keep_rows`, or for `exact` on a model with factors.

    With `in_bulk`, small groups of which nothing more is asked are fitted in arrays, and no row is tested.
    """
    tables = solver_for(model)._solver
    for point in questions.predict:
        check_point(point, tables)
    if questions.level is not None:
        check_level(questions.level)
    keep_rows = keep_rows or _needs_reference(model, exact)
    small = SmallGroups(tables, constants) if in_bulk and options.by and not keep_rows else None
    with open_table(source, model.variables, options) as table:
        read = _read_groups(model, table, constants, keep_rows, small, progress)
    _refuse_uncalculated_labels(table)
    for point in (*questions.predict, *questions.invert):
        for name, text in point.items():
            table.values.typed(name, text)  # a slip in typing is no fault of one group

    solved: list[SolvedGroups] = []
    if small and not exact and questions == _NO_QUESTIONS:
        small.reserve(len(table.groups))
        solved = list(small.solved(np.setdiff1d(np.arange(len(table.groups)), np.array(list(read), int))))
    done = {number for some in solved for number in some.numbers.tolist()}
    groups = {}
    for labels, number in (table.groups or {(): 0}).items():
        if number in done:
            continue
        group = read.pop(number, None) or _GroupSums()
        group.add(small.sums(number) if small else None)
        try:
            groups[labels] = _fit_group(model, table, group, constants, exact, questions)
        except FitError as error:
            groups[labels] = GroupFit(error=_with_remedy(error))
    if not done and not any(group.fit for group in groups.values()):
        raise _no_fit_at_all(table, groups)
    return TableFit(model, constants, table, groups, questions, solved)


def _needs_reference(model: Model, exact: bool) -> bool:
    """Tell whether exact parameters take `solve_exact`: solvers round a quotient such as 1/x, and it does not."""
    return exact and bool(model.factors)


def _read_groups(
    model: Model,
    table: Table,
    constants: Mapping[str, object],
    keep_rows: bool,
    small: SmallGroups | None,
    progress: ReadingProgress,
) -> dict[int, _GroupSums]:
    """Read the table to its end. Bad data spoils only its own group, if there are groups."""
    solver = solver_for(model)
    groups: dict[int, _GroupSums] = defaultdict(_GroupSums)
    for number, rows in parts(table, small, progress):
        group = groups[number]
        if group.fault is not None:
            continue
        try:
            with table.naming_lines(rows):
                sums = solver.sums(*rows.columns.values(), **constants)
        except FitError as error:
            if not table.by_headers:
                raise
            group.fault = str(error)
            continue
        group.add(sums)
        if group.sums and not small:
            group.suspects.add(rows, group.sums, len(table.groups) or 1)
        if keep_rows:
            group.chunks.append(rows)
    return groups


def _fit_group(
    model: Model,
    table: Table,
    group: _GroupSums,
    constants: Mapping[str, object],
    exact: bool,
    questions: Questions,
) -> GroupFit:
    """Fit one group and make its predictions, or raise `FitError`."""
    if group.fault is not None:
        raise FitError(group.fault)
    if group.sums is None:
        raise FitError("Every row has a missing value.")
    by_reference = _needs_reference(model, exact)
    fit = group.sums.fit(exact=exact and not by_reference)
    result = GroupFit(fit, is_by_reference=by_reference, rows=Chunk.join(group.chunks) if group.chunks else None)
    if by_reference and result.rows:
        with table.naming_lines(result.rows):
            result.exact = solve_exact(model, {**result.rows.columns, **constants})
    elif exact:
        result.exact = {name: Fraction(value) for name, value in fit.params.items()}
    result.predictions = predictions(fit, table, questions)
    result.inverses = inverses(fit, table, questions)
    result.far_lines = group.suspects.far_lines(fit, result.rows)
    return result


def _no_fit_at_all(table: Table, groups: Mapping[GroupLabels, GroupFit]) -> FitError:
    """Return the first group's error, with the reader's notes, which may explain it."""
    labels, first = next(iter(groups.items()))
    cause = f"No group has a fit. The first is {named_group(labels)}: {first.error}" if labels else f"{first.error}"
    notes = [f"Note: {text}" for text in table.notes()]
    return FitError("\n".join([cause, *notes]))


def _with_remedy(error: FitError) -> str:
    """Word an error for this interface. Missing values are the reader's concern, so only one remedy applies."""
    if error.remedy is Remedy.EXACT:
        return f"{error.cause} Or give {Setting('exact', True)}."
    return error.cause


def _refuse_uncalculated_labels(table: Table) -> None:
    """Rows whose label is a formula with no result would all fall into one group."""
    for labels in table.groups:
        if UNCALCULATED in labels:
            header = table.by_headers[labels.index(UNCALCULATED)]
            raise TableError(
                f"{table.name}, column {shown(header)}: a formula has never been "
                "calculated. Open the workbook in Excel, or in LibreOffice and press Ctrl+Shift+F9, and save it."
            )


def named_group(labels: GroupLabels) -> str:
    """Return a group's labels as a message quotes them."""
    return ", ".join(map(shown, labels))
