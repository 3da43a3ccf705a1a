"""Equations over several lines, so that they fit a phone, a sheet of paper or a terminal."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from fitproof.expr.markup import Markup, Rounded
from fitproof.rendering.pieces import Piece, Segment, beside, filled_lines, joined, piece, terminal_width
from fitproof.rendering.printer import MarkupPrinter

# The length of a line, in em.
PHONE = 19.6
SCREEN = 35.0
PAPER = 38.0

_NOTHING = Segment("", "", 0)
_EQUALS = piece("= ", " = ", 1.4)
_ABOUT_EQUALS = piece(r"\approx ", " ≈ ", 1.4)


class _EquationLine(NamedTuple):
    content: Segment
    indented: bool = False


class _EquationLayout(NamedTuple):
    """`head` is a short left-hand side that the lines hang from, or nothing."""

    head: Segment
    lines: list[_EquationLine]


class OneLine(NamedTuple):
    """An equation, cut before its first sign of equality."""

    left: Segment
    rest: Segment


def on_one_line(printer: MarkupPrinter, sides: Sequence[Markup]) -> OneLine:
    """Set an equation without breaking it, however long it is."""
    return _on_one_line(printer, tuple(sides))


@lru_cache(maxsize=512)  # as many as a page has, since its formats ask alike
def _on_one_line(printer: MarkupPrinter, sides: tuple[Markup, ...]) -> OneLine:
    left, *others = [side.whole for side in _with_signs(printer, sides)]
    rest = joined(others) if others else _NOTHING
    return OneLine(left._replace(tex=_tidy(left.tex)), rest._replace(tex=_tidy(rest.tex)))


def inline(printer: MarkupPrinter, node: Markup) -> Segment:
    """Set a formula for use in a sentence or a table."""
    whole = printer.in_small.flat(node).whole
    return whole._replace(tex=_tidy(whole.tex))


def display_tex(printer: MarkupPrinter, sides: Sequence[Markup]) -> str:
    """Return an equation as TeX, in an `aligned` environment if it takes several lines."""
    head, lines = _laid_out(printer, sides)
    if len(lines) == 1:
        return _tidy(head.tex + lines[0].content.tex)
    rows = []
    for line in lines:
        tab = r"&\quad " if line.indented else "&"
        rows.append(tab + line.content.tex)
    rows[0] = head.tex + rows[0]
    body = " \\\\\n".join(map(_tidy, rows))
    return f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"


def display_width(printer: MarkupPrinter, sides: Sequence[Markup]) -> float:
    """Estimate the width of an equation's longest line, in em. It exceeds the room where a part cannot be broken."""
    head, lines = _laid_out(printer, sides)
    return head.width + max(line.content.width + (1 if line.indented else 0) for line in lines)


def display_text(printer: MarkupPrinter, sides: Sequence[Markup]) -> str:
    """Return an equation for a terminal."""
    head, lines = _laid_out(printer, sides)
    margin = " " * terminal_width(head.text)
    rows = [beside([head.text, lines[0].content.text])]
    for line in lines[1:]:
        rows.append(beside([margin + "  " if line.indented else margin, line.content.text]))
    has_matrix = any("\n" in line.content.text for line in lines)
    return ("\n\n" if has_matrix else "\n").join(rows)


@lru_cache(maxsize=64)  # a system is measured in several layouts before one is chosen
def _with_signs(printer: MarkupPrinter, sides: tuple[Markup, ...]) -> Sequence[Piece]:
    """Set each side, after the sign that relates it to the one before."""
    pieces = [printer(sides[0])]
    for left, right in pairwise(sides):
        rounded = isinstance(left, Rounded) or isinstance(right, Rounded)
        pieces.append((_ABOUT_EQUALS if rounded else _EQUALS) + printer(right))
    return pieces


def _laid_out(printer: MarkupPrinter, sides: Sequence[Markup]) -> _EquationLayout:
    """Put an equation on one line if it fits, and otherwise on several."""
    pieces = _with_signs(printer, tuple(sides))
    wholes = [side.whole for side in pieces]
    if sum(map(printer.measure, wholes)) <= printer.room:
        return _EquationLayout(_NOTHING, [_EquationLine(joined(wholes))])
    head = wholes[0]
    if len(sides) > 1 and printer.measure(head) <= printer.room / 5:
        return _EquationLayout(head, _lines(printer, pieces[1:], printer.room - printer.measure(head), hanging=True))
    return _EquationLayout(_NOTHING, _lines(printer, pieces, printer.room, hanging=False))


def _lines(printer: MarkupPrinter, sides: Sequence[Piece], room: float, hanging: bool) -> list[_EquationLine]:
    """Start a line for each side, but let the last side, or a short one, stay on the line before if it fits there."""
    indent = 2 if printer.terminal else 1
    lines: list[_EquationLine] = []
    for side in sides:
        whole = side.whole
        length = printer.measure(whole)
        if lines and (side is sides[-1] or length < room / 4):
            before = lines[-1]
            taken = printer.measure(before.content) + (indent if before.indented else 0)
            if taken + length <= room:
                lines[-1] = before._replace(content=joined([before.content, whole]))
                continue
        indented = bool(lines) and not hanging
        if length <= (room - indent if indented else room):
            lines.append(_EquationLine(whole, indented))
        else:
            first, *rest = filled_lines(side.segments, room - indent, printer.measure)
            lines.append(_EquationLine(first, indented))
            lines += [_EquationLine(row, indented=True) for row in rest]
    return lines


def _tidy(tex: str) -> str:
    """Drop the spaces that only guarded a macro's name."""
    return re.sub(r" +(?=[}^_)\],]|$)", "", tex)
