"""The usual slips about samples and inequalities. Each function returns a sentence if the mended claim is proved."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations

from fitproof.claims.hints.mistake import Mistake
from fitproof.claims.hints.textbook import residual_sd
from fitproof.claims.kernel.problem import ClaimProblem
from fitproof.claims.kernel.scope import NoiseModel, Quantity, Trait, row_count
from fitproof.claims.parser import approximation
from fitproof.claims.shorthands import RESIDUAL_SD, RESIDUAL_SD_TREE
from fitproof.expr.claims import (
    ClaimExpression,
    ClaimStatistic,
    Equality,
    Expectation,
    Inequality,
    Ordering,
    StandardError,
    StatisticCall,
)
from fitproof.expr.nodes import TWO, ZERO, Add, Name, Negate, Number, Power, substitute
from fitproof.settings import Setting
from fitproof.words import listed

MAX_SWAPPED = 4  # parameters
MAX_PLACES = 6  # at which a claim counts the rows

_OF_THE_RESIDUALS = (Quantity.RSS, Quantity.RESIDUAL, Quantity.DOF, Quantity.LEVERAGE)
_WEAK = {Ordering.LESS: Ordering.AT_MOST, Ordering.GREATER: Ordering.AT_LEAST}


def only_at_equality(mistake: Mistake, deadline: float) -> str | None:
    """A strict inequality holds as a weak one."""
    claim = mistake.original.claim
    if not isinstance(claim, Inequality) or not claim.ordering.is_strict:
        return None
    weak = _WEAK[claim.ordering]
    if mistake.is_true_as(replace(claim, ordering=weak), deadline):
        return f"It fails only at equality: it holds with {weak.value} in place of {claim.ordering.value}."
    return None


def wrong_way_round(mistake: Mistake, deadline: float) -> str | None:
    """The opposite inequality holds."""
    claim = mistake.original.claim
    if not isinstance(claim, Inequality):
        return None
    opposite = Ordering.AT_MOST if claim.ordering.left_is_greater else Ordering.AT_LEAST
    if mistake.is_true_as(replace(claim, ordering=opposite), deadline):
        return f"It is the wrong way round: it holds with {opposite.value} in place of {claim.ordering.value}."
    return None


def only_rounded(mistake: Mistake, deadline: float) -> str | None:
    """A decimal is right to its last digit, but is not exact."""
    claim = mistake.original.claim
    numbers = [side.operand if isinstance(side, Negate) else side for side in claim.sides]
    is_decimal = any(isinstance(number, Number) and number.value.denominator > 1 for number in numbers)
    if isinstance(claim, Equality) and is_decimal and mistake.is_true_as(approximation(*claim.sides), deadline):
        return "It is right to the last digit written, but not exactly: it holds with ≈ in place of =."
    return None


def estimate_for_truth(mistake: Mistake, deadline: float) -> str | None:
    """sigma stands where its estimate should, or one side is an unbiased estimate of the other."""
    problem = mistake.original
    if Trait.TRUTH not in problem.traits or Trait.NOISY not in problem.traits:
        return None
    confusion = "It confuses the noise's true variance sigma**2 with its estimate, rss/dof."
    sigma = Quantity.SIGMA.value
    if problem.quantity(sigma) and sigma in problem.names_used:
        estimate = residual_sd(problem)
        mended = mistake.changed(partial(_put, Name(sigma), RESIDUAL_SD_TREE))
        if mistake.is_true(mended, deadline):
            meaning = f"{estimate} = {RESIDUAL_SD_TREE}" if estimate == RESIDUAL_SD else estimate
            return f"{confusion} It holds with {meaning} in place of sigma."
    for claim in _on_average(problem):
        if mistake.is_true_as(claim, deadline):
            noisy_sides = list(filter(problem.is_noisy, problem.claim.sides))
            if _uses_residuals(problem, *noisy_sides) and sigma in problem.names_used | _spread_names(problem):
                return f"{confusion} That changes from sample to sample, and is right only on average: {claim}."
            return f"One side changes from sample to sample, and equals the other only on average: {claim}."
    return None


def _spread_names(problem: ClaimProblem) -> set[str]:
    """A variance over samples holds sigma, though it does not name it."""
    nodes = problem.reach(*problem.claim.sides)
    has_spread = any(isinstance(node, StatisticCall) and problem.runs_over_samples(node) for node in nodes)
    return {Quantity.SIGMA.value} if has_spread else set()


def _on_average(problem: ClaimProblem) -> Iterator[Equality]:
    """Yield that the one noisy side is right on average, and that its square is."""
    noisy = list(filter(problem.is_noisy, problem.claim.sides))
    fixed = [side for side in problem.claim.sides if side not in noisy]
    if isinstance(problem.claim, Equality) and len(noisy) == 1:
        yield Equality(Expectation(noisy[0]), fixed[0])
        yield Equality(Expectation(Power(noisy[0], TWO)), Power(fixed[0], TWO))


def _uses_residuals(problem: ClaimProblem, *trees: ClaimExpression) -> bool:
    def is_of_residuals(node: object) -> bool:
        if isinstance(node, Name):
            return problem.quantity(node.name) in _OF_THE_RESIDUALS
        return isinstance(node, StandardError)

    return any(map(is_of_residuals, problem.reach(*trees)))


def _put(old: ClaimExpression, new: ClaimExpression, node: ClaimExpression) -> ClaimExpression | None:
    return new if node == old else None


def degrees_of_freedom(mistake: Mistake, deadline: float) -> str | None:
    """n, or n less the wrong number, stands for the degrees of freedom."""
    problem, model = mistake.original, mistake.original.model
    rows = row_count(model)
    spent = [len(model.params) - len(model.constraints)]
    if Trait.EXPECTATION in problem.traits:
        spent.append(1)  # by a mean
    elif not _uses_residuals(problem, *problem.claim.sides):
        return None
    for wrong in _counts(problem)[:MAX_PLACES]:
        for number in dict.fromkeys(spent):
            right = Add((rows, Negate(Number(Fraction(number)))))
            mended = mistake.changed(lambda node: right if node is wrong else None)  # noqa: B023
            if wrong != right and mistake.is_true(mended, deadline):
                return f"The degrees of freedom are wrong: it holds with {right} in place of {wrong}."
    return None


def _counts(problem: ClaimProblem) -> list[object]:
    """Return the places where a claim writes n - 1 or the like, or dof, and then those where it writes n."""
    rows = row_count(problem.model)
    nodes = list(problem.reach(*problem.claim.sides))
    lowered = [node for node in nodes if isinstance(node, Add) and node.names == rows.names and rows in node.terms]
    dofs = [node for node in nodes if isinstance(node, Name) and problem.quantity(node.name) is Quantity.DOF]
    inside = [id(term) for node in lowered for term in node.terms]
    return [*lowered, *dofs, *(node for node in nodes if node == rows and id(node) not in inside)]


def needs_normal_noise(mistake: Mistake, deadline: float) -> str | None:
    """The claim turns on the noise's higher moments."""
    problem = mistake.original
    if Trait.EXPECTATION not in problem.traits or problem.noise.is_normal:
        return None
    if mistake.is_true(replace(problem, noise=problem.noise._replace(is_normal=True)), deadline):
        return f"It turns on the noise's higher moments. It holds for normal noise: {Setting('normal', True)}."
    return None


