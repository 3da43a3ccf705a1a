"""Write a workbook: the sheets `fit`, `data`, `rows` and `curve`, and a chart."""

import datetime
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from fitproof.codegen.sheet.layout import ROW, SHEET_NUMERICS, LineKind, RowsColumn, SheetLayout
from fitproof.codegen.sheet.printer import SheetPrinter, formula
from fitproof.codegen.stepwise.record import PlannedPrediction, StepwisePlan
from fitproof.codegen.stepwise.summary import description_of
from fitproof.errors import UsageError

MOST_SHEET_ROWS = 10_000
DIGITS = (
    "The answer is not correctly rounded. Correct digits, as measured in LibreOffice for the line, weighted line,",
    "quadratic, cubic and plane: at least 11 on ordinary data, with large offsets and with timestamps.",
    "Nearly dependent terms, a scatter that dwarfs the curve, and other models may keep fewer.",
    f"There is no fit if a parameter may have fewer than {SHEET_NUMERICS.kept_digits}, unless its error is negligible.",
)
_CURVE_POINTS = 101
_NOT_CALCULATED = ""  # as a cell's stored result, this makes every program calculate it on opening
_BLUE, _RED = "#1f5fa8", "#c2410c"


@dataclass(frozen=True, kw_only=True)
class SheetContent:
    """What a workbook starts with.

    Attributes:
        headers: The header of each variable whose column has another name.
        columns: Data for each variable, or nothing.
        constants: The value of each constant.
        most_rows: How many rows of data the formulas reach.
    """

    headers: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, Sequence[float]] = field(default_factory=dict)
    constants: Mapping[str, float] = field(default_factory=dict)
    most_rows: int = MOST_SHEET_ROWS


def workbook_bytes(plan: StepwisePlan, content: SheetContent) -> bytes:
    """Return the content of NAME.xlsx. The same plan and data give the same bytes."""
    row_count = max(map(len, content.columns.values()), default=0)
    if row_count > content.most_rows:
        raise UsageError(f"The data has {row_count:,} rows, and a workbook takes at most {content.most_rows:,}.")
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        _WorkbookWriter(book, plan, content).write()
    return file.getvalue()


