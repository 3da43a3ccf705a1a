"""Read a column of cells as exact decimals, without floats and without a Python loop over its rows.

A cell's *shape* is its text with every digit set to 0. However long a column is, it has few shapes: `-00.000`,
`0.000e+00`, `0000-00-00`. So the grammar runs once for each shape, and says where the digits stand. NumPy then adds
them up for all cells of that shape.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fitproof.tables.spans import WIDEST, CellSpans, equal_runs
from fitproof.tables.spelling import (
    LARGEST_EXPONENT,
    MONTHS,
    MOST_DIGITS,
    NumberNotation,
    is_missing,
    match_date,
    plain,
)

# The kinds of cell, as codes in an array of bytes.
NUMBER = 0
DATE = 1
MISSING = 2
UNREADABLE = 3

FIRST_SHORT_YEAR = 69  # a year of two digits is of the 1900s from here on
_FIRST_DOUBTFUL_YEAR = 50  # programs differ on the century from here up to that
_USUAL_WIDTH = 40  # bytes
_INT64_DIGITS = 18  # so many always fit
_PLACE_VALUES = 10 ** np.arange(_INT64_DIGITS - 1, -1, -1, dtype=np.int64)
_LARGEST_FLOAT_POWER = 300
_FLOAT_POWERS = 10.0 ** np.arange(-_LARGEST_FLOAT_POWER, _LARGEST_FLOAT_POWER + 1)


@dataclass
class ParsedCells:
    """Each cell's kind, and its value `(high * 10**18 + low) * 10**exponents`: seconds, for a date.

    Two parts keep the 19 digits that `np.savetxt` writes out of Python's slow integers.
    """

    kinds: np.ndarray
    high: np.ndarray
    low: np.ndarray
    exponents: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "ParsedCells":
        return ParsedCells(self.kinds[rows], self.high[rows], self.low[rows], self.exponents[rows])

    def __setitem__(self, rows: np.ndarray, part: "ParsedCells") -> None:
        self.high = self.high.astype(np.result_type(self.high, part.high), copy=False)
        self.kinds[rows] = part.kinds
        self.high[rows] = part.high
        self.low[rows] = part.low
        self.exponents[rows] = part.exponents

    def valued(self) -> np.ndarray:
        """Mark the cells that hold a number or a date."""
        return (self.kinds == NUMBER) | (self.kinds == DATE)

    def wide(self) -> np.ndarray:
        """Mark the cells whose digits may not fit an int64."""
        return abs(self.high) >= 2**63 // 10**_INT64_DIGITS

    def digits(self) -> np.ndarray:
        """Return each cell's digits as one integer."""
        if not self.high.any():
            return self.low
        return self.high.astype(object if self.wide().any() else np.int64) * 10**_INT64_DIGITS + self.low

    def steps(self) -> np.ndarray:
        """Return the unit of each cell's last digit, as a float."""
        return _FLOAT_POWERS.take(self.exponents + _LARGEST_FLOAT_POWER, mode="clip")

    def floats(self) -> np.ndarray:
        """Return each cell's value, roughly, with NaN where it has none."""
        digits = np.where(self.valued(), self.low, np.nan)
        with np.errstate(all="ignore"):
            if self.high.any():
                digits += np.clip(self.high, -1e250, 1e250).astype(float) * 10.0**_INT64_DIGITS
            return digits * self.steps()


@dataclass(frozen=True)
class _SameShape:
    """The `rows` whose cells have one shape. `digits` has a row for each, with the value of each byte's digit or 0."""

    shape: str
    rows: np.ndarray
    digits: np.ndarray


def read_cells(
    spans: CellSpans, notation: NumberNotation, origin: int = 0, form: re.Pattern[str] | None = None
) -> ParsedCells:
    """Read numbers, missing values, and dates from `origin` seconds after 1970. Anything else is marked unreadable.

    `form` is how this column writes its dates, where a cell alone does not show it.
    """
    size = len(spans.starts)
    high, low, exponents = np.zeros((3, size), np.int64)
    cells = ParsedCells(np.full(size, UNREADABLE, np.int8), high, low, exponents)
    full_width = []
    for alike in _by_shape(spans):
        shape = plain(alike.shape)
        if not alike.shape.isascii() and re.search("[０-９]", alike.shape):
            full_width.append(alike.rows)
        elif form and (match := form.fullmatch(shape)):
            cells[alike.rows] = _dates(_MatchedDigits(match, alike), origin)
        elif match := notation.match(shape):
            cells[alike.rows] = _numbers(_MatchedDigits(match, alike))
        elif match := match_date(shape):
            cells[alike.rows] = _dates(_MatchedDigits(match, alike), origin)
        elif is_missing(shape):
            cells.kinds[alike.rows] = MISSING
    if full_width:
        rows = np.concatenate(full_width)
        in_ascii = CellSpans.of(plain(cell.decode()) for cell in spans[rows].tolist())
        cells[rows] = read_cells(in_ascii, notation, origin, form)
    return cells