def needs_usual_noise(mistake: Mistake, deadline: float) -> str | None:
    """The claim is the textbook's, and the noise model is not."""
    problem = mistake.original
    noise = problem.noise
    if Trait.TRUTH not in problem.traits:
        return None
    if noise.mean and mistake.is_true(replace(problem, noise=NoiseModel(None, *noise[1:])), deadline):
        return f"It holds if the model is right, but the true mean is {noise.mean}."
    may_drop_variance = noise.variance and not problem.model.sigma
    if may_drop_variance and mistake.is_true(replace(problem, noise=noise._replace(variance=None)), deadline):
        variance = "sigma**2 over the weight" if problem.model.weight else "sigma**2"
        return f"It holds if the noise's variance is {variance} in every row."
    return None


def needs_centring(mistake: Mistake, deadline: float) -> str | None:
    """The claim holds if a predictor has mean 0, or if all have."""
    problem, model = mistake.original, mistake.original.model
    terms = [term for term in model.terms.values() if problem.is_column(term)]
    if not terms or len(terms) > MAX_SWAPPED:
        return None
    mean = ClaimStatistic.MEAN_W if model.weight else ClaimStatistic.MEAN
    for chosen in dict.fromkeys([*((term,) for term in terms), tuple(terms)]):
        conditions = [Equality(StatisticCall(mean, (term,)), ZERO) for term in chosen]
        trials = mistake.centred_data([term.name for term in chosen if isinstance(term, Name)])
        if mistake.is_true(replace(problem, assumptions=(*problem.assumptions, *conditions)), deadline, trials):
            names = listed(map(str, chosen))
            return f"It holds for centred {names}, that is, when {listed(map(str, conditions))}."
    return None


def swapped_parameters(mistake: Mistake, deadline: float) -> str | None:
    """Two parameters have changed places, on one side or on both."""
    claim = mistake.original.claim
    for first, second in combinations(mistake.original.model.params[:MAX_SWAPPED], 2):
        swap: dict[str, ClaimExpression] = {first: Name(second), second: Name(first)}
        left, right = (substitute(side, swap) for side in claim.sides)
        variants = {replace(claim, left=left, right=right): ""}
        variants.setdefault(replace(claim, right=right), " on the right side")
        variants.setdefault(replace(claim, left=left), " on the left side")
        for mended, where in variants.items():
            says_something = mended != claim and mended.left != mended.right
            if says_something and mistake.is_true_as(mended, deadline):
                return f"It holds with the parameters {first} and {second} swapped{where}."
    return None
