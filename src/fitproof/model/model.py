"""`Model`: what is to be minimised, read and checked."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from fitproof.model import independence
from fitproof.model.errors import MAX_PARAMETERS, ModelError, listed
from fitproof.model.linearity import split
from fitproof.model.polynomial import Expander, Factor, Polynomial, number
from fitproof.model.roles import find_parameters, refuse_glued
from fitproof.model.syntax import ONE, ZERO, Node, is_name, parse, parse_equation, show

SOLVER_OPTIONS = ("exact", "nan_policy", "axis", "by", "window")
_KEYWORDS = ("model", "data", "columns", "title")  # of the functions that also take constants as keywords
_NO_COLUMNS = {"e": "For a power of Euler's number, write exp(...).", "π": "For the number, write pi."}

Names = str | Sequence[str]


class Model:
    """A least-squares problem: minimise Σ w·(left − right)² + penalty, subject to the constraints.

    Args:
        equation: Linear in the parameters, such as `"log(y) = a*x + b"`.
        params: The unknowns, in order. Without it, the roles are worked out from the equation, or asked for.
        constants: Known numbers, symbolic in the derivation and given when solving.
        weights: Multiplies each squared residual. Errors are scaled by the residuals.
        sigma: The known standard deviation of the left side. Weights are 1/sigma², and errors are not rescaled.
        penalty: Quadratic in the parameters, added once.
        constraints: Linear equalities between the parameters.
        outputs: Named quantities computed from the unrounded parameters.

    Attributes:
        params: The parameters' names.
        variables: The data variables in solver order: the right side's, the left side's, the weights'.
        constants: The constants' names.
        arguments: The keyword arguments that make this model again, with each formula as it was written.

    Raises:
        ModelError: The text is no valid model. The message points at the place and offers the mend.
    """

    def __init__(
        self,
        equation: str,
        *,
        params: Names | None = None,
        constants: Names = (),
        weights: str | None = None,
        sigma: str | None = None,
        penalty: str | None = None,
        constraints: Names = (),
        outputs: Mapping[str, str] | None = None,
    ) -> None:
        self.left, self.right = parse_equation(equation)
        self.equation = " ".join(equation.split())
        self.constants = _names(constants, "constants")
        if weights is not None and sigma is not None:
            raise ModelError("Give weights or sigma, not both: sigma already sets the weights to 1/sigma**2.")
        formulas = {"weights": _text(weights), "sigma": _text(sigma), "penalty": _text(penalty)}
        constraints = _several(constraints, "constraints")
        self.sigma = _optional(formulas["sigma"])
        self.weight = _optional(formulas["weights"])  # multiplies each squared residual, under sigma too
        if self.sigma:
            self.weight = Node("mul", (ONE, Node("inv", (Node("pow", (self.sigma, parse("2"))),))))
        self.penalty = _optional(formulas["penalty"])
        self.constraints = tuple(map(parse_equation, constraints))

        in_weight = self.weight.names if self.weight else ()
        given = None if params is None else _names(params, "params")
        self.params = (
            find_parameters(self.right, self.left.names + in_weight, self.constants) if given is None else given
        )
        names = dict.fromkeys(self.right.names + self.left.names + in_weight)
        self.variables = tuple(name for name in names if name not in self.params + self.constants)
        self.outputs = self._read_outputs(outputs or {})
        self._check_roles()
        # Not the printed form, whose brackets and spaces could take a text past the limits.
        written = {"equation": self.equation, "params": " ".join(self.params), "constants": " ".join(self.constants)}
        extras = {"constraints": constraints, "outputs": dict(outputs or {})}
        self.arguments: dict[str, Any] = {key: value for key, value in (written | formulas | extras).items() if value}

        # left - right = target - Σ parameter·term
        residual = split(Node("add", (self.right, Node("neg", (self.left,)))), self.params)
        self.terms = {param: residual[param] for param in self.params}
        self.response = split(self.left, self.params).get(None, ZERO)  # the left side, less any parameters
        offset = split(self.right, self.params).get(None)
        self.target = Node("add", (self.response, Node("neg", (offset,)))) if offset else self.response

        self._expander = Expander(self.variables)
        self._check_sides()
        self._check_terms()

    def expand(self, tree: Node) -> Polynomial:
        """Return a tree as a polynomial in names and factor texts. Parameters must not stand inside a factor."""
        return self._expander.expand(tree)

    @cached_property
    def factors(self) -> dict[str, Factor]:
        """The parts that are no polynomial, by their text, in the terms, sides, weight, penalty and constraints."""
        trees = [*self.terms.values(), self.target, self.response, self.weight or ONE, self.penalty or ZERO]
        trees += [part for constraint in self.linear_constraints for part in constraint.values()]
        atoms = (atom for tree in trees for monomial in self.expand(tree) for atom, _ in monomial)
        return {atom: self._expander.factors[atom] for atom in atoms if atom in self._expander.factors}

    @cached_property
    def linear_constraints(self) -> list[dict[str | None, Node]]:
        """Each constraint as Σ parameter·entry + entry[None] = 0."""
        return [split(Node("add", (left, Node("neg", (right,)))), self.params) for left, right in self.constraints]

    @cached_property
    def tied(self) -> frozenset[str]:
        """The parameters that the penalty or a constraint acts on."""
        trees = [self.penalty or ZERO, *(side for constraint in self.constraints for side in constraint)]
        return frozenset(name for tree in trees for name in tree.names if name in self.params)

    @cached_property
    def intercept(self) -> str | None:
        """The free intercept: a parameter whose term is a plain number, with no penalty or constraint on it."""
        return next((p for p, term in self.terms.items() if p not in self.tied and number(term)), None)

    @cached_property
    def centred(self) -> bool:
        """Whether the model can fit any constant, which makes R² centred."""
        found = [] if self.intercept else self._dependence([{(): Fraction(1)}], penalised=False)
        return bool(self.intercept) or any(columns[-1] == len(self.params) for columns in found)

    def factor(self, tree: Node) -> Factor | None:
        """Return the factor that this very tree is, if it is one."""
        self.expand(tree)
        return self._expander.factor_at.get(id(tree))

    def is_scalar(self, atom: str) -> bool:
        """Tell whether an atom of a monomial is the same on every row: a constant, or a factor free of data."""
        factor = self._expander.factors.get(atom)
        return not factor.variables if factor else atom in self.constants

    @cached_property
    def options(self) -> dict[str, Any]:
        """The arguments beside the equation, in their printed form."""
        options = {
            "params": " ".join(self.params),
            "constants": " ".join(self.constants),
            "sigma" if self.sigma else "weights": self.weight and show(self.sigma or self.weight),
            "penalty": self.penalty and show(self.penalty),
            "constraints": tuple(f"{left} = {right}" for left, right in self.constraints),
            "outputs": {name: show(tree) for name, tree in self.outputs.items()},
        }
        return {key: value for key, value in options.items() if value}

    def roles(self) -> str:
        """Say in one line which name is what."""
        groups = {"parameter": self.params, "variable": self.variables, "constant": self.constants}
        parts = [f"{role}{'s' * (len(names) > 1)} {', '.join(names)}" for role, names in groups.items() if names]
        trees = [self.left, self.right, self.weight or ONE, self.penalty or ONE, *self.outputs.values()]
        trees += [side for constraint in self.constraints for side in constraint]
        if any(node.op == "call" and node.value == "log" for tree in trees for node in tree.walk()):
            parts.append("log is the natural logarithm")
        return "; ".join(parts)

    def select(
        self, data: Any, columns: Mapping[str, Any] | None = None, constants: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Pick each variable's column and each constant's value out of a dict or data frame and keywords."""
        columns, constants = {} if columns is None else columns, constants or {}
        if not isinstance(columns, Mapping):
            mend = " Give the constant of that name as an entry of the data's dict." * ("columns" in self.constants)
            raise ModelError(f'columns must be a dict of headers by variable, such as {{"x": "Load (kg)"}}.{mend}')
        if not (there := _headers(data)) and not isinstance(data, Mapping):
            mend = " Call collect() on a lazy frame." * hasattr(type(data), "collect")
            raise ModelError(f"Data must be a dict or a data frame with a column for {listed(self.variables)}.{mend}")
        for kind, given, known in (("variable", columns, self.variables), ("constant", constants, self.constants)):
            for name in given.keys() - set(known):
                raise ModelError(f"{name} is not a {kind} of {self.equation} ({self.roles()}).")
        for name in self.variables:
            if (header := columns.get(name, name)) not in there:
                raise ModelError(
                    f"The data has no column {header!r}; it has {', '.join(map(repr, there)) or 'none'}.\n"
                    f"{self.equation} was read with {self.roles()}. Name the column with columns={{{name!r}: ...}}, "
                    f"or set the roles with params and constants. {_NO_COLUMNS.get(name, '')}".rstrip()
                )
        values = {name: data[name] for name in self.constants if name in there and isinstance(data, Mapping)}
        values |= constants
        if missing := [name for name in self.constants if name not in values]:
            example = f"the data's entry {missing[0]!r}: 2" if missing[0] in _KEYWORDS else f"{missing[0]}=2"
            raise ModelError(f"Give a value for the constant {listed(missing)}, as in {example}.")
        return {name: data[columns.get(name, name)] for name in self.variables}, {c: values[c] for c in self.constants}

    def __repr__(self) -> str:
        return f"Model({f'{self.left} = {self.right}'!r}, {', '.join(f'{k}={v!r}' for k, v in self.options.items())})"

    def __str__(self) -> str:
        return f"{self.equation} ({self.roles()})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def _read_outputs(self, texts: Mapping[str, str]) -> dict[str, Node]:
        if not isinstance(texts, Mapping):
            raise ModelError('Give outputs as a dict of formulas by name, such as {"root": "-b/a"}.')
        outputs: dict[str, Node] = {}
        for name, text in texts.items():
            if not isinstance(name, str) or not is_name(name):
                raise ModelError(f"{name!r} cannot name an output. Use letters, digits and _.")
            if name in self.params + self.variables + self.constants:
                raise ModelError(f"The output {name} needs a name of its own: the model already uses that one.")
            tree = parse(text)
            # Written out in full, an output that uses earlier ones must still be within the limits.
            outputs[name] = parse(show(tree.substitute(outputs))) if outputs.keys() & set(tree.names) else tree
        return outputs

    def _check_roles(self) -> None:
        if not self.params:
            raise ModelError("A model needs at least one parameter.")
        if len(self.params) > MAX_PARAMETERS:
            raise ModelError(f"This model has {len(self.params)} parameters, past the limit of {MAX_PARAMETERS}.")
        for name in self.params:
            if name in self.constants:
                raise ModelError(f"{name} cannot be both a parameter and a constant.")
            if name not in self.left.names + self.right.names:
                raise ModelError(f"The parameter {name} does not occur in {self.equation}.")
            if self.weight and name in self.weight.names:
                raise self.weight.find(name).error(f"The weights cannot depend on the parameter {name}.")
        if not self.variables:
            raise ModelError(f"{self.equation} has no data variable left to fit to.")
        others = [self.penalty or ZERO, *(side for pair in self.constraints for side in pair), *self.outputs.values()]
        for tree in others:
            for name in (name for name in tree.names if name not in self.params + self.constants):
                mend = (
                    "It cannot use data." if name in self.variables else f"If {name} is known, declare it in constants."
                )
                raise tree.find(name).error(f"{name} is neither a parameter nor a constant. {mend}")
        used = {name for tree in (*others, self.left, self.right, self.weight or ONE) for name in tree.names}
        for name in self.constants:
            if name in SOLVER_OPTIONS:
                raise ModelError(f"A constant cannot be called {name}, which is an option of every solver. Rename it.")
            if name not in used:
                raise ModelError(f"The constant {name} does not occur in the model.")

    def _check_sides(self) -> None:
        for tree in (self.left, self.right, *self.outputs.values()):
            self.expand(tree)  # for the limits
        if self.weight:
            given = self.sigma or self.weight
            if (value := number(given)) is not None and value <= 0 or not self.expand(self.weight):
                raise given.error(f"{'sigma' if self.sigma else 'The weights'} must be positive.")
        for monomial in self.expand(self.penalty or ZERO):
            inside = [self._expander.factors[atom].node for atom, _ in monomial if atom in self._expander.factors]
            degree = sum(power for atom, power in monomial if atom in self.params)
            if self.penalty and (degree > 2 or any(set(node.names) & set(self.params) for node in inside)):
                raise self.penalty.error("The penalty must be quadratic in the parameters, such as lam*a**2.")
        if self.constraints:
            keys = (*self.params, None)
            rows = [self._row([parts.get(key, ZERO) for key in keys]) for parts in self.linear_constraints]
            for found in independence.dependence(list(map(list, zip(*rows, strict=True)))[:-1])[:1]:
                texts = listed(self.options["constraints"][i] for i in found)
                if len(found) == 1:
                    raise ModelError(f"The constraint {texts} does not restrict any parameter.")
                if found in independence.dependence(list(map(list, zip(*rows, strict=True)))):
                    raise ModelError(f"The constraints {texts} say the same thing twice. Leave out the last.")
                raise ModelError(f"The constraints {texts} contradict each other.")

    def _check_terms(self) -> None:
        for found in self._dependence([], penalised=True)[:1]:
            names = [self.params[column] for column in found]
            place = (self.right if names[-1] in self.right.names else self.left).find(names[-1])
            refuse_glued(self.right, names)
            if len(names) == 1:
                raise place.error(f"The term of {names[0]} is always 0, so no data can determine it. Leave it out.")
            raise place.error(
                f"The terms of {listed(names)} can never be told apart, whatever the data. "
                f"Leave out {names[-1]}, or fix it with a constraint."
            )
        trees = [*self.terms.values(), self.target, self.response]
        if all(self.is_scalar(atom) for tree in trees for monomial in self.expand(tree) for atom, _ in monomial):
            raise ModelError(f"The data cancels out of {self.equation}, so there is nothing to fit to.")

    def _row(self, trees: list[Node]) -> list[Fraction]:
        return independence.coefficient_rows(list(map(self.expand, trees)), self.is_scalar)[0]

    def _dependence(self, extra: list[Polynomial], penalised: bool) -> list[list[int]]:
        """Find combinations of the terms (and `extra`) that vanish, and that nothing else rules out."""
        terms = [*map(self.expand, self.terms.values()), *extra]
        padding = [ZERO] * len(extra)
        ties = [self._row([parts.get(p, ZERO) for p in self.params] + padding) for parts in self.linear_constraints]
        if penalised and self.penalty:
            hessian = {p: [Fraction(0)] * len(terms) for p in self.params}
            for monomial, coefficient in self.expand(self.penalty).items():
                if len(pair := [a for a, power in monomial if a in self.params for _ in range(power)]) == 2:
                    scalar = {tuple(m for m in monomial if m[0] not in self.params): coefficient}
                    for first, second in (pair, pair[::-1]):
                        entry = independence.coefficient_rows([scalar], self.is_scalar)[0][0]
                        hessian[first][self.params.index(second)] += entry
            ties += hessian.values()
        found = independence.dependence(independence.coefficient_rows(terms, self.is_scalar) + ties)
        atoms = {atom for term in terms for monomial in term for atom, _ in monomial}
        factors = {text: factor for text, factor in self.factors.items() if text in atoms}
        if found and not extra or not any(factor.variables for factor in factors.values()):
            return found
        return found + independence.hidden_dependence(terms, ties, factors, self.variables)


