"""Put a reading of a relation to the kernel, and its verdict into words."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fitproof.claims.decide import decide
from fitproof.claims.kernel.scope import NoiseModel
from fitproof.claims.language import ClaimLanguage
from fitproof.claims.notation.meanings import FREE_MARK
from fitproof.claims.verdict import Verdict, VerdictStatus, column_text
from fitproof.documents.attempts import Attempt
from fitproof.documents.findings import FindingStatus
from fitproof.documents.steering import Supposition
from fitproof.documents.symbols import COLUMN_MARK
from fitproof.errors import ModelError
from fitproof.expr.claims import ClaimStatistic, Equality, Inequality, Relation, StatisticCall
from fitproof.expr.nodes import ZERO, Name
from fitproof.expr.sharing import SharedParts
from fitproof.words import listed

SECONDS = 1.0  # of processor time, for each relation


class Outcome(NamedTuple):
    """What became of a relation, and why."""

    status: FindingStatus
    detail: str = ""

    def adding(self, sentence: str) -> "Outcome":
        """Return the same with one more line of detail."""
        return Outcome(self.status, "\n".join(filter(None, (self.detail, sentence))))


class Referee:
    """Asks the kernel, once for each distinct relation."""

    def __init__(self, *, is_normal: bool) -> None:
        self.is_normal = is_normal
        self._parts = SharedParts()  # with its definitions written out, a relation repeats them many times
        self._known: dict[Hashable, Verdict] = {}

    def outcome(self, attempt: Attempt, suppositions: Sequence[Supposition] = ()) -> Outcome:
        """Return the verdict on the first entry that is refuted, or else on the first that is undecided."""
        suppositions = [*suppositions, *map(_has_mean_zero, attempt.question.centred)]
        assumptions = tuple(relation for supposition in suppositions for relation in supposition.relations)
        verdicts = []
        for relation in attempt.relations:
            try:
                verdicts.append(self._verdict(attempt, relation, assumptions))
            except ModelError as error:
                return Outcome(FindingStatus.SKIPPED, _unmarked(str(error).splitlines()[0]))
            if verdicts[-1].status is VerdictStatus.REFUTED:
                break
        verdict = min(verdicts, key=lambda verdict: list(VerdictStatus).index(verdict.status))
        detail = _counterexample(verdict, attempt) if verdict.status is VerdictStatus.REFUTED else verdict.hint or ""
        outcome = Outcome(FindingStatus(verdict.status.value), _unmarked(detail))
        if len(attempt.relations) > 1 and verdict.status is VerdictStatus.REFUTED:
            outcome = outcome.adding(f"That is in entry {len(verdicts)}, counting row by row.")
        if suppositions:
            outcome = outcome.adding(f"This assumes {listed([supposition.text for supposition in suppositions])}.")
        return outcome.adding(verdict.noise_model or "")

    def _verdict(self, attempt: Attempt, relation: Relation, assumptions: tuple[Relation, ...]) -> Verdict:
        model = attempt.question.stretch.model
        left, right = map(self._parts.of, relation.sides)
        relation = replace(relation, left=left, right=right)
        ordering = relation.ordering if isinstance(relation, Inequality) else None
        key = id(model), id(left), id(right), ordering, assumptions  # equal sides are one object, which `_parts` keeps
        if key not in self._known:
            names = dict.fromkeys(
                name for each in (relation, *assumptions) for side in each.sides for name in side.names
            )
            constants = [name for name in names if name.endswith(FREE_MARK)]
            language = ClaimLanguage(model, constants, [name for name in names if name.endswith(COLUMN_MARK)])
            language.set_noise(NoiseModel(is_normal=self.is_normal))
            problem = language.problem(relation, assumptions)
            self._known[key] = decide(problem, str(attempt.question), seconds=SECONDS, with_hints=False)
        return self._known[key]


def _has_mean_zero(name: str) -> Supposition:
    relation = Equality(StatisticCall(ClaimStatistic.MEAN, (Name(name),)), ZERO)
    return Supposition(str(relation), (relation,))


def _counterexample(verdict: Verdict, attempt: Attempt) -> str:
    data = [f"{name} = {column_text(values)}" for name, values in (verdict.counterexample or {}).items()]
    claimed, correct = verdict.shown.claimed, verdict.shown.correct
    left, right = (claimed, correct) if verdict.fitted_side == "right" else (correct, claimed)
    if not any(tree.names for tree in attempt.trees):
        return f"The left side is {left} and the right side is {right}."
    where = " and ".join(data) if len(data) < 3 else f"{'; '.join(data[:-1])}; and {data[-1]}"
    return f"For {where} the left side is {left} and the right side is {right}."


def _unmarked(text: str) -> str:
    return text.replace(FREE_MARK, "").replace(COLUMN_MARK, "")
