"""tᵀ·M⁻¹·t at many points, where t holds the terms and M is the matrix of the normal equations.

It is the curve's variance for a scatter of 1 and, times a row's weight, that row's leverage. M⁻¹ is split exactly into
a sum of squares, of polynomials that are orthonormal over the data. About the data's centre those hardly cancel, so
one matrix product in floats gives 12 digits. Points where its error bound does not show that go on to slower methods.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..arithmetic.ratio import nearest, root
from ..formulas.double_double import U
from ..inputs.decimals import Decimals, Values
from ..lazy import lazy
from ..sums.integers import integers
from ..sums.ranges import extremes_of
from .binding import BoundPoints
from .horner import NamedPolynomial
from .one_pass import SAFE, TOLERANCE, UNTHREADED, CentredSquares, OnePass, about_centres
from .prediction import Evaluated, FittedCurve, combine

_FEW_ROWS = 64  # which integers evaluate sooner than M⁻¹ is split


class _SquareTerm(NamedTuple):
    """weight·polynomial²."""

    weight: Fraction
    polynomial: NamedPolynomial


class FormAndFitted(NamedTuple):
    """tᵀ·M⁻¹·t and the right side at the same points."""

    form: np.ndarray
    fitted: np.ndarray


class InverseForm:
    """tᵀ·M⁻¹·t for one fit."""

    def __init__(self, curve: FittedCurve) -> None:
        self._curve = curve
        self._extremes = curve.extremes
        solution = curve.solution
        self._unit = Fraction(solution.system.denominator, solution.swept.denominator)
        self._centred: CentredSquares | None = None

    @lazy
    def polynomial(self) -> NamedPolynomial:
        """The form with exact coefficients."""
        return combine([(self._unit, self._curve.inverse_form)])

    def at(self, points: BoundPoints) -> np.ndarray:
        """Return the values, flat, each right to 12 digits."""
        found = self._in_one_pass(points, with_fitted=False)
        return self._row_by_row(points) if found is None else found.form

    def with_fitted(self, points: BoundPoints) -> FormAndFitted:
        """Return the values, and those of the right side."""
        found = self._in_one_pass(points, with_fitted=True)
        return found or FormAndFitted(self._row_by_row(points), self._curve.polynomial_at(points, self._curve.right))

    def _row_by_row(self, points: BoundPoints) -> np.ndarray:
        """Evaluate with a bound on the error of each value."""
        return self._curve.polynomial_at(points, self.polynomial, self._by_squares)

    def _in_one_pass(self, points: BoundPoints, with_fitted: bool) -> FormAndFitted | None:
        """Evaluate on plain floats, if the squares are so well conditioned that one bound serves every point."""
        rows = math.prod(points.shape)
        columns = _plain_floats(points)
        used = {name for polynomial in (*self._curve.terms, self._curve.right) for m in polynomial for name in m}
        if rows <= _FEW_ROWS or columns is None or not used <= columns.keys() & self._extremes.keys():
            return None
        try:
            self._centred = self._centred or self._centred_squares({name: columns[name] for name in used})
        except ArithmeticError:
            return None
        with np.errstate(all="ignore"):
            one_pass = OnePass.if_sound(self._centred, self._curve.right if with_fitted else {})
            if one_pass is None:
                return None
            form, fitted, doubtful = one_pass.evaluate(columns, rows, with_fitted)
        if len(doubtful):
            rest = points.take(doubtful)
            if with_fitted:
                fitted[doubtful] = self._curve.polynomial_at(rest, self._curve.right)
            if not ((form[doubtful] > SAFE**-1) & (form[doubtful] < SAFE)).all():
                form[doubtful] = self._row_by_row(rest)
        return FormAndFitted(form, fitted)

    def _by_squares(self, columns: Mapping[str, Values], rows: int) -> Evaluated | None:
        """Evaluate the sum of squares in floats, unless anything comes near the ends of float64."""
        if rows <= _FEW_ROWS:
            return None
        try:
            with np.errstate(all="raise"):
                self._centred = self._centred or self._centred_squares(columns)
                centres, monomials, coefficients = self._centred
                differences = {name: _less(column, centres[name]) for name, column in columns.items()}
                products = _products(monomials, differences, rows)
        except ArithmeticError:
            return None
        # A difference has been rounded at most three times, each product once more, and each coefficient twice.
        roundings = 4 * max(map(len, monomials)) + len(monomials) + 2
        error_of_product = np.linalg.norm(coefficients, axis=0) * (2 * roundings * U / TOLERANCE)
        values, errors = np.empty(rows), np.empty(rows)
        step = max(1, UNTHREADED // coefficients.size)
        for start in range(0, rows, step):
            part = slice(start, start + step)
            roots = coefficients @ products[:, part]
            np.einsum("ij,ij->j", roots, roots, out=values[part])
            np.einsum("i,ij->j", error_of_product, np.abs(products[:, part]), out=errors[part])
        certain = (errors * errors <= values) & (values > SAFE**-2) & (values < SAFE**2)
        return Evaluated(values, np.flatnonzero(~certain))

    def _centred_squares(self, columns: Mapping[str, Values]) -> CentredSquares:
        """Write the squares about the middle of each column: of the data if that is known, or else of this block."""
        centres: dict[str, int | float] = {}
        for name, column in columns.items():
            centres[name] = _centre(*(self._extremes.get(name) or extremes_of(column)))
        squares = []
        for weight, polynomial in self._squares():
            polynomial = about_centres(polynomial, centres)
            squares.append({monomial: _scaled(value, weight) for monomial, value in polynomial.items() if value})
        monomials = sorted({monomial for square in squares for monomial in square})
        if not monomials or not columns.keys() >= {name for monomial in monomials for name in monomial}:
            raise ZeroDivisionError("The constraints leave the curve no freedom.")
        coefficients = np.array([[square.get(monomial, 0.0) for monomial in monomials] for square in squares])
        return CentredSquares(centres, monomials, coefficients)

    def _squares(self) -> Iterator[_SquareTerm]:
        """Complete the square in one term after another. Under constraints, some pivots are 0 with their whole row."""
        terms = self._curve.terms
        matrix = [[self._unit * entry for entry in row] for row in self._curve.solution.inverse]
        for k, pivot_row in enumerate(matrix):
            pivot = pivot_row[k]
            if not pivot:
                continue
            yield _SquareTerm(1 / pivot, combine(zip(pivot_row[k:], terms[k:], strict=True)))
            for i in range(k + 1, len(matrix)):
                multiple = pivot_row[i] / pivot
                for j in range(i, len(matrix)):
                    matrix[i][j] -= multiple * pivot_row[j]


def _centre(low: float, high: float) -> int | float:
    """Return a number near the middle of a range. A whole one keeps integers short, and 0 needs no shift at all."""
    middle = low / 2 + high / 2
    if abs(middle) < high / 16 - low / 16:
        return 0
    return round(middle) if high - low > 16 else middle


def _plain_floats(points: BoundPoints) -> dict[str, np.ndarray] | None:
    """Return the columns, if each is float64 with no mask."""
    columns = {}
    for name, (values, masked, _, _) in points.table.items():
        if masked is not None or not isinstance(values, np.ndarray) or values.dtype != np.float64:
            return None
        columns[name] = values
    return columns


def _scaled(coefficient: Fraction, weight: Fraction) -> float:
    """Return coefficient·√weight."""
    size = root(*(coefficient * coefficient * weight).as_integer_ratio())
    if not 1 / SAFE < size < SAFE:
        raise OverflowError("A coefficient is too near the ends of float64.")
    return size if coefficient > 0 else -size


def _less(column: Values, centre: int | float) -> np.ndarray:
    """Return column − centre. The difference is taken before anything is rounded."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "fi":
        if column.dtype.kind == "f" or max(map(abs, extremes_of(column))) < 2**53:
            return column - float(centre)
        if isinstance(centre, int) and max(abs(centre), *map(abs, extremes_of(column))) < 2**62:
            return (column - centre).astype(float)
    if isinstance(column, Decimals):
        whole, divisor = column.integers()
        exponent = 0
    else:
        whole, exponent, divisor = integers(column)
    unit_top, unit_bottom = (Fraction(2) ** exponent / divisor).as_integer_ratio()
    top, bottom = centre.as_integer_ratio()
    tops = np.array(whole, dtype=object) * (unit_top * bottom) - top * unit_bottom
    return tops.astype(float) / np.float64(nearest(unit_bottom * bottom, 1))


def _products(monomials: Sequence[tuple[str, ...]], columns: Mapping[str, np.ndarray], rows: int) -> np.ndarray:
    """Return a row of values for each monomial."""
    products = np.empty((len(monomials), rows))
    for row, monomial in zip(products, monomials, strict=True):
        row[:] = math.prod((columns[name] for name in monomial[1:]), start=columns[monomial[0]]) if monomial else 1
    return products
