"""Before a page prints its statistics, they are checked on data and, as far as it reaches, proved by the kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from time import thread_time
from weakref import WeakKeyDictionary

from fitproof.checking.sampling import Statement, check_statistics, statements
from fitproof.claims.kernel.field import TooLarge
from fitproof.claims.kernel.sampling import NoExpansion
from fitproof.claims.kernel.scope import NoiseModel
from fitproof.claims.language import ClaimLanguage
from fitproof.claims.search.proving import find_proof
from fitproof.collector import collector_paused
from fitproof.derivation import Record, Role, StepName
from fitproof.derivation.facts import NoiseFacts
from fitproof.expr.claims import ClaimExpression, Equality
from fitproof.expr.nodes import ONE, TWO, ZERO, Add, Multiply, Name, Negate, Number, Power, Reciprocal
from fitproof.pages.as_claims import SIGMA, ClaimTranslator

# The kernel puts the noise into the closed form, which grows with the factorial of these.
MOST_PARAMETERS = 4
MOST_UNKNOWNS = 6
SECONDS = 5.0  # of processor time, for all the proofs of a page
_ANY_NUMBER = Name("any number")


@dataclass(frozen=True)
class Checked:
    """What is known of a page's statistics. All of them hold on data.

    Attributes:
        count: The number of equalities.
        unproved: Those for which the kernel gave no proof.
    """

    count: int
    unproved: tuple[Statement, ...]


_EVIDENCE: WeakKeyDictionary[Record, Checked] = WeakKeyDictionary()  # a page is often written in several formats


def evidence_for(record: Record) -> Checked:
    """Check and prove the statistics of a derivation. One that is false on data raises a CheckError."""
    if record not in _EVIDENCE:
        check_statistics(record)
        printed = statements(record)
        is_small = len(record.model.params) <= MOST_PARAMETERS and len(record.unknowns) <= MOST_UNKNOWNS
        unproved = unproved_among(record, printed) if is_small else printed
        _EVIDENCE[record] = Checked(len(printed), tuple(unproved))
    return _EVIDENCE[record]


@collector_paused()
def unproved_among(record: Record, printed: list[Statement]) -> list[Statement]:
    """Hand the equalities to the kernel, a matrix entry by entry, and return those that it does not prove."""
    sigma = record.step(StepName.NOISE).facts_as(NoiseFacts).sigma
    language = ClaimLanguage(record.model, constants=[_ANY_NUMBER.name])
    if sigma:
        language.declare(constants=[SIGMA.name])
        variance: ClaimExpression = Multiply((Power(SIGMA, TWO), Reciprocal(record.model.weight or ONE)))
        language.set_noise(NoiseModel(variance=variance))
    translator = ClaimTranslator(language, record.definitions, sigma)
    deadline = thread_time() + SECONDS

    def are_proved(batch: Sequence[Statement]) -> bool:
        """Σ tᵏ·(leftₖ − rightₖ) is 0 for every t only if each difference is. In one claim they share the fit."""
        terms: list[ClaimExpression] = []
        for statement in batch:
            for left, right in zip(*map(translator.entries, (statement.left, statement.right)), strict=True):
                terms.append(
                    Multiply((Power(_ANY_NUMBER, Number(Fraction(len(terms) + 1))), Add((left, Negate(right)))))
                )
        try:
            return find_proof(language.problem(Equality(Add(tuple(terms)), ZERO)), deadline) is not None
        except (TooLarge, NoExpansion):  # past its limits, or a model whose noise it has no meaning for
            return False

    # A quotient may be undefined where the other statements hold, so it is proved by itself.
    together = [statement for statement in printed if statement.role not in (Role.VARIANCE_ESTIMATE, Role.R_SQUARED)]
    proved = together if together and are_proved(together) else []
    return [statement for statement in printed if statement not in proved and not are_proved([statement])]
