"""Plots of data, fit and residuals. The shape of the model chooses the kind, so no model has a plot of its own."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fitproof.model import Model
from fitproof.rendering.figures import COLOURS, new_figure, save_figure, set_plain_text
from fitproof.rendering.scatter import Scatter, floats
from fitproof.runtime import Fit

__all__ = ["centring_figure", "fit_figure", "save_figure"]

_DATA, _FIT = COLOURS[:2]
_MOST_BARS = 1_000
_MOST_VECTOR_POINTS = 2_000  # more than these go into SVG and PDF as an image
_STEPS = 1_001


def fit_figure(
    model: Model,
    columns: Mapping[str, Any],
    constants: Mapping[str, Any],
    fit: Fit,
    labels: Mapping[str, str] | None = None,
) -> Figure:
    """Draw the data with its fit, and the residuals below. `labels` gives the axes' text for variables."""
    with np.errstate(all="ignore"):
        scatter = Scatter(model, columns, constants, fit, labels or {})
        if len(scatter.variables) == 2 and (len(scatter.responses) != 1 or scatter.responses[0] in scatter.predictors):
            figure = _implicit(scatter)
        elif len(scatter.predictors) > 1 or len(scatter.variables) > 2:
            figure = _against_observed(scatter)
        else:
            figure = _curve(scatter)
    figure.axes[0].set_title(_wrapped(model.equation, 56), fontsize="medium")
    return _finished(figure)


def centring_figure(x: Any, y: Any, slope: float, labels: Sequence[str] = ("x", "y")) -> Figure:
    """Draw points and their line before and after the mean point is moved to the origin, on the same scale."""
    x, y = floats(x), floats(y)
    figure = new_figure(5.4)
    for axes, centred in zip(figure.subplots(2, sharex=True, sharey=True), (False, True), strict=True):
        across, up = (x - x.mean(), y - y.mean()) if centred else (x, y)
        axes.axhline(0, color="black", linewidth=0.8)
        axes.axvline(0, color="black", linewidth=0.8)
        _points(axes, across, up)
        ends = np.array([min(across.min(), 0), max(across.max(), 0)])
        axes.plot(ends, up.mean() + float(slope) * (ends - across.mean()), color=_FIT, label="fit")
        axes.plot(across.mean(), up.mean(), "D", color=COLOURS[2], label="mean point", zorder=4)
        axes.set_title("After centring" if centred else "Before centring", fontsize="medium")
        axes.tick_params(labelbottom=True)
        _label(axes, *(f"{name} − mean({name})" if centred else name for name in labels))
    return _finished(figure)


def _curve(scatter: Scatter) -> Figure:
    """One predictor or none: the curve in the data's own units and, where the model makes it one, as a line."""
    model, straight = scatter.model, scatter.straightened()
    figure = new_figure(6.6 if straight else 4.6)
    main, *middle, below = figure.subplots(3 if straight else 2, height_ratios=[2.4] * (2 if straight else 1) + [1.2])
    if scatter.predictors:
        name = scatter.predictors[0]
        x, across = scatter.values[name], scatter.label(name)
        grid = scatter.grid(name, _STEPS)
        at = {name: grid}
    else:
        x, across, at = scatter.rows, "row", {}
        grid = x[[0, -1]] + [-0.5, 0.5]
        below.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))

    if undone := scatter.undone(at):
        y, curve, bars = undone
        up = scatter.label(scatter.responses[0])
    else:
        y, curve, bars, up = scatter.observed, scatter.fit.fitted(**at), scatter.sigma, scatter.label(model.left)
    _points(main, x, y, bars)
    _line(main, grid, np.broadcast_to(curve, grid.shape), y)
    _label(main, across, up)

    if straight:
        # The residuals belong to the straight line, so they stand under it.
        x, across = scatter.evaluate(straight), scatter.label(straight)
        _points(middle[0], x, scatter.observed, scatter.sigma)
        ends = [x.argmin(), x.argmax()]
        middle[0].plot(x[ends], (scatter.observed - scatter.residuals)[ends], color=_FIT)
        _label(middle[0], across, scatter.label(model.left))
    above = [main, *middle][-1]
    above.sharex(below)
    above.set_xlabel("")
    above.tick_params(labelbottom=False)
    above.xaxis.offsetText.set_visible(False)
    _residuals(below, x, scatter.residuals, scatter.sigma, across)
    return figure


