"""From `Model` to the steps of its derivation, as data. Nothing here checks or prints them."""

from fitproof.derivation.record import Equation, Move, Record, Step
from fitproof.derivation.steps import derive_steps

__all__ = ["Equation", "Move", "Record", "Step", "derive_steps"]
