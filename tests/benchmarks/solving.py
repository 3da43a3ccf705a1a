"""Solvers beside their peers. Run: python tests/benchmarks/solving.py [SECTION ...]   (needs the `bench` extra)

Sections: targets, numpy, others, scaling, startup. Each time is the best of several, ours and the peers' taken in
turn. A row of targets is timed on normal, timestamp-offset and integer data, and the worst ratio is the one shown.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import polars_ds as pds
import polars_ols
from scipy.stats import linregress
from sklearn.linear_model import LinearRegression
from statsmodels.regression.rolling import RollingOLS

import fitproof
from fitproof.runtime import acceleration, fast
from fitproof.solvers import cubic, exponential, line, weighted_line

rng = np.random.default_rng(2027)
KINDS = ("normal", "timestamps", "integers")
clock = time.perf_counter
show_each = False  # kind of data, and not only the worst


def data(kind, shape):
    if kind in ("noise-free", "doubled"):
        x = rng.normal(size=shape)
        return x, 2 * x if kind == "doubled" else 0.3 * x + 0.1
    if kind == "interpolated":
        x = np.arange(float(shape))
        return x, np.interp(x, x[::1000], rng.normal(size=len(x[::1000])))
    if kind == "normal":
        x = rng.normal(size=shape)
        return x, 2 * x + 1 + rng.normal(size=shape)
    if kind == "timestamps":
        x = 1.7e9 + np.cumsum(rng.uniform(0.5, 1.5, shape), axis=-1)
        return x, 1e-3 * (x - 1.7e9) + rng.normal(size=shape)
    x = rng.integers(0, 10 if np.ndim(shape) else 1000, shape)
    return x, 2 * x + rng.integers(-5, 6, shape)


def best(calls, budget=0.4):
    """The least time of each call, over three turns. The pause lets the last library's threads go to sleep."""
    times = dict.fromkeys(calls, np.inf)
    for _ in range(3):
        for name, call in calls.items():
            if times[name] < np.inf and times[name] > 3:
                continue
            time.sleep(0.15)
            end, runs = time.perf_counter() + budget / 3, 0
            while not runs or time.perf_counter() < end:
                start = clock()
                call()
                times[name], runs = min(times[name], clock() - start), runs + 1
    return times


def shown(seconds):
    return (
        f"{seconds * 1e6:.0f} µs"
        if seconds < 1e-3
        else f"{seconds * 1e3:.3g} ms"
        if seconds < 0.999
        else f"{seconds:.2f} s"
    )


def compare(title, job, target="", kinds=KINDS):
    rows = []
    for kind in kinds:
        times = best(job(kind))
        ours = times.pop("fitproof")
        peer = min(times, key=times.get)
        rows.append((times[peer] / ours, kind, ours, peer, times[peer]))
    for ratio, kind, ours, peer, theirs in rows if show_each else [min(rows)]:
        cells = [title, shown(ours), f"{peer}, {shown(theirs)}", f"**{ratio:.2g}×**", target, kind]
        print(f"| {' | '.join(cells)} |", flush=True)


def heading():
    print("\n| job | fitproof | fastest peer | speed-up | target | worst data |\n|---|---|---|---|---|---|")


def one_line(rows, peers):
    def job(kind):
        x, y = data(kind, rows)
        frame = pl.DataFrame({"x": x, "y": y})
        calls = {
            "`polyfit`": lambda: np.polyfit(x, y, 1),
            "`linregress`": lambda: linregress(x, y),
            "polars-ds": lambda: frame.select(pds.lin_reg("x", target="y", add_bias=True)),
            "centred NumPy": lambda: (d := x - x.mean()) @ (y - y.mean()) / (d @ d),
        }
        return {"fitproof": lambda: line.fit(x, y)} | {name: calls[name] for name in peers}

    return job


def one_cubic(kind):
    x, y = data(kind, 10**6)
    return {
        "fitproof": lambda: cubic.fit(x, y),
        "`Polynomial.fit`": lambda: np.polynomial.Polynomial.fit(x, y, 3),
        "`polyfit`": lambda: np.polyfit(x, y, 3, full=True),
    }


