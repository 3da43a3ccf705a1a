"""What a stepwise plan holds. Every formula is a tree in the model's names and in those of earlier steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from fitproof.errors import FitproofError
from fitproof.expr.nodes import Add, Expression
from fitproof.model import Model


class Inexpressible(FitproofError):
    """A target lacks something that the model needs. The message names it."""


@dataclass(frozen=True, kw_only=True)
class Numerics:
    """What a target's arithmetic can do.

    Attributes:
        input_roundoff: The relative rounding error of the data.
        roundoff: That of one operation.
        smallest: Sums below this have lost digits to underflow. None if the target scales each column to about 1.
        refines: Whether the rows are read once more, to fit the residuals and so correct the first answer.
        sums_drift: Whether a sum's rounding error grows with the number of rows.
        kept_digits: A fit is refused if a parameter may have fewer correct digits,
        negligible_digits: unless its error is this many decades too small to matter in a typical row.
        shift_word: What the target shifts a column by, for the name of that number: its `first` value or its `mean`.
    """

    input_roundoff: Fraction
    roundoff: Fraction
    smallest: Fraction | None
    refines: bool
    sums_drift: bool
    kept_digits: int
    negligible_digits: int
    shift_word: str


class Assignment(NamedTuple):
    """One named value."""

    name: str
    value: Expression


class PlannedSum(NamedTuple):
    """The sum over the rows of a product. A `rough` one only sets a threshold, and needs few digits."""

    name: str
    factors: tuple[Expression, ...]
    rough: bool = False


class NoFit(Enum):
    """Why sums give no fit."""

    DEPENDENT = auto()
    UNDERFLOW = auto()


class Guard(NamedTuple):
    """There is a fit only if `larger` exceeds `smaller`, or else one of `waived_by` is 0."""

    larger: Expression
    smaller: Expression
    obstacle: NoFit
    waived_by: tuple[Expression, ...] = ()


class DigitsTest(NamedTuple):
    """A parameter has kept its digits if its estimated `error` is at most `tolerance` + `allowance`.

    The tolerance is a share of the parameter. The allowance serves one that is 0, or nearly so.
    """

    error: Expression
    tolerance: Expression
    allowance: Expression

    @property
    def limit(self) -> Expression:
        """The largest error that passes."""
        return Add((self.tolerance, self.allowance))


class ShiftedColumn(NamedTuple):
    """A value of each row that is summed as `moved` = (value − shift)/scale.

    The target chooses the shift and the scale. In exact arithmetic the fit is the same for any, and None means none.
    It also works out `typical`: a size of the values that are not 0, which is positive, and which a few far ones hardly
    change. Only the allowances use it.
    """

    name: str
    moved: str
    shift: str | None
    scale: str | None
    typical: str | None = None


class StepGroup(NamedTuple):
    """Steps that belong together, under a heading for the reader.

    `rough` ones serve only the tests. Those `for_allowances` come last, and are not needed if each error is within its
    tolerance.
    """

    heading: str
    steps: tuple[Assignment, ...]
    rough: bool
    for_allowances: bool


@dataclass(frozen=True)
class RowPass:
    """One reading of the rows: steps for each row, sums over the rows, and what is worked out from those."""

    row_steps: tuple[Assignment, ...]
    sums: tuple[PlannedSum, ...]
    paragraphs: tuple[StepGroup, ...]

    @property
    def steps(self) -> list[Assignment]:
        """The steps that follow the sums, in order."""
        return [step for paragraph in self.paragraphs for step in paragraph.steps]


@dataclass(frozen=True, kw_only=True)
class StepwisePlan:
    """A fit as a fixed sequence of sums and arithmetic, with no loop but that over the rows, and no branch.

    Attributes:
        model: The model.
        weight: Each row's weight. A row of weight 0 is absent. A negative one, or a sigma ≤ 0, leaves no fit.
        evaluated: What else is worked out from a row's variables alone.
        columns: The variables and evaluated values that are shifted and summed.
        count: The name of the number of rows, which the target counts.
        fewest_rows: With fewer there is no fit.
        passes: Among the steps of the last pass are the parameters, under their own names.
        guards: The tests of rank and range.
        digits_tests: Where the guards pass, these tell whether rounding has left the parameters their digits.
        outputs: The model's outputs, by their own names, each with a name that no step has.
        prediction: The left side's variable in terms of the right side's, if the left side can be undone.
    """

    model: Model
    weight: Assignment | None
    evaluated: tuple[Assignment, ...]
    columns: tuple[ShiftedColumn, ...]
    count: str
    fewest_rows: int
    passes: tuple[RowPass, ...]
    guards: tuple[Guard, ...]
    digits_tests: tuple[DigitsTest, ...]
    outputs: Mapping[str, Assignment]
    prediction: "PlannedPrediction | None"

    @property
    def inputs(self) -> list[str]:
        """The variables of the right side."""
        return [name for name in self.model.variables if name in self.model.right.names]


class PlannedPrediction(NamedTuple):
    """A variable's predicted value, which exists only where each of `not_negative` is at least 0."""

    variable: str
    value: Expression
    not_negative: tuple[Expression, ...]
