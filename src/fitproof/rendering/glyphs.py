"""Characters that TeX's base fonts lack, such as 人, as outlines inside the document itself.

The text stays UTF-8, and the document needs no font or package to compile.
"""

import unicodedata
import warnings
from textwrap import fill
from typing import Any

from fitproof.rendering.notation import MACROS

_KNOWN = {letter: rf"\ensuremath{{{macro}}}" for letter, macro in MACROS.items()}
_KNOWN |= {"²": r"\ensuremath{^2}", "³": r"\ensuremath{^3}", "°": r"\ensuremath{^\circ}", "−": r"\ensuremath{-}"}
_KNOWN |= {"Σ": r"\ensuremath{\Sigma}", "·": r"\ensuremath{\cdot}", "₀": r"\ensuremath{_0}", "ᵃ": r"\ensuremath{^a}"}
_BUILT_IN = "…“”‘’–—ßæœøÆŒØ" + "áàâäãåçéèêëíìîïñóòôöõúùûüýÿčěřšž" + "ÁÀÂÄÃÅÇÉÈÊËÍÌÎÏÑÓÒÔÖÕÚÙÛÜÝČĚŘŠŽ"
_MACROS = r"""% These characters are drawn from their outlines, so that no font has to be installed.
\makeatletter
\DeclareRobustCommand{\outline}[4]{\mbox{\pdfliteral page{/Span<</ActualText<FEFF#1>>>BDC}%
  \pdfliteral{q \f@size\space 0 0 \f@size\space 0 0 cm #4 Q}%
  \rule[-0.15em]{0pt}{1em}\kern#2\dimexpr\f@size pt\relax\pdfliteral page{EMC}}#3}
\makeatother
"""


def declarations(text: str) -> str:
    """Return the part of a preamble that lets pdfLaTeX print every character of the text."""
    needed = sorted({c for c in text if not c.isascii() and c not in _BUILT_IN})
    meanings = {c: _KNOWN.get(c) or _outline(c) for c in needed}
    if missing := [c for c in needed if not meanings[c]]:
        warnings.warn(
            f"No installed font has {' '.join(missing)}, so the document shows the code in its place.", stacklevel=2
        )
    lines = (
        f"\\DeclareUnicodeCharacter{{{ord(c):04X}}}{{{meaning or f'[U+{ord(c):04X}]'}}}\n"
        for c, meaning in meanings.items()
    )
    return _MACROS * any(c not in _KNOWN for c in needed) + "".join(lines)


def _outline(character: str) -> str | None:
    from matplotlib.ft2font import LoadFlags
    from matplotlib.path import Path

    from fitproof.rendering.figures import font_with

    if not (font := font_with(character)):
        return None
    font.set_size(100, 72)
    glyph = font.load_char(ord(character), LoadFlags.NO_HINTING)
    points, codes = font.get_path()
    moves = []
    curves: Any = Path(points / 100, codes).iter_bezier() if len(codes) else ()
    for curve, code in curves:
        controls = curve.control_points
        if len(controls) == 3:  # PDF has cubic curves only
            controls = [
                controls[0],
                (controls[0] + 2 * controls[1]) / 3,
                (controls[2] + 2 * controls[1]) / 3,
                controls[2],
            ]
        operator = "m" if code == Path.MOVETO else "c" if len(controls) == 4 else "l"
        moves += [*(f"{value:.3f}" for point in controls[operator != "m" :] for value in point), operator]
    path = fill(" ".join([*moves, "f"] if moves else []), 116)
    breaks = r"\allowbreak" * (unicodedata.east_asian_width(character) in "WF")
    code = character.encode("utf-16-be").hex().upper()
    return f"\\outline{{{code}}}{{{glyph.linearHoriAdvance / 65536 / 100:.3f}}}{{{breaks}}}{{%\n{path}}}"
