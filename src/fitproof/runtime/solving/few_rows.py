"""A short cut for so few rows that each step in Python counts: plain floats and integers go straight to their sums."""

import math
from collections.abc import Sequence
from math import floor
from operator import mul
from typing import Any

import numpy as np

from ..inputs.cells import ROUNDOFF
from ..inputs.reading import FLOAT, INTEGER, Column
from ..sums.ranges import Reduced
from ..sums.totals import ProductPlan, Totals
from .problem import ModelTables

_MOST_ROWS = 24  # which Python sums sooner than the columns are read and a kernel is called
_MOST_SUMS = 15
_PLAIN_TYPES = ({float}, {int})


def reduce_few_rows(tables: ModelTables, columns: Sequence[Column]) -> tuple[Reduced, tuple[float, ...]] | None:
    """Return the sums and each column's roundoff, or None if the columns are long or need any more care."""
    if not tables.sums_as_given or len(tables.monomials) > _MOST_SUMS:
        return None
    lists: list[list[Any]] = []  # each holds only floats, or only integers
    roundoffs: tuple[float, ...] = ()
    for column in columns:
        if type(column) is np.ndarray:
            if column.ndim != 1 or len(column) > _MOST_ROWS or column.dtype not in (FLOAT, INTEGER):
                return None
            column = column.tolist()
        elif type(column) is not list or len(column) > _MOST_ROWS or set(map(type, column)) not in _PLAIN_TYPES:
            return None
        if not column or (lists and len(column) != len(lists[0])):
            return None
        lists.append(column)
        roundoffs += (ROUNDOFF if type(column[0]) is float else 0.0,)
    extremes = []
    try:
        for place in tables.input_places:
            in_order = sorted(lists[place])
            extremes.append((float(in_order[0]), float(in_order[-1])))
        return Reduced(_sums(tables.plan, lists), extremes), roundoffs
    except (OverflowError, ValueError):
        return None


def _sums(plan: ProductPlan, columns: list[list[Any]]) -> Totals:
    """Scale all columns to integers by one power of 2, and sum them.

    Raises OverflowError or ValueError if a value is not finite, or if they span more than a float can.
    """
    smallest, negative = 2.0**52, -(2.0**52)  # from here up, floats are whole
    for column in columns:
        if type(column[0]) is float:
            for value in column:  # this loop is quicker than `min`
                if value < smallest and value > negative and value:
                    smallest = abs(value)
                    negative = -smallest
    bits = 53 - math.frexp(smallest)[1]
    scale = 2.0**bits
    nodes: list[list[int]] = [[]]  # nothing is multiplied by node 0
    for column in columns:
        if type(column[0]) is float:
            nodes.append([floor(value * scale) for value in column])
        else:
            nodes.append([value << bits for value in column] if bits else column)
    for left, right in plan.products:
        nodes.append(list(map(mul, nodes[left], nodes[right])))
    scale_bits = bits * plan.degree
    sums = [len(columns[0]) << scale_bits]
    for left, right, missing in plan.pairs_and_missing_degrees:
        total = sum(map(mul, nodes[left], nodes[right])) if right else sum(nodes[left])
        sums.append(total << bits * missing if missing else total)
    return Totals(sums, 1 << scale_bits)
