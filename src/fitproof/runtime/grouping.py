"""Sort rows into groups by their keys."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from .errors import FitError
from .inputs import Column, as_array


def group(by: Column, omit: bool) -> tuple[np.ndarray, np.ndarray | None, np.ndarray, int]:
    """Return the sorted keys; the rows in that order, or None if they are so already; each group's bounds; the rows."""
    if hasattr(by, "__array__"):
        keys = np.asarray(as_array(by, "by"))
    else:
        keys = np.fromiter(by, object) if np.iterable(by) and not isinstance(by, str | Mapping | Set) else np.empty(())
    keys = keys[:, 0] if keys.shape[1:] == (1,) else keys
    if keys.ndim != 1:
        raise FitError("by must be one column, with a key for each row.")
    rows = len(keys)
    dropped = np.ma.getmaskarray(by).reshape(-1) if hasattr(by, "recordmask") else None
    labels = None
    if keys.dtype.kind in "OUST":
        labels, keys = _codes(keys.tolist())
    if labels is not None or keys.dtype.kind in "fcmM":
        missing = keys != keys if labels is None else keys < 0
        missing = missing if dropped is None else missing & ~dropped
        if missing.any():
            if not omit:
                raise FitError(
                    "by is missing", int(missing.argmax()), '. Pass nan_policy="omit" to leave such rows out.'
                )
            dropped = missing if dropped is None else missing | dropped

    order = None if dropped is None else np.flatnonzero(~dropped)
    keys = keys if order is None else keys[order]
    if (keys[1:] < keys[:-1]).any():
        keys, ranks = _sorted(keys)
        order = ranks if order is None else order[ranks]
    bounds = np.concatenate([[0], np.flatnonzero(keys[1:] != keys[:-1]) + 1, [len(keys)]])[: len(keys) + 1]
    keys = keys[bounds[:-1]]
    return keys if labels is None else labels[keys], order, bounds, rows


def _codes(keys: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct keys in order, and each row's place among them, or -1 where its key is missing."""
    try:
        places = dict.fromkeys(keys, -1)
        labels = sorted(key for key in places if key is not None and type(key).__name__ != "NAType" and key == key)
    except TypeError:
        raise FitError("The keys in by cannot be sorted. Give keys of one kind, such as numbers or text.") from None
    places.update(zip(labels, range(len(labels)), strict=True))
    plain = set(map(type, labels)) in ({str}, {float}, {bool}, {int}) and np.array(labels).tolist() == labels
    distinct = np.array(labels) if plain else np.fromiter(labels, object, len(labels))
    return distinct, np.fromiter(map(places.__getitem__, keys), np.int64, len(keys))


def _sorted(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the keys in order, and their rows. Sorting both packed in one integer is much quicker than argsort."""
    bits = len(keys).bit_length()
    if keys.dtype.kind != "i" or (int(keys.max()) - (low := int(keys.min()))).bit_length() + bits > 63:
        return keys[order := np.argsort(keys)], order
    packed = keys - np.int64(low)
    packed <<= bits
    packed |= (rows := np.arange(len(keys)))
    packed.sort()
    np.bitwise_and(packed, 2**bits - 1, out=rows)
    packed >>= bits
    packed += low
    return packed.astype(keys.dtype, copy=False), rows
