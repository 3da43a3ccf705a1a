"""A project's claims, as theorems."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import assert_never

from fitproof.claims.kernel.conditions import DomainCondition, RealPowerCondition, SignCondition, UniqueFitCondition
from fitproof.claims.kernel.problem import ClaimProblem
from fitproof.claims.kernel.prover import Proof
from fitproof.claims.kernel.scope import Quantity, Trait, row_count
from fitproof.derivation import Record, Role
from fitproof.expr.claims import ClaimExpression, Equality, FitDefinition, Relation, StatisticCall
from fitproof.expr.markup import Comparison, Equals, Markup, Unindexed
from fitproof.expr.nodes import ZERO, Name
from fitproof.pages.claim_markup import ClaimWriter, comparison_of
from fitproof.pages.messages import _, listing, say, sentences
from fitproof.rendering.document import Block, Display, Heading, Paragraph, Strong, Text

_MOST_LISTED = 99


@dataclass(frozen=True)
class Theorem:
    """A proved claim: the kernel's proof of each link of its chain."""

    proofs: tuple[Proof, ...]

    @property
    def problems(self) -> list[ClaimProblem]:
        """The links."""
        return [proof.problem for proof in self.proofs]

    @cached_property
    def common_value(self) -> ClaimExpression | None:
        """What all sides reduce to, if they are equal and that has a short form."""
        if all(isinstance(problem.claim, Equality) for problem in self.problems):
            from fitproof.claims.reducing import reduced  # it loads the hints, which most pages need not wait for

            return reduced(self.problems[0])
        return None


def blocks(record: Record, theorems: Sequence[Theorem], hats: bool) -> Iterator[Block]:
    """Yield the section: what the claims' names mean, and then each claim with its proof in outline."""
    if not theorems:
        return
    problems = [problem for theorem in theorems for problem in theorem.problems]
    scope = problems[-1]  # a claim may add an abbreviation, such as Sxy, to those before it
    is_about_samples = any(Trait.TRUTH in problem.traits for problem in problems)
    barred = [equation.left for equation in record.equations if equation.role is Role.MEAN]
    write = ClaimWriter(scope, hats or is_about_samples, barred)

    yield Heading(2, _("Theorems"))
    opening = _("Each theorem is about the best fit, and holds for all data on which that is unique.")
    yield Paragraph(sentences(opening, *_vocabulary(theorems, write)))
    if is_about_samples:
        yield Paragraph(_noise(scope, write))
    if scope.definitions:
        yield Paragraph(say(_("We use the abbreviations")))
        yield Display([(write(Name(name)), write(tree)) for name, tree in scope.definitions.items()], whole=True)
    for fit in scope.fits:
        if fit.definition:
            yield Paragraph(_further_fit(fit.definition, list(fit.terms), write))
    for number, theorem in enumerate(theorems, 1):
        yield from _theorem(number, theorem, write)


def _theorem(number: int, theorem: Theorem, write: ClaimWriter) -> Iterator[Block]:
    provisos: list[Text] = [(write.relation(assumption),) for assumption in theorem.problems[0].assumptions]
    provisos += [_condition(condition, write) for proof in theorem.proofs for condition in proof.conditions]
    provisos = list(dict.fromkeys(provisos))
    if provisos:
        statement = say(_("If {conditions}, then"), conditions=listing(provisos, _MOST_LISTED))
    else:
        statement = say(_("For the least-squares fit,"))
    yield Paragraph(sentences((Strong(say(_("Theorem {number}."), number=number)),), statement))
    yield Display([_chain([problem.claim for problem in theorem.problems], write)], whole=True)

    label = (Strong(say(_("Proof."))),)
    common = theorem.common_value
    if common is None:
        yield Paragraph(sentences(label, _("The claim kernel verified this by exact algebra in the sums of the data.")))
    elif not common.children:
        message = _("With the solution substituted, each side reduces to {value}.")
        yield Paragraph(sentences(label, say(message, value=write(common))))
    else:
        yield Paragraph(sentences(label, _("With the solution substituted, each side reduces to")))
        yield Display([(write(common),)], whole=True)


