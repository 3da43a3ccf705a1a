"""Expressions as trees: what was written, before any algebra has touched it.

The arithmetic nodes are generic in what they hold, so that claims, steps and pages share them: an `Add[Expression]` is
a sum that a user wrote, and an `Add[Formula]` one in a derivation.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar, cast

from fitproof.errors import ModelError
from fitproof.expr.functions import Function

Child = TypeVar("Child", bound="Node", covariant=True)
Kind = TypeVar("Kind", bound="Node")
Spell: TypeAlias = Callable[["Node"], str]


class Place(NamedTuple):
    """Where a node was written: `text[start:end]`."""

    text: str
    start: int
    end: int


class Precedence(IntEnum):
    """How tightly a node's text holds together. Inside a tighter one it needs brackets."""

    SUM = 1
    PRODUCT = 2
    POWER = 3
    ATOM = 4


@dataclass(frozen=True)
class Node:
    """What all kinds of node share. Equal trees are equal wherever they were written.

    It is no `ABC`, whose `isinstance` is several times slower and would be paid for each case of every `match`.
    """

    place: Place | None = field(default=None, compare=False, repr=False, kw_only=True)
    precedence: ClassVar[Precedence] = Precedence.ATOM

    @abstractmethod
    def spelt(self, spell: Spell) -> str:
        """Return the node as text, given a way to spell its children."""

    def __str__(self) -> str:
        """The tree as text. That of an `Expression` parses to the same operations in the same order."""
        return self.spelt(str)

    @cached_property
    def children(self) -> tuple["Node", ...]:
        """The nodes directly below this one, in reading order."""
        children: list[Node] = []
        for value in self.field_values():
            if isinstance(value, tuple):
                children += value
            elif isinstance(value, Node):
                children.append(value)
        return tuple(children)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names in the tree, by first appearance."""
        return tuple(dict.fromkeys(name for child in self.children for name in child.names))

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, in reading order."""
        waiting: list[Node] = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)

    def walk_once(self, visited: set[int]) -> Iterator["Node"]:
        """Walk as `walk` does, but not through a node whose id is in `visited`, to which each is added."""
        waiting: list[Node] = [self]
        while waiting:
            node = waiting.pop()
            if id(node) not in visited:
                visited.add(id(node))
                yield node
                waiting += reversed(node.children)

    def parts(self, kind: type[Kind]) -> list[Kind]:
        """Return the nodes of one kind in the tree, in reading order."""
        return [node for node in self.walk() if isinstance(node, kind)]

    def find(self, name: str) -> "Name":
        """Return the first place where `name` stands."""
        return next(node for node in self.parts(Name) if node.name == name)

    def map_children(self, function: Callable[[Any], "Node"]) -> Self:
        """Return the same operation on other children."""
        changes: dict[str, Any] = {}
        for name in self._fields():
            value = getattr(self, name)
            if isinstance(value, tuple):
                changes[name] = tuple(map(function, value))
            elif isinstance(value, Node):
                changes[name] = function(value)
        return replace(self, **changes)

    def error(self, message: str, kind: type[ModelError] = ModelError) -> ModelError:
        """Return an error that points at this node in the text that it came from."""
        return kind.at(*self.place, message) if self.place else kind(message)

    def field_values(self) -> list[object]:
        """Return the values of this kind's own fields, in order."""
        return [getattr(self, name) for name in self._fields()]

    def _fields(self) -> tuple[str, ...]:
        """The names of this kind's own fields, in order."""
        return self.__match_args__


@dataclass(frozen=True)
class Number(Node):
    """A rational number that is not negative."""

    value: Fraction

    def spelt(self, spell: Spell) -> str:
        return _decimal(self.value)


@dataclass(frozen=True)
class Name(Node):
    """A parameter, a variable, a constant, or a number that a claim or a page has named."""

    name: str

    @cached_property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    def spelt(self, spell: Spell) -> str:
        return self.name


@dataclass(frozen=True)
class Pi(Node):
    """The number π."""

    def spelt(self, spell: Spell) -> str:
        return "pi"


