"""Tell rows of totals and means from data. A label alone is not enough: Total is also a firm, and Max a name."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fitproof.tables.grid import Grid, Spans
from fitproof.tables.options import TableError, quoted

SUM, MEAN, OTHER = "a total", "a mean", "a summary"
_WORDS = {
    SUM: "total totals totale totaal totalt subtotal sub-total grand overall sum sums summe summa suma somme soma "
    "gesamt gesamtsumme insgesamt zwischensumme razem итого всего Σ ∑ 合計 総計 小計 計 合计 总计 小计 합계",
    MEAN: "mean means average averages avg mittelwert durchschnitt moyenne media média promedio "
    "среднее 平均 平均値 평균",
    OTHER: "median min minimum max maximum count n sd std stdev stddev standard variance sem 標準偏差",
}
_KINDS = {word.casefold(): kind for kind, words in _WORDS.items() for word in words.split()}
_MOST_COLUMNS = 8
_MOST_CHECKS = 1000  # in one block; a label that comes more often names a category
_LONGEST_FOOT = 12
_SLOTS = 65521

Labels = dict[int, tuple[str, str]]  # for some rows, the kind and the text of the label
Verdict = tuple[int, bool, str]


def _slots(matrix: np.ndarray) -> np.ndarray:
    """Hash the first three bytes of each row, blind to ASCII letter case."""
    return (matrix.view("<u4")[:, 0] & np.uint32(0xDFDFDF)) % np.uint32(_SLOTS)


_LIKELY = np.zeros(_SLOTS, bool)
_FORMS = (form for word in _KINDS for form in (word, word.title(), word.upper(), f"**{word}"))
_LIKELY[_slots(Spans.of(_FORMS).matrix(8))] = True


def _label(cell: str) -> str | None:
    """Return what a cell such as `Total:`, `East Total` or `Std. dev.` says that its row is."""
    words = re.findall(r"[\w∑-]+", cell.casefold())
    return (SUM if words[-1] == "total" else _KINDS.get(words[0])) if 0 < len(words) <= 4 else None


def labelled(grid: Grid, columns: list[int]) -> Labels:
    """Return the kind and the label of each row that has one in these columns. Only likely cells are decoded."""
    found: Labels = {}
    for column in dict.fromkeys(columns[-1:] + columns[:_MOST_COLUMNS][::-1]):
        spans = grid.column(column)
        tails = Spans(spans.data, np.maximum(spans.ends - len("total"), spans.starts), spans.ends)
        rows = np.flatnonzero(_LIKELY[_slots(spans.matrix(8))] | _LIKELY[_slots(tails.matrix(8))])
        cells = spans[rows].tolist()
        kinds = {cell: (kind, cell.decode()) for cell in set(cells) if (kind := _label(cell.decode()))}
        found |= {row: kinds[cell] for row, cell in zip(rows.tolist(), cells, strict=True) if cell in kinds}
    return found


class Summaries:
    """Running sums of the numeric columns, against which labelled rows are checked. Floats will do for that."""

    def __init__(self, name: str, columns: int) -> None:
        self.name = name
        # Sums and counts of each column: of all data so far, and since the last row that was left out.
        self.running = np.zeros((2, 2, columns))
        self.kept: set[str] = set()

    def sift(self, grid: Grid, labels: Labels, values: np.ndarray, steps: np.ndarray, last: bool) -> Iterator[Verdict]:
        """Yield each doubtful row, whether it is to be left out, and what to say about it.

        `values` has a row for each column, with NaN for a gap; `steps` has the unit of each value's last digit.
        """
        uses = Counter(text for _, text in labels.values()) + Counter(self.kept)
        end = foot = len(grid)
        while last and foot - 1 in labels and uses[labels[foot - 1][1]] == 1 and end - foot < _LONGEST_FOOT:
            foot -= 1

        def bears_out(row: int, enough: Callable[[np.ndarray], Any]) -> bool:
            kind, text = labels[row]
            gappy = row == done and text not in self.kept and np.isnan(values[:, row]).any()
            return kind != OTHER and (gappy or enough(self._fits(kind, values[:, row], steps[:, row])))

        # Within the table, every column must bear the label out. At its foot one is enough, for all rows from there.
        rows = sorted(row for row, (kind, _) in labels.items() if kind != OTHER or row >= foot)
        done = 0
        for row in rows:
            kind, text = labels[row]
            if len(rows) <= _MOST_CHECKS or row >= foot:
                self._add(values[:, done:row])
                done = row
                if row < foot and bears_out(row, np.all):
                    yield _left_out(row, kind)
                    self.running[1], done = 0, row + 1
                    continue
                if row >= foot and any(bears_out(other, np.any) for other in range(row, end)):
                    yield from (_left_out(other, labels[other][0]) for other in range(row, end))
                    return
            if kind != OTHER and foot <= row == end - 1:
                raise TableError(
                    f"{self.name}, line {grid.lines[row]}: the last row is labelled {quoted(text)}, but is not {kind} "
                    "of the rows above. Delete it, or if it is data, move it up or change its label."
                )
            self.kept.add(text)
            yield row, False, f"kept {{}} as data, despite the label of {kind}."
        if not last:
            self._add(values[:, done:])
        elif done < end and end - 1 not in labels:
            yield from self._unlabelled(grid, values, steps, done)

    def _unlabelled(self, grid: Grid, values: np.ndarray, steps: np.ndarray, done: int) -> Iterator[Verdict]:
        """Judge the last two rows, with no label. A blank where the row above has a name gives a total or mean away."""

        def kind_of(row: int) -> str | None:
            if self.running[0, 1].min() < 3 or not values[:, row].any():
                return None
            return next((kind for kind in (SUM, MEAN) if self._fits(kind, values[:, row], steps[:, row]).all()), None)

        end = len(grid)
        for foot in range(max(done, end - 2), end):
            self._add(values[:, done:foot])
            done, above = foot, grid.row(max(foot - 1, 0))
            kinds = {row: kind for row in range(foot, end) if (kind := kind_of(row))}
            blank = [row for row in kinds if any(a and not b for a, b in zip(above, grid.row(row), strict=False))]
            if len(blank) == end - foot:
                yield from (_left_out(row, kind) for row, kind in kinds.items())
                return
        if kinds.get(end - 1) == SUM:
            yield end - 1, False, "kept {} as data, though it is the sum of the rows above."

    def _add(self, values: np.ndarray) -> None:
        present = ~np.isnan(values)
        self.running += [np.where(present, values, 0).sum(axis=1), present.sum(axis=1)]

    def _fits(self, kind: str, values: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Say for each column whether the row holds its sum or mean, but for the rounding of what is shown."""
        sums, counts = self.running[:, 0], self.running[:, 1]
        expected = sums if kind == SUM else sums / counts
        slack = steps * np.where((steps < 1) & (kind == SUM), np.sqrt(counts), 0.5) + 1e-9 * abs(expected)
        return ((abs(values - expected) <= slack) & (counts > (kind == MEAN))).any(axis=0)


def _left_out(row: int, kind: str) -> Verdict:
    return row, True, f"left out {{}}, as {kind}."
