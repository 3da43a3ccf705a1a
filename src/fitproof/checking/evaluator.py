"""What the formulas of a derivation mean, in terms of a few operations that each of the two checks supplies."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property, reduce
from typing import Generic, Protocol, Self, TypeVar, assert_never

from flint import fmpq

from fitproof.expr import formulas
from fitproof.expr.formulas import ColumnLetter, Formula, MatrixLetter, Pseudoinverse, Written
from fitproof.expr.nodes import (
    ONE,
    TWO,
    ZERO,
    Add,
    Call,
    Expression,
    Multiply,
    Name,
    Negate,
    Number,
    Pi,
    Power,
    Reciprocal,
)
from fitproof.model import Model

# A number, a column of numbers, or a matrix. Whether two of them fit together shows only when they meet: if they do
# not, their operator raises an error, and the check fails.
Value = TypeVar("Value", bound="Negatable")


class Negatable(Protocol):
    """What has a minus sign of its own kind."""

    def __neg__(self) -> Self: ...


class FormulaEvaluator(ABC, Generic[Value]):
    """Evaluates formulas at some values of the unknowns."""

    def __init__(self, model: Model, values: Mapping[str, Value]) -> None:
        self.model = model
        self.values = dict(values)
        self.definitions: dict[Formula, Formula] = {}
        # Values go by the id of a node, since hashing a tree takes as long as walking it.
        self._kept_alive: list[Formula] = []  # so that no id is used again
        self._parameter_free: dict[int, Value] = {}  # parts of the model that are the same at all values
        self._forget()

    @cached_property
    def _residual(self) -> Formula:
        return _residual(self.model)

    @cached_property
    def _objective(self) -> Formula:
        return _objective(self.model, self._residual, multipliers=list(self.values)[len(self.model.params) :])

    def _forget(self) -> None:
        """Start afresh with all that depends on the values of the unknowns."""
        self._known: dict[int, Value] = {}
        self._centred_columns: dict[Formula, Value] = {}
        self._reciprocal_total_weight: Value | None = None

    # What each check supplies

    @abstractmethod
    def number(self, value: fmpq) -> Value:
        """Return a number."""

    @abstractmethod
    def atom(self, text: str) -> Value:
        """Return a variable, a constant or an opaque factor of the model."""

    @abstractmethod
    def free(self, name: str) -> Value:
        """Return a letter that nothing defines, such as an arbitrary step. The equation must hold whatever it is."""

    @abstractmethod
    def total(self, summand: Value) -> Value:
        """Sum over the points."""

    @abstractmethod
    def reciprocal(self, value: Value) -> Value:
        """Return one over a number that is not zero."""

    @abstractmethod
    def derivative(self, function: Formula, unknown: str) -> Value:
        """Differentiate."""

    @abstractmethod
    def matrix(self, entries: Sequence[Value], width: int) -> Value:
        """Return the matrix with these entries, row after row."""

    @abstractmethod
    def stack(self, columns: Sequence[Value]) -> Value:
        """Return the matrix with these columns, and so with a row for each point."""

    @abstractmethod
    def diagonal(self, column: Value) -> Value:
        """Return the matrix with a column on its diagonal."""

    @abstractmethod
    def transpose(self, matrix: Value) -> Value:
        """Transpose a matrix."""

    @abstractmethod
    def inverse(self, matrix: Value) -> Value:
        """Invert a matrix."""

    @abstractmethod
    def determinant(self, matrix: Value) -> Value:
        """Return the determinant of a matrix."""

    @abstractmethod
    def is_zero(self, value: Value) -> bool:
        """Tell whether a value is zero throughout."""

    def bracket(self, tree: Add[Expression]) -> Value:
        """Return a sum that the user wrote, of terms without a parameter."""
        return self.added(list(map(self._written, tree.terms)))

    def added(self, terms: Sequence[Value]) -> Value:
        """Add up one term or more."""
        return reduce(operator.add, terms)

    def multiplied(self, factors: Sequence[Value]) -> Value:
        """Multiply one factor or more."""
        return reduce(operator.mul, factors)

    # What the checks share

    def define(self, letter: Formula, meaning: Formula) -> None:
        """Let a new letter stand for a formula."""
        if letter in self.definitions or not isinstance(letter, Name | ColumnLetter | MatrixLetter | Pseudoinverse):
            raise ValueError("it defines what has a meaning already")
        taken = (*self.values, *self.model.variables, *self.model.constants)
        if isinstance(letter, Name | ColumnLetter) and letter.name in taken:
            raise ValueError(f"it defines the model's own {letter.name}")
        self.value(meaning)  # so that it can rest on earlier letters only
        self.definitions[letter] = meaning

    def at(self, values: Mapping[str, Value]) -> Self:
        """Return the same evaluator with some unknowns changed."""
        other = copy(self)
        other.values = self.values | dict(values)
        other._forget()
        return other

    def agree(self, left: Formula, right: Formula, gap: Formula | None = None) -> bool:
        """Tell whether two formulas are equal, or differ by just `gap`."""
        difference = operator.sub(self.value(left), self.value(right))
        if gap is not None:
            difference = operator.sub(difference, self.value(gap))
        return self.is_zero(difference)

    def value(self, node: Formula) -> Value:
        """Evaluate a formula."""
        if id(node) not in self._known:
            self._kept_alive.append(node)
            self._known[id(node)] = self._evaluate(node)
        return self._known[id(node)]

    def _evaluate(self, node: Formula) -> Value:
        match node:
            case Written():
                return self._written(node.expression)
            case Multiply():
                return self.multiplied(list(map(self.value, node.factors)))
            case Name():
                return self._name(node)
            case formulas.Sum():
                return self.total(self.value(node.summand))
            case Add():
                return self.added(list(map(self.value, node.terms)))
            case Negate():
                return -self.value(node.operand)
            case Number():
                return self.number(to_flint(node.value))
            case Power():
                return operator.pow(self.value(node.base), _whole_exponent(node))
            case Reciprocal():
                return self.reciprocal(self.value(node.operand))
            case ColumnLetter() | MatrixLetter() | Pseudoinverse():
                return self.value(self.definitions[node])
            case formulas.Count():
                return self.total(self.value(ONE))
            case formulas.Mean(column):
                return self._mean(self.value(column))
            case formulas.Centred(column):
                return self._centred(column)
            case formulas.Covariance(first, second):
                return self._mean(self.multiplied([self._centred(first), self._centred(second)]))
            case formulas.Residual():
                return self.value(self._residual)
            case formulas.Objective():
                return self.value(self._objective)
            case formulas.Gradient(unknown):
                return self.derivative(self._objective, unknown)
            case formulas.Derivative(function, unknown):
                return self.derivative(function, unknown)
            case formulas.At(function, values):
                params = dict(zip(self.model.params, map(self.value, values), strict=True))
                return self.at(params).value(function)
            case formulas.Matrix(entries, width):
                return self.matrix(list(map(self.value, entries)), width)
            case formulas.Stack(columns):
                return self.stack(list(map(self.value, columns)))
            case formulas.Diagonal(column):
                return self.diagonal(self.value(column))
            case formulas.Transpose(matrix):
                return self.transpose(self.value(matrix))
            case formulas.Inverse(matrix):
                return self.inverse(self.value(matrix))
            case formulas.Determinant(matrix):
                return self.determinant(self.value(matrix))
            case formulas.Hat() | formulas.SamplingMean() | formulas.SamplingCovariance():
                raise ValueError(f"{node} has a meaning only over repeated samples")
            case _:
                assert_never(node)

    def _name(self, node: Name) -> Value:
        if node in self.definitions:
            return self.value(self.definitions[node])
        if node.name in self.values:
            return self.values[node.name]
        return self.free(node.name)

    def _mean(self, column: Value) -> Value:
        weight = self._written(self.model.weight or ONE)
        if self._reciprocal_total_weight is None:
            self._reciprocal_total_weight = self.reciprocal(self.total(weight))
        weighted = self.multiplied([weight, column]) if self.model.weight else column
        return self.multiplied([self.total(weighted), self._reciprocal_total_weight])

    def _centred(self, column: Formula) -> Value:
        centred = self._centred_columns.get(column)
        if centred is None:
            values = self.value(column)
            centred = self._centred_columns[column] = operator.sub(values, self._mean(values))
        return centred

    def _written(self, tree: Expression) -> Value:
        """Evaluate a tree of the model."""
        if any(name in self.values for name in tree.names):
            return self.values[tree.name] if isinstance(tree, Name) else self._written_operation(tree)
        if id(tree) not in self._parameter_free:
            self._parameter_free[id(tree)] = self._written_without_parameters(tree)  # the model keeps the tree alive
        return self._parameter_free[id(tree)]

    def _written_without_parameters(self, tree: Expression) -> Value:
        """An opaque factor such as log(x) is a column of its own, whatever x is."""
        number = self.model.expander.value(tree)
        if number is not None:
            return self.number(to_flint(number))
        if isinstance(tree, Name):
            return self.atom(tree.name)
        if factor := self.model.factor(tree):
            return self.atom(str(factor.node))
        if isinstance(tree, Add):
            return self.bracket(tree)
        return self._written_operation(tree)

    def _written_operation(self, tree: Expression) -> Value:
        match tree:
            case Add(terms):
                return self.added(list(map(self._written, terms)))
            case Multiply(factors):
                return self.multiplied(list(map(self._written, factors)))
            case Negate(operand):
                return -self._written(operand)
            case Power(base, exponent):
                return operator.pow(self._written(base), int(self.model.expand(exponent).get((), 0)))
            case Name() | Number() | Pi() | Reciprocal() | Call():
                raise ValueError(f"{tree} is no polynomial in the parameters")
            case _:
                assert_never(tree)


def to_flint(value: Fraction) -> fmpq:
    """Return a fraction as FLINT's rational number."""
    return fmpq(value.numerator, value.denominator)


def _whole_exponent(power: Power[Formula]) -> int:
    if not isinstance(power.exponent, Number) or power.exponent.value.denominator != 1:
        raise ValueError(f"{power.exponent} is no whole exponent")
    return power.exponent.value.numerator


def _residual(model: Model) -> Formula:
    """Return target − Σ parameter·term."""
    fitted: list[Formula] = [Multiply((Name(param), Written(term))) for param, term in model.terms.items()]
    return Add((Written(model.target), Negate(Add(tuple(fitted)))))


def _objective(model: Model, residual: Formula, multipliers: list[str]) -> Formula:
    """Return Σ w·r² + penalty + 2·Σ multiplier·(left − right)."""
    squared_error = formulas.Sum(Multiply((Written(model.weight or ONE), Power(residual, TWO))))
    terms: list[Formula] = [squared_error, Written(model.penalty or ZERO)]
    for multiplier, (left, right) in zip(multipliers, model.constraints, strict=True):
        terms.append(Multiply((TWO, Name(multiplier), Add((Written(left), Negate(Written(right)))))))
    return Add(tuple(terms))
