"""Solvers on awkward jobs, each beside its floor. Needs the `bench` extra.

Run: python tests/benchmarks/floors.py [--cpu] [--shrink N] [NAME ...]

A name selects every row that starts with it. Each row is timed on several kinds of data, and the worst is shown. On a
busy machine, pass --cpu and set FITPROOF_THREADS=1 and POLARS_MAX_THREADS=1.
"""

import argparse
import copy
import json
import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import pandas as pd
import polars as pl
import solving
from solving import compare, data, heading, one_line, rng, shown

from fitproof.runtime import acceleration, fast
from fitproof.solvers import circle, cubic, exponential, line, quadratic, sinusoid

BYTECODE = tempfile.TemporaryDirectory()  # for new processes, since an installed package has its bytecode too


def by_group(frame):
    return frame.group_by("by").agg(a=pl.cov("x", "y") / pl.var("x"), mx=pl.mean("x"), my=pl.mean("y"))


def two_points(fits):
    def job(kind):
        x, y = data("normal" if kind == "steps" else kind, (fits, 2))
        if kind == "steps":  # many of these slopes lie on a tie between two floats
            x = np.tile([0.0, 1.0], (fits, 1))
        by, x, y = np.repeat(np.arange(fits), 2), x.ravel(), y.ravel()
        frame = pl.DataFrame({"by": by, "x": x, "y": y})
        return {"fitproof": lambda: line.fit_groups(x, y, by=by), "Polars `group_by`": lambda: by_group(frame)}

    return job


def shared_x(solver, degree, fits):
    def job(kind):
        points, _, layout = kind.split(" ", 2)
        x = np.sort(rng.uniform(0, 10, int(points)))
        y = 2 * x + rng.normal(size=(fits, len(x)))
        if layout == "in columns":
            y = np.asfortranarray(y)
        return {"fitproof": lambda: solver.fit_many(x, y), "`polyfit`": lambda: np.polyfit(x, y.T, degree)}

    return job


def text_keys(rows):
    def job(kind):
        x, y = data("normal", rows)
        names, places = np.array([f"station {k}" for k in range(5000)]), rng.integers(0, 5000, rows)
        keys = names[places]
        frame = pl.DataFrame({"by": keys, "x": x, "y": y})
        by = {
            "NumPy": keys,
            "Polars": frame["by"],
            "pandas": pd.Series(keys),
            "objects": names.astype(object)[places],
            "an object for each row": keys.astype(object),
        }[kind]
        return {"fitproof": lambda: line.fit_groups(x, y, by=by), "Polars `group_by`": lambda: by_group(frame)}

    return job


def predictions(points):
    def job(kind):
        solver = {"line": line, "cubic": cubic}[kind.split(",")[0]]
        fit, x = solver.fit(*data("normal", 1000)), rng.normal(size=points)
        coefficients = np.array(list(fit))
        is_first = "first" in kind  # a copy has to set up its curve anew
        ours = (lambda: copy.copy(fit).predict(x)) if is_first else (lambda: fit.predict(x))
        return {"fitproof": ours, "`polyval`": lambda: np.polyval(coefficients, x)}

    return job


def in_new_process(before, statement):
    """Return the least time of a statement, and the peak memory in MB. The first run fills the kernels' cache."""
    code = f"""
import time, numpy as np
rng = np.random.default_rng(0)
{before}
start = time.{solving.clock.__name__}()
{statement}
seconds = time.{solving.clock.__name__}() - start
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print([seconds, int(peak.split()[1]) / 1000])
"""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": BYTECODE.name, "PYTHONDONTWRITEBYTECODE": ""}
    return min(json.loads(subprocess.check_output([sys.executable, "-c", code], env=environment)) for _ in range(3))


def first_fit():
    before = "x, y = rng.normal(size=(2, 10**6))"
    ours, _ = in_new_process(before, "from fitproof.solvers import line; line.fit(x, y)")
    theirs, _ = in_new_process(before, "np.polyfit(x, y, 1)")
    times = f"{shown(ours)} | `polyfit`, {shown(theirs)} | **{theirs / ours:.2g}×**"
    print(f"| import and one fit of 10⁶ rows | {times} | 1× | |")


