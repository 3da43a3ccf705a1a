"""The last part of a worked example: what the generated solver returns."""

import warnings
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from fractions import Fraction
from math import isfinite, isnan

import numpy as np

from fitproof.checking.example import ExactExample
from fitproof.expr.formulas import Written
from fitproof.expr.nodes import Name
from fitproof.model import Model
from fitproof.model.baseline import BaselineKind
from fitproof.model.polynomial import Polynomial
from fitproof.pages.messages import _, listing, say, sentences
from fitproof.rendering import numbers
from fitproof.rendering.document import Block, Heading, NumberTable, Paragraph, Text
from fitproof.runtime import Fit

_SUMMARY_DIGITS = 4
_MOST_R_SQUARED_DIGITS = 14
_MOST_PUBLISHED = 99


class _RSquaredKind(Enum):
    """What R² compares the fit with."""

    UNDEFINED = auto()
    CONSTANT = auto()
    MEAN = auto()
    ZERO = auto()


def blocks(model: Model, fit: Fit, published: Mapping[str, str]) -> Iterator[Block]:
    """Yield the parameters, how good the fit is, and the published values that it confirms."""
    yield Heading(3, _("The fit"))
    if any(isfinite(error) and error > 0 for error in fit.stderr.values()):
        yield Paragraph(say(_("Each estimate is rounded to the second significant digit of its standard error.")))
    yield _estimates(fit)
    yield Paragraph(sentences(_goodness_of_fit(model, fit), _confirmed(fit, published)))


def beside_polyfit(model: Model, fit: Fit, exact: ExactExample) -> Iterator[Block]:
    """Yield all digits of the parameters beside those of `np.polyfit`, if that can fit the model."""
    theirs = _polyfit(model, exact)
    if not theirs:
        return
    opening = _(
        "The table gives the example's estimates in full, beside NumPy's. Each of fitproof's is the "
        "float nearest to the exact value."
    )
    rows: list[list[Text]] = []
    for name, ours in fit.params.items():
        rows.append([(Name(name),), (numbers.as_spelt(repr(ours)),), (numbers.as_spelt(repr(theirs[name])),)])
    yield Paragraph(say(opening))
    yield NumberTable([(), ("fitproof",), ("np.polyfit",)], rows)


def _estimates(fit: Fit) -> NumberTable:
    """Return the table of parameters and outputs, with standard errors if any is defined."""
    with_errors = any(map(isfinite, fit.stderr.values()))
    header: list[Text] = [(), say(_("estimate"))]
    if with_errors:
        header.append(say(_("standard error")))
    rows = []
    for name, value in (fit.params | fit.outputs).items():
        error = fit.stderr[name]
        row: list[Text] = [(Name(name),)]
        if isfinite(value) and isfinite(error) and error > 0:
            row += [(number,) for number in numbers.with_error(value, error)]
        elif with_errors:
            row += [_rounded(value), _rounded(error)]
        else:
            row.append(_rounded(value))
        rows.append(row)
    return NumberTable(header, rows)


def _goodness_of_fit(model: Model, fit: Fit) -> Text:
    """Give the sum of the squared residuals, and R² if it is defined."""
    if not isfinite(fit.r_squared):
        kind = _RSquaredKind.UNDEFINED
    elif model.baseline.numerator:
        kind = _RSquaredKind.CONSTANT
    elif model.baseline.kind is BaselineKind.MEAN:
        kind = _RSquaredKind.MEAN
    else:
        kind = _RSquaredKind.ZERO
    r_squared = _rounded(fit.r_squared, _r_squared_digits(fit.r_squared))
    message = _goodness_messages(model)[kind]
    return say(
        message, rss=_rounded(fit.rss, _SUMMARY_DIGITS), r_squared=r_squared, constant=Written(model.baseline.value)
    )


