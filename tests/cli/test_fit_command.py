"""`fitproof fit` and `fitproof list`, as a user runs them."""

import json
import math
import sys
import tracemalloc
from fractions import Fraction

import pytest

from fitproof import solve_exact
from fitproof.api import table_parts
from fitproof.cli import fit as fit_command
from fitproof.cli import main
from fitproof.model import CATALOGUE
from fitproof.model.examples import EXAMPLES
from fitproof.tables import sources

STAFFING = "x,y\n17,173\n4,60\n6,80\n10,127\n5,63\n9,111\n"
GROUPS = "site,x,y\nb,1,2\na,1,1\nb,2,4\nlonely,1,1\na,2,0\nb,3,6\n"


@pytest.fixture
def run(capsys, tmp_path):
    def run(model, content, *options):
        (tmp_path / "data.csv").write_text(content, "utf-8")
        source = content if content.startswith("example:") else str(tmp_path / "data.csv")
        status = main(["fit", model, source, *map(str, options)])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in options and not status else out, err

    return run


def test_text(run):
    status, out, err = run("line", STAFFING.upper(), "--predict", "x=12")
    assert (status, err) == (0, "")
    for part in ["6 rows", "x is X", "parameters a, b", repr(2052 / 227), "R²", "residual SD", "y = 133.97209985316"]:
        assert part in out


def test_json(run):
    _, found, _ = run("line", STAFFING, "--json", "--predict", "x=8.5")
    assert found["params"] == {"a": 2052 / 227, "b": 17363 / 681}
    assert (found["variables"], found["outputs"], found["n"], found["dof"]) == (["x", "y"], {}, 6, 4)
    assert found["covariance"][0][0] == pytest.approx(found["stderr"]["a"] ** 2)
    at_the_mean = {"at": {"x": "8.5"}, "value": 614 / 6, "stderr": pytest.approx(found["residual_sd"] / math.sqrt(6))}
    assert found["predictions"] == [at_the_mean]
    _, found, _ = run("line", "x,y\n0.1,0.3\n0.2,0.6\n", "--json")
    assert (found["params"], found["rss"], found["stderr"]) == ({"a": 3, "b": 0}, 0, {"a": None, "b": None})


def test_exact(run):
    assert run("line", STAFFING, "--json", "--exact")[1]["params"] == {"a": "2052/227", "b": "17363/681"}
    assert "2052/227" in run("line", STAFFING, "--exact")[1]
    quotients = "x,y\n3,1\n7,2\n9,4\n"
    expected = solve_exact("y = a/x + b", {"x": [3, 7, 9], "y": [1, 2, 4]})
    assert run("y = a/x + b", quotients, "--json", "--exact")[1]["params"] == {k: str(v) for k, v in expected.items()}
    assert f"a = {expected['a']}" in run("y = a/x + b", quotients, "--exact")[1]


@pytest.mark.parametrize("name", CATALOGUE)
def test_each_model_fits_its_example(run, name):
    key = CATALOGUE[name].examples[0]
    expected = solve_exact(name, EXAMPLES[key].data | EXAMPLES[key].constants)
    assert run(name, f"example:{key}", "--json")[1]["params"] == pytest.approx(expected, rel=1e-14)


def test_model_options(run):
    options = ["--set", "lam=1", "--penalty", "lam*k**2", "--params", "k c", "--output", "twice=2*k", "--column", "u=x"]
    _, found, _ = run("y = k*u + c", "x,y\n-1,48\n0,50\n1,52\n", "--json", *options)
    assert (found["params"], found["outputs"]) == ({"k": 4 / 3, "c": 50}, {"twice": 8 / 3})


def test_several_points_of_several_variables(run):
    points = ["--predict", "x=1,y=2", "--predict", "y=0", "--predict", "x=5"]
    _, found, _ = run("plane", "x,y,z\n0,0,1\n1,0,3\n0,1,4\n1,1,6\n", "--json", *points)
    assert [prediction["value"] for prediction in found["predictions"]] == [9, 11]


def test_dates(run):
    content = "x,y\n2024-01-01 08:00,1\n2024-01-02 16:00,5\n2024-01-04,9\n"
    options = ["--json", "--exact", "--time-unit", "days", "--origin", "2024-01-01", "--predict", "x=2024-01-05"]
    _, found, _ = run("line", content, *options)
    assert (found["params"], found["predictions"][0]["value"]) == ({"a": "3", "b": "0"}, 12)
    assert found["columns"]["x"] == "x (days since 2024-01-01)"
    _, found, _ = run("log(y) = a*log(x) + b", "x,y\n1970-01-01 08:00,1\n1970-01-02,3\n", *options[:1], *options[2:4])
    assert found["params"]["a"] == pytest.approx(1, rel=1e-14)


def test_groups(run):
    status, found, _ = run("line", GROUPS, "--by", "SITE", "--json")
    assert (status, found["by"], list(found["groups"])) == (0, "site", ["b", "a", "lonely"])
    assert [found["groups"][label]["params"] for label in "ba"] == [{"a": 2, "b": 0}, {"a": -1, "b": 2}]
    assert "point" in found["groups"]["lonely"]["error"]
    assert "== site: lonely ==\nNo fit." in run("line", GROUPS, "--by", "site")[1]


