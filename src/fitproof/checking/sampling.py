"""Check the statistics on data, with each expectation taken exactly.

Whatever a page takes the expectation of is at most quadratic in the noise, and whatever it takes the variance of is
linear. For noise that is independent from point to point, both then follow exactly from fitting the data again with
each point moved up and down by 1.
"""

import operator
import random
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple, cast

import numpy as np
from flint import fmpq, fmpq_mat

from fitproof.checking.on_data import DataValue, OnData, as_number, entries_of
from fitproof.derivation.facts import NoiseFacts
from fitproof.derivation.record import Record, Role, StepName
from fitproof.errors import CheckError
from fitproof.expr.formulas import Formula, Gradient, Hat, Matrix, SamplingCovariance, SamplingMean, Written
from fitproof.expr.nodes import ONE, Multiply, Name, Node

_SPARE_POINTS = 2  # beyond the number of parameters
_MOST_DRAWS = 5  # of data, which by chance may have no unique fit


class Statement(NamedTuple):
    """Two sides of a printed equation that are said to be equal."""

    left: Formula
    right: Formula
    role: Role


def statements(record: Record) -> list[Statement]:
    """Return each equality of the statistics that is neither an assumption nor a definition."""
    found = []
    for step in record.statistics:
        for equation in step.equations:
            if equation.role is not Role.ASSUMPTION:
                sides = equation.sides[1:] if equation.defines else equation.sides
                found += [Statement(left, right, equation.role) for left, right in pairwise(sides)]
    return found


def check_statistics(record: Record) -> None:
    """Raise a CheckError unless each statement holds on made-up data."""
    for seed in count(1):
        try:
            experiment = Experiment(record, seed)
            wrong = [
                statement
                for statement in statements(record)
                if not experiment.observed.agree(statement.left, statement.right)
            ]
            break
        except ZeroDivisionError:
            if seed == _MOST_DRAWS:
                raise
    if wrong:
        raise CheckError(
            f"The statistics of {record.model.equation} failed their check on data, at {wrong[0].left} = "
            f"{wrong[0].right}.\nNothing was made from them. This is a fault in fitproof, not in the model."
        )


