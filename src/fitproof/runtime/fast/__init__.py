"""The Numba kernels. They hold no formulas, so they are compiled once for all models."""

from typing import Any

import numba  # without it, importing this package fails, and NumPy does the work

if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
    raise ImportError("The kernels cannot run uncompiled.")


def __getattr__(name: str) -> Any:
    """Compile each half only when it is first needed."""
    if name == "exact_sums":
        from .exact import exact_sums as function
    elif name == "settle":
        from .batch import settle as function  # type: ignore[assignment]
    else:
        raise AttributeError(name)
    globals()[name] = function
    return function
