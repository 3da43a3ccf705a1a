"""The imports of a generated module, noted by whatever prints a name that needs one."""

from fitproof.codegen.python.layout import WIDTH

_LOADED_ON_USE = ("Fits",)  # only annotations name these, and do so in quotes


class Imports:
    """What the code printed so far needs. Each method notes a name, and returns it as the code is to spell it."""

    def __init__(self) -> None:
        self._fraction = False
        self._numpy = False
        self._runtime_itself = False
        self._from_runtime: set[str] = set()

    def fraction(self) -> str:
        """Note the class `Fraction`."""
        self._fraction = True
        return "Fraction"

    def numpy(self, name: str) -> str:
        """Note something of NumPy's."""
        self._numpy = True
        return f"numpy.{name}"

    def runtime(self, name: str) -> str:
        """Note something that the runtime exports."""
        if name in _LOADED_ON_USE:
            self._runtime_itself = True
            return f'"runtime.{name}"'
        self._from_runtime.add(name)
        return name

    def source(self, runtime: str) -> str:
        """Return the import statements, given the name by which the module reaches the runtime."""
        groups = []
        if self._fraction:
            groups.append("from fractions import Fraction\n")
        if self._numpy:
            groups.append("import numpy\n")
        names = sorted(self._from_runtime)
        statement = f"from {runtime} import {', '.join(names)}\n"
        if len(statement) > WIDTH:
            lines = "".join(f"    {name},\n" for name in names)
            statement = f"from {runtime} import (\n{lines})\n"
        if self._runtime_itself:
            package, _, module = runtime.rpartition(".")
            alias = "" if module == "runtime" else " as runtime"
            statement = f"from {package or '.'} import {module}{alias}\n{statement}"
        return "\n".join([*groups, statement])
