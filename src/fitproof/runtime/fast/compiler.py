"""How kernels are compiled, and cached where that is possible."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

# No fastmath: every kernel depends on each operation being rounded once, in the order written.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True, "_nrt": False}

# Numba looks only at the file of the function that it caches, so the name of the entry carries all the rest.
_SOURCES = [__name__.encode(), *(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))]
_VERSION = hashlib.sha256(b"".join(_SOURCES)).hexdigest()[:12]


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function that only other kernels call, and inline it there."""
    return numba.njit(function, **_INNER)


def kernel(signature: str) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function that Python calls. It releases the GIL."""

    def compile_now(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{_VERSION}"
        try:
            return numba.njit(signature, cache=True, **_OPTIONS)(function)
        except (OSError, RuntimeError):  # nowhere to write: a read-only install with no home, or a full disk
            return numba.njit(signature, **_OPTIONS)(function)

    return compile_now
