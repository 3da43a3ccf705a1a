"""The error bounds of the fast path, where they are most likely to be wrong."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest

from fitproof.runtime import acceleration, fast
from fitproof.runtime.fast import batch, replay
from fitproof.runtime.fast.tape import ADD, DIVIDE, MULTIPLY, SUBTRACT, Tape
from fitproof.runtime.solving import batches
from fitproof.runtime.solving.quantities import KernelBatch, RatioRounding
from fitproof.solvers import cubic, line, mean, proportional, quadratic

OPERATIONS = {ADD: operator.add, SUBTRACT: operator.sub, MULTIPLY: operator.mul, DIVIDE: operator.truediv}


@pytest.fixture
def handed_over(monkeypatch):
    """Use the kernels, and count the fits that they leave to the exact path."""
    counts, rounded = [], batches.rounded_results
    monkeypatch.setattr(acceleration, "_kernels", fast)
    monkeypatch.setattr(batches, "_long_balls", acceleration.Wait(math.inf))
    monkeypatch.setattr(batches, "rounded_results", lambda s, r: (counts.append(len(s.count)), rounded(s, r))[1])
    return counts


def random_balls(rng):
    size = replay.LANES
    with np.errstate(all="ignore"):
        exponents = rng.choice([0, 0, 0, 1, 30, -500, -540, -960, -1022, -1060, 500, 1022], size)
        high = np.ldexp(
            np.where(rng.random(size) < 0.3, rng.integers(-3, 4, size), rng.uniform(-2, 2, size)), exponents
        )
        low = np.spacing(high) * np.ldexp(rng.uniform(-0.25, 0.25, size), rng.choice([0, 0, -40, -1000, -3000], size))
        radius = np.abs(high) * np.ldexp(rng.random(size), rng.choice([-3000, -3000, -105, -60, -3, 2], size))
    return np.array(
        [high, np.where(high == 0, 0, low), np.where((high == 0) & (rng.random(size) < 0.3), 1e-300, radius)]
    )


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_ball_holds_every_result_of_its_operands(operation):
    rng, checked = np.random.default_rng(operation), 0
    for attempt in range(60):
        registers = np.array([random_balls(rng), random_balls(rng), random_balls(rng)])
        if attempt % 4 == 0:  # cancellation
            registers[1, 0] = registers[0, 0] * rng.choice([-1, 1], replay.LANES)
            registers[1, 1] = registers[0, 1] * rng.uniform(-1, 1, replay.LANES)
        replay.run(np.array([[operation, 2, 0, 1]]), 0, registers, replay.LANES)
        for balls in registers.transpose(2, 0, 1):
            if np.isfinite(balls).all():
                a, b, (high, low, radius) = ([Fraction(value) for value in ball] for ball in balls)
                assert abs(low) <= abs(high) / 2**53
                for x in (a[0] + a[1] - a[2], a[0] + a[1] + a[2]):
                    for y in (b[0] + b[1] - b[2], b[0] + b[1] + b[2]):
                        assert abs(OPERATIONS[operation](x, y) - high - low) <= radius, balls
                checked += 1
    assert checked > 1500


@pytest.mark.parametrize("overlapping", [False, True])
@pytest.mark.parametrize("kind", ["floats", "decades", "underflow", "long integers"])
def test_the_ball_of_a_sum_holds_it(monkeypatch, kind, overlapping):
    """The solving program is replaced by one that gives out each sum's two floats and radius."""
    rng, problem = np.random.default_rng(3), quadratic._solver.problem(())
    x, y = rng.normal(size=(2, 900))
    x, y = {
        "floats": (x, y),
        "decades": (x * 10.0 ** rng.integers(-20, 20, 900), y),
        "underflow": (np.round(9 * x) * 2.0**-269, np.round(9 * y) * 2.0**-540),
        "long integers": rng.integers(-(2**63), 2**63, (2, 900)),
    }[kind]
    monomials = problem.tables.plan.monomials
    tape = Tape(len(monomials) + 2)
    parts = [RatioRounding.CLOSE, RatioRounding.REMAINDER, RatioRounding.RADIUS]
    program = tape.program([each for total in tape.inputs[:-2] for _ in parts for each in (total, tape.inputs[0])])
    recording = batch._record(problem, (0.0, 0.0), (1, 1), (False, False))._replace(
        shifted=np.zeros(2, bool),
        program=program,
        start=np.zeros((len(program.start), 3)),
        roundings=np.array(parts * len(monomials), np.int64),
    )
    monkeypatch.setattr(batch, "_record", lambda *_: recording)
    bounds = np.cumsum([0, 1, 2, 3, 7, 31, 32, 33, 128, 129, 300])
    starts, ends = (np.arange(0, 100, 10), np.arange(150, 350, 20)) if overlapping else (bounds[:-1], bounds[1:])
    values, status = np.empty((3 * len(monomials), 10)), np.empty(10, np.uint8)
    batch.settle(KernelBatch(problem, (), [x, y], (1, 1), starts, ends, np.arange(10), overlapping, values, status))
    columns = [list(map(Fraction, column.tolist())) for column in (x, y)]
    for monomial, balls in zip(monomials, values.reshape(-1, 3, 10), strict=True):
        terms = [math.prod(columns[c][row] for c in monomial) for row in range(ends[-1])]
        for start, end, (high, low, radius) in zip(starts, ends, balls.T, strict=True):
            assert abs(sum(terms[start:end]) - Fraction(high) - Fraction(low)) <= radius
            assert radius <= max(map(abs, terms[start:end])) * 2.0**-85 + 2.0**-980


