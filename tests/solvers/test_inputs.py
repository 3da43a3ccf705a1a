"""What is read from the containers that users bring, and that a value counts the same wherever it stands."""

import decimal
from fractions import Fraction

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fitproof
from fitproof import FitError, Model, ModelError
from fitproof.api.fitting import solver_for
from fitproof.runtime import Decimals
from fitproof.solvers import exponential, line, plane, weighted_line

BIG = 10**18
CONTAINERS = {
    "Arrow": pa.array,
    "chunked Arrow": lambda v: pa.chunked_array([v[:2], v[2:]]),
    "Arrow table": lambda v: pa.table({"x": v}),
    "pandas array": pd.array,
    "pandas frame": lambda v: pd.DataFrame({"rows": pd.array(v)}),
    "categorical": pd.Categorical,
    "Polars frame": lambda v: pl.DataFrame({"x": v}),
    "Polars Int128": lambda v: pl.Series(v, dtype=pl.Int128),
    "iterator": iter,
    "masked column": lambda v: np.ma.masked_equal([[entry or 0] for entry in v], 0),
}


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_long_integers_beside_a_null_are_not_rounded(container):
    x, exact = [BIG + 1, BIG + 10_001, None, BIG + 20_001], {"a": Fraction(1, 10**4), "b": -Fraction(BIG + 1, 10**4)}
    assert line.fit(container(x), [0, 1, 5, 2], exact=True, nan_policy="omit").params == exact
    assert fitproof.solve_exact("line", {"x": container(x[:2] + x[3:]), "y": [0, 1, 2]}) == exact
    by = container([BIG, BIG, None, BIG + 1])
    assert line.fit_groups(range(4), range(4), by=by, nan_policy="omit").keys.tolist() == [BIG, BIG + 1]


def test_short_integers_beside_a_null_do_not_count_as_float32():
    x = pl.Series([32_000] * 9_000 + [32_001, None], dtype=pl.Int16)
    assert line.fit(x, [0] * 9_000 + [1, 1], nan_policy="omit").params["a"] == 1


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames_with_integers_beside_floats(frame):
    data = frame({"x": [BIG + 1, BIG + 2, BIG + 3], "y": [0.5, 1.0, 1.5]})
    assert line.fit_many(data, [0, 1, 2], axis=0).params["a"].tolist() == [1, 2]
    fit = fitproof.fit("line", data)
    assert fit.predict(data).tolist() == [0.5, 1, 1.5] and not fit.residuals(data).any()
    with pytest.raises(FitError, match="for each of x"):
        fit.predict(frame({"load": [1], "y": [2]}))


def test_rows_may_be_any_sequences():
    assert line.fit_many([range(3), pd.Series([0, 2, 4])], [0, 2, 4]).params["a"].tolist() == [2, 1]


def test_a_rounded_value_elsewhere_gets_no_fit_refused(engine):
    x, y = [0.5, BIG, BIG + 1, BIG + 2, float(BIG)], [0, 1, 2, 3, 4]
    rolling = line.fit_rolling(x, y, window=3)
    assert rolling.ok.tolist() == [False, False, True, True, False] and rolling.params["a"][3] == 1
    assert line.fit_many([x[1:4], x[2:]], y[:3]).ok.tolist() == [True, False]
    decimals = Decimals(np.array([BIG, BIG + 1, BIG, BIG + 1]), np.array([-18, -18, 0, 0]))
    assert line.fit_groups(decimals, y[:4], by=[2, 2, 1, 1]).ok.tolist() == [True, False]


@pytest.mark.parametrize("power", [0.5, 2, -1])
def test_a_factor_has_the_same_bits_in_a_block_of_one_row(power):
    x, z = np.random.default_rng(0).uniform(0.1, 3, 200), np.full(200, float(power))
    solver = solver_for(Model("y = a*x**k + b*exp(x) + c*k**z", constants="k"))
    x, z, k = x[::-1], z[::-1], abs(power)
    single = [solver.sums(x[i : i + 1], z[i : i + 1], x[i : i + 1], k=k) for i in range(200)]
    assert sum(single) == solver.sums(x, z, x, k=k)
    assert sum(exponential.sums(x[i : i + 1], x[i : i + 1]) for i in range(200)) == exponential.sums(x, x)


