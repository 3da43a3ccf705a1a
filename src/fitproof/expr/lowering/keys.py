"""How a symbol is looked up, and the points on which authors differ."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from fitproof.expr.latex.syntax import Diacritic, Font, Primed, Symbol, Syntax


@dataclass(frozen=True)
class SymbolKey:
    """A symbol without its row index, so that `x_i`, `x_j` and `x^{(i)}` are one.

    Attributes:
        indexed: Whether it had a row index.
        vector: Whether it is bold, or under an arrow.
    """

    stem: str
    subscript: str = ""
    diacritics: tuple[Diacritic, ...] = ()
    label: str = ""
    indexed: bool = False
    vector: bool = False

    @property
    def spelling(self) -> str:
        """The stem and the subscript, run together."""
        return self.stem + self.subscript

    @property
    def bare(self) -> SymbolKey:
        """The same symbol, whether as one row or as a vector."""
        return SymbolKey(self.stem, self.subscript, self.diacritics, self.label)

    @property
    def unmarked(self) -> SymbolKey:
        """The symbol under the outermost diacritic."""
        return replace(self, diacritics=self.diacritics[:-1])

    def wears(self, diacritic: Diacritic) -> bool:
        """Tell whether this is the outermost diacritic."""
        return self.diacritics[-1:] == (diacritic,)

    def __str__(self) -> str:
        text = self.stem + "".join(_COMBINING[diacritic] for diacritic in self.diacritics)
        subscript = self.subscript + ("i" if self.indexed else "")
        return text + (f"_{subscript}" if subscript else "") + self.label


_COMBINING = {
    Diacritic.BAR: "\N{COMBINING MACRON}",
    Diacritic.HAT: "\N{COMBINING CIRCUMFLEX ACCENT}",
    Diacritic.TILDE: "\N{COMBINING TILDE}",
    Diacritic.DOT: "\N{COMBINING DOT ABOVE}",
    Diacritic.CHECK: "\N{COMBINING CARON}",
}


def row_index(symbol: Symbol, indices: Collection[str]) -> str | None:
    """Return the one of these indices that a symbol carries, if any."""
    return next((str(item) for item in (*symbol.labels, *symbol.subscripts[::-1]) if str(item) in indices), None)


def key_of(symbol: Symbol, indices: Collection[str]) -> SymbolKey:
    """Return a symbol without its row index."""
    index = row_index(symbol, indices)
    subscripts = list(map(str, symbol.subscripts))
    labels = list(map(str, symbol.labels))
    if index in labels:
        labels.remove(index)
    elif index in subscripts:
        subscripts.remove(index)
    if symbol.font in (Font.SCRIPT, Font.BLACKBOARD):
        labels.append(f" ({symbol.font})")
    return SymbolKey(
        symbol.stem,
        "".join(subscripts),
        tuple(diacritic for diacritic in symbol.diacritics if diacritic is not Diacritic.ARROW),
        "".join(labels),
        indexed=index is not None,
        vector=symbol.font is Font.BOLD or Diacritic.ARROW in symbol.diacritics,
    )


def lone_key(node: Syntax, indices: Collection[str]) -> SymbolKey | None:
    """Return the key of a symbol that stands alone, with a prime or without."""
    if isinstance(node, Symbol):
        return key_of(node, indices)
    if isinstance(node, Primed) and (key := lone_key(node.operand, indices)):
        return replace(key, label=key.label + "'")
    return None


@dataclass(frozen=True)
class Usage:
    """A point on which authors differ.

    Attributes:
        subject: What it is about, such as `s_xy`.
        options: What that may mean, the commonest first.
        varies: Whether one author may mean now this and now that.
    """

    subject: str
    options: tuple[str, ...]
    varies: bool = False
