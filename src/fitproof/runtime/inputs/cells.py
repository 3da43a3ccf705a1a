"""The exact value of a cell: a number of any type, or its text."""

import datetime
import math
import re
from decimal import Context, Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

import numpy as np

from ..errors import FitError
from .decimals import ROUNDED_DIGITS, Decimals

ROUNDOFF = 2.0**-53  # the relative error of rounding to float64
MAX_DIGITS = 1000
MAX_EXPONENT = 1000
_FLOAT_DIGITS = 15  # no two decimals of so many digits have the same nearest float

_DATES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
DATE_ADVICE = " Turn it into numbers in the unit you want, such as (t - t[0]) / numpy.timedelta64(1, 'D') for days."
_STRICT = Context(traps=[InvalidOperation])  # the user's own context may turn bad text into NaN
_YEAR = r"(?:1[5-9]|2[01])\d\d"
_LIKE_A_DATE = rf"""(?x)
      {_YEAR} / (?: \d\d? | {_YEAR} )  # 2024/1, 2019/20, 2019/2020
    | (?: [1-9] | 1[0-2] ) / {_YEAR}   # 1/2024
    | 0\d+ / \d+ | \d+ / 0\d+          # 03/10: no fraction is padded with zeros
    | {_YEAR} _ \d\d? (?: _ \d\d? )?   # 2024_01, which Python reads as 202401
"""


def exact_number(cell: Any) -> tuple[int | float | Fraction, float]:
    """Return a cell's exact value, NaN if it is missing, and its roundoff.

    Raises:
        FitError: With the end of a sentence, which the caller begins with the cell and its place.
    """
    if isinstance(cell, _DATES):
        raise FitError(f", a date or duration.{DATE_ADVICE}")
    if isinstance(cell, int | np.integer | np.bool_):
        return int(cell), 0.0
    if cell is None or type(cell).__name__ == "NAType":
        return math.nan, 0.0
    if isinstance(cell, float | np.floating):
        if not -math.inf < cell < math.inf:
            return float(cell), 0.0
        if isinstance(cell, float):
            return float(cell), ROUNDOFF
        return Fraction(*cell.as_integer_ratio()), float(np.finfo(type(cell)).eps) / 2
    if isinstance(cell, str) and ("/" in cell or "_" in cell) and re.fullmatch(_LIKE_A_DATE, "".join(cell.split())):
        raise FitError(
            ", which looks like a date. Turn dates into numbers in the unit you want, and write a fraction "
            "of this form as a fractions.Fraction."
        )
    try:
        if isinstance(cell, str):
            cell = _parsed(cell)
        if not isinstance(cell, Decimal):
            return Fraction(int(cell.numerator), int(cell.denominator)), 0.0
    except (AttributeError, InvalidOperation, ValueError, ZeroDivisionError):
        raise FitError(", which is not a real number.") from None
    return _from_decimal(cell)


def short_decimals(cells: list[Any]) -> Decimals | None:
    """Read a whole column of text or `Decimal`s at once, if each is a short number such as -12.5, or return None.

    Each cell is the only short decimal with its nearest float. So any short decimal with that float is the cell.
    """
    if not set(map(type, cells)) <= {str, Decimal}:
        return None
    texts = list(map(str, cells))
    if max(map(len, texts)) > _FLOAT_DIGITS or not re.fullmatch("[-+.0-9]*", "".join(texts)):
        return None
    try:
        floats = np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return None
    for decimals in range(_FLOAT_DIGITS):
        scale = float(10**decimals)
        digits = np.rint(floats * scale)
        if (digits / scale == floats).all() and np.abs(digits).max() < 10**_FLOAT_DIGITS:
            return Decimals(digits.astype(np.int64), np.full(len(digits), -decimals))
    return None


def _parsed(text: str) -> Fraction | Decimal:
    """Read a fraction or a decimal number."""
    top, slash, bottom = text.replace("−", "-").partition("/")
    return Fraction(int(top), int(bottom)) if slash else Decimal(top, _STRICT)


def _from_decimal(cell: Decimal) -> tuple[float | Fraction, float]:
    """Return a decimal's value and roundoff. One with a fraction and many digits is probably a printed float."""
    _, digits, exponent = cell.as_tuple()
    if isinstance(exponent, str):  # it is not finite
        return (float(cell) if cell.is_infinite() else math.nan), 0.0
    if len(digits) > MAX_DIGITS or min(abs(exponent), abs(cell.adjusted())) > MAX_EXPONENT:
        raise FitError(f", past the limit of {MAX_DIGITS:,} digits and an exponent of ±{MAX_EXPONENT:,}.")
    number = Fraction(cell)
    is_rounded = number.denominator > 1 and any(digits[ROUNDED_DIGITS - 1 :])
    return number, ROUNDOFF if is_rounded else 0.0
