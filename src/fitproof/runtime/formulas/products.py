"""A product of linear and quadratic factors. NumPy runs this on arrays, and a kernel on its lanes."""

from typing import Any

import numpy as np

# The columns of a table with a row for each factor: x − root for a real root, whose lift is 0, and (x − root)² + lift
# for a pair of complex ones. The root is high + low.
HIGH, LOW, LIFT = range(3)


def product_at(x: Any, factors: np.ndarray) -> Any:
    """Return the product of one or more factors at each x."""
    product = x
    for k in range(len(factors)):
        factor = x - factors[k, HIGH]
        factor -= factors[k, LOW]
        if factors[k, LIFT]:
            factor *= factor
            factor += factors[k, LIFT]
        if k:
            factor *= product
        product = factor
    return product
