"""What a claim means: one definition of every statistic and every quantity, for symbols and numbers alike."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial, reduce
from operator import add, mul, neg, sub
from typing import assert_never

from fitproof.claims.kernel.arithmetic import ClaimArithmetic, N, combined, each
from fitproof.claims.kernel.derivatives import ParameterDerivative
from fitproof.claims.kernel.fits import FitMeaning
from fitproof.claims.kernel.problem import ClaimProblem
from fitproof.claims.kernel.scope import NOISE_SCALE, QUANTITIES, LeastSquares, Quantity, Trait, row_count
from fitproof.expr.claims import (
    Approximation,
    ClaimExpression,
    ClaimStatistic,
    Equality,
    Expectation,
    Inequality,
    InRow,
    Relation,
    StandardError,
    StatisticCall,
    TrueValue,
)
from fitproof.expr.nodes import ONE, Add, Call, Multiply, Name, Negate, Number, Pi, Power, Reciprocal


class ClaimMeaning(ClaimArithmetic[N]):
    """The values of a problem's trees on one sample. A subclass supplies the numbers, and fills in `data`."""

    def __init__(self, problem: ClaimProblem, n: N) -> None:
        super().__init__()
        self.problem = problem
        self.model = problem.model
        self.n = n
        self.data: dict[str, list[N]] = {}  # a column for each variable and constant
        self._columns: dict[int, list[N]] = {}  # by the id of a node
        self._evaluated: list[ClaimExpression] = []  # holding a node keeps its id from reuse
        self._fits: dict[LeastSquares, FitMeaning[N]] = {}

    @abstractmethod
    def new_fit(self, fit: LeastSquares) -> FitMeaning[N]:
        """Return the values of a fit."""

    @abstractmethod
    def expectation(
        self, of_sample: Callable[["ClaimMeaning[N]"], list[N]], factors: Sequence[ClaimExpression]
    ) -> list[N]:
        """Return the mean over samples of a column. It is a polynomial in the noise if the product of `factors` is."""

    def fit(self, fit: LeastSquares | None = None) -> FitMeaning[N]:
        """Return the values of a fit, by default the model's own."""
        fit = fit or self.problem.own_fit
        if fit not in self._fits:
            self._fits[fit] = self.new_fit(fit)
        return self._fits[fit]

    # Relations

    def difference(self, relation: Relation) -> list[N]:
        """Return the left side less the right side, in each row."""
        return each(sub, self.column(relation.left), self.column(relation.right))

    def margins(self, relation: Inequality | Approximation) -> list[N]:
        """Return values that are all ≥ 0 just where the relation holds, or all > 0 if it is strict."""
        difference = self.difference(relation)
        match relation:
            case Inequality():
                return difference if relation.ordering.left_is_greater else each(neg, difference)
            case Approximation():
                tolerance = [self.fraction(relation.unit / 2)]
                return each(sub, tolerance, difference) + each(add, tolerance, difference)
            case _:
                assert_never(relation)

    # Trees

    def column(self, node: ClaimExpression) -> list[N]:
        column = self._columns.get(id(node))
        if column is None:
            column = self._columns[id(node)] = self.evaluate(node)
            self._evaluated.append(node)
        return column

    def evaluate(self, node: ClaimExpression) -> list[N]:
        """Work out the column of a node from those of its children."""
        match node:
            case Name(name):
                return self._named(name)
            case Number(value):
                return [self.fraction(value)]
            case Multiply(factors):
                return combined(mul, list(map(self.column, factors)))
            case Add(terms):
                return combined(add, list(map(self.column, terms)))
            case Negate(operand):
                return each(neg, self.column(operand))
            case StatisticCall():
                return [self._over_samples(node) if self.problem.runs_over_samples(node) else self._over_rows(node)]
            case Reciprocal(operand):
                return [self.divide(self.one, value, operand) for value in self.column(operand)]
            case Power(base, exponent):
                return each(partial(self.checked_power, node=node), self.column(base), self.column(exponent))
            case Call(_, arguments):
                return each(partial(self.checked_call, node), *map(self.column, arguments))
            case Pi():
                return [self.pi()]
            case StandardError(estimate):
                return self._standard_error(estimate)
            case InRow(column):
                return [self.in_row(self.column(column))]
            case TrueValue(estimate):
                return self.column(self.problem.at_truth(estimate))
            case Expectation(operand):
                return self.expectation(lambda sample: sample.column(operand), [operand])
            case _:
                assert_never(node)

    def _named(self, name: str) -> list[N]:
        if name in self.data:
            return self.data[name]
        if fit := self.problem.fit_of(name):
            return [self.fit(fit).parameters[name]]
        if name in self.problem.abbreviations:
            return self.column(self.problem.abbreviations[name])
        return self._quantity(QUANTITIES[name])

    def _quantity(self, quantity: Quantity) -> list[N]:
        fit = self.fit()
        match quantity:
            case Quantity.ROW_COUNT:
                return [self.n]
            case Quantity.DOF:
                return [self.n - self.value(fit.rows_spent)]
            case Quantity.RSS:
                return [fit.rss]
            case Quantity.TSS:
                return [fit.tss]
            case Quantity.ESS:
                return [fit.ess]
            case Quantity.R_SQUARED:
                return [fit.r_squared]
            case Quantity.FITTED:
                return fit.fitted
            case Quantity.RESIDUAL:
                return fit.residual
            case Quantity.LEVERAGE:
                return fit.leverage
            case Quantity.NOISE:
                return each(sub, self.column(self.model.response), self.column(self.problem.true_mean))
            case Quantity.SIGMA:
                return self.column(self.model.sigma or ONE) if self.problem.sigma_is_given else self.data[NOISE_SCALE]
            case _:
                assert_never(quantity)

    # Statistics over the rows

    def _over_rows(self, node: StatisticCall) -> N:
        u = self.column(node.arguments[0])
        v = self.column(node.arguments[-1])  # u again, if there is one argument
        match node.statistic:
            case ClaimStatistic.SUM:
                return self.total(u)
            case ClaimStatistic.MEAN:
                return self.total(u) / self.n
            case ClaimStatistic.VAR | ClaimStatistic.COV:
                return self._covariance(u, v, node.ddof)
            case ClaimStatistic.STD:
                return self.root(self._covariance(u, u, node.ddof))
            case ClaimStatistic.CORR:
                self._degrees_of_freedom(node.ddof)  # the divisor cancels, but only where it is positive
                return self._correlation(self.moment(u, v), [self.moment(u, u), self.moment(v, v)], node)
            case ClaimStatistic.MEAN_W:
                return self.dot(self.fit().weights, u) / self.total(self.fit().weights)
            case ClaimStatistic.VAR_W | ClaimStatistic.COV_W:
                return self.moment(u, v, self.fit().weights) / self.total(self.fit().weights)
            case _:
                assert_never(node.statistic)

    def _degrees_of_freedom(self, used: Number | None) -> N:
        """Return n - used, which must be positive."""
        if used is None:
            return self.n
        remaining = self.n - self.fraction(used.value)
        self.require(remaining, ">", Add((row_count(self.model), Negate(used))))
        return remaining

    def _covariance(self, u: list[N], v: list[N], ddof: Number | None) -> N:
        divisor = self._degrees_of_freedom(ddof)
        return self.moment(u, v) / divisor

    def _correlation(self, moment: N, spreads: list[N], node: StatisticCall) -> N:
        for spread, argument in zip(spreads, node.arguments, strict=True):
            self.require(spread, "≠", StatisticCall(ClaimStatistic.STD, (argument,)))
        return moment / self.root(reduce(mul, spreads))

    def _standard_error(self, estimate: ClaimExpression) -> list[N]:
        """Return the standard error of an expression in one fit's parameters, by the delta method."""
        (fit,) = map(self.fit, self.problem.fits_in(estimate))
        scale = self.one
        if not fit.known_sigma:
            degrees_of_freedom = self._degrees_of_freedom(fit.rows_spent)
            scale = fit.rss / degrees_of_freedom
        derivatives = [ParameterDerivative(self, self.problem, name) for name in fit.parameters]
        gradient = {index: by.of(estimate) for index, by in enumerate(derivatives) if by.acts_on(estimate)}
        return [self.root(scale * variance) for variance in fit.unscaled_variance(gradient)]

    # Statistics over samples

    def _over_samples(self, node: StatisticCall) -> N:
        u, v = node.arguments[0], node.arguments[-1]
        match node.statistic:
            case ClaimStatistic.VAR | ClaimStatistic.COV:
                return self.sample_covariance(u, v)
            case ClaimStatistic.STD:
                return self.root(self.sample_covariance(u, u))
            case ClaimStatistic.CORR:
                spreads = [self.sample_covariance(u, u), self.sample_covariance(v, v)]
                return self._correlation(self.sample_covariance(u, v), spreads, node)
            case _:
                raise NotImplementedError(f"{node.statistic} has no meaning over samples.")

    def sample_covariance(self, u: ClaimExpression, v: ClaimExpression) -> N:
        """Return the covariance over samples of two single numbers."""
        (mean_u,) = self.expectation(lambda sample: sample.column(u), [u])
        (mean_v,) = [mean_u] if v is u else self.expectation(lambda sample: sample.column(v), [v])
        (moment,) = self.expectation(lambda sample: [(sample.value(u) - mean_u) * (sample.value(v) - mean_v)], [u, v])
        return moment

    @cached_property
    def noise_variance(self) -> list[N]:
        """The variance of the noise in each row."""
        given = self.problem.noise.variance
        if given is None:
            scale = self.one if self.problem.sigma_is_given else self.data[NOISE_SCALE][0]
            return [scale * scale / weight for weight in self.fit().weights]
        for value in self.column(given):
            self.require(value, "≥", None)
        return self.column(given)

    def require_noise_model(self) -> None:
        """Restrict attention to data on which the noise model makes sense, if the problem uses it."""
        if Trait.TRUTH in self.problem.traits:
            for scale in self.data.get(NOISE_SCALE, []):
                self.require(scale, ">", None)
            self.column(self.problem.true_mean)
            _ = self.noise_variance


def is_strict(relation: Relation) -> bool:
    """Tell whether a relation's margins must be above zero."""
    return not isinstance(relation, Equality | Approximation) and relation.ordering.is_strict
