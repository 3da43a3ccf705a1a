"""Lower a relation under each of its readings, and see how it fares."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from fitproof.claims.notation.meanings import Standing
from fitproof.claims.notation.written import parameter_marks, speaks_of_samples
from fitproof.documents.links import Link, PlacedChain
from fitproof.documents.screen import Screen, Seeming
from fitproof.documents.stretches import Stretch
from fitproof.documents.symbols import DocumentMeanings, SymbolTable
from fitproof.expr.claims import ClaimExpression, Equality, Inequality, Ordering, Relation
from fitproof.expr.latex.chains import RelationSign
from fitproof.expr.latex.problems import UnsupportedError
from fitproof.expr.latex.syntax import Diacritic, Differentiated, Symbol, Syntax
from fitproof.expr.lowering.keys import Usage
from fitproof.expr.lowering.lower import Lowering
from fitproof.expr.lowering.matrices import paired
from fitproof.expr.lowering.tally import Tally
from fitproof.expr.nodes import Add

MAX_READINGS = 96  # of one relation
ORDERINGS = {
    RelationSign.LESS: Ordering.LESS,
    RelationSign.AT_MOST: Ordering.AT_MOST,
    RelationSign.GREATER: Ordering.GREATER,
    RelationSign.AT_LEAST: Ordering.AT_LEAST,
}


@dataclass(frozen=True)
class Question:
    """Two sides to be compared at one point of a document.

    Attributes:
        is_identity: Whether the parameters are free, as in the working of a derivative.
        centred: The variables that are taken to have mean 0.
    """

    left: Syntax
    right: Syntax
    sign: RelationSign
    position: int
    stretch: Stretch
    is_identity: bool = False
    centred: tuple[str, ...] = ()

    @property
    def sides(self) -> tuple[Syntax, Syntax]:
        """The left side and the right side."""
        return self.left, self.right

    def __str__(self) -> str:
        return f"{self.left} {self.sign.value} {self.right}"


@dataclass(frozen=True)
class Attempt:
    """One reading of a question, with a relation for each entry if it is about matrices."""

    question: Question
    relations: tuple[Relation, ...]
    meanings: DocumentMeanings
    tally: Tally
    seeming: Seeming

    @property
    def trees(self) -> list[ClaimExpression]:
        """All the sides."""
        return [side for relation in self.relations for side in relation.sides]

    @property
    def seems_true(self) -> bool:
        """Whether it holds on the made-up data."""
        return self.seeming is Seeming.TRUE

    @property
    def is_about_samples(self) -> bool:
        """Whether it holds an expectation, or a variance over repeated samples."""
        return any(speaks_of_samples(tree, self.meanings) for tree in self.trees)


def is_zero(side: Syntax | Exception) -> bool:
    """Tell whether a side is a plain 0."""
    return str(side) in ("0", "bold(0)")


def _on_the_line(left: Syntax, right: Syntax, stretch: Stretch) -> Syntax:
    """Return the left side, with ŷ for its y if the relation is the line's equation, such as y − ȳ = a(x − x̄)."""
    first = left.terms[0] if isinstance(left, Add) else left
    if not isinstance(first, Symbol) or first != Symbol(str(stretch.model.response)):
        return left
    symbols = right.parts(Symbol)
    has_predictor = any(Symbol(name) in symbols for name in stretch.model.variables if name != first.stem)
    has_mean = any(Diacritic.BAR in symbol.diacritics for symbol in symbols)
    if not has_predictor or not has_mean or any(symbol.stem in ("ε", "e", "u") for symbol in symbols):
        return left
    fitted = replace(first, diacritics=(Diacritic.HAT,))
    return replace(left, terms=(fitted, *left.terms[1:])) if isinstance(left, Add) else fitted