def ten_predictors(kind):
    columns = [data(kind, 10**6)[0] for _ in range(10)]
    y, solver = (
        sum(columns) + data("integers" if kind == "integers" else "normal", 10**6)[1],
        fitproof.derive("linear10").solver(),
    )
    frame = pl.DataFrame({f"x{k}": column for k, column in enumerate(columns)} | {"y": y})
    matrix = np.column_stack([*columns, np.ones(10**6)])
    return {
        "fitproof": lambda: solver.fit(*columns, y),
        "polars-ds": lambda: frame.select(pds.lin_reg(*frame.columns[:-1], target="y", add_bias=True)),
        "`lstsq`": lambda: np.linalg.lstsq(matrix, y),
        "scikit-learn": lambda: LinearRegression().fit(matrix[:, :-1], y),
    }


def small_fits(form, fits=200_000):
    def job(kind):
        x, y = data(kind, (fits, 20))
        if form == "shared":
            return {"fitproof": lambda: line.fit_many(x[0], y), "`polyfit`": lambda: np.polyfit(x[0], y.T, 1)}
        order = rng.permutation(x.size) if form == "shuffled" else slice(None)
        by, u, v = np.repeat(np.arange(fits), 20)[order], x.ravel()[order], y.ravel()[order]
        frame, slope = pl.DataFrame({"by": by, "x": u, "y": v}), pl.cov("x", "y") / pl.var("x")
        calls = {
            "fitproof": lambda: line.fit_many(x, y) if form == "many" else line.fit_groups(u, v, by=by),
            "Polars `group_by`": lambda: frame.group_by("by").agg(a=slope, mx=pl.mean("x"), my=pl.mean("y")),
        }
        return calls | ({} if form == "shuffled" else {"`linregress`": lambda: linregress(x, y, axis=1)})

    return job


def rolling(peers, rows=10**6):
    def job(kind):
        x, y = data(kind, rows)
        frame, u, v = pl.DataFrame({"x": x * 1.0, "y": y * 1.0}), pd.Series(x), pd.Series(y)
        ols = polars_ols.compute_rolling_least_squares(
            "y", "x", add_intercept=True, mode="coefficients", rolling_kwargs=polars_ols.RollingKwargs(window_size=100)
        )
        calls = {
            "polars-ols": lambda: frame.select(ols),
            "`RollingOLS`": lambda: RollingOLS(y, np.column_stack([x, np.ones(rows)]), window=100).fit(
                params_only=True
            ),
            "pandas cov/var": lambda: u.rolling(100).cov(v) / u.rolling(100).var(),
        }
        return {"fitproof": lambda: line.fit_rolling(x, y, window=100)} | {name: calls[name] for name in peers}

    return job


def weighted(kind):
    (x, y), w = data(kind, 10**6), rng.uniform(0.5, 2, 10**6)
    return {
        "fitproof": lambda: weighted_line.fit(x, y, w),
        "`polyfit`": lambda: np.polyfit(x, y, 1, w=np.sqrt(w)),
        "scikit-learn": lambda: LinearRegression().fit(x[:, None], y, w),
    }


def logarithmic(kind):
    x, y = data(kind, 10**6)[0], rng.uniform(1, 100, 10**6)
    frame = pl.DataFrame({"x": x, "y": y})
    return {
        "fitproof": lambda: exponential.fit(x, y),
        "`linregress`": lambda: linregress(x, np.log(y)),
        "polars-ds": lambda: frame.select(pds.lin_reg("x", target=pl.col("y").log(), add_bias=True)),
    }


def targets():
    heading()
    compare("line, 10⁶ rows", one_line(10**6, ["`linregress`", "polars-ds"]), "3×")
    compare("line, 10⁷ rows", one_line(10**7, ["`linregress`", "polars-ds"]), "3×")
    compare("cubic, 10⁶ rows", one_cubic, "4×")
    compare("10 predictors, 10⁶ rows", ten_predictors, "2×")
    compare("line, noise-free floats, 10⁶ rows", one_line(10**6, ["`polyfit`"]), "1×", ["noise-free"])
    compare("line, 10 rows", one_line(10, ["`polyfit`"]), "1.2×")
    compare("line, 1,000 rows", one_line(1000, ["`polyfit`"]), "0.7×")
    compare("200,000 fits of 20, `fit_many`", small_fits("many"), "3×")
    compare("the same, `fit_groups`", small_fits("groups"), "2×")
    compare("the same, rows shuffled", small_fits("shuffled"), "2×")
    compare("the same, one shared x", small_fits("shared"), "1×")
    compare("rolling, 10⁶ rows, window 100", rolling(["polars-ols", "`RollingOLS`"]), "3×")


