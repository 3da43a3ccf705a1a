"""How a name reads on a page, and letters for the page's own use that no name of the model reads like."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

_WORDS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau upsilon phi chi psi omega"
)
GREEK = dict(zip(_WORDS.split(), "αβγδεζηθικλμνξρστυφχψω", strict=True))
GREEK |= {word.title(): letter.upper() for word, letter in GREEK.items() if letter in "γδθλξυφψω"}


def spelling(name: str) -> tuple[str, tuple[str, ...]]:
    """Split a name into its stem and subscripts: `beta0` is β with 0, and `k_B` is k with B."""
    name = unicodedata.normalize("NFKC", name)
    stem, *subscripts = name.split("_") if all(name.split("_")) else [name]
    if match := re.fullmatch(r"([^0-9_]+)([0-9]+)", stem):
        stem, subscripts = match[1], [match[2], *subscripts]
    return GREEK.get("lambda" if stem == "lam" else stem, stem), tuple(GREEK.get(part, part) for part in subscripts)


class Letters:
    """Hands out letters, each at most once."""

    def __init__(self, names: Iterable[str]) -> None:
        self._taken = {part for stem, subscripts in map(spelling, names) for part in (stem, *subscripts)}

    def fresh(self, choices: str) -> str:
        """Return the first free letter of `choices`, with primes if there is none."""
        letter = next(c + "′" * k for k in count() for c in choices if c + "′" * k not in self._taken)
        self._taken.add(letter)
        return letter

    def several(self, choices: str, size: int, first: int = 1) -> list[str]:
        """Return one free letter, numbered if more than one name is wanted."""
        letter = self.fresh(choices) if size else ""
        return [letter] if size == 1 else [f"{letter}_{k}" for k in range(first, first + size)]
