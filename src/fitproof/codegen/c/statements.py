"""The layout of C's blocks and functions."""

import textwrap
from collections.abc import Iterable

from fitproof.codegen.c.interface import WIDTH


def indented(lines: Iterable[str]) -> list[str]:
    """Indent all but empty lines and the preprocessor's."""
    return [f"    {line}" if line and not line.startswith("#") else line for line in lines]


def block(head: str, body: Iterable[str]) -> list[str]:
    """Return a statement with a body in braces."""
    return [f"{head} {{", *indented(body), "}"]


def function(signature: str, body: Iterable[str]) -> str:
    """Return a function's definition, with its long lines broken at spaces."""
    lines = []
    for line in [signature, "{", *indented(body), "}"]:
        margin = " " * (len(line) - len(line.lstrip()) + 4)
        pieces = textwrap.wrap(line, WIDTH, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False)
        lines += pieces or [""]
    return "\n".join(lines)
