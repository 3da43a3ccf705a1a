"""The names that claims may use, and what each tree depends on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from fitproof.expr.claims import (
    ClaimExpression,
    ClaimStatistic,
    Expectation,
    FitDefinition,
    InRow,
    StandardError,
    StatisticCall,
    TrueValue,
)
from fitproof.expr.nodes import ONE, Name, Node
from fitproof.model import Model


class Quantity(Enum):
    """A number or a column that every fit has, by its name in a claim."""

    ROW_COUNT = "n"
    RSS = "rss"
    R_SQUARED = "r_squared"
    TSS = "tss"
    ESS = "ess"
    DOF = "dof"
    FITTED = "fitted"
    RESIDUAL = "residual"
    LEVERAGE = "leverage"
    NOISE = "noise"
    SIGMA = "sigma"


QUANTITIES = {quantity.value: quantity for quantity in Quantity}
NOISE_SCALE = "σ of the noise"  # the key of sigma in a data set, which no user's name can hide


class Trait(Enum):
    """What a tree's value depends on."""

    COLUMN = auto()  # it has a value in each row
    NOISY = auto()  # it changes from sample to sample
    TRUTH = auto()  # it speaks of the true parameters or of the noise
    EXPECTATION = auto()  # it holds a mean over samples
    ONE_ROW = auto()  # it singles out a row


_QUANTITY_TRAITS = {
    Quantity.ROW_COUNT: set(),
    Quantity.DOF: set(),
    Quantity.RSS: {Trait.NOISY},
    Quantity.R_SQUARED: {Trait.NOISY},
    Quantity.TSS: {Trait.NOISY},
    Quantity.ESS: {Trait.NOISY},
    Quantity.FITTED: {Trait.NOISY, Trait.COLUMN},
    Quantity.RESIDUAL: {Trait.NOISY, Trait.COLUMN},
    Quantity.LEVERAGE: {Trait.COLUMN},
    Quantity.NOISE: {Trait.NOISY, Trait.COLUMN, Trait.TRUTH},
    Quantity.SIGMA: {Trait.TRUTH},
}


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """Minimise Σ weight·(target − Σ parameter·term)². Only the model's own fit has no `definition`."""

    terms: Mapping[str, ClaimExpression]
    target: ClaimExpression
    weight: ClaimExpression
    definition: FitDefinition | None = None

    @property
    def leaves_out_row(self) -> bool:
        """Whether the row that the claim singles out is no part of it."""
        return self.definition is not None and self.definition.without is not None

    @property
    def trees(self) -> list[ClaimExpression]:
        """All that it is made of."""
        return [*self.terms.values(), self.target, self.weight]


class NoiseModel(NamedTuple):
    """How samples arise: the left side is its mean plus noise, independent from row to row and with mean 0.

    Attributes:
        mean: None stands for the right side at the true parameters.
        variance: None stands for sigma² over the weight.
        is_normal: Otherwise the higher moments are unknown, and may differ from row to row.
    """

    mean: ClaimExpression | None = None
    variance: ClaimExpression | None = None
    is_normal: bool = False


def true_name(parameter: str) -> str:
    """Return the key of a true parameter in a data set."""
    return str(TrueValue(Name(parameter)))


def row_count(model: Model) -> ClaimExpression:
    """Return the number of rows, as a claim about this model writes it."""
    name = Quantity.ROW_COUNT.value
    is_hidden = name in (*model.params, *model.variables, *model.constants, *model.outputs)
    return StatisticCall(ClaimStatistic.SUM, (ONE,)) if is_hidden else Name(name)


def fewest_rows(model: Model) -> int:
    """Return a number of rows below which no fit is unique."""
    if model.penalty:
        return 1
    return max(1, len(model.params) - len(model.constraints))


