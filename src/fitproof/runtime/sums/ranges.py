"""The least and the greatest value of each predictor, which are noted while the sums are taken."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..inputs.decimals import Decimals, Values
from ..inputs.reading import floats
from .totals import Totals

Extremes: TypeAlias = tuple[float, float]  # the least and the greatest value, each rounded to the nearest float

NO_VALUES: Extremes = (math.inf, -math.inf)
_MOST_COPIED = 2**16  # values; `argmin` first copies an array that is strided or read-only


class Reduced(NamedTuple):
    """All that is kept of some rows."""

    totals: Totals
    extremes: Sequence[Extremes]  # of each variable of the right side

    def plus(self, other: "Reduced") -> "Reduced":
        """Return the same for these rows and some others."""
        return Reduced(self.totals.plus(other.totals), widest(self.extremes, other.extremes))


def extremes_of(values: Values) -> Extremes:
    """Return the extremes of some finite values."""
    if len(values) == 0:
        return NO_VALUES
    if isinstance(values, Decimals) or values.dtype.kind == "O":
        values = floats(_candidates(values))
    if len(values) > _MOST_COPIED:
        return float(values.min()), float(values.max())
    return float(values.item(values.argmin())), float(values.item(values.argmax()))  # quicker than min and max


def widest(first: Sequence[Extremes], second: Sequence[Extremes]) -> list[Extremes]:
    """Return each variable's extremes over two sets of rows."""
    pairs = zip(first, second, strict=True)
    return [(min(low, other_low), max(high, other_high)) for (low, high), (other_low, other_high) in pairs]


def _candidates(values: Values) -> Values:
    """Return a few of some exact numbers, among which are their extremes. Rounding them all would be slow."""
    if not isinstance(values, Decimals):
        return values[np.array([values.argmin(), values.argmax()])]
    if len(values) < 1000:
        return values
    steps = values.exponents.astype(np.intp) - int(values.exponents.min())
    rows = []
    for step in np.flatnonzero(np.bincount(steps)):  # numbers with one exponent are in the order of their digits
        alike = np.flatnonzero(steps == step)
        digits = values.digits[alike]
        rows += [alike[digits.argmin()], alike[digits.argmax()]]
    return values[np.array(rows)]
