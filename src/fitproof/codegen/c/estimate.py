"""How many digits a device can be asked for on one data set, found by running the plan with rounding of its own."""

import math
import random
from collections.abc import Mapping
from fractions import Fraction

from fitproof.checking import exact
from fitproof.codegen.c.reals import RealType
from fitproof.codegen.stepwise.check import FractionRun, SampleData
from fitproof.codegen.stepwise.record import StepwisePlan
from fitproof.expr.nodes import Call, Expression, Pi, Power
from fitproof.model.polynomial import number

_TRIALS = 2
_ROUNDOFFS = 8  # by which each step may be off: more than a pair's operation or libm's function is
_MARGIN = 4  # by which a test of rank or of digits must pass


def safe_digits(plan: StepwisePlan, real: RealType, sample: SampleData, params: Mapping[str, Fraction]) -> int:
    """Return a number of digits that a sound device keeps, or 0 if it may find no fit."""
    largest = max(map(abs, params.values())) or 1
    worst = Fraction(1, 10**real.promised_digits)
    for seed in range(_TRIALS):
        run = _RoundingRun(plan, real, seed)
        try:
            found = run.values(sample)
            for guard in plan.guards:
                if run.evaluate(guard.larger, found) <= _MARGIN * run.evaluate(guard.smaller, found):
                    return 0
            for test in plan.digits_tests:
                if run.evaluate(test.limit, found) < _MARGIN * run.evaluate(test.error, found):
                    return 0
        except exact.Unsolvable:
            return 0
        if max(map(abs, found.values())) > real.largest_safe:
            return 0
        errors = [abs(found[name] - value) / (abs(value) or largest) for name, value in params.items()]
        worst = max(worst, 10 * max(errors))
    return 0 if worst >= 1 else math.floor(1e-9 - math.log10(worst))


class _RoundingRun(FractionRun):
    """Disturbs each step by a seeded error, of the size that C's would have at worst."""

    def __init__(self, plan: StepwisePlan, real: RealType, seed: int) -> None:
        super().__init__(plan)
        self._numerics = real.numerics
        self._random = random.Random(seed)

    def evaluate(self, tree: Expression, values: Mapping[str, Fraction]) -> Fraction:
        if not any(map(_is_left_to_libm, tree.walk())):
            return super().evaluate(tree, values)
        roundoff = self._numerics.input_roundoff
        arguments = {name: self._disturbed(values[name], roundoff) for name in tree.names}
        return self._disturbed(exact.evaluate(self.model, tree, arguments), roundoff)

    def stored(self, value: Fraction) -> Fraction:
        return self._disturbed(value, self._numerics.roundoff)

    def _disturbed(self, value: Fraction, roundoff: Fraction) -> Fraction:
        """Move a value, and cut it short, so that fractions do not grow from step to step."""
        if value == 0:
            return value
        size = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length())
        unit = size * roundoff
        return unit * (round(value / unit) + self._random.randint(-_ROUNDOFFS, _ROUNDOFFS))


def _is_left_to_libm(node: object) -> bool:
    if isinstance(node, Power):
        exponent = number(node.exponent)
        return exponent is None or exponent.denominator != 1
    return isinstance(node, Call | Pi)
