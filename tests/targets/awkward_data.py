"""Seeded data on which floating point loses digits, and the count of those that a fit has kept."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from target_programs import query_for

import fitproof
from fitproof.model import as_model

AWKWARD_MODELS = {name: as_model(name) for name in ("line", "weighted_line", "quadratic", "cubic", "plane")} | {
    "three predictors": fitproof.Model("y = a*t + b*u + c*v + d", params="a b c d"),
    "no intercept": fitproof.Model("y = a*x + b*z"),
}


class Case(NamedTuple):
    about: str
    data: dict
    exact: list


def least_digits(found, exact):
    """Each parameter's error is relative to itself, however small it is. One that is exactly 0 is left out."""
    errors = [abs(Fraction(value) / true - 1) for value, true in zip(found, exact, strict=True) if true]
    return min(16.0, max(0.0, -math.log10(min(1, max(errors, default=0)) or 1e-16)))


def fitted_in_groups(database, model, cases):
    """Return the parameters of each case, or None, from one query."""
    groups = [np.full(len(case.data[model.variables[0]]), place) for place, case in enumerate(cases)]
    columns = {name: np.concatenate([case.data[name] for case in cases]) for name in model.variables}
    database.load({"g": np.concatenate(groups), **columns})
    rows = database.rows(query_for(model, by=("g",)))
    return [None if row["a"] is None else [row[param] for param in model.params] for row in rows]


def _curve(model, data, params):
    return eval(str(model.right), {}, data | params)


def _case(model, about, data, dtype):
    """Return None for data that the type cannot hold, or that has no fit."""
    with np.errstate(over="ignore"):
        typed = {name: data[name].astype(dtype).astype(float) for name in model.variables}
    try:
        return Case(about, typed, list(fitproof.solve_exact(model, typed).values()))
    except fitproof.FitError:
        return None


def _inputs(model):
    return [name for name in model.variables if name in model.right.names]


def far_point_cases(model, dtype, decades, rows=12):
    """One point is far out: first, in the middle or last; in x, in y, in both, or along the curve."""
    random = np.random.default_rng(0)
    target, inputs = str(model.left), _inputs(model)
    cases = []
    for decade in decades:
        for place in (0, rows // 2, rows - 1):
            for direction in ("x", "y", "both", "curve"):
                params = {name: random.uniform(1, 3) for name in model.params}
                data = {name: random.uniform(1, 10, rows) for name in model.variables}
                data[target] = _curve(model, data, params) + random.normal(0, 0.1, rows)
                if direction != "y":
                    data[inputs[0]][place] *= 10.0**decade
                if direction == "curve":
                    data[target][place] = _curve(model, data, params)[place]
                elif direction != "x":
                    data[target][place] *= 10.0**decade
                cases.append(_case(model, f"1e{decade} in {direction}, row {place}", data, dtype))
    return [case for case in cases if case]


def zero_parameter_cases(model, dtype):
    """Ordinary data with no noise, on which some parameters are 0, or 0 but for the rounding of the data."""
    random = np.random.default_rng(0)
    grids = {"integers": np.arange(20.0), "tenths": np.arange(-1, 1, 0.1), "12 bits": random.integers(0, 4096, 25)}
    cases = []
    for grid_name, grid in grids.items():
        data = {name: random.permutation(grid) for name in _inputs(model)} | {"w": random.uniform(1, 2, len(grid))}
        x = data[_inputs(model)[0]]
        curves = {"0": 0 * x, "0.1": 0 * x + 0.1, "2x": 2 * x, "x/3": x / 3, "2x + 1": 2 * x + 1}
        for curve_name, curve in curves.items():
            cases.append(_case(model, f"{curve_name} on {grid_name}", data | {str(model.left): curve}, dtype))
    return cases


def random_cases(model, dtype, seed, count, most_rows=300):
    """Mix offsets, scales, heavy tails, near dependence, uneven weights and up to three far points."""
    random = np.random.default_rng(seed)
    reach = 2.2 * np.finfo(dtype).precision  # in decades
    target, inputs = str(model.left), _inputs(model)
    cases = []
    for number in range(count):
        rows = round(math.exp(random.uniform(math.log(len(model.params) + 4), math.log(most_rows))))
        data = {}
        for name in inputs:
            column = random.lognormal(0, 3, rows) if random.random() < 0.15 else random.normal(0, 1, rows)
            if data and random.random() < 0.2:
                column = data[inputs[0]] + column * 10 ** -random.uniform(0, reach / 4)
            if random.random() < 0.25:
                column = column + 10 ** random.uniform(0, reach / 3)
            data[name] = column * 10 ** random.uniform(-1, 1)
        params = {name: random.choice([-1, 1]) * 10 ** random.uniform(-1, 1) for name in model.params}
        noise = random.normal(0, 10 ** random.uniform(-4, 1), rows)
        data[target] = _curve(model, data, params) + noise
        distance = 10 ** random.uniform(0, reach)
        for place in random.choice([0, rows - 1, *random.integers(rows, size=2)], random.integers(4)):
            for name in inputs:
                if random.random() < 0.6:
                    data[name][place] = distance * random.normal()
            on_curve = _curve(model, data, params)[place]
            data[target][place] = random.choice([data[target][place], on_curve, distance * random.normal()])
        if model.weight:
            data[str(model.weight)] = 10 ** (random.uniform(-1, 1, rows) * random.choice([0.5, reach / 3]))
        cases.append(_case(model, f"seed {seed}, case {number}", data, dtype))
    return [case for case in cases if case]
