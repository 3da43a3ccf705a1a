import dataclasses
import typing

import numpy as np
import pandas as pd
import polars as pl
import pytest

from fitproof import FitError
from fitproof.runtime import many
from fitproof.solvers import exponential, line, weighted_line

pytestmark = pytest.mark.usefixtures("engine")
rng = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(many, "_CHUNK_ROWS", 96)


def single(solver, *columns):
    try:
        return list(solver.fit(*columns, nan_policy="omit"))
    except FitError:
        return [np.nan] * 2


@pytest.mark.parametrize("axis", [0, 1, 2, -1])
def test_a_flat_input_runs_along_the_axis(axis):
    y = rng.normal(size=(6, 5, 7))
    x = rng.normal(size=y.shape[axis])
    expected = np.apply_along_axis(lambda column: list(line.fit(x, column)), axis, y)
    np.testing.assert_array_equal(list(line.fit_many(x, y, axis=axis)), np.moveaxis(expected, axis, 0))


def test_inputs_broadcast():
    x, y = rng.normal(size=(3, 1, 8)), rng.normal(size=(4, 8))
    assert line.fit_many(x, y).params["a"].tolist() == [[line.fit(u[0], v).params["a"] for v in y] for u in x]
    assert line.fit_many(x[0, 0], y[0]).params["a"] == line.fit(x[0, 0], y[0]).params["a"]
    assert line.fit_many(np.empty((0, 3)), np.empty((0, 3))).ok.shape == (0,)
    assert not line.fit_many(np.empty((2, 0)), np.empty((2, 0))).ok.any()
    with pytest.raises(FitError, match="shape"):
        line.fit_many(np.ones(7), y)
    with pytest.raises(FitError, match="axis"):
        line.fit_many(x, y, axis=3)


def test_a_bad_fit_spoils_no_other():
    x, y, w = np.tile(np.arange(5.0), (7, 1)), rng.uniform(1, 2, (7, 5)), np.ones((7, 5))
    x[1], y[2, 1], w[3, 0], w[4, 1:], y[5, 2] = 3, np.inf, -1, 0, -1
    w[6, 0], y[6, 0] = 0, np.nan  # a row of zero weight is dropped, whatever it holds
    fits = weighted_line.fit_many(x, y, w)
    assert fits.ok.tolist() == [True, False, False, False, False, True, True]
    assert fits.n[[0, 4, 6]].tolist() == [5, 1, 4]
    np.testing.assert_array_equal(
        np.transpose(list(fits)), [single(weighted_line, *row) for row in zip(x, y, w, strict=True)]
    )
    logs = exponential.fit_many(x[:6], y[:6])
    assert logs.ok.tolist() == [True, False, False, True, True, False]
    assert np.isnan(logs.outputs["scale"]).tolist() == (~logs.ok).tolist()


def test_a_missing_value_is_named():
    y = rng.normal(size=(50, 4))
    y[41, 2] = np.nan
    with pytest.raises(FitError, match=r"y is missing .* row 2 of fit \[41\]"):
        line.fit_many(range(4), y)
    with pytest.raises(FitError, match="row 166"):
        line.fit_rolling(range(200), y.ravel(), window=5)
    with pytest.raises(FitError, match="row 166"):
        line.fit_groups(range(200), y.ravel(), by=np.arange(200) % 7)


@pytest.mark.parametrize("window", [1, 2, 3, 70, 200, 400, 401, 10**30])
def test_windows_with_gaps(window):
    x, y = 1e9 + np.cumsum(rng.random(400)), rng.normal(size=400)
    y[rng.random(400) < 0.2], y[90:99], y[300], x[30] = np.nan, np.nan, np.inf, 1e200
    expected = [
        single(line, x[k - window : k], y[k - window : k]) if k >= window else [np.nan] * 2 for k in range(1, 401)
    ]
    np.testing.assert_array_equal(
        np.transpose(list(line.fit_rolling(x, y, window=window, nan_policy="omit"))), expected
    )


@pytest.mark.parametrize("window", [0, -1, 2.5, "3"])
def test_a_window_is_a_positive_whole_number(window):
    with pytest.raises(FitError, match="window"):
        line.fit_rolling([1, 2], [1, 2], window=window)


@pytest.mark.parametrize(
    "spell",
    [
        lambda k: k,
        lambda k: np.sort(k),
        lambda k: k.astype(np.int8) - 100,
        lambda k: k * 2**58 - 2**62,
        lambda k: k / 4,
        lambda k: k.astype("datetime64[D]"),
        lambda k: [f"site {key}" for key in k],
        lambda k: [(key % 2, key) for key in k.tolist()],
        lambda k: pd.Series(k).astype(str).astype("category"),
        lambda k: pl.Series(k).cast(pl.String),
    ],
)
def test_groups_of_unequal_size(spell):
    by = spell(rng.permutation(np.repeat(np.arange(12), [1, 2, 3, 5, 8, 13, 21, 34, 55, 150, 233, 4200])))
    x, y = rng.normal(size=(2, len(by)))
    fits, keys = line.fit_groups(x, y, by=by), list(by)
    assert list(fits.keys) == sorted(set(keys))
    chosen = [np.array([each == key for each in keys]) for key in fits.keys]
    np.testing.assert_array_equal(np.transpose(list(fits)), [single(line, x[rows], y[rows]) for rows in chosen])


@pytest.mark.parametrize(
    "by",
    [["a", None, "a", "a"], np.array([1, np.nan, 1, 1]), pd.Series([2**60 + 1, None] + [2**60 + 1] * 2, dtype="Int64")],
)
def test_a_missing_key(by):
    with pytest.raises(FitError, match="by is missing in row 1"):
        line.fit_groups([1, 2, 3, 4], [1, 9, 3, 4], by=by)
    fits = line.fit_groups([1, 2, 3, 4], [1, 9, 3, 4], by=by, nan_policy="omit")
    assert (fits.keys.tolist(), fits.params["a"].tolist(), fits.n.tolist()) == ([by[0]], [1], [3])
    assert line.fit_groups([], [], by=[]).ok.shape == (0,)


def test_fits_are_a_dataclass_that_the_annotations_name():
    fits = line.fit_groups([1, 2, 3, 4], [1, 2, 4, 9], by=[0, 0, 1, 1])
    assert typing.get_type_hints(line.fit_groups)["return"] is type(fits)
    assert dataclasses.asdict(fits)["params"]["a"].tolist() == [1, 5]
