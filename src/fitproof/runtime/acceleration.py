"""When to load the Numba kernels, and the threads that they run on."""

import os
from _thread import allocate_lock  # `threading.Lock` itself, without the wait for the rest of that module
from collections.abc import Callable, Sequence
from importlib import import_module
from itertools import pairwise
from types import ModuleType
from typing import TYPE_CHECKING, Literal, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_A_THREAD = 500_000  # products


class Wait:
    """A wait that pays once the work that it would have saved, over all calls so far, takes as long.

    So a process never spends more than twice what it would have with foresight.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds_left = seconds

    def pays(self, saving: float) -> bool:
        """Count the seconds that one more call would save, and tell whether to wait now."""
        self._seconds_left -= saving
        return self._seconds_left <= 0


_loading = Wait(0.35)  # for Numba, and for kernels from its cache
_kernels: ModuleType | Literal[False] | None = None  # None until first wanted; False if missing or switched off
_pool: "ThreadPoolExecutor | None" = None
_lock = allocate_lock()


def kernels(saving: float = 0) -> ModuleType | None:
    """Return the compiled kernels if they are loaded, or have become worth it with a job that they save seconds on."""
    global _kernels
    if _kernels is None and _loading.pays(saving):
        with _lock:
            _kernels = _load_kernels()
    return _kernels or None


def _load_kernels() -> ModuleType | Literal[False]:
    """Import the kernels, unless FITPROOF_FAST forbids that or Numba is missing."""
    if os.environ.get("FITPROOF_FAST") == "0":
        return False
    try:
        return import_module(".fast", __package__)
    except ImportError:
        return False


def threads() -> int:
    """The number of threads to work on: FITPROOF_THREADS, or else every core that this process may use."""
    setting = os.environ.get("FITPROOF_THREADS", "")
    if setting.isdecimal():
        return max(1, int(setting))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
    count = min(threads(), len(items)) if len(items) > 1 else 1
    if count == 1:
        return list(map(function, items))
    pool = _thread_pool()
    results: dict[int, Result] = {}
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
        helpers = [pool.submit(work) for _ in range(count - 1)]
    except RuntimeError:  # the interpreter is shutting down, and starts no more work
        helpers = []
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in range(len(items))]


def _thread_pool() -> "ThreadPoolExecutor":
    """Return the process's pool, which is started on first use."""
    global _pool
    with _lock:
        if _pool is None:
            from concurrent.futures import ThreadPoolExecutor

            _pool = ThreadPoolExecutor(os.cpu_count(), "fitproof")
        return _pool


def _forget_threads() -> None:
    """A forked child has none of its parent's threads, and the lock may have been held by one."""
    global _pool, _lock
    _pool = None
    _lock = allocate_lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
