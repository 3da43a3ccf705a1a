"""Read a column of cells as exact decimals, without floats and without a Python loop over its rows.

A cell's *shape* is its text with every digit set to 0. However long a column is, it has few shapes: `-00.000`,
`0.000e+00`, `0000-00-00`. So the grammar runs once for each shape, and says where the digits stand. NumPy then adds
them up for all cells of that shape.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fitproof.tables.grid import Spans
from fitproof.tables.spelling import LARGEST_EXPONENT, MONTHS, MOST_DIGITS, Notation, is_missing, match_date, plain

NUMBER, DATE, MISSING, UNREADABLE = range(4)

_USUAL_WIDTH, _WIDEST = 40, 4096
_LIMB = 18  # so many digits always fit an int64
_POWERS = 10 ** np.arange(_LIMB - 1, -1, -1, dtype=np.int64)
_STEPS = 10.0 ** np.arange(-300, 301)
_MIXERS = np.uint64(0x9E3779B97F4A7C15) ** np.arange(1, _WIDEST // 8 + 1, dtype=np.uint64)


@dataclass
class Cells:
    """Each cell's kind, and its value `digits * 10**exponents`: seconds for a date."""

    kinds: np.ndarray
    digits: np.ndarray
    exponents: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Cells":
        return Cells(self.kinds[rows], self.digits[rows], self.exponents[rows])

    def steps(self) -> np.ndarray:
        """Return the unit of each cell's last digit, as a float."""
        return _STEPS.take(self.exponents + len(_STEPS) // 2, mode="clip")

    def roughly(self) -> np.ndarray:
        """Return each cell's digits as a float, with NaN where it has no value."""
        try:
            return np.where(self.kinds < MISSING, self.digits.astype(float), np.nan)
        except OverflowError:
            return np.where(self.kinds < MISSING, np.clip(self.digits, -1e300, 1e300).astype(float), np.nan)

    def put(self, rows: np.ndarray, kinds: np.ndarray, digits: np.ndarray, exponents: np.ndarray | int) -> None:
        """Set some cells."""
        if digits.dtype == object and self.digits.dtype != object:
            self.digits = self.digits.astype(object)
        self.kinds[rows], self.digits[rows], self.exponents[rows] = kinds, digits, exponents


def read_cells(spans: Spans, notation: Notation, origin: int = 0) -> Cells:
    """Read numbers, missing values, and dates from `origin` seconds after 1970. Anything else is marked unreadable."""
    size = len(spans.starts)
    cells = Cells(np.full(size, UNREADABLE, np.int8), np.zeros(size, np.int64), np.zeros(size, np.int64))
    wide_digits = []
    for shape, rows, values in _shapes(spans):
        if not shape.isascii() and re.search("[０-９]", shape):
            wide_digits.append(rows)
        elif match := notation.match(plain(shape)):
            cells.put(rows, *_numbers(_Fields(match, shape, values)))
        elif match := match_date(plain(shape)):
            cells.put(rows, *_dates(_Fields(match, shape, values), origin))
        elif is_missing(shape):
            cells.kinds[rows] = MISSING
    if wide_digits:
        rows = np.concatenate(wide_digits)
        again = read_cells(Spans.of(plain(cell.decode()) for cell in spans[rows].tolist()), notation, origin)
        cells.put(rows, again.kinds, again.digits, again.exponents)
    return cells


def _shapes(spans: Spans) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield each shape, the rows that have it, and the values of their digits, in a matrix with a column a byte."""
    lengths = spans.ends - spans.starts
    for rows in map(np.flatnonzero, (lengths <= _USUAL_WIDTH, (lengths > _USUAL_WIDTH) & (lengths <= _WIDEST))):
        if not rows.size:
            continue
        shapes = spans[rows].matrix(8 * math.ceil(lengths[rows].max(initial=1) / 8))
        values = shapes - np.uint8(ord("0"))
        values *= values < 10
        shapes -= values
        words = shapes.view(np.uint64)
        # A hash brings equal shapes together. It cannot mix them up: the cuts compare the shapes themselves.
        order = np.argsort((words ^ words >> np.uint64(29)) @ _MIXERS[: words.shape[1]])
        words, values, rows = words.take(order, axis=0), values.take(order, axis=0), rows[order]
        cuts = (np.unique(np.flatnonzero(words[1:] != words[:-1]) // words.shape[1]) + 1).tolist()
        for start, end in zip([0, *cuts], [*cuts, len(rows)], strict=True):
            yield words[start].tobytes().rstrip(b"\0").decode(), rows[start:end], values[start:end]


@dataclass(frozen=True)
class _Fields:
    """The groups of a match on a shape, as numbers for all the cells of that shape."""

    match: re.Match[str]
    shape: str
    values: np.ndarray

    def text(self, group: str) -> str:
        return (group in self.match.re.groupindex and self.match[group]) or ""

    def places(self, *groups: str) -> list[int]:
        found = [i for group in groups if self.text(group) for i in range(*self.match.span(group))]
        found = [i for i in found if self.shape[i] == "0"]
        return found if self.shape.isascii() else [len(self.shape[:i].encode()) for i in found]

    def integers(self, *groups: str, sign: str = "") -> np.ndarray:
        places = self.places(*groups)
        limbs = [places[max(end - _LIMB, 0) : end] for end in range(len(places), 0, -_LIMB)] or [[]]
        powers = -_POWERS if self.text(sign) == "-" else _POWERS
        total, *lower = (powers[_LIMB - len(limb) :] @ self.values.T[limb] for limb in reversed(limbs))
        for limb in lower:
            total = _scaled(total, 10**_LIMB, limb)
        return total


def _scaled(high: np.ndarray, factor: int, low: np.ndarray) -> np.ndarray:
    """Return high*factor + low for |low| < factor, as Python's integers where an int64 may not hold it."""
    total, wide = high * factor + low, np.flatnonzero(abs(high) >= 2**63 // factor)
    if wide.size and total.dtype != object:
        total = total.astype(object)
        total[wide] = high[wide].astype(object) * factor + low[wide]
    return total


def _numbers(fields: _Fields) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    places = fields.places("whole", "fraction")
    power = fields.integers("power", sign="power_sign")
    good = (abs(power) <= LARGEST_EXPONENT) & (len(places) <= MOST_DIGITS)
    if fields.text("group"):
        good &= fields.values[:, places[0]] > 0  # 0,730 is never 730
    digits, exponents = fields.integers("whole", "fraction", sign="sign"), power * good - len(fields.text("fraction"))
    return np.where(good, NUMBER, UNREADABLE), digits, exponents


def _dates(fields: _Fields, origin: int) -> tuple[np.ndarray, np.ndarray, int]:
    year, month, day, hour, minute, second, zone_hour, zone_minute = (
        fields.integers(group)
        for group in ("year", "month", "day", "hour", "minute", "second", "zone_hour", "zone_minute")
    )
    if name := fields.text("name"):
        month += MONTHS.index(name[:3].lower()) + 1
    day += not fields.text("day")
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    first, following = (start.astype("M8[D]").astype(np.int64) for start in (months, months + np.timedelta64(1, "M")))
    good = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    good &= (hour < 24) & (minute < 60) & (second < 60) & (zone_hour < 24) & (zone_minute < 60)
    zone = (zone_hour * 60 + zone_minute) * (-1 if fields.text("zone") == "-" else 1)
    seconds = (((first + day - 1) * 24 + hour) * 60 + minute - zone) * 60 + second - origin
    places = len(fields.text("fraction"))
    return np.where(good, DATE, UNREADABLE), _scaled(seconds, 10**places, fields.integers("fraction")), -places
