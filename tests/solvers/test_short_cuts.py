"""The quick ways for text keys, many predictions and a few rows, when the kernels load, and `min_rows`."""

import math
import pickle
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fitproof
from fitproof.runtime import acceleration
from fitproof.runtime.results.factoring import FactoredPolynomial
from fitproof.runtime.solving import rank
from fitproof.solvers import cubic, line, mean

NAMES = ["", "a", "ab", "b", "é", "Z", "a long name, 1", "a long name, 2", *(f"k{k}" for k in range(300))]
CONTAINERS = {
    "text": np.array,
    "strided": lambda keys: np.repeat(np.array(keys), 2)[::2],
    "objects": lambda keys: np.array(keys, object),
    "copied objects": lambda keys: np.array(keys).astype(object),
    "pandas": pd.Series,
    "pandas objects": lambda keys: pd.Series(keys, dtype=object),
    "pandas categories": lambda keys: pd.Series(pd.Categorical(keys, categories=["unused", *NAMES[::-1]])),
    "polars": pl.Series,
    "polars categories": lambda keys: pl.Series(keys, dtype=pl.Categorical),
    "arrow": pa.array,
    "arrow chunks": lambda keys: pa.chunked_array([keys[:99], keys[99:]]),
}


def assert_grouped(fits, keys, y):
    totals = {}
    for key, value in zip(keys, y.tolist(), strict=True):
        totals.setdefault(key, []).append(value)
    totals.pop(None, None)
    assert fits.keys.tolist() == sorted(totals)
    assert fits.params["c"].tolist() == [sum(totals[key]) / len(totals[key]) for key in sorted(totals)]


@pytest.mark.parametrize("container", CONTAINERS)
def test_text_keys_in_any_container(engine, container):
    rng = np.random.default_rng(0)
    keys, y = [NAMES[k] for k in rng.integers(0, len(NAMES), 3000)], rng.integers(0, 10**6, 3000)
    assert_grouped(mean.fit_groups(y, by=CONTAINERS[container](keys)), keys, y)
    if container not in ("text", "strided", "copied objects"):
        keys[1234] = None
        assert_grouped(mean.fit_groups(y, by=CONTAINERS[container](keys), nan_policy="omit"), keys, y)
        with pytest.raises(fitproof.FitError, match="row 1234"):
            mean.fit_groups(y, by=CONTAINERS[container](keys))


@pytest.mark.parametrize(("kind", "distinct", "rows"), [("U1", 9, 3000), ("S3", 900, 3000), ("U7", 40_000, 270_000)])
def test_short_keys_and_many_keys(engine, monkeypatch, kind, distinct, rows):
    monkeypatch.setenv("FITPROOF_THREADS", "2")
    y = np.random.default_rng(0).integers(0, distinct, rows)
    keys = y.astype(kind)
    assert_grouped(mean.fit_groups(y, by=keys), keys.tolist(), y)


def test_shuffled_groups_of_strided_and_read_only_columns(engine):
    matrix = np.random.default_rng(0).integers(-300, 300, (3000, 2))
    for y in (matrix[::-1, 0], matrix.astype(float)[:, 1]):
        y.flags.writeable = False
        assert_grouped(mean.fit_groups(y, by=matrix[:, 1] % 7), (matrix[:, 1] % 7).tolist(), y)


def test_whole_keys_with_gaps_between_them(engine):
    y = np.random.default_rng(0).integers(-300, 300, 3000)
    assert_grouped(mean.fit_groups(y, by=y * 3), (y * 3).tolist(), y)
    assert_grouped(mean.fit_groups(y, by=pd.Series(y, dtype="category")), y.tolist(), y)


