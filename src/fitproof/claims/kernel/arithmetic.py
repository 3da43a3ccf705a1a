"""Operations on real numbers and on columns of them, for symbols and for numbers alike.

Each division, root and function states what it needs before any algebra can cancel it. A subclass supplies the numbers
and the primitive functions. Every domain, every other function and every derivative comes from the table of functions.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from fractions import Fraction
from functools import reduce
from operator import add, mul, sub
from typing import Generic, Protocol, Self, TypeVar, assert_never

from flint import fmpq

from fitproof.expr.calculus import ARGUMENTS, applied, template
from fitproof.expr.claims import ClaimExpression
from fitproof.expr.functions import Function, Sign
from fitproof.expr.nodes import Add, Call, Expression, Multiply, Name, Negate, Number, Pi, Power, Reciprocal, substitute

HALF = fmpq(1, 2)


class ClaimNumber(Protocol):
    """A number with the four basic operations."""

    def __add__(self, other: Self, /) -> Self: ...
    def __sub__(self, other: Self, /) -> Self: ...
    def __mul__(self, other: Self, /) -> Self: ...
    def __truediv__(self, other: Self, /) -> Self: ...
    def __neg__(self) -> Self: ...


N = TypeVar("N", bound=ClaimNumber)


class Primitive(Enum):
    """The functions that the table does not define by others, and that each arithmetic therefore implements."""

    ABS = "abs"
    STEP = "step"
    EXP = "exp"
    LOG = "log"
    SIN = "sin"
    COS = "cos"
    ASIN = "asin"
    ACOS = "acos"
    ATAN2 = "atan2"


_PRIMITIVES = {primitive.value: primitive for primitive in Primitive}


class ClaimArithmetic(ABC, Generic[N]):
    """Arithmetic in numbers of the type `N`.

    A *column* is a list with one value for each row, or with a single one that stands for every row. A *subject* is
    the tree by which a condition on a value is reported, or None if the value always meets it.
    """

    def __init__(self) -> None:
        self.zero = self.number(0)
        self.one = self.number(1)

    @abstractmethod
    def number(self, number: fmpq | int) -> N:
        """Return a rational number as a value."""

    @abstractmethod
    def rational(self, value: N) -> fmpq | None:
        """Return the rational number that a value is known to be."""

    @abstractmethod
    def require(self, value: N, sign: Sign, subject: ClaimExpression | None) -> None:
        """Restrict attention to data on which the value stands so to zero."""

    @abstractmethod
    def pi(self) -> N:
        """Return π."""

    @abstractmethod
    def primitive(self, function: Primitive, *arguments: N) -> N:
        """Apply a primitive function, within its domain."""

    @abstractmethod
    def power(self, base: N, exponent: N, subject: ClaimExpression | None) -> N:
        """Raise to a power, which `subject` spells. If `exponent` is rational, the domain has been seen to."""

    @abstractmethod
    def total(self, column: list[N]) -> N:
        """Sum over the rows."""

    @abstractmethod
    def in_row(self, column: list[N]) -> N:
        """Return the value in the row that the claim singles out."""

    @abstractmethod
    def column(self, node: ClaimExpression) -> list[N]:
        """Return the value of a tree in each row. Each node is evaluated once."""

    def value(self, node: ClaimExpression) -> N:
        """Return the value of a tree that is a single number."""
        (value,) = self.column(node)
        return value

    # Single numbers

    def fraction(self, number: Fraction) -> N:
        """Return one of Python's fractions as a value."""
        return self.number(fmpq(number.numerator, number.denominator))

    def add(self, values: Iterable[N]) -> N:
        """Add up any number of values."""
        return reduce(add, values, self.zero)

    def divide(self, numerator: N, denominator: N, subject: ClaimExpression | None) -> N:
        """Divide, where the denominator is not zero."""
        self.require(denominator, "≠", subject)
        return numerator / denominator

    def root(self, value: N) -> N:
        """Return the square root of a value that cannot be negative, such as a variance."""
        self.require(value, "≥", None)
        return self.power(value, self.number(HALF), None)

    def checked_power(self, base: N, exponent: N, node: Power[ClaimExpression]) -> N:
        """Raise to a power, where that is defined."""
        number = self.rational(exponent)
        if number is not None:
            if number.q > 1:
                self.require(base, ">" if number < 0 else "≥", node.base)
            elif number < 0:
                self.require(base, "≠", node.base)
        return self.power(base, exponent, node)

    # The table of functions

    def checked_call(self, node: Call[ClaimExpression], *arguments: N) -> N:
        """Apply a function to the values of the node's arguments, where it is defined."""
        if domain := node.function.domain:
            value = self._table_formula(template(domain.formula), arguments)
            self.require(value, domain.sign, applied(domain.formula, node.arguments))
        return self._call(node.function, arguments)

    def partial_derivative(self, node: Call[ClaimExpression], index: int, arguments: Sequence[N]) -> N:
        """Differentiate a call by one argument, where that derivative exists."""
        formula = template(node.function.derivatives[index])
        trees = dict(zip(ARGUMENTS, node.arguments, strict=False))
        for divisor in _divisors(formula):
            subject: ClaimExpression = substitute(_vanishing_part(divisor), trees)
            self.require(self._table_formula(divisor, arguments), "≠", subject)
        return self._table_formula(formula, arguments)

    def _call(self, function: Function, arguments: Sequence[N]) -> N:
        """Apply a function within its domain."""
        if function.definition is not None:
            return self._table_formula(template(function.definition), arguments)
        if function.name not in _PRIMITIVES:
            raise NotImplementedError(f"The function {function.name} has no meaning in a claim.")
        return self.primitive(_PRIMITIVES[function.name], *arguments)

    def _table_formula(self, node: Expression, arguments: Sequence[N]) -> N:
        """Evaluate a formula of the table. It requires nothing more, being defined throughout its function's domain."""
        match node:
            case Name(name):
                return arguments[ARGUMENTS.index(name)]
            case Number(value):
                return self.fraction(value)
            case Pi():
                return self.pi()
            case Call(function, operands):
                return self._call(function, [self._table_formula(operand, arguments) for operand in operands])
            case Add(terms):
                return reduce(add, (self._table_formula(term, arguments) for term in terms))
            case Multiply(factors):
                return reduce(mul, (self._table_formula(factor, arguments) for factor in factors))
            case Negate(operand):
                return -self._table_formula(operand, arguments)
            case Reciprocal(operand):
                return self.one / self._table_formula(operand, arguments)
            case Power(base, exponent):
                return self.power(self._table_formula(base, arguments), self._table_formula(exponent, arguments), None)
            case _:
                assert_never(node)

    # Columns

    def dot(self, *columns: list[N]) -> N:
        """Return the sum over the rows of a product of columns."""
        return self.total(combined(mul, columns))

    def moment(self, u: list[N], v: list[N], weights: list[N] | None = None) -> N:
        """Return Σ w·(u - ū)·(v - v̄), where the means are weighted too."""
        weights = weights or [self.one]
        return self.dot(weights, self._centred(u, weights), self._centred(v, weights))

    def _centred(self, column: list[N], weights: list[N]) -> list[N]:
        mean = self.total(each(mul, weights, column)) / self.total(weights)
        return each(sub, column, [mean])


