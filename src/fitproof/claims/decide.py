"""Put the parts together: a proof with a witness, or a counterexample, or neither."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from time import thread_time

from flint import arb, fmpq

from fitproof.claims import hints
from fitproof.claims.degrees import check_expansions
from fitproof.claims.examining import Instance
from fitproof.claims.kernel.field import Obstacle, TooLarge
from fitproof.claims.kernel.knowledge import Knowledge
from fitproof.claims.kernel.problem import ClaimProblem
from fitproof.claims.kernel.prover import Proof, cases
from fitproof.claims.kernel.sampling import NoExpansion
from fitproof.claims.kernel.scope import Trait
from fitproof.claims.kernel.symbolic import Symbolic
from fitproof.claims.plain import plain_data, plain_law, python_number
from fitproof.claims.readings import named_row, noise_model_text, reading_texts
from fitproof.claims.reals import DataDefect, Real
from fitproof.claims.reasons import NeitherFound, NoFormula, NothingToTest, OnlyOnEdge, UndecidedReason
from fitproof.claims.search.drawing import written_numbers
from fitproof.claims.search.finding import DataSearch
from fitproof.claims.search.proving import find_proof, plan_for
from fitproof.claims.sides import fitted_side
from fitproof.claims.verdict import ShownSides, Verdict, VerdictStatus, column_text
from fitproof.claims.wording import condition_texts, reason_text, value_text, where_defined
from fitproof.collector import collector_paused
from fitproof.expr.balls import working_precision
from fitproof.expr.claims import Equality

PROOF_SECONDS = 3.0  # of processor time
SEARCH_SECONDS = 3.0
TRIAL_SECONDS = 0.25  # for trying out a proof on more data than its witness
EARLY_TRIES = 12  # data sets on which an inequality is tried before its proof is sought
PRECISION = 256  # bits, beside those that the claim's own numbers call for
MAX_EXACT_BITS = 10_000  # past this a value is reported as a float, since Python will not print such integers


class UnsoundProof(AssertionError):
    """The algebra proved a claim that is false on some data. That is a fault in fitproof, and never a verdict."""


def decide(
    problem: ClaimProblem, text: str | None = None, *, seconds: float | None = None, with_hints: bool = True
) -> Verdict:
    """Return the verdict on one claim, which `ClaimLanguage.problem` has checked.

    Args:
        problem: The claim, with all that it uses.
        text: The claim as it is to be quoted.
        seconds: The processor time for the proof and the search together. Hints take their own.
        with_hints: Whether to look for what is wrong with a refuted claim.
    """
    text = text or str(problem.claim)
    share = 1 if seconds is None else seconds / (PROOF_SECONDS + SEARCH_SECONDS)
    bits = max((number.height_bits() for number in written_numbers(problem)), default=0)
    # Python 3.11 locks a cached property while it is worked out, and this one needs FLINT's precision. Two threads
    # that took the two locks in opposite orders would wait for each other.
    _ = problem.model.baseline
    try:
        with working_precision(PRECISION + 2 * bits), collector_paused():
            verdict = _decide(problem, text, share, with_hints=with_hints)
    except NoExpansion as obstacle:
        verdict = _undecided(problem, text, NoFormula(obstacle.fault, obstacle.subject))
    except RecursionError:
        return _undecided(problem, text, NothingToTest.NESTED_TOO_DEEPLY)
    return replace(verdict, noise_model=noise_model_text(problem), readings=reading_texts(problem, verdict.formula))


def _decide(problem: ClaimProblem, text: str, share: float, *, with_hints: bool) -> Verdict:
    """Decide a claim in this share of the usual time."""
    start = thread_time()
    check_expansions(problem)
    outcome = _try_to_prove(problem, start + share * PROOF_SECONDS)
    algebra_is_quick = thread_time() - start < hints.SECONDS  # or else no hint could be proved in its time
    search = DataSearch(problem, thread_time() + share * SEARCH_SECONDS)
    if isinstance(outcome, Proof):
        if witness := search.witness(outcome):
            _try_out(problem, text, witness, min(1, 10 * share) * TRIAL_SECONDS)
            return _proved(outcome, text, witness)
        return _undecided(problem, text, _reason(search, Obstacle.SIDES_DIFFER))
    if counterexample := outcome if isinstance(outcome, Instance) else search.counterexample():
        counterexample = search.simplified(counterexample)
        return _refuted(problem, text, counterexample, with_hints=with_hints and algebra_is_quick)
    assert isinstance(outcome, Obstacle)
    return _undecided(problem, text, _reason(search, outcome))


def _try_to_prove(problem: ClaimProblem, deadline: float) -> Proof | Obstacle | Instance:
    """Return a proof, or why there is none. The search for squares is long when it fails, so data is tried first."""
    is_equation = isinstance(problem.claim, Equality)
    if not is_equation and (counterexample := DataSearch(problem, deadline).early_counterexample(EARLY_TRIES)):
        return counterexample
    try:
        return find_proof(problem, deadline) or (Obstacle.SIDES_DIFFER if is_equation else Obstacle.NO_SQUARES)
    except TooLarge as limit:
        return limit.obstacle
    except RecursionError:
        return Obstacle.NESTING


def _try_out(problem: ClaimProblem, text: str, witness: Instance, seconds: float) -> None:
    """Evaluate a claim that the algebra has proved on its witness and on more data, as a second line of defence."""
    samples = DataSearch(problem, thread_time() + seconds).samples(witness)
    wrong = next((instance for instance in chain([witness], samples) if instance.fails), None)
    if wrong:
        columns = [f"{name} = {column_text(values)}" for name, values in plain_data(problem, wrong.data).items()]
        raise UnsoundProof(
            f"The algebra proves {text}, but for {'; '.join(columns)} its sides are "
            f"{value_text(wrong.left, wrong.right)} and {value_text(wrong.right, wrong.left)}."
        )


def _reason(search: DataSearch, obstacle: Obstacle) -> UndecidedReason:
    """Tell why a search that found nothing leaves the claim undecided."""
    if search.edges:
        return OnlyOnEdge(tuple(search.edges))
    if search.usable:
        return NeitherFound(obstacle, search.usable)
    if DataDefect.TOO_MANY_OUTCOMES in search.defects:
        return NothingToTest.TOO_MANY_OUTCOMES
    if DataDefect.CLAIM_UNDEFINED in search.defects:
        return NothingToTest.DEFINED_NOWHERE
    if search.problem.assumptions:
        return NothingToTest.ASSUMPTIONS_NOT_MET
    return NothingToTest.OUT_OF_TIME


def _undecided(problem: ClaimProblem, text: str, reason: UndecidedReason) -> Verdict:
    return Verdict(text, VerdictStatus.UNDECIDED, hint=reason_text(problem.model, reason), reason=reason)


def _proved(proof: Proof, text: str, witness: Instance) -> Verdict:
    conditions = condition_texts(proof.problem.model, proof.conditions)
    return Verdict(
        text,
        VerdictStatus.PROVED,
        hint=where_defined(conditions),
        conditions=conditions,
        witness=plain_data(proof.problem, witness.data),
        proof=proof,
    )


def _refuted(problem: ClaimProblem, text: str, counterexample: Instance, *, with_hints: bool) -> Verdict:
    left, right = _simplest_sides(problem, counterexample)
    side = fitted_side(problem)
    correct, claimed = (right, left) if side == "right" else (left, right)
    advice = hints.advice(hints.Mistake(problem, counterexample, side or "left")) if with_hints else hints.Advice()
    return Verdict(
        text,
        VerdictStatus.REFUTED,
        counterexample=plain_data(problem, counterexample.data),
        claimed=python_number(claimed),
        correct=python_number(correct),
        fitted_side=side,
        hint=advice.hint,
        formula=advice.formula,
        row=counterexample.row,
        noise_law=plain_law(problem, counterexample.data),
        shown=ShownSides(value_text(claimed, correct), value_text(correct, claimed)),
        named_row=named_row(problem),
    )


def _simplest_sides(problem: ClaimProblem, instance: Instance) -> list[Real]:
    """Return the sides, as fractions where their roots and logarithms cancel."""

    def exact_sides(known: Knowledge) -> list[fmpq | None]:
        meaning = Symbolic(problem, known, plan_for(problem), instance.data)
        columns = map(meaning.column, problem.claim.sides)
        return [meaning.rational(column[(instance.row or 0) % len(column)]) for column in columns]

    sides = [instance.left, instance.right]
    is_as_written = not {Trait.EXPECTATION, Trait.NOISY} <= problem.traits  # see `Concrete.observed`
    if is_as_written and any(isinstance(side, arb) for side in sides):
        with suppress(TooLarge, RecursionError, NoExpansion):
            by_side = zip(*cases(exact_sides, thread_time() + hints.SECONDS), strict=True)
            for index, values in enumerate(by_side):
                if len(set(values)) == 1 and values[0] is not None:
                    sides[index] = values[0]
    return [arb(side) if isinstance(side, fmpq) and side.height_bits() > MAX_EXACT_BITS else side for side in sides]
