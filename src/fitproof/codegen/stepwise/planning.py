"""Spell a plan out for floating point: shift the columns, take the sums, eliminate, test the rank, undo the shift."""

from fractions import Fraction

from fitproof.codegen.plan import Plan
from fitproof.codegen.stepwise.accuracy import AccuracyWriter, LinearSolve, TermSizes
from fitproof.codegen.stepwise.constraints import without_constraints
from fitproof.codegen.stepwise.elimination import TreeMatrix, TreeVector, WrittenElimination
from fitproof.codegen.stepwise.prediction import prediction_of
from fitproof.codegen.stepwise.record import (
    Assignment,
    Guard,
    NoFit,
    Numerics,
    PlannedSum,
    RowPass,
    ShiftedColumn,
    StepwisePlan,
)
from fitproof.codegen.stepwise.shifts import moved_value, scale_of, shifted_penalty, unscaling, unshifting, value_of
from fitproof.codegen.stepwise.terms import Powers, ProductTerm, TargetProduct, as_products, rounding_scales
from fitproof.codegen.stepwise.trees import (
    StepNames,
    StepWriter,
    absolute,
    inverse_of,
    less,
    literal,
    product_of,
    square_root,
    sum_of,
    threshold,
)
from fitproof.expr.nodes import ONE, TWO, ZERO, Expression, Name
from fitproof.runtime.solving.rank import rounding_factor

# A sum of n products is off by up to n roundoffs, and the elimination adds some more. A term must stand clear of both.
_ELIMINATION_ROUNDOFFS = 32
_CLEARANCE = 8
_LONGEST_TEXT = 12
_TARGET = "target"


def spell_out(plan: Plan, numerics: Numerics) -> StepwisePlan:
    """Return the steps by which a target with this arithmetic finds the plan's parameters."""
    return _StepPlanner(plan, numerics).stepwise()


