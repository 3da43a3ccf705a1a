"""From typeset pages to the files of a site that works straight from the disk."""

import html
import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files as package_files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from fitproof.site.files import SitePage, generated_files

Navigation: TypeAlias = list["str | dict[str, str | Navigation]"]  # as `nav` in mkdocs.yml

STYLE = {"assets/site.css": Path(__file__).with_name("material.css").read_text("utf-8")}

_SEARCH_SCRIPT = "assets/search.js"
_SEARCH_INDEX = "search/search_index"
# Displayed formulas and plots whole, and the bare tags of highlighted code and of inline MathML.
_WITHOUT_WORDS = re.compile(r'(?s)<math display="block">.*?</math>|<svg .*?</svg>|</?(?:span|m[a-z]+)\b[^>]*>')
_THEME = {
    "name": "material",
    "font": False,
    "features": ["navigation.sections"],
    "palette": [
        {"media": "(prefers-color-scheme: light)", "scheme": "default"},
        {"media": "(prefers-color-scheme: dark)", "scheme": "slate"},
    ],
}
_SETTINGS = {
    "use_directory_urls": False,  # a browser that opens files does not look for index.html in a folder
    "plugins": ["search", "fitproof"],
    "exclude_docs": "*.map\nassets/javascripts/lunr/\nassets/javascripts/workers/",  # search.js does their work
    "extra_css": list(STYLE),
    "extra": {"generator": False, "polyfills": [_SEARCH_SCRIPT]},  # which load before Material's own script
}
_NEED_A_SERVER = ("404.html", "sitemap.xml", "sitemap.xml.gz")


@dataclass(frozen=True)
class SiteContent:
    """A site's pages and downloads by path, and the pages' order."""

    pages: Mapping[str, SitePage]
    downloads: Mapping[str, str | bytes]
    navigation: Navigation


class _GivenPages(BasePlugin):
    """Hands MkDocs the site's content."""

    def __init__(self, content: SiteContent) -> None:
        self.content = content

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        for file in generated_files(config, self.content.pages, self.content.downloads):
            files.append(file)
        search = Path(__file__).with_name("search.js").read_text("utf-8")
        for path, text in {**STYLE, _SEARCH_SCRIPT: search}.items():
            files.append(File.generated(config, path, content=text))
        return files


class _WordsOnlySearch(BasePlugin):
    """Hides displays, plots and inline markup while a page is indexed. They are most of it, and slow to parse."""

    _whole: str | None = None

    @event_priority(50)
    def _hide(self, context: object, *, page: Page, **_others: object) -> None:
        self._whole = page.content
        page.content = _WITHOUT_WORDS.sub("", page.content or "")

    @event_priority(-50)
    def _restore(self, context: object, *, page: Page, **_others: object) -> None:
        page.content = self._whole

    on_page_context = CombinedEvent(_hide, _restore)


def site_files(title: str, language: str, content: SiteContent) -> dict[str, bytes]:
    """Return the site's files by path."""
    with TemporaryDirectory(prefix="fitproof-") as temporary:
        docs = Path(temporary, "docs")
        site = Path(temporary, "site")
        docs.mkdir()
        theme = {**_THEME, "language": _language_of_theme(language)}
        settings = io.StringIO(json.dumps({**_SETTINGS, "theme": theme}))  # JSON is YAML
        config = load_config(
            settings, site_name=html.escape(title), nav=content.navigation, docs_dir=str(docs), site_dir=str(site)
        )
        config.plugins["pages"] = _GivenPages(content)
        config.plugins["words-only-search"] = _WordsOnlySearch()
        build(config)
        paths = {path.relative_to(site).as_posix(): path for path in sorted(site.rglob("*")) if path.is_file()}
        files = {name: path.read_bytes() for name, path in paths.items() if name not in _NEED_A_SERVER}
    # A page on the disk may not fetch a file, so there Material loads the index as a script.
    files[f"{_SEARCH_INDEX}.js"] = b"var __index = " + files[f"{_SEARCH_INDEX}.json"]
    return files


def _language_of_theme(language: str) -> str:
    """Return Material's name for a language, or English if it has no controls in that one."""
    name = language.replace("_", "-")
    words = package_files("material").joinpath("templates", "partials", "languages", f"{name}.html")
    return name if words.is_file() else "en"
