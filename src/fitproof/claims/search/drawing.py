"""Draw data sets at random, of the kinds on which claims tend to fail."""

from collections.abc import Sequence
from enum import Enum, auto
from random import Random
from typing import assert_never

from flint import fmpq

from fitproof.claims.concrete import RationalData
from fitproof.claims.kernel.problem import ClaimProblem
from fitproof.claims.kernel.scope import NOISE_SCALE, Trait
from fitproof.claims.laws import LAW_CHOICES, NOISE_LAW
from fitproof.expr.nodes import Node, Number

MAX_TINY_ROWS = 7  # a longer column of tiny numbers is full of ties

_TINY_NUMBERS = ([0, 1, 2], [1, 2, 3], [-1, 0, 1], [0, 1], [1, 2], [-1, 1], [-2, -1, 0, 1, 2, 3])
_FRACTIONS = [fmpq(p, q) for p, q in ((1, 2), (1, 1), (2, 1), (1, 4), (4, 1), (3, 4), (1, 3), (3, 1))]


class _DrawnKind(Enum):
    DISTINCT = auto()
    AROUND_ZERO = auto()
    FRACTIONS = auto()
    NEAR_A_WRITTEN_NUMBER = auto()
    BELOW_ONE = auto()
    SCALED = auto()


# From tame to bold. A list holds the numbers to choose from, and a kind that stands twice is drawn twice as often.
_TAME: list[list[int] | _DrawnKind] = [*_TINY_NUMBERS, _DrawnKind.DISTINCT, _DrawnKind.AROUND_ZERO]
_BOLD = [
    _DrawnKind.FRACTIONS,
    _DrawnKind.NEAR_A_WRITTEN_NUMBER,
    _DrawnKind.BELOW_ONE,
    _DrawnKind.SCALED,
    _DrawnKind.SCALED,
    _DrawnKind.DISTINCT,
]


def written_numbers(problem: ClaimProblem) -> list[fmpq]:
    """Return the numbers that the texts mention, since domains and exceptions tend to begin there."""
    model = problem.model
    trees: list[Node] = [model.left, model.right, *problem.definitions.values()]
    if model.weight:
        trees.append(model.weight)
    trees += problem.trees
    visited: set[int] = set()
    nodes = [node for tree in trees for node in tree.walk_once(visited)]
    found = {node.value for node in nodes if isinstance(node, Number) and node.value}
    return [fmpq(number.numerator, number.denominator) for number in sorted(found)]


class RandomData:
    """A source of data sets for one problem."""

    def __init__(self, problem: ClaimProblem, random: Random) -> None:
        self.problem = problem
        self.random = random
        self.numbers = written_numbers(problem)

    def draw(self, size: int, boldness: float = 1) -> RationalData:
        """Draw a data set. The bolder, from 0 to 1, the larger and odder its numbers may be."""
        kinds = _TAME + _BOLD[: int(len(_BOLD) * boldness * boldness)]
        shared_kind = self.random.choice(kinds) if self.random.random() < 0.5 else None
        lengths = dict.fromkeys(self.problem.variables, size) | dict.fromkeys(self.problem.constants, 1)
        data = {}
        for name, length in lengths.items():
            kind = shared_kind or self.random.choice(kinds)
            data[name] = [fmpq(value) for value in self._column(kind, length)]
        if NOISE_SCALE in data:
            data[NOISE_SCALE] = [abs(data[NOISE_SCALE][0]) or fmpq(2)]
        if Trait.EXPECTATION in self.problem.traits and not self.problem.noise.is_normal:
            data[NOISE_LAW] = [fmpq(self.random.randrange(LAW_CHOICES))]
        return data

    def _column(self, kind: list[int] | _DrawnKind, length: int) -> Sequence[fmpq | int]:
        random = self.random
        if isinstance(kind, list):
            if length <= MAX_TINY_ROWS:
                return random.choices(kind, k=length)
            kind = _DrawnKind.DISTINCT
        spread = length + 2
        distinct = random.sample(range(1, spread + 1), length)
        number = random.choice(self.numbers or [fmpq(10)]) * random.choice((1, 1, -1))
        match kind:
            case _DrawnKind.DISTINCT:
                return distinct
            case _DrawnKind.AROUND_ZERO:
                return [value - spread // 2 for value in distinct]
            case _DrawnKind.FRACTIONS:
                return random.choices(_FRACTIONS, k=length)
            case _DrawnKind.NEAR_A_WRITTEN_NUMBER:
                return [number + value * random.choice((1, 1, 1, -1)) for value in distinct]
            case _DrawnKind.BELOW_ONE:
                return [fmpq(value, spread + 1) for value in distinct]
            case _DrawnKind.SCALED:
                scale = random.choice((number, 1 / number, fmpq(10), fmpq(1000)))
                return [scale * random.randint(-spread, 2 * spread) for _ in range(length)]
            case _:
                assert_never(kind)
