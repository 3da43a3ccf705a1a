"""`Model`: what is to be minimised, read and checked."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from fitproof.errors import ModelError, RoleError
from fitproof.expr.nodes import ONE, TWO, ZERO, Multiply, Power, Reciprocal, difference
from fitproof.expr.parser import parse_equation
from fitproof.model import checks
from fitproof.model.arguments import (
    OneOrMore,
    formula_text,
    optional_formula,
    read_equation,
    read_names,
    read_outputs,
    read_texts,
)
from fitproof.model.baseline import Baseline, BaselineKind, find_baseline
from fitproof.model.linearity import split
from fitproof.model.noise import without_noise
from fitproof.model.offers import advice
from fitproof.model.parsed import ParsedModel
from fitproof.model.reparametrise import LinearOffer
from fitproof.model.roles import find_parameters
from fitproof.model.selection import SelectedData, select
from fitproof.model.sides import check_split
from fitproof.settings import Setting


class Model(ParsedModel):
    """A least-squares problem: minimise Σ w·(left − right)² + penalty, subject to the constraints.

    Args:
        equation: Linear in the parameters, such as `"log(y) = a*x + b"`. It may end in a noise term.
            Any formula that holds a backslash is LaTeX.
        params: The unknowns, in order. Without it, the roles are worked out from the equation, or asked for.
        constants: Known numbers, symbolic in the derivation and given when solving.
        weights: Multiplies each squared residual. Errors are scaled by the residuals.
        sigma: The known standard deviation of the left side. Weights are 1/sigma², and errors are not rescaled.
        penalty: Quadratic in the parameters, added once.
        constraints: Linear equalities between the parameters.
        outputs: Named quantities computed from the unrounded parameters.
        headers: The names of the data's columns. Without `params`, they settle which names are variables where the
            equation leaves a doubt.

    Attributes:
        params: The parameters' names.
        variables: The data variables in solver order: the right side's, the left side's, the weights'.
        constants: The constants' names.
        noise: The name of the noise term that the equation ended in, or None.
        arguments: The keyword arguments that make this model again, with each formula as it was written.

    Raises:
        ModelError: The text is no valid model. The message points at the place and offers the mend.
    """

    def __init__(
        self,
        equation: str,
        *,
        params: OneOrMore | None = None,
        constants: OneOrMore = (),
        weights: str | None = None,
        sigma: str | None = None,
        penalty: str | None = None,
        constraints: OneOrMore = (),
        outputs: Mapping[str, str] | None = None,
        headers: Container[str] = (),
    ) -> None:
        self.constants = read_names(constants, "constants")
        if weights is not None and sigma is not None:
            raise ModelError(
                f"Give {Setting('weights')} or {Setting('sigma')}, not both: "
                "sigma already sets the weights to 1/sigma**2."
            )
        weights = formula_text(weights)
        sigma = formula_text(sigma)
        penalty = formula_text(penalty)
        constraints = read_texts(constraints, "constraints")
        given_params = None if params is None else read_names(params, "params")

        def is_valid(offer: LinearOffer) -> bool:
            return _makes_a_model(offer, weights, sigma)

        @contextmanager
        def offering_linear_model() -> Iterator[None]:
            try:
                yield
            except RoleError as error:
                if penalty or constraints:  # in other parameters these would not stay quadratic and linear
                    raise
                own_outputs = outputs if isinstance(outputs, Mapping) else {}
                weight = optional_formula(weights or sigma, self.constants) or ONE
                offer = advice(equation, given_params, self.constants, weight.names, headers, own_outputs, is_valid)
                raise RoleError(f"{error}\n{offer}" if offer else str(error)) from None

        names = (*(given_params or ()), *self.constants)
        with offering_linear_model():
            self.left, self.right, is_latex = read_equation(equation, names)
        self._read_objective(weights, sigma, penalty, constraints, names + self.left.names + self.right.names)
        self._drop_noise(given_params, headers, is_latex)
        if is_latex or self.noise:
            equation = f"{self.left} = {self.right}"
            if "--" in equation or "-(-" in equation:  # read again, as on loading a fit, these signs group differently
                self.left, self.right = parse_equation(equation)
        self.equation = " ".join(equation.split())
        with offering_linear_model():
            self._settle_roles(given_params, headers)
        self.outputs = read_outputs(outputs or {}, self.params + self.variables + self.constants)
        checks.check_roles(self)
        with offering_linear_model():
            self._collect_terms()
        check_split(self)
        checks.check_formulas(self)
        checks.check_terms(self)

        # As written, since the printed form's brackets and spaces could take a text past the limits.
        written = {
            "equation": self.equation,
            "params": " ".join(self.params),
            "constants": " ".join(self.constants),
            "weights": weights,
            "sigma": sigma,
            "penalty": penalty,
            "constraints": constraints,
            "outputs": dict(outputs or {}),
        }
        self.arguments: dict[str, Any] = {key: value for key, value in written.items() if value}

    @property
    def _in_weight(self) -> tuple[str, ...]:
        return self.weight.names if self.weight else ()

    def _read_objective(
        self,
        weights: str | None,
        sigma: str | None,
        penalty: str | None,
        constraints: Sequence[str],
        names: Sequence[str],
    ) -> None:
        """Parse the formulas beside the equation, in which LaTeX may spell any of `names`."""
        self.sigma = optional_formula(sigma, names)
        self.weight = optional_formula(weights, names)
        if self.sigma:
            self.weight = Multiply((ONE, Reciprocal(Power(self.sigma, TWO))))
        self.penalty = optional_formula(penalty, names)
        equations = [read_equation(constraint, names) for constraint in constraints]
        self.constraints = tuple((constraint.left, constraint.right) for constraint in equations)

    def _drop_noise(self, params: tuple[str, ...] | None, headers: Container[str], is_latex: bool) -> None:
        """Take a noise term off the right side. In plain text, `params` makes every other name a variable."""
        self.noise = None
        if params is not None and not is_latex:
            return
        not_parameters = {*self.constants, *self.left.names, *self._in_weight}
        taken = {*not_parameters, *(params or ()), *(name for tree in self.restrictions for name in tree.names)}
        if params is not None:
            not_parameters |= set(self.right.names) - set(params)
        right, noise = without_noise(self.right, taken, not_parameters, is_latex)
        if noise and noise not in headers:
            self.right, self.noise = right, noise

    def _settle_roles(self, params: tuple[str, ...] | None, headers: Container[str]) -> None:
        """Settle which names are parameters and which are variables."""
        if params is None:
            params = find_parameters(self.right, self.left.names + self._in_weight, self.constants, headers)
        self.params = params
        names = dict.fromkeys(self.right.names + self.left.names + self._in_weight)
        self.variables = tuple(name for name in names if name not in self.params + self.constants)

    def _collect_terms(self) -> None:
        """Write left − right as target − Σ parameter·term."""
        parts = split(difference(self.right, self.left), self.params)
        self.terms = {param: parts[param] for param in self.params}
        self.response = split(self.left, self.params).get(None, ZERO)
        offset = split(self.right, self.params).get(None)
        self.target = difference(self.response, offset) if offset else self.response

    @cached_property
    def baseline(self) -> Baseline:
        """The best constant that the model can fit, with which R² compares a fit."""
        return find_baseline(self)

    @property
    def centred(self) -> bool:
        """Whether the model can fit any constant, which makes R² centred."""
        return self.baseline.kind is BaselineKind.MEAN

    @cached_property
    def options(self) -> dict[str, Any]:
        """The arguments beside the equation, in their printed form."""
        options: dict[str, object] = {"params": " ".join(self.params)}
        if self.constants:
            options["constants"] = " ".join(self.constants)
        if self.sigma:
            options["sigma"] = str(self.sigma)
        elif self.weight:
            options["weights"] = str(self.weight)
        if self.penalty:
            options["penalty"] = str(self.penalty)
        if self.constraints:
            options["constraints"] = tuple(f"{left} = {right}" for left, right in self.constraints)
        if self.outputs:
            options["outputs"] = {name: str(tree) for name, tree in self.outputs.items()}
        return options

    def select(
        self, data: object, columns: Mapping[str, object] | None = None, constants: Mapping[str, object] | None = None
    ) -> SelectedData:
        """Pick each variable's column and each constant's value out of a dict or data frame and keywords."""
        return select(self, data, columns, constants)

    def __repr__(self) -> str:
        equation = f"{self.left} = {self.right}"
        options = ", ".join(f"{key}={value!r}" for key, value in self.options.items())
        return f"Model({equation!r}, {options})"

    def _repr_markdown_(self) -> str:
        from fitproof.model.notebook import model_markdown  # only a notebook waits for it

        return model_markdown(self)

    def __str__(self) -> str:
        return f"{self.equation} ({self.roles()})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


def _makes_a_model(offer: LinearOffer, weights: str | None, sigma: str | None) -> bool:
    try:
        Model(
            offer.equation,
            params=offer.params,
            constants=offer.constants,
            outputs=offer.outputs,
            weights=weights,
            sigma=sigma,
        )
    except ModelError:
        return False
    return True
