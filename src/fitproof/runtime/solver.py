"""What a generated module's functions call."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial, wraps
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar, cast

from .inputs.containers import any_lazy
from .inputs.reading import Column, Number, constant, omits, read_flat
from .loading import find_solver
from .results.data_range import DataRange
from .results.fit import Fit, fit_rows
from .results.sums import Sums
from .solving.few_rows import reduce_few_rows
from .solving.problem import FitProblem, ModelTables, cached_problem
from .solving.reduction import total
from .sums.ranges import Reduced

if TYPE_CHECKING:
    from .results.fits import Fits

Decorated = TypeVar("Decorated", bound=Callable[..., object])

_ROUNDOFF = attrgetter("roundoff")
_find = find_solver  # sums that were pickled by release 0.1 call it by this name


class Solver(ModelTables):
    """A model's tables, and the five ways to fit it. Columns and constants come in the tables' order.

    What a single fit does not need is imported on first use, so that importing a solver stays quick.
    """

    def fit(self, columns: Sequence[Column], constants: Sequence[Number], exact: bool, nan_policy: str) -> Fit:
        """Fit all the rows."""
        if any_lazy(columns):
            return self.sums(columns, constants, nan_policy).fit(exact)
        problem = self.problem(constants) if constants else self._without_constants
        omit = omits(nan_policy)
        reduced, roundoffs = reduce_few_rows(self, columns) or self._reduce(problem, columns, omit)
        return fit_rows(problem, reduced, roundoffs, exact)

    def sums(self, columns: Sequence[Column], constants: Sequence[Number], nan_policy: str) -> Sums:
        """Reduce the rows to their exact sums."""
        problem = self.problem(constants)
        omit = omits(nan_policy)
        if any_lazy(columns):
            from .partitions import dask_sums

            sums_of_block = partial(self.sums, constants=problem.constants, nan_policy=nan_policy)
            return dask_sums(sums_of_block, dict(zip(self.variables, columns, strict=True)))
        (totals, extremes), roundoffs = reduce_few_rows(self, columns) or self._reduce(problem, columns, omit)
        return Sums(self, problem.constants, totals, roundoffs, DataRange(extremes))

    def _reduce(self, problem: FitProblem, columns: Sequence[Column], omit: bool) -> tuple[Reduced, tuple[float, ...]]:
        """Read any columns, and return their sums and the roundoff of each column that is summed."""
        table = read_flat(columns, self.variables)
        return total(problem, table, omit), problem.roundoffs(tuple(map(_ROUNDOFF, table)))

    def fit_many(self, columns: Sequence[Column], constants: Sequence[Number], axis: int, nan_policy: str) -> "Fits":
        """Fit along one axis of arrays that broadcast."""
        from .many import fit_many

        return fit_many(self.problem(constants), columns, axis, omits(nan_policy))

    def fit_groups(self, columns: Sequence[Column], constants: Sequence[Number], by: Column, nan_policy: str) -> "Fits":
        """Fit the rows of each key."""
        from .many import fit_groups

        return fit_groups(self.problem(constants), columns, by, omits(nan_policy))

    def fit_rolling(
        self, columns: Sequence[Column], constants: Sequence[Number], window: int, min_rows: int | None, nan_policy: str
    ) -> "Fits":
        """Fit the window that ends at each row."""
        from .many import fit_rolling

        return fit_rolling(self.problem(constants), columns, window, min_rows, omits(nan_policy))

    def load(self, path: str | os.PathLike[str]) -> Fit:
        """Return a fit of this model that was saved."""
        from .results.restoring import restored
        from .results.saved import read

        return restored(self, read(path), os.fspath(path))

    def problem(self, constants: Sequence[Number]) -> FitProblem:
        """Return the model with these values for its constants."""
        if not constants:
            return self._without_constants
        return cached_problem(self, tuple(map(constant, constants, self.constants)))

    @cached_property
    def _without_constants(self) -> FitProblem:
        return cached_problem(self, ())

    def __reduce__(self) -> tuple[object, ...]:
        return find_solver, (self.module, self.source, self.fingerprint, self.table_format)


def respelled(spellings: Mapping[str, str]) -> Callable[[Decorated], Decorated]:
    """Let a function take keywords by the model's own names too, where Python needs others (`lambda_`)."""

    def decorate(function: Decorated) -> Decorated:
        @wraps(function)
        def call(*columns: object, **named: object) -> object:
            return function(*columns, **{spellings.get(name, name): value for name, value in named.items()})

        return cast(Decorated, call)

    return decorate
