"""When to load the Numba kernels, and the threads that they run on."""

import os
import threading
from collections.abc import Callable, Sequence
from importlib import import_module
from itertools import pairwise
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

WORTH_LOADING = 200_000  # rows in one call; a smaller call would spend longer waiting for Numba than working
_WORTH_A_THREAD = 500_000  # products

_kernels: Any = None  # the `fast` package once loaded; False if it cannot be, or is switched off
_pool: Any = None
_lock = threading.Lock()


def kernels(rows: int = 0) -> Any:
    """Return the compiled kernels if they are loaded or a job of this size is worth loading them for."""
    global _kernels
    if _kernels is None and rows >= WORTH_LOADING:
        with _lock:
            try:
                _kernels = os.environ.get("FITPROOF_FAST") != "0" and import_module(".fast", __package__)
            except ImportError:
                _kernels = False
    return _kernels


def threads() -> int:
    """The number of threads to work on: FITPROOF_THREADS, or else every core that this process may use."""
    if (setting := os.environ.get("FITPROOF_THREADS", "")).isdecimal():
        return max(1, int(setting))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def shares(rows: int, products: int) -> list[tuple[int, int]]:
    """Divide rows into one range for each thread that they can keep busy."""
    if rows * products < 2 * _WORTH_A_THREAD:
        return [(0, rows)]
    count = min(threads(), rows * products // _WORTH_A_THREAD)
    lead = _WORTH_A_THREAD // products  # the caller's thread is at work while the others wake
    cuts = [0, *(lead + (rows - lead) * k // count for k in range(1, count + 1))]
    return list(pairwise(cuts))


def run(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Map over the items on all threads, this one included. Of several errors, the earliest item's is raised."""
    global _pool
    if len(items) <= 1 or (count := min(threads(), len(items))) == 1:
        return list(map(function, items))
    with _lock:
        _pool = _pool or import_module("concurrent.futures").ThreadPoolExecutor(os.cpu_count(), "fitproof")
    results: list[Any] = [None] * len(items)
    errors: dict[int, BaseException] = {}
    queue = iter(range(len(items)))

    def work() -> None:
        for place in queue:
            try:
                results[place] = function(items[place])
            except BaseException as error:
                errors[place] = error
            if errors:
                break

    try:
        helpers = [_pool.submit(work) for _ in range(count - 1)]
    except RuntimeError:  # the interpreter is shutting down, and starts no more work
        helpers = []
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    if errors:
        raise errors[min(errors)]
    return results


def _forget_threads() -> None:
    global _pool, _lock
    _pool, _lock = None, threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
