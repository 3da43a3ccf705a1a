"""Gather scattered rows of a column. Outside the cache, this plain loop is nearly three times as quick as `take`."""

import numpy as np

from .compiler import kernel


def gather_rows(column: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the values in these rows, all of which must exist, of a flat column of float64 or int64."""
    found = np.empty(len(rows), np.int64)
    _gather(column.view(np.int64), np.ascontiguousarray(rows, np.int64), found)
    return found.view(column.dtype)


@kernel("void(Array(int64, 1, 'A', readonly=True, aligned=False), int64[::1], int64[::1])", allocates=False)
def _gather(column: np.ndarray, rows: np.ndarray, found: np.ndarray) -> None:
    for place in range(len(rows)):
        found[place] = column[np.uint64(rows[place])]
