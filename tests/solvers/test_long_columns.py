"""Long columns take other routes than short ones, with the same answers and in bounded memory."""

import tracemalloc

import numpy as np
import pytest

import fitproof
from fitproof.solvers import line

LAYOUTS = {
    "strided": lambda x: np.repeat(x, 2)[::2],
    "reversed": lambda x: x[::-1],
    "read-only": lambda x: np.frombuffer(x.tobytes()),
}


def with_peak_memory(function, *arguments):
    tracemalloc.start()
    try:
        return function(*arguments), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_fit_does_not_copy_its_column(engine, layout):
    x = LAYOUTS[layout](np.arange(1e6))
    line.fit(x[:100], x[:100])  # loads the kernel
    fit, peak = with_peak_memory(line.fit, x, x)
    assert fit.data_range == {"x": (0, 999_999)}
    assert peak < x.nbytes / 2


@pytest.mark.parametrize("kind", [float, int])
def test_a_prediction_does_not_copy_its_points(engine, kind):
    x = np.arange(2**20 + 1, dtype=kind)[::-1]
    fit = line.fit([0, 1], [1, 3])
    fit.predict(x[: 2**16])  # loads the kernel
    predicted, peak = with_peak_memory(fit.predict, x)
    assert (predicted == 2 * x + 1).all()
    assert peak < 1.5 * predicted.nbytes


@pytest.mark.parametrize("points", [3, 100])
def test_an_undefined_term_gives_no_prediction_though_its_parameter_is_zero(points):
    fit = fitproof.fit("y = a*x + b*log(x)", {"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]})
    assert fit.params == {"a": 2, "b": 0}
    predicted = fit.predict(np.arange(-1.0, points - 1))
    assert np.isnan(predicted[:2]).all()
    assert predicted[2] == 2


def test_a_flat_line_is_predicted_at_many_points():
    assert (line.fit([1, 2, 3], [5, 5, 5]).predict(np.arange(100.0)) == 5).all()