class Experiment:
    """Fixed terms and weights, true parameters, and the samples that can be drawn from them.

    Attributes:
        observed: One sample with arbitrary noise, in which all that holds no noise is worked out.
    """

    def __init__(self, record: Record, seed: int) -> None:
        self.model = model = record.model
        self.facts = record.step(StepName.NOISE).facts_as(NoiseFacts)
        self.definitions = record.definitions
        self.points = len(model.params) + _SPARE_POINTS
        self._seed = seed
        self._is_noisy: dict[Node, bool] = {}

        at_zero = OnData(model, dict.fromkeys(record.unknowns, fmpq(0)), self.points, self.source)
        at_zero.definitions = self.definitions
        self._data = at_zero
        self._target = self._column(at_zero.value(Written(model.target)))
        self._weights = self._column(at_zero.value(Written(model.weight or ONE)))
        terms = [self._column(at_zero.value(Written(term))) for term in model.terms.values()]
        # The derivation's own checks hold this matrix to the gradient.
        inverse = at_zero.inverse(at_zero.value(record.system.left.parts(Matrix)[0]))
        pulls = [list(self._weights * term) for term in terms] + [[0] * self.points] * len(record.multipliers)
        self._gain = inverse * fmpq_mat(pulls)
        self._fit = inverse * at_zero.matrix(
            [-as_number(at_zero.value(Gradient(name))) / 2 for name in record.unknowns], 1
        )

        # Any other fit serves as the truth, since it meets the constraints.
        self.truth = self._estimates(self._column(self._draws("another sample", self.points)))
        self._expected = np.array([self.truth[param] for param in model.params], object) @ np.array(terms, object)
        self.observed = self._sample(self._target)

    def source(self, text: str) -> DataValue:
        """Return small whole numbers for a variable, a constant, a factor or a free letter."""
        model = self.model
        if text in model.variables or (text in model.factors and not model.is_scalar(text)):
            return np.array(self._draws(text, self.points), object)
        return self._draws(text, 1)[0]

    def is_noisy(self, node: Node) -> bool:
        """Tell whether a formula differs from one sample to the next."""
        if node not in self._is_noisy:
            self._is_noisy[node] = self._holds_noise(node)
        return self._is_noisy[node]

    def expectation(self, quantity: Formula) -> DataValue:
        """Return the value without noise, plus half the second difference at each point times the variance there."""
        centre = self._without_noise.value(quantity)
        total = centre
        for variance, above, below in zip(self._variances, self._above, self._below, strict=True):
            second_difference = operator.sub(operator.add(above.value(quantity), below.value(quantity)), centre * 2)
            total = operator.add(total, second_difference * (variance / 2))
        return total

    def covariance(self, first: Formula, second: Formula) -> DataValue:
        """Return Σ variance·(slope of the first)·(slope of the second), over the points."""
        variances = self._data.diagonal(self._variances)
        return _unwrapped(self._slopes(first).transpose() * variances * self._slopes(second))

    def _slopes(self, quantity: Formula) -> fmpq_mat:
        """Return what each point's noise adds to each entry of a linear quantity."""
        centre = self._without_noise.value(quantity)
        return fmpq_mat([entries_of(operator.sub(above.value(quantity), centre)) for above in self._above])

    @cached_property
    def _variances(self) -> np.ndarray:
        scale = as_number(self.source(self.facts.sigma.name)) ** 2 if self.facts.sigma else fmpq(1)
        return np.array([scale / weight for weight in self._weights], object)

    @cached_property
    def _without_noise(self) -> "OnSample":
        return self._sample(self._expected)

    @cached_property
    def _above(self) -> list["OnSample"]:
        return list(self._moved(1))

    @cached_property
    def _below(self) -> list["OnSample"]:
        return list(self._moved(-1))

    def _moved(self, step: int) -> Iterator["OnSample"]:
        for point in range(self.points):
            target = self._column(self._expected)
            target[point] += step
            yield self._sample(target)

    def _sample(self, target: DataValue) -> "OnSample":
        return OnSample(self, target, self._estimates(self._column(target)))

    def _estimates(self, target: np.ndarray) -> dict[str, fmpq]:
        """Solve the normal equations for other observations, which change only their right side."""
        unknowns = self._fit + self._gain * self._data.stack([target - self._target])
        return dict(zip(self._data.values, unknowns.entries(), strict=True))

    def _holds_noise(self, node: Node) -> bool:
        if isinstance(node, Hat) or node == self.facts.target:
            return True
        if isinstance(node, SamplingMean | SamplingCovariance | Written):
            return False
        meaning = self.definitions.get(cast(Formula, node))
        return self.is_noisy(meaning) if meaning else any(map(self.is_noisy, node.children))

    def _draws(self, text: str, size: int) -> list[fmpq]:
        seeded = random.Random(f"{text} {self._seed}")
        return [fmpq(number * seeded.choice((-1, 1))) for number in seeded.sample(range(2, 40 + 2 * size), size)]

    def _column(self, value: DataValue | Sequence[fmpq]) -> np.ndarray:
        return np.array([value] * self.points if isinstance(value, fmpq) else value, object)


class OnSample(OnData):
    """Formulas on one sample. A bare parameter has its true value."""

    def __init__(self, experiment: Experiment, target: DataValue, estimates: Mapping[str, fmpq]) -> None:
        super().__init__(experiment.model, experiment.truth, experiment.points, experiment.source)
        self._experiment = experiment
        self._target = target
        self._estimates = estimates

    def _evaluate(self, node: Formula) -> DataValue:
        experiment = self._experiment
        if self is not experiment.observed:
            if not experiment.is_noisy(node):
                return experiment.observed.value(node)
            if node == experiment.facts.target:
                return self._target
        if node in experiment.definitions:
            return self.value(experiment.definitions[node])
        match node:
            case Hat(Name(param)):
                return self._estimates[param]
            case SamplingMean(quantity):
                return experiment.expectation(quantity)
            case SamplingCovariance(first, second):
                return experiment.covariance(first, second)
            case Multiply(factors):
                return _unwrapped(self.multiplied(list(map(self.value, factors))))
        return super()._evaluate(node)


def _unwrapped(value: DataValue) -> DataValue:
    """A matrix of one entry is a number."""
    if isinstance(value, fmpq_mat) and value.nrows() == value.ncols() == 1:
        return value[0, 0]
    return value
