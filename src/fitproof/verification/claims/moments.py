"""Build data from its means and covariances, for assumptions such as std(x) = 2 and corr(x, y) = 0.8.

Few small numbers meet such quadratic equations. So solve them for the moments first, with the covariance matrix as
L·D·Lᵀ, and then spell each entry of D as a sum of squares along orthogonal patterns of ±1.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations_with_replacement
from math import isqrt
from random import Random

from flint import fmpq

from fitproof.verification.claims.concrete import Data
from fitproof.verification.claims.kernel.field import TooLarge
from fitproof.verification.claims.kernel.knowledge import Knowledge
from fitproof.verification.claims.kernel.meaning import Problem
from fitproof.verification.claims.kernel.prover import cases
from fitproof.verification.claims.kernel.symbolic import Symbolic

MAX_VARIABLES = 4
_PATTERNS = ((1, 1, -1, -1), (1, -1, 1, -1), (1, -1, -1, 1))  # orthogonal to each other and to the constant


def from_moments(problem: Problem, size: int, random: Random, deadline: float) -> Iterator[Data]:
    """Yield data of this size whose first and second moments meet the assumptions."""
    model, count = problem.model, len(problem.model.variables)
    if count > MAX_VARIABLES or size < 4 or model.weight or any(factor.variables for factor in model.factors.values()):
        return
    pairs = list(combinations_with_replacement(range(count), 2))
    order = [*model.constants, *range(count), *(pair for pair in pairs if pair[0] != pair[1])]
    random.shuffle(order)
    guesses = {key: random.choice((0, 1, 1, 2, -1)) for key in order}
    guesses |= {(i, i): random.choice((1, 1, 4)) for i in random.sample(range(count), count)}

    def solved(known: Knowledge) -> dict[object, fmpq | None]:
        meaning = Symbolic(problem, known)
        columns = [meaning.data[name] for name in model.variables]
        # The key i is a mean; (i, i) is an entry of D; and (i, j) says how much of pattern i is in column j.
        unknown = {key: meaning.data[key][0] if isinstance(key, str) else known.field.fresh() for key in guesses}
        known.assume(meaning.n - meaning.number(size))
        for i, j in pairs:
            shares = [[unknown[k, m] if k < m else meaning.one for m in (i, j)] for k in range(i + 1)]
            covariance = meaning.add(u * v * unknown[k, k] for k, (u, v) in enumerate(shares))
            known.assume(meaning.total(columns[j]) - meaning.n * unknown[j])
            known.assume(meaning.moment(columns[i], columns[j]) - meaning.n * covariance)
        for left, right in problem.assumptions:
            known.assume(meaning.value(left) - meaning.value(right))
        for key, guess in guesses.items():
            if meaning.rational(unknown[key]) is None:
                known.assume(unknown[key] - meaning.number(guess))
        return {key: meaning.rational(value) for key, value in unknown.items()}

    with suppress(TooLarge):
        for found in cases(solved, deadline):
            values = {key: value for key, value in found.items() if value is not None}
            if len(values) == len(found) and (parts := _orthogonal([values[i, i] for i in range(count)], size)):
                yield {
                    name: [
                        sum((values[i, j] * parts[i][row] for i in range(j)), values[j] + parts[j][row])
                        for row in range(size)
                    ]
                    for j, name in enumerate(model.variables)
                } | {name: [values[name]] for name in model.constants}


def _orthogonal(variances: list[fmpq], size: int) -> list[list[fmpq]] | None:
    """Return uncorrelated columns with mean 0 and these variances, if there are rows enough."""
    slots = [(start, pattern) for start in range(0, size - 3, 4) for pattern in _PATTERNS]
    columns = []
    for variance in variances:
        target = size * variance / 4
        whole = int(target.p * target.q)
        found = (_squares(whole, count) for count in range(5) if 0 <= whole < 10**40)
        if (roots := next((roots for roots in found if roots is not None), None)) is None or len(roots) > len(slots):
            return None
        columns.append([fmpq(0)] * size)
        for root in roots:
            start, pattern = slots.pop(0)
            for row, sign in enumerate(pattern, start):
                columns[-1][row] += fmpq(sign * root, target.q)
    return columns


def _squares(number: int, count: int) -> list[int] | None:
    """Look for at most `count` numbers whose squares add up to `number`."""
    if not number or not count:
        return None if number else []
    if number % 4 == 0:
        halves = _squares(number // 4, count)
        return halves and [2 * root for root in halves]
    for root in range(isqrt(number), 0, -1)[: 1 if count == 1 else 30]:
        if (rest := _squares(number - root * root, count - 1)) is not None:
            return [root, *rest]
    return None