@dataclass(frozen=True)
class Add(Node, Generic[Child]):
    """Two or more terms, so that a long sum is no deep tree. `a - b` is `Add((a, Negate(b)))`."""

    terms: tuple[Child, ...]
    precedence = Precedence.SUM

    def spelt(self, spell: Spell) -> str:
        first, *rest = self.terms
        text = bracketed(first, Precedence.PRODUCT, spell)
        for term in rest:
            if isinstance(term, Negate):
                text += f" - {bracketed(term.operand, Precedence.PRODUCT, spell)}"
            else:
                text += f" + {bracketed(term, Precedence.PRODUCT, spell)}"
        return text


@dataclass(frozen=True)
class Negate(Node, Generic[Child]):
    """A minus sign."""

    operand: Child
    precedence = Precedence.PRODUCT

    def spelt(self, spell: Spell) -> str:
        needed = Precedence.POWER if isinstance(self.operand, Negate) else Precedence.PRODUCT
        return f"-{bracketed(self.operand, needed, spell)}"


@dataclass(frozen=True)
class Multiply(Node, Generic[Child]):
    """Two or more factors. `a/b` is `Multiply((a, Reciprocal(b)))`."""

    factors: tuple[Child, ...]
    precedence = Precedence.PRODUCT

    def spelt(self, spell: Spell) -> str:
        first, *rest = self.factors
        text = bracketed(first, Precedence.PRODUCT, spell)
        for factor in rest:
            if isinstance(factor, Reciprocal):
                text += f"/{bracketed(factor.operand, Precedence.POWER, spell)}"
            else:
                text += f"*{bracketed(factor, Precedence.POWER, spell)}"
        return text


@dataclass(frozen=True)
class Reciprocal(Node, Generic[Child]):
    """A divisor. It stands only among the factors of a `Multiply`, and never first."""

    operand: Child

    def spelt(self, spell: Spell) -> str:
        return f"1/{bracketed(self.operand, Precedence.POWER, spell)}"


@dataclass(frozen=True)
class Power(Node, Generic[Child]):
    """`base**exponent`."""

    base: Child
    exponent: Child
    precedence = Precedence.POWER

    def spelt(self, spell: Spell) -> str:
        return f"{bracketed(self.base, Precedence.ATOM, spell)}**{bracketed(self.exponent, Precedence.POWER, spell)}"


@dataclass(frozen=True)
class Call(Node, Generic[Child]):
    """A function of the table, applied to its arguments."""

    function: Function
    arguments: tuple[Child, ...]

    def spelt(self, spell: Spell) -> str:
        return f"{self.function.name}({', '.join(map(spell, self.arguments))})"


# What every language has, over children of its own.
Arithmetic: TypeAlias = Number | Add[Child] | Negate[Child] | Multiply[Child] | Reciprocal[Child] | Power[Child]

Expression: TypeAlias = (
    Number
    | Name
    | Pi
    | Add["Expression"]
    | Negate["Expression"]
    | Multiply["Expression"]
    | Reciprocal["Expression"]
    | Power["Expression"]
    | Call["Expression"]
)

ZERO = Number(Fraction(0))
ONE = Number(Fraction(1))
TWO = Number(Fraction(2))


def difference(left: Expression, right: Expression) -> Expression:
    """Return `left - right`."""
    return Add((left, Negate(right)))


def substitute(tree: Kind, trees: Mapping[str, Kind]) -> Kind:
    """Return the tree with some names replaced by other trees."""
    if isinstance(tree, Name):
        return trees.get(tree.name, cast(Kind, tree))
    return tree.map_children(lambda child: substitute(child, trees))


def bracketed(node: Node, needed: Precedence, spell: Spell) -> str:
    """Spell a node, in brackets unless it holds together as tightly as its place needs."""
    return f"({spell(node)})" if node.precedence < needed else spell(node)


def _decimal(value: Fraction) -> str:
    """Spell a number exactly, in plain digits unless an exponent is much shorter."""
    places = value.denominator.bit_length()
    digits, remainder = divmod(value.numerator * 10**places, value.denominator)
    if remainder:
        return f"({value})"
    if not digits:
        return "0"
    while digits % 10 == 0:
        digits //= 10
        places -= 1
    text = str(digits)
    if places < -9 or places > len(text) + 6:
        return f"{text}e{-places}"
    if places <= 0:
        return text + "0" * -places
    return f"{text[:-places] or 0}.{text[-places:].rjust(places, '0')}"
