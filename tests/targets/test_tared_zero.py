"""What rounding leaves of a tared 0 does not make the other readings count as far points."""

import numpy as np
import pytest
from target_programs import CompiledFit, paste, query_for, recalculated

from fitproof.api.generating import UserData, xlsx_files
from fitproof.model import as_model

QUADRATIC = as_model("quadratic")
X = np.array([3.0, 2049.0, 4095.0])
Y = X * 0.1 - 0.3  # the first is 5.6e-17
EXPECTED = pytest.approx([0, 0.1, -0.3], abs=1e-5)


@pytest.mark.parametrize("real", ["float", "double"])
def test_c(real, tmp_path):
    compiled = CompiledFit(tmp_path, QUADRATIC, real)
    assert compiled.fit(X, Y) == (0, EXPECTED)
    assert compiled.stream(X, Y) == (0, EXPECTED)


def test_sql(database):
    database.load({"x": X, "y": Y})
    (row,) = database.rows(query_for(QUADRATIC))
    assert [row[param] for param in QUADRATIC.params] == EXPECTED


def test_workbook(tmp_path):
    path = tmp_path / "fit.xlsx"
    paste(xlsx_files(QUADRATIC, "fit", UserData(), 10)["fit.xlsx"], zip(X.tolist(), Y.tolist(), strict=True), path)
    (sheet,) = recalculated([path])
    assert [sheet[param] for param in QUADRATIC.params] == EXPECTED
