"""Work out which names are parameters, or ask. Data never decides a role."""

import re
import string
import unicodedata
from collections.abc import Collection, Iterator
from itertools import islice, takewhile

from fitproof.model.errors import MAX_PARAMETERS, MAX_TERMS, ModelError
from fitproof.model.linearity import not_linear, split
from fitproof.model.tree import Node

ALWAYS_VARIABLES = frozenset("xyzXYZt")
_GREEK_AND_WORDS = frozenset({"slope", "alpha", "beta", "α", "β"})
_SHOWN = 8  # readings listed in one message
_PATIENCE = 20_000  # steps of search before we ask instead

Term = frozenset[str]


def find_parameters(right: Node, variables: Collection[str], constants: Collection[str]) -> tuple[str, ...]:
    """Return the parameters of the right side, given the names known to be variables and constants."""
    names = [name for name in right.names if name not in {*variables, *constants, *ALWAYS_VARIABLES}]
    if not names:
        raise right.error(
            "The right side has no parameter to fit. Put them there, as in y = a*x + b, or name them in params."
        )
    inside: set[str] = set()
    terms = _terms(right, frozenset(names), inside)
    alone = {name for term in terms if len(term - inside) == 1 for name in term - inside}
    usual = _usual_parameters(names, string.ascii_lowercase)

    def search(barred: set[str], wanted: set[str]) -> list[Term]:
        barred = barred | {name for term in terms if term & wanted for name in term - wanted}
        found = islice(_covers([term - barred for term in terms if term], iter(range(_PATIENCE))), _SHOWN + 1)
        return [reading for reading in found if wanted <= reading]

    barred, readings = inside, search(inside, set())
    if not readings:
        if stuck := [name for term in terms if term and term <= inside for name in names if name in term]:
            refuse_glued(right, stuck)
            split(right, stuck)
        split(right, names)
    indexed = {name for name in names if _stem(name) in ALWAYS_VARIABLES} - alone
    if len(readings) > 1 and (fewer := search(inside | indexed, set())):
        barred, readings = inside | indexed, fewer
    if len(readings) > 1 and any(node.op == "add" for node in right.walk()):
        readings = search(barred, usual - barred) or readings
    if len(readings) > 1:
        options = [" ".join(name for name in names if name in reading) for reading in readings[:_SHOWN]]
        lines = [f'    --params "{option}"' for option in options] + ["    ..."] * (len(readings) > _SHOWN)
        question = "Which names are the parameters? This can be read in more than one way. Choose with params:"
        raise ModelError("\n".join([question, *lines]))
    params = tuple(name for name in names if name in readings[0])
    _refuse_hidden_parameters(right, params, usual | _usual_parameters(names, string.ascii_uppercase), constants)
    return params


def glued(name: str) -> str | None:
    """Return `a*x` for a name such as `ax`, which is probably a product that lost its sign."""
    match = re.fullmatch(r"([^\W\d_]\d?)([xzXt]\d?)", name)
    return f"{match[1]}*{match[2]}" if match else None


def refuse_glued(right: Node, suspects: Collection[str]) -> None:
    """Blame the first of these names that looks like a product, if any does."""
    for name in suspects:
        if (product := glued(name)) and name in right.names:
            raise right.find(name).error(f"{name} is read as one name. Write {product} for a product.")


def _stem(name: str) -> str:
    """The name without its subscript."""
    return re.sub(r"_?\d+$|_\w+$", "", unicodedata.normalize("NFKC", name))


def _usual_parameters(names: list[str], alphabet: str) -> set[str]:
    stems = {_stem(name) for name in names}
    run = set(takewhile(stems.__contains__, alphabet))
    return {name for name in names if _stem(name) in run | _GREEK_AND_WORDS}


def _terms(node: Node, names: Term, inside: set[str]) -> list[Term]:
    """Return the open names of each added term. Names that cannot be parameters are added to `inside`."""
    if node.op in ("add", "neg"):
        return list(dict.fromkeys(term for arg in node.args for term in _terms(arg, names, inside)))
    if node.op == "mul":
        products = [Term()]
        for arg in node.args:
            factors = _terms(arg, names, inside)
            if len(products) * len(factors) > MAX_TERMS:
                raise node.error(f"Once expanded, this is past the limit of {MAX_TERMS:,} terms.")
            inside.update(name for product in products for factor in factors for name in product & factor)
            products = list(dict.fromkeys(product | factor for product in products for factor in factors))
        return products
    if node.op != "name":
        inside.update(node.names)
    return [names.intersection(node.names)]


def _covers(terms: list[Term], patience: Iterator[int], chosen: Term = frozenset()) -> Iterator[Term]:
    """Yield each set of names that has exactly one in every term."""
    if len(chosen) > MAX_PARAMETERS:
        raise ModelError(f"This model is past the limit of {MAX_PARAMETERS} parameters.")
    if not terms:
        yield chosen
        return
    if len(list(islice(patience, 1 + len(terms) // 16))) == 0:
        raise ModelError("Which names are the parameters? There are too many readings to list. Name them in params.")
    shortest: Term = min(terms, key=len)
    for name in sorted(shortest):
        rivals = Term().union(*(term for term in terms if name in term))
        yield from _covers([term - rivals for term in terms if name not in term], patience, chosen | {name})


def _refuse_hidden_parameters(
    right: Node, params: tuple[str, ...], usual: set[str], constants: Collection[str]
) -> None:
    """In `a*exp(b*x)` the only linear reading makes `b` a column of data, which nobody means."""
    for param, term in split(right, params).items():
        data = [name for name in term.names if name not in constants]
        if len(data) > 1 and (hidden := [name for name in data if name in usual]):
            place = [node for node in right.walk() if node.op in ("call", "pow", "inv") and hidden[0] in node.names]
            mend = (
                f' If {hidden[0]} is known, declare it in constants; if it is data, give params "{" ".join(params)}".'
            )
            raise not_linear(place[0] if place else right.find(hidden[0]), hidden, mend)
        if param and not right.names[1:] and (product := glued(param)):
            raise right.find(param).error(f'Write {product} for a product, or give params "{param}" if it is one name.')
