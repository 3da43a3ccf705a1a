"""Keep account of the rows that are left out or doubted, so that none is dropped in silence."""

from collections import Counter, defaultdict
from enum import Enum

import numpy as np

_LINES_LISTED = 5
_LINES_KEPT = 1000  # for a report


class RowFate(Enum):
    """What has become of a row, with the note that says so."""

    COMMENT = "left out {rows}, as a comment."
    RULE = "left out {rows}, as a rule."
    REPEATED_HEADER = "left out {rows}, as a repeat of the header."
    TEXT_BELOW = "left out {rows}, as text below the table."
    TOTAL = "left out {rows}, as a total."
    MEAN = "left out {rows}, as a mean."
    SUMMARY = "left out {rows}, as a summary."
    MISSING_VALUE = "left out {rows} with a missing value."
    KEPT_DESPITE_LABEL = "kept {rows} as data, despite the label of a total or a mean."
    KEPT_DESPITE_SUM = "kept {rows} as data, though it is the sum of the other rows."
    KEPT_SHORT = "kept {rows} with fewer than {width} cells, taking the last ones as empty."
    FOLDED = "quotes run over a line break in {rows}, which joins two lines."


class RowAccount:
    """How many rows met each fate, and the first few of their lines, in a table of `width` columns."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._counts: Counter[RowFate] = Counter()
        self._first_lines: defaultdict[RowFate, list[int]] = defaultdict(list)

    def add(self, fate: RowFate, lines: np.ndarray) -> None:
        """Record some lines."""
        if lines.size:
            self._counts[fate] += lines.size
            listed = self._first_lines[fate]
            listed += lines[: _LINES_KEPT - len(listed)].tolist()

    def lines(self) -> dict[RowFate, tuple[int, list[int]]]:
        """Return the number of rows with each fate, and the first thousand of their lines."""
        return {fate: (count, self._first_lines[fate]) for fate, count in self._counts.items()}

    def notes(self) -> list[str]:
        """Return a sentence for each fate."""
        notes = []
        for fate, count in self._counts.items():
            lines = ", ".join(map(str, self._first_lines[fate][:_LINES_LISTED]))
            if count > _LINES_LISTED:
                lines += ", ..."
            rows = f"1 row (line {lines})" if count == 1 else f"{count:,} rows (lines {lines})"
            notes.append(fate.value.format(rows=rows, width=self._width))
        return notes
