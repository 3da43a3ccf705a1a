"""A fit as plain text."""

import math
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Protocol

from ..arithmetic.elimination import restrict
from ..arithmetic.ratio import common_denominator
from ..errors import joined
from ..formulas.intervals import Precise, to_float
from ..formulas.series import decimal_context
from ..formulas.trees import grows_quickly
from ..solving.outputs import PreciseOutput, is_beyond_float64
from ..solving.problem import FitProblem
from ..solving.solution import Solution
from .remarks import about_sigma, misjudged_sigma

_FLOAT_DIGITS = 17  # enough for any float


class Summarized(Protocol):
    """What a summary reads from a `Fit`."""

    n: int

    @property
    def params(self) -> Mapping[str, float | Fraction]: ...
    @property
    def stderr(self) -> Mapping[str, float]: ...
    @property
    def dof(self) -> int: ...
    @property
    def rss(self) -> float: ...
    @property
    def residual_sd(self) -> float: ...
    @property
    def r_squared(self) -> float: ...
    @property
    def p_values(self) -> Mapping[str, float]: ...
    def interval(self, level: float) -> Mapping[str, tuple[float, float]]: ...


def summary(fit: Summarized, solution: Solution[int], outputs: Mapping[str, PreciseOutput], level: float | None) -> str:
    """Return the model and its roles, the parameters and outputs with their errors, and the statistics."""
    problem, tables = solution.problem, solution.problem.tables
    values, needs_more_digits = _coefficients(fit.params, solution)
    rows: list[tuple[str, ...]] = [("", "value", "standard error")]
    rows += [(name, text, _number(fit.stderr[name], 6)) for name, text in values.items()]
    rows += [(name, _precise(output.value, 14), _precise(output.error, 6)) for name, output in outputs.items()]
    if level is not None:
        intervals, p_values = fit.interval(level), fit.p_values
        more = [(spelt_interval(*intervals[name]), spelt_p(p_values[name])) for name in intervals]
        more.insert(0, (f"{percent(level)} interval", "p"))
        rows = [row + cells for row, cells in zip(rows, more, strict=True)]
    constants = zip(tables.constants, problem.constants, strict=True)
    rss_name = "χ²" if tables.sigma else "rss"
    lines = [
        tables.equation,
        tables.roles,
        *(f"{name} = {_constant(value)}" for name, value in constants),
        "",
        *_aligned(rows),
        "",
        f"n = {fit.n}, degrees of freedom = {fit.dof}",
        f"R² = {_number(fit.r_squared, 14)} ({_about_r_squared(problem)})",
        f"residual SD = {_number(fit.residual_sd, 6)}, {rss_name} = {_number(fit.rss, 6)}",
    ]
    if needs_more_digits:
        lines.append("The terms nearly cancel: the curve takes all these digits, and more than float64 to evaluate.")
    for name, output in outputs.items():
        if is_beyond_float64(output.value):
            lines.append(f"{name} is beyond the range of float64, so its value as a float is NaN.")
            lines.append(_advice_on_range(solution, name))
        elif is_beyond_float64(output.error):
            lines.append(f"The error of {name} is beyond the range of float64, so its value as a float is NaN.")
    multiple = misjudged_sigma(solution)
    if multiple is not None:
        lines.append(about_sigma(multiple))
    return "\n".join(lines)


def percent(level: float) -> str:
    """Return `95%`."""
    return f"{float(level) * 100:.10g}%"


def spelt_p(p: float) -> str:
    """Spell a p-value. One that has underflowed is not 0."""
    return "< 1e-300" if p < 1e-300 else _number(p, 5)


def spelt_ends(low: float, high: float) -> tuple[str, str]:
    """Spell an interval's ends with 9 digits, or with as many more as it takes to show three of its width."""
    digits = 9
    if -math.inf < low < high < math.inf:
        digits = min(max(digits, 3 + math.ceil(math.log10(max(-low, high) / (high / 2 - low / 2)))), _FLOAT_DIGITS)
    return _number(low, digits), _number(high, digits)


def spelt_interval(low: float, high: float) -> str:
    """Return `7.01821837 to 11.0610768`."""
    return "undefined" if math.isnan(low) else " to ".join(spelt_ends(low, high))


