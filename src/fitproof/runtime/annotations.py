"""The types with which a generated module annotates its formulas and factors."""

import os
from fractions import Fraction
from typing import Any, Protocol, Self, TypeAlias, TypeVar

import numpy as np


class Ring(Protocol):
    """Anything with + − × and whole powers, among its own kind and with a formula's rational coefficients."""

    def __add__(self, other: Self | int | Fraction, /) -> Self: ...
    def __radd__(self, other: int | Fraction, /) -> Self: ...
    def __sub__(self, other: Self | int | Fraction, /) -> Self: ...
    def __rsub__(self, other: int | Fraction, /) -> Self: ...
    def __mul__(self, other: Self | int | Fraction, /) -> Self: ...
    def __rmul__(self, other: int | Fraction, /) -> Self: ...
    def __pow__(self, exponent: int, /) -> Self: ...
    def __neg__(self) -> Self: ...


# A number that a formula does not round: an integer, a ratio, an array of them, or a stand-in for one.
Exact = TypeVar("Exact", bound=Ring)

Rows: TypeAlias = tuple[tuple[Exact | int | Fraction, ...], ...]

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]] | np.float64  # a value for each row, or one for all

FilePath: TypeAlias = str | os.PathLike[str]
