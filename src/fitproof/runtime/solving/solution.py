"""From sums to parameters and statistics: one program for every arithmetic.

The sums may be integers, object arrays of integers (one entry a fit) or traced balls. So nothing here looks at a
value, and results come back as ratios that are yet to be rounded. They mean something only if `rank.py`'s tests pass.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Generic

from ..arithmetic.elimination import Swept, combination, dot, restrict, sweep
from ..arithmetic.operands import Matrix, N, Vector
from ..arithmetic.ratio import Ratio, Rational, common_denominator
from ..formulas.trees import Tree, evaluate
from ..lazy import lazy
from .problem import FitProblem, GeneratedFunction


class NormalSystem(Generic[N]):
    """The squared error as a quadratic form, and the sums that go with it, all over one denominator.

    Attributes:
        form: The symmetric matrix A with error = (β, −1)ᵀ·A·(β, −1). All rows but the last are the normal equations.
        denominator: That of all the others.
        left_sums: Σw, Σw·left and Σw·left².
        term_sizes: For each term, the sum of squares that its rounding is measured against.
    """

    def __init__(self, form: Matrix[N], denominator: int, left_sums: Vector[N], term_sizes: Vector[N]) -> None:
        self.form = form
        self.denominator = denominator
        self.left_sums = left_sums
        self.term_sizes = term_sizes


class Solution(Generic[N]):
    """The least-squares solution for the sums `sums / scale` over `count` rows."""

    def __init__(self, problem: FitProblem, sums: Sequence[N], scale: int, count: N) -> None:
        self.problem = problem
        self.sums = sums
        self.scale = scale
        self.count = count

    # The fast path takes its sums about a nearby point, and overrides these three.

    @property
    def original(self) -> "Solution[N]":
        """The same problem in the data's own coordinates."""
        return self

    def restore(self, vector: Vector[N]) -> Vector[N]:
        """Take a vector (β, −1), or a direction (β, 0), to the data's own coordinates."""
        return vector

    @property
    def left_sums(self) -> Vector[N]:
        """Σw, Σw·left and Σw·left², over `system`'s denominator."""
        return self.system.left_sums

    def evaluate(self, *functions: GeneratedFunction) -> tuple[Matrix[N], int]:
        """Run generated formulas on the sums, and return their rows over one denominator."""
        if self.problem.tables.homogeneous:
            rows: Matrix[N] = []
            for function in functions:
                rows += function(*self.sums)
            return rows, self.scale
        arguments = [*(Ratio(value, self.scale) for value in self.sums), *self.problem.scalars]
        return common_denominator([row for function in functions for row in function(*arguments)])

    @lazy
    def system(self) -> NormalSystem[N]:
        """The normal equations, bordered to give the squared error."""
        tables, size = self.problem.tables, self.problem.size
        rows, denominator = self.evaluate(tables.normal_equations, tables.squares)
        *equations, error_at_zero, left_sums, term_sizes = rows
        form = [[*row[:size], row[-1]] for row in equations[:size]]  # without the constraints and their multipliers
        right_hand_sides = [row[-1] for row in form]
        form.append([*right_hand_sides, *error_at_zero])
        return NormalSystem(form, denominator, left_sums, term_sizes)

    @lazy
    def free_form(self) -> Matrix[N]:
        """The form in the directions that the constraints leave free."""
        basis = self.problem.basis
        return restrict(self.system.form, basis) if basis else self.system.form

    @lazy
    def swept(self) -> Swept[N]:
        """The free form with its unknowns eliminated."""
        return sweep(self.free_form)

    @lazy
    def vector(self) -> Vector[N]:
        """(β, −1) times a denominator: from the derived closed form where there is one, else by elimination."""
        problem = self.problem
        formulas = problem.tables.formulas
        if formulas:
            rows = formulas(*self.sums) if problem.tables.homogeneous else self.evaluate(formulas)[0]
            numerators, (determinant,) = rows
            return [*numerators, -determinant]
        if problem.basis:
            return combination(problem.basis, self.swept.minimizer)
        return self.swept.minimizer

    @lazy
    def params(self) -> list[Ratio[N]]:
        """The parameters, in the data's own coordinates."""
        *numerators, last = self.restore(self.vector)
        denominator = -last
        return [Ratio(numerator, denominator) for numerator in numerators]

    @lazy
    def inverse(self) -> Matrix[N]:
        """M⁻¹ within the constraints, times `swept`'s denominator, for M as it stands in `system`."""
        inverted = sweep(self.free_form, invert=True).matrix
        matrix = [[-entry for entry in row[:-1]] for row in inverted[:-1]]
        if self.problem.basis:
            directions = [vector[:-1] for vector in self.problem.basis[:-1]]
            by_parameter = [[direction[j] for direction in directions] for j in range(self.problem.size)]
            matrix = restrict(matrix, by_parameter)
        return self._restored_and_transposed(self._restored_and_transposed(matrix))

    def _restored_and_transposed(self, matrix: Matrix[N]) -> Matrix[N]:
        """Take each row, as a direction, to the data's own coordinates, and make it a column."""
        rows = [self.restore([*row, 0])[:-1] for row in matrix]
        return [list(column) for column in zip(*rows, strict=True)]

    @lazy
    def rss(self) -> Ratio[N]:
        """The weighted sum of squared residuals, without the penalty."""
        system, vector, problem = self.system, self.vector, self.problem
        error: Ratio[N]
        if problem.basis:
            ((value,),) = restrict(system.form, [vector])
            error = Ratio(value, vector[-1] * vector[-1] * system.denominator)
        else:  # all rows but the last are the normal equations, and give 0
            error = Ratio(dot(system.form[-1], vector), vector[-1] * system.denominator)
        if problem.tables.penalty:
            return error - problem.tables.penalty(*self.params, *problem.scalars)
        return error

    @property
    def dof(self) -> N:
        """The degrees of freedom."""
        return self.count - self.problem.unknowns

    @lazy
    def r_squared(self) -> Ratio[N]:
        """R², against the best constant that the model can fit. It is 0/0 if there is none."""
        weights, total, squares = self.left_sums
        denominator = self.system.denominator
        if self.problem.tables.baseline == "mean":
            return 1 - self.rss / Ratio(squares * weights - total * total, denominator * weights)
        if self.problem.baseline is None:
            return Ratio(0, 0)
        top, bottom = self.problem.baseline.as_integer_ratio()
        about_baseline = squares * (bottom * bottom) - total * (2 * top * bottom) + weights * (top * top)
        return 1 - self.rss / Ratio(about_baseline, denominator * bottom * bottom)

    @lazy
    def unit_variance(self) -> Ratio[N]:
        """What `inverse` is multiplied by to give the covariance. It is 0/0 under a penalty."""
        if self.problem.tables.penalty:
            return Ratio(0, 0)
        unit: Ratio[N] = Ratio(self.system.denominator, self.swept.denominator)
        if self.problem.tables.sigma:  # the scatter is known, and need not be estimated
            return unit
        return unit * self.rss / Ratio(self.dof)

    @lazy
    def variances(self) -> list[Ratio[N]]:
        """The variance of each parameter."""
        return [self.unit_variance * Ratio(row[j]) for j, row in enumerate(self.inverse)]

    def _rational_values(self, trees: Iterable[Tree]) -> list[Ratio[N] | int | Fraction]:
        """Evaluate rational trees in the parameters and constants."""
        from ..formulas.gradients import on_ratios

        tables = self.problem.tables
        values: list[Ratio[N] | int | Fraction] = [*self.params, *self.problem.constants]
        known = dict(zip(tables.params + tables.constants, values, strict=True))
        return evaluate(trees, known, on_ratios)

    @lazy
    def output_parts(self) -> list[Ratio[N]]:
        """The rational parts of `ModelTables.output_plan`."""
        return [Ratio.of(part) for part in self._rational_values(self.problem.tables.output_plan.parts)]

    @lazy
    def output_covariances(self) -> list[Ratio[N]]:
        """Its covariances."""
        plan = self.problem.tables.output_plan
        directions = list(map(self._rational_values, plan.directions))
        products = [[_dot_ratios(direction, row) for row in self.inverse] for direction in directions]
        covariances = [_dot_ratios(directions[i], products[j]) for i, j in plan.covariances.values()]
        return [self.unit_variance * covariance for covariance in covariances]


def _dot_ratios(left: "Sequence[Rational[N]]", right: "Sequence[Rational[N]]") -> Ratio[N]:
    """Return Σ left·right, skipping entries of `left` that are the integer 0."""
    total: Ratio[N] = Ratio(0)
    for a, b in zip(left, right, strict=False):
        if type(a) is not int or a != 0:
            factor: Ratio[N] = Ratio.of(b)
            total = factor * a + total
    return total
