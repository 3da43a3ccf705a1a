"""What each symbol means at each point of a document."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from fitproof.claims.notation.meanings import FREE_MARK, Standing, UsualMeanings
from fitproof.documents.letters import Head, Letters
from fitproof.documents.models import ModelHistory
from fitproof.documents.stretches import Stretch
from fitproof.expr.claims import ClaimExpression
from fitproof.expr.latex.problems import UnsupportedError
from fitproof.expr.latex.syntax import Array, Diacritic, Fenced, Symbol, Syntax, Words
from fitproof.expr.lowering.keys import SymbolKey, Usage, key_of
from fitproof.expr.lowering.lower import Lowering
from fitproof.expr.lowering.matrices import Lowered, as_tree
from fitproof.expr.lowering.trees import minus, quotient, raised, square_root, summed, times
from fitproof.expr.nodes import ONE, TWO, Name, substitute

COLUMN_MARK = "″"  # ends the name of a column that the document does not define
ANEW, AS_BEFORE = "defined anew", "as it was before"
UNREADABLE = Words("")  # stands for a side that has no syntax tree
MAX_DEPTH = 30  # definitions within definitions
_CAPITAL_X = Usage("X", ("the design matrix", "x"), varies=True)
_LOSSES = ("J", "Q", "S")  # an L may as well be a likelihood
_MULTIPLIERS = ("λ", "μ", "α", "η", "γ", "k", "c")


@dataclass(frozen=True, eq=False)
class SymbolDefinition:
    """A formula for a symbol.

    Attributes:
        bodies: The other sides of its chain. The first that can be lowered is taken.
        position: Of its chain.
        doubt: If it may as well be a slip in what the symbol meant before, the choice between the two.
        is_imposed: Whether the reader gave it, so that it holds whatever the model.
        reaches_back: Whether it also explains the uses before it.

    """

    head: Head
    bodies: tuple[Syntax, ...]
    position: int
    line: int
    doubt: Usage | None = None
    is_imposed: bool = False
    reaches_back: bool = True


class SymbolTable:
    """The definitions of a document, in order.

    Attributes:
        abbreviations: Definitions in fitproof's own language, by the spelling of their names, with their positions.
        unread: For each symbol, the first position at which it was equated to something that could not be read.
    """

    def __init__(self, letters: Letters, history: ModelHistory) -> None:
        self.letters = letters
        self.history = history
        self.abbreviations: dict[str, list[tuple[int, ClaimExpression]]] = defaultdict(list)
        self.unread: dict[SymbolKey, int] = {}
        self._definitions: dict[SymbolKey, list[SymbolDefinition]] = defaultdict(list)

    def add(self, definition: SymbolDefinition) -> None:
        """Enter a definition."""
        insort(self._definitions[_entry(definition.head.key)], definition, key=lambda other: other.position)

    @contextmanager
    def hiding(self, key: SymbolKey) -> Iterator[None]:
        """Give a symbol its usual meaning for a while."""
        hidden = self._definitions.pop(_entry(key), [])
        try:
            yield
        finally:
            self._definitions[_entry(key)] = hidden

    def before(self, key: SymbolKey, position: int) -> SymbolDefinition | None:
        """Return the last definition up to a position, unless it is in the parameters of an earlier model."""
        definitions = self._definitions.get(_entry(key), [])
        place = bisect_right(definitions, position, key=lambda other: other.position)
        if not place or self._is_stale(definitions[place - 1], position):
            return None
        return definitions[place - 1]

    def at(self, key: SymbolKey, position: int) -> SymbolDefinition | None:
        """Return the definition in force, or else the next one that is about the same model."""
        if definition := self.before(key, position):
            return definition
        definitions = self._definitions.get(_entry(key), [])
        place = bisect_right(definitions, position, key=lambda other: other.position)
        if place < len(definitions) and definitions[place].position < self.history.end_of(position):
            return definitions[place] if definitions[place].reaches_back else None
        return None

    def _is_stale(self, definition: SymbolDefinition, position: int) -> bool:
        then, now = self.history.at(definition.position), self.history.at(position)
        if then is now or definition.is_imposed or then.model.terms == now.model.terms:
            return False
        keys = [key_of(symbol, self.letters.indices) for symbol in definition.bodies[0].parts(Symbol)]
        return any(key.spelling in (*then.model.params, *then.aliases) for key in keys)


@lru_cache(maxsize=256)  # each change that is tried on a false line looks the same symbols up again
def _kin(key: SymbolKey) -> tuple[SymbolKey, ...]:
    """Return a symbol, and those whose definitions also serve for it."""
    kin = [key, replace(key, vector=not key.vector)]
    if key.vector or key.stem not in ("r", "R", "s", "S", "σ"):  # whose r_i and r are unrelated
        kin.append(replace(key, indexed=not key.indexed, vector=False))
    return tuple(kin)


def _entry(key: SymbolKey) -> SymbolKey:
    return replace(key, indexed=False) if key.wears(Diacritic.BAR) else key


class DocumentMeanings(UsualMeanings):
    """What the document defines, and otherwise the usual meanings.

    Attributes:
        unknowns: The names of the numbers and columns that mean nothing yet. A relation may hold whatever they are.
        used: The definitions that have played a part.
        marks: True if an estimate has played a part, and False if a parameter without a hat has.
    """

    def __init__(
        self,
        table: SymbolTable,
        stretch: Stretch,
        position: int,
        standing: Standing = Standing.FITTED,
        choices: Mapping[Usage, str] | None = None,
    ) -> None:
        super().__init__(stretch.model, standing, choices)
        self.table = table
        self.stretch = stretch
        self.position = position
        self.indices = table.letters.indices
        self.counts = table.letters.counts - set(self.names)
        self.noise_letters = stretch.noise_letters
        self.names = stretch.aliases | self.names
        self.unknowns: dict[str, SymbolKey] = {}
        self.used: list[SymbolDefinition] = []
        self.marks: set[bool] = set()
        self._open: list[SymbolDefinition] = []

    def is_column(self, name: str) -> bool:
        return name.endswith(COLUMN_MARK) or super().is_column(name)

    def is_defined(self, key: SymbolKey) -> bool:
        return self._definition(key) is not None

    def is_estimate(self, key: SymbolKey) -> bool:
        return key.spelling in self.stretch.estimates or super().is_estimate(key)

    def parameter(self, name: str, lowering: Lowering, *, estimated: bool) -> ClaimExpression:
        self.marks.add(estimated)
        return super().parameter(name, lowering, estimated=estimated)

    def is_fixed(self, key: SymbolKey) -> bool:
        """Tell whether a symbol is one of the model's own, which no formula can define."""
        is_count = key.bare == SymbolKey(key.stem) and key.stem in self.counts
        return bool(
            self.parameter_named(key) or (self.own_name(key) and not key.vector) or is_count or self._abbreviation(key)
        )

    def symbol(self, key: SymbolKey, lowering: Lowering) -> Lowered:
        if tree := self._abbreviation(key):
            held = [name for name in self.model.params if name in tree.names]
            return substitute(tree, {name: self.parameter(name, lowering, estimated=True) for name in held})
        if definition := self._definition(key):
            return self._defined(definition, lowering)
        is_lone_letter = key == SymbolKey(key.stem) and not self.is_fixed(key) and key not in self.table.unread
        if is_lone_letter and key.stem in _LOSSES and lowering.bound and self.stretch.is_plain_fit:
            return self._loss(key, lowering)
        return super().symbol(key, lowering)

    def _loss(self, key: SymbolKey, lowering: Lowering) -> ClaimExpression:
        """Return the squared error, for a letter that is differentiated though only the prose says what it is."""
        self.guessed.add(key)
        divisors = {"": ONE, " over 2": TWO, " over n": self.count, " over 2n": times(TWO, self.count)}
        options = {f"the squared error{words}": divisor for words, divisor in divisors.items()}
        squares = times(self.weight, raised(minus(self.model.response, self.fitted(lowering, estimated=False)), TWO))
        return quotient(summed(squares), options[self.choose(Usage(key.stem, tuple(options)))])

    def _abbreviation(self, key: SymbolKey) -> ClaimExpression | None:
        entries = [] if key.diacritics or key.label else self.table.abbreviations.get(key.spelling, [])
        return next((tree for position, tree in reversed(entries) if position <= self.position), None)

    def usual(self, key: SymbolKey, lowering: Lowering) -> Lowered | None:
        if key.bare == SymbolKey(self.stretch.prediction or ""):
            return self.fitted(lowering)
        if key.bare == SymbolKey("u") and "u" not in (*self.noise_letters, *self.names):
            return None
        if self.table.unread.get(key.bare, self.position + 1) <= self.position:
            self.guessed.add(key.bare)
        could_be_x = key.stem == "X" and "x" in self.columns and "X" not in self.names and not key.subscript
        if could_be_x and (key.indexed or self.choose(_CAPITAL_X) != _CAPITAL_X.options[0]):
            return self._in_other_case(key, lowering)
        value = super().usual(key, lowering)
        return self._in_other_case(key, lowering) if value is None else value

    def _in_other_case(self, key: SymbolKey, lowering: Lowering) -> Lowered | None:
        """Y for y, b₁ for the estimate of β₁, and the like."""
        other = replace(key, stem=key.stem.swapcase())
        if key.stem == "b" and key.subscript and not key.diacritics:
            other = replace(key, stem="β", diacritics=(Diacritic.HAT,))
            if not self.parameter_named(other):
                return None
        elif other.spelling not in self.columns:
            return None
        self.guessed.add(key.bare)
        return super().usual(other, lowering)

    def unknown(self, key: SymbolKey) -> Lowered:
        if key in self.stretch.multipliers and self.standing is not Standing.FREE:
            return self.stretch.multipliers[key]
        could_be_matrix = key.stem[0].isupper() and not key.subscript and not key.indexed
        if key.vector or could_be_matrix or not key.stem[0].isalpha():
            raise UnsupportedError(f"It does not say what {key} is.")
        is_column = key.indexed or (not key.diacritics and key.spelling in self.table.letters.columns)
        name = f"{key.bare}{COLUMN_MARK if is_column else FREE_MARK}"
        self.unknowns[name] = key
        return Name(name)

    def applied(self, key: SymbolKey, arguments: Fenced, lowering: Lowering) -> Lowered | None:
        definition = self._definition(key)
        if definition is None:
            known = len(self.unknowns)
            value = super().applied(key, arguments, lowering)
            if value is None and key.stem not in _MULTIPLIERS and not key.indexed:
                self.symbol(key, lowering)
            if any(other.bare == key.bare for other in list(self.unknowns.values())[known:]):
                raise UnsupportedError(f"It does not say what the function {key} is.", arguments.place)
            return value
        formals = definition.head.arguments
        if not formals:
            return self.at_parameters(key, arguments, lowering) if self._holds_parameters(key, lowering) else None
        if len(formals) != len(arguments.items):
            return self.at_parameters(key, arguments, lowering)
        values: dict[SymbolKey, Lowered] = {}
        for formal, item in zip(formals, arguments.items, strict=True):
            value = lowering.value(item)
            values[self.identity(formal.key)] = square_root(as_tree(value)) if formal.is_squared else value
        return self._defined(definition, lowering, values)

    def statistic(self, name: str, arguments: Sequence[ClaimExpression], *, of_one_row: bool) -> ClaimExpression:
        """Refuse an unknown that may be random, such as e_j or ŷ_0. Taken for a fixed number, it would not vary."""
        random_letters = {"ε", "e", "r", "y", "Y", *self.noise_letters, *self.model.response.names}
        random_letters -= set(self.model.right.names)
        for argument in arguments:
            keys = [
                self.unknowns[each] for each in argument.names if each in self.unknowns and not self.is_column(each)
            ]
            is_all_unknown = len(keys) == len(argument.names)
            for key in keys:
                if is_all_unknown or key.stem in random_letters or key.diacritics:
                    raise UnsupportedError(f"It does not say how {key} varies.")
        return super().statistic(name, arguments, of_one_row=of_one_row)

    def _holds_parameters(self, key: SymbolKey, lowering: Lowering) -> bool:
        before, self.marks = self.marks, set()
        self.symbol(key, lowering)
        holds = bool(self.marks)
        self.marks = before
        return holds

    def _definition(self, key: SymbolKey) -> SymbolDefinition | None:
        if self.is_fixed(key):
            return None
        for other in _kin(key):
            definition = self.table.at(other, self.position)
            while definition and definition.doubt and self.choose(definition.doubt) == AS_BEFORE:
                definition = self.table.before(other, definition.position - 1)
            if definition and definition not in self._open:
                return definition
        return None

    def _defined(
        self, definition: SymbolDefinition, lowering: Lowering, arguments: Mapping[SymbolKey, Lowered] | None = None
    ) -> Lowered:
        if len(self._open) >= MAX_DEPTH:
            raise UnsupportedError("Its definitions are nested too deeply.")
        head = definition.head
        self.used.append(definition)
        inner = lowering.inside_definition(
            indexed=head.key.indexed or bool(arguments and head.arguments[0].key.indexed)
        )
        self._open.append(definition)
        try:
            value = self._first_lowered(definition, inner.binding(arguments or {}))
        finally:
            self._open.pop()
        return square_root(as_tree(value)) if head.is_squared else value

    def _first_lowered(self, definition: SymbolDefinition, lowering: Lowering) -> Lowered:
        for place, body in enumerate(definition.bodies):
            if place and not body.parts(Symbol) and not isinstance(body, Array):
                break  # a value in an example
            with suppress(UnsupportedError):
                return lowering.value(body)
        raise UnsupportedError(f"{definition.head.key} is defined on line {definition.line} in a way that is not read.")
