"""Generated C, SQL and workbooks beside their usual rivals: digits, the speed of C, and its size.

python tests/benchmarks/targets.py [digits] [awkward] [speed] [size]
"""

import ctypes
import io
import sys
import tempfile
from pathlib import Path

import numpy as np
import xlsxwriter

sys.path.insert(0, str(Path(__file__).parents[1] / "targets"))

from awkward_data import AWKWARD_MODELS, fitted_in_groups, least_digits, random_cases  # noqa: E402
from target_programs import (  # noqa: E402
    ENGINES,
    EXTREME_SCALES,
    MEASURED,
    NEARLY_DEPENDENT,
    CompiledFit,
    audit_rows,
    connected,
    digits_of,
    paste,
    polyfit,
    query_for,
    recalculated,
    run,
    write_c,
)

from fitproof.api.generating import UserData, xlsx_files  # noqa: E402
from fitproof.auditing.wording import floored  # noqa: E402
from fitproof.model import as_model  # noqa: E402

APART = ("large offset", "timestamps", "narrow range", "large residual", NEARLY_DEPENDENT)
AWKWARD_SEED = 2  # the estimate of errors was worked out on others
SHEET_ROWS = 100  # so the row of 100,000 points is left out for the workbook and for LINEST

GSL_FIT = r"""
#include <gsl/gsl_fit.h>
void gsl_line(size_t n, const double x[], const double y[], double params[])
{
    double c00, c01, c11, squares;
    gsl_fit_linear(x, 1, y, 1, n, &params[1], &params[0], &c00, &c01, &c11, &squares);
}
"""

TIMING = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include "fit.h"
void gsl_line(size_t n, const double x[], const double y[], double params[]);
static void ours(size_t n, const double x[], const double y[], double params[]) { fit_fit(n, x, y, params); }

typedef void fitter(size_t n, const double x[], const double y[], double params[]);

static double nanoseconds(fitter *fit, size_t n, const double x[], const double y[])
{
    double params[2];
    size_t calls = 1 + 50000 / n;
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (size_t call = 0; call < calls; call++) fit(n, x, y, params);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return (1e9 * (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec)) / (calls * n);
}

int main(void)
{
    static double x[1000000], y[1000000];
    for (size_t i = 0; i < 1000000; i++) { x[i] = rand() / 1e6; y[i] = 3 * x[i] + rand() / 1e8; }
    size_t sizes[] = {10, 30, 100, 10000, 1000000};
    for (int i = 0; i < 5; i++) {
        /* The least of many short runs, in turns, so that other work on the machine counts for neither. */
        double own = INFINITY, gsl = INFINITY;
        for (int attempt = 0; attempt < (sizes[i] > 50000 ? 20 : 300); attempt++) {
            own = fmin(own, nanoseconds(ours, sizes[i], x, y));
            gsl = fmin(gsl, nanoseconds(gsl_line, sizes[i], x, y));
        }
        printf(" %.1f against %.1f (%.1fx) |", own, gsl, gsl / own);
    }
    return 0;
}
"""


def table(*headers):
    print(f"\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}")


def gsl_line(folder):
    (folder / "gsl.c").write_text(GSL_FIT)
    run("gcc", "-O2", "-shared", "-fPIC", "gsl.c", "-o", "gsl.so", "-lgsl", "-lgslcblas", cwd=folder)
    library = ctypes.CDLL(str(folder / "gsl.so"))

    def fit(x, y):
        params = (ctypes.c_double * 2)()
        library.gsl_line(ctypes.c_size_t(len(x)), x.ctypes, y.ctypes, params)
        return list(params)

    return fit


def linest_workbook(name, row_count):
    """A workbook like ours, whose parameters come from LINEST."""
    count = len(as_model(name).params)
    last = row_count + 1
    known = {
        "line": f"data!B2:B{last},data!A2:A{last}",
        "quadratic": f"data!B2:B{last},data!A2:A{last}^{{1,2}}",
        "cubic": f"data!B2:B{last},data!A2:A{last}^{{1,2,3}}",
        "plane": f"data!C2:C{last},data!A2:B{last}",
    }[name]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("fit")
        book.add_worksheet("data")
        for row, param in enumerate("bac" if name == "plane" else "abcd"[:count]):  # the last column comes first
            sheet.write(row, 0, param)
            sheet.write_array_formula(row, 1, row, 1, f"{{=INDEX(LINEST({known}),1,{row + 1})}}", None, "")
    return file.getvalue()


def in_workbooks(folder, name, rows, content_for):
    rows = [row for row in rows if len(row.data["x"]) <= SHEET_ROWS]
    paths = [folder / f"{place}.xlsx" for place in range(len(rows))]
    for row, path in zip(rows, paths, strict=True):
        paste(content_for(row), zip(*(column.tolist() for column in row.data.values()), strict=True), path)
    params = as_model(name).params
    return {row.name: [sheet[p] for p in params] for row, sheet in zip(rows, recalculated(paths), strict=True)}


def in_database(database, rows, query, params):
    answers = {}
    for row in rows:
        database.load(row.data)
        try:
            (found,) = database.rows(query)
        except Exception:  # a rival may overflow
            found = {}
        answers[row.name] = [found.get(param) for param in params]
    return answers


def answers_for(folder, name, rows):
    """Yield each method's name, and its parameters on each row."""
    model = as_model(name)
    compiled = CompiledFit(folder, model, flags=["-O2"])
    yield "C, `double`", {row.name: compiled(*row.data.values()) for row in rows}
    if name == "line":
        gsl = gsl_line(folder)
        yield "`gsl_fit_linear`", {row.name: gsl(*row.data.values()) for row in rows}
    yield "NumPy", {row.name: polyfit(name, row.data) for row in rows}
    for engine in ENGINES:
        with connected(engine) as database:
            yield f"SQL, {engine}", in_database(database, rows, query_for(model), model.params)
            if name == "line" and engine != "sqlite":
                rival = "SELECT regr_slope(y, x) AS a, regr_intercept(y, x) AS b FROM data"
                yield f"`regr_slope`, {engine}", in_database(database, rows, rival, model.params)
    content = xlsx_files(model, "fit", UserData(), SHEET_ROWS)["fit.xlsx"]
    yield "workbook", in_workbooks(folder, name, rows, lambda _: content)
    if name != "weighted_line":
        yield "`LINEST`", in_workbooks(folder, name, rows, lambda row: linest_workbook(name, len(row.data["x"])))