class _WorkbookWriter:
    """Fills the sheets. A user's text is always written as a string, so that none can become a formula."""

    def __init__(self, book: Workbook, plan: StepwisePlan, content: SheetContent) -> None:
        self.book = book
        self.plan = plan
        self.model = plan.model
        self.content = content
        self.layout = SheetLayout(plan, content.constants, content.most_rows)
        self.header = book.add_format({"bold": True, "bottom": 1, "align": "right"})

    def write(self) -> None:
        """Write every sheet."""
        fit, data, rows = (self.book.add_worksheet(name) for name in ("fit", "data", "rows"))
        self._fit(fit)
        self._data(data)
        columns = self.layout.rows_columns()
        chart = self.book.add_chart({"type": "scatter"})
        prediction = self.plan.prediction
        if prediction and len(self.plan.inputs) == 1:
            (variable,) = self.plan.inputs
            axes = [f"=data!${self._letter(name)}$1" for name in (variable, prediction.variable)]
            points = {"categories": self._data_range(variable), "values": self._data_range(prediction.variable)}
            line = self._curve(variable, prediction)
        else:  # no curve can be drawn, so each row's left side is set against its fitted value
            axes = [f"fitted: {self.model.right}", str(self.model.left)]
            letters = [xl_col_to_name(len(columns) + place) for place in range(2)]
            for label, side in zip(axes, (self.model.right, self.model.left), strict=True):
                columns.append(RowsColumn(label, self.layout.if_used(self.layout.in_rows.text(side), "NA()")))
            fitted, left = (f"=rows!${letter}$2:${letter}${self.content.most_rows + 1}" for letter in letters)
            points = {"categories": fitted, "values": left}
            line = {"categories": fitted, "values": fitted}
            unseen = {"type": "formula", "criteria": '=$B2=""', "format": self.book.add_format({"font_color": "white"})}
            rows.conditional_format(f"{letters[0]}2:{letters[1]}{self.content.most_rows + 1}", unseen)
        self._rows(rows, columns)

        marker = {"type": "circle", "size": 6, "fill": {"color": _BLUE}, "border": {"color": _BLUE}}
        chart.add_series({"name": "data", "marker": marker, **points})
        chart.add_series({"name": "fit", "marker": {"type": "none"}, "line": {"color": _RED, "width": 1.5}, **line})
        grid = {"visible": True, "line": {"color": "#e5e5e5"}}
        for set_axis, label in zip((chart.set_x_axis, chart.set_y_axis), axes, strict=True):
            set_axis({"name": label, "major_gridlines": grid, "label_position": "low"})
        chart.set_title({"none": True})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": 560, "height": 380})
        fit.insert_chart("E2", chart)

    def _label(self, variable: str) -> str:
        return self.content.headers.get(variable, variable)

    def _letter(self, variable: str) -> str:
        return xl_col_to_name(self.model.variables.index(variable))

    def _data_range(self, variable: str) -> str:
        letter = self._letter(variable)
        return f"=data!${letter}$2:${letter}${self.content.most_rows + 1}"

    def _fit(self, sheet: Worksheet) -> None:
        styles = {
            LineKind.HEADING: self.book.add_format({"bold": True, "font_color": _BLUE}),
            LineKind.RESULT: self.book.add_format({"bold": True, "bg_color": "#e8f0fa"}),
            LineKind.INPUT: self.book.add_format({"bg_color": "#fff6d6"}),
            LineKind.STEP: None,
        }
        grey = self.book.add_format({"font_color": "#666666", "indent": 1})
        for row, line in enumerate(self.layout.fit_lines):
            if line.label:
                sheet.write_string(row, 0, line.label, styles[line.kind])
            if isinstance(line.value, str):
                sheet.write_formula(row, 1, formula(line.value), styles[line.kind], _NOT_CALCULATED)
            elif line.value is not None:
                sheet.write_number(row, 1, line.value, styles[line.kind])
            if line.about:
                sheet.write_string(row, 2, line.about, grey)
        usage = (
            f"Paste up to {self.content.most_rows:,} rows into the sheet data, under its header. "
            "Blank rows are left out."
        )
        for row, text in enumerate([usage, *description_of(self.model)[1:], *DIGITS], 21):
            sheet.write_string(row, 4, text, grey)
        labels = [line.label for line in self.layout.fit_lines if line.kind is not LineKind.HEADING]
        sheet.set_column(0, 0, max(map(len, labels)) + 3)
        sheet.set_column(1, 1, 22)
        sheet.set_column(2, 2, 60)
        sheet.set_column(3, 3, 2)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

    def _data(self, sheet: Worksheet) -> None:
        for place, variable in enumerate(self.model.variables):
            sheet.write_string(0, place, self._label(variable), self.header)
            for row, value in enumerate(self.content.columns.get(variable, ()), 1):
                sheet.write_number(row, place, value)
        sheet.set_column(0, len(self.model.variables) - 1, 16)
        sheet.freeze_panes(1, 0)

    def _rows(self, sheet: Worksheet, columns: Sequence[RowsColumn]) -> None:
        for place, column in enumerate(columns):
            sheet.write_string(0, place, column.header, self.header)
            sheet.set_column(place, place, max(14, len(column.header) + 2))
            for row in range(1, self.content.most_rows + 1):
                text = formula(column.formula.replace(ROW, str(row + 1)))
                sheet.write_formula(row, place, text, None, _NOT_CALCULATED)
        sheet.freeze_panes(1, 0)

    def _curve(self, variable: str, prediction: PlannedPrediction) -> dict[str, str]:
        """Write a sheet of points on the fitted curve, and return their cells."""
        sheet = self.book.add_worksheet("curve")
        sheet.write_string(0, 0, self._label(variable), self.header)
        sheet.write_string(0, 1, self._label(prediction.variable), self.header)
        sheet.set_column(0, 1, 16)
        values = self.layout.column_range(variable)
        printer = SheetPrinter(lambda name: f"A{ROW}" if name == variable else self.layout.result_cell(name))
        height = printer.text(prediction.value)
        for condition in prediction.not_negative:
            height = f"IF({printer.text(condition)}<0,NA(),{height})"
        for row in range(1, _CURVE_POINTS + 1):
            place = f"MIN({values})+(MAX({values})-MIN({values}))*{row - 1}/{_CURVE_POINTS - 1}"
            sheet.write_formula(row, 0, formula(place), None, _NOT_CALCULATED)
            sheet.write_formula(row, 1, formula(height.replace(ROW, str(row + 1))), None, _NOT_CALCULATED)
        last = _CURVE_POINTS + 1
        return {"categories": f"=curve!$A$2:$A${last}", "values": f"=curve!$B$2:$B${last}"}
