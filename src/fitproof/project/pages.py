"""The Markdown of a site's pages: a model's, the list of models, and the studies.

To add a study, write a function that takes nothing and returns the page as Markdown, and list it in `STUDIES`. The page
starts with `# Title`, and may use tables, fenced code, `$` and `$$` maths, and `rendering.figures.embed(figure, text)`
as a paragraph. Both `fitproof build` and the manual then hold it, as `studies/NAME.md`.
"""

from collections.abc import Callable, Mapping
from typing import Any

from fitproof.api.deriving import Derivation
from fitproof.api.verifying import verify
from fitproof.model.examples import Example
from fitproof.project import studies_digits, studies_slips
from fitproof.project.file import Entry, Project, ProjectError
from fitproof.rendering import page
from fitproof.rendering.as_markdown import escaped
from fitproof.rendering.figures import embed
from fitproof.runtime import FitError
from fitproof.tables import Chunk, open_table

STUDIES: dict[str, Callable[[], str]] = {"digits": studies_digits.page, "slips": studies_slips.page}

Note = Callable[[str], None]


def model_page(derivation: Derivation, entry: Entry, note: Note, level: int = 1) -> str:
    """Return a model's page, once its claims are proved and its published values confirmed."""
    content = derivation.content(None, None, entry.title, {})
    content.update(claims=_proved(entry), examples=entry.examples)

    def render(data: dict[str, Any] | None, headers: Mapping[str, str], labels: Mapping[str, str]) -> str:
        if data is not None:
            for name in (name for name in entry.model.constants if name not in {*entry.constants, *data}):
                raise ProjectError(f"The constant {name} needs a value, as in set = {{ {name} = 2 }}.")
            example = Example("", "", *entry.model.select(data, headers, entry.constants), entry.expect)
            content.update(examples=[example], labels=labels)
        return page.markdown(derivation, figure=lambda p: embed(p.draw(), p.caption), level=level, **content)

    if entry.data is None or isinstance(entry.data, dict):
        return render(entry.data, entry.table.columns, entry.table.columns)
    with open_table(entry.data, entry.model.variables, entry.table) as table:
        rows = Chunk.join(list(table))
    for text in [f"read {table.description()}."] * table.guessed + [f"{table.name}: {n}" for n in table.notes()]:
        note(text)
    try:
        return render(rows.columns, {}, table.labels)
    except FitError as error:
        raise error.about(f"line {rows.lines[error.row or 0]} of {table.name}") from None


def index_page(project: Project, studies: Mapping[str, str]) -> str:
    """Return the page that lists the models, and the studies by their Markdown."""
    parts = [f"# {escaped(project.title)}", "fitproof derived and checked the formulas of each of these models."]
    rows = [
        f"| [{escaped(entry.title or name)}](models/{name}.md) | `{entry.model.equation}` | `{name}` |"
        for name, entry in project.entries.items()
    ]
    parts.append("\n".join(["| page | model | solver |", "|---|---|---|", *rows]))
    parts.append("\n".join(f"- [{text.splitlines()[0].lstrip('# ')}]({path})" for path, text in studies.items()))
    return "\n\n".join(parts)


def _proved(entry: Entry) -> list[str]:
    """Return each claim with the conditions that it was proved under, or raise with all that were not proved."""
    if not entry.claims:
        return []
    verdict = verify(entry.model, entry.claims)
    if not verdict:
        failed = "\n\n".join(str(one) for one in verdict.verdicts if not one)
        raise ProjectError(f"Each claim must be proved.\n{failed}", 1 if verdict.status == "refuted" else 3)
    return [one.claim + f"   (where {', '.join(one.conditions)})" * bool(one.conditions) for one in verdict.verdicts]
