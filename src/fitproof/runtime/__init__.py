"""What solvers need to run: inputs, exact sums and results. It needs only NumPy, and is copied into packages."""

from typing import TYPE_CHECKING

from .annotations import Exact, FilePath, Floats, Rows
from .errors import FitError, Remedy
from .formulas.trees import FunctionRow, FunctionTable
from .inputs.decimals import Decimals
from .inputs.reading import Column, NanPolicy, Number
from .results.fit import Fit
from .results.sums import Sums
from .solver import Solver, respelled
from .solving.problem import Factor

if TYPE_CHECKING:
    from .results.fits import Fits
else:

    def __getattr__(name: str) -> type:
        """Import `Fits` on first use: as a dataclass it would take a seventh of a solver's import time."""
        if name != "Fits":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .results.fits import Fits

        return Fits


__all__ = [
    "Column",
    "Decimals",
    "Exact",
    "Factor",
    "FilePath",
    "Fit",
    "FitError",
    "Fits",
    "Floats",
    "FunctionRow",
    "FunctionTable",
    "NanPolicy",
    "Number",
    "Remedy",
    "Rows",
    "Solver",
    "Sums",
    "respelled",
]
