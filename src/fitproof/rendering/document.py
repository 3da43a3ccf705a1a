"""A page, in no format. Markdown, LaTeX and terminal text are each written from these blocks.

In a `Text` every string is plain words, whoever wrote it, and each writer escapes it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from fitproof.expr.markup import Markup
from fitproof.rendering.notation import Notation

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Verbatim:
    """Code within a sentence."""

    text: str


@dataclass(frozen=True)
class Tex:
    """A formula within a sentence, for which there is TeX but no tree."""

    source: str


@dataclass(frozen=True)
class Strong:
    """Words in bold."""

    text: "Text"


@dataclass(frozen=True)
class Hyperlink:
    """Words that lead to another page. Paper and terminals show only the words."""

    text: str
    target: str


Span: TypeAlias = Verbatim | Tex | Strong | Hyperlink
Text: TypeAlias = tuple[str | Markup | Span, ...]  # words, with formulas among them


@dataclass(frozen=True)
class Heading:
    """A heading; the page's title has level 1."""

    level: int
    text: str


@dataclass(frozen=True)
class Paragraph:
    """Words and small formulas."""

    text: Text


@dataclass(frozen=True)
class Display:
    """Equations, each as its sides. Unless `whole`, those of a large model are shortened with dots.

    The equations of a system are numbered, from `first_number` on.
    """

    equations: Sequence[Sequence[Markup]]
    whole: bool = False
    first_number: int | None = None

    def notation(self, of_page: Notation) -> Notation:
        """Return the notation for these equations."""
        return replace(of_page, shorten=False) if self.whole else of_page


@dataclass(frozen=True)
class NumberTable:
    """Rows of cells under a header. All columns but the first hold numbers."""

    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Items:
    """A list with bullets."""

    items: Sequence[Text]


@dataclass(frozen=True)
class Code:
    """Text to be shown as it is."""

    text: str
    language: str

    @property
    def lines(self) -> list[str]:
        """The lines, without blank ones at the end."""
        return self.text.rstrip().split("\n")


@dataclass(frozen=True)
class Picture:
    """A figure, drawn only if it is wanted. `name` is safe in a file name, and unique on its page."""

    name: str
    caption: str
    draw: Callable[[], "Figure"]


Block: TypeAlias = Heading | Paragraph | Display | NumberTable | Items | Code | Picture


def printable(text: str) -> str:
    """Put text on one line, with a space for each control character."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() or letter == "\N{IDEOGRAPHIC SPACE}" else " " for letter in text)
