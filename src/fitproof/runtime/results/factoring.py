"""A polynomial in one column, as a product of factors, in which nothing cancels.

Horner's rule loses its digits near a root, and needs a bound for each value to tell where. A product needs none.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .. import acceleration
from ..formulas.double_double import TINY, U
from ..formulas.products import product_at

HIGHEST_DEGREE = 8  # each degree adds less than 7 roundings, and 14 digits allow 63
_BLOCK = 2**15
_SECONDS_PER_FACTOR = 4e-10  # that the kernel saves at each point
_LARGEST = 1e290  # a partial product below this cannot overflow
_UNDERFLOW = 2.0**-960  # a value is right if its partial products were all above this


class _RootFactor(NamedTuple):
    """x − root for a real root, and (x − root)² + lift for a pair of complex ones. The root is `high + low`."""

    high: float
    low: float
    lift: Fraction | None


class _Seen(NamedTuple):
    """The least and the greatest of some points, and the smallest size of a value there. NaN if a point is NaN."""

    least: float
    most: float
    smallest: float


class FactoredPolynomial:
    """A polynomial, given from its highest power down, whose roots are found about a centre near its points.

    Raises:
        ArithmeticError, ValueError: Something is beyond float64.
    """

    def __init__(self, coefficients: list[Fraction], centre: float) -> None:
        self._centre = centre
        self._leading = float(coefficients[0])
        if abs(self._leading) < 2.0**-900:
            raise ArithmeticError("The leading coefficient would underflow.")
        monic = _shifted([coefficient / coefficients[0] for coefficient in coefficients], Fraction(centre))
        with np.errstate(all="raise"):
            factors = _factors(monic, Fraction(centre))
        self._mismatches = _mismatches(monic, factors, Fraction(centre))
        self._factors = np.array([(high, low, float(lift or 0)) for high, low, lift in factors])

    def fill(self, x: np.ndarray, result: np.ndarray) -> np.ndarray | None:
        """Write the value at each of some floats or integers. Return the rows left in doubt, or None for all."""
        least, most, smallest = self._multiply(x, result)
        is_exact = x.dtype.kind == "f" or max(-least, most) < 2**53
        if not (is_exact and math.isfinite(most - least)):
            return None
        trusted = self._least_trusted(least, most)
        if smallest > trusted:
            return np.arange(0)
        return np.flatnonzero(~(np.abs(result) > trusted))

    def _multiply(self, x: np.ndarray, result: np.ndarray) -> _Seen:
        """Multiply the factors, by the kernel if there are many points and it is worth loading."""
        if len(x) <= _BLOCK:
            return self._multiply_block(x, result)
        kernels = acceleration.kernels(_SECONDS_PER_FACTOR * len(x) * (len(self._factors) + 1))

        def multiply(rows: slice) -> _Seen:
            if not kernels:
                return self._multiply_block(x[rows], result[rows])
            points = np.ascontiguousarray(x[rows], float)
            return _Seen(*kernels.fill_product(points, self._factors, self._leading, result[rows]))

        if kernels and x.dtype == float and x.flags.c_contiguous:  # which the kernel reads where it lies
            parts = acceleration.run(multiply, [slice(*share) for share in acceleration.shares(len(x), 1)])
        else:
            parts = list(map(multiply, _even_blocks(len(x))))
        leasts, mosts, smallests = np.transpose(parts)
        return _Seen(float(leasts.min()), float(mosts.max()), float(smallests.min()))

    def _multiply_block(self, x: np.ndarray, result: np.ndarray) -> _Seen:
        """Multiply the factors in NumPy, at so few points that they stay in the cache."""
        x = np.ascontiguousarray(x, float)
        with np.errstate(all="ignore"):
            product = product_at(x, self._factors)
            np.multiply(product, self._leading, out=result)
        sizes = np.abs(result, out=product)
        return _Seen(x.item(x.argmin()), x.item(x.argmax()), sizes.item(sizes.argmin()))  # quicker than min and max

    def _least_trusted(self, least: float, most: float) -> float:
        """Return the size above which a value has its 14 digits, for any x in this range."""
        reach = max(most - self._centre, self._centre - least) * (1 + 4 * U)
        mismatch = 0.0
        for difference in self._mismatches:
            mismatch = mismatch * reach + difference
        growth = max(1.0, abs(self._leading))  # the most by which any of the factors multiply a value
        for high, low, lift in self._factors.tolist():
            distance = max(most - high, high - least) + abs(low)
            growth *= max(1.0, distance * distance + lift if lift else distance)
        if not growth < _LARGEST:
            return math.inf
        return 2 * abs(self._leading) * mismatch / U + _UNDERFLOW * growth


def _even_blocks(points: int) -> list[slice]:
    """Cut points into blocks of about one length, so that none is too short for the kernel."""
    count = math.ceil(points / _BLOCK)
    return [slice(points * k // count, points * (k + 1) // count) for k in range(count)]


def _shifted(coefficients: list[Fraction], centre: Fraction) -> list[Fraction]:
    """Rewrite a polynomial in powers of x − centre, by synthetic division."""
    shifted = list(coefficients)
    for end in range(len(shifted), 1, -1):
        for k in range(1, end):
            shifted[k] += shifted[k - 1] * centre
    return shifted


def _factors(monic: list[Fraction], centre: Fraction) -> list[_RootFactor]:
    """Find the roots in floats, and double their digits by a step of Newton's method. They need not be right."""
    if len(monic) == 2:
        return [_factor(centre - monic[1], None)]
    rounded = list(map(float, monic))
    factors = []
    for root in map(complex, np.roots(rounded)):
        if root.imag < 0:
            continue
        real, imaginary = Fraction(root.real), Fraction(root.imag)
        value_real, value_imaginary, slope = Fraction(1), Fraction(0), 0j
        for coefficient in monic[1:]:
            slope = slope * root + complex(value_real, value_imaginary)
            value_real, value_imaginary = (
                value_real * real - value_imaginary * imaginary + coefficient,
                value_real * imaginary + value_imaginary * real,
            )
        step = complex(value_real, value_imaginary) / slope
        lift = (imaginary - Fraction(step.imag)) ** 2 if imaginary else None
        factors.append(_factor(centre + real - Fraction(step.real), lift))
    return factors


def _factor(root: Fraction, lift: Fraction | None) -> _RootFactor:
    high = float(root)
    if lift is not None and lift < 2.0**-900:
        raise ArithmeticError("The lift would underflow.")
    return _RootFactor(high, float(root - Fraction(high)), lift)


def _mismatches(monic: list[Fraction], factors: list[_RootFactor], centre: Fraction) -> list[float]:
    """Bound how far each coefficient of the factors' exact product lies from the polynomial's, about the centre."""
    product = np.array([1], object)
    for high, low, lift in factors:
        root = Fraction(high) + Fraction(low) - centre
        product = np.convolve(
            product, np.array([1, -root] if lift is None else [1, -2 * root, root * root + lift], object)
        )
    return [abs(float(ours - theirs)) + TINY for ours, theirs in zip(product, monic, strict=True)]