@pytest.mark.parametrize("scale", [1.0, 2.0**-1000, 2.0**-400, 2.0**400, 2.0**1000])
def test_answers_at_and_beside_a_tie(handed_over, scale):
    """The mean of four is a tie between two floats, plus a nudge that only more than 106 bits can see."""
    rng = np.random.default_rng(0)
    base = rng.uniform(1, 2, 400)
    nudge = np.ldexp(rng.choice([-1.0, 0, 1], 400), -rng.integers(54, 200, 400))
    y = rng.permuted(np.array([2 * base, 2 * base + 2.0**-51, nudge, 0 * base]).T, axis=1) * scale
    exact = [float(sum(map(Fraction, row)) / 4) for row in y]
    assert mean.fit_many(y).params["c"].tolist() == exact
    assert proportional.fit_many(np.ones(4), y).params["a"].tolist() == exact
    assert mean.fit_rolling(y.ravel(), window=4).params["c"][3::4].tolist() == exact
    assert line.fit_many([-1, 1, -1, 1], y).params["b"].tolist() == exact
    assert sum(handed_over) > 0


@pytest.mark.parametrize("x_power", [-1070, -1022, -540, -300, 0, 300, 510, 1018])
@pytest.mark.parametrize("y_power", [-1070, -540, 0, 510, 1018])
def test_overflow_and_underflow(handed_over, monkeypatch, x_power, y_power):
    rng = np.random.default_rng(1)
    x, y = np.ldexp(rng.uniform(-9, 9, (40, 5)), x_power), np.ldexp(rng.integers(-9, 9, (40, 5)), y_power)
    found = line.fit_many(x, y)
    monkeypatch.setattr(acceleration, "_kernels", False)
    exact = line.fit_many(x, y)
    assert found.ok.tolist() == exact.ok.tolist()
    assert [values.tobytes() for values in found] == [values.tobytes() for values in exact]
    for ours, theirs in (
        (found.rss, exact.rss),
        (found.stderr["a"], exact.stderr["a"]),
        (found.r_squared, exact.r_squared),
    ):
        np.testing.assert_allclose(ours, theirs, rtol=2e-15)


def test_common_data_is_settled_by_the_balls(handed_over):
    rng, shape = np.random.default_rng(2), (3000, 20)
    small, stamps = rng.integers(0, 4, shape), 1_700_000_000 + np.cumsum(rng.integers(1, 60, shape), axis=1)
    zeros = line.fit_many(small, rng.integers(0, 4, shape))
    assert (zeros.params["a"] == 0).any() and (zeros.r_squared == 0).any()
    perfect = line.fit_many(stamps % 10**4 * 1.0, stamps % 10**4 * 3.0)
    assert not perfect.params["b"].any() and not perfect.rss.any()
    assert all(math.copysign(1, value) == 1 for value in perfect.params["b"])
    assert not line.fit_many(np.full(shape, 0.1), small).ok.any()
    assert line.fit_many(stamps * 10**9, rng.normal(size=shape)).ok.all()
    assert cubic.fit_many(stamps + 0.5, rng.normal(size=shape)).ok.all()
    assert line.fit_rolling(np.sort(stamps.ravel()) + 0.1, rng.normal(size=60000), window=500).ok[499:].all()
    assert sum(handed_over) == 0
