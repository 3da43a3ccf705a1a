"""A generated solver's tables, and the problem that they pose once the constants have values."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from ..arithmetic.elimination import null_space
from ..arithmetic.ratio import Ratio, common_denominator, nearest
from ..errors import FitError
from ..fields import Fields
from ..formulas.trees import Tree
from ..inputs.cells import ROUNDOFF
from ..sums.totals import ProductPlan

if TYPE_CHECKING:
    from ..formulas.gradients import OutputPlan

# Raise this whenever a module generated before would no longer run as it should. Pickled sums then get a new solver.
TABLE_FORMAT = 3

PolynomialTable = Mapping[tuple[str, ...], int | Fraction]  # a polynomial: {("x", "x"): 3} is 3*x**2
Polynomial = dict[tuple[int, ...], Fraction]  # the same over column numbers, with the constants put in
GeneratedFunction = Callable[..., Any]  # a formula of a generated module, which runs on every arithmetic


class Factor(NamedTuple):
    """A part of the model that is no polynomial, as a function of the named variables and constants."""

    needs: tuple[str, ...]
    function: GeneratedFunction
    exact: bool = False  # it takes and returns Fractions; otherwise float64 arrays


class ModelTables(Fields):
    """All that is particular to one model. The functions take the sums, then `scalars`, and use only + − ×."""

    module: str
    table_format: int  # `TABLE_FORMAT` when the module was generated
    arguments: Mapping[str, object]  # those of `Model`, from which a later release can generate its own module
    fingerprint: str
    equation: str
    roles: str
    params: tuple[str, ...]
    variables: tuple[str, ...]
    constants: tuple[str, ...] = ()
    spellings: Mapping[str, str] = MappingProxyType({})  # names that Python cannot take as they are
    factors: Mapping[str, Factor] = MappingProxyType({})
    factor_trees: Mapping[str, Tree] = MappingProxyType({})  # of those that hold the only predictor
    scalars: tuple[str, ...] = ()  # the constants and data-free factors that the formulas use
    columns: tuple[str, ...]  # the variables and factors that are summed
    monomials: tuple[tuple[str, ...], ...]  # one for each sum; the first is (), which counts the rows
    terms: Mapping[str, PolynomialTable]  # by each term's text, in the order of the parameters
    left: PolynomialTable
    offset: PolynomialTable = MappingProxyType({})  # the part of the right side with no parameter
    weight: PolynomialTable | None = None
    sigma: str | None = None  # the factor that is the known standard deviation
    inputs: tuple[str, ...] = ()  # the right side's variables
    left_tree: Tree = 0  # the left side as it was written, less any parameters
    left_text: str = ""  # the same as text, unless it is a plain variable
    tied: tuple[str, ...] = ()  # the parameters under a penalty or constraint
    baseline: Literal["mean", "fixed", "none"]  # which constant R² compares a fit with
    baseline_top: PolynomialTable = MappingProxyType({})  # the fixed constant is top / bottom, in the scalars
    baseline_bottom: PolynomialTable = MappingProxyType({(): 1})
    homogeneous: bool = False  # no constants or fractions in the formulas, so integer sums go in as they are
    normal_equations: GeneratedFunction  # -> the rows of [M | v], constraints last
    squares: GeneratedFunction  # -> the error at zero; Σw, Σw·left, Σw·left²; the size of each term
    formulas: GeneratedFunction | None = None  # -> (numerators, (determinant,))
    penalty: GeneratedFunction | None = None  # takes the parameters, then `scalars`
    outputs: Mapping[str, Tree] = MappingProxyType({})

    source: str | None = None  # the module's text, if it exists only in memory

    @cached_property
    def output_plan(self) -> "OutputPlan":
        """How the outputs and their errors are computed."""
        from ..formulas.gradients import OutputPlan

        return OutputPlan(self.outputs, self.params)

    @cached_property
    def input_places(self) -> list[int]:
        """Where each of `inputs` stands among the variables."""
        return list(map(self.variables.index, self.inputs))

    @cached_property
    def sums_as_given(self) -> bool:
        """Whether the variables themselves are summed, with no factor to evaluate and no weight to check."""
        return self.weight is None and self.columns == self.variables

    @cached_property
    def plan(self) -> ProductPlan:
        """Which products of columns give the sums."""
        return ProductPlan([tuple(map(self.columns.index, monomial)) for monomial in self.monomials], len(self.columns))


class FitProblem:
    """A model with values for its constants."""

    def __init__(self, tables: ModelTables, constants: tuple[Fraction, ...]) -> None:
        self.tables = tables
        self.constants = constants
        self.size = len(tables.params)

        self.known = dict(zip(tables.constants, constants, strict=True))  # and, below, the factors that hold no data
        # Scalars: with an array of one as exponent, NumPy's power would round a block of one row differently.
        self.floats = {name: np.float64(nearest(*value.as_integer_ratio())) for name, value in self.known.items()}
        for text, factor in tables.factors.items():
            if set(factor.needs).isdisjoint(tables.variables):
                self.known[text] = self._scalar(text, factor)
        self.scalars: list[Ratio[int]] = [Ratio.of(self.known[name]) for name in tables.scalars]

        self.sigma = tables.sigma  # only if it differs from row to row
        if tables.sigma in self.known:
            if self.known[tables.sigma] <= 0:
                raise self.error("sigma must be positive.")
            self.sigma = None

        self.terms = [self.polynomial(term) for term in tables.terms.values()]
        self.weight = None if tables.weight is None else self.polynomial(tables.weight)
        self.term_columns = [frozenset(column for monomial in term for column in monomial) for term in self.terms]

        self.constraints = self._constraint_rows()
        self.unknowns = self.size - len(self.constraints)
        self.basis = self._free_directions()

    def _constraint_rows(self) -> list[list[int]]:
        """Return the rows of [C | d]. On (β, −1), each gives 0."""
        if not self.tables.tied:
            return []
        no_sums: list[Ratio[int]] = [Ratio(0)] * len(self.tables.monomials)  # the constraints hold none
        rows = self.tables.normal_equations(*no_sums, *self.scalars)
        constraints: list[list[int]]
        constraints, _ = common_denominator([[*row[: self.size], row[-1]] for row in rows[self.size :]])
        return constraints

    def _free_directions(self) -> list[list[int]] | None:
        """Return a basis of the vectors (β, −1) that meet the constraints. Only its last vector does not end in 0."""
        if not self.constraints:
            return None
        basis = null_space(self.constraints)
        if len(basis) != self.unknowns + 1 or basis[-1][-1] == 0:
            raise self.error("with these constants, the constraints repeat or contradict each other.")
        return basis

    @cached_property
    def baseline(self) -> Fraction | None:
        """The one constant that the model can fit. None if it can fit any or none, or if that one is undefined."""
        if self.tables.baseline != "fixed":
            return None
        top = self.polynomial(self.tables.baseline_top).get((), 0)
        bottom = self.polynomial(self.tables.baseline_bottom).get((), 0)
        return Fraction(top, bottom) if bottom else None

    def polynomial(self, table: PolynomialTable) -> Polynomial:
        """Put the constants into a polynomial."""
        result: Polynomial = {}
        for monomial, coefficient in table.items():
            value = Fraction(coefficient)
            for name in monomial:
                value *= self.known.get(name, 1)
            key = tuple(sorted(self.tables.columns.index(name) for name in monomial if name not in self.known))
            result[key] = result.get(key, 0) + value
        return {key: value for key, value in result.items() if value}

    def factor(self, text: str, variables: Mapping[str, np.ndarray]) -> np.ndarray:
        """Evaluate a factor on contiguous float64 blocks."""
        factor = self.tables.factors[text]
        arguments = [variables[name] if name in variables else self.floats[name] for name in factor.needs]
        with np.errstate(all="ignore"):
            return factor.function(*arguments)

    def needs(self, name: str) -> tuple[str, ...]:
        """Return the variables and constants that a factor is made of. Any other name stands for itself."""
        factor = self.tables.factors.get(name)
        return (name,) if factor is None else factor.needs

    def roundoffs(self, of_variables: Sequence[float]) -> tuple[float, ...]:
        """Return each column's roundoff, given each variable's. A factor is itself rounded to float64."""
        if self.tables.columns == self.tables.variables:
            return tuple(of_variables)
        given = dict(zip(self.tables.variables, of_variables, strict=True))
        roundoffs = []
        for name in self.tables.columns:
            if name in given:
                roundoffs.append(given[name])
            else:
                roundoffs.append(max(ROUNDOFF, *(given.get(need, 0) for need in self.needs(name))))
        return tuple(roundoffs)

    @property
    def prefix(self) -> str:
        """How every message about this problem begins."""
        return f"Cannot fit {self.tables.equation}: "

    def error(self, cause: str) -> FitError:
        """Return the error that says why there is no fit."""
        return FitError(self.prefix + cause)

    def _scalar(self, text: str, factor: Factor) -> Fraction:
        """Evaluate a factor that holds only constants."""
        try:
            if factor.exact:
                return Fraction(factor.function(*(self.known[name] for name in factor.needs)))
            return Fraction(np.asarray(self.factor(text, {})).item())
        except (ArithmeticError, ValueError):
            raise self.error(f"{text} is undefined or beyond float64.") from None


@lru_cache(maxsize=64)
def cached_problem(tables: ModelTables, constants: tuple[Fraction, ...]) -> FitProblem:
    """Return the same problem for the same constants, so that what is derived from it is kept."""
    return FitProblem(tables, constants)
