"""Find the rows and cells in a block of text, as arrays of offsets: no Python object is made for a cell."""

import copy
import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fitproof.tables.separators import Separator
from fitproof.tables.spans import CellSpans

_LONGEST_QUOTE = 1 << 20  # bytes; a quote that stays open for longer is text
_NEWLINE = ord("\n")
_QUOTE = ord('"')
_SPACE = ord(" ")


class _Quoting(NamedTuple):
    """The `offsets` at which quoting starts and stops in turn, and that of a quote left open (else the length)."""

    offsets: np.ndarray
    unclosed: int


class CellGrid:
    """The rows of a block of whole lines, of which the first is `line`.

    `starts` and `ends` have the offsets of every cell. For each row, `first` and `last` have the indexes of its outer
    cells, `lines` its line, and `folded` whether quotes carry it over a line break.

    With `more` text to come, a row whose quotes are still open at the end is not taken, but left in `rest`.
    """

    def __init__(self, data: bytes, separator: Separator, line: int = 1, *, more: bool = False) -> None:
        self.data = data
        self.separator = separator
        self.bytes = np.frombuffer(data, np.uint8)
        self.blank = (self.bytes == _SPACE) | (self.bytes == ord("\t"))
        newline = self.bytes == _NEWLINE

        ends = np.flatnonzero(newline | self._separators(newline))
        quoting = self._quoting()
        if quoting.offsets.size:
            quotes_before = np.searchsorted(quoting.offsets, ends)
            ends = ends[quotes_before & 1 == 0]
        last = np.flatnonzero(newline[ends])
        if more and ends[last[0]] < quoting.unclosed and len(data) - quoting.unclosed < _LONGEST_QUOTE:
            last = last[ends[last] < quoting.unclosed]
        self.starts = np.concatenate([[0], ends[:-1] + 1])
        self.ends = ends
        self.first = np.concatenate([[0], last[:-1] + 1])
        self.last = last

        taken = int(ends[last[-1]]) + 1
        self.rest = data[taken:]
        self.next_line = line + int(np.count_nonzero(newline[:taken]))
        if self.next_line - line == len(last):
            self.lines = np.arange(line, self.next_line)
            self.folded = np.zeros(len(last), bool)
        else:
            self.lines = line + np.searchsorted(np.flatnonzero(newline), self.starts[self.first])
            self.folded = np.diff(self.lines, append=self.next_line) > 1

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: np.ndarray | slice) -> "CellGrid":
        part = copy.copy(self)
        part.first = self.first[rows]
        part.last = self.last[rows]
        part.lines = self.lines[rows]
        part.folded = self.folded[rows]
        return part

    def only(self, marked: np.ndarray) -> "CellGrid":
        """Return the marked rows. As a rule those are all, and nothing is copied."""
        return self if marked.all() else self[marked]

    def without_last(self, count: int) -> "CellGrid":
        """Return the rows that hold anything, but for the last `count` of them, whose text goes into `rest`."""
        filled = self.only(self.filled_from(0))
        cut = max(len(filled) - count, 0)
        part = filled[:cut]
        if len(filled):
            part.rest = self.data[self.starts[filled.first[cut]] :]
            part.next_line = int(filled.lines[cut])
        return part

    def text(self, row: int) -> str:
        """Return one row as it is written."""
        return self.data[self.starts[self.first[row]] : self.ends[self.last[row]]].decode()

    def row(self, row: int) -> list[str]:
        """Return the texts of one row."""
        cells = slice(self.first[row], self.last[row] + 1)
        texts = [unquoted(cell) for cell in CellSpans(self.data, self.starts[cells], self.ends[cells]).tolist()]
        if self.separator.aligned and not texts[-1]:
            texts.pop()
        return texts

    def column(self, index: int) -> CellSpans:
        """Return one cell of each row, less blanks and enclosing quotes. It is empty where the row is too short."""
        wanted = self.first + index
        cells = np.minimum(wanted, self.last)
        ends = self.ends[cells]
        spans = self._trimmed(np.where(cells == wanted, self.starts[cells], ends), ends)
        if b'"' not in self.data:
            return spans
        enclosed = (self.bytes[spans.starts] == _QUOTE) & (self.bytes[spans.ends - 1] == _QUOTE) & (spans.lengths() > 1)
        return self._trimmed(spans.starts + enclosed, spans.ends - enclosed)

    def filled_from(self, index: int) -> np.ndarray:
        """Say for each row whether the cell `index`, or a later one, holds anything."""
        filled = self.first + index <= self.last
        if filled.any():
            starts = self.starts[np.minimum(self.first + index, self.last)]
            empty = self.blank | (self.bytes == _QUOTE)
            if self.separator is not Separator.NOTHING:
                empty |= self.bytes == ord(self.separator.value[0])
            filled &= _skip(starts, empty) < self.ends[self.last]
        return filled

    def short_of(self, width: int) -> np.ndarray:
        """Say for each row whether it has fewer than `width` cells."""
        if self.separator.aligned:
            return ~self.filled_from(width - 1)
        return self._cell_counts() < width

    def maybe_split(self, index: int, fewest: int) -> np.ndarray:
        """Mark the rows in which a comma may have cut a number in two, at or before the cell `index`.

        Such a row has more than `fewest` cells, has a whole number before digits, and pushes digits past `index`.
        """
        longer = self._cell_counts() > fewest
        if self.separator is not Separator.COMMA or not longer.any():
            return np.zeros(len(self), bool)
        digit = (self.bytes >= ord("0")) & (self.bytes <= ord("9"))
        columns = [self.column(column) for column in range(index + 2)]
        cut = np.zeros(len(self), bool)
        for left, right in pairwise(columns):
            signed = (self.bytes[left.starts] == ord("-")) & (left.lengths() > 0)
            left_is_whole = (_skip(left.starts + signed, digit) == left.ends) & digit[left.ends - 1]
            digits_follow = (right.starts == left.ends + 1) & digit[right.starts]
            cut |= left_is_whole & digits_follow
        pushed = columns[-1]
        return longer & cut & digit[pushed.ends - 1] & (pushed.lengths() > 0)

    def _cell_counts(self) -> np.ndarray:
        """Return the number of cells in each row."""
        return self.last - self.first + 1

    def _separators(self, newline: np.ndarray) -> np.ndarray:
        """Mark the bytes at which a cell ends within its line, quotes aside."""
        if self.separator.aligned:  # the first blank of each run, except at the start of a line
            found = self.blank & ~np.roll(self.blank | newline, 1)
            if self.separator is Separator.WIDE_BLANKS:
                found &= np.roll(self.blank, -1) | (self.bytes != _SPACE)
            return found
        found = self.bytes == ord(self.separator.value)
        if self.separator is Separator.BAR:  # Markdown escapes a bar within a cell
            found &= np.roll(self.bytes, 1) != ord("\\")
        return found

    def _quoting(self) -> _Quoting:
        """Find the quotes that count, which are those around a whole cell: the one in `5" pipe` is text."""
        if b'"' not in self.data:
            return _Quoting(np.empty(0, np.int64), len(self.data))
        edges = "\n \t" if self.separator.aligned else "\n" + self.separator.value
        quotes = np.flatnonzero(self.bytes == _QUOTE)
        if self._all_enclose_cells(quotes, edges):
            return _Quoting(quotes, len(self.data))

        padding = "" if self.separator.aligned else " *+"
        edges = re.escape(edges)
        quoted_cell = f'(?<![^{edges}]){padding}"[^"]*+(?:""[^"]*+)*+(?:"{padding}(?=[{edges}])|\\Z)'
        cells = list(re.finditer(quoted_cell.encode(), self.data))
        unclosed = len(self.data)
        if cells and cells[-1].end() == len(self.data):
            unclosed = cells.pop().start()
        offsets = [offset for cell in cells for offset in (cell.start(), cell.end() - 1)]
        return _Quoting(np.array(offsets, np.int64), unclosed)

    def _all_enclose_cells(self, quotes: np.ndarray, edges: str) -> bool:
        """Say whether the quotes open and close in turn at the `edges` of cells, as a program writes them."""
        if len(quotes) % 2:
            return False
        edge = np.zeros(256, bool)
        edge[list(edges.encode() + b'"')] = True
        before = self.bytes[quotes[::2] - 1]
        two_before = self.bytes.take(quotes[::2] - 2, mode="wrap")
        after = self.bytes[quotes[1::2] + 1]
        opens = edge[before] | ((before == _SPACE) & edge[two_before])
        return bool(opens.all() and edge[after].all())

    def _trimmed(self, starts: np.ndarray, ends: np.ndarray) -> CellSpans:
        """Return these cells without the blanks at either end."""
        starts = np.minimum(_skip(starts, self.blank), ends)
        if self.blank[ends - 1].any():
            size = len(self.blank)
            from_the_end = _skip(np.minimum(size - ends, size - 1), self.blank[::-1])
            ends = np.maximum(size - from_the_end, starts)
        return CellSpans(self.data, starts, ends)


def _skip(offsets: np.ndarray, skipped: np.ndarray) -> np.ndarray:
    """Move each offset on to the first byte that is not `skipped`."""
    moving = np.flatnonzero(skipped[offsets])
    if moving.size:  # one step is mostly enough, as past a quote or the blank after a comma
        offsets = offsets.copy()
        offsets[moving] += 1
        moving = moving[skipped.take(offsets[moving], mode="clip") & (offsets[moving] < len(skipped))]
    if moving.size:
        stops = np.append(np.flatnonzero(skipped[:-1] & ~skipped[1:]) + 1, len(skipped))
        offsets[moving] = stops[np.searchsorted(stops, offsets[moving], side="right")]
    return offsets


def unquoted(cell: bytes) -> str:
    """Return the text that a cell stands for."""
    text = cell.decode().strip()
    if len(text) > 1 and text.startswith('"') and text.endswith('"'):
        return text[1:-1].replace('""', '"').strip()
    return text
