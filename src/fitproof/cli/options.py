"""The model options and the data options, written once for every command that takes them."""

import dataclasses
import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

from typer import Argument, Option

if TYPE_CHECKING:
    from fitproof.model import Model
    from fitproof.tables import TableOptions

FILE_HELP = "A table: CSV, TSV, aligned text, Markdown or xlsx; - for standard input; or example:NAME."

Json = Annotated[bool, Option("--json", help="Print JSON.")]
DataFile = Annotated[str | None, Option("--data", metavar="FILE", help=FILE_HELP)]


def option(flag: str, metavar: str, text: str) -> Any:
    """Declare an option that takes a value."""
    return Option(flag, metavar=metavar, help=text, show_default=False)


@dataclass(frozen=True)
class DataOptions:
    """How to read a table, and the values of constants."""

    column: Annotated[
        list[str] | None,
        option("--column", "NAME=HEADER", "The column of a variable, by header or by number from 1. Repeatable."),
    ] = None
    values: Annotated[
        list[str] | None, option("--set", "NAME=VALUE", "Declare a constant and give its value. Repeatable.")
    ] = None
    sheet: Annotated[str | None, option("--sheet", "NAME", "The sheet of a workbook, by name or number.")] = None
    encoding: Annotated[str | None, option("--encoding", "NAME", "The text encoding, such as cp1252.")] = None
    decimal: Annotated[str | None, option("--decimal", "MARK", "The decimal mark: point or comma (. or ,).")] = None
    time_unit: Annotated[
        str | None,
        option("--time-unit", "UNIT", "Count dates in milliseconds, seconds, minutes, hours, days, weeks or years."),
    ] = None
    origin: Annotated[str | None, option("--origin", "DATE", "The date that counts as 0. Default: 1970-01-01.")] = None
    skip_missing: Annotated[bool, Option("--skip-missing", help="Leave out rows with a missing value.")] = False

    @property
    def constants(self) -> dict[str, str]:
        """The values of `--set`, as the text that was typed."""
        return pairs("--set", self.values)

    def table(self, by: str | None = None) -> "TableOptions":
        """Return these options as the table reader takes them."""
        from fitproof.tables import TableOptions

        reading = self.sheet, self.encoding, self.decimal, self.time_unit, self.origin, self.skip_missing
        return TableOptions(pairs("--column", self.column), *reading, by)

    def constants_for(self, source: str, model: "Model") -> dict[str, Any]:
        """The values of `--set`, and for the model's other constants those that come with an example."""
        from fitproof.tables import example_constants

        values = example_constants(source) | self.constants
        for name in (name for name in model.constants if name not in values):
            refuse(f"The constant {name} has no value. Give one, as in --set {name}=2.")
        return {name: values[name] for name in model.constants}

    @contextmanager
    def reading(self, source: str | None, model: "Model") -> Iterator[tuple[dict[str, Any] | None, dict[str, str]]]:
        """Give the columns and constants of `--data` as one dict, and the labels. Notes go to standard error."""
        from fitproof.tables import TableOptions, whole_table

        if source is None:
            if self.table() != TableOptions():
                refuse("An option says how to read a table, but there is none. Name it with --data FILE.")
            yield None, {}
            return
        constants = self.constants_for(source, model)
        with whole_table(source, model.variables, self.table(), note) as (columns, labels):
            yield columns | constants, labels


@dataclass(frozen=True)
class ModelOptions:
    """The MODEL argument, and the options that complete it."""

    model: Annotated[
        str, Argument(metavar="MODEL", help='An equation such as "y = a*x + b", or a name from `fitproof list`.')
    ]
    params: Annotated[str | None, option("--params", "NAMES", 'The unknowns, in order: "a b".')] = None
    constants: Annotated[str | None, option("--constants", "NAMES", "Known numbers that stay symbolic.")] = None
    weights: Annotated[str | None, option("--weights", "EXPR", "Multiplies each squared residual.")] = None
    sigma: Annotated[str | None, option("--sigma", "EXPR", "The known standard deviation of the left side.")] = None
    penalty: Annotated[str | None, option("--penalty", "EXPR", "Added once; quadratic in the parameters.")] = None
    constraint: Annotated[
        list[str] | None, option("--constraint", "EQUATION", "A linear equation in the parameters. Repeatable.")
    ] = None
    output: Annotated[
        list[str] | None, option("--output", "NAME=EXPR", "A quantity computed from the parameters. Repeatable.")
    ] = None

    def build(self, data: DataOptions | None = None) -> "Model":
        """Return the model. The names that `data` sets are constants too."""
        from fitproof.model import as_model

        declared = (self.constants or "").replace(",", " ").split()
        options = {
            "params": self.params,
            "constants": list(dict.fromkeys([*declared, *(data.constants if data else ())])),
            "weights": self.weights,
            "sigma": self.sigma,
            "penalty": self.penalty,
            "constraints": self.constraint,
            "outputs": pairs("--output", self.output),
        }
        return as_model(self.model, **{key: value for key, value in options.items() if value})


def pairs(flag: str, items: Iterable[str] | None) -> dict[str, str]:
    """Split the values of a repeatable NAME=VALUE option."""
    found: dict[str, str] = {}
    for item in items or ():
        name, _, value = (part.strip() for part in item.partition("="))
        if not name or not value:
            refuse(f"{flag} takes NAME=VALUE, not {item!r}.")
        if found.setdefault(name, value) != value:
            refuse(f"{flag} gives {name} twice, as {found[name]!r} and as {value!r}. Keep one.")
    return found


def refuse(message: str) -> NoReturn:
    """Stop with a message about the arguments."""
    from fitproof.model.errors import UsageError

    raise UsageError(message)


def note(text: str) -> None:
    """Tell the user something on standard error, where it does not mix with the result."""
    print(f"Note: {text}", file=sys.stderr)


def with_groups(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """Show Typer the fields of each dataclass argument in its place, and hand `command` the filled dataclass."""
    own = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if dataclasses.is_dataclass(p.annotation)}
    flat = []
    for name, parameter in own.items():
        if name in groups:
            flat += [p.replace(name=f"{name}_{p.name}") for p in inspect.signature(groups[name]).parameters.values()]
        else:
            flat.append(parameter)

    @functools.wraps(command)
    def run(**given: Any) -> int | None:
        for name, group in groups.items():
            given[name] = group(*(given.pop(f"{name}_{field.name}") for field in dataclasses.fields(group)))
        return command(**given)

    run.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run
