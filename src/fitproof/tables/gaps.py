"""Marks for a missing value: those that the user names, and well-known numbers that nobody has named."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fitproof.tables.cells import MISSING, NUMBER, ParsedCells, read_cells
from fitproof.tables.grid import CellGrid
from fitproof.tables.spans import CellSpans
from fitproof.tables.spelling import NumberNotation, marks

_NINES = [99.9, 99.99, 99.999, 999, 999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 9999.999]
_NINES += [99999, 99999.9, 999999, 9999999]
_NEGATIVE = [9.99, 9.999, 99, 888, 7777, 8888, 999.25, 32767, 32768, 1e30, 1e34, 3.4028235e38, 2**31]
_NEGATIVE += [6999, 7999, 99999999, 666666666, 999999999, 1e20, 9.9e37]
_POSITIVE = [32767, 65535, 9.96921e36, 9.9e37, 9.91e37, 3.4028235e38]
# As float32, so that the -99.98999786 of a file that has been through single precision is -99.99.
_WELL_KNOWN = np.sort(np.array([*_NINES, *_POSITIVE, *(-mark for mark in _NINES + _NEGATIVE)], np.float32))
_ENOUGH_TO_SHOW_A_SIGN = 10


class NamedMarks:
    """The marks that the user has named. One that is a number stands for every spelling of that number."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._numbers: list[Fraction] = []
        for text in filter(marks, texts):
            cell = read_cells(CellSpans.of([text]), NumberNotation(marks(text)[0]))
            if cell.kinds[0] == NUMBER:
                self._numbers.append(int(cell.digits()[0]) * Fraction(10) ** int(cell.exponents[0]))

    def apply(self, spans: CellSpans, cells: ParsedCells) -> None:
        """Turn the cells that hold a mark into missing ones."""
        for text in self.texts:
            cells.kinds[spans.equal_to(text.encode(errors="replace"))] = MISSING
        if not self._numbers:
            return
        found = cells.digits()
        exponents = np.unique(cells.exponents).tolist()
        for number in self._numbers:
            for exponent in exponents:
                scaled = number / Fraction(10) ** exponent
                if scaled.denominator == 1:
                    same = (cells.kinds == NUMBER) & (cells.exponents == exponent) & (found == scaled.numerator)
                    cells.kinds[same] = MISSING


@dataclass(frozen=True)
class SuspectCell:
    """The first cell of a column that holds some well-known mark."""

    line: int
    text: str


class GapWatcher:
    """Watches a column for well-known marks, and for the range of its other values."""

    def __init__(self) -> None:
        self.lowest = np.inf
        self.highest = -np.inf
        self._others = 0  # values that are no well-known mark
        self._found: dict[float, SuspectCell] = {}

    def watch(self, values: np.ndarray, grid: CellGrid, column: int) -> None:
        """Take in the values, as floats, of one column of a grid."""
        with np.errstate(over="ignore", under="ignore"):
            single = values.astype(np.float32)
        lowest, highest = single.min(initial=np.inf), single.max(initial=-np.inf)
        known = np.isin(single, _WELL_KNOWN[~((lowest > _WELL_KNOWN) | (highest < _WELL_KNOWN))])  # few are quicker
        if known.any():
            rows = np.flatnonzero(known)
            found, first_places = np.unique(single[rows], return_index=True)
            for mark, row in zip(found.tolist(), rows[first_places].tolist(), strict=True):
                self._found.setdefault(mark, SuspectCell(int(grid.lines[row]), grid.row(row)[column]))
            values = values[~known]
        self.lowest = values.min(initial=self.lowest)
        self.highest = values.max(initial=self.highest)
        self._others += len(values)

    def far_outside(self) -> SuspectCell | None:
        """Return the first mark that lies far outside the rest of the column."""
        far = [suspect for mark, suspect in self._found.items() if self._is_far(mark)]
        return min(far, key=lambda suspect: suspect.line, default=None)

    def _is_far(self, mark: float) -> bool:
        """Say whether a mark lies far outside the other values."""
        if not self._others:
            return mark < 0
        if mark < 0 <= self.lowest and self._others >= _ENOUGH_TO_SHOW_A_SIGN:  # rainfall, say
            return True
        distance = max(self.lowest - mark, mark - self.highest)
        spread = self.highest - self.lowest
        # 999 is a price more often than -999 is a balance, so it must lie further out.
        least_distance = spread if mark < 0 else 3 * spread
        return bool(distance > abs(mark) / 2 and distance > least_distance)
