"""The files of a solver in C, in SQL or as a workbook. Each plan is checked against the exact reference first."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

import numpy as np

from fitproof.api.deriving import derive
from fitproof.api.fitting import solver_for
from fitproof.auditing.data_sets import DataSetMaker
from fitproof.auditing.kinds import DataKind, FloatColumns
from fitproof.auditing.ordinary import OrdinaryData
from fitproof.auditing.precision import FLOAT64, Precision, precision_of
from fitproof.auditing.reference import true_fit
from fitproof.auditing.wording import name_of
from fitproof.checking import exact
from fitproof.codegen.c.estimate import safe_digits
from fitproof.codegen.c.interface import CInterface
from fitproof.codegen.c.reals import REAL_TYPES
from fitproof.codegen.c.source import CSource
from fitproof.codegen.c.vectors import KnownAnswer, program_of_tests
from fitproof.codegen.plan import Plan
from fitproof.codegen.planning import make_plan
from fitproof.codegen.sheet.layout import SHEET_NUMERICS
from fitproof.codegen.sheet.workbook import MOST_SHEET_ROWS, SheetContent, workbook_bytes
from fitproof.codegen.sql.query import SQL_NUMERICS, sql_query
from fitproof.codegen.sql.source import SqlSource
from fitproof.codegen.stepwise.check import SampleData, check_stepwise
from fitproof.codegen.stepwise.planning import spell_out
from fitproof.codegen.stepwise.record import Inexpressible, Numerics, StepwisePlan
from fitproof.errors import ModelError, UsageError
from fitproof.model import Model
from fitproof.runtime import FitError
from fitproof.settings import Setting

_MOST_SAMPLE_ROWS = 200  # of the user's data, in a check or a test program
_TRIAL_CONSTANTS = (0.75, 2.0, 20.0, -0.75, 0.125)
_IN_TEST_PROGRAM = (DataKind.UPSIDE_DOWN, DataKind.TIES_AND_ZEROS, DataKind.LARGE_OFFSET, DataKind.TIMESTAMPS)
_FEWEST_DIGITS = 3  # that make a hard data set worth a test
_INCLUDED_HEADERS = ("float", "math", "stddef", "stdint", "stdio", "string")


@dataclass(frozen=True, kw_only=True)
class UserData:
    """What a user has said about the data.

    Attributes:
        headers: The header of each variable whose column has another name.
        columns: A column for each variable, or nothing.
        constants: Values of constants. C takes its constants as arguments, and uses these only in its tests.
    """

    headers: Mapping[str, str] = field(default_factory=dict)
    columns: FloatColumns = field(default_factory=dict)
    constants: Mapping[str, float] = field(default_factory=dict)


def c_files(model: Model, name: str, real_type: str, data: UserData) -> dict[str, str]:
    """Return NAME.h, NAME.c and NAME_test.c."""
    if real_type not in REAL_TYPES:
        raise UsageError(f"{Setting('type')} must be {' or '.join(REAL_TYPES)}, not {real_type}.")
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name) or name.lower() in _INCLUDED_HEADERS:
        raise UsageError(
            f"{name!r} cannot start the names of C's functions and files. Start with a letter from a to z, go on with "
            "such letters, digits and _, and avoid the names of C's own headers: load_cell would do."
        )
    real = REAL_TYPES[real_type]
    precision = precision_of(real.dtype)
    with _naming_target("C", model):
        samples = _samples(model, data, precision, _IN_TEST_PROGRAM)
        plan = _checked_plan(model, real.numerics, samples[0])
        interface = CInterface(plan, name, real)
        source = CSource(interface).text()
        answers: list[KnownAnswer] = []
        for sample in samples:
            params = _true_params(model, sample)
            digits = safe_digits(plan, real, sample, params)
            if digits >= _FEWEST_DIGITS or (digits > 0 and not answers):
                answers.append(KnownAnswer(sample, list(params.values()), digits))
        if not answers:
            raise Inexpressible(
                f"in {real.name} it lacks the digits to tell the terms apart on any data that was tried. "
                f"Give data of your own with {Setting('data')}, or use fewer terms"
            )
        tests = program_of_tests(interface, answers)
        return {f"{name}.h": interface.header(), f"{name}.c": source, f"{name}_test.c": tests}


def sql_files(model: Model, name: str, table: str, by: Sequence[str], data: UserData) -> dict[str, str]:
    """Return NAME.sql."""
    with _naming_target("SQL", model):
        plan = _checked_plan(model, SQL_NUMERICS, _samples(model, data)[0])
        source = SqlSource(table=table, headers=data.headers, by=by, constants=data.constants)
        return {f"{name}.sql": sql_query(plan, source)}


def xlsx_files(model: Model, name: str, data: UserData, most_rows: int = MOST_SHEET_ROWS) -> dict[str, bytes]:
    """Return NAME.xlsx."""
    with _naming_target("A workbook", model):
        plan = _checked_plan(model, SHEET_NUMERICS, _samples(model, data)[0])
        columns = {variable: column.tolist() for variable, column in data.columns.items()}
        content = SheetContent(headers=data.headers, columns=columns, constants=data.constants, most_rows=most_rows)
        return {f"{name}.xlsx": workbook_bytes(plan, content)}


@contextmanager
def _naming_target(target: str, model: Model) -> Iterator[None]:
    try:
        yield
    except Inexpressible as lack:
        raise Inexpressible(f"{target} cannot fit {model.equation}: {lack}.") from None


@lru_cache(maxsize=16)
def _plan(model: Model) -> Plan:
    return make_plan(derive(model))


def _checked_plan(model: Model, numerics: Numerics, sample: SampleData) -> StepwisePlan:
    plan = spell_out(_plan(model), numerics)
    check_stepwise(plan, sample)
    return plan


def _samples(
    model: Model, data: UserData, precision: Precision = FLOAT64, kinds: Sequence[DataKind] = ()
) -> list[SampleData]:
    """Return at least one data set that has a fit: ordinary data, these other kinds, and the user's own."""
    solver = solver_for(model)
    found = []

    def keep(about: str, columns: FloatColumns, constants: Mapping[str, float]) -> None:
        typed = precision.typed(columns)
        solver.fit(*typed.values(), **constants)
        found.append(SampleData(about, {name: column.tolist() for name, column in typed.items()}, constants))

    for constants in _choices_of_constants(model, data.constants, precision):
        with suppress(ModelError):  # no range suits these constants
            ordinary = OrdinaryData(model, solver, constants, precision)
            keep(name_of(DataKind.NOISY), ordinary.columns(), constants)
            for data_set in DataSetMaker(ordinary).most_severe(kinds):
                keep(name_of(data_set.kind), data_set.columns, constants)
            break
    if data.columns:
        row_count = len(data.columns[model.variables[0]])
        rows = np.unique(np.linspace(0, row_count - 1, min(row_count, _MOST_SAMPLE_ROWS)).astype(int))
        constants = {name: precision.nearest(data.constants[name]) for name in model.constants}
        with suppress(FitError):  # the whole has a fit, but this part of it need not
            keep(name_of(DataKind.OWN), {name: column[rows] for name, column in data.columns.items()}, constants)
    if not found:
        raise UsageError(
            f"The code for {model.equation} cannot be checked, since no data was found on which it has a fit. "
            f"Give some with {Setting('data')}, and the values of any constants with {Setting('set')}."
        )
    return found


def _choices_of_constants(model: Model, given: Mapping[str, float], precision: Precision) -> list[dict[str, float]]:
    """Return the given values, with several tries for the constants that have none."""
    choices: list[dict[str, float]] = []
    for trial in _TRIAL_CONSTANTS:
        for step in (0.125, -0.0625):  # the constants in rising order, and then in falling
            values = {name: given.get(name, trial * (1 + step) ** place) for place, name in enumerate(model.constants)}
            values = {name: precision.nearest(value) for name, value in values.items()}
            if values not in choices:
                choices.append(values)
    return choices


def _true_params(model: Model, sample: SampleData) -> dict[str, Fraction]:
    """Return the parameters for the true values of the model's functions, or failing those for their float64."""
    columns = {name: np.array(column) for name, column in sample.columns.items()}
    true = true_fit(model, columns, sample.constants) if model.factors else None
    return true or exact.solve(model, sample.columns, sample.constants)
