"""The MkDocs plugin: `plugins: [fitproof]` turns each fenced `fitproof` block into a checked derivation."""

import atexit
import gc
import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from fitproof.project.errors import ProjectError, located
from fitproof.rendering.assets import SCRIPT, STYLESHEET, assets
from fitproof.site.blocks import BlocksExtension, InsertedPage
from fitproof.site.files import TypesetFile

log = logging.getLogger("mkdocs.plugins.fitproof")

_LONGEST_QUOTE = 80  # characters of a block in a message


class _FileVersion(NamedTuple):
    """What changes when a data file does."""

    path: Path
    modified: int
    changed: int
    size: int


class _BlockVersion(NamedTuple):
    """All that a block's page depends on."""

    text: str
    heading_level: int
    data: _FileVersion | None


class FitproofPlugin(BasePlugin):
    """Adds our Markdown extension, stylesheet, script and font to a site, and changes nothing else in it."""

    def __init__(self) -> None:
        self._folder = Path()
        self._blocks = BlocksExtension(self._render)
        self._server: LiveReloadServer | None = None
        self._data_files: set[Path] = set()
        # The pages of this build and of the last, so that `mkdocs serve` derives only what has changed.
        self._pages: dict[_BlockVersion, InsertedPage] = {}
        self._earlier: dict[_BlockVersion, InsertedPage] = {}

    def on_startup(self, *, command: str, dirty: bool) -> None:
        """MkDocs keeps a plugin from one rebuild to the next only if it has this method."""
        atexit.register(gc.freeze)  # or Python would search SymPy and Matplotlib for garbage on its way out

    def on_config(self, config: MkDocsConfig) -> None:
        config.markdown_extensions.append(self._blocks)
        config.extra_css.insert(0, STYLESHEET)  # first, so that the site's own rules win
        config.extra_javascript.append(SCRIPT)

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        for path, content in assets().items():
            files.append(File.generated(config, path, content=content))

    def on_page_markdown(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        if isinstance(page.file, TypesetFile):
            return self._blocks.markdown_for(InsertedPage(page.file.linked_body(files), page.file.typeset.controls))
        self._folder = Path(page.file.src_dir or config.docs_dir, page.file.src_uri).parent
        return markdown

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        self._earlier = self._pages
        self._pages = {}

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Callable[..., object]) -> None:
        self._server = server
        for path in self._data_files:
            server.watch(str(path))

    def _render(self, text: str, level: int) -> InsertedPage:
        """Return a block's page. Whatever is wrong with the block stops the build, with or without --strict."""
        from fitproof.api.deriving import derive  # a site with no block need not load SymPy
        from fitproof.project.file import read_block
        from fitproof.project.pages import model_page

        lines = text.strip().splitlines()
        first_line = lines[0] if lines else ""
        try:
            with located(f"In the fitproof block that begins `{first_line[:_LONGEST_QUOTE]}`"):
                entry = read_block(text, self._folder)
                data_version = self._watch(entry.data) if isinstance(entry.data, Path) else None
                version = _BlockVersion(text, level, data_version)
                known = self._pages.get(version) or self._earlier.get(version)
                if known is None:
                    page = model_page(derive(entry.model), entry, log.info)
                    known = InsertedPage(page.body, page.controls, level)
                self._pages[version] = known
        except ProjectError as error:
            raise PluginError(str(error)) from error
        return self._pages[version]

    def _watch(self, path: Path) -> _FileVersion | None:
        """Have `mkdocs serve` watch a data file, and return its present version."""
        if not path.is_file():
            return None
        if self._server and path not in self._data_files:
            self._server.watch(str(path))
        self._data_files.add(path)
        status = path.stat()
        return _FileVersion(path, modified=status.st_mtime_ns, changed=status.st_ctime_ns, size=status.st_size)