@dataclass(frozen=True)
class ClaimScope:
    """A model, and all that has been declared beside it. Users' own names come before the built-in ones."""

    model: Model
    definitions: Mapping[str, ClaimExpression] = field(default_factory=dict, kw_only=True)
    further_constants: tuple[str, ...] = field(default=(), kw_only=True)
    further_variables: tuple[str, ...] = field(default=(), kw_only=True)
    fits: tuple[LeastSquares, ...] = field(default=(), kw_only=True)
    noise: NoiseModel = field(default=NoiseModel(), kw_only=True)

    @cached_property
    def own_fit(self) -> LeastSquares:
        """The model's fit, but for its penalty and constraints."""
        return LeastSquares(self.model.terms, self.model.target, self.model.weight or ONE)

    @cached_property
    def abbreviations(self) -> dict[str, ClaimExpression]:
        """The outputs and the definitions."""
        return {**self.model.outputs, **self.definitions}

    @cached_property
    def own_names(self) -> tuple[str, ...]:
        """All names but the built-in ones."""
        model = self.model
        parameters = [name for fit in (self.own_fit, *self.fits) for name in fit.terms]
        inputs = (*model.variables, *model.constants, *self.further_variables, *self.further_constants)
        return (*parameters, *inputs, *self.abbreviations)

    @cached_property
    def noisy_variables(self) -> tuple[str, ...]:
        """The variables of the left side."""
        return tuple(name for name in self.model.variables if name in self.model.response.names)

    @property
    def sigma_is_given(self) -> bool:
        """Whether the model's own sigma is the noise's standard deviation, so that there is no scale to choose."""
        return self.model.sigma is not None and self.noise.variance is None

    def quantity(self, name: str) -> Quantity | None:
        """Return the built-in quantity that a name stands for."""
        return None if name in self.own_names else QUANTITIES.get(name)

    def fit_of(self, name: str) -> LeastSquares | None:
        """Return the fit that has this parameter."""
        return self._fits_by_parameter.get(name)

    @cached_property
    def _fits_by_parameter(self) -> dict[str, LeastSquares]:
        return {name: fit for fit in (self.own_fit, *self.fits) for name in fit.terms}

    def fits_in(self, tree: ClaimExpression) -> list[LeastSquares]:
        """Return the fits whose parameters a tree varies with, when the data is held still."""
        match tree:
            case Name(name) if name in self.abbreviations:
                return self.fits_in(self.abbreviations[name])
            case Name(name):
                fit = self.own_fit if self.quantity(name) is Quantity.FITTED else self.fit_of(name)
                return [fit] if fit else []
        if isinstance(tree, TrueValue) or self.runs_over_samples(tree):
            return []
        return list(dict.fromkeys(fit for child in subtrees(tree) for fit in self.fits_in(child)))

    def reach(self, *trees: ClaimExpression) -> Iterator[Node]:
        """Yield the nodes of the trees, and of the abbreviations and further fits that they use, each once."""
        waiting = list(trees)
        seen: set[str] = set()
        visited: set[int] = set()
        while waiting:
            tree = waiting.pop(0)
            yield from tree.walk_once(visited)
            for name in tree.names:
                if name in seen:
                    continue
                seen.add(name)
                if name in self.definitions:
                    waiting.append(self.definitions[name])
                elif (fit := self.fit_of(name)) and fit.definition:
                    waiting += fit.trees
                    seen.update(fit.terms)

    # Traits

    def is_column(self, tree: ClaimExpression) -> bool:
        """Tell whether a tree has a value in each row."""
        return Trait.COLUMN in self.traits_of(tree)

    def is_noisy(self, tree: ClaimExpression) -> bool:
        """Tell whether a tree may change from sample to sample."""
        return Trait.NOISY in self.traits_of(tree)

    def runs_over_samples(self, node: Node) -> bool:
        """Tell whether a node is an expectation, or a variance or the like of single numbers."""
        if isinstance(node, StatisticCall) and node.statistic.value.is_spread:
            return not any(map(self.is_column, node.arguments))
        return isinstance(node, Expectation)

    def traits_of(self, tree: ClaimExpression) -> frozenset[Trait]:
        """Return what a tree depends on."""
        if id(tree) not in self._traits:
            self._traits[id(tree)] = tree, frozenset(self._find_traits(tree))
        _, traits = self._traits[id(tree)]
        return traits

    @cached_property
    def _traits(self) -> dict[int, tuple[ClaimExpression, frozenset[Trait]]]:
        return {}  # by the id of a tree, which holding the tree keeps from reuse

    def _find_traits(self, tree: ClaimExpression) -> set[Trait]:
        if isinstance(tree, Name):
            return self._traits_of_name(tree.name)
        traits = {trait for child in subtrees(tree) for trait in self.traits_of(child)}
        if self.runs_over_samples(tree):
            return traits - {Trait.NOISY} | {Trait.TRUTH, Trait.EXPECTATION}
        match tree:
            case StatisticCall():
                return traits - {Trait.COLUMN}
            case InRow():
                return traits - {Trait.COLUMN} | {Trait.ONE_ROW}
            case TrueValue():
                return traits - {Trait.NOISY} | {Trait.TRUTH}
            case StandardError() if self.model.sigma and self._has_fixed_gradient(tree.estimate):
                return traits - {Trait.NOISY}
        return traits

    def _has_fixed_gradient(self, estimate: ClaimExpression) -> bool:
        return isinstance(estimate, Name) and estimate.name in self.model.params

    def _traits_of_name(self, name: str) -> set[Trait]:
        if name in self.abbreviations:
            for earlier, tree in self.abbreviations.items():  # in order, so that a long chain of them is not deep
                traits_of_tree = self.traits_of(tree)
                if earlier == name:
                    return set(traits_of_tree)
        if name in self.model.params:
            return {Trait.NOISY}
        if fit := self.fit_of(name):
            traits = {trait for tree in fit.trees for trait in self.traits_of(tree)} - {Trait.COLUMN}
            return traits | {Trait.ONE_ROW} if fit.leaves_out_row else traits
        if name in self.noisy_variables:
            return {Trait.COLUMN, Trait.NOISY}
        if name in self.model.variables or name in self.further_variables:
            return {Trait.COLUMN}
        quantity = self.quantity(name)
        if quantity is Quantity.SIGMA and self.sigma_is_given:
            return {Trait.TRUTH, *self.traits_of(self.model.sigma or ONE)}
        return set(_QUANTITY_TRAITS[quantity]) if quantity else set()


def subtrees(tree: ClaimExpression) -> tuple[ClaimExpression, ...]:
    """Return the children of a claim's node, which are claim expressions too."""
    return tree.children  # type: ignore[return-value]
