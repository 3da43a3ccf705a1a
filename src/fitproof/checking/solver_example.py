"""Example data for checking a solver: its exact sums, and what the exact reference makes of it.

Real data would have to lie in the domain of every factor and give positive weights, and no search finds such data for
every model. So each factor, such as `log(x - 1000)`, is a seeded column of its own, and a row whose weight is negative
is counted a negative number of times.
"""

import math
import random
from collections.abc import Callable, Mapping
from copy import copy
from fractions import Fraction
from functools import cached_property
from operator import mul

from fitproof.checking import exact
from fitproof.expr.nodes import ONE, Expression, Multiply, Name, Number, Reciprocal
from fitproof.model import Model
from fitproof.model.linearity import LinearConstraint
from fitproof.runtime.solving.problem import FitProblem, ModelTables
from fitproof.runtime.solving.solution import Solution

_UNIT = 2**15  # seeded values are whole multiples of 1/_UNIT, between -2 and 2
_SPARE = 2  # rows beyond the number of parameters, so that the residuals are not zero
_COPIES = "(copies)"  # the column that says how often a row counts; no name of a model has brackets


class SeededExample:
    """One data set for a solver. Each `attempt` gives another.

    Attributes:
        scalars: The value of each constant, and of each factor that is free of data.
        sums: The solver's sums, times `scale`.
        best: The reference's parameters, or None if there is no minimum.
    """

    def __init__(self, model: Model, tables: ModelTables, attempt: int) -> None:
        self.model = model
        self.tables = tables
        self.attempt = attempt
        self.reference = _with_factors_as_names(model)
        self.size = len(model.params) + _SPARE

        variables = set(model.variables)
        self.scalar_factors = [text for text, factor in tables.factors.items() if variables.isdisjoint(factor.needs)]
        self.scalars = {text: self._scalar(text) for text in (*self.reference.constants, *self.scalar_factors)}
        columns = {text: self._seeded(text) for text in (*self.reference.variables, *tables.columns)}
        self.rows = [self._row(columns, index) for index in range(self.size)]

        self.scale = _UNIT ** max(map(len, tables.monomials))
        copies = [int(row[_COPIES]) for row in self.rows]
        self.sums = []
        for monomial in tables.monomials:
            products = copies
            for text in monomial:
                products = list(map(mul, products, columns[text]))
            self.sums.append(sum(products) * (self.scale // _UNIT ** len(monomial)))
        self.best = self._solve()

    def solution(self, functions: Mapping[str, Callable[..., object] | None]) -> Solution[int]:
        """Give the sums to the solver, with these functions in place of its own of the same names."""
        factors = dict(self.tables.factors)
        for text in self.scalar_factors:
            factors[text] = factors[text]._replace(function=_always(self.scalars[text]), exact=True)
        tables = self.tables.replaced(factors=factors, **functions)
        problem = FitProblem(tables, tuple(self.scalars[name] for name in self.model.constants))
        return Solution(problem, self.sums, self.scale, self.size)

    @cached_property
    def rss(self) -> Fraction | None:
        """The weighted sum of squared residuals at the reference's parameters, if there are any."""
        if self.best is None:
            return None
        # Over one denominator, so that no long fraction is reduced for each term.
        denominator = math.lcm(*(value.denominator for value in self.best.values()))
        numerators = [int(value * denominator) for value in self.best.values()]
        total = Fraction(0)
        for row in self.rows:
            terms = [self._value(term, row) for term in self.reference.terms.values()]
            residual = self._value(self.reference.target, row) * denominator - sum(map(mul, terms, numerators))
            total += self._weight(row) * residual**2
        return total / denominator**2

    @cached_property
    def left_sums(self) -> list[Fraction]:
        """The sums of w, w·left and w·left²."""
        totals = [Fraction(0), Fraction(0), Fraction(0)]
        for row in self.rows:
            weight = self._weight(row)
            left = self._value(self.reference.response, row)
            totals = [total + weight * left**power for power, total in enumerate(totals)]
        return totals

    def _seeded(self, text: str) -> list[int]:
        """Return a column, in multiples of 1/_UNIT."""
        generator = random.Random(f"{self.attempt} {text}")
        return [generator.choice((-1, 1)) * generator.randrange(1, 2 * _UNIT) for _ in range(self.size)]

    def _scalar(self, text: str) -> Fraction:
        """Return a scalar's value. In every other attempt all are positive, as a penalty's strength usually is."""
        value = Fraction(self._seeded(text)[0], _UNIT)
        return abs(value) if self.attempt % 2 == 0 or text == self.tables.sigma else value

    def _row(self, columns: Mapping[str, list[int]], index: int) -> dict[str, Fraction]:
        """Return one row, with the scalars and with how often it counts."""
        row = self.scalars | {text: Fraction(column[index], _UNIT) for text, column in columns.items()}
        # The more often the rows count, the more of a penalty that curves downwards they outweigh.
        row[_COPIES] = Fraction(10 ** (self.attempt**3) if self.model.penalty else 1)
        if self._weight(row) < 0:
            row[_COPIES] = -row[_COPIES]
        return row

    def _solve(self) -> dict[str, Fraction] | None:
        columns = {text: [row[text] for row in self.rows] for text in self.reference.variables}
        try:
            return exact.solve(self.reference, columns, self.scalars)
        except exact.Unsolvable:
            return None

    def _weight(self, row: Mapping[str, Fraction]) -> Fraction:
        return self._value(self.reference.weight or ONE, row)

    def _value(self, tree: Expression, row: Mapping[str, Fraction]) -> Fraction:
        return exact.evaluate(self.reference, tree, row)


def _always(value: Fraction) -> Callable[..., Fraction]:
    return lambda *_: value


def _with_factors_as_names(model: Model) -> Model:
    """Return the model as the reference is to read it: each factor is a variable or a constant, named by its text."""

    def named(tree: Expression) -> Expression:
        if factor := model.factor(tree):
            return Name(str(factor.node))
        polynomial = model.expand(tree)
        if polynomial.keys() <= {()} and not isinstance(tree, Reciprocal):
            return Number(polynomial.get((), Fraction(0)))
        return tree.map_children(named)

    result = copy(model)
    result.terms = {param: named(term) for param, term in model.terms.items()}
    result.target = named(model.target)
    result.response = named(model.response)
    result.sigma = None
    result.weight = Multiply((Name(_COPIES), named(model.weight or ONE)))
    result.linear_constraints = []
    for constraint in model.linear_constraints:
        coefficients = {param: named(tree) for param, tree in constraint.coefficients.items()}
        result.linear_constraints.append(LinearConstraint(coefficients, named(constraint.constant)))

    trees = [*result.terms.values(), result.target, result.response, result.weight]
    trees += [entry for constraint in result.linear_constraints for entry in constraint.entries]
    in_trees = [name for tree in trees for name in tree.names]
    names = dict.fromkeys([*model.variables, *model.constants, *model.factors, *in_trees])
    result.constants = tuple(name for name in names if model.is_scalar(name))
    result.variables = tuple(name for name in names if not model.is_scalar(name))
    return result
