"""NAME_fit for processors with vectors: several sets of sums side by side, which a compiler turns into vector code."""

from collections.abc import Iterable
from string import Template

from fitproof.codegen.c.interface import CInterface
from fitproof.codegen.c.printers import PairPrinter, PlainPrinter
from fitproof.codegen.c.reals import HAS_VECTORS
from fitproof.codegen.c.statements import block, function, indented
from fitproof.codegen.stepwise.record import Assignment, PlannedSum
from fitproof.codegen.stepwise.trees import product_of
from fitproof.expr.nodes import Name

_WIDTH = Template("""\
/* Two lanes are quicker to merge, but only GCC vectorises so few, and only in a loop that it has not unrolled. */
#if defined(__GNUC__) && __GNUC__ >= 8 && !defined(__clang__) && !defined(__AVX__)
#define ${name}_LANES 2
#define ${name}_NOT_UNROLLED _Pragma("GCC unroll 1")
#else
#define ${name}_LANES 4
#define ${name}_NOT_UNROLLED
#endif
""")


class LanesSource:
    """Writes NAME_FIT_IN_LANES and its helpers, for a model with no weights."""

    def __init__(self, interface: CInterface, pairs: PairPrinter) -> None:
        self.interface = interface
        self.plan = interface.plan
        self.model = interface.model
        self.name = interface.name
        self.real = interface.real.name
        self.spell = interface.spell
        self.pairs = pairs
        self.sums = interface.row_pass.sums
        self.lanes = f"{self.name}_LANES"

    def call(self) -> list[str]:
        """Return the lines by which NAME_fit hands over its work."""
        arguments = ["n", *map(self.spell, self.model.variables), "params", *map(self.spell, self.model.constants)]
        handover = block(f"if (n >= {self.lanes})", [f"return {self.name}_FIT_IN_LANES({', '.join(arguments)});"])
        return [f"#ifdef {self.lanes}", *handover, "#endif"]

    def text(self) -> str:
        """Return the definitions, under the condition on which they are compiled."""
        fields = [
            f"{self.real} {self.spell(total.name)}[{self.lanes}];"
            if total.rough
            else f"struct {{ {self.real} hi[{self.lanes}], lo[{self.lanes}]; }} {self.spell(total.name)};"
            for total in self.sums
        ]
        return "\n".join(
            [
                f"#if {HAS_VECTORS} && !defined(__OPTIMIZE_SIZE__)",
                _WIDTH.substitute(name=self.name),
                "/* A set of sums for each lane of a vector. */",
                "typedef struct {",
                *indented(fields),
                f"}} {self.name}_LANE_SUMS;",
                "",
                self._add_to_lane(),
                "",
                self._fit(),
                "#endif",
            ]
        )

    def _add_to_lane(self) -> str:
        steps = [*self.plan.evaluated, *self.interface.row_pass.row_steps]
        used = {name for step in steps for name in step.value.names}
        lines = []
        for name in [*self.interface.pair_members, *self.interface.plain_members]:
            if name in used:
                kind = "pair" if self.pairs.plain.is_pair(name) else self.real
                lines.append(f"const {kind} {self.spell(name)} = sums->{self.spell(name)};")
        summed = {column.name for column in self.plan.columns}
        if hidden := [name for name in self.model.variables if name not in summed]:
            # A function may turn an infinite value into a finite one.
            condition = " || ".join(f"!isfinite({self.spell(name)})" for name in hidden)
            lines += block(f"if ({condition})", [f"sums->status = {self.name}_NOT_FINITE;"])
        elif not lines:
            lines.append("(void)sums;")
        lines += _declared(steps, self.pairs)
        for total in self.sums:
            name, summand = self.spell(total.name), product_of(*total.factors)
            if total.rough:
                lines.append(f"lanes->{name}[lane] += {self.pairs.plain.text(summand)};")
            else:
                kept = self._kept(total, "lanes->", "lane")
                lines.append(f"const pair {name} = add({kept}, {self.pairs.text(summand)});")
                lines += [f"lanes->{name}.{part}[lane] = {name}.{part};" for part in ("hi", "lo")]
        arguments = [f"{self.name}_sums *sums", f"{self.name}_LANE_SUMS *lanes", "size_t lane"]
        arguments += [f"{self.real} {self.spell(name)}" for name in self.model.variables]
        return function(f"PAIR_INLINE void {self.name}_ADD_TO_LANE({', '.join(arguments)})", lines)

    def _fit(self) -> str:
        constants = [self.spell(name) for name in self.model.constants]
        arguments = ["size_t n", *self.interface.arrays, f"{self.real} params[]"]
        arguments += [f"{self.real} {name}" for name in constants]
        body = [
            f"{self.name}_sums sums;",
            f"{self.name}_init({', '.join(['&sums', *constants])});",
            *self._shifts(),
            "",
            *self._summing(),
            "",
            *self._solving(),
        ]
        return function(f"static int {self.name}_FIT_IN_LANES({', '.join(arguments)})", body)

    def _in_row(self, row: str) -> PairPrinter:
        """Return a printer that takes each variable from this row of its array."""

        def spell(name: str) -> str:
            return f"{self.spell(name)}[{row}]" if name in self.model.variables else self.spell(name)

        return PairPrinter(PlainPrinter(self.interface.real, spell, self.pairs.plain.is_pair))

    def _shifts(self) -> list[str]:
        first_row = self._in_row("0")
        evaluated = {step.name: step.value for step in self.plan.evaluated}
        lines = []
        for column in self.plan.columns:
            if column.shift:
                is_evaluated = column.name in evaluated
                value = first_row.text(evaluated[column.name]) if is_evaluated else first_row.spell(column.name)
                lines.append(f"sums.{self.spell(column.shift)} = {value};")
        return lines

    def _summing(self) -> list[str]:
        def add(lane: str, row: str) -> list[str]:
            cells = ", ".join(map(self._in_row(row).spell, self.model.variables))
            return [f"{self.name}_ADD_TO_LANE(&sums, &lanes, {lane}, {cells});"]

        first, others = [], []
        for total in self.sums:
            member, in_lane = f"sums.{self.spell(total.name)}", self._kept(total, "lanes.", "lane")
            first.append(f"{member} = {self._kept(total, 'lanes.', '0')};")
            others.append(f"{member} += {in_lane};" if total.rough else f"{member} = add({member}, {in_lane});")
        zeros = ", ".join("{0}" if total.rough else "{{0}, {0}}" for total in self.sums)
        each_lane = block(f"for (size_t lane = 0; lane < {self.lanes}; lane++)", add("lane", "row + lane"))
        return [
            f"{self.name}_LANE_SUMS lanes = {{{zeros}}};",
            "size_t row = 0;",
            *block(f"for (; n - row >= {self.lanes}; row += {self.lanes})", [f"{self.name}_NOT_UNROLLED", *each_lane]),
            *block("for (; row < n; row++)", add("0", "row")),
            *first,
            *block(f"for (size_t lane = 1; lane < {self.lanes}; lane++)", others),
            f"sums.n = single(({self.real})n);",
        ]

    def _kept(self, total: PlannedSum, owner: str, lane: str) -> str:
        member = owner + self.spell(total.name)
        return f"{member}[{lane}]" if total.rough else f"pair_of({member}.hi[{lane}], {member}.lo[{lane}])"

    def _solving(self) -> list[str]:
        printer = self._in_row("row")
        columns = self.interface.sized_columns
        names = {column.name for column in columns}
        noting = _declared([step for step in self.plan.evaluated if step.name in names], printer)
        for column in columns:
            value = printer.plain.text(Name(column.name))
            noting.append(f"note_size(&sums.{self.interface.sizes_member(column)}, {value});")
        solve = f"{self.name}_solve(&sums, params)"
        return [
            f"const int status = {solve};",
            *block(f"if (status != {self.name}_IMPRECISE)", ["return status;"]),
            "/* With no sizes noted, no error counted as negligible. Most fits pass even so, and save this loop. */",
            *block("for (row = 0; row < n; row++)", noting),
            f"return {solve};",
        ]


def _declared(steps: Iterable[Assignment], printer: PairPrinter) -> list[str]:
    return [f"const pair {printer.spell(step.name)} = {printer.text(step.value)};" for step in steps]
