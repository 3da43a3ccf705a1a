"""The second check: formulas as exact numbers, with every sum written out over concrete points."""

import operator
import random
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, reduce
from typing import Self, TypeAlias

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from fitproof.checking.evaluator import FormulaEvaluator
from fitproof.expr.formulas import Formula
from fitproof.model import Model

DataValue: TypeAlias = fmpq | NDArray[np.object_] | fmpq_mat  # a number, a column of them, or a matrix

_SPARE_POINTS = 2  # beyond the number of parameters, so that the residuals are not zero
_MANY_TERMS = 8  # from this many on, columns are added as a product of matrices
_SEEDED_RANGE = 10**6  # so wide that nothing vanishes by chance


class OnData(FormulaEvaluator[DataValue]):
    """Formulas on one data set. `source` gives the value of a variable, constant or opaque factor by its text."""

    def __init__(
        self, model: Model, values: Mapping[str, DataValue], points: int, source: Callable[[str], DataValue]
    ) -> None:
        super().__init__(model, values)
        self.points = points
        self._source = cache(source)
        self._inverses: list[tuple[fmpq_mat, fmpq_mat]] = []  # a derivation writes one matrix in several ways

    @classmethod
    def made_up(cls, model: Model, unknowns: Sequence[str]) -> Self:
        """Return seeded data, at seeded values of the unknowns."""
        points = len(model.params) + _SPARE_POINTS

        def source(text: str) -> DataValue:
            seeded = random.Random(text)

            def draw() -> fmpq:
                return fmpq(seeded.randrange(1, _SEEDED_RANGE), 7) * seeded.choice((-1, 1))

            if text in model.variables or (text in model.factors and not model.is_scalar(text)):
                return np.array([draw() for _ in range(points)], object)
            return draw()

        return cls(model, {unknown: source(unknown) for unknown in unknowns}, points, source)

    def _forget(self) -> None:
        super()._forget()
        self._shifted: dict[tuple[str, int], OnData] = {}  # by the unknown and its step

    def number(self, value: fmpq) -> fmpq:
        return value

    def atom(self, text: str) -> DataValue:
        return self._source(text)

    def free(self, name: str) -> DataValue:
        return self._source(name)

    def total(self, summand: DataValue) -> fmpq:
        return sum(self._column(summand), fmpq(0))

    def added(self, terms: Sequence[DataValue]) -> DataValue:
        """Add many long fractions as a product of matrices, which is reduced to lowest terms once, not term by term."""
        if len(terms) < _MANY_TERMS or not any(isinstance(term, np.ndarray) for term in terms):
            return super().added(terms)
        ones = fmpq_mat([[1] * len(terms)])
        return np.array((ones * fmpq_mat(list(map(self._column, terms)))).entries(), object)

    def multiplied(self, factors: Sequence[DataValue]) -> DataValue:
        """Apply matrices to a vector one by one, which spares their own products."""
        if isinstance(last := factors[-1], fmpq_mat) and last.ncols() == 1:
            return reduce(lambda product, factor: operator.mul(factor, product), reversed(factors))
        return super().multiplied(factors)

    def reciprocal(self, value: DataValue) -> DataValue:
        return operator.truediv(1, value)

    def derivative(self, function: Formula, unknown: str) -> DataValue:
        """A central difference, which is exact for a quadratic."""
        above = self._stepped(unknown, 1).value(function)
        below = self._stepped(unknown, -1).value(function)
        return operator.sub(above, below) / 2

    def matrix(self, entries: Sequence[DataValue], width: int) -> fmpq_mat:
        return fmpq_mat(len(entries) // width, width, list(map(as_number, entries)))

    def stack(self, columns: Sequence[DataValue]) -> fmpq_mat:
        return fmpq_mat([self._column(column) for column in columns]).transpose()

    def diagonal(self, column: DataValue) -> fmpq_mat:
        return fmpq_mat(np.diag(np.array(self._column(column), object)).tolist())

    def transpose(self, matrix: DataValue) -> fmpq_mat:
        return _as_matrix(matrix).transpose()

    def inverse(self, matrix: DataValue) -> fmpq_mat:
        square = _as_matrix(matrix)
        for earlier, inverse in self._inverses:
            if earlier == square:
                return inverse
        inverse = square.inv()
        self._inverses.append((square, inverse))
        return inverse

    def determinant(self, matrix: DataValue) -> fmpq:
        return _as_matrix(matrix).det()

    def is_zero(self, value: DataValue) -> bool:
        return not any(entries_of(value))

    def _stepped(self, unknown: str, step: int) -> "OnData":
        """Return the same data with a step added to one unknown."""
        if (unknown, step) not in self._shifted:
            self._shifted[unknown, step] = self.at({unknown: as_number(self.values[unknown]) + step})
        return self._shifted[unknown, step]

    def _column(self, value: DataValue) -> list[fmpq]:
        """Return a value for each point. A number is the same at all."""
        if isinstance(value, np.ndarray):
            return value.tolist()
        return [as_number(value)] * self.points


class OnRepeatedRows(OnData):
    """Each point stands for a great many, so that a formula cannot pass by suiting one number of points."""

    def total(self, summand: DataValue) -> fmpq:
        return sum(map(operator.mul, self._repeats, self._column(summand)), fmpq(0))

    @cached_property
    def _repeats(self) -> list[int]:
        return random.Random(0).sample(range(1, _SEEDED_RANGE), self.points)


def entries_of(value: DataValue) -> list[fmpq]:
    """Return the one number, the numbers of a column, or the entries of a matrix by rows."""
    if isinstance(value, fmpq_mat):
        return value.entries()
    if isinstance(value, np.ndarray):
        return value.tolist()
    return [value]


def as_number(value: DataValue) -> fmpq:
    """Return a value that must be a single number."""
    if not isinstance(value, fmpq):
        raise TypeError("only a single number can stand here")
    return value


def _as_matrix(value: DataValue) -> fmpq_mat:
    if not isinstance(value, fmpq_mat):
        raise TypeError("only a matrix can stand here")
    return value
