"""A base for classes that only hold what they are given. `dataclasses` would take a fifth of a solver's import time."""

from typing import Self, dataclass_transform


@dataclass_transform(kw_only_default=True)
class Fields:
    """A subclass annotates its attributes, with any defaults, and takes them as keywords."""

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)

    def replaced(self, **changes: object) -> Self:
        """Return a copy with other values for some attributes."""
        return type(self)(**vars(self) | changes)
