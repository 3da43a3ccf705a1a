"""NIST's 11 linear problems, read from their own files: all 132 certified values must match."""

import os
import runpy
from decimal import Context, Decimal
from pathlib import Path

import pytest

FOLDER = os.environ.get("FITPROOF_NIST")
pytestmark = pytest.mark.skipif(
    not FOLDER, reason="set FITPROOF_NIST to a folder with NIST's StRD files (Norris.dat, ...)"
)
accuracy = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "accuracy.py"))


@pytest.mark.parametrize("name", accuracy["PROBLEMS"])
def test_certified_values(name):
    certified = accuracy["certified"](Path(FOLDER, f"{name}.dat"))
    found = accuracy["ours"](Path(FOLDER, f"{name}.dat"))
    fifteen = Context(prec=15)
    rounded = [fifteen.divide(Decimal(value.numerator), Decimal(value.denominator)) for value in found.params]
    assert rounded == certified.params
    for value, expected in zip(found.statistics, certified.statistics, strict=True):
        assert abs(Decimal(value) - expected) <= abs(expected) / 10**14
    assert list(accuracy["ours"](Path(FOLDER, f"{name}.dat"), exact=False).params) == list(map(float, found.params))


def test_there_are_132_values():
    answers = [accuracy["certified"](Path(FOLDER, f"{name}.dat")) for name in accuracy["PROBLEMS"]]
    assert sum(len(answer.params) + len(answer.statistics) for answer in answers) == 132
