"""Formulas as plain data, with their evaluation in any arithmetic and their derivatives.

A tree is a name, a number, or a tuple of an operator and its operands: `("mul", 2, ("add", "a", 1))`. An operator is

- one of arithmetic: `pi`, `add`, `mul`, `neg`, `inv` and `pow`;
- a function of the model. The runtime does not know these: a generated module brings the row of each that it calls;
- one with which the runtime itself undoes a power or states an error: `log`, `sqrt`, `abs`, `sign`, and
  `("where", u, condition)`, which is u where condition ≥ 0 and undefined elsewhere.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

Rational: TypeAlias = int | Fraction
Operator: TypeAlias = "str | TableFunction"
Branch: TypeAlias = tuple[Operator, *tuple["Tree", ...]]
Tree: TypeAlias = str | Rational | Branch

Value = TypeVar("Value")

HALF = Fraction(1, 2)
ARGUMENTS = ("u", "v")  # of a function, in the trees of its row


class FunctionRow(NamedTuple):
    """What is known about a function, as trees in `u` and `v` that call other functions by name.

    Attributes:
        numpy: NumPy's name for it.
        derivatives: For each argument, the factors of the partial derivative.
        definition: Its value in other functions. One that has none is primitive, and each arithmetic implements it.
        inverse: The argument for which it has the value `u`, where there is only one.
        image: What is negative if it never has the value `u`.
        exponential: Whether it grows exponentially.
    """

    numpy: str
    derivatives: tuple[tuple[Tree, ...], ...]
    definition: Tree | None = None
    inverse: Tree | None = None
    image: Tree | None = None
    exponential: bool = False


class FunctionTable:
    """The functions that one solver calls, by name."""

    def __init__(self, /, **rows: FunctionRow) -> None:
        self._functions: dict[Operator, TableFunction] = {
            name: TableFunction(name, row, self) for name, row in rows.items()
        }

    def bind(self, tree: Tree, arguments: Sequence[Tree] = ()) -> Tree:
        """Return a tree with the functions in place of their names, and any arguments in place of `u` and `v`."""
        if isinstance(tree, tuple):
            operands = [self.bind(operand, arguments) for operand in tree[1:]]
            return (self._functions.get(tree[0], tree[0]), *operands)
        if arguments and isinstance(tree, str):
            return arguments[ARGUMENTS.index(tree)]
        return tree


class TableFunction:
    """A function of the model as an operator. The trees of its row are to be bound by its table."""

    def __init__(self, name: str, row: FunctionRow, table: FunctionTable) -> None:
        self.name = name
        self.row = row
        self.table = table

    def __repr__(self) -> str:
        return self.name

    def by_definition(
        self, operands: Sequence[Value | Rational], apply: Callable[[Operator, list[Value | Rational]], Value]
    ) -> Value | Rational:
        """Evaluate the function in an arithmetic that does not implement it."""
        (value,) = evaluate([self._definition], dict(zip(ARGUMENTS, operands, strict=False)), apply)
        return value

    @cached_property
    def _definition(self) -> Tree:
        if self.row.definition is None:
            raise NotImplementedError(f"{self.name} is primitive, so each arithmetic must implement it.")
        return self.table.bind(self.row.definition)


def evaluate(
    trees: Iterable[Tree],
    known: Mapping[str, Value | Rational],
    apply: Callable[[Operator, list[Value | Rational]], Value],
) -> list[Value | Rational]:
    """Return the value of each tree. What they have in common is computed once.

    Args:
        known: The value of each name.
        apply: The arithmetic, which carries out one operation. The trees' numbers reach it as they are.
    """
    found: dict[Tree, Value] = {}
    return [_value(tree, known, apply, found) for tree in trees]


def _value(
    tree: Tree,
    known: Mapping[str, Value | Rational],
    apply: Callable[[Operator, list[Value | Rational]], Value],
    found: dict[Tree, Value],
) -> Value | Rational:
    """Evaluate one tree. As a closure this would refer to itself, and keep arrays until the garbage collector ran."""
    if isinstance(tree, str):
        return known[tree]
    if not isinstance(tree, tuple):
        return tree
    result = found.get(tree)
    if result is None:
        result = found[tree] = apply(tree[0], [_value(operand, known, apply, found) for operand in tree[1:]])
    return result


def walk(tree: Tree) -> Iterator[Tree]:
    """Yield a tree and all its branches and leaves, in reading order."""
    waiting = [tree]
    while waiting:
        branch = waiting.pop()
        yield branch
        if isinstance(branch, tuple):
            waiting += reversed(branch[1:])


def names(tree: Tree) -> list[str]:
    """Return the names in a tree, each as often as it occurs."""
    return [leaf for leaf in walk(tree) if isinstance(leaf, str)]


def grows_quickly(tree: Tree) -> bool:
    """Tell whether a tree holds a power, or a function that grows exponentially."""
    operators = [branch[0] for branch in walk(tree) if isinstance(branch, tuple)]
    functions = [operator for operator in operators if isinstance(operator, TableFunction)]
    return "pow" in operators or any(function.row.exponential for function in functions)


def sum_of(terms: Sequence[Tree]) -> Tree:
    """Return the sum of any number of trees."""
    if len(terms) > 1:
        return ("add", *terms)
    return terms[0] if terms else 0


def product_of(factors: Sequence[Tree]) -> Tree:
    """Return the product of any number of trees."""
    if len(factors) > 1:
        return ("mul", *factors)
    return factors[0] if factors else 1


def derivative(tree: Tree, name: str) -> Tree:
    """Return the derivative of a tree by a name."""
    return sum_of([product_of(factors) for factors in chain_rule(tree, name)])


def chain_rule(tree: Tree, name: str) -> list[list[Tree]]:
    """Return the derivative by a name as a sum of products: one list of factors for each place where it stands."""
    if not isinstance(tree, tuple):
        return [[]] if tree == name else []
    products = []
    for place, operand in enumerate(tree[1:]):
        inner = chain_rule(operand, name)
        if not inner:
            continue
        outer = _partial(tree, place)
        if outer is not None:
            products += [outer + factors for factors in inner]
    return products


def _partial(tree: Branch, place: int) -> list[Tree] | None:
    """Return the factors of an operation's derivative by one of its operands, or None if that is 0."""
    operator, operands = tree[0], tree[1:]
    if isinstance(operator, TableFunction):
        return [operator.table.bind(factor, operands) for factor in operator.row.derivatives[place]]
    match operator:
        case "add":
            return []
        case "neg":
            return [-1]
        case "mul":
            return [*operands[:place], *operands[place + 1 :]]
        case "inv":
            return [-1, ("pow", operands[0], -2)]
        case "pow" if place == 0:
            return _partial_by_base(operands[0], operands[1])
        case "pow":
            return [tree, ("log", operands[0])]
        case "log":
            return [("inv", operands[0])]
        case "abs":
            return [operands[0], ("inv", tree)]
        case "sign":
            return None
        case "where":
            return [("where", 1, operands[1])] if place == 0 else None
    raise ValueError(f"{operator} has no rule for its derivative.")


def _partial_by_base(base: Tree, exponent: Tree) -> list[Tree] | None:
    """Return the factors of a power's derivative by its base, or None if that is 0."""
    if not isinstance(exponent, int | Fraction):
        return [exponent, ("pow", base, ("add", exponent, -1))]
    if exponent == 0:
        return None
    if exponent == 2:
        return [exponent, base]
    return [exponent, ("pow", base, exponent - 1)]
