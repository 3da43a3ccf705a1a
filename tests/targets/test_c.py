import ctypes
import platform
import subprocess
from pathlib import Path

import numpy as np
import pytest
from target_models import MODELS, constants_for, data_for
from target_programs import EXTREME_SCALES, MEASURED, STRICT, CompiledFit, digits_of, missing, program, run, write_c

import fitproof
from fitproof.expr.functions import FUNCTIONS
from fitproof.model import as_model

OK, TOO_FEW_POINTS, DEPENDENT, NOT_FINITE, BAD_WEIGHT = range(5)
CORTEX_M4 = ("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16")


@pytest.mark.parametrize("name", MEASURED)
def test_double_keeps_13_digits_on_every_row(name, tmp_path):
    report = fitproof.audit(name, CompiledFit(tmp_path, as_model(name)))
    assert report.worst >= 13, report
    assert {row.name for row in report.rows} >= {"timestamps", *EXTREME_SCALES}


def test_float_keeps_6_digits_on_12_bit_readings_and_a_million_rows(tmp_path):
    line = CompiledFit(tmp_path, as_model("line"), "float")
    report = fitproof.audit("line", line, dtype="float32", range={"x": (0, 4095)})
    assert report.worst >= 6, report
    random = np.random.default_rng(0)
    x = random.integers(0, 4096, 1_000_000)
    y = (0.37 * x + 2 + random.normal(0, 3, len(x))).astype(np.float32)
    exact = fitproof.fit("line", {"x": x, "y": y})
    assert digits_of(line(x, y), exact) >= 6


def test_float_keeps_its_digits_on_a_long_ramp_and_after_a_stray_first_reading(tmp_path):
    line = CompiledFit(tmp_path, as_model("line"), "float")
    random = np.random.default_rng(0)
    stray_first = np.append(0, random.integers(2970, 3031, 1_000_000))
    for x in (np.arange(1_000_000), stray_first):
        y = (0.37 * x + 2 + random.normal(0, 0.3, len(x))).astype(np.float32)
        assert digits_of(line(x, y), fitproof.fit("line", {"x": x, "y": y})) >= 6


@pytest.mark.parametrize("name", MODELS)
def test_any_model_agrees_with_the_exact_solution(name, tmp_path):
    model = MODELS[name]
    constants, data = constants_for(model), data_for(model)
    compiled = CompiledFit(tmp_path, model, flags=["-O0", "-Wshadow"], constants=constants)
    exact = fitproof.solve_exact(model, data | constants).values()
    for status, params in (compiled.fit(*data.values()), compiled.stream(*data.values())):
        assert status == OK and digits_of(params, exact) >= 13
    assert compiled.library.fit_test() == 0
    run(program("clang++"), "-x", "c++", *STRICT, "-fsyntax-only", "fit.c", "fit_test.c", cwd=compiled.folder)


@pytest.mark.parametrize("real", ["double", "float"])
def test_each_function(real, tmp_path):
    calls = [f"{name}({', '.join(['x/7', 'z'][: function.arity])})" for name, function in FUNCTIONS.items()]
    compiled = CompiledFit(tmp_path, fitproof.Model(f"y = a*({' + '.join(calls)})"), real, ["-O0"])
    data = data_for(compiled.model)
    exact = fitproof.solve_exact(compiled.model, data).values()
    assert digits_of(compiled(*data.values()), exact) >= (13 if real == "double" else 5)


@pytest.mark.parametrize("call", ["min(log(x), 1)", "max(1, log(x))", "step(log(x))"])
def test_no_function_hides_an_undefined_argument(call, tmp_path):
    compiled = CompiledFit(tmp_path, fitproof.Model(f"y = a*{call}"), flags=["-O0"])
    assert compiled.fit([2, 3, -1], [1, 2, 3])[0] == NOT_FINITE


def test_predictions_and_outputs_are_pythons(tmp_path):
    model = MODELS["sigma and outputs"]
    data = data_for(model)
    compiled = CompiledFit(tmp_path, model, flags=["-O0"])
    params, outputs = (ctypes.c_double * 2)(*compiled(*data.values())), (ctypes.c_double * 2)()
    compiled.library.fit_predict.restype = ctypes.c_double
    compiled.library.fit_outputs(params, outputs)
    fit = fitproof.fit(model, data)
    assert compiled.library.fit_predict(params, ctypes.c_double(3)) == pytest.approx(fit.predict(3.0), rel=1e-13)
    assert list(outputs) == pytest.approx(list(fit.outputs.values()), rel=1e-13)


