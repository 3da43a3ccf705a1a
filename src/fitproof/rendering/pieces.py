"""A formula set for TeX and for a terminal at once, with its width and the places where a line may break."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len

UNDERSCORE = r"\underline{\enspace}"  # GitHub reads \_ as Markdown's escape, and hands TeX the start of a subscript
SCRIPT = 0.72  # the size of a subscript or an exponent, beside that of the line


class Binding(IntEnum):
    """How tightly a piece holds together. Where a tighter one is needed, it gets brackets."""

    LOOSE = auto()  # a + b
    OPEN = auto()  # Σx or log x, which would swallow a factor after it
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


class Height(IntEnum):
    """The tallest thing in a piece, which sets the size of the brackets around it."""

    LINE = auto()
    SMALL = auto()  # a Σ or a fraction of the size for a sentence
    LARGE = auto()  # one of the size for a display, or a matrix


class Start(Enum):
    """What a segment starts with, as far as the factor before it must know."""

    DIGIT = auto()
    FRACTION = auto()
    OTHER = auto()


class Segment(NamedTuple):
    """What stays on one line.

    Attributes:
        tex: The segment as TeX.
        text: The segment for a terminal. A matrix has several lines.
        width: An estimate of the width of the typeset TeX, in em.
        depth: How deep in the formula the break before it lies. The least deep breaks are taken first.
        start: What it starts with.
        has_word: Whether it holds an upright word, which needs a space to part it from the next factor.
    """

    tex: str
    text: str
    width: float
    depth: int = 0
    start: Start = Start.OTHER
    has_word: bool = False


Measure = Callable[[Segment], float]


@dataclass(frozen=True)
class Piece:
    """Segments, with a possible break between each two. `+` joins pieces without one."""

    segments: tuple[Segment, ...]
    binding: Binding = Binding.ATOM
    height: Height = Height.LINE

    def __add__(self, other: "Piece") -> "Piece":
        middle = joined([self.segments[-1], other.segments[0]])
        segments = (*self.segments[:-1], middle, *other.segments[1:])
        return Piece(segments, Binding.ATOM, max(self.height, other.height))

    def with_binding(self, binding: Binding) -> "Piece":
        """Return the piece with another binding."""
        return Piece(self.segments, binding, self.height)

    @property
    def can_break(self) -> bool:
        """Whether a line may break inside it."""
        return len(self.segments) > 1

    @property
    def whole(self) -> Segment:
        """The piece on one line."""
        return joined(self.segments)


def piece(
    tex: str,
    text: str,
    width: float,
    binding: Binding = Binding.ATOM,
    height: Height = Height.LINE,
    *,
    start: Start = Start.OTHER,
    has_word: bool = False,
) -> Piece:
    """Return a piece that cannot break."""
    return Piece((Segment(tex, text, width, start=start, has_word=has_word),), binding, height)


def breakable(pieces: Sequence[Piece], binding: Binding) -> Piece:
    """Join pieces, with a possible break between each two that is preferred to those inside them."""
    segments = []
    for part in pieces:
        first, *rest = part.segments
        segments.append(first._replace(depth=0))
        segments += [segment._replace(depth=segment.depth + 1) for segment in rest]
    return Piece(tuple(segments), binding, max(part.height for part in pieces))


_BRACKETS = {
    Height.LINE: (piece("(", "(", 0.4), piece(")", ")", 0.4)),
    Height.SMALL: (piece(r"\bigl(", "(", 0.5), piece(r"\bigr)", ")", 0.5)),
    Height.LARGE: (piece(r"\Bigl(", "(", 0.6), piece(r"\Bigr)", ")", 0.6)),
}


def bracketed(inner: Piece) -> Piece:
    """Put round brackets around a piece. They have fixed sizes, so a line can break between them."""
    left, right = _BRACKETS[inner.height]
    return left + inner + right


def joined(segments: Sequence[Segment]) -> Segment:
    """Make one segment of several."""
    if len(segments) == 1:
        return segments[0]
    texs, texts, widths, depths, starts, have_words = zip(*segments, strict=True)
    return Segment("".join(texs), beside(texts), sum(widths), depths[0], starts[0], has_word=any(have_words))


def beside(texts: Sequence[str]) -> str:
    """Set texts side by side, each centred on the tallest."""
    one_line = "".join(texts)
    if "\n" not in one_line:
        return one_line
    height = max(text.count("\n") for text in texts) + 1
    rows = [""] * height
    for text in texts:
        lines = text.split("\n")
        above = (height - len(lines)) // 2
        below = height - len(lines) - above
        width = terminal_width(text)
        for index, line in enumerate([""] * above + lines + [""] * below):
            rows[index] += padded_right(line, width)
    return "\n".join(rows)


def terminal_width(text: str) -> int:
    """Return the places that the longest line of a text takes on a terminal, where 人 takes two."""
    return max(map(cell_len, text.split("\n")))


def padded_right(text: str, width: int) -> str:
    """Add spaces after a text, up to a width on a terminal."""
    return text + " " * (width - terminal_width(text))


def padded_left(text: str, width: int) -> str:
    """Add spaces before a text, up to a width on a terminal."""
    return " " * (width - terminal_width(text)) + text


def filled_lines(segments: Sequence[Segment], room: float, measure: Measure) -> list[Segment]:
    """Fill lines of the given room, breaking inside a bracket only where it does not fit on a line by itself."""
    lines: list[Segment] = []
    for run in _runs_that_fit(segments, room, measure):
        if lines and measure(lines[-1]) + measure(run) <= room:
            lines[-1] = joined([lines[-1], run])
        else:
            lines.append(run)
    return lines


def _runs_that_fit(segments: Sequence[Segment], room: float, measure: Measure) -> Iterator[Segment]:
    """Cut at the least deep breaks, and again within each run that is still longer than a line."""
    if len(segments) == 1 or sum(map(measure, segments)) <= room:
        yield joined(segments)
        return
    depth = min(segment.depth for segment in segments[1:])
    cuts = [index for index in range(1, len(segments)) if segments[index].depth == depth]
    for start, end in pairwise([0, *cuts, len(segments)]):
        yield from _runs_that_fit(segments[start:end], room, measure)
