"""`fitproof generate`, and its packages where nothing but NumPy is installed."""

import json
import pickle
import subprocess
import sys
import venv
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest

import fitproof

CELL = ["F = gain*V + offset", "--params", "gain offset", "--sigma", "u", "--output", "zero=-offset/gain"]
USE = """
def use(cell, decay, np):
    x = 1 + np.arange(20_000) / 7
    y, u = np.exp(np.sin(x)), 1 + x % 3
    fits = cell.fit(x, y, u), decay.fit(x, y), (decay.sums(x[:9], y[:9]) + decay.sums(x[9:], y[9:])).fit()
    many = decay.fit_rolling(x[:20], y[:20], window=5).params["a"][4:].tolist()
    return repr([(f.params, f.outputs, f.stderr, f.rss, f.predict(2.5), str(f)) for f in fits] + many)
"""


def modules():
    return sorted(path.stem for path in Path("lab").glob("[!_]*.py"))


@pytest.mark.skipif(sys.platform == "win32", reason="links NumPy into the environment")
def test_the_same_bits_with_only_numpy(run, tmp_path):
    assert run("generate", *CELL, "--name", "cell", "-o", "lab")[0] == 0
    status, printed = run("generate", "exponential", "--name", "減衰", "-o", "lab")
    assert status == 0 and "also holds cell" in printed and "from lab import 減衰" in printed
    assert Path("lab/py.typed").exists()

    venv.create("bare", symlinks=True)
    for part in Path(distribution("numpy").locate_file("")).glob("numpy*"):
        if part.name in ("numpy", "numpy.libs"):
            next(Path("bare").glob("lib/*/site-packages")).joinpath(part.name).symlink_to(part)
    code = f"""{USE}
import importlib.util, numpy, pickle
assert not any(map(importlib.util.find_spec, ["fitproof", "sympy", "numba"]))
from lab import cell, 減衰
assert pickle.loads(pickle.dumps(減衰.sums([1], [2]))) == 減衰.sums([1], [2])
pickle.dump(use(cell, 減衰, numpy), open("result", "wb"))
"""
    subprocess.run([tmp_path / "bare/bin/python", "-E", "-s", "-c", code], check=True)

    model = fitproof.Model(CELL[0], params=CELL[2], sigma="u", outputs={"zero": "-offset/gain"})
    exec(USE, here := {})
    solvers = (fitproof.derive(each).solver() for each in (model, "exponential"))
    assert pickle.loads(Path("result").read_bytes()) == here["use"](*solvers, np)


def test_adding_replacing_and_dropping_models(run):
    run("generate", "anchored_line", "--name", "one", "-o", "lab")
    one = Path("lab/one.py").read_bytes()
    run("generate", "mean", "--name", "two", "-o", "lab")
    run("generate", "proportional", "--name", "two", "-o", "lab")
    assert Path("lab/one.py").read_bytes() == one
    assert "y = a*x" in Path("lab/two.py").read_text("utf-8")
    Path("lab/one.py").unlink()
    run("generate", "mean", "--name", "three", "-o", "lab")
    assert modules() == ["three", "two"]


@pytest.mark.parametrize("mine", ["__init__.py", "one.py"])
def test_a_users_file_is_never_overwritten(run, mine):
    Path("lab").mkdir()
    Path("lab", mine).write_text("mine")
    status, printed = run("generate", "mean", "--name", "one", "-o", "lab")
    assert (status, printed.count("\n")) == (2, 1) and mine in printed
    assert [path.read_text() for path in Path("lab").iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["", "../up", "a-b", "class", "_runtime", "__init__", "2nd", "µ", "x" * 300, "ONE"])
def test_bad_names(run, name):
    run("generate", "mean", "--name", "one", "-o", "lab")
    assert run("generate", "mean", "--name", name, "-o", "lab")[0] == 2
    assert modules() == ["one"]


def test_a_record_with_a_damaged_model(run):
    run("generate", "mean", "--name", "one", "-o", "lab")
    record = Path("lab/.fitproof-generate.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"notes": {"one": 1}}))
    assert "damaged" in run("generate", "mean", "--name", "two", "-o", "lab")[1]


def test_a_full_disk_gives_one_line(run, monkeypatch):
    def full(path, content):
        raise OSError(28, "No space left on device", str(path))

    monkeypatch.setattr(Path, "write_bytes", full)
    assert run("generate", "mean", "--name", "one", "-o", "lab") == (2, "Cannot use lab: the disk is full.\n")
    assert not Path("lab").exists()
