"""The kernel that sums ranges of rows on balls, and replays the solving program on the sums.

Each of eight lanes takes a *run* of consecutive fits that all hold some rows, the core. The run is anchored at one of
those. Each fit is the sum of a part that reaches back from the core, and of the core with a part that reaches on.
Nothing is subtracted, so a row outside a range never touches it. Where ranges do not overlap, a run is one fit.

The program's inputs are the sums, then the anchors.
"""

import numpy as np

from .balls import add
from .compiler import address_of, inner, kernel, pasted
from .lanes import (
    BYTES,
    WIDTH,
    from_integers,
    gather,
    largest,
    load,
    load_integers,
    load_word,
    store,
    store_word,
    to_integers,
)
from .nodes import ANCHORS, BALLS, NODE, ROWS, add_products, add_running, fill, load_balls, set_anchors, start_ones
from .replay import LANES, PART, put, register_at, run, write_results

# The rows of the kernel's table of lanes, each of which takes `PART` bytes.
_FIRST, _LATER_FITS, _CORE, _CORE_ROWS, _BACK, _BACK_ROWS, _ON, _ON_ROWS, _BACK_AT, _ON_AT, _WAITING = range(11)
TABLE_SHAPE = _WAITING + 1, LANES


def memory_needed(nodes: int, sums: int, reach: int) -> int:
    """Return the bytes for the nodes, two spare rows of sums, and two tables of running sums."""
    return nodes * NODE + 2 * (reach + 2) * sums * BALLS


@pasted
def _choose_runs(
    lanes: np.ndarray, starts: np.ndarray, ends: np.ndarray, fits: np.ndarray, place: int, reach: int
) -> int:
    """Give each lane a run, from this place among the fits on, and return the next. Spare lanes repeat the last fit."""
    for lane in range(WIDTH):
        first = last = min(place, len(fits) - 1)
        start, end = _of_fit(starts, fits, first), _of_fit(ends, fits, first)
        core = start
        if reach:
            latest_start, latest_end = min(end - 1, start + reach), end + reach
            limit = min(first + reach, len(fits) - 1)
            while (
                last < limit
                and _of_fit(starts, fits, last + 1) <= latest_start
                and _of_fit(ends, fits, last + 1) <= latest_end
            ):
                last += 1
            core, on_rows = _of_fit(starts, fits, last), _of_fit(ends, fits, last) - end
            lanes[_BACK, lane], lanes[_BACK_ROWS, lane] = max(start, core - 1), core - start
            lanes[_ON, lane], lanes[_ON_ROWS, lane] = end if on_rows else core, on_rows
        lanes[_FIRST, lane], lanes[_LATER_FITS, lane] = first, last - first
        lanes[_CORE, lane], lanes[_CORE_ROWS, lane] = core, end - core
        place = last + 1
    return place


@pasted
def _choose_single_fits(lanes: np.ndarray, starts: np.ndarray, ends: np.ndarray, fits: np.ndarray, place: int) -> int:
    """The same for eight fits that are each a run. Lanes that are stored together are quicker to load again."""
    table = address_of(lanes)
    offsets = load_integers(address_of(fits) + 8 * place) * 8.0
    firsts, lasts = gather(offsets, address_of(starts)), gather(offsets, address_of(ends))
    store(table + _CORE * PART, firsts)
    store(table + _CORE_ROWS * PART, to_integers(from_integers(lasts, -1) - from_integers(firsts, -1)))
    store(table + _LATER_FITS * PART, 0.0)
    return place + WIDTH


@inner
def _of_fit(array: np.ndarray, fits: np.ndarray, place: int) -> int:
    """Return an entry for the fit at some place. Unsigned indices spare the tests for negative ones."""
    return array[np.uint64(fits[np.uint64(place)])]


@inner
def _row_of(table: int, rows: int, size: int, spare: int) -> int:
    """Return the address of a row of sums that holds, in each lane, the row of a table whose number is at `rows`."""
    first = load_word(rows)
    alike = True
    for lane in range(8, BYTES, 8):
        alike &= load_word(rows + lane) == first
    if alike:
        return table + first * size
    for at in range(0, size, 8):
        store_word(spare + at, load_word(table + load_word(rows + at % BYTES) * size + at))
    return spare


