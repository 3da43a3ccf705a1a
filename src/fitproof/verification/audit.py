"""Run someone's fitting function on a data set, and count the digits that it gets right."""

import inspect
import math
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from fitproof.model import Model
from fitproof.model.errors import listed
from fitproof.verification.audit_data import DataSet
from fitproof.verification.exact import rational

MAX_DIGITS = 16.0
WEAK = 10.0  # fewer digits than this call for a word of explanation

_CAUSES = {
    "collinear": "the terms are nearly dependent, as they are whenever data lies far from zero compared with its "
    "spread. Raw sums and the normal equations square that ill-conditioning, and a rank cut-off drops a term. "
    "Centre and scale the data first",
    "scale": "the numbers are very large or very small, so products leave the range of floats, or a rank cut-off "
    "drops a term. Scale each column first",
    "residual": "the residuals dwarf the fitted values, so the sums cancel. Only wider arithmetic avoids that",
    "rows": "there are many rows, so rounding errors pile up. Sum in pairs, as np.sum does, or with math.fsum",
    "own": "other rows with as few digits may show what makes it hard",
}


@dataclass(frozen=True)
class Row:
    """The result on one data set.

    Attributes:
        name: The kind of data.
        digits: −log₁₀ of the worst relative error of any parameter, from 0 to 16.
        about: What the data is like.
        reason: Why the score is 0, if the function raised or returned something unusable.
        returned: The function's parameters.
        correct: The exact parameters, rounded.
        data: The columns that the function was given.
    """

    name: str
    digits: float
    about: str
    reason: str | None
    returned: tuple[float, ...] | None = field(repr=False)
    correct: tuple[float, ...] = field(repr=False)
    data: Mapping[str, Any] = field(repr=False, compare=False)
    trait: str = field(repr=False)


@dataclass(frozen=True)
class Report:
    """The outcome of `audit`: one row for each data set, from easy to hard."""

    model: Model
    rows: tuple[Row, ...]

    @property
    def worst(self) -> float:
        """The fewest correct digits on any row."""
        return min(row.digits for row in self.rows)

    @property
    def summary(self) -> str:
        """What the weak rows have in common."""
        weak = [row for row in self.rows if row.digits < WEAK]
        easy = [row for row in self.rows if row.trait == "easy"]
        if not weak:
            return f"No row is weak: each keeps at least {floored(self.worst)} digits."
        if all(row.reason for row in self.rows):
            order = f"It is called with {listed(self.model.variables)}, and must return {listed(self.model.params)}."
            return f"The function gave no usable answer on any row. {order}"
        if all(row.digits < 3 for row in easy):
            if all(row.returned and np.allclose(row.returned[::-1], row.correct, rtol=1e-3, atol=0) for row in easy):
                return f"The parameters come back in reverse. Return them in the order {', '.join(self.model.params)}."
            return "Even easy data goes wrong, so check the formula, the weights and the order of the parameters."
        if all(row.digits < WEAK for row in easy):
            return (
                "Even easy data loses digits. That points to float32, a rounded result, an iteration that stops early, "
                "or terms that are nearly dependent on any data, as high powers are."
            )
        groups = {trait: [row.name for row in weak if row.trait == trait] for trait in _CAUSES}
        sentences = [f"Weak on {listed(names)}: {_CAUSES[trait]}." for trait, names in groups.items() if names]
        return "\n".join(sentences) or f"Weak on {listed(row.name for row in weak)}, though such data is easy."

    def as_dict(self) -> dict[str, Any]:
        """Return plain data for JSON."""
        rows = [{key: getattr(row, key) for key in ("name", "digits", "about", "reason")} for row in self.rows]
        about = {"model": self.model.equation, "roles": self.model.roles()}
        return about | {"rows": rows, "worst": self.worst, "summary": self.summary}

    def __str__(self) -> str:
        width = max(len(row.name) for row in self.rows)
        lines = [f"Model: {self.model}", "", f"{'data':{width}}  digits"]
        for row in self.rows:
            lines.append(f"{row.name:{width}}  {floored(row.digits):>6}  {row.reason or row.about}")
        return "\n".join([*lines, "", *(textwrap.fill(line, 100) for line in self.summary.splitlines())])

    __repr__ = __str__  # which a failed assertion and a notebook then show