def digits(folder):
    table("model", "method", "all other rows", *APART, "extreme scales")
    for name in MEASURED:
        rows = audit_rows(name)
        others = [row.name for row in rows if row.name not in APART + EXTREME_SCALES]
        correct = {row.name: row.correct for row in rows}
        for method, answers in answers_for(folder, name, rows):
            cells = []
            for kinds in (others, *([kind] for kind in APART), EXTREME_SCALES):
                found = [kind for kind in kinds if kind in answers]
                is_refused = any(not isinstance(answers[kind][0], float) for kind in found)
                worst = min(digits_of(answers[kind], correct[kind]) for kind in found)
                cells.append("none" if is_refused else floored(worst))
            print(f"| {name} | {method} | {' | '.join(cells)} |", flush=True)

    table("line, x from 0 to 4095", "fewest digits on any row")
    rows = audit_rows("line", dtype="float32", range={"x": (0, 4095)})
    compiled = CompiledFit(folder, as_model("line"), "float")
    print(f"| C, `float` | {floored(min(digits_of(compiled(*row.data.values()), row.correct) for row in rows))} |")


def awkward_answers(folder, method, model):
    """Return random awkward data sets, and the parameters for each, or None."""
    if method == "workbook":
        cases = random_cases(model, "float64", AWKWARD_SEED, 30, most_rows=30)
        content = xlsx_files(model, "fit", UserData(), 30)["fit.xlsx"]
        paths = [folder / f"{place}.xlsx" for place in range(len(cases))]
        for case, path in zip(cases, paths, strict=True):
            paste(content, zip(*(column.tolist() for column in case.data.values()), strict=True), path)
        sheets = recalculated(paths)
        return cases, [None if sheet["a"] == "#N/A" else [sheet[param] for param in model.params] for sheet in sheets]
    cases = random_cases(model, "float32" if method == "float" else "float64", AWKWARD_SEED, 300)
    if method == "SQL":
        with connected("sqlite") as database:
            return cases, fitted_in_groups(database, model, cases)
    compiled = CompiledFit(folder, model, method)
    results = [compiled.fit(*case.data.values()) for case in cases]
    return cases, [None if status else params for status, params in results]


def awkward(folder):
    table("method", "data sets", "fitted", "fitted with fewer than 4 digits", "fewest digits")
    for method in ("float", "double", "SQL", "workbook"):
        count, kept = 0, []
        for model in AWKWARD_MODELS.values():
            cases, answers = awkward_answers(folder, method, model)
            count += len(cases)
            kept += [least_digits(found, case.exact) for case, found in zip(cases, answers, strict=True) if found]
        print(f"| {method} | {count} | {len(kept)} | {sum(digits < 4 for digits in kept)} | {floored(min(kept))} |")


def speed(folder):
    write_c(folder, as_model("line"))
    (folder / "gsl.c").write_text(GSL_FIT)
    (folder / "timing.c").write_text(TIMING)
    table("ns of CPU time a point, against `gsl_fit_linear`", "10 points", "30", "100", "10,000", "1,000,000")
    for command in ("gcc -O2", "clang -O2", "gcc -O2 -march=native", "clang -O2 -march=native"):
        run(*command.split(), "fit.c", "gsl.c", "timing.c", "-lgsl", "-lgslcblas", "-lm", cwd=folder)
        print(f"| `{command}` |{run('./a.out', cwd=folder)}")


def size(folder):
    table("bytes on a Cortex-M4, `-Os`", "code, `float`", "state, `float`", "code, `double`", "state, `double`")
    compiler = "arm-none-eabi-gcc -Os -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -fno-common -c"
    (folder / "state.c").write_text('#include "fit.h"\nfit_sums sums;\n')
    for name in MEASURED:
        cells = []
        for real in ("float", "double"):
            write_c(folder, as_model(name), real)
            run(*compiler.split(), "fit.c", "state.c", cwd=folder)
            _, *lines = run("arm-none-eabi-size", "fit.o", "state.o", cwd=folder).splitlines()
            cells += [f"{int(line.split()[3]):,}" for line in lines]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parts = {"digits": digits, "awkward": awkward, "speed": speed, "size": size}
    with tempfile.TemporaryDirectory() as scratch, np.errstate(all="ignore"):
        for part in sys.argv[1:] or parts:
            parts[part](Path(scratch))