@pytest.mark.parametrize("centre", [0, 1.7e9])
@pytest.mark.parametrize(
    "roots", [[0.3], [0], [1, 1], [1, 1 + 1e-9, -2], [1j, -1j, 0.1], [2 + 1e-7j, 2 - 1e-7j], [1e30, 1], [*range(-4, 4)]]
)
def test_a_product_of_factors_has_14_digits_wherever_it_says_so(roots, centre):
    polynomial = np.array([Fraction(1, 3)], object)
    for root in map(complex, roots):
        real = Fraction(root.real) + Fraction(centre) + Fraction(1, 10**20)
        if root.imag >= 0:
            factor = [1, -2 * real, real**2 + Fraction(root.imag) ** 2] if root.imag else [1, -real]
            polynomial = np.convolve(polynomial, np.array(factor, object))
    rng = np.random.default_rng(0)
    near = [root.real + np.ldexp(rng.normal(size=40), -rng.integers(0, 60, 40)) for root in roots if abs(root) < 9]
    x = centre + np.concatenate([rng.normal(size=100), *near])
    values = np.empty(len(x))
    try:
        doubtful = FactoredPolynomial(polynomial.tolist(), centre + 0.25).fill(x, values)
    except ArithmeticError:  # a double root has no slope for Newton's step
        doubtful = None
    certain = [] if doubtful is None else np.setdiff1d(np.arange(len(x)), doubtful)
    for row in certain:
        exact = np.polyval(polynomial, Fraction(x[row]))
        assert abs(Fraction(values[row]) - exact) <= abs(exact) / 2**47
    has_close_roots = any(abs(a - b) < 1e-6 for a, b in combinations(roots, 2))
    assert len(certain) >= 100 or has_close_roots


@pytest.mark.parametrize("threads", ["1", "2"])
def test_the_kernel_predicts_the_same_bits_as_numpy(monkeypatch, threads):
    monkeypatch.setenv("FITPROOF_THREADS", threads)
    rng = np.random.default_rng(0)
    x = rng.normal(size=1_000_003)
    fit = cubic.fit(*rng.normal(size=(2, 30)))
    monkeypatch.setattr(acceleration, "_kernels", False)
    expected = fit.predict(x), fit.predict_stderr(x[::2])
    monkeypatch.setattr(acceleration, "_kernels", pytest.importorskip("fitproof.runtime.fast"))
    np.testing.assert_array_equal(fit.predict(x), expected[0])
    np.testing.assert_array_equal(fit.predict_stderr(x[::2]), expected[1])


@pytest.mark.parametrize(
    ("leading", "scale"), [(1e250, 1e-110), (1e-250, 1e110), (1e200, 1e-160), (1e-260, 1e-20), (1e300, 1e10)]
)
def test_a_product_that_leaves_float64_on_the_way_is_not_trusted(leading, scale):
    x = scale * np.random.default_rng(0).normal(size=100)
    values = np.empty(len(x))
    polynomial = [Fraction(leading), Fraction(0), -Fraction(leading), Fraction(0)]
    doubtful = FactoredPolynomial(polynomial, 0.0).fill(x, values)
    for row in np.setdiff1d(np.arange(len(x)), doubtful):
        exact = np.polyval(polynomial, Fraction(x[row]))
        assert abs(Fraction(values[row]) - exact) <= abs(exact) / 2**47


def test_a_fit_that_has_predicted_pickles_and_predicts_the_same():
    rng = np.random.default_rng(0)
    fit = cubic.fit(*rng.normal(size=(2, 30)))
    x = rng.normal(size=100)
    fit.predict(x + 1e6)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fit)).predict(x), fit.predict(x))


@pytest.mark.parametrize("odd_one", [0.0, math.nan, math.inf, 1e200])
def test_many_predictions_agree_with_a_few(engine, odd_one):
    rng = np.random.default_rng(0)
    x = rng.normal(size=40_000)
    x[3] = odd_one
    for fit in (cubic.fit(*rng.normal(size=(2, 30))), line.fit([0, 1], [0, 3])):
        np.testing.assert_allclose(fit.predict(x)[:30], fit.predict(x[:30]), rtol=1e-14)


@pytest.mark.parametrize(
    "x",
    [
        [0.1, -0.2, 0.0, 7.5],
        [1e20, 2e20, 3e21, 5.0],
        [1e20, 2e20, 3e21, 5e22],
        [5e-324, 1.0, 2.0, 1e300],
        [2**62, 1, 5, 9],
    ],
)
def test_a_few_rows_are_summed_exactly(x):
    y = np.array(x)[[2, 0, 3, 1]]
    expected = line.fit(list(map(Fraction, x)), list(map(Fraction, y.tolist())), exact=True)
    assert line.fit(np.array(x), y, exact=True).params == expected.params


