"""The MkDocs plugin in other people's sites, and the Markdown extension for maths."""

import socket
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import pytest
from markdown import markdown
from mkdocs.exceptions import Abort

FENCES = "markdown_extensions: [admonition, pymdownx.superfences]"
TABS = "markdown_extensions: [{pymdownx.superfences: {preserve_tabs: true}}]"


def block(*keys, fence="```"):
    return "\n".join([f"{fence}fitproof", 'equation = "mean"', *keys, fence, ""])


REFUTED = block('claims = ["c = sum(y)"]')


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs", "material"])
def test_a_block_becomes_a_derivation_under_any_theme(mkdocs, tmp_path, theme):
    text = "# Notes\n\n## Week 1\nBefore.\n" + block('title = "Weighing"', 'data = "d.csv"') + "After."
    files = {"docs/week/one.md": text, "docs/week/d.csv": "y\n1234\n1240\n"}
    page = mkdocs(files, f"theme: {theme}\nstrict: true", "week/one/index.html")
    for part in ("<p>Before.</p>", '<h3 id="weighing">', "<mn>1237</mn>", "<svg", "<p>After.</p>"):
        assert part in page
    assert "../../assets/fitproof/fitproof.css" in page
    assert (tmp_path / "site/assets/fitproof/STIXTwoMath-Regular.ttf").exists()


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (REFUTED, ""),
        (REFUTED, FENCES),
        (REFUTED, TABS),
        (REFUTED.replace("```", "~~~~"), ""),
        (REFUTED.replace("fitproof", " { .fitproof }"), ""),
        ("!!! note\n\n" + textwrap.indent(REFUTED, "    "), FENCES),
        ("1. An item\nthat runs on\n\n" + textwrap.indent(REFUTED, "    "), ""),
        (textwrap.indent(REFUTED, "> "), FENCES),
        ("```python\nx = 1\n```\n\nA title\n~~~~~~~\n\n" + REFUTED, ""),
    ],
)
def test_a_refuted_claim_fails_the_build(mkdocs, caplog, text, settings):
    with pytest.raises(Abort):
        mkdocs({"docs/index.md": text}, settings)
    assert "index.md" in caplog.text and "Counterexample" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (block("titel = 'x'"), "Did you mean title?"),
        (block()[:-4] + "Unclosed.", "not valid TOML"),
        (block("data = 'no'"), "no such"),
    ],
)
def test_other_faults_fail_it_too(mkdocs, caplog, text, message):
    with pytest.raises(Abort):
        mkdocs({"docs/index.md": text})
    assert message in caplog.text


@pytest.mark.parametrize("settings", ["", FENCES])
@pytest.mark.parametrize("wrap", ["````markdown\n{}````", "~~~\n{}~~~", "<!--\n{}-->", "Write:\n\n    {}"])
def test_a_block_that_is_only_shown_stays_text(mkdocs, settings, wrap):
    page = mkdocs(
        {"docs/index.md": wrap.format(REFUTED.replace("\n", "\n    ") if "    " in wrap else REFUTED)}, settings
    )
    assert "c = sum(y)" in page and "<math" not in page


def test_blocks_nest_and_keep_their_order(mkdocs):
    text = "!!! note\n\n" + textwrap.indent(block('title = "First"'), "    ") + "\nOut.\n\n" + block('title = "Second"')
    page = mkdocs({"docs/index.md": text}, FENCES)
    places = [
        page.index(part) for part in ('"admonition note"', "First</span></h2>", "</div>\n<p>Out.", "Second</span></h2>")
    ]
    assert places == sorted(places)


def test_the_sites_own_markup_and_ours_do_not_meet(mkdocs):
    extensions = "[{pymdownx.arithmatex: {generic: true}}, pymdownx.caret, pymdownx.smartsymbols, attr_list]"
    text = "Mine is $e^x$\n\n" + block('title = "$p$ ^^q^^ (c) {: .r }"')
    page = mkdocs({"docs/index.md": text}, f"markdown_extensions: {extensions}")
    assert page.count('class="arithmatex"') == 1 and r"\(e^x\)" in page
    assert "^^q^^ (c)" in page and 'class="r"' not in page and "<math" in page
    assert "Mine is $e^x$" in mkdocs({"docs/index.md": text})


def test_serve_follows_data_outside_docs(mkdocs, tmp_path):
    mkdocs({"docs/index.md": block('data = "../a.csv"'), "a.csv": "y\n1001\n", "b.csv": "y\n3003\n"})
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def shows(number):
        for _ in range(600):
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://{address}/", timeout=30) as page:
                if f"<mn>{number}</mn>" in page.read().decode():
                    return True
            time.sleep(0.1)
        return False

    with subprocess.Popen(
        [sys.executable, "-m", "mkdocs", "serve", "--livereload", "-a", address], cwd=tmp_path
    ) as server:
        try:
            assert shows(1001)
            for name, text, number in [
                ("a.csv", "y\n2002\n", 2002),
                ("docs/index.md", block('data = "../b.csv"'), 3003),
                ("b.csv", "y\n4004\n", 4004),
            ]:
                (tmp_path / name).write_text(text)
                assert shows(number)
        finally:
            server.terminate()


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$a_1*b$ and $c_1*d$, or $`e`$", 3),
        ("$$\n\\begin{aligned}\na &= b \\\\\n&= c\n\\end{aligned}\n$$", 1),
        ("| a |\n|---|\n| $x$ |", 1),
        ("From $5 to $6, or $5-$6", 0),
        (r"\$x\$ and `$x$` and ``a ` $x$``", 0),
        ("```\n$x$\n```", 0),
    ],
)
def test_what_counts_as_maths(text, formulas):
    html = markdown(text, extensions=["fitproof.rendering.maths", "tables", "fenced_code"])
    assert html.count("<math") == formulas
    assert ("$" in html) == (not formulas) and "<em>" not in html


def test_bad_tex_is_an_error():
    with pytest.raises(ValueError, match="Cannot typeset .nonsense"):
        markdown(r"$\nonsense$", extensions=["fitproof.rendering.maths"])
