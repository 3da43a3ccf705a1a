"""The example data sets: those of `examples.toml`, and one with seeded noise."""

import random
import tomllib
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path


@dataclass(frozen=True)
class Example:
    """A small data set. Its numbers are `int` or `Decimal`, and so exact."""

    title: str
    about: str
    data: dict[str, list[int | Decimal]]
    constants: dict[str, int | Decimal] = field(default_factory=dict)
    expect: dict[str, str] = field(default_factory=dict)  # published values, to be checked


def _noisy() -> Example:
    seeded = random.Random(1)  # random() alone is promised to repeat across Python versions
    x = range(1, 100)
    y = [value + int(201 * seeded.random()) - 100 for value in x]
    about = "For x = 1, …, 99, y is x plus a seeded uniform integer between −100 and 100."
    return Example("A noisy line", about, {"x": list(x), "y": list(y)})


_TEXT = Path(__file__).with_suffix(".toml").read_text("utf-8")
EXAMPLES = {name: Example(**keys) for name, keys in tomllib.loads(_TEXT, parse_float=Decimal).items()}
EXAMPLES["noisy"] = _noisy()
