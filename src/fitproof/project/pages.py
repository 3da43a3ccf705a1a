"""The pages that are generated beside the catalogue's.

To add one, write a function that takes nothing and returns the page as Markdown, and list it in `STUDIES`. The page
starts with `# Title`, and may use tables, fenced code, `$` and `$$` maths, and `rendering.figures.embed(figure, text)`
as a paragraph. Both `fitproof build` and the manual then hold it, as `studies/NAME.md`.
"""

from collections.abc import Callable

STUDIES: dict[str, Callable[[], str]] = {}
