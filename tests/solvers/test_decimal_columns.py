"""A long column of text or `Decimal`s is read at once, and gives what its cells give one by one."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import fitproof
from fitproof.runtime.inputs.cells import short_decimals
from fitproof.solvers import exponential, line

rng = np.random.default_rng(0)
X = [f"{value:.{places}f}" for value, places in zip(rng.normal(0, 99, 200), rng.integers(0, 7, 200), strict=True)]
Y = [f"{value:.3f}" for value in rng.uniform(1, 9, 200)]


def test_short_decimals_are_read_exactly():
    taken = 0
    for _ in range(2000):
        texts = []
        for length in rng.integers(1, rng.integers(2, 17), 3):
            digits = "".join(rng.choice(list("0123456789099"), length))
            point = rng.integers(0, length + 1)
            texts.append(f"{rng.choice(['', '-', '+'])}{digits[:point]}.{digits[point:]}")
        found = short_decimals(texts)
        if found is not None:
            taken += 1
            assert found.fractions() == [Fraction(Decimal(text)) for text in texts]
    assert taken > 1000


@pytest.mark.parametrize("odd_one", ["1e-999", "0.10000000000000001", "1/3", "2024_01", "nan", "", "1.2.3", "-", 0.1])
def test_any_other_cell_leaves_its_column_to_be_read_cell_by_cell(odd_one):
    assert short_decimals(["1.5", odd_one]) is None


@pytest.mark.parametrize("container", [list, np.array, pd.Series, lambda texts: list(map(Decimal, texts))])
@pytest.mark.parametrize("solver", [line, exponential])
def test_every_call_gives_what_fractions_give(engine, container, solver):
    x, y = container(X), container(Y)
    exact_x, exact_y = list(map(Fraction, X)), list(map(Fraction, Y))
    fit, expected = solver.fit(x, y), solver.fit(exact_x, exact_y)
    assert (fit.params, fit.stderr, fit.data_range) == (expected.params, expected.stderr, expected.data_range)
    np.testing.assert_array_equal(fit.predict(x), expected.predict(exact_x))
    np.testing.assert_array_equal(fit.residuals(x, y), expected.residuals(exact_x, exact_y))
    for call, options in (("fit_many", {}), ("fit_groups", {"by": np.arange(200) % 7}), ("fit_rolling", {"window": 9})):
        fits, all_expected = getattr(solver, call)(x, y, **options), getattr(solver, call)(exact_x, exact_y, **options)
        np.testing.assert_array_equal(list(fits), list(all_expected))


def test_a_cell_at_fault_is_named():
    with pytest.raises(fitproof.FitError, match=r"row 150"):
        exponential.fit(X, [*Y[:150], "-2.5", *Y[151:]])
    with pytest.raises(fitproof.FitError, match=r"'1\.2\.3' in row 150"):
        line.fit(X, [*Y[:150], "1.2.3", *Y[151:]])
