"""A refuted claim, and how to test variants of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from time import thread_time

from flint import fmpq

from fitproof.claims.checks import RelationChecker
from fitproof.claims.concrete import Concrete, Data
from fitproof.claims.degrees import check_expansions
from fitproof.claims.examining import Instance, broken_rows, examine
from fitproof.claims.kernel.problem import ClaimProblem
from fitproof.claims.kernel.sampling import NoExpansion
from fitproof.claims.kernel.scope import fewest_rows
from fitproof.claims.reals import Unusable
from fitproof.claims.search.finding import DataSearch
from fitproof.claims.search.proving import find_proof
from fitproof.claims.search.shrinking import in_fractions
from fitproof.claims.shorthands import with_shorthands
from fitproof.claims.sides import Side
from fitproof.expr.claims import ClaimExpression, Equality, Relation, StatisticCall
from fitproof.expr.nodes import Name

EARLY_TRIES = 6
WITNESS_SHARE = 0.5  # of the time that is left, for finding data on which a variant holds


class Mistake:
    """A refuted claim, as it was made and as an equation.

    Attributes:
        original: The problem that was refuted.
        problem: The same, with a claim that the true quantity equals the formula that was claimed, in this order.
    """

    def __init__(self, problem: ClaimProblem, counterexample: Instance, true_side: Side) -> None:
        self.original = problem
        self.data = counterexample.data
        self.true_side = true_side
        self.claimed_side: Side = "right" if true_side == "left" else "left"
        left, right = problem.claim.sides
        self.true, self.claimed = (left, right) if true_side == "left" else (right, left)
        self.problem = replace(problem, claim=Equality(self.true, self.claimed))

    def checked(self, equality: Equality) -> Equality:
        """Check an equation as `verify` would, so that a hint offers nothing that it would refuse."""
        RelationChecker(self.problem).check(equality)
        return equality

    def implies(self, left: ClaimExpression, right: ClaimExpression, deadline: float) -> bool:
        """Tell whether two other sides are equal under the claim's assumptions."""
        return self.is_true_as(Equality(left, right), deadline)

    def is_true_as(self, claim: Relation, deadline: float) -> bool:
        """Tell whether another claim holds under the same assumptions."""
        problem = with_shorthands(replace(self.original, claim=claim), *claim.sides)
        RelationChecker(problem).check(claim)
        return self.is_true(problem, deadline)

    def is_true(self, problem: ClaimProblem, deadline: float, trials: Iterable[Data] = ()) -> bool:
        """Tell whether a variant of the claim is proved, and holds on some data: the counterexample, if it applies.

        `trials` are further data sets that may meet its assumptions. If it fails on one, no proof is sought.
        """
        try:
            check_expansions(problem)
            instance = _examined(problem, self.data, deadline)
            if (instance and instance.fails) or _fails_on(problem, trials, deadline):
                return False
            if _fails_at_random(problem, deadline):
                return False
            proof = find_proof(problem, deadline)
        except NoExpansion:
            return False
        if proof is None:
            return False
        if instance and not instance.edges:
            return True
        now = thread_time()
        search = DataSearch(problem, now + WITNESS_SHARE * (deadline - now))
        witness = None if search.is_hopeless() else search.witness(proof)
        return witness is not None and not witness.fails

    def plausible(self, subject: ClaimExpression, trees: list[ClaimExpression], deadline: float) -> list[int]:
        """Return the places of the trees that no quick trial tells from the subject. That is far cheaper than proof."""
        problem = with_shorthands(self.original, *trees)
        places = list(range(len(trees)))
        for data in (self._unremarkable_data(), self.data):
            if _examined(self.original, data, deadline):
                meaning = Concrete(problem, data, deadline).observed()
                places = [place for place in places if not _differ(meaning, subject, trees[place])]
        return places

    def centred_data(self, names: Sequence[str]) -> Iterator[Data]:
        """Yield the counterexample and some other data, with these variables moved to a plain mean of 0."""
        for data in (self.data, self._unremarkable_data()):
            if fractions := in_fractions(data):
                yield {**fractions, **{name: _centred(fractions[name]) for name in names}}

    def _unremarkable_data(self) -> Data:
        """A counterexample is full of zeros and ones, on which many formulas agree."""
        random = Random(0)
        rows = fewest_rows(self.original.model) + 2
        data = {name: random.sample(range(1, 3 * rows), rows) for name in self.original.variables}
        data |= {name: [number] for number, name in enumerate(self.original.constants, start=2)}
        return {name: list(map(fmpq, column)) for name, column in data.items()}

    def changed(self, change: Callable[[ClaimExpression], ClaimExpression | None]) -> ClaimProblem:
        """Replace the parts of the claim and of its abbreviations for which `change` gives another tree.

        The assumptions keep their meaning.
        """
        problem = self.original
        copy_names = {name: f"{name}'" for name in problem.definitions}  # which no user can write

        def changed(node: ClaimExpression) -> ClaimExpression:
            if replacement := change(node):
                node = replacement
            return Name(copy_names.get(node.name, node.name)) if isinstance(node, Name) else node.map_children(changed)

        copies = {copy_names[name]: changed(tree) for name, tree in problem.definitions.items()}
        claim = replace(problem.claim, left=changed(problem.claim.left), right=changed(problem.claim.right))
        return replace(problem, claim=claim, definitions={**problem.definitions, **copies})

    def with_statistics_changed(self, change: Callable[[StatisticCall], StatisticCall]) -> ClaimProblem:
        """Change each statistic over the rows, in the claim and in its abbreviations."""

        def changed(node: ClaimExpression) -> ClaimExpression | None:
            if isinstance(node, StatisticCall) and not self.original.runs_over_samples(node):
                return change(node)
            return None

        problem = self.changed(changed)
        left, right = problem.claim.sides
        return replace(problem, claim=Equality(left, right) if self.true_side == "left" else Equality(right, left))

    def with_weights(self) -> ClaimProblem:
        """Weight each statistic in the claim that has a weighted form."""

        def weighted(call: StatisticCall) -> StatisticCall:
            if call.statistic.weighted is None or call.ddof is not None:
                return call
            return replace(call, statistic=call.statistic.weighted)

        return self.with_statistics_changed(weighted)


def _examined(problem: ClaimProblem, data: Data, deadline: float) -> Instance | None:
    with suppress(Unusable):
        return examine(problem, data, deadline)
    return None


def _centred(column: Sequence[fmpq]) -> list[fmpq]:
    mean = sum(column, fmpq(0)) / len(column)
    return [value - mean for value in column]


def _fails_on(problem: ClaimProblem, trials: Iterable[Data], deadline: float) -> bool:
    instances = (_examined(problem, data, deadline) for data in trials)
    return any(instance.fails for instance in instances if instance)


def _fails_at_random(problem: ClaimProblem, deadline: float) -> bool:
    """The search for squares is long when it fails, so an inequality is tried on data first."""
    is_equation = isinstance(problem.claim, Equality)
    return not is_equation and DataSearch(problem, deadline).early_counterexample(EARLY_TRIES) is not None


def _differ(meaning: Concrete, subject: ClaimExpression, tree: ClaimExpression) -> bool:
    with suppress(Unusable):
        return bool(broken_rows(meaning, Equality(subject, tree)))
    return False