class _StepPlanner:
    """Collects the steps and sums of one plan."""

    def __init__(self, plan: Plan, numerics: Numerics) -> None:
        model = self.model = plan.model
        self.numerics = numerics
        self.names = StepNames(model)
        self.writer = StepWriter(self.names)
        self.outputs = {name: Assignment(self.names.fresh(name), tree) for name, tree in model.outputs.items()}
        self.count = self.names.fresh("n")
        self.free = without_constraints(model)
        products = self.parts = as_products(model, self.free.terms, self.free.target)
        self.terms = products.terms
        self.params = [term.param for term in self.terms]

        self.weight = None
        if model.weight:
            name = str(model.weight) if self._is_variable(model.weight) else self.names.fresh("weight")
            self.weight = Assignment(name, model.weight)
        self.evaluated: dict[Expression, str] = {}
        self.row_steps: list[Assignment] = []
        roles = {term.powers[0]: f"term_{term.param}" for term in self.terms if len(term.powers) == 1}
        self.columns = [
            self._column(tree, roles[place], products.has_intercept) for place, tree in enumerate(products.columns)
        ]
        if products.target:
            self.columns.append(self._target_from_columns(products.target))
        else:
            self.columns.append(self._column(self.free.target, _TARGET, products.has_intercept))
        self.target = (len(self.columns) - 1,)
        self.products: dict[Powers, Expression] = {(): ONE}
        self.products |= {(place,): Name(column.moved) for place, column in enumerate(self.columns)}
        self.sums: dict[Powers, PlannedSum] = {}
        self.rough_sums: list[PlannedSum] = []
        self.penalty = shifted_penalty(model, products, self.columns, self.free.bound)

    def stepwise(self) -> StepwisePlan:
        """Write all the steps, in the order in which they run."""
        matrix = self._matrix()
        right_sides = {
            term.param: less(self._sum(term.powers, self.target), [self.penalty.vector[term.param]])
            for term in self.terms
        }
        elimination = WrittenElimination(self.writer, self.params, matrix)
        self.writer.end_paragraph("Eliminate one parameter after another from the normal equations.")
        sizes, guards = self._rank_guards(elimination)
        target = self.products[self.target]
        absolute_sum = self._rough_sum(absolute(target), words=f"abs_{target}")
        guards = self._range_guards(matrix, sizes, absolute_sum) + guards
        spread = self._spread(absolute_sum, sizes)
        heading = "Find how far each term stands from the others, and how far rounding could move it."
        self.writer.end_paragraph(heading, rough=True)
        first = LinearSolve(elimination.solve(right_sides, "shifted"), spread)
        self.writer.end_paragraph("Substitute back, for the parameters of the shifted columns.")

        passes = []
        shifted, correction = first.solution, None
        row_steps, sums = tuple(self.row_steps), (*self.sums.values(), *self.rough_sums)
        if self.numerics.refines:
            passes.append(RowPass(row_steps, sums, self.writer.take()))
            fitted = [product_of(shifted[term.param], self.products[term.powers]) for term in self.terms]
            residual = Name(self.names.fresh("residual"))
            row_steps = (Assignment(residual.name, less(target, fitted)),)
            sums = tuple(self._row_sum(self.products[term.powers], residual) for term in self.terms)
            misfit = self._row_sum(absolute(residual), words=f"abs_{residual}", rough=True)
            scatter = product_of(Name(misfit.name), inverse_of(self._sum((), ())))
            correction = LinearSolve(self._corrections(elimination, shifted, sums), scatter)
            sums += (misfit,)
            shifted = {param: sum_of([shifted[param], correction.solution[param]]) for param in self.params}
        self._undo_shift(shifted)
        accuracy = AccuracyWriter(self.writer, self.numerics, self.parts, self.columns, self.free.bound, sizes)
        digits_tests = accuracy.tests(Name(self.count), first, correction)
        passes.append(RowPass(row_steps, sums, self.writer.take()))
        return StepwisePlan(
            model=self.model,
            weight=self.weight,
            evaluated=tuple(Assignment(name, tree) for tree, name in self.evaluated.items()),
            columns=tuple(self.columns),
            count=self.count,
            fewest_rows=1 if self.model.penalty else len(self.terms),
            passes=tuple(passes),
            guards=tuple(guards),
            digits_tests=tuple(digits_tests),
            outputs=self.outputs,
            prediction=prediction_of(self.model),
        )

    # Each row

    def _is_variable(self, tree: Expression) -> bool:
        return isinstance(tree, Name) and tree.name in self.model.variables

    def _evaluated(self, tree: Expression, role: str) -> str:
        """Return the name under which each row holds the value of a tree: its text if that is short, or its role."""
        if self._is_variable(tree):
            return str(tree)
        if tree not in self.evaluated:
            text = str(tree)
            is_short = text[0].isalpha() and len(self.names.legal(text)) <= _LONGEST_TEXT
            self.evaluated[tree] = self.names.fresh(text if is_short else role)
        return self.evaluated[tree]

    def _column(self, tree: Expression, role: str, is_shifted: bool) -> ShiftedColumn:
        name = self._evaluated(tree, role)
        shift = self.names.fresh(f"{self.numerics.shift_word}_{name}") if is_shifted else None
        scale = self.names.fresh(f"scale_{name}") if self.numerics.smallest is None else None
        # A function such as exp(-x) spans many decades on ordinary data, so it is no measure of far points.
        typical = self.names.fresh(f"typical_{name}") if role == _TARGET or self._is_variable(tree) else None
        if not shift and not scale:
            return ShiftedColumn(name, name, None, None, typical)
        moved = self.names.fresh(f"d{name}" if len(name) == 1 else f"d_{name}")
        column = ShiftedColumn(name, moved, shift, scale, typical)
        self.row_steps.append(Assignment(column.moved, moved_value(column)))
        return column

    def _target_from_columns(self, parts: list[TargetProduct]) -> ShiftedColumn:
        """Take dx² + dy² for x² + y², whose rounding far from the origin would swamp the curve."""
        moved = self.names.fresh("d_target")
        column = ShiftedColumn(moved, moved, None, None)
        if self.numerics.smallest is None:
            name = self._evaluated(self.free.target, _TARGET)
            column = ShiftedColumn(name, moved, None, self.names.fresh(f"scale_{name}"))
        shifted = [product_of(Name(other.moved), scale_of(other)) for other in self.columns]
        total = sum_of(product_of(part.coefficient, *(shifted[place] for place in part.powers)) for part in parts)
        self.row_steps.append(Assignment(moved, product_of(total, inverse_of(scale_of(column)))))
        return column

    def _product(self, powers: Powers) -> Expression:
        """Return the name of a product of shifted columns, which is one multiplication from a shorter one."""
        if powers not in self.products:
            value = product_of(self._product(powers[:-1]), self._product(powers[-1:]))
            step = Assignment(self.names.fresh(self._words(powers)), value)
            self.row_steps.append(step)
            self.products[powers] = Name(step.name)
        return self.products[powers]

    def _words(self, powers: Powers) -> str:
        """Name a product as the page would: dx_dy, or dx3 for a cube."""
        counts = {self.columns[place].moved: powers.count(place) for place in powers}
        return "_".join(name if count == 1 else f"{name}{count}" for name, count in counts.items())

    # The sums

    def _row_sum(self, *factors: Expression, words: str | None = None, rough: bool = False) -> PlannedSum:
        weights = [Name(self.weight.name)] if self.weight else []
        kept = [factor for factor in factors if factor != ONE]
        parts = ["sum", *map(str, weights), *([words] if words else map(str, kept))]
        return PlannedSum(self.names.fresh("_".join(parts)), (*weights, *kept), rough)

    def _sum(self, left: Powers, right: Powers) -> Expression:
        """Return the weighted sum of the product of two terms."""
        powers = tuple(sorted(left + right))
        if not powers and not self.weight:
            return Name(self.count)
        if powers not in self.sums:
            self.sums[powers] = self._row_sum(self._product(left), self._product(right), words=self._words(powers))
        return Name(self.sums[powers].name)

    def _rough_sum(self, *factors: Expression, words: str) -> Expression:
        self.rough_sums.append(self._row_sum(*factors, words=words, rough=True))
        return Name(self.rough_sums[-1].name)

    def _matrix(self) -> TreeMatrix:
        matrix: dict[str, dict[str, Expression]] = {}
        for row in self.terms:
            matrix[row.param] = {
                term.param: sum_of([self._sum(row.powers, term.powers), self.penalty.matrix[row.param][term.param]])
                for term in self.terms
            }
        return matrix

    # The tests

    def _range_guards(self, matrix: TreeMatrix, sizes: TermSizes, size: Expression) -> list[Guard]:
        """Refuse data whose sums or parameters underflow. `size` is the sum of the target's absolute values.

        A sum of 0 is left to the test of rank.
        """
        params = [param for param in self.params if matrix[param][param] != Name(self.count)]
        if self.numerics.smallest is None or not params:
            return []
        smallest = threshold(self.numerics.smallest)
        guards = []
        for param in params:
            diagonal = absolute(matrix[param][param])
            guards.append(Guard(diagonal, smallest, NoFit.UNDERFLOW, waived_by=(diagonal,)))
            right_side = product_of(size, sizes.rms[param])
            parameter = product_of(size, inverse_of(self._sum((), ())), inverse_of(sizes.rms[param]))
            for value in (right_side, parameter):
                guards.append(Guard(value, smallest, NoFit.UNDERFLOW, waived_by=(diagonal, size)))
        return guards

    def _rank_guards(self, elimination: WrittenElimination) -> tuple[TermSizes, list[Guard]]:
        """Refuse a term that differs from a combination of the others only by rounding: the sums', or the data's."""
        *earlier_pivots, _ = elimination.pivots.values()  # the last is tested against its noise
        guards = [Guard(pivot, ZERO, NoFit.DEPENDENT) for pivot in earlier_pivots if pivot != Name(self.count)]
        roundoffs = sum_of([Name(self.count), literal(_ELIMINATION_ROUNDOFFS)])
        tolerance = self.writer.named(
            "tolerance", product_of(threshold(_CLEARANCE * self.numerics.roundoff), roundoffs)
        )
        rms, rms_of_data, inflation = {}, {}, {}
        for term in self.terms:
            squares = self._sum(term.powers, term.powers)
            penalty = self.penalty.matrix[term.param][term.param]
            if penalty != ZERO:
                squares = sum_of([squares, absolute(penalty)])
            noise = sum_of([product_of(tolerance, squares), self._noise_of_inputs(term)])
            unexplained = elimination.unexplained(term.param)
            noise = self.writer.named(f"noise_{term.param}", noise)
            guards.append(Guard(unexplained, noise, NoFit.DEPENDENT))
            rms[term.param] = self.writer.named(f"rms_{term.param}", self._rms(squares))
            rms_of_data[term.param] = (
                rms[term.param] if penalty == ZERO else self._rms(self._sum(term.powers, term.powers))
            )
            at_least_noise = sum_of([absolute(unexplained), noise])  # keeps later steps in range where the test fails
            root = square_root(product_of(squares, inverse_of(at_least_noise)))
            inflation[term.param] = self.writer.named(f"inflation_{term.param}", root)
        return TermSizes(rms, rms_of_data, inflation), guards

    def _rms(self, squares: Expression) -> Expression:
        total_weight = self._sum((), ())
        return ONE if squares == total_weight else square_root(product_of(squares, inverse_of(total_weight)))

    def _spread(self, absolute_sum: Expression, sizes: TermSizes) -> Expression:
        """Return the mean absolute value of the shifted target, to which a penalty's pull is added."""
        pulls = [product_of(absolute(pull), inverse_of(sizes.rms[name])) for name, pull in self.penalty.vector.items()]
        return self.writer.named("spread", product_of(sum_of([absolute_sum, *pulls]), inverse_of(self._sum((), ()))))

    def _noise_of_inputs(self, term: ProductTerm) -> Expression:
        """Return twice the sum of squares at which Python's solvers take a column for rounding, to refuse no less."""
        if len(term.powers) != 1:
            return ZERO  # a product stands clear if its columns do, and passes the test of the sums
        (place,) = term.powers
        column = self.columns[place]
        per_scale = inverse_of(scale_of(column))
        squares = [self._sum(term.powers, term.powers)]
        if column.shift:
            shift = product_of(Name(column.shift), per_scale)
            squares.append(product_of(TWO, shift, self._sum(term.powers, ())))
            squares.append(product_of(shift, shift, self._sum((), ())))
        for tree in dict.fromkeys(rounding_scales(self.model, self.parts.columns[place])):
            if tree == ONE:
                squares.append(product_of(self._sum((), ()), per_scale, per_scale))
            else:
                name = self._evaluated(tree, f"size_{term.param}")
                scale = product_of(Name(name), per_scale)
                squares.append(self._rough_sum(scale, scale, words=f"{name}_squared"))
        return product_of(threshold(Fraction(2, rounding_factor(float(self.numerics.input_roundoff)))), sum_of(squares))

    # The parameters

    def _corrections(
        self, elimination: WrittenElimination, first: TreeVector, sums: tuple[PlannedSum, ...]
    ) -> TreeVector:
        """Fit the residuals with the same elimination, for what is to be added to the first fit."""
        right_sides = {}
        for param, total in zip(self.params, sums, strict=True):
            pulls = [product_of(entry, first[other]) for other, entry in self.penalty.matrix[param].items()]
            right_sides[param] = less(Name(total.name), [self.penalty.vector[param], *pulls])
        corrections = elimination.solve(right_sides, "correction")
        self.writer.end_paragraph("Fit the residuals too, which wins back most of what rounding has cost.")
        return corrections

    def _undo_shift(self, shifted: TreeVector) -> None:
        unscaled = {}
        for term in self.terms:
            value = product_of(shifted[term.param], scale_of(self.columns[-1]), *unscaling(term, self.columns))
            unscaled[term.param] = self.writer.named(f"unscaled_{term.param}", value)
        for param, form in unshifting(self.parts, self.columns).items():
            self.writer.assign(param, value_of(form, unscaled))
        for param, form in self.free.bound.items():
            self.writer.assign(param, value_of(form, {name: Name(name) for name in self.params}))
        self.writer.end_paragraph("Undo the shift, for the model's own parameters.")
