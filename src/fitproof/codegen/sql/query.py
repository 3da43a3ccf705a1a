"""A plan's steps as one SELECT: a pass for the means, one for the sums, and one for the residuals."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from fitproof.codegen.sql.printer import quoted
from fitproof.codegen.sql.rows import RowReader
from fitproof.codegen.sql.source import SqlSource, check_names
from fitproof.codegen.sql.subqueries import SubqueryWriter, comment, select
from fitproof.codegen.stepwise.record import Assignment, Inexpressible, Numerics, ShiftedColumn, StepwisePlan
from fitproof.codegen.stepwise.shifts import moved_value
from fitproof.codegen.stepwise.summary import GENERATED, description_of
from fitproof.codegen.stepwise.trees import product_of
from fitproof.expr.nodes import Name

SQL_NUMERICS = Numerics(
    input_roundoff=Fraction(1, 2**53),
    roundoff=Fraction(1, 2**53),
    smallest=None,
    refines=True,
    sums_drift=True,
    kept_digits=4,
    negligible_digits=8,
    shift_word="mean",
)
MOST_SQL_PARAMS = 20  # the steps for more would pass PostgreSQL's limit of 1,664 columns
DIGITS = (
    "The answer is not correctly rounded. Correct digits, as measured for the line, weighted line, quadratic, cubic "
    "and plane: at least 12 on ordinary data, and on each row of `fitproof audit` no fewer than 2 below NumPy's "
    "polyfit, except that nearly dependent terms keep fewer, or give NULL."
    " Other models and data may keep fewer. A fit is NULL if a parameter may have fewer than "
    f"{SQL_NUMERICS.kept_digits}, unless its error is negligible in a typical row."
)

_SMALLEST_TOTAL_WEIGHT = "1e-70"  # against which a weight that was taken for 0 is truly negligible
_LEAST_TYPICAL = "1e-20"  # as a share of the scale, which keeps their ratio in range
_DECADES_OF_A_FLOAT = 280
_DECADES_OF_A_PRODUCT = 200  # by which it may lie below 1, since PostgreSQL raises an error on underflow


def sql_query(plan: StepwisePlan, source: SqlSource) -> str:
    """Return the text of NAME.sql."""
    if len(plan.model.params) > MOST_SQL_PARAMS:
        raise Inexpressible(f"it lacks room, within one query, for more than {MOST_SQL_PARAMS} parameters")
    check_names(plan, source)
    return _Query(plan, source).text()


class _Query:
    """Writes the subqueries that fit the points, and the SELECT that gives the result."""

    def __init__(self, plan: StepwisePlan, source: SqlSource) -> None:
        self.plan = plan
        self.model = plan.model
        self.source = source
        self.writer = SubqueryWriter(plan, source)
        self.reader = RowReader(plan, source, self.writer)
        self.total_weight = quoted(self.writer.identifiers.fresh("total_weight"))
        self.sized_columns = [column for column in plan.columns if column.typical]

    def text(self) -> str:
        """Return the comment and the statement."""
        points = self.reader.points()
        known = self._centres(points)
        row_steps: list[Assignment] = []
        for number, row_pass in enumerate(self.plan.passes, 1):
            row_steps += row_pass.row_steps
            known = self._pass(number, row_steps, points, known)
        head = [*description_of(self.model), "", DIGITS, "", GENERATED]
        result = self._result(known)
        subqueries = ",\n\n".join(self.writer.subqueries)
        return f"{comment(head)}\nWITH\n{subqueries}\n\n{result};\n"

    def _centres(self, points: str) -> str:
        items = [*self.writer.keys, *self.writer.group]
        items.append(f"count(CASE WHEN is_used THEN 1 END) AS {self.writer.spell(self.plan.count)}")
        items.append("count(CASE WHEN is_used AND NOT is_valid THEN 1 END) AS faults")
        for column in self.plan.columns:
            name = self.writer.spell(column.name)
            sizes = [f"max(abs({name}))"]
            if column.shift:
                items.append(f"{self._shift(column)} AS {self.writer.spell(column.shift)}")
                sizes.insert(0, f"max({name}) - min({name})")
            # The first size that is not 0. Beyond the limits a parameter could leave the range of floats.
            decades = _DECADES_OF_A_FLOAT // (self._degree_of_terms() + 1)
            choices = [f"WHEN {size} > 0 THEN {_within(size, decades)}" for size in sizes]
            items.append(f"CASE {' '.join(choices)} ELSE 1e0 END AS {self.writer.spell(str(column.scale))}")
        for column in self.sized_columns:
            size = f"NULLIF(abs({self.writer.spell(column.name)}), 0)"
            items.append(f"sum({size})/(count({size}) + 1) AS {self._typical(column, 0)}")
        if self.writer.weight:
            items.append(f"sum({self.writer.weight}) AS {self.total_weight}")
        about = "The first pass finds the centre and the scale of each column."
        centres = self.writer.subquery(
            "centres", items, self.writer.grouped(f"FROM {points}", *self.writer.keys), about, kept=True
        )
        if self.reader.with_constants:
            return self.writer.subquery("centres", ["*"], f"FROM {centres}{self.reader.with_constants}", kept=True)
        return centres

    def _shift(self, column: ShiftedColumn) -> str:
        """Return a column's mean, which is exact for a constant. One whose powers would leave the range is not used."""
        name, weight = self.writer.spell(column.name), self.writer.weight
        mean = f"sum({weight}*{name})/NULLIF(sum({weight}), 0)" if weight else f"sum({name})/count({name})"
        choices = []
        degree = self._degree_of_terms()
        if degree > 1 and column != self.plan.columns[-1]:
            decades = _DECADES_OF_A_FLOAT // degree
            choices += [f"WHEN abs({mean}) < 1e-{decades} THEN 0e0", f"WHEN abs({mean}) > 1e{decades} THEN NULL"]
        choices.append(f"WHEN min({name}) = max({name}) THEN min({name})")
        return f"CASE {' '.join(choices)} ELSE {mean} END"

    def _pass(self, number: int, row_steps: Sequence[Assignment], points: str, known: str) -> str:
        """Add the subqueries of one pass, and return the one that has all that is then known of each group."""
        row_pass = self.plan.passes[number - 1]
        rows = f"{points} {self.writer.joined('JOIN', known)} WHERE is_used AND is_valid"
        moved = {column.moved for column in self.plan.columns}
        with_remainder = {
            column.moved: moved_value(column, Name(self.reader.remainders[column.name]))
            for column in self.plan.columns
            if column.name in self.reader.remainders
        }
        negligible = f"1e-{_DECADES_OF_A_PRODUCT // (2 * self._degree_of_terms())}"
        for layer in _layers(row_steps):
            items = ["*"]
            for step in layer:
                value = self.writer.printer.text(with_remainder.get(step.name, step.value))
                if step.name in moved:
                    value = f"CASE WHEN abs({value}) > {negligible} THEN {value} ELSE 0e0 END"
                items.append(f"{value} AS {self.writer.spell(step.name)}")
            rows = self.writer.subquery("shifted", items, f"FROM {rows}")
        totals = [
            f"sum({self.writer.printer.text(product_of(*total.factors))}) AS {self.writer.spell(total.name)}"
            for total in row_pass.sums
        ]
        totals += [self._trimmed_mean(column, number) for column in self.sized_columns]
        sums = self.writer.subquery(
            "sums", [*self.writer.group, *totals], self.writer.grouped(f"FROM {rows}"), kept=True
        )
        known = f"{known} {self.writer.joined('LEFT JOIN', sums)}"
        for paragraph in row_pass.paragraphs:
            for place, layer in enumerate(_layers(paragraph.steps)):
                about = paragraph.heading if place == 0 else ""
                known = self.writer.subquery(
                    "step", ["*", *self.writer.assigned(layer)], f"FROM {known}", about, kept=True
                )
        return known

    def _typical(self, column: ShiftedColumn, passes_done: int) -> str:
        """Return the name of a column's typical size, as it is known after some passes."""
        is_final = passes_done == len(self.plan.passes)
        return self.writer.spell(str(column.typical) if is_final else f"{column.typical} {passes_done}")

    def _trimmed_mean(self, column: ShiftedColumn, number: int) -> str:
        """Take the mean size again, without the values above twice the last mean, which are at most half.

        Each mean counts one value too many, so that of two values the far one is left out. The last mean stands if
        fewer than half of all values would be left, since those may be only what rounding has left of a 0.
        """
        name, last = self.writer.spell(column.name), self._typical(column, number - 1)
        kept = f"FILTER (WHERE abs({name}) <= 2*{last} AND {name} <> 0)"
        trimmed = f"sum(abs({name})) {kept}/(count(*) {kept} + 1)"
        mean = f"CASE WHEN 2*count(*) {kept} < count(NULLIF({name}, 0)) THEN max({last}) ELSE {trimmed} END"
        if number == len(self.plan.passes):
            mean = f"COALESCE({mean}, 0) + {_LEAST_TYPICAL}*max({self.writer.spell(str(column.scale))})"
        return f"{mean} AS {self._typical(column, number)}"

    def _degree_of_terms(self) -> int:
        """Return the most shifted columns that a term is the product of."""
        degrees = {column.moved: 1 for column in self.plan.columns}
        for step in self.plan.passes[0].row_steps:
            if step.name not in degrees:
                degrees[step.name] = sum(degrees[str(factor)] for factor in step.value.children)
        return max(degrees.values())

    def _result(self, known: str) -> str:
        plan = self.plan
        count = self.writer.spell(plan.count)
        conditions = ["faults = 0", f"{count} >= {plan.fewest_rows}"]
        if self.writer.weight:
            conditions.append(f"{self.total_weight} > {_SMALLEST_TOTAL_WEIGHT}")
        conditions += [
            f"{self.writer.printer.text(guard.larger)} > {self.writer.printer.text(guard.smaller)}"
            for guard in plan.guards
        ]
        conditions += [
            f"{self.writer.printer.text(test.error)} <= {self.writer.printer.text(test.limit)}"
            for test in plan.digits_tests
        ]
        conditions += [f"abs({self.writer.spell(param)}) < 1e308" for param in self.model.params]
        about = "There is a fit only if each term stands clear of the others, and rounding has left enough digits."
        known = self.writer.subquery(
            "tested", ["*", f"({' AND '.join(conditions)}) AS has_fit"], f"FROM {known}", about
        )

        items = [f"{key} AS {quoted(header)}" for key, header in zip(self.writer.keys, self.source.by, strict=True)]
        results = {param: self.writer.spell(param) for param in self.model.params}
        results |= {name: self.writer.printer.text(step.value) for name, step in plan.outputs.items()}
        for name, value in results.items():  # PostgreSQL would give a value that a constraint fixes as NUMERIC
            items.append(f"CASE WHEN has_fit THEN CAST({value} AS DOUBLE PRECISION) END AS {quoted(name)}")
        header = "n"
        while header in {name.lower() for name in [*results, *self.source.by]}:
            header += "_"
        items.append(f"{count} AS {quoted(header)}")
        return select(items, f"FROM {known}" + (" ORDER BY group_id" if self.source.by else ""), "")


def _within(value: str, decades: int) -> str:
    return f"CASE WHEN {value} BETWEEN 1e-{decades} AND 1e{decades} THEN {value} END"


def _layers(steps: Iterable[Assignment]) -> list[list[Assignment]]:
    """Group steps so that each uses only those of earlier groups, since a SELECT cannot use its own new names."""
    depths: dict[str, int] = {}
    layers: list[list[Assignment]] = []
    for step in steps:
        depth = max((depths[name] + 1 for name in step.value.names if name in depths), default=0)
        depths[step.name] = depth
        if depth == len(layers):
            layers.append([])
        layers[depth].append(step)
    return layers