def _aligned(rows: list[tuple[str, ...]]) -> list[str]:
    """Return a table's lines, with each column padded to one width."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True)]
        lines.append("   ".join(cells).rstrip())
    return lines


def _about_r_squared(problem: FitProblem) -> str:
    """Say what R² is of, unless that is a plain variable, and which constant it compares the fit with."""
    tables = problem.tables
    if tables.baseline == "mean":
        against = "centred"
    elif problem.baseline is None:
        return "the model can fit no constant to compare with"
    else:
        against = f"against the constant {_constant(problem.baseline)}" if problem.baseline else "uncentred"
    return f"of {tables.left_text}, {against}" if tables.left_text else against


def _advice_on_range(solution: Solution[int], output: str) -> str:
    """An exponential of the intercept is the curve's value at 0, so it comes into range with the origin."""
    problem, tables = solution.problem, solution.problem.tables
    in_terms = set().union(*problem.term_columns)
    centres = {}
    for column, name in enumerate(tables.columns):
        if column in in_terms and name in tables.variables:
            centre = _centre(solution, column)
            if centre:
                centres[name] = centre
    if not centres or not grows_quickly(tables.outputs[output]):
        return "Rescale the data, or ask for its logarithm as the output."
    shifts = [f"({name} {'-' if centre > 0 else '+'} {centre.copy_abs():f})" for name, centre in centres.items()]
    return f"Shift {joined(centres)} towards 0: write {joined(shifts)} in the model, or subtract that in the data."


def _centre(solution: Solution[int], column: int) -> Decimal | None:
    """Return a round number near a column's mean, if the sums tell of that."""
    sums = dict(zip(solution.problem.tables.plan.monomials, solution.sums, strict=True))
    weight = solution.problem.weight or {(): Fraction(1)}
    try:
        count, total, squares = (
            sum(share * sums[tuple(sorted(monomial + (column,) * power))] for monomial, share in weight.items())
            for power in range(3)
        )
    except KeyError:
        return None
    mean = Fraction(total, count)
    spread = _decimal(Fraction(squares, count) - mean**2, 6).sqrt(decimal_context(6))
    digits = _decimal(mean, 6).adjusted() - spread.adjusted() + 1
    return _decimal(mean, digits) if spread and digits > 0 else None


def spelt_params(params: Mapping[str, float | Fraction], solution: Solution[int]) -> dict[str, str]:
    """Spell the parameters with enough digits to reproduce the curve."""
    texts, _ = _coefficients(params, solution)
    return texts


def _coefficients(params: Mapping[str, float | Fraction], solution: Solution[int]) -> tuple[dict[str, str], bool]:
    """Spell the parameters as floats or, where those would move the curve, with more digits. Tell whether with more."""
    fractions = {name: fraction(value) for name, value in params.items() if isinstance(value, Fraction)}
    if fractions:
        return fractions, False
    exact = [Fraction(param.top, param.bottom) for param in solution.params]
    allowed = _allowed_movement(solution)
    texts = [repr(value) for value in params.values()]
    digits = _FLOAT_DIGITS
    while allowed and _movement(solution, texts, exact) > allowed:
        digits += 1
        texts = [f"{_decimal(value, digits):g}" for value in exact]
    return dict(zip(params, texts, strict=True)), digits > _FLOAT_DIGITS


def _allowed_movement(solution: Solution[int]) -> Fraction:
    """In squares: within 1e-9 of the values and 1e-3 of their scatter, but no closer than 1e-14 of the values."""
    _, _, squares = solution.left_sums
    size = Fraction(squares, solution.system.denominator)
    rss = Fraction(solution.rss.top, solution.rss.bottom)
    return max(min(size / 10**18, rss / 10**6), size / 10**28) or rss / 10**18


def _movement(solution: Solution[int], texts: list[str], exact: list[Fraction]) -> Fraction:
    """Return the sum of squares by which the curve moves when the parameters are read back from these texts."""
    errors: list[list[int]]
    errors, bottom = common_denominator([[Fraction(text) - value for text, value in zip(texts, exact, strict=True)]])
    ((top,),) = restrict(solution.system.form, errors)
    return Fraction(top, solution.system.denominator * bottom**2)


def fraction(value: Fraction) -> str:
    """Spell a fraction. Unlike `str`, Decimal prints an integer of any length."""
    if value.denominator == 1:
        return f"{Decimal(value.numerator)}"
    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}"


def _constant(value: Fraction) -> str:
    """Spell a constant as a float if it was probably given as one, and otherwise as a fraction."""
    if value.denominator > 1 and abs(value) < 1e300:
        text = repr(float(value))
        if value == float(value) or value == Fraction(text):
            return text
    return fraction(value)


def _number(value: float, digits: int) -> str:
    """Spell a float to some significant digits."""
    return "undefined" if math.isnan(value) else f"{value:.{digits}g}"


def _precise(value: Precise | None, digits: int) -> str:
    """Spell a number that may be beyond float64."""
    if value is None or not is_beyond_float64(value):
        return _number(to_float(value), digits)
    return f"{_decimal(value, digits).normalize(decimal_context(digits)):e}"


def _decimal(value: Precise, digits: int) -> Decimal:
    """Round to some significant digits."""
    context = decimal_context(digits)
    return context.plus(value) if isinstance(value, Decimal) else context.divide(value.numerator, value.denominator)


def _width(text: str) -> int:
    """Return the number of cells that a text takes in a terminal."""
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)