@kernel(
    "void(int64[:, ::1], boolean[::1], int64[:, ::1], int64[:, ::1], boolean[::1], int64[::1], int64[::1], int64[::1], "
    "int64, uint8[::1], int64[:, ::1], int64, float64[:, :, ::1], int64[::1], int64[::1], float64[:, :], uint8[::1], "
    "boolean[::1], int64[:, ::1], float64[:, ::1])",
    allocates=False,
)
def in_balls(
    columns: np.ndarray, shifted: np.ndarray, products: np.ndarray, pairs: np.ndarray, varying: np.ndarray,
    starts: np.ndarray, ends: np.ndarray, fits: np.ndarray, reach: int, memory: np.ndarray,
    code: np.ndarray, steady_steps: int, registers: np.ndarray, results: np.ndarray,
    roundings: np.ndarray, values: np.ndarray, status: np.ndarray,
    every: np.ndarray, lanes: np.ndarray, found: np.ndarray,
) -> None:  # fmt: skip
    """Solve fits, in runs that reach at most so many rows from their core. The memory is aligned, and all 0.

    A node that is not `varying` is the same for all fits. It and its sums are computed only once, as are the program's
    first `steady_steps`. `every` is true for each node, and `lanes` and `found` are room to work in.
    """
    width, size = len(columns), len(pairs) * BALLS
    nodes, table = address_of(memory), address_of(lanes)
    spare = nodes + len(varying) * NODE
    backward = spare + 2 * size
    forward = backward + (reach + 1) * size
    start_ones(nodes)
    waiting = lanes[_WAITING]  # the fits whose sums are in the registers
    place = filled = first_step = int(np.int64(0))  # with a literal 0, Numba would compile what it is passed to twice
    while place < len(fits):
        stale = varying if place else every
        are_single = reach == 0 and place + WIDTH <= len(fits)
        if are_single:
            store(address_of(waiting) + 8 * filled, load(address_of(fits) + 8 * place))
            place = _choose_single_fits(lanes, starts, ends, fits, place)
        else:
            place = _choose_runs(lanes, starts, ends, fits, place, reach)
        cores, core_rows = load_integers(table + _CORE * PART), load_integers(table + _CORE_ROWS * PART)
        for c in range(width):
            if shifted[c] and stale[c + 1]:
                set_anchors(nodes + (c + 1) * NODE, columns, c, cores, core_rows)
        for part in range(_CORE, _ON + 1 if reach else _CORE + 1, 2):
            firsts, lengths = load_integers(table + part * PART), load_integers(table + (part + 1) * PART)
            longest = int(largest(lengths))
            kept = stale if longest <= ROWS else every  # only one block of a node is kept
            for first in range(0, longest, ROWS):
                rows = min(ROWS, longest - first)
                fill(nodes, columns, products, kept, firsts, lengths, -1 if part == _BACK else 1, first, rows)
                if part == _CORE:
                    add_products(nodes, pairs, stale, rows, forward, first == 0)
                else:
                    add_running(nodes, pairs, rows, (backward if part == _BACK else forward) + first * size)

        turns = int(largest(load_integers(table + _LATER_FITS * PART))) + 1
        for turn in range(turns):
            for lane in range(0 if are_single else WIDTH):
                mine = lanes[_FIRST, lane] + min(turn, lanes[_LATER_FITS, lane])
                waiting[np.uint64(filled + lane)] = fits[np.uint64(mine)]
                if reach:
                    lanes[_BACK_AT, lane] = lanes[_CORE, lane] - _of_fit(starts, fits, mine)
                    lanes[_ON_AT, lane] = _of_fit(ends, fits, mine) - lanes[_CORE, lane] - lanes[_CORE_ROWS, lane]
            counts = core_rows
            if reach:
                back = _row_of(backward, table + _BACK_AT * PART, size, spare)
                on = _row_of(forward, table + _ON_AT * PART, size, spare + size)
                for k in range(len(pairs)):
                    total = add(load_balls(back + k * BALLS), load_balls(on + k * BALLS))
                    put(register_at(registers, k + 1) + 8 * filled, total)
                counts = counts + load_integers(table + _BACK_AT * PART) + load_integers(table + _ON_AT * PART)
            else:
                for k in range(len(pairs)):
                    put(register_at(registers, k + 1) + 8 * filled, load_balls(forward + k * BALLS))
            store(register_at(registers, 0) + 8 * filled, counts)
            for c in range(width):
                anchors = load_balls(nodes + (c + 1) * NODE + ANCHORS)
                put(register_at(registers, len(pairs) + 1 + c) + 8 * filled, anchors)
            filled += WIDTH
            if filled == LANES or (place == len(fits) and turn == turns - 1):
                run(code, first_step, registers, filled)
                write_results(registers, results, roundings, waiting[:filled], found, values, status)
                filled, first_step = 0, steady_steps
