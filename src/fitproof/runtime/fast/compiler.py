"""How kernels are compiled, and cached where that is possible."""

import gc
import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.extending import intrinsic

Compiled = TypeVar("Compiled", bound=Callable[..., object])  # it is called just as the function in Python would be

_njit: Callable[..., Any] = numba.njit  # its own annotations lack most options

# No fastmath: every kernel depends on each operation being rounded once, in the order written.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True, "_nrt": False}

# Numba looks only at the file of the function that it caches, so the name of the entry carries all the rest.
_FILES = [*sorted(Path(__file__).parent.glob("*.py")), Path(__file__).parents[1] / "formulas" / "products.py"]
_SOURCES = [__name__.encode(), *(path.read_bytes() for path in _FILES)]
_VERSION = hashlib.sha256(b"".join(_SOURCES)).hexdigest()[:12]


def inner(function: Compiled) -> Compiled:
    """Compile a function that only other kernels call, and inline it there."""
    return _njit(function, **_INNER)


def pasted(function: Compiled) -> Compiled:
    """Mark a function with only one call. Numba pastes it in there, which spares compiling it twice."""
    return _njit(function, inline="always", **_INNER)


def subroutine(function: Compiled) -> Compiled:
    """Compile a function that only other kernels call, once for all of them."""
    return _njit(function, **_INNER | {"forceinline": False})


@intrinsic
def _address_of(_typing: object, kind: types.Array) -> tuple[object, Callable[..., ir.Value]]:
    """Tell Numba how to find where an array starts."""

    def emit(context: BaseContext, builder: ir.IRBuilder, _signature: object, arguments: list[ir.Value]) -> ir.Value:
        return builder.ptrtoint(context.make_array(kind)(context, builder, arguments[0]).data, ir.IntType(64))

    return types.int64(kind), emit


# It is a signed integer: Numba would add an unsigned one to others as floats.
address_of = cast("Callable[[np.ndarray], int]", _address_of)


def kernel(signature: str, allocates: bool = True, calls_python: bool = False) -> Callable[[Compiled], Compiled]:
    """Compile a function that Python calls. It releases the GIL, unless it `calls_python` through the C API.

    One that never `allocates` an array is spared the counting of references, which takes long in inner loops.
    """
    options = _OPTIONS | {"_nrt": allocates, "nogil": not calls_python}

    @_without_collecting_garbage()
    def compile_now(function: Compiled) -> Compiled:
        function.__qualname__ += f"_{_VERSION}"
        try:
            return _cached(function, signature, options)
        except (OSError, RuntimeError):  # nowhere to write: a read-only install with no home, or a full disk
            return _njit(signature, **options)(function)

    return compile_now


@contextmanager
def _without_collecting_garbage() -> Iterator[None]:
    """Pause the collector, whose searches of Numba's many objects would take a seventh of the compiling."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _cached(function: Compiled, signature: str, options: Mapping[str, object]) -> Compiled:
    """Load a kernel from Numba's cache, or compile it into the cache.

    Numba runs whatever machine code it finds there, so damage could mean a crash or a wrong sum. Each file therefore
    has its checksum beside it, and one that does not match is deleted before Numba looks.
    """
    uncompiled = _njit(cache=True, **options)(function)
    folder = Path(uncompiled.stats.cache_path)
    pattern = f"*.{function.__qualname__}-*.nb[ic]"
    for file in folder.glob(pattern):
        if not _is_intact(file):
            file.unlink(missing_ok=True)
    compiled = _njit(signature, cache=True, **options)(function)
    if compiled.stats.cache_misses:
        with suppress(OSError):  # the next process compiles it again
            for file in folder.glob(pattern):
                _checksum_file(file).write_bytes(_checksum(file))
    return compiled


def _is_intact(file: Path) -> bool:
    """Tell whether a file matches the checksum beside it."""
    try:
        return _checksum_file(file).read_bytes() == _checksum(file)
    except OSError:
        return False


def _checksum(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).hexdigest().encode()


def _checksum_file(file: Path) -> Path:
    return file.with_name(f"{file.name}.sha256")