class Examiner:
    """Tries questions against one document's table of symbols."""

    def __init__(self, table: SymbolTable, chains: Sequence[PlacedChain]) -> None:
        self.table = table
        self.screen = Screen()
        self._with_hats: set[Stretch] = set()
        for chain in chains:
            if True in parameter_marks(chain.trees, self.meanings_at(chain.position)):
                self._with_hats.add(table.history.at(chain.position))

    def meanings_at(self, position: int) -> DocumentMeanings:
        """Return the meanings at a point, under the commonest readings."""
        return DocumentMeanings(self.table, self.table.history.at(position), position)

    def question(self, link: Link) -> Question | None:
        """Return what a relation asks, if both its sides could be read."""
        if link.trees is None:
            return None
        position = link.chain.position
        is_identity = False
        for side in link.chain.sides[: link.step + 2]:
            if is_zero(side.tree):
                is_identity = False
            elif not isinstance(side.tree, Exception | Add) and side.tree.parts(Differentiated):
                is_identity = True
        is_identity &= not is_zero(link.left.tree)
        stretch = self.table.history.at(position)
        left, right = link.trees
        return Question(_on_the_line(left, right, stretch), right, link.sign, position, stretch, is_identity)

    def attempts(self, question: Question, allowed: Mapping[Usage, Sequence[str]] | None = None) -> list[Attempt]:
        """Return each reading of a question, among the allowed options. Raise `UnsupportedError` if it has none."""
        return list(self.each_attempt(question, allowed or {}))

    def true_attempt(self, question: Question, allowed: Mapping[Usage, Sequence[str]] | None = None) -> Attempt | None:
        """Return the first reading under which a question seems true."""
        try:
            return next((attempt for attempt in self.each_attempt(question, allowed or {}) if attempt.seems_true), None)
        except UnsupportedError:
            return None

    def each_attempt(self, question: Question, allowed: Mapping[Usage, Sequence[str]]) -> Iterator[Attempt]:
        """Yield the readings, branching on each usage when it first plays a part."""
        preferred = {usage: options[0] for usage, options in allowed.items()}
        waiting: list[dict[Usage, str]] = [{}]
        failure: UnsupportedError | None = None
        has_any = False
        for _ in range(MAX_READINGS):
            if not waiting:
                break
            choices = waiting.pop(0)
            asked: dict[Usage, str] = {}
            try:
                attempts = self._under(question, preferred | choices, asked)
            except UnsupportedError as error:
                failure = failure or error
            else:
                has_any = True
                yield from attempts
            for usage, taken in asked.items():
                if usage not in choices:
                    waiting += [
                        choices | {usage: other} for other in allowed.get(usage, usage.options) if other != taken
                    ]
                    choices = choices | {usage: taken}
        if failure and not has_any:
            raise failure

    def _under(self, question: Question, choices: Mapping[Usage, str], asked: dict[Usage, str]) -> list[Attempt]:
        """Settle what the parameters stand for: any numbers, their estimates, or their true values."""
        if question.is_identity:
            return [self.attempt(question, Standing.FREE, choices, asked)]
        fitted = self.attempt(question, Standing.FITTED, choices, asked)
        meanings = fitted.meanings
        if False not in meanings.marks:
            return [fitted]
        marks = parameter_marks(question.sides, meanings)
        has_noise = any(
            symbol.stem in meanings.noise_letters for side in question.sides for symbol in side.parts(Symbol)
        )
        has_hats = question.stretch in self._with_hats
        if has_hats and (marks == {True, False} or has_noise or fitted.is_about_samples):
            return [self.attempt(question, Standing.TRUE, choices, asked)]
        if (has_hats and True in meanings.marks) or (
            fitted.is_about_samples and not parameter_marks([question.left], meanings)
        ):
            return [fitted, self.attempt(question, Standing.TRUE, choices, asked)]
        return [fitted]

    def attempt(
        self,
        question: Question,
        standing: Standing,
        choices: Mapping[Usage, str],
        asked: dict[Usage, str] | None = None,
    ) -> Attempt:
        """Lower a question under one reading. The usages that play a part are added to `asked`, even if that fails."""
        meanings = DocumentMeanings(self.table, question.stretch, question.position, standing, choices)
        if asked is not None:
            meanings.asked = asked
        lowering = Lowering(meanings)
        try:
            pairs = paired(lowering.value(question.left), lowering.value(question.right))
        except RecursionError:
            raise UnsupportedError("With its definitions written out, it is nested too deeply.") from None
        ordering = ORDERINGS.get(question.sign)
        if ordering and len(pairs) > 1:
            raise UnsupportedError("It is an inequality between matrices.")
        relations = tuple(Inequality(*pair, ordering) if ordering else Equality(*pair) for pair in pairs)
        seeming = self.screen.seeming(relations, question.stretch.model, question.centred)
        return Attempt(question, relations, meanings, lowering.tally, seeming)

    def at_best_fit(self, attempt: Attempt) -> Attempt:
        """Return the same reading with every parameter as its estimate."""
        return self.attempt(replace(attempt.question, is_identity=False), Standing.FITTED, attempt.meanings.asked)
