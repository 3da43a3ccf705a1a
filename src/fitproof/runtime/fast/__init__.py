"""The Numba kernels. They hold no formulas, so they are compiled once for all models."""

from importlib import import_module

import numba  # without it, importing this package fails, and NumPy does the work

if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
    raise ImportError("The kernels cannot run uncompiled.")

_MODULES = {  # of the functions of `solving.kernels.Kernels`, and of those that grouping and predictions use
    "counting_sort": ".keys",
    "distinct_rows": ".keys",
    "exact_sums": ".exact",
    "fill_product": ".curves",
    "gather_rows": ".gathering",
    "settle": ".batch",
    "settle_exactly": ".long_batch",
}


def __getattr__(name: str) -> object:
    """Compile each part only when it is first needed."""
    if name not in _MODULES:
        raise AttributeError(name)
    function = getattr(import_module(_MODULES[name], __name__), name)
    globals()[name] = function
    return function
