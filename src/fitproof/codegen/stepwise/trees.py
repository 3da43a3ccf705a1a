"""Build the trees of a plan, leaving out each term that is 0 and each factor that is 1, and name them."""

import re
from collections.abc import Iterable
from fractions import Fraction

from fitproof.codegen.names import Identifiers
from fitproof.codegen.stepwise.record import Assignment, StepGroup
from fitproof.expr.calculus import applied
from fitproof.expr.nodes import ONE, ZERO, Add, Expression, Multiply, Name, Negate, Number, Power, Reciprocal
from fitproof.model import Model

_LONGEST_NAME = 40


def literal(value: Fraction | int) -> Expression:
    """Return a number of either sign."""
    return Number(Fraction(value)) if value >= 0 else Negate(Number(Fraction(-value)))


def threshold(value: Fraction) -> Expression:
    """Round a threshold to two digits, for the reader."""
    return literal(Fraction(f"{float(value):.1e}"))


def absolute(tree: Expression) -> Expression:
    """Return |tree|."""
    if isinstance(tree, Negate):
        return absolute(tree.operand)
    return tree if isinstance(tree, Number) else applied("abs(u)", [tree])


def square_root(tree: Expression) -> Expression:
    """Return √tree."""
    return applied("sqrt(u)", [tree])


def negative(tree: Expression) -> Expression:
    """Return −tree."""
    if isinstance(tree, Negate):
        return tree.operand
    return ZERO if tree == ZERO else Negate(tree)


def sum_of(terms: Iterable[Expression]) -> Expression:
    """Return a sum, in the order given."""
    kept = tuple(term for term in terms if term != ZERO)
    if len(kept) > 1:
        return Add(kept)
    return kept[0] if kept else ZERO


def less(tree: Expression, terms: Iterable[Expression]) -> Expression:
    """Return a tree less each of these terms."""
    return sum_of([tree, *map(negative, terms)])


def product_of(*factors: Expression) -> Expression:
    """Return a product, with any minus sign in front."""
    for place, factor in enumerate(factors):
        if isinstance(factor, Negate):
            return negative(product_of(*factors[:place], factor.operand, *factors[place + 1 :]))
    if ZERO in factors:
        return ZERO
    kept = [factor for factor in factors if factor != ONE]
    if not kept or isinstance(kept[0], Reciprocal):
        kept.insert(0, ONE)
    return Multiply(tuple(kept)) if len(kept) > 1 else kept[0]


def inverse_of(tree: Expression) -> Expression:
    """Return a factor that divides by a tree."""
    return ONE if tree == ONE else Reciprocal(tree)


def power_of(base: Expression, exponent: int) -> Expression:
    """Return a whole power that is not negative."""
    if exponent > 1:
        return Power(base, literal(exponent))
    return base if exponent == 1 else ONE


class StepNames(Identifiers):
    """The names within a plan. The model's own stay as they are, and each back end respells what it must."""

    reserved = frozenset()

    def __init__(self, model: Model) -> None:
        self._own = {*model.variables, *model.constants, *model.params}
        super().__init__(model)

    def legal(self, text: str) -> str:
        if text in self._own:
            return text
        for sign, word in (("**", " pow "), ("/", " over "), (" - ", " minus "), (" + ", " plus ")):
            text = text.replace(sign, word)
        return re.sub(r"\W+", "_", text).strip("_")[:_LONGEST_NAME]


class StepWriter:
    """Collects the steps that follow a pass's sums."""

    def __init__(self, names: StepNames) -> None:
        self._names = names
        self._steps: list[Assignment] = []
        self._paragraphs: list[StepGroup] = []

    def named(self, wanted: str, value: Expression) -> Expression:
        """Make a step of a value unless it is a name or a number already, and return what stands for it."""
        if isinstance(value, Name | Number):
            return value
        return self.assign(self._names.fresh(wanted), value)

    def assign(self, name: str, value: Expression) -> Name:
        """Make a step under exactly this name."""
        self._steps.append(Assignment(name, value))
        return Name(name)

    def end_paragraph(self, heading: str, rough: bool = False, for_allowances: bool = False) -> None:
        """Put the latest steps under a heading."""
        if self._steps:
            self._paragraphs.append(StepGroup(heading, tuple(self._steps), rough, for_allowances))
        self._steps = []

    def take(self) -> tuple[StepGroup, ...]:
        """Hand over the paragraphs, and start afresh."""
        paragraphs, self._paragraphs = self._paragraphs, []
        return tuple(paragraphs)
