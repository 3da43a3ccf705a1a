"""A fit as plain text."""

import math
import unicodedata
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from itertools import count
from typing import TYPE_CHECKING

from .elimination import restrict
from .ratio import whole
from .solution import Solution

if TYPE_CHECKING:
    from .fit import Fit


def summary(fit: "Fit", solution: Solution) -> str:
    """Return the model and its roles, the parameters and outputs with their errors, and the statistics."""
    tables = solution.problem.tables
    values, long = _coefficients(fit, solution)
    values |= {name: _number(value, 14) for name, value in fit.outputs.items()}
    rows = [
        ("", "value", "standard error"),
        *((name, text, _number(fit.stderr[name], 6)) for name, text in values.items()),
    ]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [tables.equation, tables.roles]
    lines += [
        f"{name} = {_constant(value)}" for name, value in zip(tables.constants, solution.problem.constants, strict=True)
    ]
    lines += [
        "",
        *("   ".join(t + " " * (w - _width(t)) for t, w in zip(row, widths, strict=True)).rstrip() for row in rows),
        "",
    ]
    lines.append(f"n = {fit.n}, degrees of freedom = {fit.dof}")
    lines.append(f"R² = {_number(fit.r_squared, 14)} ({'centred' if tables.centred else 'uncentred'})")
    lines.append(
        f"residual SD = {_number(fit.residual_sd, 6)}, {'χ²' if tables.sigma else 'rss'} = {_number(fit.rss, 6)}"
    )
    if long:
        lines.append("The terms nearly cancel: the curve takes all these digits, and more than float64 to evaluate.")
    return "\n".join(lines)


def _coefficients(fit: "Fit", solution: Solution) -> tuple[dict[str, str], bool]:
    """Spell the parameters as floats or, where those would move the curve, with as many digits as it takes."""
    if any(isinstance(value, Fraction) for value in fit):
        return {name: fraction(value) for name, value in fit.params.items()}, False
    form, scale, (_, _, squares), _ = solution.system
    exact = [Fraction(param.top, param.bottom) for param in solution.params]
    size, rss = Fraction(squares, scale), Fraction(solution.rss.top, solution.rss.bottom)
    # In squares: within 1e-9 of the values and 1e-3 of their scatter, but no closer than 1e-14 of the values.
    allowed = max(min(size / 10**18, rss / 10**6), size / 10**28) or rss / 10**18
    texts = list(map(repr, fit))
    for digits in count(18):
        errors, bottom = whole([[Fraction(text) - value for text, value in zip(texts, exact, strict=True)]])
        if not allowed or Fraction(restrict(form, errors)[0][0], scale * bottom**2) <= allowed:
            break
        context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
        texts = [f"{context.divide(Decimal(value.numerator), Decimal(value.denominator)):g}" for value in exact]
    return dict(zip(fit.params, texts, strict=True)), digits > 18


def fraction(value: Fraction) -> str:
    """Unlike `str`, Decimal prints an integer of any length."""
    return f"{Decimal(value.numerator)}" + f"/{Decimal(value.denominator)}" * (value.denominator > 1)


def _constant(value: Fraction) -> str:
    short = abs(value) < 1e300 and value.denominator > 1 and value in (float(value), Fraction(repr(float(value))))
    return repr(float(value)) if short else fraction(value)


def _number(value: float, digits: int) -> str:
    return "undefined" if math.isnan(value) else f"{value:.{digits}g}"


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)
