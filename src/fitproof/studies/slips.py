"""The page "Common slips". Its verdicts and counterexamples come from `verify`, as it is built."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fitproof.api.verifying import verify
from fitproof.claims.decide import decide
from fitproof.claims.language import ClaimLanguage
from fitproof.expr.nodes import Name
from fitproof.model import as_model
from fitproof.pages.messages import _, listing, say, sentences
from fitproof.rendering.document import Block, Heading, NumberTable, Paragraph, Text, Verbatim
from fitproof.studies.marked import marked, with_minus


@dataclass(frozen=True)
class SlipHint:
    """A sentence on what is wrong with a claim. It is true if `claim` is, under each of the `cases`."""

    sentence: str
    claim: str
    cases: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Slip:
    """A wrong claim, and a right one near it: the same claim under an assumption, or a mended claim.

    `about` explains the slip, and `remedy` leads to the right claim.
    """

    title: str
    about: str
    model: str
    claim: str
    remedy: str
    hint: SlipHint | None = None
    mended: str = ""
    assume: tuple[str, ...] = ()


def slips() -> list[Slip]:
    """Return the slips, worded in the current language."""
    return [
        Slip(
            title=_("Forgetting to centre"),
            about=_(
                r"The slope $\sum xy / \sum x^2$ is that of a line through the origin. Any other needs centred data."
            ),
            model="line",
            claim="a = sum(x*y)/sum(x**2)",
            hint=SlipHint(
                _("It holds when `sum(x) = 0`, or when `b = 0`."),
                "a = sum(x*y)/sum(x**2)",
                cases=("sum(x) = 0", "b = 0"),
            ),
            remedy=_("Once $x$ is centred, it is right:"),
            assume=("mean(x) = 0",),
        ),
        Slip(
            title=_("Mixing divisors"),
            about=_(
                "`np.cov(x, y)[0, 1] / np.var(x)` looks like the textbook's, but the covariance is divided by $n - 1$ "
                "and the variance by $n$. On a large sample the error is small enough to pass a test."
            ),
            model="line",
            claim="a = cov(x, y, ddof=1)/var(x)",
            hint=SlipHint(
                _("The right side is off by the factor $n/(n - 1)$."),
                "a*n/(n - 1) = cov(x, y, ddof=1)/var(x)",
            ),
            remedy=_("Either divisor will do, if both have it:"),
            mended="a = cov(x, y, ddof=1)/var(x, ddof=1)",
        ),
        Slip(
            title=_("Swapping x and y"),
            about=_(
                "Dividing by the variance of $y$ gives the slope of $x$ against $y$, which minimises the horizontal "
                "errors."
            ),
            model="line",
            claim="a = cov(x, y)/var(y)",
            hint=SlipHint(
                _("It holds with $x$ and $y$ swapped on the right side."),
                "a = cov(y, x)/var(x)",
            ),
            remedy=_("Nor is that slope $1/a$, unless the fit is perfect. The product of the two slopes is $R^2$:"),
            mended="a*cov(x, y)/var(y) = r_squared",
        ),
        Slip(
            title=_("Losing the sign"),
            about=_(
                "The square root of $R^2$ is the size of the correlation. On rising data nobody notices the difference."
            ),
            model="line",
            claim="a = sqrt(r_squared)*std(y)/std(x)",
            hint=SlipHint(
                _("The two sides have the same size, but not always the same sign."),
                "a**2 = (sqrt(r_squared)*std(y)/std(x))**2",
            ),
            remedy=_("The correlation keeps the sign:"),
            mended="a = corr(x, y)*std(y)/std(x)",
        ),
        Slip(
            title=_("Miscounting the degrees of freedom"),
            about=_(
                "A sample variance has the divisor $n - 1$, because one mean was fitted. A line fits two parameters."
            ),
            model="line",
            claim="stderr(a) = sqrt(rss/(n - 1)/(n*var(x)))",
            hint=SlipHint(
                _(r"The right side is off by the factor $\sqrt{(n - 2)/(n - 1)}$."),
                "stderr(a)*sqrt((n - 2)/(n - 1)) = sqrt(rss/(n - 1)/(n*var(x)))",
            ),
            remedy=_("So the divisor is $n - 2$:"),
            mended="stderr(a) = sqrt(rss/(n - 2)/(n*var(x)))",
        ),
        Slip(
            title=_("The ratio of the means"),
            about=_("A line with an intercept passes through the mean point. A line through the origin need not."),
            model="proportional",
            claim="a = mean(y)/mean(x)",
            remedy=_("Least squares gives more say to the points far from the origin:"),
            mended="a = sum(x*y)/sum(x**2)",
        ),
        Slip(
            title=_("One predictor at a time"),
            about=_("With two predictors, the slope of $z$ against $x$ alone also takes up part of the effect of $y$."),
            model="plane",
            claim="a = cov(x, z)/var(x)",
            hint=SlipHint(
                _("It holds when `cov(x, y) = 0`, or when `b = 0`."),
                "a = cov(x, z)/var(x)",
                cases=("cov(x, y) = 0", "b = 0"),
            ),
            remedy=_("It is right when the predictors are uncorrelated:"),
            assume=("cov(x, y) = 0",),
        ),
    ]


def blocks() -> list[Block]:
    """Return the page."""
    introduction = _(
        "Each formula here is easy to misremember, and right on some data. Below it is what `fitproof verify` "
        "says: a counterexample small enough to check by hand, and then a proof of what is true instead. `var`, "
        "`std` and `cov` divide by $n$, or by $n - 1$ with `ddof=1`."
    )
    page: list[Block] = [Heading(1, _("Common slips")), Paragraph(marked(introduction))]
    for slip in slips():
        page += _section(slip)
    return page


def _section(slip: Slip) -> Iterator[Block]:
    """Yield the paragraphs on one slip, or raise if the verdicts belie them."""
    language = ClaimLanguage(as_model(slip.model))
    wrong = decide(language.problem(language.read(slip.claim)), slip.claim, with_hints=False)  # the page has its own
    right = verify(slip.model, slip.mended or slip.claim, slip.assume)
    if wrong.status != "refuted" or not wrong.counterexample or not right:
        raise AssertionError(f"The slip {slip.title!r} is not as the page says:\n{wrong}\n{right}")
    claimed, correct = map(with_minus, wrong.shown)
    values = say(
        _("Here the formula gives {claimed}, and the true value is {correct}."), claimed=claimed, correct=correct
    )
    refuted = _("For {model}, the claim {claim} is **refuted**:")
    proved = _proved(right.claim, right.assumptions, [str(condition) for condition in right.conditions])
    yield Heading(2, slip.title)
    yield Paragraph(marked(slip.about))
    yield Paragraph(marked(refuted, model=Verbatim(language.model.equation), claim=Verbatim(slip.claim)))
    yield _points(wrong.counterexample)
    yield Paragraph(sentences(values, _proved_hint(slip)))
    yield Paragraph(sentences(marked(slip.remedy), proved))


def _proved_hint(slip: Slip) -> Text:
    """Return a slip's hint, if it has one, or raise if that cannot be proved."""
    if slip.hint is None:
        return ()
    for assumptions in [[case] for case in slip.hint.cases] or [[]]:
        verdict = verify(slip.model, slip.hint.claim, assumptions)
        if not verdict:
            raise AssertionError(f"The hint on {slip.title!r} is not as the page says:\n{verdict}")
    return marked(slip.hint.sentence)


def _points(counterexample: Mapping[str, object]) -> NumberTable:
    """Return a table with a row for each variable, and a column for each point."""
    data = {name: column for name, column in counterexample.items() if isinstance(column, list)}
    count = max(map(len, data.values()))
    header = [(_("point"),), *((str(number),) for number in range(1, count + 1))]
    return NumberTable(
        header, [[(Name(name),), *((with_minus(str(value)),) for value in column)] for name, column in data.items()]
    )


def _proved(claim: str, assumptions: Sequence[str], conditions: Sequence[str]) -> Text:
    """Say that a claim is proved, with what it assumes and where it is defined."""
    if assumptions and conditions:
        message = _("{claim} is **proved**, assuming {assumptions}, where {conditions}.")
    elif assumptions:
        message = _("{claim} is **proved**, assuming {assumptions}.")
    elif conditions:
        message = _("{claim} is **proved**, where {conditions}.")
    else:
        message = _("{claim} is **proved**.")
    return marked(message, claim=Verbatim(claim), assumptions=_as_code(assumptions), conditions=_as_code(conditions))


def _as_code(formulas: Sequence[str]) -> Text:
    """List formulas, each as code."""
    return listing([Verbatim(formula) for formula in formulas]) if formulas else ()
