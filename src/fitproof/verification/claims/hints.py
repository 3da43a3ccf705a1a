"""Say what went wrong with a refuted claim, and what is right. Each equation offered here is proved first."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from time import thread_time

from fitproof.model import Model, ModelError
from fitproof.model.syntax import Node, parse_equation
from fitproof.verification.claims.kernel.field import TooLarge, Value
from fitproof.verification.claims.kernel.knowledge import Knowledge
from fitproof.verification.claims.kernel.meaning import Equation, Problem
from fitproof.verification.claims.kernel.prover import cases, prove
from fitproof.verification.claims.language import STATISTICS, WITH_DIVISOR
from fitproof.verification.claims.search import Search
from fitproof.verification.claims.spelling import Speller, Unspellable

SECONDS = 0.5  # of processor time, for each kind of hint
MAX_CONDITION = 60  # characters
MAX_FORMULA = (100, 300)  # for an expression, and for a name
MAX_SWAPPED = 4  # variables
MAX_SOLVED = 4  # parameters; with more, no closed form is short enough


def hint(problem: Problem) -> str | None:
    """Return a sentence on what is wrong, if the algebra shows it."""
    return next(filter(None, (_attempt(find, problem) for find in (_offset, _sign, _turned, _swap, _conditions))), None)


def formula(problem: Problem) -> str | None:
    """Return a true equation for the side of the claim that holds fitted quantities."""
    return _attempt(_formula, problem)


def _attempt(find: Callable[[Problem, float], str | None], problem: Problem) -> str | None:
    with suppress(TooLarge, Unspellable, ModelError):
        return find(problem, thread_time() + SECONDS)
    return None


def _parsed(equation: str) -> Equation:
    return parse_equation(equation, STATISTICS)


def _follows(problem: Problem, deadline: float, claim: str) -> bool:
    return prove(replace(problem, claim=_parsed(claim)), deadline) is not None


def _offset(problem: Problem, deadline: float) -> str | None:
    """Look for a ratio or a difference that depends on n alone."""
    left, right = problem.claim

    def find(known: Knowledge) -> tuple[str, str] | None:
        speller = Speller(problem, known)
        true, claimed = (known.normal(speller.value(side)) for side in problem.claim)
        atoms = speller.functions.atoms.items()  # log(10) and pi are numbers too
        fixed = {speller.n.generator, *(index for index, (_, args) in atoms if all(arg.rational for arg in args))}

        def simple(value: Value) -> bool:
            value = known.normal(value)
            return {*known.field.generators(value.top), *known.field.generators(value.bottom)} <= fixed

        if known.is_zero(claimed - true) or (simple(true) and simple(claimed)):
            return None
        if not known.is_zero(true) and not known.is_zero(claimed):
            ratio = claimed / true
            if simple(ratio):
                return "*", speller.spell(ratio)
            if simple(ratio * ratio):
                return "*", f"sqrt({speller.spell(ratio * ratio)})"
        return ("+", speller.spell(claimed - true)) if simple(claimed - true) else None

    if not (found := next(cases(find, deadline), None)):
        return None
    operator, amount = found
    if not _follows(problem, deadline, f"({left}) {operator} ({amount}) = {right}"):
        return None
    amount = f"({amount})".replace("(log(2) + log(5))", "(log(10))")[1:-1].replace("/(log(10))", "/log(10)")
    if operator == "+":
        return f"The right side is off by the term {amount}."
    if amount == "-1":
        return "The sign is flipped: the right side is minus the left."
    calls = [node for tree in (left, right, *problem.definitions.values()) for node in tree.walk() if node.op == "call"]
    spreads = [node for node in calls if node.value in WITH_DIVISOR and node.value != "corr"]
    divisors = {node.args[-1].args[0].value if node.args[-1].op == "keyword" else 0 for node in spreads}
    mixed = " It mixes two divisors, as NumPy does by default: np.cov divides by n - 1, and np.var by n."
    return f"The right side is off by the factor {amount}." + mixed * (divisors == {0, 1})


def _sign(problem: Problem, deadline: float) -> str | None:
    left, right = problem.claim
    if _follows(problem, deadline, f"({left})**2 = ({right})**2"):
        return "The two sides have the same size, but not always the same sign."
    return None


def _turned(problem: Problem, deadline: float) -> str | None:
    left, right = problem.claim
    for words, turned in (("upside down: it is 1 over", f"1/({right})"), ("1 minus", f"1 - ({right})")):
        if right.names and _true_somewhere(replace(problem, claim=_parsed(f"{left} = {turned}")), deadline):
            return f"The right side is {words} the left."
    return None


def _swap(problem: Problem, deadline: float) -> str | None:
    left, right = problem.claim
    for first, second in combinations(problem.model.variables[:MAX_SWAPPED], 2):
        swapped = right.substitute({first: Node("name", value=second), second: Node("name", value=first)})
        if swapped != right and _true_somewhere(replace(problem, claim=(left, swapped)), deadline):
            return f"It holds with {first} and {second} swapped on the right side."
    return None


def _true_somewhere(problem: Problem, deadline: float) -> bool:
    if (conditions := prove(problem, deadline)) is None:
        return False
    return Search(problem, min(deadline, thread_time() + SECONDS / 5)).witness(conditions) is not None


def _conditions(problem: Problem, deadline: float) -> str | None:
    """The claim holds wherever a factor of the difference is zero."""

    def find(known: Knowledge) -> list[str]:
        speller = Speller(problem, known)
        left, right = map(speller.value, problem.claim)
        roots = any(name == "root2" for name, _ in speller.functions.atoms.values())
        difference = left * left - right * right if roots else left - right
        factors = [known.field.lift(factor) for factor, power in known.factors(difference)[1] if power > 0]
        factors = [factor for factor in factors if not known.holds(factor, "≠")]
        perfect = [factor for factor, _ in known.factors(speller.rss)[1]] if factors else []
        texts = speller.shortest(factors, vanishing=True)
        texts = ["rss" if factor.top in perfect else text for factor, text in zip(factors, texts, strict=True)]
        restated = len(texts) == 1 and 2 * len(f"{texts[0]} = 0") > len("{} = {}".format(*problem.claim))
        return [] if restated else texts

    equations = {}
    for text in next(filter(None, cases(find, deadline)), []):
        if text and len(text) <= MAX_CONDITION:
            equation = _parsed(f"{text} = 0")
            if _true_somewhere(replace(problem, assumptions=(*problem.assumptions, equation)), deadline):
                equations[_balanced(equation[0])] = bool(set(equation[0].names) & {"rss", *problem.model.params})
    return f"It holds when {', or when '.join(sorted(equations, key=equations.__getitem__))}." if equations else None


def _balanced(tree: Node) -> str:
    """Write tree = 0 with its one negative term on the right."""
    if tree.op == "add" and len(tree.args) == 2 and tree.args[1].op == "neg":
        return f"{tree.args[0]} = {tree.args[1].args[0]}"
    return f"{tree} = 0"


def _textbook(model: Model, subject: Node) -> list[str]:
    """Return the usual formula, in the other parameters, of an output or an intercept."""
    if subject.op == "name" and subject.value in model.outputs:
        return [str(model.outputs[subject.value])]
    if subject.op != "name" or subject.value != model.intercept:
        return []
    weight = f"({model.weight})" if model.weight and model.weight.args else model.weight

    def mean(tree: Node) -> str:
        return f"sum({weight}*{f'({tree})' if tree.op == 'add' else tree})" if weight else f"mean({tree})"

    others = [f"{name}*{mean(term)}" for name, term in model.terms.items() if name != model.intercept]
    text = " - ".join([mean(model.target), *others])
    return [f"({text})/sum({model.weight})" if weight else text]


def _formula(problem: Problem, deadline: float) -> str | None:
    model = problem.model
    plain = {*model.variables, *model.constants, "n"} - {*model.params, *model.outputs}
    sides = sorted(problem.claim, key=lambda side: side.op != "name")
    if not (subject := next((side for side in sides if not set(side.names) <= plain), None)):
        return None

    def find(known: Knowledge) -> list[str]:
        speller = Speller(problem, known, solved=True)
        value = speller.value(subject)
        text, square = speller.shortest([value, known.normal(value * value)])
        return [text, square and f"sqrt({square})"]

    texts = _textbook(model, subject)
    with suppress(TooLarge):
        texts += next(cases(find, deadline - SECONDS / 4), []) if len(model.params) <= MAX_SOLVED else []
    for text in sorted(filter(None, texts), key=lambda t: (t.count("sqrt"), len(t))):
        if len(text) <= MAX_FORMULA[subject.op == "name"] and _follows(problem, deadline, f"{subject} = {text}"):
            return f"{subject} = {text}"
    return None
