"""The source file: a plan's steps as C functions."""

from collections.abc import Iterable, Sequence

from fitproof.codegen.c.interface import CInterface
from fitproof.codegen.c.lanes import LanesSource
from fitproof.codegen.c.printers import PairPrinter, PlainPrinter
from fitproof.codegen.c.reals import pair_arithmetic
from fitproof.codegen.c.statements import block, function
from fitproof.codegen.stepwise.record import Assignment, Guard, NoFit, PlannedSum
from fitproof.codegen.stepwise.trees import product_of
from fitproof.expr.nodes import Expression, Name

_STATUS_OF = {NoFit.DEPENDENT: "DEPENDENT", NoFit.UNDERFLOW: "NOT_FINITE"}


class CSource:
    """Writes NAME.c."""

    def __init__(self, interface: CInterface) -> None:
        self.interface = interface
        self.plan = interface.plan
        self.model = interface.model
        self.name = interface.name
        self.real = interface.real.name
        self.spell = interface.spell
        self.row_pass = interface.row_pass
        self.members = [*interface.pair_members, *interface.plain_members]
        self.singles = {*self.model.variables, *interface.plain_members}
        self.singles |= {step.name for part in self.row_pass.paragraphs if part.rough for step in part.steps}
        self.singles |= {str(column.typical) for column in interface.sized_columns}
        self.plain = PlainPrinter(interface.real, self.spell, lambda name: name not in self.singles)
        self.pairs = PairPrinter(self.plain)
        self.lanes = None if self.plan.weight or interface.carries else LanesSource(interface, self.pairs)

    def text(self) -> str:
        """Return the whole file."""
        interface = self.interface
        parts = [
            interface.opening_comment(),
            f'#include "{self.name}.h"\n\n#include <float.h>\n#include <math.h>\n#include <string.h>',
            pair_arithmetic(self.name, interface.real).rstrip(),
            function(interface.init, self._init()),
            function(interface.add, self._add()),
            function(f"static int {self.name}_NO_FIT(int status, {self.real} params[])", self._no_fit()),
            function(interface.solve, self._solve()),
        ]
        if self.lanes:
            parts.append(self.lanes.text())
        parts.append(function(interface.fit, self._fit()))
        if prediction := self.plan.prediction:
            body = self._curve(prediction.value, prediction.not_negative)
            parts.append(function(interface.curve("predict", prediction.value), body))
        if interface.has_fitted:
            parts.append(function(interface.curve("fitted", self.model.right), self._curve(self.model.right)))
        if self.plan.outputs:
            parts.append(function(interface.outputs, self._outputs()))
        return "\n\n".join(parts) + "\n"

    def _init(self) -> list[str]:
        lines = [f"sums->{self.spell(member)} = single(0);" for member in self.interface.pair_members]
        for member in self.interface.plain_members:
            lines.append(f"sums->{self.spell(member)} = {self.spell(member) if member in self.model.constants else 0};")
        for member in map(self.interface.sizes_member, self.interface.sized_columns):
            lines += [f"sums->{member}.{field} = 0;" for field in ("count", "total", "smallest", "largest")]
        lines.append(f"sums->status = {self.name}_OK;")
        if self.model.constants:
            lines += self._fault_if(self._not_finite(self.model.constants), "NOT_FINITE")
        return lines

    def _add(self) -> list[str]:
        plan = self.plan
        weights = [plan.weight] if plan.weight else []
        steps = [*weights, *plan.evaluated, *self.row_pass.row_steps]
        lines = self._loaded(self.model.constants, [step.value for step in steps])
        if plan.weight:
            if self.model.sigma:
                lines += self._fault_if(f"{self.plain.text(self.model.sigma)} <= 0", "BAD_WEIGHT")
            if plan.weight.name not in self.model.variables:
                lines += self._declared(weights)
            weight = self.spell(plan.weight.name) + ("" if plan.weight.name in self.singles else ".hi")
            lines += self._fault_if(f"{weight} < 0", "BAD_WEIGHT")
            in_weight = [name for name in self.model.variables if name in plan.weight.value.names]
            if in_weight:
                lines += self._fault_if(self._not_finite(in_weight), "NOT_FINITE")
            lines += block(f"if ({weight} == 0)", ["return;"])
        lines += self._fault_if(self._not_finite(self.model.variables), "NOT_FINITE")
        lines += self._declared(plan.evaluated)
        shifts = {column.shift: column.name for column in plan.columns if column.shift}
        if shifts:
            firsts = [f"sums->{self.spell(shift)} = {self.spell(name)};" for shift, name in shifts.items()]
            lines.append("/* The sums are taken about the first point, so that a large offset costs no digits. */")
            lines += block("if (sums->n.hi == 0)", firsts)
        lines += self._loaded(shifts, [step.value for step in self.row_pass.row_steps])
        lines += self._declared(self.row_pass.row_steps)
        for column in self.interface.sized_columns:
            value = self.plain.text(Name(column.name))
            lines.append(f"note_size(&sums->{self.interface.sizes_member(column)}, {value});")
        lines.append("sums->n = add(sums->n, single(1));")
        return lines + [self._addition(total) for total in self.row_pass.sums]

    def _no_fit(self) -> list[str]:
        loop = f"for (int row = 0; row < {self.name}_PARAMS; row++)"
        return [*block(loop, [f"params[row] = ({self.real})NAN;"]), "return status;"]

    def _solve(self) -> list[str]:
        plan = self.plan
        lines = self._return_if(f"sums->status != {self.name}_OK", "sums->status")
        lines += self._return_if(f"sums->n.hi < {plan.fewest_rows}", f"{self.name}_TOO_FEW_POINTS")
        totals = [plan.count, *(total.name for total in self.row_pass.sums)]
        lines += [self._load(member) for member in totals]
        trees = [step.value for step in self.row_pass.steps]
        trees += [side for guard in plan.guards for side in (guard.larger, guard.smaller)]
        lines += self._loaded([member for member in self.members if member not in totals], trees)
        lines += self._return_if(self._not_finite(totals), f"{self.name}_NOT_FINITE")
        for paragraph in self.row_pass.paragraphs:
            if not paragraph.for_allowances:
                lines += ["", f"/* {paragraph.heading} */", *self._declared(paragraph.steps)]
        lines.append("")
        for obstacle in (NoFit.UNDERFLOW, NoFit.DEPENDENT):
            if failures := [self._fails(guard) for guard in plan.guards if guard.obstacle is obstacle]:
                lines += self._return_if(" || ".join(failures), f"{self.name}_{_STATUS_OF[obstacle]}")
        lines += self._return_if(self._not_finite(self.model.params), f"{self.name}_NOT_FINITE")
        lines += self._digits_tests()
        lines += [f"params[{self.interface.index(name)}] = rounded({self.spell(name)});" for name in self.model.params]
        return [*lines, f"return {self.name}_OK;"]

    def _digits_tests(self) -> list[str]:
        """Test the errors against their tolerances, and work out the allowances only if that fails."""
        text, tests = self.plain.text, self.plan.digits_tests
        body = []
        for paragraph in self.row_pass.paragraphs:
            if paragraph.for_allowances:
                body.append(f"/* {paragraph.heading} */")
                for column in self.interface.sized_columns:
                    sizes = f"sums->{self.interface.sizes_member(column)}"
                    body.append(f"const {self.real} {self.spell(str(column.typical))} = typical_size({sizes});")
                body += self._declared(paragraph.steps)
        beyond_limit = " || ".join(f"!({text(test.error)} <= {text(test.limit)})" for test in tests)
        body += self._return_if(beyond_limit, f"{self.name}_IMPRECISE")
        beyond_tolerance = " || ".join(f"!({text(test.error)} <= {text(test.tolerance)})" for test in tests)
        return block(f"if ({beyond_tolerance})", body)

    def _fit(self) -> list[str]:
        variables = [self.spell(name) for name in self.model.variables]
        add = f"{self.name}_add(&sums, {', '.join(f'{name}[row]' for name in variables)});"
        lines = [
            *(self.lanes.call() if self.lanes else []),
            f"{self.name}_sums sums;",
            f"{self.name}_init({', '.join(['&sums', *map(self.spell, self.model.constants)])});",
        ]
        return [
            *lines,
            *block("for (size_t row = 0; row < n; row++)", [add]),
            f"return {self.name}_solve(&sums, params);",
        ]

    def _curve(self, tree: Expression, not_negative: Sequence[Expression] = ()) -> list[str]:
        printer = self._printer_of_params()
        lines = self._params_in([tree])
        for condition in not_negative:
            lines += block(f"if ({printer.plain.text(condition)} < 0)", [f"return ({self.real})NAN;"])
        return [*lines, f"return rounded({printer.text(tree)});"]

    def _outputs(self) -> list[str]:
        printer = self._printer_of_params()
        lines = self._params_in(list(self.model.outputs.values()))
        for output, tree in self.model.outputs.items():
            lines.append(f"outputs[{self.interface.output_index(output)}] = rounded({printer.text(tree)});")
        return lines

    # Statements

    def _printer_of_params(self) -> PairPrinter:
        return PairPrinter(PlainPrinter(self.interface.real, self.spell, lambda _: False))

    def _params_in(self, trees: Sequence[Expression]) -> list[str]:
        used = [param for param in self.model.params if any(param in tree.names for tree in trees)]
        lines = [f"const {self.real} {self.spell(param)} = params[{self.interface.index(param)}];" for param in used]
        return lines or ["(void)params;"]

    def _declared(self, steps: Iterable[Assignment]) -> list[str]:
        lines = []
        for step in steps:
            kind, printer = (self.real, self.plain) if step.name in self.singles else ("pair", self.pairs)
            lines.append(f"const {kind} {self.spell(step.name)} = {printer.text(step.value)};")
        return lines

    def _load(self, member: str) -> str:
        kind = self.real if member in self.singles else "pair"
        return f"const {kind} {self.spell(member)} = sums->{self.spell(member)};"

    def _loaded(self, members: Iterable[str], trees: Iterable[Expression]) -> list[str]:
        """Give each member of the state that these formulas use a name of its own, as it has on the page."""
        used = {name for tree in trees for name in tree.names}
        return [self._load(member) for member in members if member in used]

    def _addition(self, total: PlannedSum) -> str:
        member = f"sums->{self.spell(total.name)}"
        summand = product_of(*total.factors)
        if total.rough:
            return f"{member} += {self.plain.text(summand)};"
        if carry := self.interface.carries.get(total.name):
            return f"accumulate(&{member}, &sums->{self.spell(carry)}, {self.pairs.text(summand)});"
        return f"{member} = add({member}, {self.pairs.text(summand)});"

    def _not_finite(self, names: Iterable[str]) -> str:
        values = [self.spell(name) if name in self.singles else f"rounded({self.spell(name)})" for name in names]
        return " || ".join(f"!isfinite({value})" for value in values)

    def _fails(self, guard: Guard) -> str:
        passes = [f"{self.plain.text(guard.larger)} > {self.plain.text(guard.smaller)}"]
        passes += [f"{self.plain.text(waiver)} == 0" for waiver in guard.waived_by]
        return f"!({' || '.join(passes)})"

    def _fault_if(self, condition: str, status: str) -> list[str]:
        return block(f"if ({condition})", [f"sums->status = {self.name}_{status};", "return;"])

    def _return_if(self, condition: str, status: str) -> list[str]:
        return block(f"if ({condition})", [f"return {self.name}_NO_FIT({status}, params);"])
