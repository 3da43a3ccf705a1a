"""Characters that TeX's base fonts lack, such as 人, as outlines inside the document itself.

The text stays UTF-8, and the document needs no font or package to compile.
"""

import warnings
from textwrap import fill
from typing import Any

import numpy as np

from fitproof.rendering.lettering import MACROS
from fitproof.rendering.line_breaks import is_wide

_KNOWN = {letter: rf"\ensuremath{{{macro}}}" for letter, macro in MACROS.items()}
_KNOWN |= {"°": r"\ensuremath{^\circ}", "−": r"\ensuremath{-}"}
_KNOWN |= {"Σ": r"\ensuremath{\Sigma}", "·": r"\ensuremath{\cdot}", "ᵃ": r"\ensuremath{^a}"}
_KNOWN |= {raised: rf"\ensuremath{{^{digit}}}" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
_KNOWN |= {lowered: rf"\ensuremath{{_{digit}}}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")}
_BUILT_IN = "…“”‘’–—ßæœøÆŒØ" + "áàâäãåçéèêëíìîïñóòôöõúùûüýÿčěřšž" + "ÁÀÂÄÃÅÇÉÈÊËÍÌÎÏÑÓÒÔÖÕÚÙÛÜÝČĚŘŠŽ"
_MACROS = r"""% These characters are drawn from their outlines, so that no font has to be installed.
\makeatletter
\DeclareRobustCommand{\outline}[4]{\mbox{\pdfliteral page{/Span<</ActualText<FEFF#1>>>BDC}%
  \pdfliteral{q \f@size\space 0 0 \f@size\space 0 0 cm #4 Q}%
  \rule[-0.15em]{0pt}{1em}\kern#2\dimexpr\f@size pt\relax\pdfliteral page{EMC}}#3}
\makeatother
"""
_FONT_SIZE = 100  # in points, at which outlines are read
_FIXED_POINT_ONE = 65536  # FreeType gives a glyph's advance in these parts of a point


def declarations(text: str, in_preamble: bool = True) -> str:
    """Return the lines that let pdfLaTeX print every character of the text."""
    needed = sorted({character for character in set(text) if not character.isascii() and character not in _BUILT_IN})
    lines = []
    missing = []
    if any(character not in _KNOWN for character in needed):
        lines.append(_MACROS)
    for character in needed:
        code = f"{ord(character):04X}"
        tex = _KNOWN.get(character) or _outline(character)
        if tex is None:
            missing.append(character)
            tex = f"[U+{code}]"
        if in_preamble:
            lines.append(f"\\DeclareUnicodeCharacter{{{code}}}{{{tex}}}\n")
        else:  # what that command does, which LaTeX allows only in a preamble
            lines.append(f"\\expandafter\\def\\csname u8:\\detokenize{{{character}}}\\endcsname{{{tex}}}%\n")
    if missing:
        warnings.warn(
            f"No installed font has {' '.join(missing)}, so the document shows the code in its place.", stacklevel=2
        )
    return "".join(lines)


def with_symbols_as_maths(text: str) -> str:
    """Set Greek letters, raised digits and the like as maths, since a font for text may lack them."""
    return text.translate(str.maketrans(_KNOWN))


def _outline(character: str) -> str | None:
    """Return the TeX that draws a character, or None if no installed font has it."""
    from matplotlib.ft2font import LoadFlags

    from fitproof.rendering.fonts import font_with

    font = font_with(character)
    if font is None:
        return None
    font.set_size(_FONT_SIZE, 72)
    glyph = font.load_char(ord(character), LoadFlags.NO_HINTING)
    points, codes = font.get_path()
    path = _pdf_path(points / _FONT_SIZE, codes)
    code = character.encode("utf-16-be").hex().upper()
    width = glyph.linearHoriAdvance / _FIXED_POINT_ONE / _FONT_SIZE
    after = r"\allowbreak" if is_wide(character) else ""  # a line may break after 人, with no space
    return f"\\outline{{{code}}}{{{width:.3f}}}{{{after}}}{{%\n{path}}}"


def _pdf_path(points: np.ndarray, codes: np.ndarray) -> str:
    """Return the PDF operators that fill a Matplotlib path: move, line, cubic curve, and at last fill."""
    from matplotlib.path import Path

    if len(codes) == 0:
        return ""
    operations = []
    curves: Any = Path(points, codes).iter_bezier()  # Matplotlib's stub leaves out the code that comes with each
    for curve, code in curves:
        start, *following = curve.control_points
        if code == Path.MOVETO:
            operations.append(_pdf_operation([start], "m"))
        elif len(following) == 1:
            operations.append(_pdf_operation(following, "l"))
        elif len(following) == 2:  # a quadratic curve, where PDF has cubic ones only
            control, end = following
            operations.append(_pdf_operation([(start + 2 * control) / 3, (end + 2 * control) / 3, end], "c"))
        else:
            operations.append(_pdf_operation(following, "c"))
    return fill(" ".join([*operations, "f"]), 116)


def _pdf_operation(points: list[np.ndarray], operator: str) -> str:
    return " ".join([*(f"{x:.3f} {y:.3f}" for x, y in points), operator])