def _chain(links: Sequence[Relation], write: ClaimWriter) -> Sequence[Markup]:
    """Return the sides of a chain of equalities, or any other chain as one formula."""
    if all(isinstance(link, Equality) for link in links):
        return [write(links[0].left), *(write(link.right) for link in links)]
    formula = write(links[0].left)
    for link in links:
        formula = Equals(formula, write(link.right), comparison_of(link))
    return [formula]


def _condition(condition: DomainCondition, write: ClaimWriter) -> Text:
    match condition:
        case SignCondition(subject, sign, in_every_row):
            formula = Equals(write(subject), ZERO, Comparison(sign))
            return say(_("{condition} at every point"), condition=formula) if in_every_row else (formula,)
        case RealPowerCondition(power):
            return say(_("{power} is real"), power=write(power))
        case UniqueFitCondition(fit):
            return say(
                _("the fit of {equation} is unique"), equation=Unindexed(write.without_hats.relation(fit.equation))
            )
        case _:
            assert_never(condition)


def _further_fit(fit: FitDefinition, params: Sequence[str], write: ClaimWriter) -> Text:
    message = _("A further least-squares fit, of {equation}, gives {parameters}.")
    parameters = listing([write(Name(param)) for param in params], _MOST_LISTED)
    texts = [say(message, equation=Unindexed(write.without_hats.relation(fit.equation)), parameters=parameters)]
    if fit.weights:
        texts.append(say(_("It has the weights {weights}."), weights=write(fit.weights)))
    if fit.without:
        texts.append(say(_("It leaves out the point {row}."), row=Name(fit.without)))
    return sentences(*texts)


def _noise(scope: ClaimProblem, write: ClaimWriter) -> Text:
    """State the law of the samples that the claims were proved under."""
    bare = write.without_hats
    texts: list[str | Text] = [
        _("A hat marks an estimate, and a parameter without one is the true value."),
        _("Over repeated samples, the errors of the left side are independent and have mean zero."),
    ]
    if scope.noise.mean:
        texts.append(say(_("The true mean of the left side is {mean}."), mean=bare(scope.noise.mean)))
    if scope.noise.variance:
        texts.append(say(_("The errors have the variance {variance}."), variance=bare(scope.noise.variance)))
    elif scope.model.sigma:
        texts.append(_("The errors have the known standard deviation."))
    elif scope.model.weight:
        texts.append(_("An error's variance is σ² divided by its weight."))
    else:
        texts.append(_("The errors have the variance σ²."))
    if scope.noise.is_normal:
        texts.append(_("The errors are normally distributed."))
    return sentences(*texts)


def _vocabulary(theorems: Sequence[Theorem], write: ClaimWriter) -> Iterator[str | Text]:
    """Yield a sentence for each built-in name that the claims use."""
    meanings = {
        Quantity.RSS: _("{name} is the residual sum of squares."),
        Quantity.TSS: _("{name} is the total sum of squares."),
        Quantity.ESS: _("{name} is the explained sum of squares."),
        Quantity.R_SQUARED: _("{name} is the coefficient of determination."),
        Quantity.DOF: _("{name} is the number of degrees of freedom."),
        Quantity.FITTED: _("{name} is the fitted value at a point."),
        Quantity.RESIDUAL: _("{name} is the residual at a point."),
        Quantity.LEVERAGE: _("{name} is the leverage of a point."),
        Quantity.NOISE: _("{name} is the error at a point."),
    }
    scope = write.scope
    trees = [tree for theorem in theorems for problem in theorem.problems for tree in problem.trees]
    trees += [theorem.common_value for theorem in theorems if theorem.common_value]
    nodes = list(scope.reach(*trees))
    for name in dict.fromkeys(node.name for node in nodes if isinstance(node, Name)):
        quantity = scope.quantity(name)
        if quantity in meanings:
            yield say(meanings[quantity], name=write(Name(name)))
    spreads = [node for node in nodes if isinstance(node, StatisticCall) and node.statistic.value.is_spread]
    if any(scope.is_column(argument) for call in spreads for argument in call.arguments):
        message = _("In lower case, a variance or a covariance runs over the points, with the divisor {count}.")
        yield say(message, count=write(row_count(scope.model)))
    if any(call.ddof for call in spreads):
        yield _("Where ddof is given, it is subtracted from that divisor.")
