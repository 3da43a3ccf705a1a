"""The error for data that has no fit."""

from collections.abc import Iterable
from typing import Any


class FitError(ValueError):
    """The data gives no answer. The message names the cause, in the model's own names.

    Attributes:
        row: The row at fault, counted from 0, or None where no single row is.
    """

    def __init__(self, message: str, row: int | None = None, after: str = "") -> None:
        """With a `row`, the text is `message`, the place, and then `after`."""
        super().__init__(message if row is None else f"{message} in row {row}{after}")
        self.row, self._before, self._after = row, message, after

    def about(self, place: str) -> "FitError":
        """Return the same error with another name for its row, such as `line 7`."""
        return self if self.row is None else FitError(f"{self._before} in {place}{self._after}")

    def moved(self, rows: int) -> "FitError":
        """Return the same error for data that starts `rows` earlier."""
        return self if self.row is None else FitError(self._before, self.row + rows, self._after)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._before, self.row, self._after)


def joined(words: Iterable[str]) -> str:
    """Return `a, b and c`."""
    *most, last = words
    return " and ".join(filter(None, [", ".join(most), last]))