def floored(digits: float) -> str:
    """Write a count of digits, rounded down so that it never shows a gate as met when it is not."""
    return f"{math.floor(10 * digits) / 10:.1f}"


def digits(returned: Sequence[Any], correct: Sequence[Any]) -> float:
    """Count correct digits. The error of a parameter that is exactly 0 is taken relative to the largest one."""
    exact = list(map(Fraction, correct))
    largest = max(map(abs, exact)) or 1
    error = max(abs(Fraction(a) - b) / (abs(b) or largest) for a, b in zip(returned, exact, strict=True))
    return 0.0 if error >= 1 else min(MAX_DIGITS, -math.log10(max(error, Fraction(1, 10**17))))


def score(
    function: Callable[..., Any], data: DataSet, constants: Mapping[str, float], correct: Mapping[str, Fraction]
) -> Row:
    """Call the function on copies of the columns. Whatever goes wrong in it stays in this row."""
    returned, reason = None, None
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            result = function(*(column.copy() for column in data.columns.values()), **_accepted(function, constants))
            returned = _parameters(result, list(correct))
    except _Unusable as fault:
        reason = str(fault)
    except (Exception, SystemExit) as error:
        reason = f"raised {type(error).__name__}: {error}".rstrip(": ")
    if reason:
        reason = " ".join("".join(c if c.isprintable() else " " for c in reason[:200]).split())
    count = digits(returned, list(correct.values())) if returned else 0.0
    floats = tuple(map(_float, returned)) if returned else None
    rounded = tuple(map(_float, correct.values()))
    return Row(data.name, count, data.about, reason, floats, rounded, data.columns, data.trait)


class _Unusable(Exception):
    """The function returned something that is no list of parameters."""


def _accepted(function: Callable[..., Any], constants: Mapping[str, float]) -> dict[str, float]:
    """Return the constants for which the function has an argument of that name; all, if it takes any keyword."""
    with suppress(TypeError, ValueError):  # a builtin may have no signature
        arguments = inspect.signature(function).parameters
        any_keyword = any(argument.kind is argument.VAR_KEYWORD for argument in arguments.values())
        return {name: value for name, value in constants.items() if any_keyword or name in arguments}
    return {}


def _parameters(result: Any, names: list[str]) -> list[Fraction]:
    wanted = f"{len(names)} number{'s' * (len(names) > 1)} ({', '.join(names)})"
    if isinstance(result, np.ndarray) and result.ndim > 1:
        raise _Unusable(f"returned an array of shape {result.shape}, not {wanted}")
    if isinstance(result, Mapping):
        if missing := [name for name in names if name not in result]:
            raise _Unusable(f"returned a dict without {listed(missing)}")
        result = [result[name] for name in names]
    ordered = isinstance(result := _unwrapped(result), Iterable) and not isinstance(result, str | bytes | Set)
    values = list(map(_unwrapped, islice(result, len(names) + 1))) if ordered else [result]
    for value in values:
        if not isinstance(value, Real | Decimal):
            inside = "" if value is result else f" inside a {type(result).__name__}"
            raise _Unusable(f"returned {'None' if value is None else type(value).__name__}{inside}, not {wanted}")
    if len(values) != len(names):
        raise _Unusable(f"returned too {'many' if len(values) > len(names) else 'few'} values, not {wanted}")
    for name, value in zip(names, values, strict=True):
        if value != value or abs(value) == math.inf:
            raise _Unusable(f"returned {'NaN' if value != value else 'infinity'} for {name}")
    return list(map(rational, values))


def _unwrapped(value: Any) -> Any:
    return value[()] if isinstance(value, np.ndarray) and not value.ndim else value


def _float(value: Fraction) -> float:
    with suppress(OverflowError):
        return float(value)
    return math.inf if value > 0 else -math.inf
