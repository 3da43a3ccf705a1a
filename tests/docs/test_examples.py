"""Follow the README and each page of the manual from top to bottom, in a folder that holds only `files/`.

- A block with `title="NAME"` is saved under that name.
- A `python` block is run, and so are the tests that it defines. A `text` block straight after it is what it prints.
- In a `console` or `sh` block, `fitproof` and `pdflatex` are run. They must print what is shown, where `...` stands for
  any text, or else succeed. `echo $?` shows the last exit status.
"""

import io
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE, OutputChecker
from pathlib import Path

import pytest

from fitproof.cli import main

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(
    r'^(?P<fence>```+)(?P<kind>\w*)(?: title="(?P<file>[^"]+)")?\n(?P<text>.*?)^(?P=fence)\n'
    r"(?:\n```text\n(?P<shown>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)


def check(shown, printed, source):
    assert OutputChecker().check_output(shown, printed, ELLIPSIS | NORMALIZE_WHITESPACE), f"{source}\n{printed}"


def run_python(text, shown, names):
    with redirect_stdout(printed := io.StringIO()):
        exec(text, names)
    if shown:
        check(shown, printed.getvalue(), text)
    for test in [names.pop(name) for name in list(names) if name.startswith("test_")]:
        for arguments in zip(test.pytestmark[0].args[1]) if hasattr(test, "pytestmark") else [()]:
            test(*arguments)


def run_commands(text, prompt):
    status = None
    for part in re.split(rf"(?m)^{prompt}", text.replace("\\\n", ""))[1:]:
        command, _, shown = part.partition("\n")
        if command.startswith("fitproof ") and "Filip.dat" not in command:  # NIST's files are not in the repository
            with redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
                status = main(shlex.split(command, comments=True)[1:])
            assert shown or status == 0, f"{command}\n{printed.getvalue()}"
            check(shown or "...", printed.getvalue(), command)
        elif command == "echo $?":
            assert int(shown) == status
        elif command.startswith("pdflatex "):
            if not shutil.which("pdflatex"):
                pytest.skip("the rest needs pdflatex")
            subprocess.run(shlex.split(command), stdin=subprocess.DEVNULL, check=True)


def follow(page):
    names = {}
    for block in BLOCK.finditer(page):
        if block["file"]:
            Path(block["file"]).write_text(block["text"], "utf-8")
        elif block["kind"] == "python":
            run_python(block["text"], block["shown"], names)
        elif block["kind"] in ("console", "sh"):
            run_commands(block["text"], r"\$ " if block["kind"] == "console" else "")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("files"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run_as_shown(page):
    follow((ROOT / page).read_text("utf-8"))


@pytest.mark.parametrize(
    "page",
    [
        "```python\nprint(1)\n```\n\n```text\n2\n```\n",
        "```python\ndef test_it():\n    assert False\n```\n",
        "```console\n$ fitproof verify line a=a\n...refuted...\n```\n",
        "```console\n$ fitproof verify line a=a\n...\n$ echo $?\n1\n```\n",
        "```sh\nfitproof list\nfitproof derive lien\n```\n",
    ],
)
def test_a_wrong_example_is_caught(page):
    with pytest.raises(AssertionError):
        follow(page)
