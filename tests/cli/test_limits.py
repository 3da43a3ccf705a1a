"""Each limit gives its refusal, in Python and on the command line, in a process with little memory and CPU time.

Run this file to see the CPU time of each case.
"""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import fitproof
from fitproof.cli import main
from fitproof.tables import read_columns

resource = pytest.importorskip("resource")

MEMORY, CPU_SECONDS = 1 << 30, 60
DATA, STAFFING = {"x": [1, 2, 4], "y": [1, 3, 2]}, "example:staffing"

# Texts past a limit, and what the refusal must say.
NUMBERS = {"1" * 1001: "1,000 digits", "1e1001": "±1,000", "1e-1001": "±1,000", "1e999999999": "±1,000"}
TEXTS = NUMBERS | {
    "1+" * 5000 + "1": "limit of 10,000",
    "(" * 51 + "1" + ")" * 51: "50 levels",
    "1**" * 1000 + "1": "50 levels",
    "9**9**9": "limit",
    "sqrt(9^9^9^9)": "limit",
    "(((((9**40)**40)**40)**40)**40)**40": "limit",
    "0.5**10**999": "limit",
}
EQUATIONS = {
    "y = " + " + ".join(f"c{k}*x{k}" for k in range(65)): "64",
    "y = a*x**41": "40",
    "y = a*((x**40)**40)**40": "40",
    "y = a*(((x + 1)**40 + 1)**40 + 1)**40": "40",
    "y = a*(x1 + x2 + x3 + x4 + x5 + x6)**30": "10,000 terms",
    "y = a*(x1 + x2 + x3 + x4)**20": "1,000,000 products",
    "poly21": "poly20",
    "linear64": "linear63",
}


def command(*arguments):
    """Run a command that should be refused, and raise its message."""
    with redirect_stdout(io.StringIO()), redirect_stderr(printed := io.StringIO()):
        status = main(arguments)
    if status == 2:
        raise fitproof.ModelError(printed.getvalue())
    return status


def with_file(name, text, then):
    Path(name).write_text(text, "utf-8")
    return then(name)


def project(keys):
    return partial(with_file, "p.toml", f"[models.m]\n{keys}", partial(command, "build"))


def fit_with(**options):
    return fitproof.fit(fitproof.Model("y = a*x + b", **options), DATA)


def cases():
    """Yield a name, a call and the words that its refusal must hold."""
    line, fit, verify = 'equation = "line"\n', partial(command, "fit", "line"), partial(command, "verify", "line")
    for text, words in (EQUATIONS | {f"y = a*x*({text}) + b": words for text, words in TEXTS.items()}).items():
        yield f"equation {text}", partial(fitproof.derive, text), words
        yield f"derive {text}", partial(command, "derive", text), words
        yield f"key equation {text}", project(f'equation = "{text}"'), words
    for text, words in TEXTS.items():
        for key, flag, typed, value in [
            ("weights", "--weights", text, text),
            ("sigma", "--sigma", text, text),
            ("penalty", "--penalty", f"({text})*a**2", f"({text})*a**2"),
            ("constraints", "--constraint", f"b = {text}", [f"b = {text}"]),
            ("outputs", "--output", f"q = a*({text})", {"q": f"a*({text})"}),
        ]:
            yield f"{key} {text}", partial(fit_with, **{key: value}), words
            yield f"{flag} {text}", partial(fit, STAFFING, flag, typed), words
        claim = f"a = {text}"
        yield f"claim {text}", partial(fitproof.verify, "line", claim), words
        yield f"verify {text}", partial(verify, claim), words
        yield f"key claims {text}", project(f'{line}claims = "{claim}"'), words
        for key in ("assume", "let"):
            given = f"q = {text}" if key == "let" else claim
            yield f"{key} {text}", partial(fitproof.verify, "line", "a = b", **{key: given}), words
            yield f"--{key} {text}", partial(verify, "a = b", f"--{key}", given), words
    for text, words in (NUMBERS | {"1" * 5000: "1,000 digits"}).items():
        table = partial(with_file, "t.csv", f"x,y\n1,2\n2,{text}\n")
        yield f"constant {text}", partial(fitproof.fit, "ridge_line", DATA, lam=text), words
        yield f"value {text}", partial(fitproof.fit, "line", DATA | {"y": [1, 2, text]}), words
        yield f"exact value {text}", partial(fitproof.solve_exact, "line", DATA | {"y": [1, 2, text]}), words
        yield f"--set {text}", partial(command, "fit", "ridge_line", STAFFING, "--set", f"lam={text}"), words
        yield f"--predict {text}", partial(fit, STAFFING, "--predict", f"x={text}"), words
        yield f"key data {text}", project(f'{line}data = {{ x = [1, 2], y = [1, "{text}"] }}'), words
        yield f"key sigma {text}", project(f"{line}sigma = {text}"), words
        yield f"cell {text}", partial(table, partial(read_columns, variables="xy")), words
        yield f"fit a cell {text}", partial(table, fit), words


def answered():
    """Yield commands that would explode if worked out exactly, and the exit statuses that are right for them."""
    for text in ("a*9**9**9.5", "exp(1e9*log(a))", "a*exp(1e9*log(9))", "a**sqrt(1e18)", "a*sin(exp(1e999))"):
        yield ["fit", "line", STAFFING, "--output", f"q = {text}"], (0, 2)
    total = "(a + b + rss + sum(x**3) + sum(y**3))"
    yield ["verify", "line", f"{total}**40 = {total}**39*{total}"], (0, 3)
    for step in ("{0}**40", "sin({0})*cos({0})"):
        chain = [f"--let=q{k + 1} = " + step.format(f"q{k}") for k in range(40)]
        yield ["verify", "line", "a = q40", "--let=q0 = sum(x)", *chain], (1, 3)


def run_all():
    """Yield each case's name, its CPU time, and what is wrong with its outcome."""
    for name, call, words in cases():
        start = time.process_time()
        try:
            fault = f"not refused: {call()}"
        except ValueError as error:
            fault = "" if words in str(error) and type(error).__module__.startswith("fitproof") else repr(error)
        yield name[:60], time.process_time() - start, fault[:200]
    for arguments, right in answered():
        start, status = time.process_time(), command(*arguments)
        yield arguments[-1][:60], time.process_time() - start, "" if status in right else f"exit status {status}"


def test_each_limit_refuses_within_the_caps():
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread of BLAS reserves address space
    done = subprocess.run([sys.executable, __file__], capture_output=True, text=True, env=one_thread)
    assert done.returncode == 0, done.stdout[-200:] + done.stderr
    outcomes = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(outcomes) > 280 and [(name, fault) for _, name, fault in outcomes if fault] == []


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, seconds, fault in run_all():
            print(json.dumps([round(seconds, 3), name, fault]), flush=True)
