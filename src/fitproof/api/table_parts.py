"""Gather a table's chunks, and cut them into parts of a size that suits a solver, each within one group."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from fitproof.api.group_sums import SmallGroups
from fitproof.tables import Chunk, Table

_MOST_ROWS = 150_000  # in one call of a solver; a much larger one would stop to load Numba
_GATHERED = 1_000_000  # values that wait to be sorted into groups, so that each costs few calls; a tenth with no groups
_FEW_ROWS = 128  # of a group among those, which Python's integers sum sooner than a call of the solver does
_SMALL_BATCH = 2**14  # rows of small groups that are summed at once

ReadingProgress: TypeAlias = Callable[[int, float | None], None]  # told the rows so far, and their share if it is known


class GroupPart(NamedTuple):
    """Some rows that all lie in one group, with that group's number."""

    group: int
    rows: Chunk


def parts(table: Table, small: SmallGroups | None, progress: ReadingProgress) -> Iterator[GroupPart]:
    """Yield the table in parts that each lie in one group."""
    # Joined to long numbers, short ones would be as slow, so the two wait apart.
    with_short_numbers: list[Chunk] = []
    with_long_numbers: list[Chunk] = []
    for chunk in table:
        has_long_numbers = any(column.digits.dtype == object for column in chunk.columns.values())
        waiting = with_long_numbers if has_long_numbers else with_short_numbers
        waiting.append(chunk)
        value_count = sum(map(len, waiting)) * len(chunk.columns)
        if value_count >= (_GATHERED if table.groups else _GATHERED // 10):
            yield from _drain_by_group(waiting, small)
        progress(table.rows, table.progress())
    yield from _drain_by_group(with_short_numbers, small)
    yield from _drain_by_group(with_long_numbers, small)


def _drain_by_group(waiting: list[Chunk], small: SmallGroups | None) -> Iterator[GroupPart]:
    """Empty the list, and yield its rows group by group, but for those that go to the small groups."""
    if not waiting:
        return
    rows = Chunk.join(waiting)
    waiting.clear()
    narrowest_type = np.min_scalar_type(rows.groups.max())  # NumPy sorts short integers in linear time
    order = np.argsort(rows.groups.astype(narrowest_type), kind="stable")
    if small:
        left = np.bincount(rows.groups)[rows.groups[order]] > _FEW_ROWS
        places = np.flatnonzero(~left)
        for start in range(0, len(places), _SMALL_BATCH):
            batch = places[start : start + _SMALL_BATCH]
            left[batch] = not small.add(rows[order[batch]])
        order = order[left]
        if len(order) == 0:
            return
    is_start = np.diff(rows.groups[order], prepend=-1) != 0
    is_start[::_MOST_ROWS] = True
    for part in np.split(order, np.flatnonzero(is_start)[1:]):
        yield GroupPart(int(rows.groups[part[0]]), rows[part])
