"""Keep Python's garbage collector out of a piece of work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Run a block, or a function, with no automatic collection.

    In a process that holds many objects, one collection takes tenths of a second. That is longer than most
    derivations take, and would use up a time limit.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
