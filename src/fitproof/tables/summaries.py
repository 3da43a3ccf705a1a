"""Tell rows of totals and means from data. A label alone is not enough: Total is also a firm, and Max a name."""

import re
from collections.abc import Iterator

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
_SLOTS = 65521


def _slots(matrix: np.ndarray) -> np.ndarray:
    """Hash the first three bytes of each row, blind to ASCII letter case."""
    return (matrix.view("<u4")[:, 0] & np.uint32(0xDFDFDF)) % np.uint32(_SLOTS)


_LIKELY = np.zeros(_SLOTS, bool)
_FORMS = (form for word in _KINDS for form in (word, word.title(), word.upper(), f"**{word}"))
_LIKELY[_slots(Spans.of(_FORMS).matrix(8))] = True


def _label(cell: str) -> str | None:
    """Return what a cell such as `Total:` or `Std. dev.` says that its row is."""
    words = re.findall(r"[\w∑-]+", cell.casefold())
    return _KINDS.get(words[0]) if 0 < len(words) <= 3 else None


def labelled(grid: Grid, columns: list[int]) -> dict[int, tuple[str, str]]:
    """Return the kind and the label of each row that has one in these columns. Only likely cells are decoded."""
    found: dict[int, tuple[str, str]] = {}
    for column in dict.fromkeys(columns[-1:] + columns[:_MOST_COLUMNS][::-1]):
        spans = grid.column(column)
        rows = np.flatnonzero(_LIKELY[_slots(spans.matrix(8))])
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

    def sift(
        self, grid: Grid, labels: dict[int, tuple[str, str]], values: np.ndarray, steps: np.ndarray, last: bool
    ) -> Iterator[tuple[int, bool, str]]:
        """Yield each doubtful row, whether it is to be left out, and what it is.

        `values` has a row for each column, with NaN for a gap; `steps` has the unit of each value's last digit.
        """
        end = foot = len(grid)
        while last and foot - 1 in labels:
            foot -= 1
        rows = sorted(row for row, (kind, _) in labels.items() if kind != OTHER or row >= foot)
        done, dropped = 0, -2
        for row in rows:
            kind, text = labels[row]
            if len(rows) <= _MOST_CHECKS:
                self._add(values[:, done:row])
                done = row
                fits = self._fits(kind, values[:, row], steps[:, row])
                borne_out = fits.any() if row >= foot and text not in self.kept else fits.all()
                if borne_out or np.isnan(values[:, row]).any() or (dropped == row - 1 and row >= foot):
                    yield row, True, kind
                    self.running[1], done, dropped = 0, row + 1, row
                    continue
            if kind != OTHER and row == end - 1 and last and text not in self.kept:
                raise TableError(
                    f"{self.name}, line {grid.lines[row]}: the last row is labelled {quoted(text)}, but is not {kind} "
                    "of the rows above. Delete it, or if it is data, move it up or change its label."
                )
            self.kept.add(text)
            yield row, False, f"labelled like {kind}"
        if last and done < end and end - 1 not in labels:
            self._add(values[:, done:-1])
            if (
                self.running[0, 1].min() >= 3
                and values[:, -1].any()
                and self._fits(SUM, values[:, -1], steps[:, -1]).all()
            ):
                bare = end > 1 and any(a and not b for a, b in zip(grid.row(end - 2), grid.row(end - 1), strict=False))
                yield end - 1, bare, SUM if bare else "the sum of the rows above"
        else:
            self._add(values[:, done:])

    def _add(self, values: np.ndarray) -> None:
        present = ~np.isnan(values)
        self.running += [np.where(present, values, 0).sum(axis=1), present.sum(axis=1)]

    def _fits(self, kind: str, values: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Say for each column whether the row holds its sum or mean, but for the rounding of what is shown."""
        sums, counts = self.running[:, 0], self.running[:, 1]
        expected = sums if kind == SUM else sums / counts if kind == MEAN else sums * np.nan
        slack = steps * np.where((steps < 1) & (kind == SUM), np.sqrt(counts), 0.5) + 1e-9 * abs(expected)
        return ((abs(values - expected) <= slack) & (counts > (kind == MEAN))).any(axis=0)
