"""Sums and polynomials row by row, in Python's own integers."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import repeat
from math import floor
from operator import mul
from typing import Generic, TypeVar

from ..inputs.decimals import Decimals, Values
from .totals import ProductPlan, Totals

ColumnKey = TypeVar("ColumnKey", int, str)  # a column's number, or its name


def integers(column: Values) -> tuple[list[int], int, int]:
    """Return a block of finite values as integers, an exponent of 2 and a divisor."""
    if isinstance(column, Decimals):
        whole, divisor = column.integers()
        return whole, 0, divisor
    values = column.tolist()
    kind = column.dtype.kind
    if kind == "i":
        return values, 0, 1
    if kind == "f":
        smallest = min(filter(None, map(abs, values)), default=0)
        exponent = math.frexp(smallest)[1] - 53  # of its last bit, so every value is a whole multiple
        try:
            scale_up = math.ldexp(1, -exponent).__mul__
            return list(map(floor, map(scale_up, values))), exponent, 1
        except OverflowError:  # they span more than a float can
            pass
    ratios = [value.as_integer_ratio() for value in values]
    divisor = math.lcm(*{bottom for _, bottom in ratios})
    return [top * (divisor // bottom) for top, bottom in ratios], 0, divisor


def row_values(
    plan: ProductPlan, columns: Sequence[Values]
) -> tuple[Iterator[Iterable[int]], Sequence[int], Sequence[int]]:
    """Return each monomial's integer value on every row, and the exponents and divisors for `ProductPlan.totals`."""
    wholes, exponents, divisors = zip(*map(integers, columns), strict=True)
    ones = [1] * len(wholes[0])
    nodes = plan.spread(wholes, ones, _products)
    values = (nodes[left] if right == 0 else map(mul, nodes[left], nodes[right]) for left, right in plan.pairs)
    return values, exponents, divisors


def _products(left: list[int], right: list[int]) -> list[int]:
    return list(map(mul, left, right))


def integer_sums(plan: ProductPlan, columns: Sequence[Values]) -> Totals | None:
    """Sum a block row by row, which is quickest for a few rows. Return None if a value is not finite."""
    try:
        values, exponents, divisors = row_values(plan, columns)
    except (OverflowError, ValueError):
        return None
    return plan.totals(map(sum, values), exponents, divisors)


class ExactPolynomial(Generic[ColumnKey]):
    """A polynomial with rational coefficients, made ready to be evaluated in integers."""

    def __init__(self, polynomial: Mapping[tuple[ColumnKey, ...], Fraction]) -> None:
        self._used: list[ColumnKey] = sorted({column for monomial in polynomial for column in monomial})
        monomials: list[tuple[int, ...]] = [tuple(map(self._used.index, names)) for names in polynomial if names]
        self._plan = ProductPlan([(), *monomials], len(self._used))  # a plan starts with the count
        coefficients = [polynomial.get((), 0), *(value for monomial, value in polynomial.items() if monomial)]
        self._bottom = math.lcm(*(coefficient.denominator for coefficient in coefficients))
        self._tops = [int(coefficient * self._bottom) for coefficient in coefficients]

    def at(self, columns: Mapping[ColumnKey, Values], rows: int) -> tuple[list[int], int]:
        """Return an integer for each row, and their denominator."""
        if not self._used:
            return [self._tops[0]] * rows, self._bottom
        values, exponents, divisors = row_values(self._plan, [columns[column] for column in self._used])
        multiples, scale = self._plan.totals(self._tops, exponents, divisors)
        terms = [map(mul, value, repeat(multiple)) for value, multiple in zip(values, multiples, strict=True)]
        return list(map(sum, zip(*terms, strict=True))), scale * self._bottom