def test_no_answer_where_python_refuses(tmp_path):
    model = fitproof.Model("y = a*x + b*log(z) + c", weights="w")
    compiled = CompiledFit(tmp_path, model, flags=["-O0"])
    good = {"x": [1.0, 2, 4, 7], "z": [3.0, 1, 2, 5], "y": [1.0, 0, 2, 2], "w": [1.0, 2, 1, 3]}
    faults = [
        (TOO_FEW_POINTS, {"w": [1, 0, 0, 1]}),
        (DEPENDENT, {"x": [0.1] * 4}),
        (DEPENDENT, {"x": [0.3, 0.1 + 0.2, 0.3, 0.3]}),
        (DEPENDENT, {"x": 0.1 * np.log(good["z"]) + 0.7}),
        (NOT_FINITE, {"y": [1, np.nan, 2, 2]}),
        (NOT_FINITE, {"x": [np.inf, 1, 2, 3]}),
        (NOT_FINITE, {"z": [3, -1, 2, 5]}),
        (BAD_WEIGHT, {"w": [1, -1, 1, 1]}),
    ]
    for expected, change in faults:
        with pytest.raises(fitproof.FitError):
            fitproof.fit(model, good | change)
        status, params = compiled.fit(*(good | change).values())
        assert status == expected and np.isnan(params).all(), change
    ignored = {"x": [np.nan, *good["x"]], "z": [-1, *good["z"]], "y": [9, *good["y"]], "w": [0, *good["w"]]}
    assert compiled.fit(*ignored.values()) == compiled.fit(*good.values())


def test_an_extreme_scale_gives_its_digits_or_a_status(tmp_path):
    line = CompiledFit(tmp_path, as_model("line"), flags=["-O0"])
    data = data_for(line.model)
    for x_scale in 10.0 ** np.arange(-300, 301, 20):
        for y_scale in (1e-300, 1e-160, 1, 1e160):
            x, y = data["x"] * x_scale, data["y"] * y_scale
            status, params = line.fit(x, y)
            assert status != OK or digits_of(params, fitproof.solve_exact("line", {"x": x, "y": y}).values()) >= 13


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("real", ["double", "float"])
def test_right_with_fused_multiply_add(compiler, real, tmp_path):
    flags = ["-O2", "-ffp-contract=fast"]
    if platform.machine() == "x86_64":
        if " fma " not in Path("/proc/cpuinfo").read_text():
            missing("a processor with fused multiply-add")
        flags.append("-mfma")
    compiled = CompiledFit(tmp_path, as_model("quadratic"), real, flags, compiler)
    assert compiled.library.fit_test() == 0


def test_the_test_program_fails_when_the_arithmetic_is_broken(tmp_path):
    write_c(tmp_path, as_model("quadratic"))
    source = tmp_path / "fit.c"
    source.write_text(source.read_text().replace("return pair_of(sum, b - (sum - a));", "return single(sum + 1e-9);"))
    run(program("gcc"), "fit.c", "fit_test.c", "-lm", cwd=tmp_path)
    done = subprocess.run(["./a.out"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "FAILED: noisy" in done.stdout


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_fast_math_is_refused(compiler, tmp_path):
    write_c(tmp_path, as_model("line"))
    done = subprocess.run([program(compiler), "-ffast-math", "-c", "fit.c"], cwd=tmp_path, capture_output=True)
    assert done.returncode != 0 and b"without -ffast-math" in done.stderr


@pytest.mark.parametrize("processor", [CORTEX_M4, ("-mcpu=cortex-m0", "-mthumb")], ids=["m4", "m0"])
def test_float_for_a_cortex_m_uses_no_double_and_no_heap(processor, tmp_path):
    write_c(tmp_path, MODELS["wave"], "float")
    compiler = [program("arm-none-eabi-gcc"), *processor, "-std=c99", "-Os", *STRICT, "-Wdouble-promotion"]
    run(*compiler, "-c", "fit.c", "fit_test.c", cwd=tmp_path)
    run(*compiler, "--specs=nosys.specs", "fit.o", "fit_test.o", "-lm", cwd=tmp_path)
    needed = run(
        program("arm-none-eabi-nm"), "--undefined-only", "--format=just-symbols", "fit.o", cwd=tmp_path
    ).split()
    assert "sinf" in needed
    assert all(name.endswith("f") or name.startswith(("__aeabi_f", "__aeabi_uidiv", "mem")) for name in needed), needed
    assert not [name for name in needed if "2d" in name or "d2" in name]
    assert "double" not in (tmp_path / "fit.h").read_text()
