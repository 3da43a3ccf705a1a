"""How names and numbers are set: `beta0` as β₀, `mpg` upright, `人数` as text, and no two names alike."""

from collections import Counter
from collections.abc import Iterable

from rich.cells import cell_len

from fitproof.derivation.names import GREEK, spelling
from fitproof.rendering.pieces import PRODUCT, UNDERSCORE, Piece, piece

MACROS = {letter: f"\\{word}" for word, letter in GREEK.items()} | {"ε": r"\varepsilon", "φ": r"\varphi"}
RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LOWERED = str.maketrans("0123456789ijk", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖ", "_")
_WIDE = {"bar": "overline", "tilde": "widetilde"}
SCRIPT = 0.72  # the size of a subscript


class Notation:
    """The look of a model's names. A terminal shows them as they were typed."""

    def __init__(self, names: Iterable[str], index: str) -> None:
        spellings = {name: spelling(name) for name in names}
        uses = Counter(spellings.values())  # x1 beside x_1, or mu beside μ, are each set as they were typed
        self._spellings = {name: spelt if uses[spelt] == 1 else (name, ()) for name, spelt in spellings.items()}
        self.index = index

    def is_word(self, name: str) -> bool:
        """Tell whether a name of the model is set as more than one Latin or Greek letter."""
        return name in self._spellings and _letters(self._spellings[name][0]).startswith((r"\mathrm", r"\text", "{"))

    def name(self, name: str, indexed: bool = False, accent: str = "") -> Piece:
        """Set a name, at one point if `indexed`, and with the accent "bar", "tilde" or "bold"."""
        stem, subscripts = self._spellings.get(name) or spelling(name)
        text = name if name in self._spellings else stem + "".join(subscripts).translate(_LOWERED)
        tex, width, short = _letters(stem), _width(stem), len(stem.rstrip("′")) == 1
        if accent == "bold":
            tex, width = rf"\mathbf{{{tex}}}" if tex.isalpha() else rf"\boldsymbol{{{tex}}}", width + 0.15
        elif accent:
            tex = rf"\{accent if short else _WIDE[accent]}{{{tex}}}"
            mark = "\u0304" if accent == "bar" else "\u0303"
            text = text[0] + mark + text[1:] if short else "".join(c + mark for c in text)
        if indexed:
            subscripts, text = (*subscripts, self.index), text + self.index.translate(_LOWERED)
        if subscripts:
            tex += f"_{{{','.join(map(_letters, subscripts))}}}"
            width += SCRIPT * _width(",".join(subscripts))
        return piece(f"{tex} ", text, width + 0.2 * (not short))


def figure(text: str) -> Piece:
    """Set an unsigned decimal, with a power of ten in place of `e`."""
    digits, _, exponent = text.lower().partition("e")
    if not exponent:
        return piece(digits, digits, 0.5 * len(digits))
    power = str(int(exponent))
    return piece(rf"{digits}\times 10^{{{power}}}", text, 0.5 * len(digits) + 2.3 + 0.45 * len(power), PRODUCT)


def _letters(word: str) -> str:
    plain = word.rstrip("′")
    if plain != word:
        return "{" + _letters(plain) + "'" * (len(word) - len(plain)) + "}"
    if word in MACROS or word.isascii() and (len(word) == 1 and word != "_" or word.isdigit()):
        return MACROS.get(word, word)
    parts = (rf"\mathrm{{{part}}}" if part.isascii() else rf"\text{{{part}}}" for part in word.split("_"))
    tex = UNDERSCORE.join(parts).replace(r"\mathrm{}", "")
    return f"{{{tex}}}" if "_" in word else tex


def _width(word: str) -> float:
    return sum(0.33 if c in "ijlt,′" else 0.78 if c.isupper() or c in "mwω" else 0.55 * cell_len(c) for c in word)
