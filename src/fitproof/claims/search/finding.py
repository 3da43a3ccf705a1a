"""A seeded walk through data sets, from the fewest points and smallest numbers upward."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, cycle, islice
from random import Random
from time import thread_time
from typing import TypeAlias

from flint import fmpq

from fitproof.claims.concrete import Data, RationalData, rows_in
from fitproof.claims.examining import Instance, examine
from fitproof.claims.kernel.conditions import SignCondition
from fitproof.claims.kernel.field import TooLarge
from fitproof.claims.kernel.knowledge import Knowledge
from fitproof.claims.kernel.problem import ClaimProblem
from fitproof.claims.kernel.prover import Proof, cases
from fitproof.claims.kernel.sampling import NoExpansion
from fitproof.claims.kernel.scope import Trait, fewest_rows
from fitproof.claims.kernel.symbolic import Symbolic
from fitproof.claims.reals import DataDefect, Unusable
from fitproof.claims.search.drawing import RandomData
from fitproof.claims.search.moments import MAX_VARIABLES, from_moments, from_moments_in_roots
from fitproof.claims.search.proving import plan_for
from fitproof.claims.search.repairs import Repairs, involved
from fitproof.claims.search.shrinking import DataComplexity, complexity, in_fractions, simpler
from fitproof.expr.nodes import Expression
from fitproof.expr.parser import parse

Wanted: TypeAlias = Callable[[Instance], bool]

MAX_ROWS = 10_000
EFFORTS = (1, 4, 16)  # each pass over the sizes tries so many times more data sets
SHRINKS = 600  # data sets tried while making a counterexample smaller
MAX_REDRAWN_ROWS = 12  # up to this size, a simpler counterexample under assumptions is also sought afresh
REDRAWS = 240
SAMPLING_DEARNESS = 6  # so many times fewer of both, where each data set stands for many samples
SAMPLES = 3  # data sets of each size, on which a proof is tried out
SAMPLE_TRIES = 18  # drawn to find those
HOPELESS_SECONDS = 0.5  # for showing that no data is usable
LAST_SECONDS = 0.5  # for a counterexample in irrational numbers, once no fractions have met the assumptions


class DataSearch:
    """The search for one problem.

    Attributes:
        usable: How many data sets met the assumptions and defined both sides.
        defects: What was wrong with the others.
        edges: The fewest of a proof's conditions that any would-be witness met only with equality.
    """

    def __init__(self, problem: ClaimProblem, deadline: float) -> None:
        self.problem = problem
        self.model = problem.model
        self.deadline = deadline
        self.usable = 0
        self.defects: set[DataDefect] = set()
        self.edges: list[SignCondition] = []
        self._dearness = SAMPLING_DEARNESS if Trait.EXPECTATION in problem.traits else 1
        self._random = Random(0)
        self._source = RandomData(problem, self._random)
        self._repairs = Repairs(problem, self._random, deadline)
        self._seen: set[Hashable] = set()

    # What can be asked for

    def witness(self, proof: Proof) -> Instance | None:
        """Return data that meets a proof's conditions with room to spare.

        sqrt(-rss) = sqrt(rss) holds wherever it is defined, but only because that forces rss = 0.
        """
        conditions = [condition for condition in proof.conditions if isinstance(condition, SignCondition)]

        def has_room(instance: Instance) -> bool:
            edges = [condition for condition in conditions if instance.only_just_meets(condition)]
            if not self.edges or len(edges) <= len(self.edges):
                self.edges = edges
            return not edges

        # Fractions are nicer to read, but under assumptions on sines it is idle to begin with them.
        begin_with_fractions = not (self.model.factors and self.problem.premises)
        if begin_with_fractions and (witness := self._rational(has_room, efforts=(1,))):
            return witness
        return self._irrational(has_room) or self._rational(has_room)

    def samples(self, witness: Instance) -> Iterator[Instance]:
        """Yield a few usable data sets of several sizes, with bolder numbers than a witness tends to have."""
        with suppress(TooLarge):
            sizes = dict(enumerate(self._sizes()))
            chosen = [sizes.get(3), rows_in(self.model, witness.data), sizes.get(1), sizes.get(7)]
            count = SAMPLES
            if Trait.EXPECTATION in self.problem.traits:  # each data set is then many samples
                chosen = [sizes.get(2), sizes.get(1), rows_in(self.model, witness.data)]
                count = 1
            for size in dict.fromkeys(filter(None, chosen)):
                drawn = (self._source.draw(size) for _ in range(SAMPLE_TRIES))
                yield from islice(self._usable_among(chain(drawn, self._constructed(size, SAMPLE_TRIES))), count)

    def early_counterexample(self, tries: int) -> Instance | None:
        """Return a counterexample if one of a few random data sets is one. It is not made smaller."""
        with suppress(TooLarge):
            sizes = self._sizes() if self.problem.premises else range(fewest_rows(self.model), MAX_ROWS)
            drawn = (self._source.draw(size, boldness=0.8) for size in islice(cycle(sizes[1:4] or sizes), tries))
            return self._first(drawn, _fails)
        return None

    def counterexample(self) -> Instance | None:
        """Return a data set on which the claim fails."""
        best = self._rational(_fails)
        if best is None:
            self.deadline = thread_time() + LAST_SECONDS
            return None if self.usable else self._irrational(_fails)
        return best

    def simplified(self, best: Instance) -> Instance:
        """Return the smallest counterexample that can be found, starting from this one."""
        if in_fractions(best.data) is None:
            return best
        best = self._shrunk(best)
        if self.problem.premises:
            best = self._redrawn(best)
        return self._with_rows_sorted(best)

    # Looking

    def _rational(self, wanted: Wanted, efforts: tuple[int, ...] = EFFORTS) -> Instance | None:
        """Return the first usable data set in fractions that is wanted."""
        with suppress(TooLarge):
            sizes = self._sizes()
            if self.problem.premises and (instance := self._first(self._orthogonal_designs(sizes), wanted)):
                return instance
            for effort in efforts:
                for rank, size in enumerate(sizes):
                    candidates = self._candidates(size, effort * _tries(rank), size_is_fixed=len(sizes) == 1)
                    if instance := self._first(candidates, wanted):
                        return instance
                if not self.usable and self.is_hopeless():
                    break
        return None

    def _irrational(self, wanted: Wanted) -> Instance | None:
        """Try data that holds square roots, and whole periods of a wave. Some assumptions admit no other."""
        if not self.problem.premises:
            return None
        with suppress(TooLarge):
            for size in self._sizes()[:10]:
                candidates = list(from_moments_in_roots(self.problem, size, self._random, self.deadline))
                if size % 4 == 0 and self.model.constants and self.model.factors:
                    candidates.append(self._whole_periods(size))
                if instance := self._first(candidates, wanted):
                    return instance
        return None

    def _first(self, candidates: Iterable[Data], wanted: Wanted) -> Instance | None:
        return next(filter(wanted, self._usable_among(candidates)), None)

    def _usable_among(self, candidates: Iterable[Data]) -> Iterator[Instance]:
        """Examine each data set that is new, and keep count of the outcomes."""
        for data in candidates:
            key = tuple(tuple(map(_quick_to_hash, column)) for column in data.values())
            if key in self._seen:
                continue
            self._seen.add(key)
            try:
                instance = examine(self.problem, data, self.deadline)
            except Unusable as failure:
                self.defects.add(failure.defect)
                self._repairs.keep(data)
                continue
            self.usable += 1
            yield instance

    def is_hopeless(self) -> bool:
        """Tell whether the algebra shows that there is no usable data, so that searching on is idle."""

        def is_possible(known: Knowledge) -> bool:
            meaning = Symbolic(self.problem, known, plan_for(self.problem))
            meaning.begin()
            for side in self.problem.claim.sides:
                meaning.column(side)
            meaning.settle()
            return True

        with suppress(TooLarge, NoExpansion):
            return not any(cases(is_possible, min(self.deadline, thread_time() + HOPELESS_SECONDS)))
        return False

    # Making a counterexample smaller

    def _shrunk(self, best: Instance) -> Instance:
        """Leave out rows and simplify numbers for as long as the sides still differ."""
        tries = iter(range(SHRINKS // self._dearness))  # shared by all rounds
        with suppress(TooLarge):
            while True:
                candidates = zip(simpler(self.problem, _fractions_of(best)), tries, strict=False)
                found = self._first((data for data, _ in candidates), _fails)
                if found is None:
                    break
                best = found
        return best

    def _redrawn(self, best: Instance) -> Instance:
        """Draw afresh for a simpler counterexample, since small changes tend to break the assumptions."""
        least = self._complexity(best)
        if least.rows > MAX_REDRAWN_ROWS:
            return best
        with suppress(TooLarge):
            sizes = [size for size in self._sizes() if size <= least.rows]
            for size in sizes[-3:]:
                for data in self._candidates(size, REDRAWS // self._dearness):
                    if complexity(self.model, data) < least and (found := self._first([data], _fails)):
                        best = self._shrunk(found)
                        least = self._complexity(best)
        return best

    def _complexity(self, instance: Instance) -> DataComplexity:
        return complexity(self.model, _fractions_of(instance))

    def _with_rows_sorted(self, instance: Instance) -> Instance:
        data = _fractions_of(instance)
        rows = list(zip(*(data[name] for name in self.problem.variables), strict=True))
        free = len(rows) - 1 if Trait.ONE_ROW in self.problem.traits else len(rows)  # the named row stays last
        rows[:free] = sorted(rows[:free])
        columns = dict(zip(self.problem.variables, zip(*rows, strict=True), strict=True))
        with suppress(TooLarge, Unusable):
            in_order = examine(self.problem, {**data, **columns}, thread_time() + LAST_SECONDS)
            if in_order.fails:
                return in_order
        return instance

    # Candidates

    def _sizes(self) -> list[int]:
        """Return the numbers of rows to try: those that the assumptions fix, or else a spread."""

        def fixed_size(known: Knowledge) -> fmpq | None:
            meaning = Symbolic(self.problem, known, plan_for(self.problem))
            for assumption in self.problem.premises:
                if not involved(self.problem, assumption):
                    meaning.assume(assumption)
            return meaning.rational(meaning.n)

        least = fewest_rows(self.model)
        sizes: set[int] = set()
        for size in cases(fixed_size, self.deadline):
            if size is None:
                sizes.update(range(least, least + 12), (2 * least + 20, 3 * least + 50))
                sizes.update(int(number.floor()) + step for number in self._source.numbers for step in (0, 1, 2))
            elif size.q == 1:
                sizes.add(int(size))
        return sorted(size for size in sizes if least <= size <= MAX_ROWS)

    def _candidates(self, size: int, tries: int, *, size_is_fixed: bool = False) -> Iterator[RationalData]:
        """Yield data of one size. It is worth more work if the assumptions have fixed that size."""
        for attempt in range(tries):
            yield self._source.draw(size, boldness=attempt / tries if tries > 10 else 1)
        yield from self._constructed(size, tries, patient=size_is_fixed)

    def _constructed(self, size: int, tries: int, *, patient: bool = False) -> Iterator[RationalData]:
        """Yield data that is made to meet the assumptions, which chance seldom does."""
        if not self.problem.premises:
            return
        for _ in range(max(1, tries // 6)):
            yield from self._repairs.of(self._source.draw(size, boldness=self._random.random()))
        for _ in range(min(3, 1 + tries // 60)):
            yield from from_moments(self.problem, size, self._random, self.deadline, patient=patient)

    def _orthogonal_designs(self, sizes: list[int]) -> list[RationalData]:
        """Return orthogonal patterns of ±1 (Walsh functions), which among many variables chance does not find."""
        variables = self.problem.variables
        powers_of_two = [size for size in sizes if size.bit_count() == 1 and size > len(variables)]
        if len(variables) <= MAX_VARIABLES or not powers_of_two:
            return []
        size = powers_of_two[0]
        data = dict(self._source.draw(size))
        for index, name in enumerate(variables[:-1], start=1):
            data[name] = [fmpq((-1) ** (index & row).bit_count()) for row in range(size)]
        return [data]

    def _whole_periods(self, size: int) -> Data:
        """Return data on which a wave advances by a quarter period from row to row."""
        variables = enumerate(self.problem.variables, start=1)
        steps = {name: [fmpq(row**power) for row in range(size)] for power, name in variables}
        return {**steps, **{name: [parse("pi/2")] for name in self.problem.constants}}


def _quick_to_hash(cell: fmpq | Expression) -> Hashable:
    """FLINT hashes a fraction by making one of Python's."""
    return (cell.p, cell.q) if isinstance(cell, fmpq) else cell


def _fails(instance: Instance) -> bool:
    return instance.fails


def _fractions_of(instance: Instance) -> RationalData:
    """Return the data of an instance that was found among fractions."""
    data = in_fractions(instance.data)
    assert data is not None
    return data


def _tries(rank: int) -> int:
    """Return how many data sets to draw of the smallest size (rank 0), of the next, and so on."""
    if rank < 3:
        return 60
    return 20 if rank < 7 else 2
