"""A polynomial with exact coefficients at many points, by four methods. Each value has its own error bound."""

import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..annotations import Floats
from ..arithmetic.ratio import nearest, remainder
from ..formulas.double_double import NO_LOW, TINY, Estimate, U, two_product, two_sum
from ..inputs.decimals import Values
from ..lazy import lazy
from ..sums.integers import ExactPolynomial
from .factoring import HIGHEST_DEGREE, FactoredPolynomial

NamedPolynomial = dict[tuple[str, ...], Fraction]  # {("x", "x"): 3} is 3*x**2; the names of a monomial are sorted


class _Nested(NamedTuple):
    """Horner's form: the constant `high + low`, plus each branch times its column."""

    high: np.float64
    low: np.float64
    branches: dict[str, "_Nested"]
    roundings: int  # the most that any one term goes through
    degree: int


class CentredPoints:
    """Columns of floats or integers, each less a centre if it lies far from 0. The differences are exact.

    Attributes:
        centres: The centre of each column that has one.
        highs: The nearest floats to the differences.
        lows: What those leave over, for integers that are too long for a float.
    """

    def __init__(self, columns: Mapping[str, np.ndarray]) -> None:
        self.centres: dict[str, Fraction] = {}
        self.highs: dict[str, Floats] = {}
        self.lows: dict[str, Floats] = {}
        for name, column in columns.items():
            whole = column.dtype.kind == "i"
            column = column.astype(np.int64 if whole else np.float64, copy=False)
            least, most = column.min().item(), column.max().item()
            centre = 0
            within_a_factor_of_two = (least > 0 and most <= 2 * least) or (most < 0 and 2 * most <= least)
            if within_a_factor_of_two:  # so that differences are exact, by Sterbenz's lemma
                centre = least + (most - least) // 2 if whole else least + (most - least) / 2
                self.centres[name] = Fraction(centre)
                column = column - centre
            if whole and max(most - centre, centre - least) > 2**53:
                self.highs[name], self.lows[name] = two_sum((column >> 32) * 2.0**32, (column & 0xFFFFFFFF) * 1.0)
            else:
                self.highs[name] = column.astype(np.float64, copy=False)


class Horner:
    """One polynomial. The methods in floats return None if anything overflows or underflows."""

    def __init__(self, polynomial: NamedPolynomial) -> None:
        self.polynomial = polynomial
        # The forms that were last used, each after the centres that it is written about.
        self._nested: tuple[Mapping[str, Fraction], _Nested] | None = None
        self._factored: tuple[float, FactoredPolynomial | None] | None = None

    @lazy
    def only_column(self) -> str | None:
        """The one column that it holds, unless it holds several or is constant.

        A column whose coefficient is 0 counts, since the value is undefined where that column is.
        """
        columns = {column for monomial in self.polynomial for column in monomial}
        varies = any(coefficient for monomial, coefficient in self.polynomial.items() if monomial)
        return columns.pop() if varies and len(columns) == 1 else None

    def factored(self, centre: float) -> FactoredPolynomial | None:
        """Return a polynomial in one column as a product of factors."""
        last = self._factored
        if last is None or last[0] != centre:
            by_power = {len(monomial): coefficient for monomial, coefficient in self.polynomial.items() if coefficient}
            coefficients = [by_power.get(power, Fraction(0)) for power in range(max(by_power), -1, -1)]
            try:
                last = centre, FactoredPolynomial(coefficients, centre) if max(by_power) <= HIGHEST_DEGREE else None
            except (ArithmeticError, ValueError):
                last = centre, None
            self._factored = last
        return last[1]

    def in_floats(self, points: CentredPoints) -> Estimate | None:
        """Horner's rule. Each rounding changes a term by U of itself at most."""
        try:
            with np.errstate(all="raise"):
                form = self._form(points.centres)
                value = _plain(form, points.highs)
                size = _size(form, points.highs)
        except ArithmeticError:
            return None
        roundings = form.roundings + form.degree if points.lows else form.roundings
        size *= roundings * U
        return Estimate(value, NO_LOW, size)

    def compensated(self, points: CentredPoints) -> Estimate | None:
        """Horner's rule, with what each rounding loses carried along: as good as twice the precision."""
        try:
            with np.errstate(all="raise"):
                form = self._form(points.centres)
                high, low = two_sum(*_compensated(form, points))
                size = _size(form, points.highs)
        except ArithmeticError:
            return None
        return Estimate(high, low, (2 * (form.roundings + form.degree) * U) ** 2 * size)

    def exactly(self, columns: Mapping[str, Values], rows: int) -> tuple[list[int], int]:
        """Return integers, and their denominator."""
        return self._exact.at(columns, rows)

    @lazy
    def _exact(self) -> ExactPolynomial[str]:
        return ExactPolynomial(self.polynomial)

    def rounded(self, columns: Mapping[str, Values], rows: int) -> Estimate:
        """The exact values, rounded to two floats each."""
        tops, bottom = self.exactly(columns, rows)
        highs = np.array([nearest(top, bottom) for top in tops])
        lows = np.array([remainder(top, bottom) for top in tops])
        return Estimate(highs, lows, U * abs(lows) + np.array([TINY if top else 0.0 for top in tops]))

    def _form(self, centres: Mapping[str, Fraction]) -> _Nested:
        """Return Horner's form about these centres."""
        last = self._nested
        if last is None or last[0] != centres:
            polynomial = self.polynomial
            for name, centre in centres.items():
                polynomial = _about(polynomial, name, centre)
            last = self._nested = centres, _nested(polynomial)
        return last[1]