def _by_shape(spans: CellSpans) -> Iterator[_SameShape]:
    """Sort cells by their shapes. Long ones go apart, so that they do not widen the matrix of all."""
    lengths = spans.lengths()
    usual = lengths <= _USUAL_WIDTH
    for selected in (usual, ~usual & (lengths <= WIDEST)):
        rows = np.flatnonzero(selected)
        if not rows.size:
            continue
        part = spans if selected.all() else spans[rows]
        shapes = part.matrix(part.lengths().max(initial=1))
        digits = shapes - np.uint8(ord("0"))
        digits *= digits < 10  # clears every byte that is no digit
        shapes -= digits
        runs = equal_runs(shapes)
        for start, end in pairwise(runs.bounds.tolist()):
            run = runs.order[start:end]
            shape = shapes[run[0]].tobytes().rstrip(b"\0").decode()
            yield _SameShape(shape, rows[run], digits.take(run, axis=0))


@dataclass(frozen=True)
class _MatchedDigits:
    """The groups of a match on a shape, as numbers for all the cells of that shape."""

    match: re.Match[str]
    cells: _SameShape

    def text(self, group: str) -> str:
        """Return what a group has matched, which is nothing if the pattern lacks it."""
        if group not in self.match.re.groupindex:
            return ""
        return self.match[group] or ""

    def places(self, group: str) -> list[int]:
        """Return the offsets, in bytes, of a group's digits."""
        if not self.text(group):
            return []
        shape = self.cells.shape
        places = [place for place in range(*self.match.span(group)) if shape[place] == "0"]
        return places if shape.isascii() else [len(shape[:place].encode()) for place in places]

    def integers(self, group: str, *, negative: bool = False) -> np.ndarray:
        """Return the integers that a group spells."""
        return self.integers_at(self.places(group), negative=negative)

    def integers_at(self, places: list[int], *, negative: bool) -> np.ndarray:
        """Return the integers whose digits stand in `places`."""
        if not places:
            return np.zeros(len(self.cells.rows), np.int64)
        if len(places) > _INT64_DIGITS:
            high = self.integers_at(places[:-_INT64_DIGITS], negative=negative)
            low = self.integers_at(places[-_INT64_DIGITS:], negative=negative)
            return high.astype(object) * 10**_INT64_DIGITS + low
        place_values = _PLACE_VALUES[-len(places) :]
        return np.einsum("i,ij->j", -place_values if negative else place_values, self.cells.digits.T[places])


def _numbers(fields: _MatchedDigits) -> ParsedCells:
    """Read the cells of a shape that is a number's."""
    places = fields.places("whole") + fields.places("fraction")
    power = fields.integers("power", negative=fields.text("power_sign") == "-")
    valid = (abs(power) <= LARGEST_EXPONENT) & (len(places) <= MOST_DIGITS)
    if fields.text("group"):
        valid &= fields.cells.digits[:, places[0]] > 0  # 0,730 is never 730
    negative = fields.text("sign") == "-"
    return ParsedCells(
        kinds=np.where(valid, np.int8(NUMBER), np.int8(UNREADABLE)),
        high=fields.integers_at(places[:-_INT64_DIGITS], negative=negative),
        low=fields.integers_at(places[-_INT64_DIGITS:], negative=negative),
        exponents=np.where(valid, power, 0) - len(fields.text("fraction")),
    )


def _dates(fields: _MatchedDigits, origin: int) -> ParsedCells:
    """Read the cells of a shape that is a date's, as seconds from `origin`."""
    days, day_exists = _days_since_1970(fields)
    time, time_exists = _seconds_since_midnight(fields)
    seconds = days * 86_400 + time - origin
    decimals = len(fields.text("fraction"))
    high_unit = 10 ** (_INT64_DIGITS - decimals)
    high = np.sign(seconds) * (abs(seconds) // high_unit)
    low = (seconds - high * high_unit) * 10**decimals + fields.integers("fraction")
    return ParsedCells(np.where(day_exists & time_exists, DATE, UNREADABLE), high, low, np.full(len(low), -decimals))


def _days_since_1970(fields: _MatchedDigits) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's day, and whether that day exists. A month stands for its first day."""
    year = fields.integers("year")
    month = fields.integers("month")
    if fields.text("name"):
        month += MONTHS.index(fields.text("name")[:3].lower()) + 1
    day = fields.integers("day") if fields.text("day") else np.ones_like(year)
    exists = (month >= 1) & (month <= 12) & (day >= 1)
    if len(fields.text("year")) == 2:
        exists &= (year < _FIRST_DOUBTFUL_YEAR) | (year >= FIRST_SHORT_YEAR)
        year += np.where(year < FIRST_SHORT_YEAR, 2000, 1900)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    month_start = months.astype("datetime64[D]").astype(np.int64)
    next_month_start = (months + np.timedelta64(1, "M")).astype("datetime64[D]").astype(np.int64)
    return month_start + day - 1, exists & (day <= next_month_start - month_start)


def _seconds_since_midnight(fields: _MatchedDigits) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's time of day in UTC, and whether that time exists."""
    hour = fields.integers("hour")
    minute = fields.integers("minute")
    second = fields.integers("second")
    zone_hour = fields.integers("zone_hour")
    zone_minute = fields.integers("zone_minute")
    exists = (hour < 24) & (minute < 60) & (second < 60) & (zone_hour < 24) & (zone_minute < 60)
    half_of_day = fields.text("half").lower()
    if half_of_day:
        exists &= (hour >= 1) & (hour <= 12)
        hour = hour % 12 + (12 if half_of_day == "p" else 0)
    offset = zone_hour * 60 + zone_minute
    if fields.text("zone") == "-":
        offset = -offset
    return (hour * 60 + minute - offset) * 60 + second, exists
