"""What is known in one case of a proof: equations, kept as rewriting rules, on top of the signs.

Everything recorded here is true of all data that falls under the case, in every row. Where the reasoning needs to
know which of several things holds, it calls `choose`, and the prover runs every choice.
"""

from dataclasses import dataclass
from functools import reduce
from operator import mul

from flint import fmpq_mpoly

from fitproof.claims.kernel.field import FunctionField, Impossible, RationalFunction
from fitproof.claims.kernel.signs import SignKnowledge, factorise


@dataclass(frozen=True)
class RewriteRule:
    """The equation lead·gᵈ = tail for a generator g, where lead is not zero and tail has a lower degree in g."""

    degree: int
    lead: fmpq_mpoly
    tail: fmpq_mpoly


class Knowledge(SignKnowledge):
    """The equations and signs of one case. `path` holds the choices to make; past its end, the first is taken."""

    def __init__(self, field: FunctionField, path: list[int]) -> None:
        super().__init__(field)
        self.path = path
        self.widths: list[int] = []  # how many alternatives each choice so far had
        self.rules: dict[int, RewriteRule] = {}  # by the generator that they replace

    # Cases

    def choose(self, width: int) -> int:
        """Pick one of `width` alternatives, of which at least one must hold."""
        depth = len(self.widths)
        self.widths.append(width)
        return self.path[depth] if depth < len(self.path) else 0

    def other_paths(self) -> list[list[int]]:
        """Return a path to each alternative that was passed over, where the first was taken by default."""
        paths = []
        for depth in range(len(self.path), len(self.widths)):
            taken = self.path + [0] * (depth - len(self.path))
            paths += [[*taken, choice] for choice in range(1, self.widths[depth])]
        return paths

    # Equations

    def reduce(self, polynomial: fmpq_mpoly) -> RationalFunction:
        """Return the same number, with every rule applied to its numerator."""
        field = self.field
        divisor = field.one
        while self.rules and not polynomial.is_one():
            degrees = polynomial.degrees()
            index = next((index for index, rule in self.rules.items() if degrees[index] >= rule.degree), None)
            if index is None:
                break
            rule = self.rules[index]
            high, low = divmod(polynomial, field.ring.gen(index) ** rule.degree)
            polynomial = field.times(high, rule.tail) + field.times(low, rule.lead)
            divisor = field.times(divisor, rule.lead)
        return field.quotient(polynomial, divisor)

    def normal(self, value: RationalFunction) -> RationalFunction:
        """Return the same number, in a form to which no rule applies."""
        while True:
            above = self.reduce(value.numerator)
            below = self.reduce(value.denominator)
            if above.numerator == value.numerator and below.numerator == value.denominator:
                return value
            value = above / below

    def is_zero(self, value: RationalFunction) -> bool:
        """Tell whether the rules reduce a value to zero."""
        return self.reduce(value.numerator).numerator.is_zero()

    def assume(self, value: RationalFunction) -> None:
        """Record that a value is zero. To drop some of that knowledge is always sound."""
        polynomial = self.reduce(value.numerator).numerator
        if polynomial.is_zero() or self._solve_plainly(polynomial):
            return
        factor = self._choose_zero_factor(polynomial)
        weak_sign, _ = self._judge_terms(self._factor(factor))
        if weak_sign:
            for _coefficient, term in self.field.lift(factor).terms():  # terms of one sign cannot cancel
                self.assume(term)
        else:
            self._solve(factor)

    def _choose_zero_factor(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """Return the factor of a zero polynomial that is zero in this case."""
        powers = factorise(polynomial).powers
        factors = [factor for factor, _ in powers if not self.holds(self.field.lift(factor), "≠")]
        if not factors:
            raise Impossible
        varying = [factor for factor in factors if self.field.varies(factor)]
        if varying:  # which of these is zero may differ from row to row, so they stay together
            factors = [factor for factor in factors if factor not in varying] + [reduce(mul, varying)]
        return factors[self.choose(len(factors))]

    def _replaceable(self, polynomial: fmpq_mpoly) -> dict[int, int]:
        """Return the degrees of the generators that an equation may be solved for, newest first."""
        degrees = dict(reversed(self.field.generators(polynomial).items()))
        if self.field.varies(polynomial):
            return {index: degree for index, degree in degrees.items() if index in self.field.row_generators}
        return degrees

    def _solve_plainly(self, polynomial: fmpq_mpoly) -> bool:
        """Turn polynomial = 0 into a linear rule whose lead is a number, and tell whether that was possible."""
        for index, degree in self._replaceable(polynomial).items():
            if degree == 1:
                rule = self._rule(polynomial, index, degree)
                if rule.lead.is_constant():
                    self.rewrite(index, rule)
                    return True
        return False

    def _solve(self, polynomial: fmpq_mpoly) -> None:
        """Turn polynomial = 0 into a rule. If no lead is known not to be zero, there are two cases."""
        degrees = self._replaceable(polynomial)
        linear = [index for index, degree in degrees.items() if degree == 1]
        newest = next(iter(degrees))
        candidates = [*linear, newest]
        for index in candidates:
            rule = self._rule(polynomial, index, degrees[index])
            if rule.lead.is_constant() or self.holds(self.field.lift(rule.lead), "≠"):
                self.rewrite(index, rule)
                return
        if self.field.varies(polynomial):
            return  # the lead may be zero in some rows only, so the equation is dropped
        index = candidates[0]
        rule = self._rule(polynomial, index, degrees[index])
        if self.choose(2) == 0:
            self.learn(self.field.lift(rule.lead), "≠")
            self.rewrite(index, rule)
        else:
            self.assume(self.field.lift(rule.lead))
            self.assume(self.field.lift(rule.tail))

    def _rule(self, polynomial: fmpq_mpoly, index: int, degree: int) -> RewriteRule:
        lead, rest = divmod(polynomial, self.field.ring.gen(index) ** degree)
        return RewriteRule(degree, lead, -rest)

    def rewrite(self, index: int, rule: RewriteRule) -> None:
        """Add a rule, and solve afresh the nonlinear equations that it changes."""
        field = self.field
        stale = []
        for other, old in list(self.rules.items()):
            if old.degree > 1 and (other == index or (rule.degree == 1 and other not in field.row_generators)):
                equation = old.lead * field.ring.gen(other) ** old.degree - old.tail
                if index in field.generators(equation):
                    stale.append(equation)
                    del self.rules[other]
        self.rules[index] = rule
        self.changes += 1
        for equation in stale:
            self.assume(field.lift(equation))

    def find_zeros(self) -> None:
        """Find what must be zero: a value that is both ≥ 0 and ≤ 0, or terms of one sign whose sum is zero."""
        for value, sign in list(self.facts):
            if sign != "≠" and self.holds(-value, "≥"):
                self.assume(value)
        for total, summand in list(self.row_sums):
            for signed_summand, signed_total in ((summand, total), (-summand, -total)):
                if self.holds(signed_summand, "≥") and (self.is_zero(total) or self.holds(-signed_total, "≥")):
                    self.assume(summand)
        self.review()