STEPS = np.arange(1.0, 10)


@pytest.mark.parametrize(
    ("equation", "x", "z"),
    [
        ("y = a*(x - z) + b", STEPS, STEPS * 0.1 * 10),
        ("y = a*(x - 1000) + b*z", 1000 + STEPS % 2 * 1e-13, STEPS),
        ("y = a*log(x) + b*log(z) + c", 1 + STEPS / 1000, (1 + STEPS / 1000) * 1.001),
    ],
)
def test_a_term_that_is_smaller_than_its_inputs_is_judged_by_their_rounding(equation, x, z, engine):
    solver = solver_for(equation)
    with pytest.raises(FitError, match="rounding"):
        solver.fit(x, z, STEPS**2)
    assert solver.fit_many([x, x + STEPS**3 * 1e-9], z, STEPS**2).ok.tolist() == [False, True]


def test_powers_of_a_shifted_timestamp_are_solved():
    data = {"t": 1.7e9 + STEPS, "y": STEPS**5}
    assert fitproof.fit("y = a*(t - 1.7e9)**5 + b", data).params == {"a": 1, "b": 0}
    data = {"t": 1_700_000_000 + np.arange(1, 10), "z": STEPS.astype("f4"), "y": STEPS**2}
    assert fitproof.fit("y = a*(t - 1.7e9)*z + b", data).params == {"a": 1, "b": 0}


def test_other_columns_beside_a_dask_array():
    x = da.from_array(STEPS, chunks=4)
    fit = line.fit(x, iter(2 * STEPS))
    assert fit.predict(dd.from_dask_array(x)).tolist() == list(2 * STEPS)
    for wrong in (3, dict(enumerate(STEPS)), x.to_delayed()[0], np.ones((9, 2))):
        with pytest.raises(FitError, match="y must be"):
            line.fit(x, wrong)


def test_sums_of_fewer_than_no_rows():
    with pytest.raises(FitError, match="subtracted"):
        (line.sums([1], [1]) - line.sums(STEPS, STEPS)).fit()


def test_bad_text_is_no_gap_in_any_decimal_context():
    with decimal.localcontext(traps=[]), pytest.raises(FitError, match="not a real number"):
        line.fit(["1", "2", "three"], [1, 2, 3], nan_policy="omit")


def test_the_reference_passes_over_a_row_of_zero_weight():
    data = {"x": [1, 2, None], "y": [1, 3, 9], "w": [1, 1, 0]}
    assert fitproof.solve_exact("weighted_line", data) == weighted_line.fit(**data).params == {"a": 2, "b": -1}


def test_predict_takes_no_stray_column():
    with pytest.raises(FitError, match="for each of x"):
        weighted_line.fit([1, 2], [1, 3], [1, 1]).predict([1, 2], [1, 3])


@pytest.mark.parametrize("by", [None, "team", {0: "a", 1: "b"}])
def test_by_must_be_a_column(by):
    with pytest.raises(FitError, match="one column"):
        line.fit_groups([1, 2], [1, 3], by=by)


def test_very_long_fractions_have_a_repr():
    assert repr(plane.fit([1, 0, 0], [0, 1, 0], [10**5000, 1, 0], exact=True)).endswith("000, b=1, c=0; n=3)")


@pytest.mark.parametrize("name", ["model", "data", "columns"])
def test_a_constant_named_like_an_argument_is_an_entry_of_the_data(name):
    model, data = Model(f"y = a*x*{name}", constants=name), {"x": [1, 2], "y": [4, 8]}
    assert fitproof.fit(model, data | {name: 2}).params == {"a": 2}
    with pytest.raises(ModelError, match="entry"):
        fitproof.fit(model, data, **({name: 2} if name == "columns" else {}))
