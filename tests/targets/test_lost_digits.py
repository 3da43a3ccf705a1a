"""A target keeps a fit's digits, or says that it has none. It does not say so of ordinary data."""

from functools import cache

import numpy as np
import pytest
from awkward_data import (
    AWKWARD_MODELS,
    far_point_cases,
    fitted_in_groups,
    least_digits,
    random_cases,
    zero_parameter_cases,
)
from target_programs import CompiledFit, paste, query_for, recalculated

from fitproof.api.generating import UserData, xlsx_files

OK, IMPRECISE = 0, 5
KEPT_DIGITS = {"float32": 4, "float64": 8, "sql": 4, "workbook": 4}
NAMES = ("line", "weighted_line", "quadratic", "plane")


@cache
def awkward_cases(name, dtype):
    model = AWKWARD_MODELS[name]
    decades = (1, 5, 9, 13, 17) if dtype == "float32" else (1, 6, 12, 18, 34)
    far = [case for rows in (12, len(model.params)) for case in far_point_cases(model, dtype, decades, rows)]
    return far + random_cases(model, dtype, seed=0, count=20, most_rows=30)


def check_digits_or_refusal(cases, answers, digits):
    for case, found in zip(cases, answers, strict=True):
        if found is None:
            assert not case.about.startswith("1e1 "), f"{case.about} is near enough to be fitted"
        else:
            assert least_digits(found, case.exact) >= digits, case.about


def check_fitted(cases, answers, tolerance):
    for case, found in zip(cases, answers, strict=True):
        assert found == pytest.approx([float(value) for value in case.exact], abs=tolerance), case.about


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("real, dtype", [("float", "float32"), ("double", "float64")])
def test_c(name, real, dtype, tmp_path):
    compiled = CompiledFit(tmp_path, AWKWARD_MODELS[name], real)
    awkward, ordinary = awkward_cases(name, dtype), zero_parameter_cases(compiled.model, dtype)
    for fit in (compiled.fit, compiled.stream):
        results = [fit(*case.data.values()) for case in awkward]
        assert all(np.isnan(params).all() for status, params in results if status != OK)
        assert IMPRECISE in {status for status, _ in results}
        answers = [params if status == OK else None for status, params in results]
        check_digits_or_refusal(awkward, answers, KEPT_DIGITS[dtype])
        check_fitted(ordinary, [fit(*case.data.values())[1] for case in ordinary], 1e-6)


@pytest.mark.parametrize("y", [[0, 0, 0, 0, 3e14], [3, 5, 7, 9, 3e14]], ids=["zeros", "line"])
def test_a_far_point_does_not_set_what_is_negligible(y, tmp_path):
    line = CompiledFit(tmp_path, AWKWARD_MODELS["line"], "float")
    assert line.fit([1, 2, 3, 4, 1e14], y)[0] == IMPRECISE


@pytest.mark.parametrize("name", NAMES)
def test_sql(database, name):
    model = AWKWARD_MODELS[name]
    awkward, ordinary = awkward_cases(name, "float64"), zero_parameter_cases(model, "float64")
    answers = fitted_in_groups(database, model, awkward + ordinary)
    check_digits_or_refusal(awkward, answers[: len(awkward)], KEPT_DIGITS["sql"])
    check_fitted(ordinary, answers[len(awkward) :], 1e-10)


def test_a_cubic_of_extreme_scale_stops_no_other_group(database):
    x, y = np.arange(1.0, 6.0), np.arange(1.0, 6.0) ** 3
    database.load({"g": np.repeat([0, 1, 2], 5), "x": np.concatenate([x, x * 1e120, x * 1e-120]), "y": np.tile(y, 3)})
    found = database.rows(query_for(AWKWARD_MODELS["cubic"], by=("g",)))
    assert [row["a"] for row in found] == [pytest.approx(1), None, None]


def test_workbook(tmp_path):
    model = AWKWARD_MODELS["line"]
    awkward, ordinary = far_point_cases(model, "float64", (1, 9, 18))[::3], zero_parameter_cases(model, "float64")[5:10]
    content = xlsx_files(model, "fit", UserData(), 30)["fit.xlsx"]
    paths = [tmp_path / f"case{place}.xlsx" for place in range(len(awkward + ordinary))]
    for case, path in zip(awkward + ordinary, paths, strict=True):
        paste(content, zip(*(column.tolist() for column in case.data.values()), strict=True), path)
    sheets = recalculated(paths)
    assert {sheet["status of the fit"][:23] for sheet in sheets} == {"ok", "Rounding leaves too few"}
    answers = [None if sheet["a"] == "#N/A" else [sheet["a"], sheet["b"]] for sheet in sheets]
    check_digits_or_refusal(awkward, answers[: len(awkward)], KEPT_DIGITS["workbook"])
    check_fitted(ordinary, answers[len(awkward) :], 1e-10)
