"""Tell rows of totals and means from data. A label alone is not enough: Total is also a firm, and Average an answer.

A row is left out only if it has a summary's label and the arithmetic holds in every used column. Totals may stand
anywhere. All else is looked for in the foot, which is left out whole, or is refused.
"""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fitproof.tables.account import RowAccount, RowFate
from fitproof.tables.foot import CandidateFoot, TableRow, refuse_means_of_sections
from fitproof.tables.options import quoted
from fitproof.tables.rows import ParsedRows
from fitproof.tables.spelling import is_value
from fitproof.tables.summary_labels import TOTALS, Statistic, SummaryLabel
from fitproof.tables.tally import ColumnTally

_LONGEST_FOOT = 14  # rows
_TAIL = 50  # rows in which the foot is looked for, and with which it is compared
_USES_OF_A_CATEGORY = 20  # a label that has been data so often is not checked again
_MOST_SECTIONS = 30  # that one subtotal may span
_STEPS_BEYOND_CHANCE = 10  # a sum this many times its rounding error is hardly matched by accident
_HALVING_ROWS = 4  # that show a serial dilution
_HALVING_TOLERANCE = 0.02  # of each half, for its rounding


class TotalError(Exception):
    """The row on `line` may be a total or data. If it is the first row, the data may begin on `next_line`."""

    def __init__(self, line: int, reason: str, next_line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line
        self.next_line = next_line


class SummarySifter:
    """Sifts a table's rows, grid by grid, and enters in the account what it leaves out or doubts.

    `all_is_data` tells whether the user has named the lines of data. It may have to read ahead, so it is asked late.
    """

    def __init__(self, used: Sequence[int], account: RowAccount, all_is_data: Callable[[], bool]) -> None:
        self._used = used
        self._account = account
        self._all_is_data = all_is_data
        self._tally = ColumnTally.empty(len(used))  # of the data in earlier grids
        self._sections: deque[ColumnTally] = deque(maxlen=_MOST_SECTIONS)  # the tally at each total that was left out
        self._uses: Counter[str] = Counter()  # of each label in rows that were kept
        self.left_out: dict[str, int] = {}  # for each label, the first line that was left out as a total
        self._failing: dict[str, int] = {}  # and the first whose values are no total
        self._first_row: TableRow | None = None
        self._last_total: SummaryLabel | None = None
        self._last_total_line = 0

    def sift(self, rows: ParsedRows, labels: dict[int, SummaryLabel], *, may_have_foot: bool) -> np.ndarray:
        """Mark the rows to leave out. `labels` has those that are labelled as a total or a mean."""
        lines = rows.grid.lines
        values = np.array(list(rows.floats.values()))
        if self._first_row is None and lines.size:
            self._first_row = TableRow.of(rows, 0)
        found = self._totals(rows, labels, values)
        self._account.add(RowFate.TOTAL, lines[found])
        if may_have_foot:
            kept = np.flatnonzero(~found)
            tail = [TableRow.of(rows, index) for index in kept[-_TAIL:].tolist()]
            for row in self._foot(tail, self._tally.plus(values[:, kept[:-_TAIL]])):
                self._account.add(_fate(row.label), lines[[row.index]])
                found[row.index] = True
        self._tally = self._tally.plus(values[:, ~found] if found.any() else values)
        if may_have_foot:
            self._refuse_total_on_top()
        doubted = [index for index, label in labels.items() if not label.everyday and not found[index]]
        self._account.add(RowFate.KEPT_DESPITE_LABEL, lines[sorted(doubted)])
        return found

    def _totals(self, rows: ParsedRows, labels: dict[int, SummaryLabel], values: np.ndarray) -> np.ndarray:
        """Mark the totals of all rows above, or of those since an earlier total."""
        found = np.zeros(len(rows.grid), bool)
        if not labels:
            return found
        steps = np.array([cells.steps() for cells in rows.cells.values()])
        tally = replace(self._tally, values=None)
        tallied = 0  # rows of this grid
        for index, label in sorted(labels.items()):
            if label.kind in TOTALS and self._uses[label.text] < _USES_OF_A_CATEGORY:
                tally = tally.plus(values[:, tallied:index])
                line = int(rows.grid.lines[index])
                found[index] = self._takes_as_total(line, label, tally, values[:, index], steps[:, index])
                tallied = index + 1 if found[index] else index
                self._refuse_mixed_uses(label.text)
            if not found[index]:
                self._uses[label.text] += 1
        return found

    def _takes_as_total(
        self, line: int, label: SummaryLabel, above: ColumnTally, values: np.ndarray, steps: np.ndarray
    ) -> bool:
        """Decide whether to leave out a row with the label of a total, and remember what it was."""
        sections = itertools.chain([above], map(above.since, reversed(self._sections)))
        summed = next((section for section in sections if section.bears_out(label.kind, values, steps)), None)
        if summed is None:
            if not np.isnan(values).all():
                self._failing.setdefault(label.text, line)
            return False
        if self._all_is_data():
            return False
        if label.partial:
            if summed.counts.max() > 1:
                raise TotalError(line, f"{quoted(label.text)} may be a name, but its row is also a total.")
            return False
        self._sections.append(above)
        self._last_total = label
        self._last_total_line = line
        self.left_out.setdefault(label.text, line)
        return True

    def _refuse_mixed_uses(self, text: str) -> None:
        """Refuse a label whose rows are totals only at times, as those of a group called Total are by chance."""
        if text in self.left_out and text in self._failing:
            reason = f"this row labelled {quoted(text)} is a total, but the one on line {self._failing[text]} is not."
            raise TotalError(self.left_out[text], reason)

    def _refuse_total_on_top(self) -> None:
        """Refuse a first row that is the total of all the others, as agencies print it."""
        first = self._first_row
        if first is None:
            return
        below = self._tally.since(ColumnTally.empty(len(self._used)).plus_rows([first.values]))
        if below.counts.min() < 2 or not below.bears_out(Statistic.TOTAL, first.values, first.steps):
            return
        if first.label and first.label.kind in (*TOTALS, Statistic.OVERALL):
            reason = f"the first row, labelled {quoted(first.label.text)}, is the total of the rows below."
            raise TotalError(first.line, reason, next_line=first.line + 1)
        # Under any other name, such as World, only the arithmetic speaks, and small numbers add up by chance.
        is_large = abs(first.values) > _STEPS_BEYOND_CHANCE * first.steps * np.sqrt(below.counts)
        if below.counts.min() < 3 or np.isnan(first.values).any() or not is_large.any():
            return
        if self._tally.values is not None and _starts_by_halving(self._tally.values):
            return
        name = next((cell for cell in first.cells if cell and not is_value(cell)), None)
        if name is not None:
            reason = f"the first row, {quoted(name)}, is the total of the rows below, but is not labelled as one."
            raise TotalError(first.line, reason, next_line=first.line + 1)
        self._account.add(RowFate.KEPT_DESPITE_SUM, np.array([first.line]))

    def _foot(self, tail: list[TableRow], before_tail: ColumnTally) -> list[TableRow]:
        """Return the rows of the foot, among the table's last ones."""
        refuse_means_of_sections(tail)
        tail = self._without_repeated_labels(tail)
        doubt = None
        for start in range(max(1, len(tail) - _LONGEST_FOOT), len(tail)):
            above = tail[:start]
            rows = tail[start:]
            if rows[0].line < self._last_total_line:
                continue
            foot = CandidateFoot(above, rows, before_tail.plus_rows([row.values for row in above]), self._used)
            if foot.is_summary(self._total_below(above[-1])):
                return rows
            doubt = doubt or foot.doubt()
            if len(rows) == 1 and foot.happens_to_be(Statistic.TOTAL):
                self._account.add(RowFate.KEPT_DESPITE_SUM, np.array([rows[0].line]))
        if doubt:
            raise doubt
        return []

    def _without_repeated_labels(self, tail: list[TableRow]) -> list[TableRow]:
        """Take away each label that several rows have, since it names a category."""
        uses = Counter(row.label.text for row in tail if row.label) | self._uses
        return [replace(row, label=None) if row.label and uses[row.label.text] > 1 else row for row in tail]

    def _total_below(self, row: TableRow) -> SummaryLabel | None:
        """Return the label of the last total that was left out, if it is a grand total and stood below this row."""
        total = self._last_total
        if total is not None and total.kind is Statistic.TOTAL and row.line < self._last_total_line:
            return total
        return None


def _starts_by_halving(values: np.ndarray) -> bool:
    """Tell whether a column halves from each of its first rows to the next, as in a serial dilution.

    The first value of such a series is nearly the sum of the rest, and yet is no total.
    """
    first_rows = values[:, :_HALVING_ROWS]
    halves = first_rows[:, :-1] / 2
    return bool((abs(first_rows[:, 1:] - halves) < _HALVING_TOLERANCE * abs(halves)).all(axis=1).any())


def _fate(label: SummaryLabel | None) -> RowFate:
    """Return what a row of the foot is left out as."""
    if label is not None and label.kind in TOTALS:
        return RowFate.TOTAL
    if label is not None and label.kind is Statistic.MEAN:
        return RowFate.MEAN
    return RowFate.SUMMARY
