"""Making, saving and embedding Matplotlib figures, with no use of pyplot.

A generated page draws on `new_figure()`, in black and `COLOURS`, and puts `embed(figure, description)` into its
Markdown as a paragraph of its own.
"""

import html
import io
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.text import Text

from fitproof.errors import UsageError
from fitproof.rendering.fonts import FontChoice, fonts_for

# Each has a contrast of at least 3 to 1 with both a white and a dark page.
COLOURS = ("#2b83d6", "#dd5f1b", "#1f9d6b", "#b565c9", "#a08a00", "#d9537a", "#808080")
FORMATS = ("png", "svg", "pdf")
TYPESET = "typeset"  # the Matplotlib label of a text whose maths is our own, and no user's
MIN_DPI = 10
MAX_DPI = 1200

_PIXELS_PER_INCH = 96  # in CSS
_POINTS_PER_INCH = 72  # the unit in which Matplotlib draws SVG
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # so that the same plot gives the same bytes
_RENDERING = threading.Lock()  # Matplotlib reads some of our options from its global settings


class _NotebookFigure(Figure):
    preferred_fonts: tuple[str, ...] = ()

    def _repr_png_(self) -> bytes:
        """Show in a notebook, where a plain figure appears only once pyplot has been used."""
        return _rendered(self, "png", dpi=110)


def new_figure(height: float, width: float = 5.2, fonts: tuple[str, ...] = ()) -> Figure:
    """Return an empty figure. At the default width, in inches, its text is still legible on a phone.

    `fonts` are the families to try first for characters that the default font lacks.
    """
    figure = _NotebookFigure(figsize=(width, height), layout="constrained")
    figure.preferred_fonts = fonts
    return figure


def figure_fonts(figure: object, text: str) -> FontChoice:
    """Return the fonts in which a figure sets some text."""
    preferred = figure.preferred_fonts if isinstance(figure, _NotebookFigure) else ()
    return fonts_for(frozenset(letter for letter in text if not letter.isascii()), preferred)


def set_plain_text(figure: Figure) -> str:
    """Make the figure's labels plain text, in fonts that have their glyphs. Return the characters that none has."""
    labels = _labels(figure)
    for label in labels:
        text = "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in label.get_text())
        label.set(text=text, parse_math=label.get_label() == TYPESET, usetex=False)
    fonts = figure_fonts(figure, "".join(label.get_text() for label in labels))
    for label in labels:
        if label.get_text().isascii():
            continue
        if label.get_label() == TYPESET:  # beside maths, Matplotlib takes every letter from one font
            label.set_fontfamily([figure_fonts(figure, label.get_text()).families[-1], "sans-serif"])
        else:
            label.set_fontfamily([*fonts.families, "sans-serif"])
    return fonts.missing


def _labels(figure: Figure) -> list[Text]:
    """Return all text of a figure but the numbers at the ticks."""
    labels: list[Text] = list(figure.texts)
    legends = list(figure.legends)
    for axes in figure.axes:
        labels += [axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts]
        if legend := axes.get_legend():
            legends.append(legend)
    for legend in legends:
        labels += legend.get_texts()
    return labels


def figure_format(path: str | PathLike[str], dpi: float = 150) -> str:
    """Return the format that `path` asks for, or refuse it or the resolution."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise UsageError(f"Cannot tell how to save a plot as {path}. End the name in .png, .svg or .pdf.")
    if not MIN_DPI <= dpi <= MAX_DPI:
        raise UsageError(f"The dpi of a plot must be from {MIN_DPI} to {MAX_DPI:,}, not {dpi}.")
    return suffix


def save_figure(
    figure: Figure, path: str | PathLike[str], dpi: float = 150, note: Callable[[str], object] = warnings.warn
) -> None:
    """Save as PNG, SVG or PDF, by the suffix. `note` is told if no installed font can draw a label."""
    kind = figure_format(path, dpi)
    missing = set_plain_text(figure)
    if missing and kind != "svg":
        note(
            f"No installed font has the characters {missing}, so the plot shows boxes for them. "
            "Install one that does, such as a Noto font, or save as .svg, which leaves text to the viewer."
        )
    Path(path).write_bytes(_rendered(figure, kind, dpi=dpi))


def embed(figure: Figure, description: str) -> str:
    """Return the figure as one line of HTML. What is black takes the colour of the page's text, light or dark.

    The figure keeps the layout that it gets here, so draw a new one for any other use.
    """
    set_plain_text(figure)
    _fix_layout_for_svg(figure)
    document = _rendered(figure, "svg", dpi=150, transparent=True).decode()
    svg = document[document.index("<svg") :]
    # Inside a page, a style element would apply to all of it, and the groups' ids would repeat from figure to figure.
    svg = re.sub(r"(?s)<(style|metadata)\b.*?</\1>|(?<=<g) id=\"[^\"]*\"", "", svg)
    svg = re.sub(r' style="[^"]*"(?=[^<>]*>)', lambda style: style.group().replace("#000000", "currentColor"), svg)
    pixels = _PIXELS_PER_INCH * figure.get_figwidth()
    sizing = f'fill="currentColor" style="min-width: {0.62 * pixels:.0f}px; max-width: {1.15 * pixels:.0f}px"'
    svg = " ".join(svg.replace("<svg", f"<svg {sizing}", 1).split())
    label = html.escape(" ".join(description.split()))
    return f'<figure class="fitproof-figure" role="img" aria-label="{label}">{svg}</figure>'


def _fix_layout_for_svg(figure: Figure) -> None:
    """Lay a figure out for good. Left to itself, `savefig` would draw all of it an extra time for that."""
    if engine := figure.get_layout_engine():
        FigureCanvasSVG(figure)  # which measures the text
        figure.set_dpi(_POINTS_PER_INCH)
        with _drawing():
            engine.execute(figure)
            figure.set_layout_engine(None)


def _rendered(figure: Figure, kind: str, dpi: float, transparent: bool | None = None) -> bytes:
    """Return a figure as the bytes of a file. In SVG, text stays text."""
    buffer = io.BytesIO()
    with _drawing():
        figure.savefig(buffer, format=kind, metadata=_NO_DATE.get(kind), dpi=dpi, transparent=transparent)
    return buffer.getvalue()


@contextmanager
def _drawing() -> Iterator[None]:
    """Give Matplotlib our settings, and silence it on missing glyphs, of which `save_figure` tells."""
    for_svg = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fitproof"})
    # Under either default, a figure that has given up its layout engine would get another, and be laid out again.
    no_default_layout = matplotlib.rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False})
    with _RENDERING, for_svg, no_default_layout, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield
