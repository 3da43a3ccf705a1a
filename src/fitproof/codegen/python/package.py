"""Put generated Python to use: on a page, in memory, as a standalone package, or as the committed solvers."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

from fitproof import runtime
from fitproof.checking.solvers import check_lambdified, check_solver
from fitproof.codegen.planning import make_plan
from fitproof.codegen.python.layout import docstring
from fitproof.codegen.python.module import HEADER, PythonModule, print_main_function, print_module
from fitproof.derivation import Record
from fitproof.runtime.loading import load

RUNTIME = "fitproof.runtime"
COPY = "_runtime"  # the runtime's folder in a standalone package

# By the runtime that they import. A site shows, offers and packs each solver.
_PRINTED: WeakKeyDictionary[Record, dict[str, PythonModule]] = WeakKeyDictionary()


def formula_source(derivation: Record) -> str:
    """Return the function at the heart of the solver: the closed form or, where there is none, the normal equations."""
    return print_main_function(make_plan(derivation))


def solver_source(derivation: Record, runtime: str = RUNTIME) -> str:
    """Return the text of the solver module, which imports the runtime from `runtime`."""
    return _printed(derivation, runtime).source


def _printed(derivation: Record, runtime: str) -> PythonModule:
    modules = _PRINTED.setdefault(derivation, {})
    if runtime not in modules:
        modules[runtime] = print_module(make_plan(derivation), runtime)
    return modules[runtime]


def load_solver(derivation: Record) -> ModuleType:
    """Return the solver as a module that exists only in memory.

    Raises:
        CheckError: The functions that `lambdify` returned, or the finished module, disagree with the exact reference.
    """
    printed = _printed(derivation, RUNTIME)
    digest = hashlib.sha256(printed.source.encode()).hexdigest()
    module = load(f"fitproof_solver_{digest[:16]}", printed.source)
    check_lambdified(derivation.model, module, printed.lambdified)
    check_solver(derivation.model, module)
    return module


def package_files(derivations: Mapping[str, Record], standalone: bool = True) -> dict[str, str]:
    """Return the files of a package with one solver for each name. A standalone one holds a copy of the runtime."""
    about = f"Correctly rounded least-squares solvers, one module for each model.\n\n{HEADER}"
    files = {"__init__.py": docstring(about) + "\n"}
    for name, derivation in derivations.items():
        load_solver(derivation)  # for its checks: a solver that fails them is never written
        files[f"{name}.py"] = solver_source(derivation, f".{COPY}" if standalone else RUNTIME)
    if standalone:
        home = Path(runtime.__file__).parent
        files["py.typed"] = ""
        for path in sorted(home.rglob("*.py")):
            files[f"{COPY}/{path.relative_to(home).as_posix()}"] = path.read_text("utf-8")
    return files