def test_chunks_and_groups_do_not_change_the_answer(run, monkeypatch):
    rows = [(f"g{i % 3}", f"{math.sin(i) * 10:.18e}", f"{math.cos(i * i):.18e}") for i in range(900)]
    content = "g,x,y\n" + "".join(",".join(row) + "\n" for row in rows)
    for module, name, size in (
        (sources, "BLOCK", 3000),
        (table_parts, "_GATHERED", 700),
        (table_parts, "_MOST_ROWS", 70),
    ):
        monkeypatch.setattr(module, name, size)
    _, found, _ = run("line", content, "--by", "g", "--json", "--exact")
    for label, group in found["groups"].items():
        data = {"x": [x for g, x, _ in rows if g == label], "y": [y for g, _, y in rows if g == label]}
        assert {name: Fraction(value) for name, value in group["params"].items()} == solve_exact("line", data)
    assert "line 902" in run("exponential", content.replace(",-", ",") + "g1,1,-1\n", "--by", "g")[1]


def test_memory_does_not_grow_with_the_rows(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sources, "BLOCK", 20_000)
    monkeypatch.setattr(table_parts, "_GATHERED", 20_000)
    peaks = []
    for repeats in (3000, 3000, 30_000):
        (tmp_path / "long.csv").write_text(STAFFING + STAFFING[4:] * repeats)
        tracemalloc.start()
        assert main(["fit", "line", str(tmp_path / "long.csv")]) == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_notes_go_to_standard_error(run):
    status, found, err = run("line", STAFFING + "3,\nTotal,614\n", "--json", "--skip-missing")
    assert (status, found["n"], len(found["notes"])) == (0, 6, 2)
    assert "1 row (line 8) with a missing value" in err and "(line 9), as a total" in err


def test_a_long_run_shows_progress_on_a_terminal(run, monkeypatch):
    monkeypatch.setattr(fit_command, "_PATIENCE", -1)
    assert run("line", STAFFING)[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "6 rows" in run("line", STAFFING)[2]


def test_plots(run, tmp_path):
    content = STAFFING.replace("x,y", "Load (kg),$out$")
    assert run("line", content, "--column", "x=load", "--column", "y=2", "--plot", tmp_path / "p.svg")[0] == 0
    assert ">Load (kg)<" in (tmp_path / "p.svg").read_text("utf-8") and ">$out$<" in (tmp_path / "p.svg").read_text(
        "utf-8"
    )
    assert run("line", GROUPS.replace("b,", "../b,"), "--by", "site", "--plot", tmp_path / "g.png", "--dpi", 40)[0] == 0
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["g-.._b.png", "g-a.png"]


@pytest.mark.parametrize(
    ("model", "content", "options", "message"),
    [
        ("line", "x,y\n2,1\n2,3\n", [], "values of x"),
        ("exponential", "x,y\n\n1,1\n2,-3\n", [], "line 4 of"),
        ("ridge_line", STAFFING, [], "--set lam="),
        ("ridge_line", STAFFING, ["--set", "lam=much"], "much"),
        ("line", STAFFING, ["--set", "lam"], "NAME=VALUE"),
        ("line", STAFFING, ["--predict", "y=3"], "--predict x=12"),
        ("line", STAFFING, ["--predict", "x=1,5"], "'1,5' is no value for x"),
        ("circle", "example:ring", ["--predict", "x=1,y=1"], "Cannot predict"),
        ("line", STAFFING, ["--plot", "p.gif"], ".png"),
        ("line", STAFFING, ["--plot", "no/such/folder/p.png"], "no such file"),
        ("line", STAFFING, ["--by", "site"], "no column site"),
        ("line", STAFFING, ["--by", "x"], "No group has a fit"),
        ("y = a*exp(b*x)", STAFFING, [], "log(y)"),
    ],
)
def test_bad_input(run, model, content, options, message):
    status, out, err = run(model, content, *options)
    assert (status, out) == (2, "")
    assert message in err and "Traceback" not in err


def test_list(capsys):
    assert main(["list"]) == 0
    names = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line}
    assert names >= {*CATALOGUE, "poly0", "linear1", *(f"example:{name}" for name in EXAMPLES)}


@pytest.mark.parametrize("command", [["derive", "exponential"], ["audit", "exponential", "statistics:correlation"]])
def test_other_commands_read_data_as_fit_does(command, capsys, tmp_path):
    (path := tmp_path / "gaps.csv").write_text("x,y\n1,2\n2,\n3,-4\n")
    for options, message in [
        (["--data", path], "--skip-missing leaves out"),
        (["--data", path, "--skip-missing"], f"line 4 of {path}"),
        (["--data", path, "--penalty", "k*a**2", "--constants", "k"], "--set k=2"),
        (["--column", "x=1"], "--data FILE"),
    ]:
        assert main([*command, *map(str, options)]) == 2
        assert message in capsys.readouterr().err
