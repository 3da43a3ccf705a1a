"""Which cell holds what, and its formula. `workbook.py` writes these into a file."""

from collections.abc import Mapping
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from xlsxwriter.utility import xl_col_to_name

from fitproof.codegen.sheet.printer import SheetPrinter
from fitproof.codegen.stepwise.record import (
    Assignment,
    DigitsTest,
    Guard,
    Numerics,
    PlannedSum,
    ShiftedColumn,
    StepwisePlan,
)
from fitproof.codegen.stepwise.trees import absolute, product_of
from fitproof.expr.nodes import Name

SHEET_NUMERICS = Numerics(
    input_roundoff=Fraction(1, 2**53),
    roundoff=Fraction(1, 2**53),
    smallest=Fraction(1, 10**290),
    refines=True,
    sums_drift=True,
    kept_digits=4,
    negligible_digits=8,
    shift_word="mean",
)
ROW = "\0"  # stands for the number of the row in a formula of the sheet `rows`
_LAST_ROW_OF_A_SHEET = 1_048_576
_STATUS = "status of the fit"  # no name of a plan has a space
_OK = "ok"


class LineKind(Enum):
    """How a line of the sheet `fit` looks."""

    HEADING = auto()
    RESULT = auto()
    INPUT = auto()
    STEP = auto()


class FitLine(NamedTuple):
    """A line of the sheet `fit`: a label in column A, a formula or a number in B, and what it is in C."""

    kind: LineKind
    label: str
    value: str | float | None = None
    about: str = ""


class RowsColumn(NamedTuple):
    """A column of the sheet `rows`, which has a row for each of the sheet `data`."""

    header: str
    formula: str


def _size_of(column: ShiftedColumn) -> str:
    return f"size of {column.name}"


def _verdict(condition: str) -> str:
    return f'IF(IFERROR({condition},FALSE),"passed","failed")'


