"""The results of many fits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Fits:
    """Many fits, as arrays with one entry for each. It unpacks to its parameters.

    A fit that has no answer, or a window that is not yet full, is NaN throughout, with `ok` false.

    Attributes:
        params: Each parameter by name: the same bits as `fit` gives on that fit's rows.
        outputs: Each output by name.
        stderr: The standard error of each parameter and output.
        rss: The weighted sum of squared residuals.
        r_squared: R², as in `Fit`.
        n: The number of rows that counted.
        ok: Whether the fit has an answer.
        keys: From `fit_groups`, the sorted keys; otherwise None. Keys of several columns are records.
        key_name: What `to_dict` calls the keys, unless they are records, whose fields have names.
    """

    params: dict[str, np.ndarray]
    outputs: dict[str, np.ndarray]
    stderr: dict[str, np.ndarray]
    rss: np.ndarray
    r_squared: np.ndarray
    n: np.ndarray
    ok: np.ndarray
    keys: np.ndarray | None = None
    key_name: str = "key"

    def to_dict(self) -> dict[str, np.ndarray]:
        """Return flat columns for any data frame: the keys, `a`, `a_stderr`, ..., `rss`, `r_squared`, `n` and `ok`.

        A name that an earlier column has taken gets an underscore at its end.
        """
        columns: list[tuple[str, np.ndarray]] = []
        if self.keys is not None and self.keys.dtype.names:
            columns += [(name, self.keys[name]) for name in self.keys.dtype.names]
        elif self.keys is not None:
            columns.append((self.key_name, self.keys))
        for name, values in (self.params | self.outputs).items():
            columns += [(name, values), (f"{name}_stderr", self.stderr[name])]
        columns += [("rss", self.rss), ("r_squared", self.r_squared), ("n", self.n), ("ok", self.ok)]
        names = distinct_names([name for name, _ in columns])
        return {name: np.ravel(values) for name, (_, values) in zip(names, columns, strict=True)}

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter(self.params.values())


def distinct_names(names: list[str]) -> list[str]:
    """Add underscores to each name that stands earlier too."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_"
        distinct.append(name)
    return distinct
