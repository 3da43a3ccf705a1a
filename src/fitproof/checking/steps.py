"""Check every equation of a derivation twice: as an identity for all n, and exactly on concrete data.

The checker reads the record as data. It uses none of the derivation's algebra and no SymPy arithmetic, and builds the
squared error and its gradient afresh from the `Model`.
"""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from math import prod
from typing import NamedTuple

import sympy
from flint import fmpq, fmpq_mat

from fitproof.checking.for_all_data import ForAllData
from fitproof.checking.on_data import DataValue, OnData, OnRepeatedRows, as_number
from fitproof.collector import collector_paused
from fitproof.derivation.record import Equation, Record
from fitproof.errors import CheckError
from fitproof.expr.formulas import Derivative, Formula, Gradient, Matrix
from fitproof.expr.nodes import ZERO, Add, Multiply, Negate
from fitproof.model.sides import check_split

__all__ = ["CheckError", "check", "check_identities", "check_on_data"]


@collector_paused()
def check(record: Record) -> None:
    """Raise a CheckError unless every step holds both ways."""
    check_split(record.model)
    check_identities(record)
    check_on_data(record)


def check_identities(record: Record) -> None:
    """Prove each equation for any number of points, by multiplying out until the difference is the zero polynomial."""
    evaluator = ForAllData(record.model, record.unknowns)
    for where, equation in _located_equations(record):
        with _checking(record, where, "as an identity"):
            if equation.defines:
                evaluator.define(*equation.sides[:2])
            if equation.on_data:
                continue
            for left, right, because in _equalities(equation):
                _require(because is None or _vanishes_with_gradient(because))
                _require(evaluator.agree(left, right, gap=because))


def check_on_data(record: Record) -> None:
    """Evaluate each equation on rational data: identities at arbitrary parameters, the others at the best fit."""
    anywhere = OnData.made_up(record.model, record.unknowns)
    with _checking(record, "what solvers are generated from", "on data"):
        _checked_solution(record, OnRepeatedRows.made_up(record.model, record.unknowns))
        solution = _checked_solution(record, anywhere)
        at_best_fit = anywhere.at(dict(zip(record.unknowns, solution, strict=True)))
    for where, equation in _located_equations(record):
        with _checking(record, where, "on data"):
            if equation.defines:
                anywhere.define(*equation.sides[:2])  # the two evaluators share their definitions
            for left, right, because in _equalities(equation):
                if because is None:
                    _require(anywhere.agree(left, right))
                elif left.parts(Derivative):  # slow in the best fit's long fractions, so test the stated difference
                    _require(_vanishes_with_gradient(because) and anywhere.agree(left, right, because))
                else:
                    _require(at_best_fit.agree(left, right))


class _Equality(NamedTuple):
    """Two sides that are claimed equal, with their difference in the gradient if that holds only at the best fit."""

    left: Formula
    right: Formula
    because: Formula | None = None


def _located_equations(record: Record) -> Iterator[tuple[str, Equation]]:
    """Yield each equation, after the words that tell where it stands."""
    for step in record.steps:
        for position, equation in enumerate(step.equations, 1):
            yield f'equation {position} of "{step.name}"', equation


def _equalities(equation: Equation) -> list[_Equality]:
    """Return each equality of a chain, but for one that is a definition."""
    sides = equation.sides[1:] if equation.defines else equation.sides
    equalities = [_Equality(left, right) for left, right in pairwise(sides)]
    if equalities:
        link = equation.because_link
        equalities[link] = equalities[link]._replace(because=equation.because)
    return equalities


def _vanishes_with_gradient(formula: Formula) -> bool:
    """Tell from its form alone that a formula is zero wherever the gradient is."""
    match formula:
        case Add(parts) | Matrix(parts):
            return all(map(_vanishes_with_gradient, parts))
        case Negate(operand):
            return _vanishes_with_gradient(operand)
        case Multiply(factors):
            return any(map(_vanishes_with_gradient, factors))
    return isinstance(formula, Gradient) or formula == ZERO


def _checked_solution(record: Record, data: OnData) -> list[fmpq]:
    """Check the SymPy objects that the generator reads against the gradient, and solve them."""
    reader = _SympyReader(record, data)
    matrix = reader.matrix(record.matrix)
    vector = reader.matrix(record.vector)
    unknowns = data.matrix(list(data.values.values()), width=1)
    gradient = data.matrix([data.value(Gradient(unknown)) for unknown in record.unknowns], width=1)
    _require(2 * (matrix * unknowns - vector) == gradient)
    solution = matrix.solve(vector).entries()
    if record.numerators is not None:
        determinant = reader.value(record.determinant)
        _require([reader.value(numerator) / determinant for numerator in record.numerators] == solution)
    return solution


class _SympyReader:
    """Evaluates SymPy's polynomials in the sums on a data set, by walking them, with none of SymPy's arithmetic."""

    def __init__(self, record: Record, data: OnData) -> None:
        self._monomials = record.algebra.monomials
        self._data = data
        self._known = {
            symbol: as_number(data.atom(text))
            for text, symbol in record.symbols.items()
            if record.model.is_scalar(text)
        }

    def matrix(self, matrix: sympy.ImmutableMatrix) -> fmpq_mat:
        return fmpq_mat(matrix.rows, matrix.cols, list(map(self.value, matrix.flat())))

    def value(self, expression: sympy.Expr) -> fmpq:
        if expression not in self._known:
            self._known[expression] = self._evaluate(expression)
        return self._known[expression]

    def _evaluate(self, expression: sympy.Expr) -> fmpq:
        if expression.is_Symbol:  # it stands for the sum of a monomial over the points
            summand: DataValue = fmpq(1)
            for atom, power in self._monomials[expression]:
                summand = operator.mul(summand, operator.pow(self._data.atom(atom), power))
            return self._data.total(summand)
        if expression.is_Rational:
            return fmpq(expression.p, expression.q)
        if expression.is_Add:
            return sum(map(self.value, expression.args), fmpq(0))
        if expression.is_Mul:
            return prod(map(self.value, expression.args), start=fmpq(1))
        if expression.is_Pow and expression.exp.is_Integer:
            return self.value(expression.base) ** int(expression.exp)
        raise ValueError(f"{expression} is no polynomial")


def _require(holds: bool) -> None:
    if not holds:
        raise ArithmeticError("it does not hold")


@contextmanager
def _checking(record: Record, what: str, how: str) -> Iterator[None]:
    """A formula that is false, undefined or of the wrong shape fails alike."""
    try:
        yield
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise CheckError(
            f"The derivation of {record.model.equation} failed its check {how}, at {what}: {error}.\n"
            "Nothing was made from it. This is a fault in fitproof, not in the model."
        ) from error
