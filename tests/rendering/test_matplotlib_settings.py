"""A page's plots are laid out alike, whichever layout the user's own Matplotlib settings ask for."""

import matplotlib
import pytest

import fitproof
from fitproof.rendering.figures import embed


def embedded_plot():
    return embed(fitproof.plot("line", {"x": [1, 2, 3, 5], "y": [2, 3, 7, 8]}), "A line")


@pytest.mark.parametrize("setting", ["figure.autolayout", "figure.constrained_layout.use"])
def test_a_default_layout_does_not_replace_that_of_the_plot(setting):
    expected = embedded_plot()
    with matplotlib.rc_context({setting: True}):
        is_same = embedded_plot() == expected
        assert matplotlib.rcParams[setting]
    assert is_same
