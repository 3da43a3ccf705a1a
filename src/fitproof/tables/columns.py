"""Find the column of each variable, and of each grouping label, by its header or its number."""

import functools
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from fitproof.settings import Setting
from fitproof.tables.options import TableError, TableOptions, shown

_UNIT = re.compile(r" ?[(\[].*| / .*")
_MOST_LISTED = 50


@dataclass(frozen=True)
class GroupKey:
    """Stands for a grouping column, by its place among them, where a variable's name stands for its own column."""

    place: int


ColumnKey: TypeAlias = str | GroupKey
WantedColumns: TypeAlias = Mapping[ColumnKey, str]  # the header or the number by which each is chosen


def is_variable(key: ColumnKey) -> bool:
    """Say whether a key is a variable's, and not a grouping column's."""
    return not isinstance(key, GroupKey)


def wanted_columns(variables: Sequence[str], options: TableOptions) -> WantedColumns:
    """Return how the column of each variable and of each grouping label is chosen."""
    if not variables:
        raise TableError("The model has no variable to read from a table.")
    unknown = [name for name in options.columns if name not in variables]
    if unknown:
        raise TableError(f"A column is given for {shown(unknown[0])}, but the variables are: {', '.join(variables)}.")
    wanted: dict[ColumnKey, str] = {name: str(options.columns.get(name, name)) for name in variables}
    for place, header in enumerate(options.by_columns):
        wanted[GroupKey(place)] = header
    return wanted


@dataclass(frozen=True)
class _HeaderSpellings:
    """A header as written, with plain characters and spaces, in lower case, and without its unit."""

    exact: str
    normal: str
    lower: str
    unitless: str


@functools.lru_cache(4096)
def _spellings(text: str) -> _HeaderSpellings:
    normal = " ".join(unicodedata.normalize("NFKC", text).strip("*`\ufeff\u200b").split())
    return _HeaderSpellings(text, normal, normal.casefold(), _UNIT.sub("", normal))


# Ever looser ways in which a header may fit a name. For `t`, neither of `T` and `t (s)` is closer than the other.
_FITS: list[Callable[[_HeaderSpellings, _HeaderSpellings], bool]] = [
    lambda header, name: header.exact == name.exact,
    lambda header, name: header.normal == name.normal,
    lambda header, name: header.lower == name.lower or header.unitless == name.normal,
    lambda header, name: header.unitless.casefold() == name.lower,
]


def matches(header: list[str], wanted: WantedColumns) -> dict[ColumnKey, list[int]]:
    """Return the columns that each name fits best. A loose fit cannot take the column of a closer one."""
    found: dict[ColumnKey, list[int]] = {}
    cells = [_spellings(cell) for cell in header]
    for fits in _FITS:
        taken = {column for columns in found.values() for column in columns}
        for key in wanted.keys() - found.keys():
            name = _spellings(wanted[key])
            fitting = [column for column, cell in enumerate(cells) if column not in taken and fits(cell, name)]
            if fitting:
                found[key] = fitting
    return found


@dataclass(frozen=True)
class ColumnNumbering:
    """How users count a table's columns: from 1, after the `margin` that the bar of a Markdown row opens."""

    width: int
    margin: int

    def number(self, index: int) -> int:
        """Return the number of the column with this index."""
        return index + 1 - self.margin

    def index(self, name: str) -> int | None:
        """Return the index of the column whose number is `name`, if there is one."""
        if not re.fullmatch("[0-9]{1,5}", name):
            return None
        index = int(name) - 1 + self.margin
        return index if self.margin <= index < self.width else None


def by_number(keys: Mapping[ColumnKey, object]) -> Setting:
    """Return an example of choosing every variable's column by its number."""
    variables = [key for key in keys if isinstance(key, str)]
    return Setting("columns", {name: number for number, name in enumerate(variables, 1)})


def choose_columns(
    table_name: str, header: list[str], line: int | None, wanted: WantedColumns, numbering: ColumnNumbering
) -> dict[ColumnKey, int]:
    """Return the index of each wanted column, or say what stands in the way. The header is on `line`."""
    named = matches(header, wanted)
    columns: dict[ColumnKey, int] = {}
    for key, text in wanted.items():
        fitting = named.get(key, [])
        if len(fitting) > 1:
            numbers = [numbering.number(column) for column in fitting]
            raise TableError(
                f"In {table_name}, line {line}, columns {' and '.join(map(str, numbers))} both fit the name "
                f"{shown(text)}. Choose one by its number, such as {_choice(key, numbers[0])}."
            )
        column = fitting[0] if fitting else numbering.index(text)
        if column is None and any(header):
            raise TableError(
                f"{table_name} has no column {shown(text)}. Its columns are: {_listed(header)}.\n"
                f"Choose one with {_choice(key, 'HEADER')}, or by its number. "
                f"If line {line} is not the header, give the right line with {Setting('header')}."
            )
        if column is None:
            example = by_number(wanted) if is_variable(key) else _choice(key, 1)
            raise TableError(
                f"No header was found in {table_name}, so there is no column {shown(text)}. "
                f"Choose columns by number, from 1 to {numbering.number(numbering.width - 1)}, such as {example}."
            )
        rivals = [other for other in columns if columns[other] == column and wanted[other] != text]
        if rivals and is_variable(key):
            raise TableError(
                f"In {table_name}, {rivals[0]} and {key} would be one column. "
                f"Choose another with {_choice(key, 'HEADER')}."
            )
        columns[key] = column
    return columns


def _listed(header: list[str]) -> str:
    """List a header's names for a message."""
    names = [shown(cell) for cell in header if cell]
    listed = ", ".join(names[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        listed += f" and {len(names) - _MOST_LISTED:,} more"
    return listed


def _choice(key: ColumnKey, column: str | int) -> Setting:
    """Return the setting that gives this column to a variable, or groups by it."""
    if isinstance(key, GroupKey):
        return Setting("by", str(column))
    return Setting("columns", {key: column})
