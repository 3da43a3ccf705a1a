"""From pages of Markdown to the files of a site that works straight from the disk."""

import html
import io
import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mkdocs.commands.build import build
from mkdocs.config import load_config

from fitproof.rendering.document import printable

STYLE = {"assets/site.css": Path(__file__).with_name("material.css").read_text("utf-8")}

_SETTINGS = {
    "use_directory_urls": False,  # a browser that opens files does not look for index.html in a folder
    "theme": {
        "name": "material",
        "font": False,
        "features": ["navigation.sections"],
        "palette": [
            {"media": "(prefers-color-scheme: light)", "scheme": "default"},
            {"media": "(prefers-color-scheme: dark)", "scheme": "slate"},
        ],
    },
    "plugins": ["fitproof"],
    "markdown_extensions": ["pymdownx.superfences", "fitproof.rendering.maths"],
    "exclude_docs": "*.map\nassets/javascripts/lunr/\nassets/javascripts/workers/",  # search needs a server
    "extra_css": list(STYLE),
    "extra": {"generator": False},
}
_NEED_A_SERVER = ("404.html", "sitemap.xml", "sitemap.xml.gz")


def front_matter(title: str) -> str:
    """Return the lines that give a page its title. Taken from the heading, Material would write it unescaped."""
    return f"---\ntitle: {json.dumps(html.escape(printable(title)), ensure_ascii=False)}\n---\n\n"


def site_files(title: str, pages: Mapping[str, str], nav: list[Any]) -> dict[str, bytes]:
    """Return the site's files by path. `pages` is Markdown by path, and `nav` is as in mkdocs.yml."""
    with TemporaryDirectory(prefix="fitproof-") as temporary:
        docs, site = Path(temporary, "docs"), Path(temporary, "site")
        for path, text in {**pages, **STYLE}.items():
            (docs / path).parent.mkdir(parents=True, exist_ok=True)
            (docs / path).write_text(text, "utf-8")
        settings = io.StringIO(json.dumps(_SETTINGS))  # JSON is YAML
        build(load_config(settings, site_name=html.escape(title), nav=nav, docs_dir=str(docs), site_dir=str(site)))
        files = {path.relative_to(site).as_posix(): path for path in sorted(site.rglob("*")) if path.is_file()}
        return {name: path.read_bytes() for name, path in files.items() if name not in _NEED_A_SERVER}
