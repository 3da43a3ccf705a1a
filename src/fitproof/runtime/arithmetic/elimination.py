"""The runtime's linear algebra. `sweep` runs unchanged on integers, arrays of integers and balls."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import chain
from typing import Generic

import numpy as np

from .operands import Inexact, Matrix, N, Vector

_LARGE = 7  # from this size on the integers grow so long that FLINT's, where it is installed, are much quicker


class Swept(Generic[N]):
    """What is left of a symmetric matrix [[M, v], [vᵀ, s]] once its unknowns are eliminated.

    Attributes:
        matrix: [[−M⁻¹, M⁻¹v], [(M⁻¹v)ᵀ, s − vᵀM⁻¹v]], times the denominator.
        denominator: On integers, the determinant of M.
        pivots: M is positive definite exactly when all are positive. If one is not, the rest means nothing.
    """

    def __init__(self, matrix: Matrix[N], denominator: N | int, pivots: Vector[N]) -> None:
        self.matrix = matrix
        self.denominator = denominator
        self.pivots = pivots

    @property
    def minimizer(self) -> Vector[N]:
        """(M⁻¹v, −1), times the denominator: where the quadratic form is least."""
        return [*self.matrix[-1][:-1], -self.denominator]

    @property
    def minimum(self) -> N | int:
        """s − vᵀM⁻¹v, times the denominator: the least value of the quadratic form."""
        return self.matrix[-1][-1]


def sweep(matrix: Matrix[N], invert: bool = False) -> Swept[N]:
    """Eliminate the unknowns of a symmetric matrix.

    Without `invert`, which takes five times as long, only the last row of the result is filled in. Each other row
    then holds, right of the diagonal, what stood beside its pivot: on integers, that pivot times a column of L in
    M = L·D·Lᵀ.
    """
    if len(matrix) < _LARGE or not {int, np.ndarray}.issuperset(map(type, chain.from_iterable(matrix))):
        return _eliminate(matrix, invert)
    try:
        from flint import fmpz
    except ImportError:
        return _eliminate(matrix, invert)
    swept = _eliminate([_converted(fmpz, row) for row in matrix], invert)
    (denominator,) = _converted(int, [swept.denominator])
    return Swept([_converted(int, row) for row in swept.matrix], denominator, _converted(int, swept.pivots))


def _eliminate(matrix: Matrix[N], invert: bool) -> Swept[N]:
    """Do the work of `sweep`.

    On integers every division is exact (Bareiss), so no fraction arises. Balls divide by the pivot instead, since
    the cross products would widen them at each step.
    """
    a = [list(row) for row in matrix]
    size = len(a)
    denominator: N | int = 1
    pivots: Vector[N] = []
    denominators: Vector[N] = []  # after each step
    for k in range(size - 1):
        column = list(a[k])
        pivot = column[k]
        pivots.append(pivot)
        row = [*column[:k], -denominator, *column[k + 1 :]]
        if isinstance(pivot, Inexact):
            reciprocal = 1 // column[k]
            row = [entry * reciprocal for entry in row]
            pivot = 1
        for i in range(0 if invert else k + 1, size):
            if i == k:
                continue
            for j in range(i, size):
                if j != k:
                    a[i][j] = a[j][i] = (pivot * a[i][j] - column[i] * row[j]) // denominator
            a[i][k] = row[i]
        a[k] = row
        denominator = _safe_divisor(pivot)
        denominators.append(denominator)
    if not invert:  # back substitution
        for k in reversed(range(size - 1)):
            known = dot(a[k][k + 1 : -1], a[-1][k + 1 : -1])
            a[-1][k] = (denominator * a[k][-1] - known) // denominators[k]
    return Swept(a, denominator, pivots)


def _safe_divisor(pivot: N | int) -> N | int:
    """Put 1 for 0: a fit that has failed must not stop the others in its array."""
    if isinstance(pivot, np.ndarray):
        return np.where(pivot == 0, 1, pivot)  # type: ignore[return-value]
    return pivot or 1


def _converted(integer_type: Callable[..., object], row: Vector[N]) -> Vector[N]:
    """Change the type of the integers in a row, within arrays too."""
    if np.ndarray not in map(type, row):
        return list(map(integer_type, row))  # type: ignore[arg-type]
    convert_each = np.frompyfunc(integer_type, 1, 1)
    return [convert_each(entry) if type(entry) is np.ndarray else integer_type(entry) for entry in row]  # type: ignore[misc]


def dot(left: Sequence[N | int], right: Sequence[N | int]) -> N | int:
    """Return Σ left·right over the shorter of the two, skipping entries of `left` that are the integer 0."""
    total: N | int = 0
    for a, b in zip(left, right, strict=False):
        if type(a) is not int or a != 0:
            total = total + a * b
    return total


def combination(basis: Sequence[Sequence[int]], coefficients: Vector[N]) -> Vector[N]:
    """Return the sum of the basis vectors, each times its coefficient."""
    return [dot(column, coefficients) for column in zip(*basis, strict=True)]


def restrict(matrix: Matrix[N], basis: Sequence[Sequence[N | int]]) -> Matrix[N]:
    """Return the quadratic form of a symmetric matrix in terms of these vectors: B·A·Bᵀ."""
    half = [[dot(vector, row) for row in matrix] for vector in basis]
    return [[dot(vector, row) for vector in basis] for row in half]


def null_space(rows: Sequence[Sequence[int | Fraction]]) -> list[list[int]]:
    """Return integer vectors that span the null space. Each ends, positive, further right than the one before.

    Unlike `sweep`, this chooses its pivots by their values, so it takes any shape and rank, but only known numbers.
    """
    width = len(rows[0])
    unused = [list(map(Fraction, row)) for row in rows if any(row)]
    pivot_rows: dict[int, list[Fraction]] = {}  # by their columns
    basis = []
    for column in range(width):
        pivot_row = next((row for row in unused if row[column]), None)
        if pivot_row is None:
            basis.append(_null_vector(pivot_rows, column, width))
            continue
        unused.remove(pivot_row)
        for row in (*unused, *pivot_rows.values()):
            multiple = row[column] / pivot_row[column]
            if multiple:
                row[:] = [a - multiple * b for a, b in zip(row, pivot_row, strict=True)]
        pivot_rows[column] = pivot_row
    return basis


def _null_vector(pivot_rows: dict[int, list[Fraction]], free_column: int, width: int) -> list[int]:
    """Return the integer vector that cancels a column without a pivot by those before it."""
    vector = [Fraction(0)] * width
    vector[free_column] = Fraction(1)
    for column, row in pivot_rows.items():
        vector[column] = -row[free_column] / row[column]
    scale = math.lcm(*(entry.denominator for entry in vector))
    return [int(entry * scale) for entry in vector]
