"""A polynomial at many points, as a product of factors, in one pass."""

import math

import numpy as np

from ..formulas.products import product_at
from .compiler import address_of, inner, kernel
from .lanes import BYTES, below, either, largest, load, nonzero, spread, store, where

_product_at = inner(product_at)


@kernel(
    "UniTuple(float64, 3)"
    "(Array(float64, 1, 'C', readonly=True, aligned=False), float64[:, ::1], float64, float64[::1])",
    allocates=False,
)
def fill_product(x: np.ndarray, factors: np.ndarray, leading: float, result: np.ndarray) -> tuple[float, float, float]:
    """Write the values at 8 points or more. Return the least and the greatest x, and the smallest size of a value."""
    least = smallest = spread(math.inf)
    most, not_finite = spread(-math.inf), spread(0.0)
    for start in range(0, 8 * len(x), BYTES):
        at = min(start, 8 * len(x) - BYTES)  # the last eight points overlap those before
        points = load(address_of(x) + at)
        values = _product_at(points, factors) * leading
        store(address_of(result) + at, values)
        least = where(below(points, least), points, least)
        most = where(below(most, points), points, most)
        smallest = where(below(abs(values), smallest), abs(values), smallest)
        not_finite = either(not_finite, points - points)
    if nonzero(not_finite):
        return math.nan, math.nan, math.nan
    return -largest(-least), largest(most), -largest(-smallest)