def each(function: Callable[..., N], *columns: list[N]) -> list[N]:
    """Apply a function row by row."""
    lengths = set(map(len, columns))
    if len(lengths) == 1:
        return list(map(function, *columns))
    rows = max(lengths)
    return list(map(function, *[column if len(column) == rows else column * rows for column in columns]))


def combined(operation: Callable[[N, N], N], columns: Sequence[list[N]]) -> list[N]:
    """Add or multiply several columns, row by row."""
    result = columns[0]
    for column in columns[1:]:
        result = each(operation, result, column)
    return result


def _divisors(formula: Expression) -> list[Expression]:
    """Return what a formula of the table divides by, or raises to a negative power, innermost first."""
    divisors: list[Expression] = []
    for node in formula.walk():
        match node:
            case Reciprocal(divisor) | Power(divisor, Negate()):
                divisors.insert(0, divisor)
    return divisors


def _vanishing_part(divisor: Expression) -> Expression:
    """Return a shorter tree with the same zeros, so that a condition reads u ≠ 0 rather than 2*sqrt(u) ≠ 0."""
    match divisor:
        case Multiply((Number(), factor)):
            return _vanishing_part(factor)
        case Call(function, (argument,)) if function.definition is not None:
            match template(function.definition):
                case Power(Name(), Number()):
                    return argument
    return divisor
