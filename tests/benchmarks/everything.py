"""Every way to call a solver, on inputs that nothing was tuned for, at one size and at ten times that.

Run: python tests/benchmarks/everything.py [WORD]   to time only the jobs whose title holds WORD.
A time that grows by much more than ten, or stands far from its neighbours', is a gap to mend.
"""

import sys
import time
from decimal import Decimal
from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd

import fitproof
from fitproof import Model
from fitproof.api.fitting import solver_for
from fitproof.solvers import anchored_line, circle, cubic, exponential, line, ridge_line, sinusoid, weighted_line

rng = np.random.default_rng(7)


def jobs(n):
    """Yield each job's title, its number of rows and the call."""
    x, y, w = rng.uniform(1, 9, n), rng.lognormal(size=n), rng.uniform(0.1, 3, n)
    stamps, few = 1.7e9 + np.cumsum(rng.random(n)), n // 10
    gaps, wide = np.where(rng.random(n) < 0.05, np.nan, y), y * 10.0 ** rng.integers(-100, 100, n)
    matrix, keys = rng.normal(size=(few, 64)), rng.integers(0, n // 30, n)
    names, fit, curve = pd.Series(keys).astype(str), line.fit(x, y), cubic.fit(stamps, y)

    def rows(*columns):
        return [column.reshape(-1, 25) for column in columns]

    def given(solver, *columns, **options):
        return lambda: solver(*columns, **options)

    yield "fit: lists of floats", n, given(line.fit, x.tolist(), y.tolist())
    yield "fit: lists with None", n, given(line.fit, x.tolist(), [None, *y[1:].tolist()], nan_policy="omit")
    yield "fit: text", few, given(line.fit, *([f"{v:.4f}" for v in c[:few]] for c in (x, y)))
    yield "fit: Decimal", few, given(line.fit, *([Decimal(f"{v:.4f}") for v in c[:few]] for c in (x, y)))
    yield "fit: Fraction", few, given(line.fit, *([Fraction(int(v * 99), 12) for v in c[:few]] for c in (x, y)))
    yield "fit: float32", n, given(line.fit, np.float32(x), np.float32(y))
    yield "fit: int64 nanoseconds", n, given(line.fit, (stamps * 1e9).astype(int) + 1, y)
    yield "fit: 5% NaN", n, given(line.fit, x, gaps, nan_policy="omit")
    yield "fit: masked", n, given(line.fit, x, np.ma.masked_invalid(gaps))
    yield "fit: 200 decades", few, given(line.fit, x[:few], wide[:few])
    yield "fit: a data frame", n, given(fitproof.fit, "y = m*x + c", pd.DataFrame({"x": x, "y": y}))
    yield "fit: Dask", n, given(line.fit, da.from_array(x, chunks=n // 8), da.from_array(y, chunks=n // 8))
    yield "fit: weights", n, given(weighted_line.fit, x, y, w)
    yield "fit: weights 1 + x**2", n, given(solver_for(Model("y = a*x + b", weights="1 + x**2")).fit, x, y)
    yield "fit: sigma", n, given(solver_for(Model("y = a*x + b", sigma="u")).fit, x, y, w)
    yield "fit: circle", n, given(circle.fit, x, y)
    yield "fit: sinusoid", n, given(sinusoid.fit, x, y, omega=2)
    yield "fit: exponential", n, given(exponential.fit, x, y)
    yield "fit: poly10", few, given(solver_for("poly10").fit, x[:few], y[:few])
    yield "fit: poly20", few, given(solver_for("poly20").fit, x[:few], y[:few])
    yield "fit: linear63, columns of a matrix", few, given(solver_for("linear63").fit, *matrix.T)
    yield "small: poly6", n // 5000, given(solver_for("poly6").fit, x[: n // 5000], y[: n // 5000])
    yield "small: ridge", n // 5000, given(ridge_line.fit, x[: n // 5000], y[: n // 5000], lam=0.1)
    yield "small: summary", n // 5000, lambda: str(circle.fit(x[: n // 5000], y[: n // 5000]))
    yield "solve_exact", n // 100, given(fitproof.solve_exact, "cubic", {"x": x[: n // 100], "y": y[: n // 100]})
    yield "predict: line", n, given(fit.predict, x)
    yield "predict: cubic in timestamps", n, given(curve.predict, stamps)
    yield "predict: one point", 1, given(fit.predict, 2.5)
    yield "predict_stderr", few, given(fit.predict_stderr, x[:few])
    yield "residuals", n, given(fit.residuals, x, y)
    yield "residuals: a close fit", n, given(line.fit(x, 3 * x + 1e-6 * y).residuals, x, 3 * x + 1e-6 * y)
    yield (
        "many: an image stack with gaps",
        n,
        given(line.fit_many, x[:25], gaps.reshape(25, -1, 40), axis=0, nan_policy="omit"),
    )
    yield "many: noise-free", n, given(line.fit_many, *rows(x, 0.3 * x + 0.1))
    yield "many: two points each", n, given(line.fit_many, x.reshape(-1, 2), y.reshape(-1, 2))
    yield "many: ten long fits", n, given(line.fit_many, x.reshape(10, -1), y.reshape(10, -1))
    yield "many: cubic in timestamps", n, given(cubic.fit_many, *rows(stamps, y))
    yield "many: poly6", n, given(solver_for("poly6").fit_many, *rows(x, y))
    yield "many: circle", n, given(circle.fit_many, *rows(x, y))
    yield "many: anchored, in timestamps", n, given(anchored_line.fit_many, *rows(stamps, y), x0=1.7e9, y0=0)
    yield "groups: text keys", n, given(line.fit_groups, x, y, by=names)
    yield "groups: float keys", n, given(line.fit_groups, x, y, by=keys / 2)
    yield "rolling: weights", n, given(weighted_line.fit_rolling, stamps, y, w, window=50)
    yield "rolling: cubic in timestamps", n, given(cubic.fit_rolling, stamps, y, window=1000)
    yield "rolling: noise-free", n, given(line.fit_rolling, x, 0.3 * x + 0.1, window=50)


def seconds(call):
    times = []
    while len(times) < 5 and sum(times[1:]) < 0.3:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    print("| job | rows | ms | ms at ten times the rows |\n|---|--:|--:|--:|")
    for (title, rows, small), (_, _, large) in zip(jobs(100_000), jobs(1_000_000), strict=True):
        if all(word in title for word in sys.argv[1:]):
            print(f"| {title} | {rows:,} | {1e3 * seconds(small):.3g} | {1e3 * seconds(large):.4g} |", flush=True)
