"""A column of exact decimal numbers, held in arrays."""

from fractions import Fraction
from typing import TypeAlias

import numpy as np

from ..arithmetic.ratio import nearest

ROUNDED_DIGITS = 16  # a decimal fraction this long is taken to be a float that was printed

_POWERS = np.array([float(10**k) for k in range(23)])  # all exact

_ROUGH_RANGE = 100  # powers of ten, which are far from the ends of float64
_ROUGH_POWERS = 10.0 ** np.arange(-_ROUGH_RANGE, _ROUGH_RANGE + 1)

RowIndex: TypeAlias = slice | np.ndarray | tuple[np.ndarray, ...]  # picks some rows of a column


class Decimals:
    """The numbers `digits * 10**exponents / divisor`. Solvers take it as a column, and never round it.

    `digits` holds int64, uint64 or Python integers. A divisor keeps a change of unit exact, as from seconds to days.
    """

    def __init__(self, digits: np.ndarray, exponents: np.ndarray, divisor: int = 1) -> None:
        self.digits = digits
        self.exponents = exponents
        self.divisor = divisor

    def __len__(self) -> int:
        return len(self.digits)

    def __getitem__(self, rows: RowIndex) -> "Decimals":
        return Decimals(self.digits[rows], self.exponents[rows], self.divisor)

    @property
    def shape(self) -> tuple[int, ...]:
        """As for an array."""
        return self.digits.shape

    def floats(self) -> np.ndarray:
        """Return the nearest float64 to each number."""
        # One operation on two exact floats rounds once; the rest goes through Python's integers.
        easy = (self.digits < 2**53) & (self.digits > -(2**53)) & (np.abs(self.exponents) < len(_POWERS))
        if self.divisor > 1:  # its product with the power of ten must be exact too
            easy &= (self.exponents <= 0) & (self.exponents >= len(str(self.divisor)) - 15)
        digits = np.where(easy, self.digits, 0).astype(float)
        powers = _POWERS[np.where(easy, np.abs(self.exponents), 0)]
        values = np.where(self.exponents <= 0, digits / (powers * self.divisor), digits * powers)
        hard = zip(self.digits[~easy].tolist(), self.exponents[~easy].tolist(), strict=True)
        values[~easy] = [nearest(d * 10 ** max(e, 0), self.divisor * 10 ** max(-e, 0)) for d, e in hard]
        return values

    def rough_floats(self) -> np.ndarray:
        """Return each number to within a few roundings. For long numbers that is much quicker than `floats`."""
        if not -_ROUGH_RANGE <= self.exponents.min(initial=0) <= self.exponents.max(initial=0) <= _ROUGH_RANGE:
            return self.floats()
        try:
            digits = self.digits.astype(float)
        except OverflowError:
            return self.floats()
        with np.errstate(over="ignore"):
            return digits * (_ROUGH_POWERS / self.divisor).take(self.exponents.astype(np.intp) + _ROUGH_RANGE)

    def fractions(self) -> list[Fraction]:
        """Return each number exactly."""
        whole, scale = self.integers()
        return [Fraction(value, scale) for value in whole]

    def integers(self) -> tuple[list[int], int]:
        """Return integers, and the number to divide them by."""
        steps, powers, scale = self.alignment()
        return (self.digits.astype(object) * powers[steps]).tolist(), scale

    def short_integers(self) -> tuple[np.ndarray, int] | None:
        """Return the same in int64, or None if they may not fit."""
        steps, powers, scale = self.alignment()
        if self.digits.dtype.kind != "i" or powers[-1] >= 2**63:
            return None
        multipliers = powers.astype(np.int64)[steps]
        if np.abs(self.digits * multipliers.astype(float)).max(initial=0) > 0.99 * 2**63:
            return None
        return self.digits * multipliers, scale

    def alignment(self) -> tuple[np.ndarray, np.ndarray, int]:
        """Return steps, powers and a scale such that the numbers are `digits * powers[steps] / scale`."""
        low = int(self.exponents.min(initial=0))
        steps = self.exponents.astype(np.intp) - low
        powers = np.array([10**k for k in range(int(steps.max(initial=0)) + 1)], dtype=object)
        return steps, powers, self.divisor * 10**-low

    def rounded(self) -> np.ndarray:
        """Tell of each number whether it has a fraction and so many digits that it is probably a printed float."""
        limit = 10 ** (ROUNDED_DIGITS - 1)
        found = np.zeros(len(self), bool)
        rest, rows = self, np.arange(len(self))
        while True:  # strip one digit at a time, since zeros at the end do not count
            long = ((rest.digits >= limit) | (rest.digits <= -limit)) & (rest.exponents < 0)
            if not long.any():
                return found
            rest, rows = rest[long], rows[long]
            found[rows[rest.digits % 10 != 0]] = True
            rest = Decimals(rest.digits // 10, rest.exponents + 1)


Values: TypeAlias = np.ndarray | Decimals  # a column as the runtime holds it
