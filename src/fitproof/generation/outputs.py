"""Split a model's outputs, and their gradients, into rational parts and what is irrational around them."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy

from fitproof.generation.factors import written
from fitproof.generation.names import Names
from fitproof.generation.printer import Written, definition, function_source
from fitproof.model import Model
from fitproof.model.errors import MAX_POWER
from fitproof.model.polynomial import number
from fitproof.model.tree import ONE, Node

_FUNCTIONS = {
    "ln": sympy.log,
    "log2": lambda value: sympy.log(value, 2),
    "log10": lambda value: sympy.log(value, 10),
    "abs": sympy.Abs,
}


def outputs_source(model: Model, names: Names) -> tuple[list[str], dict[str, tuple[int, ...]], int]:
    """Return the functions that compute the outputs, each output's gradients, and the number of parts."""
    symbols = {name: sympy.Dummy(real=True) for name in model.params + model.constants}
    parts: dict[Node, str] = {}
    skeletons = {name: _skeleton(tree, parts, names) for name, tree in model.outputs.items()}
    stand_ins = {identifier: sympy.Dummy(real=True) for identifier in parts.values()}
    exact = {stand_ins[identifier]: _symbolic(part, symbols) for part, identifier in parts.items()}

    gradients, multipliers, groups = list[Any](), list[Any](), {}
    for name, skeleton in skeletons.items():
        function, vectors = _symbolic(skeleton, stand_ins), dict[Any, list[Any]]()
        for stand_in, part in exact.items():
            for term in sympy.Add.make_args(function.diff(stand_in)) if function.has(stand_in) else ():
                rational, rest = sympy.sift(sympy.Mul.make_args(term), _is_rational, binary=True)
                vector = vectors.setdefault(sympy.Mul(*rest), [sympy.S.Zero] * len(model.params))
                for j, param in enumerate(model.params):
                    vector[j] += sympy.Mul(*rational).xreplace(exact) * part.diff(symbols[param])
        vectors = vectors or {sympy.S.One: [sympy.S.Zero] * len(model.params)}
        groups[name] = tuple(range(len(gradients), len(gradients) + len(vectors)))
        gradients += map(tuple, vectors.values())
        multipliers += vectors

    def defined(expression: Any) -> Any:
        return sympy.nan if expression.has(sympy.I, sympy.zoo, sympy.oo, sympy.AccumBounds) else expression

    first = function_source(
        "output_parts",
        {symbol: names.atom(name) for name, symbol in symbols.items()},
        (tuple(exact.values()), tuple(gradients)),
        "Return the outputs' rational parts, and the rational vectors in their gradients.",
    )
    values = [written(skeleton, str, names.fresh, exact=False) for skeleton in skeletons.values()]
    body = [*(line for lines in values for line in lines[:-1]), f"return ({', '.join(v[-1] for v in values)},)"]
    arguments = [f"{identifier}: Any" for identifier in stand_ins]
    second = definition(
        "output_values", arguments, "Any", f"Return {', '.join(skeletons)} from the rounded parts.", body
    )
    third = function_source(
        "output_slopes",
        {symbol: identifier for identifier, symbol in stand_ins.items()},
        tuple(map(defined, multipliers)),
        "Return what multiplies each vector of the gradients.",
        exact=False,
    )
    return [first, second, third], groups, len(parts)


def _is_rational(expression: Any) -> bool:
    nodes = sympy.preorder_traversal(expression)
    plain = (n.is_Dummy or n.is_Rational or n.is_Add or n.is_Mul or n.is_Pow and n.exp.is_Integer for n in nodes)
    return all(plain)


def _whole_power(node: Node) -> bool:
    return (power := number(node.args[1])) is not None and power.denominator == 1


def _rational_tree(tree: Node) -> bool:
    return all(node.op not in ("pi", "call") and (node.op != "pow" or _whole_power(node)) for node in tree.walk())


def _skeleton(tree: Node, parts: dict[Node, str], names: Names) -> Node:
    """Replace each largest rational subtree that holds a name by the identifier of a part."""
    if not tree.names:
        return tree
    if tree.op != "inv" and _rational_tree(tree):
        if tree not in parts:
            parts[tree] = names.fresh(f"part{len(parts) + 1}")
        return Node("name", value=parts[tree])
    args = list(tree.args)
    if tree.op in ("add", "mul") and len(rational := [arg for arg in args if _rational_tree(arg)]) > 1:
        together = replace(tree, args=tuple([ONE] * (rational[0].op == "inv") + rational))
        args = [together, *(arg for arg in args if not _rational_tree(arg))]
    return replace(tree, args=tuple(_skeleton(arg, parts, names) for arg in args))


def _symbolic(node: Node, symbols: dict[str, Any], in_exp: bool = False) -> Any:
    if not node.names:  # SymPy would multiply out 9**9**9.5, and the a**1000000000 that it makes of exp(1e9*log(a))
        value, (*statements, source) = number(node), written(node, str, str, exact=False)
        if (value is None or in_exp and abs(value) > MAX_POWER) and not statements:
            return Written(source, real=True)
    args = [_symbolic(arg, symbols, in_exp or node.value == "exp") for arg in node.args]
    match node.op:
        case "number":
            return sympy.Rational(*Fraction(node.value).as_integer_ratio())
        case "name":
            return symbols[node.value]
        case "call":
            return (_FUNCTIONS.get(node.value) or getattr(sympy, node.value))(*args)
    operations: dict[str, Any] = {"add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow, "pi": lambda: sympy.pi}
    return (operations | {"neg": lambda value: -value, "inv": lambda value: 1 / value})[node.op](*args)
