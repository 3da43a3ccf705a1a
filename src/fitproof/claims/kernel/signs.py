"""What is known of signs in one case of a proof. A fact about a value is passed on to the value's factors."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, assert_never

from flint import fmpq, fmpq_mpoly

from fitproof.claims.kernel.field import FunctionField, Impossible, PolynomialKey, RationalFunction
from fitproof.expr.functions import Sign

MAX_FACTORED = 36  # generators; with more, factoring takes seconds, and no conclusion needs factors to be prime
MAX_INSPECTED = 60  # terms of a factor whose sign is read term by term


class Factorisation(NamedTuple):
    """A number, times polynomials that are raised to whole powers."""

    number: fmpq
    powers: list[tuple[fmpq_mpoly, int]]


class RowSum(NamedTuple):
    """A sum over the rows, and what it sums."""

    total: RationalFunction
    summand: RationalFunction


class SignFact(NamedTuple):
    """A value stands so to zero, in every row."""

    value: RationalFunction
    sign: Sign


@dataclass(eq=False, slots=True)
class _Factor:
    """A polynomial that is not split further, and what the facts say of it. A case has just one for each.

    Attributes:
        terms: Those of its terms that have been looked at, as products of generators.
    """

    polynomial: fmpq_mpoly
    terms: list["_Product"]
    weak_sign: int = 0
    nonzero: bool = False


class _Product(NamedTuple):
    """A `Factorisation` in the factors of one case."""

    number: fmpq
    powers: list[tuple[_Factor, int]]


class _Factored(NamedTuple):
    """A value's normal form and its factors, as they were after so many changes of the equations."""

    changes: int
    normal: RationalFunction
    product: _Product


class _Reviewed(NamedTuple):
    """How many changes of the equations, facts and sums there were at the last review."""

    changes: int = 0
    facts: int = 0
    row_sums: int = 0


