"""The formula in sums and means to which both sides of a proved equation reduce."""

from contextlib import suppress
from time import thread_time

from fitproof.claims.hints.spelling import Speller
from fitproof.claims.kernel.field import TooLarge
from fitproof.claims.kernel.knowledge import Knowledge
from fitproof.claims.kernel.problem import ClaimProblem
from fitproof.claims.kernel.prover import cases
from fitproof.claims.kernel.sampling import NoExpansion
from fitproof.claims.parser import parse_claim_expression
from fitproof.collector import collector_paused
from fitproof.expr.claims import ClaimExpression, Equality

SECONDS = 0.2  # of processor time
MAX_SOLVED = 4  # parameters; with more, no closed form is short enough


@collector_paused()
def reduced(problem: ClaimProblem) -> ClaimExpression | None:
    """Return what the sides of an equation both come to, if that is one formula, and short enough to print."""

    def spelt(known: Knowledge) -> str | None:
        speller = Speller(problem, known, solved=True)
        (left,), (right,) = map(speller.column, problem.claim.sides)
        if not known.is_zero(left - right):
            speller.settle()
        return speller.shortest([left])[0] if known.is_zero(left - right) else None

    if not isinstance(problem.claim, Equality) or len(problem.model.params) > MAX_SOLVED:
        return None
    with suppress(TooLarge, NoExpansion):
        match list(set(cases(spelt, thread_time() + SECONDS))):
            case [str(text)]:
                return parse_claim_expression(text)
    return None
