"""`derive`: a model's derivation, with every step checked."""

from functools import cached_property
from types import ModuleType
from typing import Any

from fitproof.derivation import Record, derive_steps
from fitproof.model import Model, as_model
from fitproof.verification.steps import check


class Derivation(Record):
    """The derivation of a model's least-squares fit. `derive` makes one."""

    def solver(self) -> ModuleType:
        """Return the generated solver, loaded in memory."""
        return self._solver

    @cached_property
    def methods(self) -> dict[str, Any]:
        """The textbook methods by name, each generated from its derived form and run in plain float64."""
        from fitproof.generation.methods import methods

        return methods(self)

    @cached_property
    def _solver(self) -> ModuleType:
        from fitproof.generation import load_solver

        return load_solver(self)


def derive(model: Model | str) -> Derivation:
    """Derive the least-squares fit of a model."""
    derivation = Derivation(**vars(derive_steps(as_model(model))))
    check(derivation)
    return derivation