class SignKnowledge(ABC):
    """The signs of one case. A subclass supplies the equations.

    A *weak sign* is 1 for a value that is known to be ≥ 0, -1 for one that is known to be ≤ 0, and otherwise 0. The
    methods that judge a value return that, and whether it is known not to be zero.
    """

    def __init__(self, field: FunctionField) -> None:
        self.field = field
        self.facts: list[SignFact] = []
        self.row_sums: list[RowSum] = []
        self.changes = 0  # of the equations
        self._factored: dict[RationalFunction, _Factored] = {}
        self._products: dict[PolynomialKey, _Product] = {}
        self._factors: dict[PolynomialKey, _Factor] = {}
        self._generators: dict[int, _Factor] = {}  # the factors that are a single generator, by its index
        self._learnt = 0  # how often a factor has gained a sign, or been found not to be zero
        self._reviewed = _Reviewed()

    @abstractmethod
    def normal(self, value: RationalFunction) -> RationalFunction:
        """Return the same number, in a form that the equations do not simplify."""

    def learn(self, value: RationalFunction, sign: Sign) -> None:
        """Record how a value stands to zero."""
        match sign:
            case "≠" | "≥" | ">":  # all that `_absorb` and `find_zeros` tell apart
                self.facts.append(SignFact(value, sign))
            case _:
                assert_never(sign)

    def holds(self, value: RationalFunction, sign: Sign) -> bool:
        """Tell whether the value is known to stand so to zero."""
        self.review()
        weak_sign, nonzero = self._judge_product(*self._product(value))
        match sign:
            case "≠":
                return nonzero
            case "≥":
                return weak_sign == 1
            case ">":
                return nonzero and weak_sign == 1
            case _:
                assert_never(sign)

    # Factors

    def factors(self, value: RationalFunction) -> Factorisation:
        """Factor the normal form of a value. The factors of its denominator have negative powers."""
        number, powers = self._product(value)
        return Factorisation(number, [(factor.polynomial, power) for factor, power in powers])

    def _product(self, value: RationalFunction) -> _Product:
        earlier = self._factored.get(value)
        if earlier is not None and earlier.changes == self.changes:
            return earlier.product
        normal = self.normal(value if earlier is None else earlier.normal)
        if earlier is not None and normal is earlier.normal:
            product = earlier.product
        else:
            above = self._polynomial_product(normal.numerator)
            below = self._polynomial_product(normal.denominator)
            inverted = [(factor, -power) for factor, power in below.powers]
            product = _Product(above.number / below.number, above.powers + inverted)
        self._factored[value] = _Factored(self.changes, normal, product)
        return product

    def _polynomial_product(self, polynomial: fmpq_mpoly) -> _Product:
        if polynomial.is_constant():
            return _Product(polynomial.leading_coefficient(), [])
        key = PolynomialKey(polynomial)
        product = self._products.get(key)
        if product is None:
            number, powers = factorise(polynomial)
            product = _Product(number, [(self._factor(factor), power) for factor, power in powers])
            self._products[key] = product
        return product

    def _factor(self, polynomial: fmpq_mpoly) -> _Factor:
        return self._factors.setdefault(PolynomialKey(polynomial), _Factor(polynomial, terms=[]))

    def _generator(self, index: int) -> _Factor:
        if index not in self._generators:
            self._generators[index] = self._factor(self.field.ring.gen(index))
        return self._generators[index]

    def _terms(self, factor: _Factor) -> Iterator[_Product]:
        """Yield a factor's terms. The first few mostly settle a question, so the others are not read until needed."""
        polynomial = factor.polynomial
        for index in range(len(polynomial)):
            if index == len(factor.terms):
                exponents = enumerate(polynomial.monomial(index)[: self.field.count])
                powers = [(self._generator(place), int(power)) for place, power in exponents if power]
                factor.terms.append(_Product(polynomial.coefficient(index), powers))
            yield factor.terms[index]

    # From whole values to their factors

    def review(self) -> None:
        """Pass what the facts say about whole values on to their factors, until nothing more follows."""
        last = self._reviewed
        self._reviewed = _Reviewed(self.changes, len(self.facts), len(self.row_sums))
        if last.changes != self.changes:
            last = _Reviewed()
        # Older facts have no more to say, until the equations change or the new facts teach something.
        has_learnt = self._pass_on(self.facts[last.facts :], self.row_sums[last.row_sums :])
        while has_learnt:
            has_learnt = self._pass_on(self.facts, self.row_sums)

    def _pass_on(self, facts: list[SignFact], row_sums: list[RowSum]) -> bool:
        """Go once through some facts and sums, and tell whether anything new followed."""
        before = self._learnt
        for value, sign in facts:
            self._absorb(*self._product(value), sign)
        for total, summand in row_sums:
            weak_sign, nonzero = self._judge_product(*self._product(summand))
            if weak_sign:  # there is at least one row
                number, powers = self._product(total)
                self._absorb(weak_sign * number, powers, ">" if nonzero else "≥")
        return self._learnt > before

    def _absorb(self, number: fmpq, powers: list[tuple[_Factor, int]], sign: Sign) -> None:
        """Record what the sign of a product says about its factors."""
        if sign != "≥" and number == 0:
            raise Impossible
        for factor, power in powers:
            if (sign != "≥" or power < 0) and not factor.nonzero:
                factor.nonzero = True
                self._learnt += 1
        if sign == "≠":
            return
        unsigned = [factor for factor, power in powers if power % 2 and not self._has_weak_sign(factor)]
        if len(unsigned) == 1:
            others = [(factor, power) for factor, power in powers if factor is not unsigned[0]]
            weak_sign, nonzero = self._judge_product(number, others)
            if weak_sign and nonzero:  # f·g ≥ 0 says nothing of f where g may be zero
                unsigned[0].weak_sign = weak_sign
                self._learnt += 1

    # From factors to whole values

    def _has_weak_sign(self, factor: _Factor) -> bool:
        weak_sign, _ = self._judge_factor(factor)
        return weak_sign != 0

    def _judge_product(self, number: fmpq, powers: list[tuple[_Factor, int]]) -> tuple[int, bool]:
        weak_sign = -1 if number < 0 else 1
        nonzero = number != 0
        for factor, power in powers:
            factor_sign, factor_nonzero = self._judge_factor(factor)
            if power % 2:
                weak_sign *= factor_sign
            nonzero = nonzero and (factor_nonzero or power < 0)
        return weak_sign, nonzero

    def _judge_factor(self, factor: _Factor) -> tuple[int, bool]:
        """Judge one factor: by what is recorded of it, or because all its terms have one sign."""
        if factor.weak_sign and factor.nonzero:
            return factor.weak_sign, factor.nonzero
        terms_sign, terms_nonzero = self._judge_terms(factor)
        return factor.weak_sign or terms_sign, factor.nonzero or terms_nonzero

    def _judge_terms(self, factor: _Factor) -> tuple[int, bool]:
        """Judge a sum of several terms, if they all have one sign."""
        if not 1 < len(factor.polynomial) <= MAX_INSPECTED:
            return 0, False
        weak_signs = set()
        nonzero = False
        for term in self._terms(factor):
            term_sign, term_nonzero = self._judge_product(*term)
            weak_signs.add(term_sign)
            nonzero = nonzero or term_nonzero
            if 0 in weak_signs or len(weak_signs) > 1:
                return 0, False
        return weak_signs.pop(), nonzero


def factorise(polynomial: fmpq_mpoly, *, fully: bool = True) -> Factorisation:
    """Factor in a fixed order, so that a path of choices means the same each time it is run."""
    if len(polynomial) > 2 and sum(degree > 0 for degree in polynomial.degrees()) > MAX_FACTORED:
        monomial = polynomial.term_content()
        number = polynomial.leading_coefficient()
        _, powers = monomial.factor()
        powers.append((polynomial / monomial / number, 1))
    else:
        number, powers = polynomial.factor() if fully else polynomial.factor_squarefree()
    factors = [(factor, int(power)) for factor, power in powers]
    if len(factors) > 1:
        factors.sort(key=lambda pair: list(pair[0].terms()), reverse=True)
    return Factorisation(number, factors)
