"""Kernels for grouping rows by their keys."""

from collections.abc import Callable
from itertools import pairwise
from typing import cast

import numpy as np
from numba import types
from numba.core.typing import Signature

from .. import acceleration
from .compiler import address_of, inner, kernel
from .lanes import load_byte, load_word, prefetch

_FIRST_SLOTS = 2**15  # of a hash table, which is at most half full
_ROWS_PER_THREAD = 2**17
_SAMPLE = 1024  # rows that show whether equal texts are separate objects
_TYPE = object.__basicsize__ - 8  # where an object keeps the address of its type: last in the header that all share
_AHEAD = 16  # rows by which an object is fetched before it is read
_MIX = -0x61C8864680B583EB  # 2**64 over the golden ratio, as a signed integer


def _c_function(name: str, signature: Signature) -> Callable[..., int]:
    """Declare a function of Python's stable C API, which takes and returns objects as addresses."""
    return cast(Callable[..., int], types.ExternalFunction(name, signature))


_utf8_of = _c_function("PyUnicode_AsUTF8AndSize", types.intp(types.intp, types.intp))
_clear_error = _c_function("PyErr_Clear", types.void())


def distinct_rows(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Return some rows, and for each row the place among them of one with the same bytes, object or text.

    Returns None if so few rows are alike that this is of no use.
    """
    if keys.dtype != object:
        return _distinct_rows(keys, by_text=False)
    sample = keys[:_SAMPLE].tolist()
    texts = [key for key in sample if type(key) is str]
    has_copies = len(set(map(id, texts))) > len(set(texts))
    found = None if has_copies else _distinct_rows(keys, by_text=False)
    return found or (_distinct_rows(keys, by_text=True) if texts else None)


def _distinct_rows(keys: np.ndarray, by_text: bool) -> tuple[np.ndarray, np.ndarray] | None:
    """Do so by the bytes in the array, which for an object are its address, or else by the text of each `str`."""
    if keys.itemsize < 8:
        keys = keys.astype(f"{keys.dtype.kind}{2 if keys.dtype.kind == 'U' else 8}")
    places = np.empty(len(keys), np.int64)

    def first_rows(share: tuple[int, int]) -> np.ndarray | None:
        start, stop = share
        slots = _FIRST_SLOTS
        while True:
            found = np.empty(slots // 2, np.int64)
            table = np.zeros(slots, np.int32)
            address, stride = keys[start:].ctypes.data, keys.strides[0]
            if by_text:
                count = _number_texts(address, stride, id(str), table, found, places[start:stop])
            else:
                count = _number(address, stride, keys.itemsize, table, found, places[start:stop])
            if count >= 0:
                return found[:count] + start
            hardly_any_alike = -count < 1.02 * len(found)
            if hardly_any_alike or slots > stop - start:
                return None
            slots *= 8

    threads = 1 if by_text else max(1, min(acceleration.threads(), len(keys) // _ROWS_PER_THREAD))
    shares = list(pairwise(len(keys) * k // threads for k in range(threads + 1)))
    parts: list[np.ndarray] = []
    for (start, stop), part in zip(shares, acceleration.run(first_rows, shares), strict=True):
        if part is None:
            return None
        if parts:
            places[start:stop] += sum(map(len, parts))
        parts.append(part)
    return np.concatenate(parts), places


@inner
def _short_word(key: int, size: int) -> int:
    """Return fewer than 8 bytes as one number."""
    word = 0
    for at in range(size):
        word = word * 256 + load_byte(key + at)
    return word


@inner
def _hash(key: int, size: int) -> int:
    """Mix a key's bytes into 32 bits."""
    mixed = (_short_word(key, size) if size < 8 else load_word(key + size - 8)) * _MIX
    at = 0
    while at < size - 8:
        mixed = (mixed ^ (mixed >> 29) ^ load_word(key + at)) * _MIX
        at += 8
    return ((mixed ^ (mixed >> 32)) * _MIX) >> 32


@inner
def _are_equal(first: int, second: int, size: int) -> bool:
    """Compare two keys, a word at a time. The last word may overlap the one before."""
    if size < 8:
        return _short_word(first, size) == _short_word(second, size)
    difference = load_word(first + size - 8) ^ load_word(second + size - 8)
    at = 0
    while at < size - 8:
        difference |= load_word(first + at) ^ load_word(second + at)
        at += 8
    return difference == 0


@kernel("int64(int64, int64, int64, int32[::1], int64[::1], int64[::1])")
def _number(address: int, stride: int, size: int, table: np.ndarray, first_rows: np.ndarray, places: np.ndarray) -> int:
    """Number keys of at least 8 bytes as they first appear. Return their count, or minus the row that found no room."""
    count = 0
    for row in range(len(places)):
        key = address + row * stride
        slot = _hash(key, size)
        while True:
            slot &= len(table) - 1
            place = table[np.uint64(slot)] - 1
            if place < 0:
                if count == len(first_rows):
                    return -row
                place = count
                first_rows[place] = row
                count += 1
                table[slot] = count
                break
            if _are_equal(key, address + first_rows[np.uint64(place)] * stride, size):
                break
            slot += 1
        places[row] = place
    return count


@inner
def _text_of(key: int, text_type: int, size_address: int) -> int:
    """Return where the UTF-8 of a plain `str` lies, and store its size. Return 0 for any other object."""
    if not key or load_word(key + _TYPE) != text_type:
        return 0
    text = _utf8_of(key, size_address)
    if not text:  # it holds half of a surrogate pair
        _clear_error()
    return text


@kernel("int64(int64, int64, int64, int32[::1], int64[::1], int64[::1])", calls_python=True)
def _number_texts(
    address: int, stride: int, text_type: int, table: np.ndarray, first_rows: np.ndarray, places: np.ndarray
) -> int:
    """The same for objects. A `str` is known by its UTF-8, and anything else by its address."""
    starts, sizes = np.empty_like(first_rows), np.empty_like(first_rows)  # of the distinct keys; -1 is no text's size
    found_size = np.empty(1, np.intp)
    count = 0
    for row in range(len(places)):
        entry = address + row * stride
        prefetch(load_word(address + min(row + _AHEAD, len(places) - 1) * stride) + _TYPE)
        key = _text_of(load_word(entry), text_type, address_of(found_size))
        size = found_size[0] if key else -1
        key, length = (key, size) if key else (entry, 8)
        slot = _hash(key, length)
        while True:
            slot &= len(table) - 1
            place = table[np.uint64(slot)] - 1
            if place < 0:
                if count == len(first_rows):
                    return -row
                place = count
                first_rows[place], starts[place], sizes[place] = row, key, size
                count += 1
                table[slot] = count
                break
            if sizes[np.uint64(place)] == size and _are_equal(key, starts[np.uint64(place)], length):
                break
            slot += 1
        places[row] = place
    return count


def counting_sort(keys: np.ndarray, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows in the order of their keys, and where those of each key from `low` to `high` start and end."""
    order = np.empty(len(keys), np.int64)
    bounds = np.zeros(high - low + 3, np.int64)
    _sort(keys.ctypes.data, keys.strides[0], low, order, bounds)
    return order, bounds[:-1]


@kernel("void(int64, int64, int64, int64[::1], int64[::1])")
def _sort(address: int, stride: int, low: int, order: np.ndarray, bounds: np.ndarray) -> None:
    """Count each key two places on, so that placing its rows moves the entry one place on from its start to its end."""
    for row in range(len(order)):
        bounds[np.uint64(load_word(address + row * stride) - low + 2)] += 1
    for key in range(2, len(bounds)):
        bounds[key] += bounds[key - 1]
    for row in range(len(order)):
        entry = np.uint64(load_word(address + row * stride) - low + 1)
        order[np.uint64(bounds[entry])] = row
        bounds[entry] += 1
