"""Rational functions of named real numbers, with limits on their size.

A *generator* stands for one real number, or, if it is a *row* generator, for one number in each row of the data.
The one invariant: **a `RationalFunction`'s denominator is never zero** (in any row) on the data under discussion.
So cancelling a common factor keeps the number that a value stands for.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress
from time import monotonic, thread_time

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

MAX_TERMS = 10_000
MAX_DEGREE = 200
MAX_BITS = 100_000
MAX_PRODUCT = 100_000_000  # bytes that one product may need before its terms are collected


class Obstacle(Enum):
    """Why no proof was found."""

    SIDES_DIFFER = auto()  # the algebra ran to its end, and the difference did not cancel
    NO_SQUARES = auto()  # no certificate of an inequality was found
    TIME = auto()
    POWERS = auto()
    TERMS = auto()
    GENERATORS = auto()
    NESTING = auto()
    TWO_ROWS = auto()  # a mean over samples ties the noise in each row to that in the named row


class TooLarge(Exception):
    """The algebra outgrew a limit, so nothing follows either way."""

    def __init__(self, obstacle: Obstacle) -> None:
        super().__init__(obstacle)
        self.obstacle = obstacle


class OutOfGenerators(Exception):
    """The field has no generator left. Start again with a larger one."""


class Impossible(Exception):
    """What is known contradicts itself, so no data falls under this case."""


@dataclass(slots=True)
class ProcessorDeadline:
    """A deadline in processor time. That is slow to read, but cannot pass faster than the wall clock's."""

    deadline: float
    safe_until: float = 0

    def check(self) -> None:
        """Raise `TooLarge` if the time is up."""
        if monotonic() >= self.safe_until:
            left = self.deadline - thread_time()
            if left < 0:
                raise TooLarge(Obstacle.TIME)
            self.safe_until = monotonic() + left


@dataclass(frozen=True, slots=True)
class PolynomialKey:
    """A polynomial as the key of a dict. Its text would serve, but python-flint 0.9 never frees that."""

    polynomial: fmpq_mpoly

    def __hash__(self) -> int:
        if self.polynomial.is_one():  # as most denominators are, and the degrees are slow to get
            return 1
        return hash((len(self.polynomial), self.polynomial.degrees()))


