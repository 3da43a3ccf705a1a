"""A model with two minus signs in a row is made again from its own arguments."""

import pytest

import fitproof


@pytest.mark.parametrize(
    "right", [r"--x \beta * x", r"-(-x \beta)", r"-(-(x \beta))", r"---x \beta", r"\beta \exp(--2 x)", r"\beta --2 x"]
)
def test_a_saved_fit_loads(right, tmp_path):
    fit = fitproof.fit(rf"y = \alpha x^3 + {right}", {"x": [1, 2, 3], "y": [1, 4, 8]})
    fit.save(tmp_path / "fit.json")
    assert fitproof.load(tmp_path / "fit.json").params == fit.params
