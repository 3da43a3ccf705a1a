"""A model in words: the opening of its page, and one line for a plot or a list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fitproof.expr.formulas import Count, Sum
from fitproof.expr.markup import Equals, Unindexed
from fitproof.expr.nodes import Name
from fitproof.model import Model
from fitproof.pages.messages import _, listing, ngettext, say, sentences
from fitproof.pages.options import PageOptions, SumStyle
from fitproof.rendering.document import Block, Display, Paragraph, Text
from fitproof.rendering.elision import LONG

if TYPE_CHECKING:  # a plot takes its title from here, and need not wait for SymPy
    from fitproof.derivation import Record


def model_line(model: Model) -> Text:
    """Return the equation, with the weights, the penalty and the constraints that tell it from others."""
    line: Text = (Unindexed(Equals(model.left, model.right)),)
    if model.sigma:
        line = say(_("{model}, standard deviation {sigma}"), model=line, sigma=Unindexed(model.sigma))
    elif model.weight:
        line = say(_("{model}, weights {weight}"), model=line, weight=Unindexed(model.weight))
    if model.penalty:
        line = say(_("{model}, penalty {penalty}"), model=line, penalty=Unindexed(model.penalty))
    if model.constraints:
        constraints = [Unindexed(Equals(left, right)) for left, right in model.constraints]
        line = say(_("{model}, subject to {constraints}"), model=line, constraints=listing(constraints))
    return line


def opening(record: "Record", about: str, options: PageOptions) -> Iterator[Block]:
    """Yield the model as it was written, and what its names are."""
    model = record.model
    yield Paragraph(sentences(about, _("The model is")))
    yield Display([(Unindexed(model.left), Unindexed(model.right))], whole=True)
    if model.constraints:
        yield Paragraph(say(_("subject to")))
        yield Display([(Unindexed(left), Unindexed(right)) for left, right in model.constraints], whole=True)
    message = _("The data are {count} points, numbered by {index}, and every sum runs over all of them.")
    points = say(message, count=Count(), index=Name(record.index_letter))
    yield Paragraph(sentences(*_parts_of_model(model), points, *_conventions(record, options)))


def _conventions(record: "Record", options: PageOptions) -> Iterator[Text]:
    """Yield a sentence for each part of the notation that a reader may not know."""
    sums = [total for side in record.system.sides for total in side.parts(Sum)]
    if options.sums is SumStyle.BRACKETS and sums:
        message = _("Square brackets, as Gauss wrote them, stand for such a sum: {definition}.")
        yield say(message, definition=Equals(sums[-1], replace(sums[-1], limits=True)))
    if options.hats:
        yield say(_("A hat marks an estimate."))
    if len(record.unknowns) > LONG:
        yield say(_("Dots stand for terms of the same pattern. They are derived and checked with the rest."))


def _parts_of_model(model: Model) -> Iterator[Text]:
    """Yield a sentence for each kind of name, and for the weight and the penalty."""

    def listed(names: Sequence[str]) -> Text:
        return listing([Unindexed(Name(name)) for name in names], most=len(names))

    message = ngettext("The parameter is {names}.", "The parameters are {names}.", len(model.params))
    yield say(message, names=listed(model.params))
    if model.variables:
        message = ngettext("The variable is {names}.", "The variables are {names}.", len(model.variables))
        yield say(message, names=listed(model.variables))
    if model.constants:
        message = ngettext("The known constant is {names}.", "The known constants are {names}.", len(model.constants))
        yield say(message, names=listed(model.constants))
    if model.sigma:
        yield say(_("The left side has the known standard deviation {sigma}."), sigma=Unindexed(model.sigma))
    elif model.weight:
        yield say(_("Each squared residual has the weight {weight}."), weight=Unindexed(model.weight))
    if model.penalty:
        yield say(_("The penalty is {penalty}."), penalty=Unindexed(model.penalty))
    if model.uses_log:
        yield say(_("Here log is the natural logarithm."))