class FunctionField:
    """A supply of generators, and the guarded operations on their polynomials."""

    def __init__(self, size: int, deadline: float) -> None:
        self.ring = fmpq_mpoly_ctx.get(("g", size), "lex")
        self.size = size
        self.clock = ProcessorDeadline(deadline)
        self.count = 0
        self.row_generators: list[int] = []
        self.one = self.ring.constant(1)

    def number(self, number: fmpq | fmpz | int) -> RationalFunction:
        """Return a number as a rational function."""
        return RationalFunction(self, self.ring.constant(number), self.one)

    def lift(self, polynomial: fmpq_mpoly) -> RationalFunction:
        """Return a polynomial as a rational function."""
        return RationalFunction(self, polynomial, self.one)

    def fresh(self, *, row: bool = False) -> RationalFunction:
        """Return a new generator, about which nothing is known."""
        if self.count == self.size:
            raise OutOfGenerators
        if row:
            self.row_generators.append(self.count)
        self.count += 1
        return self.generator(self.count - 1)

    def generator(self, index: int) -> RationalFunction:
        """Return a generator that is in use."""
        return self.lift(self.ring.gen(index))

    def generators(self, polynomial: fmpq_mpoly) -> dict[int, int]:
        """Return the degree of each generator that occurs, oldest first."""
        degrees = polynomial.degrees() if polynomial else ()  # in the zero polynomial each is -1
        return {index: int(degrees[index]) for index in compress(range(self.count), degrees)}

    def varies(self, polynomial: fmpq_mpoly) -> bool:
        """Tell whether a polynomial may differ from row to row."""
        if polynomial.is_one():
            return False
        degrees = polynomial.degrees()
        return any(degrees[index] > 0 for index in self.row_generators)

    def times(self, left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
        """Multiply, within the limits."""
        self.clock.check()
        if left.is_one():
            return right
        if right.is_one():
            return left
        bits = _height_bits(left) + _height_bits(right)
        if bits > MAX_BITS or left.total_degree() + right.total_degree() > MAX_DEGREE:
            raise TooLarge(Obstacle.POWERS)
        if len(left) * len(right) * (self.size + bits // 8) > MAX_PRODUCT:
            raise TooLarge(Obstacle.TERMS)
        product = left * right
        if len(product) > MAX_TERMS:
            raise TooLarge(Obstacle.TERMS)
        return product

    def quotient(self, numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> RationalFunction:
        """Return numerator/denominator in lowest terms. The caller must know that `denominator` is not zero."""
        self.clock.check()
        if denominator.is_zero():
            raise Impossible
        if denominator.is_one():
            return RationalFunction(self, numerator, denominator)
        common = numerator.gcd(denominator) * denominator.leading_coefficient()
        return RationalFunction(self, numerator / common, denominator / common)

    def collect(self, polynomial: fmpq_mpoly, by: list[int] | None = None) -> list[tuple[fmpq_mpoly, fmpq_mpoly]]:
        """Split into pairs of a monomial in some generators, by default the row generators, and its coefficient."""
        pairs = [(self.one, polynomial)]
        for index in self.generators(polynomial).keys() & (self.row_generators if by is None else by):
            generator = self.ring.gen(index)
            split = []
            for monomial, rest in pairs:
                while not rest.is_zero():
                    rest, coefficient = divmod(rest, generator)
                    if not coefficient.is_zero():
                        split.append((monomial, coefficient))
                    monomial = monomial * generator
            pairs = split
        return pairs


def _height_bits(polynomial: fmpq_mpoly) -> int:
    return max(map(fmpq.height_bits, polynomial.coeffs()), default=0)


@dataclass(frozen=True, eq=False, slots=True)
class RationalFunction:
    """A quotient of two polynomials in lowest terms. Its denominator is monic, and is known not to be zero."""

    field: FunctionField
    numerator: fmpq_mpoly
    denominator: fmpq_mpoly

    def __add__(self, other: RationalFunction) -> RationalFunction:
        field = self.field
        if self.denominator == other.denominator:
            return field.quotient(self.numerator + other.numerator, self.denominator)
        common = self.denominator.gcd(other.denominator)
        mine = self.denominator / common
        theirs = other.denominator / common
        numerator = field.times(self.numerator, theirs) + field.times(other.numerator, mine)
        return field.quotient(numerator, field.times(self.denominator, theirs))

    def __neg__(self) -> RationalFunction:
        return RationalFunction(self.field, -self.numerator, self.denominator)

    def __sub__(self, other: RationalFunction) -> RationalFunction:
        return self + -other

    def __mul__(self, other: RationalFunction) -> RationalFunction:
        field = self.field
        if self.denominator.is_one() and other.denominator.is_one():
            return field.lift(field.times(self.numerator, other.numerator))
        if self.numerator.is_zero() or other.numerator.is_zero():
            return field.number(0)
        # Each is in lowest terms, so all that cancels does so crosswise, before the polynomials have grown.
        first = field.quotient(self.numerator, other.denominator)
        second = field.quotient(other.numerator, self.denominator)
        return RationalFunction(
            field, field.times(first.numerator, second.numerator), field.times(first.denominator, second.denominator)
        )

    def __truediv__(self, other: RationalFunction) -> RationalFunction:
        """Divide by a value that the caller knows not to be zero."""
        if other.numerator.is_one() and other.denominator.is_one():
            return self
        return self * self.field.quotient(other.denominator, other.numerator)

    def __pow__(self, exponent: int) -> RationalFunction:
        """Raise to a whole power. For a negative one, the caller must know that the value is not zero."""
        result = self.field.number(1)
        base = self if exponent >= 0 else result / self
        for bit in bin(abs(exponent))[2:]:
            result *= result
            if bit == "1":
                result *= base
        return result

    @property
    def varies(self) -> bool:
        """Whether it may differ from row to row."""
        return self.field.varies(self.numerator) or self.field.varies(self.denominator)

    @property
    def rational(self) -> fmpq | None:
        """The number that this is, if it holds no generator."""
        if self.numerator.is_constant() and self.denominator.is_one():
            return self.numerator.leading_coefficient()
        return None

    @property
    def generator(self) -> int | None:
        """The index of the generator that this is, if it is just that."""
        numerator = self.numerator
        is_single = len(numerator) == 1 and numerator.total_degree() == 1 and numerator.leading_coefficient() == 1
        return numerator.degrees().index(1) if is_single and self.denominator.is_one() else None

    def terms(self) -> Iterator[tuple[fmpq, RationalFunction]]:
        """Yield pairs of a number and a monomial over the denominator. Their products add up to the value."""
        for exponents, coefficient in self.numerator.terms():
            yield coefficient, self.field.quotient(self.field.ring.term(1, exponents), self.denominator)