@pytest.mark.parametrize("container", [list, np.array])
@pytest.mark.parametrize("x", [[1, 2, 3, 5], [2**62 + 1, 2**62 + 2, 2**62 + 3, 2**62 + 5], [10**30, 1, 2, 3]])
def test_a_few_integers_beside_floats_are_not_rounded(container, x):
    y = [0.1, 1e-9, -3.5, 0.0]
    expected = line.sums(list(map(Fraction, x)), list(map(Fraction, y)))
    fit = line.fit(container(x), container(y), exact=True)
    assert fit.params == expected.fit(exact=True).params
    assert fit.data_range == {"x": (float(min(x)), float(max(x)))}


def test_a_few_floats_count_as_rounded_and_a_few_integers_do_not():
    whole = [2**53 - 3, 2**53 - 2, 2**53 - 1]
    assert line.fit(whole, [1.0, 2.0, 3.0]).params["a"] == 1
    with pytest.raises(fitproof.FitError, match="but for the rounding"):
        line.fit(list(map(float, whole)), [1, 2, 3])


@pytest.mark.parametrize(
    ("y", "cause"), [([1.0, math.nan, 2.0], "missing|NaN"), ([1.0, math.inf, 2.0], "inf"), ([1.0, 2.0], "unequal")]
)
def test_a_few_bad_rows_are_refused_by_name(y, cause):
    with pytest.raises(fitproof.FitError, match=cause):
        line.fit([1.0, 2.0, 3.0], y)


@pytest.mark.parametrize("model", ["linear5", "poly4"])
@pytest.mark.parametrize(("offset", "noise"), [(0, 1), (0, 1e-9), (1.7e9, 1), (1.7e9, 1e-4), (1e200, 1e190)])
def test_the_floor_under_each_terms_residual_holds(model, offset, noise):
    rng = np.random.default_rng(0)
    solver = fitproof.derive(model).solver()
    trend = rng.normal(size=40)
    columns = [offset + trend + noise * rng.normal(size=40) for _ in solver._solver.variables]
    solution = solver.fit(*columns, exact=True)._solution
    for term, floor in enumerate(rank._residual_floors(solution)):
        residual = math.log2(solution.swept.denominator) - math.log2(solution.inverse[term][term])
        assert floor < residual


def test_correlated_predictors_are_fitted_without_the_inverse():
    rng = np.random.default_rng(0)
    timestamps = 1.7e9 + np.cumsum(rng.uniform(0.5, 1.5, (11, 1000)), axis=1)
    fit = fitproof.derive("linear10").solver().fit(*timestamps)
    assert "inverse" not in vars(fit._solution)


def test_the_kernels_load_when_the_work_so_far_outweighs_the_wait(monkeypatch):
    loads = []

    def start_anew():
        loads.clear()
        monkeypatch.setattr(acceleration, "_kernels", None)
        monkeypatch.setattr(acceleration, "_loading", acceleration.Wait(0.05))

    monkeypatch.setattr(acceleration, "_load_kernels", lambda: loads.append(True) or False)
    x = np.random.default_rng(0).normal(size=10**6)
    start_anew()
    line.fit(x, x)
    assert not loads
    for _ in range(6):
        line.fit(x, x)
    assert loads
    start_anew()
    line.fit_rolling(x[:2000], x[:2000], window=9)
    assert not loads
    cubic.fit_rolling(x[:2000], x[:2000], window=9)
    assert loads


def test_min_rows_counts_the_rows_that_count(engine):
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    y[[1, 20, 21, 22, 23]] = math.nan
    fits = line.fit_rolling(x, y, window=6, min_rows=3, nan_policy="omit")
    for end in range(1, 41):
        rows = slice(max(0, end - 6), end)
        assert fits.n[end - 1] == np.isfinite(y[rows]).sum()
        assert fits.ok[end - 1] == (fits.n[end - 1] >= 3)
        if fits.ok[end - 1]:
            assert fits.params["a"][end - 1] == line.fit(x[rows], y[rows], nan_policy="omit").params["a"]
    expanding = line.fit_rolling(x, x, window=10**30, min_rows=2)
    assert expanding.n.tolist() == list(range(1, 41)) and expanding.ok[1:].all()


@pytest.mark.parametrize("min_rows", [0, 2.5, True, 4])
def test_min_rows_is_a_number_of_rows_within_the_window(min_rows):
    with pytest.raises(fitproof.FitError, match="min_rows"):
        line.fit_rolling([1, 2, 3], [1, 2, 4], window=3, min_rows=min_rows)
