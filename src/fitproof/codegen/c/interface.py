"""The header: the state, the statuses, and the signature of each function."""

import textwrap
from collections.abc import Iterable, Sequence

from fitproof.codegen.c.names import CIdentifiers
from fitproof.codegen.c.reals import RealType
from fitproof.codegen.stepwise.record import ShiftedColumn, StepwisePlan
from fitproof.codegen.stepwise.summary import GENERATED, description_of
from fitproof.expr.nodes import Expression

WIDTH = 116
_STATUSES = {
    "OK": "params holds the fit",
    "TOO_FEW_POINTS": "there are fewer points than the model needs",
    "DEPENDENT": "the points do not tell the parameters apart, or only by rounding; or a penalty leaves no minimum",
    "NOT_FINITE": "a value is NaN or infinite, a function is undefined at it, or a sum left the range of the type",
    "BAD_WEIGHT": "a weight is negative, or a sigma is not positive",
    "IMPRECISE": "rounding may have left a parameter too few digits, as after a point very far from the others",
}


class CInterface:
    """The names and signatures that the three files share."""

    def __init__(self, plan: StepwisePlan, name: str, real: RealType) -> None:
        self.plan = plan
        self.model = plan.model
        self.name = name
        self.real = real
        self.identifiers = CIdentifiers(plan.model, name)
        self.identifiers.atoms[plan.count] = "n"
        (self.row_pass,) = plan.passes
        evaluated = {step.name for step in plan.evaluated}
        shifts = [column for column in plan.columns if column.shift]
        self.pair_members = [plan.count, *(total.name for total in self.row_pass.sums if not total.rough)]
        self.pair_members += [str(column.shift) for column in shifts if column.name in evaluated]
        self.plain_members = [str(column.shift) for column in shifts if column.name not in evaluated]
        self.plain_members += [total.name for total in self.row_pass.sums if total.rough]
        self.carries: dict[str, str] = {}
        if real.carries:  # no name of a plan has a space
            self.carries = {total.name: f"carry {total.name}" for total in self.row_pass.sums if not total.rough}
        self.plain_members += self.carries.values()
        self.plain_members += self.model.constants
        self.sized_columns = [column for column in plan.columns if column.typical]

    def spell(self, name: str) -> str:
        """Return the identifier of a name of the plan."""
        return self.identifiers.atom(name)

    def sizes_member(self, column: ShiftedColumn) -> str:
        """Return the member of the state from which a column's typical size is found."""
        return self.spell(f"sizes for {column.typical}")

    def index(self, param: str) -> str:
        """Return the name of a parameter's place in `params`."""
        return f"{self.name}_PARAM_{self.spell(param)}"

    def output_index(self, output: str) -> str:
        """Return the name of an output's place in `outputs`."""
        return f"{self.name}_OUTPUT_{self.spell(self.plan.outputs[output].name)}"

    def constants_in(self, trees: Iterable[Expression]) -> list[str]:
        """Return the constants that these formulas use, in the model's order."""
        used = {name for tree in trees for name in tree.names}
        return [name for name in self.model.constants if name in used]

    @property
    def init(self) -> str:
        """The signature of NAME_init."""
        return self._signature("void", "init", f"{self.name}_sums *sums", *self._numbers(self.model.constants))

    @property
    def add(self) -> str:
        """The signature of NAME_add."""
        return self._signature("void", "add", f"{self.name}_sums *sums", *self._numbers(self.model.variables))

    @property
    def solve(self) -> str:
        """The signature of NAME_solve."""
        return self._signature("int", "solve", f"const {self.name}_sums *sums", f"{self.real.name} params[]")

    @property
    def fit(self) -> str:
        """The signature of NAME_fit."""
        constants = self._numbers(self.model.constants)
        return self._signature("int", "fit", "size_t n", *self.arrays, f"{self.real.name} params[]", *constants)

    @property
    def arrays(self) -> list[str]:
        """An argument for each variable's column."""
        return [f"const {self.real.name} {self.spell(name)}[]" for name in self.model.variables]

    def curve(self, function: str, tree: Expression) -> str:
        """Return the signature of NAME_predict or NAME_fitted."""
        arguments = self._numbers([*self.plan.inputs, *self.constants_in([tree])])
        return self._signature(self.real.name, function, f"const {self.real.name} params[]", *arguments)

    @property
    def outputs(self) -> str:
        """The signature of NAME_outputs."""
        constants = self._numbers(self.constants_in(self.model.outputs.values()))
        real = self.real.name
        return self._signature("void", "outputs", f"const {real} params[]", f"{real} outputs[]", *constants)

    @property
    def has_fitted(self) -> bool:
        """Whether the right side's value is something else than the prediction."""
        return self.plan.prediction is None or self.plan.prediction.value != self.model.right

    def _numbers(self, names: Sequence[str]) -> list[str]:
        return [f"{self.real.name} {self.spell(name)}" for name in names]

    def _signature(self, returned: str, function: str, *arguments: str) -> str:
        return f"{returned} {self.name}_{function}({', '.join(arguments)})"

    def opening_comment(self) -> str:
        """Say what the files fit, and how well."""
        model = self.model
        lines = description_of(model)
        respelt = self.identifiers.spellings([*model.params, *model.variables, *model.constants])
        lines += [f"{name} is spelt {identifier} here" for name, identifier in respelt.items()]
        digits = (
            f"The sums are kept in pairs of {self.real.name}s, so the answer is not correctly rounded. Correct digits, "
            f"as measured: {self.real.digits}. Other models and data may keep fewer. The status is not OK if a "
            f"parameter may have fewer than {self.real.kept_digits}, unless its error is negligible in a typical row. "
            f"A function such as log is only as good as libm's. {self.name}_test.c measures this model on your device."
        )
        return comment([*lines, "", digits, "", GENERATED])

    def header(self) -> str:
        """Return the text of NAME.h."""
        name, real = self.name, self.real.name
        statuses = [f"    {name}_{status}, /* {meaning} */" for status, meaning in _STATUSES.items()]
        statuses[-1] = statuses[-1].replace(", /*", " /*", 1)
        members = [f"    {name}_pair {self.spell(member)};" for member in self.pair_members]
        members += [f"    {real} {self.spell(member)};" for member in self.plain_members]
        members += [f"    {name}_sizes {self.sizes_member(column)};" for column in self.sized_columns]
        places = ", ".join([*map(self.index, self.model.params), f"{name}_PARAMS"])
        parts = [
            self.opening_comment(),
            f"#ifndef {name}_H_INCLUDED\n#define {name}_H_INCLUDED",
            "#include <stddef.h>\n#include <stdint.h>",
            '#ifdef __cplusplus\nextern "C" {\n#endif',
            f"/* The place of each parameter in params, and their number. */\nenum {{ {places} }};",
            "/* Unless the status is 0, each parameter is NaN. */\nenum {\n" + "\n".join(statuses) + "\n};",
            f"typedef struct {{\n    {real} hi, lo;\n}} {name}_pair;",
            "/* The exponents of a column's values, which tell how large a typical one is. */\n"
            f"typedef struct {{\n    uint32_t count, total, smallest, largest;\n}} {name}_sizes;",
            "/* All that is kept of the points, however many they are. */\ntypedef struct {\n"
            + "\n".join([*members, "    int status;", f"}} {name}_sums;"]),
            f"/* Start with no points. */\n{self.init};",
            f"/* Add one point. A fault in it shows in {name}_solve. */\n{self.add};",
            f"/* Fit the points so far, and return a status. More may be added afterwards. */\n{self.solve};",
            f"/* Fit n points in one call, and return a status. */\n{self.fit};",
        ]
        if prediction := self.plan.prediction:
            signature = self.curve("predict", prediction.value)
            parts.append(f"/* Return {prediction.variable} on the fitted curve. */\n{signature};")
        if self.has_fitted:
            parts.append(f"/* Return the value of the right side. */\n{self.curve('fitted', self.model.right)};")
        if self.plan.outputs:
            places = ", ".join([*map(self.output_index, self.plan.outputs), f"{name}_OUTPUTS"])
            parts.append(f"/* Work out the outputs from the parameters. */\nenum {{ {places} }};\n{self.outputs};")
        parts += ["#ifdef __cplusplus\n}\n#endif", "#endif"]
        return "\n\n".join(parts) + "\n"


def comment(paragraphs: Iterable[str]) -> str:
    """Return a block comment, which no text can end early or nest another in."""
    lines = []
    for paragraph in paragraphs:
        lines += textwrap.wrap(paragraph.replace("*/", "* /").replace("/*", "/ *"), WIDTH) or [""]
    return "\n".join(["/*", *(f" * {line}".rstrip() for line in lines), " */"])
