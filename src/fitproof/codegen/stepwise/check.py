"""Run a stepwise plan in fractions. With no rounding, it must give exactly the reference's parameters."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import prod
from statistics import median
from typing import NamedTuple

from fitproof.checking import exact
from fitproof.codegen.stepwise.record import Assignment, StepwisePlan
from fitproof.errors import CheckError
from fitproof.expr.nodes import Expression
from fitproof.model import Model


class SampleData(NamedTuple):
    """Data on which a model has a fit."""

    about: str
    columns: Mapping[str, Sequence[float]]
    constants: Mapping[str, float]


def check_stepwise(plan: StepwisePlan, sample: SampleData) -> None:
    """Raise a CheckError unless the plan solves its model on this data."""
    expected = exact.solve(plan.model, sample.columns, sample.constants)
    try:
        found = FractionRun(plan).values(sample)
        wrong = [param for param, value in expected.items() if found[param] != value]
        fault = f"its {wrong[0]} differs" if wrong else None
    except (LookupError, exact.Unsolvable) as error:
        fault = f"a step has no value ({error})"
    if fault:
        raise CheckError(
            f"The plan for {plan.model.equation} failed its check against the exact solution: {fault}.\n"
            "Nothing was written. This is a fault in fitproof, not in the model."
        )


class FractionRun:
    """Takes a plan's steps in fractions, with the first row as the shift."""

    def __init__(self, plan: StepwisePlan) -> None:
        self.plan = plan
        self.model = Model(**plan.model.arguments)  # a model remembers each tree that it evaluates, so this is a copy

    def evaluate(self, tree: Expression, values: Mapping[str, Fraction]) -> Fraction:
        """Return the value of one step."""
        return self.stored(exact.evaluate(self.model, tree, values))

    def stored(self, value: Fraction) -> Fraction:
        """Return what is kept of a result: here all of it."""
        return value

    def values(self, sample: SampleData) -> dict[str, Fraction]:
        """Return the value of each sum, and of each step that follows the sums."""
        plan = self.plan
        known = {name: Fraction(value) for name, value in sample.constants.items()}
        rows = []
        for cells in zip(*sample.columns.values(), strict=True):
            row = known | {name: Fraction(cell) for name, cell in zip(sample.columns, cells, strict=True)}
            self._take([plan.weight] if plan.weight else [], row)
            if not plan.weight or row[plan.weight.name] != 0:
                self._take(plan.evaluated, row)
                rows.append(row)

        known[plan.count] = Fraction(len(rows))
        for place, column in enumerate(plan.columns):
            if column.shift:
                known[column.shift] = rows[0][column.name]
            if column.scale:  # any scale must do, so each column gets another
                known[column.scale] = Fraction(2 * place + 5, 4)
            if column.typical:
                known[column.typical] = median(
                    [abs(row[column.name]) for row in rows if row[column.name]] or [Fraction(1)]
                )
        for row_pass in plan.passes:
            for row in rows:
                row |= known
                self._take(row_pass.row_steps, row)
            for total in row_pass.sums:
                products = [prod(self.evaluate(factor, row) for factor in total.factors) for row in rows]
                known[total.name] = self.stored(Fraction(sum(products)))
            self._take(row_pass.steps, known)
        return known

    def _take(self, steps: Iterable[Assignment], values: dict[str, Fraction]) -> None:
        for step in steps:
            values[step.name] = self.evaluate(step.value, values)
