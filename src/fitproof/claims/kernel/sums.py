"""The rows of all data at once: each sum over them is a polynomial in a few basic sums, and one may be singled out."""

from dataclasses import replace
from functools import reduce

from flint import fmpq_mpoly

from fitproof.claims.kernel.field import PolynomialKey, RationalFunction
from fitproof.claims.kernel.functions import RealFunctions
from fitproof.claims.kernel.knowledge import Knowledge
from fitproof.claims.kernel.signs import RowSum


class BasicSums:
    """The sums that cannot be split, each with a generator."""

    def __init__(self, known: Knowledge, n: RationalFunction) -> None:
        self.known = known
        self.field = field = known.field
        # By the numerator and the denominator of their summands.
        self.sums = {(PolynomialKey(field.one), PolynomialKey(field.one)): RowSum(n, field.number(1))}

    def total(self, summand: RationalFunction, common: fmpq_mpoly | None = None) -> RationalFunction:
        """Sum over the rows."""
        parts, divisor = self.split(summand, common)
        total = self.field.number(0)
        for coefficient, basic in parts:
            total += coefficient * self.basic(basic)
        return total / divisor

    def split(
        self, summand: RationalFunction, common: fmpq_mpoly | None = None
    ) -> tuple[list[tuple[RationalFunction, RationalFunction]], RationalFunction]:
        """Write a summand as Σ coefficient·basic, over a divisor. Only each basic part differs from row to row.

        The denominator is first extended to a multiple of `common`, which is zero in no row.
        """
        field = self.field
        summand = self.known.normal(summand)
        extension = field.one if common is None else common / common.gcd(summand.denominator)
        extended = self.known.reduce(field.times(summand.numerator, extension))
        denominator = field.times(field.times(summand.denominator, extension), extended.denominator)
        varying = self._varying_part(denominator)
        parts = [
            (field.lift(coefficient), field.quotient(monomial, varying))
            for monomial, coefficient in field.collect(extended.numerator)
        ]
        return parts, field.lift(denominator / varying)

    def basic(self, summand: RationalFunction) -> RationalFunction:
        """Return the generator that stands for a sum that cannot be split."""
        key = PolynomialKey(summand.numerator), PolynomialKey(summand.denominator)
        row_sum = self.sums.get(key)
        if row_sum is None:
            row_sum = self.sums[key] = RowSum(self.field.fresh(), summand)
            self.known.row_sums.append(row_sum)
        return row_sum.total

    def relate(self) -> None:
        """Over one denominator, different monomials are independent: this finds Σ x/(x + 1) + Σ 1/(x + 1) = n."""
        sums = [RowSum(total, self.known.normal(summand)) for total, summand in self.sums.values()]
        common = self.field.one
        for _, summand in sums:
            missing = summand.denominator / summand.denominator.gcd(common)
            common = self.field.times(common, self._varying_part(missing))
        for total, summand in sums:
            self.known.assume(total - self.total(summand, common))

    def _varying_part(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """Leave out the factors that are the same in every row."""
        if polynomial.is_one():
            return polynomial
        coefficients = [coefficient for _, coefficient in self.field.collect(polynomial)]
        part = polynomial / reduce(fmpq_mpoly.gcd, coefficients)
        return part / part.leading_coefficient()


class NamedRow:
    """The row that a claim singles out. What holds in every row holds in it, and nothing flows the other way."""

    def __init__(self, functions: RealFunctions) -> None:
        self.functions = functions
        self.known = functions.known
        self.field = functions.field
        self.cells: dict[int, RationalFunction] = {}  # the value in this row of each row generator
        self._facts_seen = 0

    def value(self, value: RationalFunction) -> RationalFunction:
        """Return the value in this row."""
        self.inherit_signs()
        return self._substituted(value)

    def inherit_signs(self) -> None:
        """Record for this row the signs that are known in every row."""
        facts = self.known.facts
        while self._facts_seen < len(facts):
            value, sign = facts[self._facts_seen]
            self._facts_seen += 1
            if value.varies:
                self.known.learn(self._substituted(value), sign)

    def _substituted(self, value: RationalFunction) -> RationalFunction:
        if not value.varies:
            return value
        return self._polynomial(value.numerator) / self._polynomial(value.denominator)

    def _polynomial(self, polynomial: fmpq_mpoly) -> RationalFunction:
        total = self.field.number(0)
        for monomial, coefficient in self.field.collect(polynomial):
            term = self.field.lift(coefficient)
            for index, degree in self.field.generators(monomial).items():
                term *= self._cell(index) ** degree
            total += term
        return total

    def _cell(self, index: int) -> RationalFunction:
        if index not in self.cells:
            atom = self.functions.atoms.get(index)
            if atom is None:
                self.cells[index] = self.field.fresh()
            else:
                arguments = tuple(map(self._substituted, atom.arguments))
                self.cells[index] = self.functions.value_of(replace(atom, arguments=arguments))
        return self.cells[index]
