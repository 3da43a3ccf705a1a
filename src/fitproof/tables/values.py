"""What holds for a whole table's cells: its decimal mark, which columns are dates, and how dates become numbers."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import zip_longest

import numpy as np

from fitproof.runtime import Decimals
from fitproof.tables.cells import DATE, MISSING, NUMBER, UNREADABLE, Cells, read_cells
from fitproof.tables.grid import Grid, Spans
from fitproof.tables.options import MILLISECONDS_IN, TableError, TableOptions, quoted
from fitproof.tables.spelling import Notation, is_ambiguous, marks, plain, why_unreadable

_WITNESS_ROWS = 100


class Values:
    """Reads cells, and learns from the first that show it how the table writes its values."""

    def __init__(self, options: TableOptions, mark: str | None = None) -> None:
        self.options = options
        self.notation = Notation(options.decimal or mark, grouping=options.decimal is not None)
        self.kinds: dict[str, int] = {}  # NUMBER or DATE, for each variable
        self.doubt: str | None = None  # a cell such as 1.730, whose point nothing showed to be the decimal mark
        self._learning = self.notation.mark is None
        self._origin = 0
        if options.origin is not None:
            origin = read_cells(Spans.of([options.origin]), Notation())
            if origin.kinds[0] != DATE or origin.exponents[0]:
                raise TableError(f"--origin takes a date such as 2024-01-31T12:00:00, not {quoted(options.origin)}.")
            self._origin = int(origin.digits()[0])

    def read(self, grid: Grid, columns: Mapping[str, int]) -> dict[str, Cells]:
        """Read each variable's column."""
        spans = {name: grid.column(j) for name, j in columns.items()}
        while True:
            cells = {name: read_cells(spans[name], self.notation, self._origin) for name in spans}
            if not self._learning:
                return cells
            odd = [text for name in spans for text in spans[name][cells[name].kinds == UNREADABLE].tolist()]
            before, self.notation = self.notation, self._judged(odd, grid)
            self._learning = not self.notation.grouping
            if self.notation == before:
                return cells

    def _judged(self, odd: list[bytes], grid: Grid) -> Notation:
        """Settle the decimal mark. Only a cell in a column of ours can make 1,730 or 1.730 a thousand and more."""
        seen: dict[str, str] = {}
        for text in map(bytes.decode, dict.fromkeys(odd)):
            fitting = marks(text)
            if len(fitting) == 1 and self.notation.mark in (None, fitting):
                return Notation(fitting, grouping=True)
            if fitting and is_ambiguous(text):
                seen.setdefault("." if "." in plain(text) else ",", text)
        if self.notation.mark or not seen:
            return self.notation
        rows = [grid.row(row) for row in range(min(len(grid), _WITNESS_ROWS))]
        others = {marks(cell) for row in rows for cell in row} & {".", ","}
        if "." in seen and (grid.separator == "," or others == {"."}):
            return Notation(".")
        # Spreadsheets write semicolons where the comma is the decimal mark, and 980 beside 1.730 looks like a count.
        if (
            "." in seen
            and not others
            and grid.separator != ";"
            and not any(map(_counts, zip_longest(*rows, fillvalue="")))
        ):
            self.doubt = seen["."]
            return Notation(".")
        return Notation(",") if seen.keys() == others == {","} else self.notation

    def misfits(self, name: str, cells: Cells) -> np.ndarray:
        """Mark the cells that are unreadable, or of another kind than the column's first value."""
        if name not in self.kinds and (valued := cells.kinds < MISSING).any():
            self.kinds[name] = int(cells.kinds[valued.argmax()])
        return (cells.kinds != (self.kinds.get(name) if self.options.time_unit else NUMBER)) & (cells.kinds != MISSING)

    def why_not(self, text: str) -> str:
        """Say why a cell was marked as missing, or as a misfit."""
        kind = read_cells(Spans.of([text]), self.notation).kinds[0]
        if kind == DATE and not self.options.time_unit:
            return (
                f"{quoted(text)} is a date. Say what to count dates in, such as --time-unit days --origin 2024-01-01."
            )
        if kind < MISSING:
            what = "a date, in a column of numbers" if kind == DATE else "a number, in a column of dates"
            return f"{quoted(text)} is {what}."
        return why_unreadable(text, self.notation)

    def unit(self, name: str) -> str:
        """Return what to add to the label of a column of dates."""
        dates = self.kinds.get(name) == DATE
        return f" ({self.options.time_unit} since {self.options.origin or '1970-01-01'})" * dates

    def column(self, name: str, cells: Cells) -> Decimals:
        """Return cells that have been checked as the variable's exact values."""
        if self.kinds.get(name) == DATE and self.options.time_unit:
            seconds = MILLISECONDS_IN[self.options.time_unit] // 1000
            return Decimals(cells.digits(), cells.exponents + (0 if seconds else 3), seconds or 1)
        return Decimals(cells.digits(), cells.exponents)

    def typed(self, name: str, text: str) -> Fraction:
        """Read a value of the variable `name` that was typed: a number with a decimal point, or a date."""
        cells = read_cells(Spans.of([text]), Notation("."), self._origin)
        if cells.kinds[0] == DATE == self.kinds.get(name):
            return self.column(name, cells).fractions()[0]
        if cells.kinds[0] == NUMBER:
            return Decimals(cells.digits(), cells.exponents).fractions()[0]
        if Notation(".").match(text):
            raise TableError(why_unreadable(text, Notation(".")))
        wanted = "a date such as 2024-01-31, or " * (self.kinds.get(name) == DATE) + "a number such as 12.5"
        raise TableError(f"{quoted(text)} is no value for {name}. Give {wanted}.")


def _counts(column: Sequence[str]) -> bool:
    return any(map(is_ambiguous, column)) and any(re.fullmatch(r"-?\d{3}", cell) for cell in column)


def joined(columns: Sequence[Decimals]) -> Decimals:
    """Put parts of one column end to end."""
    digits, exponents = zip(*((column.digits, column.exponents) for column in columns), strict=True)
    return Decimals(np.concatenate(digits), np.concatenate(exponents), columns[0].divisor)