def _against_observed(scatter: Scatter) -> Figure:
    """Several predictors: a good fit lies along the diagonal."""
    figure = new_figure(5.2)
    main, below = figure.subplots(2, height_ratios=[2.4, 1.2])
    fitted, side = scatter.observed - scatter.residuals, scatter.label(scatter.model.left)
    _points(main, scatter.observed, fitted, scatter.sigma, sideways=True)
    ends = [min(scatter.observed.min(), fitted.min()), max(scatter.observed.max(), fitted.max())]
    main.plot(ends, ends, color=_FIT, label="fitted = observed")
    _label(main, f"observed {side}", f"fitted {side}")
    _residuals(below, fitted, scatter.residuals, scatter.sigma, f"fitted {side}")
    return figure


def _implicit(scatter: Scatter) -> Figure:
    """A relation between two variables: the curve on which the two sides are equal."""
    figure = new_figure(6)
    main, below = figure.subplots(2, height_ratios=[3.4, 1.2])
    names = sorted(scatter.variables) if set(scatter.variables) == {"x", "y"} else scatter.variables
    x, y = (scatter.values[name] for name in names)
    _points(main, x, y)
    _label(main, *map(scatter.label, names))
    if circle := scatter.circle(names):
        x0, y0, radius = circle
        turn = np.linspace(0, 2 * np.pi, _STEPS)
        main.plot(x0 + radius * np.cos(turn), y0 + radius * np.sin(turn), color=_FIT, label="fit", zorder=3)
        main.plot(x0, y0, "+", color=_FIT, markersize=9, label="centre")
        main.set_aspect("equal", adjustable="datalim")
        angle = np.degrees(np.arctan2(y - y0, x - x0)) % 360
        _residuals(below, angle, np.hypot(x - x0, y - y0) - radius, None, "angle around the centre (degrees)")
        below.set(ylabel="radial\nresidual", xticks=range(0, 361, 90))
    else:
        mesh = np.meshgrid(*(np.linspace(v.min() - np.ptp(v) / 4, v.max() + np.ptp(v) / 4, 201) for v in (x, y)))
        main.contour(*mesh, scatter.fit.residuals(**dict(zip(names, mesh, strict=True))), [0], colors=_FIT)
        main.plot([], [], color=_FIT, label="fit")
        _residuals(below, scatter.rows, scatter.residuals, scatter.sigma, "row")
        below.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def _points(axes: Axes, x: np.ndarray, y: np.ndarray, bars: np.ndarray | None = None, sideways: bool = False) -> None:
    size, alpha = (5, 1) if len(x) <= 60 else (3.2, 0.85) if len(x) <= _MOST_VECTOR_POINTS else (1.5, 0.4)
    style: dict[str, Any] = {"color": _DATA, "alpha": alpha, "markersize": size, "markeredgewidth": 0}
    axes.plot(x, y, "o", label="data", rasterized=len(x) > _MOST_VECTOR_POINTS, **style)
    if bars is not None:
        step = -(-len(x) // _MOST_BARS)
        extent: dict[str, Any] = {"xerr" if sideways else "yerr": bars[::step]}
        label = "± sigma" + (f" (one point in {step:,})" if step > 1 else "")
        axes.errorbar(x[::step], y[::step], fmt="none", ecolor=_DATA, elinewidth=1, alpha=alpha, label=label, **extent)


def _line(axes: Axes, x: np.ndarray, y: np.ndarray, data: np.ndarray) -> None:
    """Draw the fit, but break it off where it runs away to a pole, which would flatten the data."""
    low, high = np.nanpercentile(np.append(y, data[0]), [10, 90], method="nearest")
    low, high = min(low, data.min()), max(high, data.max())
    reach = 2 * (high - low) or np.inf
    axes.plot(x, np.where((y > low - reach) & (y < high + reach), y, np.nan), color=_FIT, label="fit", zorder=3)


def _residuals(axes: Axes, x: np.ndarray, residuals: np.ndarray, bars: np.ndarray | None, across: str) -> None:
    _points(axes, x, residuals, bars)
    axes.axhline(0, color=_FIT, linewidth=1)
    axes.margins(y=0.12)
    if bars is None and not residuals.any():
        axes.set_ylim(-1, 1)
    _label(axes, across, "residual")


def _label(axes: Axes, across: str, up: str) -> None:
    axes.set_xlabel(_wrapped(across, 56))
    axes.set_ylabel(_wrapped(up, 30))
    axes.grid(color="#808080", alpha=0.3, linewidth=0.6)
    axes.set_axisbelow(True)


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, max_lines=2, placeholder=" …", break_on_hyphens=False)


def _finished(figure: Figure) -> Figure:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    legend = figure.legend(handles, labels, loc="outside lower center", ncols=4, frameon=False)
    if marker := legend.legend_handles[0]:
        marker.set(markersize=5, alpha=1, rasterized=False)
    set_plain_text(figure)
    return figure
