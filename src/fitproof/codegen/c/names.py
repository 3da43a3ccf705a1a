"""What C and C++ take for an identifier."""

import re

from sympy.printing.c import C99CodePrinter
from sympy.printing.cxx import CXX17CodePrinter

from fitproof.codegen.ascii_names import in_ascii
from fitproof.codegen.c.reals import PAIR_NAMES
from fitproof.codegen.names import Identifiers
from fitproof.expr.functions import FUNCTIONS
from fitproof.model import Model

_LATER_KEYWORDS = (
    "char8_t co_await co_return co_yield concept consteval constinit requires typeof typeof_unqual asm "
    "register try void volatile wchar_t while xor xor_eq union unsigned using virtual typename"
)
_MACROS = "errno linux unix i386 sun math_errhandling offsetof isfinite isnan stdin stdout stderr size_t I"
_OWN = "sums params outputs n row lane lanes status pow powf"
_CALLED = [name for function in FUNCTIONS.values() for name in re.findall(r"(\w+)(?:\{f\})?\(", function.c or "")]
_LIKE_A_MACRO = re.compile(
    r"[A-Z]{3,}[0-9]*|(?:M|FP|FLT|DBL|LDBL|HUGE|MATH|DECIMAL|PAIR)_\w*[A-Z0-9lfx]|[A-Z][A-Z0-9_]{2,}_(?:MIN|MAX|WIDTH)"
)


class CIdentifiers(Identifiers):
    """The identifiers of one header and its source. Those that start with the solver's name are the interface's."""

    reserved = frozenset(
        [
            *C99CodePrinter.reserved_words,
            *CXX17CodePrinter.reserved_words,
            *f"{_LATER_KEYWORDS} {_MACROS} {_OWN} {PAIR_NAMES}".split(),
            *_CALLED,
            *(f"{name}f" for name in _CALLED),
        ]
    )

    def __init__(self, model: Model, name: str) -> None:
        self._interface = re.compile(rf"{name}_(?:sums|pair|sizes|init|add|solve|fit|fitted|predict|outputs|[A-Z]\w*)")
        super().__init__(model)

    def legal(self, text: str) -> str:
        text = in_ascii(text)
        if not text[:1].isalpha() or self._interface.fullmatch(text):
            return f"v_{text}"
        return f"{text}_" if _LIKE_A_MACRO.fullmatch(text) else text