def _text(given: Any) -> Any:
    return str(given) if isinstance(given, int | float | Fraction | Decimal) else given


def _optional(text: str | None) -> Node | None:
    return None if text is None else parse(text)


def _several(given: Any, role: str) -> tuple[str, ...]:
    if given is not None and not isinstance(given, Iterable):
        raise ModelError(f"{role} must be text or a list of texts, not {type(given).__name__}.")
    return () if given is None else (given,) if isinstance(given, str) else tuple(given)


def _headers(data: Any) -> list[Any]:
    """The names of the columns in a dict, a structured array, an Arrow table or a data frame."""
    if isinstance(data, Mapping):
        return list(data)
    if hasattr(type(data), "collect"):
        return []
    fields = getattr(getattr(data, "dtype", None), "names", None)
    return list(fields or getattr(data, "column_names" if hasattr(type(data), "column_names") else "columns", ()))


def _names(given: Names, role: str) -> tuple[str, ...]:
    names = tuple(re.findall(r"[^\s,]+", given)) if isinstance(given, str) else _several(given, role)
    for name in names:
        if not isinstance(name, str) or not is_name(name):
            raise ModelError(f"{name!r} in {role} is not a name. Use letters, digits and _; only pi is reserved.")
    if len(set(names)) < len(names):
        raise ModelError(f"{next(name for name in names if names.count(name) > 1)} stands twice in {role}.")
    return names
