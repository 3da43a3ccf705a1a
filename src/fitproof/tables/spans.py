"""Cells as ranges of a block of bytes, and how to bring equal ones together without making an object for each."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

WIDEST = 4096  # bytes in a row of a matrix
_WORD = 8  # bytes that are compared at once
_HASH_FACTORS = np.uint64(0x9E3779B97F4A7C15) ** np.arange(1, WIDEST // _WORD + 1, dtype=np.uint64)


@dataclass(frozen=True)
class CellSpans:
    """Cells, as ranges of `data`."""

    data: bytes
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str]) -> "CellSpans":
        """Hold some loose texts."""
        encoded = [text.encode(errors="replace") for text in texts]
        lengths = np.array([len(text) for text in encoded], np.int64)
        ends = lengths.cumsum()
        return cls(b"".join(encoded), ends - lengths, ends)

    def __getitem__(self, rows: np.ndarray) -> "CellSpans":
        return CellSpans(self.data, self.starts[rows], self.ends[rows])

    def lengths(self) -> np.ndarray:
        """Return the number of bytes in each cell."""
        return self.ends - self.starts

    def text(self, row: int) -> str:
        """Return one cell."""
        return self.data[self.starts[row] : self.ends[row]].decode()

    def tolist(self) -> list[bytes]:
        """Return each cell's bytes."""
        data = self.data
        return [data[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def endings(self, size: int) -> "CellSpans":
        """Return the last `size` bytes of each cell."""
        return CellSpans(self.data, np.maximum(self.ends - size, self.starts), self.ends)

    def equal_to(self, text: bytes) -> np.ndarray:
        """Return the indexes of the cells that hold this text."""
        data = np.frombuffer(self.data, np.uint8)
        rows = np.flatnonzero(self.lengths() == len(text))
        for offset, byte in enumerate(text):
            rows = rows[data[self.starts[rows] + offset] == byte]
        return rows

    def matrix(self, least_width: int) -> np.ndarray:
        """Return the first bytes of each cell as a row of whole words, filled up with zeros."""
        width = _WORD * math.ceil(least_width / _WORD)
        # A window starts at every byte, so one look-up copies a cell and what follows it. A mask then clears the rest.
        data = self.data if self.starts.max(initial=0) + width <= len(self.data) else self.data + bytes(width)
        windows = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
        mask_for_length = (np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)).view(f"V{width}").ravel()
        words = windows[self.starts].view(np.uint64)
        words &= mask_for_length.take(self.lengths(), mode="clip").view(np.uint64)
        return words.view(np.uint8).reshape(-1, width)


@dataclass(frozen=True)
class EqualRuns:
    """An `order` of a matrix's rows, in which equal ones stand together from each of `bounds` up to the next."""

    order: np.ndarray
    bounds: np.ndarray


def equal_runs(matrix: np.ndarray) -> EqualRuns:
    """Bring equal rows together by a hash. It cannot mix them up: the bounds come from the rows themselves."""
    words = matrix.view(np.uint64)
    hashes = (words ^ (words >> np.uint64(29))) @ _HASH_FACTORS[: words.shape[1]]
    # NumPy sorts 16 bits in linear time, and as a rule they tell the rows apart.
    short_hashes = (hashes >> np.uint64(48)).astype(np.uint16)
    runs = _runs_in_order(words, np.argsort(short_hashes, kind="stable"))
    hash_of_run = short_hashes[runs.order[runs.bounds[:-1]]]
    if (hash_of_run[1:] == hash_of_run[:-1]).any():
        return _runs_in_order(words, np.argsort(hashes))
    return runs


def _runs_in_order(words: np.ndarray, order: np.ndarray) -> EqualRuns:
    """Find where the rows change, when they are taken in this order."""
    ordered = words.take(order, axis=0)
    changed_words = np.flatnonzero(ordered[1:] != ordered[:-1])
    bounds = np.concatenate([[0], changed_words // words.shape[1] + 1, [len(order)]])
    return EqualRuns(order, bounds[np.diff(bounds, prepend=-1) > 0])  # a row may change in several words