class SheetLayout:
    """Places each name of a plan in a cell."""

    def __init__(self, plan: StepwisePlan, constants: Mapping[str, float], most_rows: int) -> None:
        self.plan = plan
        self.model = model = plan.model
        self.constants = constants
        self.most_rows = most_rows
        self.row_steps = [*plan.evaluated, *(step for row_pass in plan.passes for step in row_pass.row_steps)]
        self.sized_columns = [column for column in plan.columns if column.typical]
        self.row_steps += [Assignment(_size_of(column), absolute(Name(column.name))) for column in self.sized_columns]
        self.weights = [plan.weight] if plan.weight and plan.weight.name not in model.variables else []
        steps = [*self.weights, *self.row_steps]
        row_names = [*model.variables, *(step.name for step in steps)]
        self._letters = {name: xl_col_to_name(place) for place, name in enumerate(row_names, 2)}
        self._lines: dict[str, int] = {}
        self.in_fit = SheetPrinter(lambda name: f"B{self._lines.get(name, 1)}")
        self.in_steps = SheetPrinter(lambda name: self.in_fit.spell(self._untested(name)))
        self.in_rows = SheetPrinter(self._cell_for_rows)
        self._fit_lines()  # the first time places the lines, to which the formulas of the second then refer
        self.fit_lines = self._fit_lines()

    def result_cell(self, name: str) -> str:
        """Return the cell of a parameter or constant, as another sheet refers to it."""
        return f"fit!$B${self._lines[name]}"

    def _untested(self, name: str) -> str:
        """Return the line of a step. A parameter has one before the tests, since its result depends on them."""
        return f"{name}, untested" if name in self.model.params else name

    def column_range(self, name: str) -> str:
        """Return the cells of a row's value, in all rows."""
        return self._range(self._letters[name])

    def _range(self, letter: str) -> str:
        return f"rows!${letter}$2:${letter}${self.most_rows + 1}"

    def _cell_for_rows(self, name: str) -> str:
        return f"{self._letters[name]}{ROW}" if name in self._letters else self.result_cell(name)

    def if_used(self, text: str, otherwise: str = '""') -> str:
        """Return a formula of the sheet `rows` that is worked out only in a row that counts."""
        return f'IF(B{ROW}="used",{text},{otherwise})'

    def rows_columns(self) -> list[RowsColumn]:
        """Return the columns of the sheet `rows`. They find the data by position, so that rows of it may be deleted."""
        model, plan = self.model, self.plan
        cells = [
            f"INDEX(data!${letter}:${letter},ROW())" for letter in map(xl_col_to_name, range(len(model.variables)))
        ]
        filled = "+".join(f"IF(ISERROR({cell}),1,IF(LEN({cell})>0,1,0))" for cell in cells)
        numbers = f"COUNT({','.join(self._cell_for_rows(name) for name in model.variables)})={len(cells)}"
        state = f'IF({numbers},"used","fault")'
        if plan.weight:
            weight = self._cell_for_rows(plan.weight.name)
            sign = self.in_rows.text(model.sigma) if model.sigma else weight
            state = f'IF(ISNUMBER({weight}),IF({weight}=0,"weight 0",IF({sign}>0,{state},"fault")),"fault")'
        columns = [RowsColumn("filled cells", filled), RowsColumn("state of the row", f'IF(A{ROW}=0,"",{state})')]
        for name, cell in zip(model.variables, cells, strict=True):
            columns.append(RowsColumn(name, f'IF(ISNUMBER({cell}),{cell},"")'))
        for step in self.weights:
            needed = [self._cell_for_rows(name) for name in step.value.names if name in model.variables]
            is_known = f"COUNT({','.join(needed)})={len(needed)}" if needed else f"A{ROW}>0"
            columns.append(RowsColumn(step.name, f'IF({is_known},{self.in_rows.text(step.value)},"")'))
        for step in self.row_steps:
            columns.append(RowsColumn(f"{step.name} = {step.value}", self.if_used(self.in_rows.text(step.value))))
        return columns

    def _fit_lines(self) -> list[FitLine]:
        plan, model = self.plan, self.model
        lines: list[FitLine] = []

        def heading(text: str) -> None:
            lines.extend([FitLine(LineKind.STEP, ""), FitLine(LineKind.HEADING, text)])

        def line(kind: LineKind, name: str, value: str | float, about: str, label: str | None = None) -> None:
            lines.append(FitLine(kind, label or name, value, about))
            self._lines[name] = len(lines)

        def typical_size(column: ShiftedColumn) -> None:
            last = f"mean size of {column.name}"
            line(LineKind.STEP, last, self._mean_size(column, None), f"about the mean of |{column.name}|, without 0")
            for name in (f"trimmed size of {column.name}", str(column.typical)):
                value = self._mean_size(column, self.in_fit.spell(last))
                line(LineKind.STEP, name, value, "the same, without values above twice the last line, if half remain")
                last = name

        lines.append(FitLine(LineKind.HEADING, f"Least-squares fit of {model.left} = {model.right}"))
        has_fit = f'{self.in_fit.spell(_STATUS)}="{_OK}"'
        for param in model.params:
            result = f"IF({has_fit},{self.in_steps.spell(param)},NA())"
            line(LineKind.RESULT, param, result, "worked out below, and shown if the tests pass")
        for name, step in plan.outputs.items():
            line(LineKind.RESULT, step.name, self.in_fit.text(step.value), f"= {step.value}", label=name)
        line(LineKind.STEP, plan.count, f'COUNTIF({self._range("B")},"used")', "rows used")
        line(LineKind.STEP, _STATUS, self._status(), "")
        if model.constants:
            heading("Constants, which you may change.")
            for name in model.constants:
                line(LineKind.INPUT, name, self.constants[name], "")
        if shifted := [column for column in plan.columns if column.shift]:
            heading("The means, about which the sums are taken.")
            for column in shifted:
                line(LineKind.STEP, str(column.shift), self._mean(column.name), f"the mean of {column.name}")
        for row_pass in plan.passes:
            heading("The sums, over the sheet rows.")
            for total in row_pass.sums:
                line(LineKind.STEP, total.name, self._sum(total), f"Σ {product_of(*total.factors)}")
            for paragraph in row_pass.paragraphs:
                heading(paragraph.heading)
                if paragraph.for_allowances:
                    for column in self.sized_columns:
                        typical_size(column)
                for step in paragraph.steps:
                    line(LineKind.STEP, self._untested(step.name), self.in_steps.text(step.value), f"= {step.value}")
        heading("The tests of rank and range, which must all pass.")
        for place, guard in enumerate(plan.guards, 1):
            line(LineKind.STEP, f"test {place}", self._test(guard), f"{guard.larger} > {guard.smaller}")
        heading("The tests of digits, which must pass too.")
        for place, test in enumerate(plan.digits_tests, 1):
            line(LineKind.STEP, f"digits {place}", self._digits_test(test), f"{test.error} ≤ {test.limit}")
        return lines

    def _mean_size(self, column: ShiftedColumn, last: str | None) -> str:
        """Return the mean of the sizes above 0, up to twice any last mean.

        It counts one value too many, so that of two values the far one is above twice the mean. The last mean stands if
        fewer than half of all values would be left, since those may be only what rounding has left of a 0.
        """
        sizes = self.column_range(_size_of(column))
        positive = f"ISNUMBER({sizes})*({sizes}>0)"
        kept = f"{positive}*({sizes}<=2*{last})" if last else positive
        mean = f"MAX(SUMPRODUCT({sizes},{kept})/(SUMPRODUCT({kept})+1),1E-300)"
        return f"IF(2*SUMPRODUCT({kept})<SUMPRODUCT({positive}),{last},{mean})" if last else mean

    def _mean(self, name: str) -> str:
        values = self.column_range(name)
        if not self.plan.weight:
            return f"AVERAGE({values})"
        weights = self.column_range(self.plan.weight.name)
        return f"SUMPRODUCT({weights},{values})/SUM({weights})"

    def _sum(self, total: PlannedSum) -> str:
        """SUMPRODUCT passes over the empty text of a row that does not count, but arithmetic on a range would not."""
        if all(isinstance(factor, Name) for factor in total.factors):
            return f"SUMPRODUCT({','.join(self.column_range(str(factor)) for factor in total.factors)})"
        *weights, size = total.factors  # the sum of an absolute value, as the part above 0 less the part below
        (name,) = size.names
        values = self.column_range(name)
        ranges = ",".join([*(self.column_range(str(weight)) for weight in weights), values])
        return f"SUMPRODUCT({ranges},({values}>0)-({values}<0))"

    def _test(self, guard: Guard) -> str:
        passes = [f"{self.in_fit.text(guard.larger)}>{self.in_fit.text(guard.smaller)}"]
        passes += [f"{self.in_fit.text(waiver)}=0" for waiver in guard.waived_by]
        return _verdict(f"OR({','.join(passes)})")

    def _digits_test(self, test: DigitsTest) -> str:
        return _verdict(f"{self.in_steps.text(test.error)}<={self.in_steps.text(test.limit)}")

    def _status(self) -> str:
        """Return a formula that says why there is no fit, or else `ok`."""
        plan, spell = self.plan, self.in_fit.spell
        states = self._range("B")
        last = xl_col_to_name(len(self.model.variables) - 1)
        beyond = f"INDEX(data!$A:$A,{self.most_rows + 2}):INDEX(data!${last}:${last},{_LAST_ROW_OF_A_SHEET})"
        bad_row = f'"Row "&(MATCH("fault",{states},0)+1)&" of the data has a gap, text or a bad weight."'
        causes = [(f"COUNTA({beyond})>0", f'"There are more than {self.most_rows:,} rows."')]
        if self.model.constants:
            constants = ",".join(map(spell, self.model.constants))
            causes.append((f"COUNT({constants})<{len(self.model.constants)}", '"A constant is not a number."'))
        causes.append((f'COUNTIF({states},"fault")>0', bad_row))
        causes.append((f"{spell(plan.count)}<{plan.fewest_rows}", '"Too few rows: paste some into the sheet data."'))
        if sums := [spell(total.name) for total in plan.passes[0].sums]:
            causes.append(
                (f"ISERROR(SUM({sums[0]}:{sums[-1]}))", '"A value is undefined or too large: see the sheet rows."')
            )
        if plan.guards:
            tests = f"{spell('test 1')}:{spell(f'test {len(plan.guards)}')}"
            causes.append((f'COUNTIF({tests},"failed")>0', '"The rows do not determine the parameters."'))
        tests = f"{spell('digits 1')}:{spell(f'digits {len(plan.digits_tests)}')}"
        causes.append((f'COUNTIF({tests},"failed")>0', '"Rounding leaves too few digits: is a row far from the rest?"'))
        text = f'"{_OK}"'
        for condition, cause in reversed(causes):
            text = f"IF({condition},{cause},{text})"
        return text