def numpy():
    acceleration._kernels = False
    heading()
    for rows, target in ((10, "0.5×"), (100, "0.5×"), (1000, "0.5×"), (10**6, "2×")):
        compare(f"line, {rows:,} rows", one_line(rows, ["`polyfit`"]), target)
    compare("cubic, 10⁶ rows", one_cubic)
    compare("10 predictors, 10⁶ rows", ten_predictors)
    compare("200,000 fits of 20, `fit_many`", small_fits("many"), kinds=KINDS[:1])
    compare("rolling, 10⁶ rows, window 100", rolling(["polars-ols"]), kinds=KINDS[:1])
    print(f"\nPeak extra memory for a line on 10⁷ rows: {peak(line.fit, *data('normal', 10**7))}")


def peak(function, *columns, **options):
    tracemalloc.start()
    function(*columns, **options)
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{size / 1e6:.2g} MB"


def others():
    heading()
    compare("line, 10⁶ rows", one_line(10**6, ["centred NumPy"]))
    compare("rolling, 10⁶ rows, window 100", rolling(["pandas cov/var"]))
    compare("weighted line, 10⁶ rows", weighted)
    compare("exponential, 10⁶ rows", logarithmic)
    x, y = data("normal", 4 * 10**6)
    print(f"\nPeak extra memory on 4·10⁶ rows: `fit` {peak(line.fit, x, y)}, ", end="")
    print(f"`fit_many` {peak(line.fit_many, x.reshape(-1, 20), y.reshape(-1, 20))}, ", end="")
    print(f"`fit_rolling` {peak(line.fit_rolling, x, y, window=100)}, results included")


def scaling():
    x, y = data("normal", 10**8)
    rows = best({f"10^{k} rows": lambda n=10**k: line.fit(x[:n], y[:n]) for k in (5, 6, 7, 8)})
    x, y = x[: 10**6], y[: 10**6]
    windows = best({f"window {w:,}": lambda w=w: line.fit_rolling(x, y, window=w) for w in (5, 100, 10**4, 10**5)})
    print(*(f"\n{name}: {shown(seconds)}" for name, seconds in (rows | windows).items()))


def startup():
    def timed(statement, before="", runs=5, **environment):
        code = f"import time, numpy\n{before}\nt = time.perf_counter()\n{statement}\nprint(time.perf_counter() - t)"
        command = [sys.executable, "-c", code]
        return shown(min(float(subprocess.check_output(command, env=os.environ | environment)) for _ in range(runs)))

    ready = "from fitproof.solvers import line; x, y = numpy.random.default_rng(0).normal(size=(2, 10**6))"
    print(f"\nImporting a solver, after NumPy: {timed('from fitproof.solvers import line')}")
    print(f"First `fit` of 1,000 rows: {timed('line.fit(x[:1000], y[:1000])', ready)}")
    print(f"First `fit` of 10⁶ rows on NumPy alone: {timed('line.fit(x, y)', ready, FITPROOF_FAST='0')}")
    for call in ("line.fit(x, y)", "line.fit_rolling(x, y, window=100)"):
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (timed(call, ready, runs, NUMBA_CACHE_DIR=cache) for runs in (1, 3))
        print(f"First `{call}` of 10⁶ rows: {cold} with compilation, {warm} from the cache")


if __name__ == "__main__":
    for section in sys.argv[1:] or ["targets", "numpy", "others", "scaling", "startup"]:
        acceleration._kernels = fast
        line.fit_rolling(range(9), range(9), window=3), line.fit(range(9), range(9))  # load both kernels
        globals()[section]()