def large_model(model, columns, call, floor):
    before = f"import fitproof; solver = fitproof.derive({model!r}).solver(); columns = {columns}"
    seconds, memory = in_new_process(before, f"assert solver.{call}.ok.any()")
    print(f"| `{model}`, `{call}`, in a new process | {shown(seconds)}, {memory:.0f} MB | | | {floor} | |", flush=True)


def with_outputs(fits):
    x, y = rng.uniform(1, 9, (2, fits, 20))
    calls = {}
    for solver, constants in ((exponential, {}), (circle, {}), (sinusoid, {"omega": 2})):
        name = solver.__name__.rpartition(".")[2]
        calls[f"`{name}`, {fits:,} fits"] = lambda s=solver, c=constants: s.fit_many(x, y, **c)
        calls[f"`{name}`, one fit's outputs"] = lambda s=solver, c=constants: s.fit(x[0], y[0], **c).outputs
    for title, seconds in solving.best(calls).items():
        print(f"| {title} | {shown(seconds)} | | | | |")


def rows(shrink):
    million, fits = 10**6 // shrink, 250_000 // shrink
    layouts = [f"{points} points {layout}" for points in (10, 20, 100) for layout in ("in rows", "in columns")]
    rolling = "fit_rolling(*columns, window=250)"
    return {
        "rolling-exact": lambda: compare(
            "rolling line, noise-free or interpolated y",
            solving.rolling(["polars-ols"], million),
            "1×",
            ["noise-free", "doubled", "interpolated"],
        ),
        "two-points": lambda: compare(
            "200,000 lines through two points", two_points(200_000 // shrink), "1×", ["normal", "timestamps", "steps"]
        ),
        "shared-line": lambda: compare("250,000 lines that share one x", shared_x(line, 1, fits), "3×", layouts),
        "shared-quadratic": lambda: compare("the same, quadratics", shared_x(quadratic, 2, fits), "2×", layouts),
        "text-keys": lambda: compare(
            "`fit_groups` on 5,000 text keys",
            text_keys(million),
            "0.7×",
            ["NumPy", "Polars", "pandas", "objects", "an object for each row"],
        ),
        "first-fit": first_fit,
        "predict": lambda: compare("`predict`, 500,000 points", predictions(500_000), "0.5×", ["line", "cubic"]),
        "predict-first": lambda: compare(
            "the same, a fit's first call", predictions(500_000), "0.5×", ["line, first", "cubic, first"]
        ),
        "rolling-noisy": lambda: compare("rolling line, noisy", solving.rolling(["pandas cov/var"], million), "1×"),
        "ten-predictors": lambda: compare("10 predictors, 10⁶ rows", solving.ten_predictors, "2×"),
        "ten-rows": lambda: compare("line, 10 rows", one_line(10, ["`polyfit`"]), "1.2×"),
        "large-linear10": lambda: large_model("linear10", "rng.normal(size=(11, 18_000))", rolling, "2 s, 400 MB"),
        "large-linear20": lambda: large_model("linear20", "rng.normal(size=(21, 5_000))", rolling, "2 s, 400 MB"),
        "large-poly10": lambda: large_model("poly10", "rng.normal(size=(2, 19_000))", rolling, "10 s, 400 MB"),
        "large-poly6": lambda: large_model("poly6", "rng.uniform(0, 10, (2, 40_000, 25))", "fit_many(*columns)", "1 s"),
        "outputs": lambda: with_outputs(100_000 // shrink),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Names: {', '.join(rows(1))}")
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--cpu", action="store_true", help="measure processor time")
    parser.add_argument("--shrink", type=int, default=1, help="divide the sizes of the many fits by this")
    parser.add_argument("--each", action="store_true", help="show every kind of data")
    options = parser.parse_args()
    solving.clock = time.process_time if options.cpu else time.perf_counter
    solving.show_each = options.each
    acceleration._kernels = fast
    line.fit_rolling(*data("noise-free", 10**5), window=9), line.fit(*data("normal", 99))  # load every kernel
    heading()
    for name, row in rows(options.shrink).items():
        if name.startswith(tuple(options.names)):
            row()
