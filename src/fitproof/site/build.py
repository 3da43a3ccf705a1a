"""The whole pipeline: read, derive and check, render, generate, write."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from fitproof.api.deriving import derive
from fitproof.codegen import package_files, solver_source
from fitproof.collector import collector_paused
from fitproof.pages.html_page import HtmlPage
from fitproof.pages.messages import speaking
from fitproof.pages.site import overview_label, studies_label
from fitproof.project.entries import Project
from fitproof.project.errors import located
from fitproof.project.output import output_folder
from fitproof.project.packages import check_names
from fitproof.project.pages import STUDIES, Note, index_page, model_page, model_path
from fitproof.rendering.notation import Notation
from fitproof.site.downloads import ALL_SOLVERS, offering, page_downloads, zipped
from fitproof.site.website import Navigation, SiteContent, site_files

Progress: TypeAlias = Callable[[str], None]  # told of each task as it begins


@dataclass(frozen=True)
class RenderedProject:
    """What goes on a project's site, and the files of its package of solvers."""

    site: SiteContent
    solvers: dict[str, str]


def build(project: Project, folder: Path, note: Note, progress: Progress) -> None:
    """Write `folder/site` and `folder/solvers`. Nothing is written unless every check passes."""
    with output_folder(folder, "build") as output, _garbage_collected_by_hand():
        rendered = render(project, note, progress)
        files: dict[str, str | bytes] = {f"solvers/{path}": source for path, source in rendered.solvers.items()}
        progress("site")
        for path, content in site_files(project.title, project.lang, rendered.site).items():
            files[f"site/{path}"] = content
        output.write(files)


@contextmanager
def _garbage_collected_by_hand() -> Iterator[None]:
    """Pages and modules are kept to the end, and Python would spend a sixth of the time on searching them again."""
    with collector_paused():
        yield
        gc.freeze()  # with the next line, this makes all objects old, and so spares a search of them at once
        gc.unfreeze()


def render(project: Project, note: Note, progress: Progress, index: str = "index.md") -> RenderedProject:
    """Derive and check each model, and make the pages and solvers. The manual gets its catalogue from here too."""
    with located(project.source):
        check_names(project.entries)
    derivations = {}
    pages = {}
    downloads: dict[str, str | bytes] = {}
    for name, entry in project.entries.items():
        progress(name)
        path = model_path(name)
        with located(f"{project.source}, [models.{name}]"):
            derivations[name] = derive(entry.model)
            page = model_page(derivations[name], entry, note)
            beside = page_downloads(path, page, solver_source(derivations[name]))
        pages[path] = offering(page, entry.title or name, beside, all_solvers=True)
        downloads |= beside
        gc.collect(0)  # what this model left behind, since `build` has turned the collector off

    with speaking(project.lang):
        navigation: Navigation = [{overview_label(): index}, *pages]
        studies = {}
        if project.has_studies:
            for name, study in STUDIES.items():
                progress(name)
                studies[f"studies/{name}.md"] = HtmlPage.of(Notation(), study())
            navigation.append({studies_label(): list(studies)})
        home = index_page(project, studies)
    for path, page in {index: home, **studies}.items():
        beside = page_downloads(path, page)
        pages[path] = offering(page, page.title, beside, all_solvers=page is home)
        downloads |= beside

    progress("solvers")
    solvers = package_files(derivations)
    downloads[ALL_SOLVERS] = zipped("solvers", solvers)
    return RenderedProject(SiteContent(pages, downloads, navigation), solvers)


def count_tasks(project: Project) -> int:
    """Return how often `build` reports progress."""
    tasks = [*project.entries, "site", "solvers"]
    if project.has_studies:
        tasks += STUDIES
    return len(tasks)
