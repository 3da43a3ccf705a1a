"""Estimate how far rounding has moved each parameter, and refuse a fit whose digits are lost.

The test of rank cannot see all such fits. One far point makes every sum huge, and leaves the terms well apart, but an
intercept of ordinary size is then a small difference of huge numbers.

The estimate is the first-order bound for the normal equations M·z = r. Each sum is off by a roundoff of the size of
its two factors, and |M⁻¹|ⱼₖ is at most 1/√(unexplainedⱼ·unexplainedₖ). It lets all errors fall the worst way, so the
true error is mostly a hundred times smaller.

No arithmetic gives a parameter of 0 any digits. So an error also passes if it is negligible beside the size that the
parameter would need to matter in a typical row, which far points do not change.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from fitproof.codegen.stepwise.constraints import AffineForm
from fitproof.codegen.stepwise.elimination import TreeVector
from fitproof.codegen.stepwise.record import DigitsTest, Numerics, ShiftedColumn
from fitproof.codegen.stepwise.shifts import scale_of, unscaling, unshifting
from fitproof.codegen.stepwise.terms import ProductTerms
from fitproof.codegen.stepwise.trees import (
    StepWriter,
    absolute,
    inverse_of,
    product_of,
    square_root,
    sum_of,
    threshold,
)
from fitproof.expr.nodes import ONE, ZERO, Expression, Name


class TermSizes(NamedTuple):
    """How large the shifted terms are, by parameter.

    Attributes:
        rms: The root of a term's mean square, to which a penalty adds.
        rms_of_data: The same without the penalty.
        inflation: The root of its variance inflation factor, which is 1 if it has nothing in common with other terms.
    """

    rms: TreeVector
    rms_of_data: TreeVector
    inflation: TreeVector


class LinearSolve(NamedTuple):
    """A solution of the normal equations, and the mean absolute value of what it was fitted to."""

    solution: TreeVector
    spread: Expression


class AccuracyWriter:
    """Writes the steps that estimate the errors, and those that find which errors are negligible."""

    def __init__(
        self,
        writer: StepWriter,
        numerics: Numerics,
        products: ProductTerms,
        columns: Sequence[ShiftedColumn],
        bound: Mapping[str, AffineForm],
        sizes: TermSizes,
    ) -> None:
        self._writer = writer
        self._numerics = numerics
        self._products = products
        self._columns = columns
        self._bound = bound
        self._sizes = sizes

    def tests(self, count: Expression, first: LinearSolve, correction: LinearSolve | None) -> list[DigitsTest]:
        """Write the steps, and return a test for each parameter that depends on the data."""
        errors = self._errors(self._blur(count, first, correction))
        self._writer.end_paragraph("Estimate how far rounding has moved each parameter.", rough=True)
        allowances = self._allowances(first.spread)
        heading = "Find the errors that are negligible in a typical row, since a parameter of 0 has no digits to keep."
        self._writer.end_paragraph(heading, rough=True, for_allowances=True)
        share = threshold(Fraction(1, 10**self._numerics.kept_digits))
        return [
            DigitsTest(error, product_of(share, absolute(Name(param))), allowances[param])
            for param, error in errors.items()
            if error != ZERO
        ]

    def _blur(self, count: Expression, first: LinearSolve, correction: LinearSolve | None) -> Expression:
        """Return by how much the target would have to change, to move the fit as far as rounding does."""
        condition = self._writer.named("condition", sum_of(self._sizes.inflation.values()))
        growth = [square_root(count)] if self._numerics.sums_drift else []
        magnitude = self._magnitude("magnitude", first)
        if correction is None:
            amplified = product_of(*growth, condition, magnitude)
        else:  # the first answer's error is corrected, and only the rounding of each row's residual is left of it
            of_correction = product_of(*growth, condition, self._magnitude("magnitude_of_correction", correction))
            amplified = sum_of([magnitude, of_correction])
        return self._writer.named("blur", product_of(threshold(self._numerics.roundoff), amplified))

    def _magnitude(self, name: str, solve: LinearSolve) -> Expression:
        """Return the size of the numbers that cancel in a row's residual."""
        parts = [product_of(self._sizes.rms[param], absolute(value)) for param, value in solve.solution.items()]
        return self._writer.named(name, sum_of([solve.spread, *parts]))

    def _errors(self, blur: Expression) -> dict[str, Expression]:
        shifted = {}
        for term in self._products.terms:
            error = product_of(blur, self._sizes.inflation[term.param], *self._per_term(term.param))
            shifted[term.param] = self._writer.named(f"shifted_error_{term.param}", error)
        errors = self._carried(unshifting(self._products, self._columns), shifted, "error")
        return errors | self._carried(self._bound, errors, "error")

    def _allowances(self, spread: Expression) -> dict[str, Expression]:
        """Measure each term against the spread of the target, and the intercept against its whole size."""
        target = self._columns[-1]
        rms_of_columns = {
            self._columns[term.powers[0]]: self._sizes.rms_of_data[term.param]
            for term in self._products.terms
            if len(term.powers) == 1
        }
        ratios = []
        for column, width in (rms_of_columns | {target: spread}).items():
            if column.typical:
                size = sum_of([_size_of_shift(column), product_of(width, scale_of(column))])
                ratios.append(product_of(size, inverse_of(Name(column.typical))))
        farness = self._writer.named("farness", sum_of([ONE, *ratios]))
        share = threshold(Fraction(1, 10**self._numerics.negligible_digits))
        negligible = self._writer.named("negligible", product_of(share, inverse_of(farness)))

        allowances = {}
        for term in self._products.terms:
            size = product_of(spread, *self._per_term(term.param))
            if not term.powers:
                size = sum_of([_size_of_shift(target), size])
            allowance = product_of(negligible, size, inverse_of(absolute(term.coefficient)))
            allowances[term.param] = self._writer.named(f"allowance_{term.param}", allowance)
        return allowances | self._carried(self._bound, allowances, "allowance")

    def _per_term(self, param: str) -> list[Expression]:
        """Return the factors that turn a change of the scaled target into one of a term's parameter."""
        term = next(term for term in self._products.terms if term.param == param)
        return [inverse_of(self._sizes.rms[param]), scale_of(self._columns[-1]), *unscaling(term, self._columns)]

    def _carried(self, forms: Mapping[str, AffineForm], sizes: TreeVector, word: str) -> dict[str, Expression]:
        """Return the most that each form can change, if its names change by these sizes."""
        carried = {}
        for param, form in forms.items():
            parts = [product_of(absolute(factor), sizes[name]) for name, factor in form.items() if name is not None]
            carried[param] = self._writer.named(f"{word}_{param}", sum_of(parts))
        return carried


def _size_of_shift(column: ShiftedColumn) -> Expression:
    return absolute(Name(column.shift)) if column.shift else ZERO