def _goodness_messages(model: Model) -> dict[_RSquaredKind, str]:
    """Return the sentence for each kind of R², in the words for the model's way of weighting."""
    if model.sigma:
        return {
            _RSquaredKind.UNDEFINED: _("The weighted sum of the squared residuals, χ², is {rss}."),
            _RSquaredKind.CONSTANT: _(
                "The weighted sum of the squared residuals, χ², is {rss}, and R², against the constant {constant}, "
                "is {r_squared}."
            ),
            _RSquaredKind.MEAN: _(
                "The weighted sum of the squared residuals, χ², is {rss}, and the centred R² is {r_squared}."
            ),
            _RSquaredKind.ZERO: _(
                "The weighted sum of the squared residuals, χ², is {rss}, and the uncentred R² is {r_squared}."
            ),
        }
    if model.weight:
        return {
            _RSquaredKind.UNDEFINED: _("The weighted sum of the squared residuals is {rss}."),
            _RSquaredKind.CONSTANT: _(
                "The weighted sum of the squared residuals is {rss}, and R², against the constant {constant}, "
                "is {r_squared}."
            ),
            _RSquaredKind.MEAN: _(
                "The weighted sum of the squared residuals is {rss}, and the centred R² is {r_squared}."
            ),
            _RSquaredKind.ZERO: _(
                "The weighted sum of the squared residuals is {rss}, and the uncentred R² is {r_squared}."
            ),
        }
    return {
        _RSquaredKind.UNDEFINED: _("The sum of the squared residuals is {rss}."),
        _RSquaredKind.CONSTANT: _(
            "The sum of the squared residuals is {rss}, and R², against the constant {constant}, is {r_squared}."
        ),
        _RSquaredKind.MEAN: _("The sum of the squared residuals is {rss}, and the centred R² is {r_squared}."),
        _RSquaredKind.ZERO: _("The sum of the squared residuals is {rss}, and the uncentred R² is {r_squared}."),
    }


def _r_squared_digits(r_squared: float) -> int:
    """Return enough digits to show how far R² is from 1."""
    for digits in range(_SUMMARY_DIGITS, _MOST_R_SQUARED_DIGITS):
        if abs(1 - r_squared) * 10**digits >= 10:
            return digits
    return _MOST_R_SQUARED_DIGITS


def _confirmed(fit: Fit, published: Mapping[str, str]) -> Text:
    """List the published values, if there are any."""
    if not published:
        return ()
    items = []
    for name, text in published.items():
        quantity = Name(name) if name in fit.params or name in fit.outputs else name
        items.append(say(_("{quantity} as {value}"), quantity=quantity, value=numbers.as_spelt(str(text).strip())))
    return say(_("Given in advance, and confirmed here: {values}."), values=listing(items, _MOST_PUBLISHED))


def _rounded(value: float, digits: int = numbers.DIGITS) -> Text:
    if isfinite(value):
        return (numbers.decimal(value, digits),)
    return say(_("undefined") if isnan(value) else _("too large"))


def _polyfit(model: Model, exact: ExactExample) -> dict[str, float] | None:
    """Return NumPy's parameters, if the model is a plain polynomial and they are finite."""
    degrees = _polynomial_degrees(model)
    if degrees is None:
        return None
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="raise"):
            x, y = (np.array(exact.values(Written(Name(name))), float) for name in model.variables)
            lowest_first = np.polyfit(x, y, len(degrees) - 1)[::-1]
    except (ArithmeticError, np.linalg.LinAlgError):  # beyond float64, where it has no answer to compare
        return None
    if not np.isfinite(lowest_first).all():
        return None
    return {parameter: float(lowest_first[degree]) for parameter, degree in degrees.items()}


def _polynomial_degrees(model: Model) -> dict[str, int] | None:
    """Return the power of x that each parameter multiplies, if the model is y = a polynomial in x and nothing more."""
    if len(model.variables) != 2 or model.weight or model.tied:
        return None
    x, y = model.variables
    powers: list[Polynomial] = [{(): Fraction(1)}]
    powers += [{((x, degree),): Fraction(1)} for degree in range(1, len(model.params))]
    terms = {parameter: model.expand(term) for parameter, term in model.terms.items()}
    if model.target != Name(y) or not all(term in powers for term in terms.values()):
        return None
    return {parameter: powers.index(term) for parameter, term in terms.items()}
