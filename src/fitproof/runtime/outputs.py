"""Outputs and their standard errors by the delta method, from their rounded rational parts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .problem import Tables
from .ratio import Ratio, nearest, root


def wide(ratio: Ratio, is_square: bool = False) -> Any:
    """Round a ratio, or its root, to 53 bits, in a longer type if it is beyond float64's range; NaN if beyond that too.

    A radius of 1e-170 is the root of 1e-340, which must not become 0 on the way.
    """
    top, bottom, rounding = ratio.top, ratio.bottom, root if is_square else nearest
    if not (top and bottom) or in_range(rounding(top, bottom)):
        return rounding(top, bottom)
    half = (top.bit_length() - bottom.bit_length()) // 2
    value = rounding(top << max(0, -2 * half), bottom << max(0, 2 * half))
    exponent = half if is_square else 2 * half
    return np.ldexp(np.longdouble(value), exponent) if abs(exponent) < np.finfo(np.longdouble).maxexp - 64 else np.nan


def in_range(values: Any) -> Any:
    """Tell whether floats that stand for numbers other than 0 have all their bits."""
    return (abs(values) >= 2.0**-1022) & (abs(values) < np.inf)


def finish_outputs(
    tables: Tables, parts: Sequence[Any], deviations: Sequence[Any], shared: Sequence[Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return values and standard errors by name, from `Solution.output_parts` as floats or arrays of floats.

    An output's gradient is a sum of rational vectors, each times an irrational multiplier. Most have one such vector,
    so that all the cancellation in gᵀ·C·g has been done exactly.
    """
    if not (tables.output_values and tables.output_slopes):
        return {}, {}
    errors, remaining = {}, iter(shared)
    with np.errstate(all="ignore"):
        parts = list(map(np.asarray, parts))
        values, multipliers = tables.output_values(*parts), tables.output_slopes(*parts)
        for name, group in tables.outputs.items():
            spread = {i: multipliers[i] * np.asarray(deviations[i]) for i in group}
            largest = np.max(np.abs(list(spread.values())), axis=0)  # scaling by it keeps the squares within float64
            total = sum((value / largest) ** 2 for value in spread.values())
            for i, j in ((i, j) for i in group for j in group if i < j):
                both = np.hypot(deviations[i], deviations[j])
                cross = 2 * next(remaining) * (multipliers[i] * both / largest) * (multipliers[j] * both / largest)
                total = total + np.where(both == 0, 0, cross)
            errors[name] = np.where((largest == 0) | np.isinf(largest), largest, largest * np.sqrt(np.abs(total)))
    return dict(zip(tables.outputs, values, strict=True)), errors