def _about(polynomial: NamedPolynomial, column: str, centre: Fraction) -> NamedPolynomial:
    """Rewrite a polynomial in powers of (column − centre)."""
    result: NamedPolynomial = defaultdict(Fraction)
    for monomial, coefficient in polynomial.items():
        power = monomial.count(column)
        rest = tuple(other for other in monomial if other != column)
        for k in range(power + 1):
            share = coefficient * math.comb(power, k) * centre ** (power - k) if k < power else coefficient
            result[tuple(sorted(rest + (column,) * k))] += share
    return result


def _nested(polynomial: NamedPolynomial) -> _Nested:
    """Bring a polynomial into Horner's form."""
    groups: dict[str, NamedPolynomial] = defaultdict(dict)
    for monomial, coefficient in polynomial.items():
        if monomial and coefficient:
            groups[monomial[0]][monomial[1:]] = coefficient
    branches = {column: _nested(group) for column, group in groups.items()}
    top, bottom = polynomial.get((), Fraction(0)).as_integer_ratio()
    if top and not 1e-280 < abs(nearest(top, bottom)) < 1e280:
        raise OverflowError("A coefficient is too near the ends of float64.")
    roundings = max((branch.roundings for branch in branches.values()), default=0) + 1 + len(branches)
    degree = max((branch.degree + 1 for branch in branches.values()), default=0)
    return _Nested(np.float64(nearest(top, bottom)), np.float64(remainder(top, bottom)), branches, roundings, degree)


def _plain(form: _Nested, columns: Mapping[str, Floats]) -> Floats:
    """Evaluate by Horner's rule."""
    total: Floats = form.high
    for column, branch in form.branches.items():
        term = _plain(branch, columns) * columns[column]
        term += total
        total = term
    return total


def _size(form: _Nested, columns: Mapping[str, Floats]) -> Floats:
    """Return the sum of the terms' absolute values."""
    total: Floats = abs(form.high)
    for column, branch in form.branches.items():
        term = np.abs(columns[column])
        term *= _size(branch, columns)
        term += total
        total = term
    return total


def _compensated(form: _Nested, points: CentredPoints) -> tuple[Floats, Floats]:
    """Return the value by Horner's rule, and nearly all that its roundings lost."""
    total: Floats = form.high
    error: Floats = form.low
    for column, branch in form.branches.items():
        x = points.highs[column]
        if not branch.branches and (branch.high, branch.low) == (1, 0):  # as for the y of a residual
            term, term_error = x, points.lows.get(column, 0.0)
        else:
            high, low = _compensated(branch, points)
            term, term_error = two_product(high, x)
            term_error += low * x
            if column in points.lows:
                term_error += high * points.lows[column]
        total, lost = two_sum(total, term)
        error = lost + term_error + error
    return total, error
