"""The test program: data with exact answers, to run on the user's own device."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from string import Template

from fitproof.codegen.c.interface import CInterface, comment
from fitproof.codegen.c.statements import block, function, indented
from fitproof.codegen.stepwise.check import SampleData
from fitproof.codegen.stepwise.summary import GENERATED

_SUPPORT = Template("""\
#include "$name.h"

#include <float.h>
#include <math.h>
#ifndef ${name}_QUIET
#include <stdio.h>
#endif

/* The error of a parameter that is exactly 0 is taken relative to the largest one. */
static int correct_digits(const $real found[], const $real exact[])
{
    $real largest = 0;
    int digits = ${prefix}_DIG + 1;
    for (int place = 0; place < ${name}_PARAMS; place++) {
        largest = fabs$f(exact[place]) > largest ? fabs$f(exact[place]) : largest;
    }
    for (int place = 0; place < ${name}_PARAMS; place++) {
        const $real error = fabs$f(found[place] - exact[place]);
        $real allowed = (exact[place] != 0 ? fabs$f(exact[place]) : largest) / 10;
        int right = 0;
        for (; right < digits && error <= allowed; right++) {
            allowed /= 10;
        }
        digits = right;
    }
    return digits;
}

static int report(const char *about, int digits, int needed)
{
#ifdef ${name}_QUIET
    (void)about;
#else
    printf("%s: %s, %d digits (%d needed)\\n", digits >= needed ? "ok" : "FAILED", about, digits, needed);
#endif
    return digits < needed;
}""")


@dataclass(frozen=True)
class KnownAnswer:
    """Data in the C type, the exact parameters for it, and how many of their digits a device must get right."""

    sample: SampleData
    params: Sequence[Fraction]
    digits: int


def program_of_tests(interface: CInterface, answers: Sequence[KnownAnswer]) -> str:
    """Return the text of NAME_test.c."""
    name, real = interface.name, interface.real.name
    about = [
        f"Tests of {name}.c. The answers were worked out in exact arithmetic, and rounded once.",
        "",
        f"    cc -std=c99 {name}.c {name}_test.c -lm && ./a.out",
        "",
        f"On a device, define {name}_NO_MAIN and call {name}_test(), which returns the number of failures. "
        f"Define {name}_QUIET where there is no printf.",
        "",
        GENERATED,
    ]
    body = [f"{real} found[{name}_PARAMS];", f"{name}_sums sums;", "int failures = 0;"]
    for answer in answers:
        body += _case(interface, answer)
    body += _refusals(interface, answers[0].sample)
    parts = [
        comment(about),
        _SUPPORT.substitute(name=name, real=real, f=interface.real.suffix, prefix=interface.real.macro_prefix),
        f"int {name}_test(void);",
        function(f"int {name}_test(void)", [*body, "return failures;"]),
        f"#ifndef {name}_NO_MAIN\n{function('int main(void)', [f'return {name}_test() != 0;'])}\n#endif",
    ]
    return "\n\n".join(parts) + "\n"


def _literals(interface: CInterface, values: Iterable[float]) -> list[str]:
    return [interface.real.literal(value) for value in values]


def _case(interface: CInterface, answer: KnownAnswer) -> list[str]:
    """Fit one data set in one call, and again a point at a time."""
    name, real, sample = interface.name, interface.real.name, answer.sample
    arrays = {f"column{place}": column for place, column in enumerate(sample.columns.values(), 1)}
    rows = len(arrays["column1"])
    constants = _literals(interface, sample.constants.values())
    lines = [
        f"static const {real} {array}[] = {{{', '.join(_literals(interface, values))}}};"
        for array, values in [*arrays.items(), ("exact", list(map(float, answer.params)))]
    ]
    lines.append(f"{name}_fit({', '.join([str(rows), *arrays, 'found', *constants])});")
    lines.append(f'failures += report("{sample.about}", correct_digits(found, exact), {answer.digits});')
    lines.append(f"{name}_init({', '.join(['&sums', *constants])});")
    add = f"{name}_add(&sums, {', '.join(f'{array}[row]' for array in arrays)});"
    lines += block(f"for (int row = 0; row < {rows}; row++)", [add])
    lines.append(f"{name}_solve(&sums, found);")
    lines.append(f'failures += report("{sample.about}, streamed", correct_digits(found, exact), {answer.digits});')
    return ["", "{", *indented(lines), "}"]


def _refusals(interface: CInterface, sample: SampleData) -> list[str]:
    name = interface.name
    not_numbers = ", ".join(f"({interface.real.name})NAN" for _ in sample.columns)
    return [
        "",
        f"{name}_init({', '.join(['&sums', *_literals(interface, sample.constants.values())])});",
        *block(f"if ({name}_solve(&sums, found) != {name}_TOO_FEW_POINTS)", ['failures += report("no points", 0, 1);']),
        f"{name}_add(&sums, {not_numbers});",
        *block(f"if ({name}_solve(&sums, found) != {name}_NOT_FINITE)", ['failures += report("NaN", 0, 1);']),
    ]
