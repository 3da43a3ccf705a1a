"""The command line: arguments in, text out.

A command is the function `NAME` in the module `fitproof.cli.NAME`. Its docstring is its help, an argument annotated
with `ModelOptions` or `DataOptions` brings in that whole group, and it returns its exit status (None for 0) or lets an
error of ours rise. It imports what it needs in its body, because `--help` loads every command.
"""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from fitproof import __version__
from fitproof.cli.flags import as_flag
from fitproof.cli.signatures import refusing_repeats, with_groups
from fitproof.cli.status import exiting
from fitproof.cli.streams import standard_streams
from fitproof.settings import spelt_by

COMMANDS = ["check", "build", "list", "derive", "verify", "audit", "generate", "fit", "predict"]  # as in --help
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's own 700, searching for garbage takes a tenth of a short command


def application(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    """Assemble the commands, or some of them."""
    app = typer.Typer(
        help="Least-squares formulas: derived, proofread, proved and ready to import.",
        epilog="Exit status: 0 fine, 1 a check failed or a claim is refuted, 2 bad input, 3 undecided.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    for name in commands:
        command = getattr(import_module(f"fitproof.cli.{name}"), name)
        app.command(name)(exiting(refusing_repeats(with_groups(command))))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print("fitproof", __version__)
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Hold the options that come before a command."""


@exiting
def _run(arguments: Sequence[str] | None) -> None:
    first = (sys.argv[1:] if arguments is None else arguments)[:1]
    commands = [name for name in first if name in COMMANDS] or COMMANDS  # to assemble the others would only delay it
    try:
        # On Windows, Typer would replace a formula such as u*y by the names of the files that it matches.
        application(commands)(arguments, prog_name="fitproof", windows_expand_args=False)
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # in --help, which Typer ends in silence, with status 1
            raise stop.__context__ from None
        raise


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, by default the process's own, and return its exit status."""
    if arguments is None:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)  # or Python would search every module for garbage on its way out
    try:
        with standard_streams(), spelt_by(as_flag):
            _run(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0
