"""Where `fit` and `predict` could give a wrong answer, or stay silent, without anyone noticing."""

import gc
import os
import re
import tracemalloc
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import fitproof
from fitproof.api import far_lines, table_parts
from fitproof.cli import main
from fitproof.runtime.results.remarks import far_rows
from fitproof.tables import sources


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        assert main(command.split()) == status
        return "".join(capsys.readouterr())

    return run


def write_table(x, y):
    np.savetxt("t.csv", np.column_stack([x, y]), "%.5f", ",", header="x,y", comments="")


def test_a_row_that_pulls_the_curve_to_itself_is_far_out(run):
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, 5000)
    y = x + random.normal(0, 0.1, 5000)
    x[77], y[77] = 300, 340
    write_table(x, y)
    assert "line 79 is far out" in run("fit line t.csv")


def test_a_row_is_watched_before_there_is_a_fit(run, monkeypatch):
    monkeypatch.setattr(table_parts, "_MOST_ROWS", 3000)
    x = np.repeat([1.0, 2.0], 4000)
    y = x + np.random.default_rng(0).normal(0, 0.1, 8000)
    y[1000] += 1
    write_table(x, y)
    assert "line 1002 is far out" in run("fit line t.csv")


def test_dates_are_counted_as_they_were_for_the_fit(run):
    Path("t.csv").write_text("x,y\n2024-01-01,1\n2024-01-03,2.1\n2024-01-05,2.9\n")
    run("fit line t.csv --time-unit days --origin 2024-01-01 --save f.json")
    assert run("predict f.json t.csv") == run("predict f.json t.csv --time-unit days --origin 2024-01-01")
    assert "days since 2024-01-01" in run("predict f.json t.csv --time-unit hours", 2)
    assert "days since 2024-01-01" in run("predict f.json t.csv --time-unit days --origin 2020-01-01", 2)


@pytest.mark.parametrize("columns", ["--column x=y --column y=x", "--column x=1 --column y=2"])
def test_crossed_headers_stay_crossed(run, columns):
    Path("t.csv").write_text("y,x\n1,10\n2,21\n3,29\n4,40\n")
    Path("new.csv").write_text("x\n25\n")
    run(f"fit line t.csv {columns} --save f.json")
    assert run("predict f.json new.csv").splitlines()[1].startswith("2,25,2.5,")


def test_a_remembered_header_is_no_number_of_a_column(run):
    fitproof.fit("line", {1: [1, 2, 3, 4], 2: [10, 21, 29, 40]}, columns={"x": 1, "y": 2}).save("f.json")
    Path("new.csv").write_text("y\n25\n")
    assert run("predict f.json new.csv").splitlines()[1].startswith("2,25,2.5,")


def test_the_table_is_not_overwritten_under_another_name(run):
    write_table([1, 2, 3], [1, 2, 4])
    os.link("t.csv", "other.csv")
    assert "named twice" in run("fit line t.csv --residuals other.csv", 2)


def test_two_reports_do_not_share_a_plot(run):
    write_table([1, 2, 3], [1, 2, 4])
    run("fit line t.csv --dpi 30 --report 鉛.md")
    run("fit line t.csv --dpi 30 --report 銅.md")
    assert len(list(Path().glob("*.png"))) == 2


def test_parquet_hides_neither_a_row_of_nulls_nor_a_unit(run):
    arrow = pytest.importorskip("pyarrow")
    from pyarrow import parquet

    columns = {"x": [1, None, 2, 3], "y": [1, None, 2, 4], "t": arrow.array([1, None, 2, 3], arrow.duration("us"))}
    parquet.write_table(arrow.table({name: columns[name] for name in "xy"}), "t.parquet")
    assert "line 3" in run("fit line t.parquet", 2)
    assert "left out 1 row (line 3)" in run("fit line t.parquet --skip-missing")
    parquet.write_table(arrow.table(columns), "t.parquet")
    assert "duration[us]" in run("fit line t.parquet --column x=t --skip-missing", 2)


def test_the_height_of_a_plateau_is_ambiguous():
    x = np.arange(11.0)
    for seed in range(5):
        y = np.maximum(x - 5, 0) + np.random.default_rng(seed).normal(0, 0.05, 11)
        fit = fitproof.fit("y = a*max(x - 5, 0) + b", {"x": x, "y": y})
        with pytest.raises(fitproof.FitError, match="ambiguous"):
            fit.invert(fit.predict(2))


@pytest.mark.parametrize(
    "model",
    [
        fitproof.Model("y = a*x + b"),
        fitproof.Model("y = a*x + b", weights="x"),
        fitproof.Model("log(y) = a*x**2 + b + x"),
        fitproof.Model("y = a*x + b", constraints=["a + b = 5"]),
    ],
)
@pytest.mark.parametrize("offset", [0, 1e5])
def test_floats_clear_a_group_only_if_no_row_is_far_out(model, offset):
    random = np.random.default_rng(0)
    solver = fitproof.derive(model).solver()
    outcomes = Counter()
    for push in np.linspace(0, 1, 60):
        x = random.uniform(1, 2, 40)
        y = 2 * x + 3 + random.normal(0, 0.1, 40)
        y[5] += push
        data = {"x": x + offset, "y": y}
        fit = solver.fit(**data)
        is_cleared = far_lines._none_is_near_being_far(fit, data)
        outcomes[is_cleared, bool(far_rows(fit.diagnostics(data), fit.n, fit.dof))] += 1
    assert outcomes[True, True] == 0
    if not offset:
        assert outcomes[False, True] > 5
        assert outcomes[True, False] > 5 > outcomes[False, False]


def test_many_groups_hold_fewer_rows_each_and_still_show_a_far_one(run, monkeypatch):
    monkeypatch.setattr(far_lines, "_HELD_IN_ALL", 1000)
    monkeypatch.setattr(table_parts, "_GATHERED", 700)
    monkeypatch.setattr(sources, "BLOCK", 3000)
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, 4000)
    y = x + random.normal(0, 0.1, 4000)
    y[[10, 3001]] += 1
    rows = np.column_stack([np.arange(4000) % 2, x, y])
    np.savetxt("t.csv", rows, ["%d", "%.5f", "%.5f"], ",", header="g,x,y", comments="")
    assert re.findall(r"line (\d+) is far out", run("fit line t.csv --by g")) == ["12", "3003"]


def test_predicting_leaves_no_array_to_the_garbage_collector():
    fit = fitproof.derive("exponential").solver().fit([1, 2, 3, 4], [2.0, 4.1, 7.9, 16.5])
    x = np.linspace(1, 4, 10**5)
    fit.predict_interval(x, of="reading"), fit.invert(x + 2)
    gc.collect()
    gc.disable()
    tracemalloc.start()
    try:
        fit.predict_interval(x, of="reading")
        fit.invert(x + 2)
        left_behind, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert left_behind < x.nbytes / 4
