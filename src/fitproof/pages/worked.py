"""The worked example of a page. Every number is a checked formula evaluated on the data."""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from fitproof.checking.exact import rational
from fitproof.checking.example import ExactExample, check_published
from fitproof.derivation.record import Record, StepName
from fitproof.expr import build
from fitproof.expr.formulas import Count
from fitproof.expr.markup import Unindexed
from fitproof.expr.nodes import Name
from fitproof.model.examples import Example
from fitproof.pages import worked_errors, worked_methods, worked_results, worked_sums
from fitproof.pages.form_names import form_name
from fitproof.pages.messages import _, listing, say, sentences, translated
from fitproof.pages.plot_words import plot_words
from fitproof.pages.worked_numbers import ExampleNumbers
from fitproof.rendering import numbers
from fitproof.rendering.document import Block, Heading, Paragraph, Picture, Text
from fitproof.runtime import Fit
from fitproof.runtime.inputs.containers import Column, any_lazy
from fitproof.runtime.inputs.reading import plain_columns, read, read_given
from fitproof.runtime.solving.screening import not_finite

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class WorkedExample:
    """One data set on a page. Making one fits it, and raises if it has no fit or fails a check.

    Attributes:
        labels: What the variables are called in the data.
        place: Which of the page's examples it is, from 1.
        exact: The data worked through in fractions, or None if it is too large for that.
    """

    def __init__(
        self, record: Record, solver: ModuleType, example: Example, labels: Mapping[str, str], place: int
    ) -> None:
        self.record = record
        self.example = example
        self.labels = labels
        self.place = place
        self._words = plot_words()  # now, since a picture is drawn after the page's language is no longer current
        self.columns, self.constants = record.model.select(example.data, None, example.constants)
        if not any_lazy(self.columns.values()):  # those may be too large for memory
            self.columns = plain_columns(self.columns)
        self.fit: Fit = solver.fit(*self.columns.values(), **self.constants)
        self.exact: ExactExample | None = None
        if ExactExample.feasible(record, self.fit.n):
            self.exact = ExactExample(record, _gaps_masked(self.columns), self.constants, self.fit)
        statistics = {"rss": self.fit.rss, "residual_sd": self.fit.residual_sd, "r_squared": self.fit.r_squared}
        params = self.exact.solution if self.exact else self.fit.params
        check_published(example.expect, {**statistics, **self.fit.outputs, **params})

    @property
    def title(self) -> str:
        """What the catalogue calls the example, in the current language. A user's data has no title."""
        return translated(self.example.title)

    def blocks(self, with_statistics: bool) -> Iterator[Block]:
        """Yield the example, worked by one method. The first of a straight line is then worked by all the others."""
        model = self.record.model
        yield Heading(2, _("Worked example: {title}").format(title=self.title) if self.title else _("Worked example"))
        yield Paragraph(self._opening())
        values = ExampleNumbers(self.exact) if self.exact else None
        if values:
            yield from worked_sums.blocks(self.record, values)
            yield from worked_methods.by_one_method(self.record, values)
        if values and with_statistics and self.record.has_step(StepName.RESIDUAL_VARIANCE):
            yield from worked_errors.blocks(self.record, values)
        yield from worked_results.blocks(model, self.fit, self.example.expect)
        yield Picture(f"fit-{self.place}", _("The data with the fit, and the residuals."), self._draw)
        if values and self.place == 1 and worked_methods.is_plain_line(model):
            yield Heading(2, _("The same example by other methods"))
            yield from worked_methods.by_other_methods(self.record, values, self.labels)

    def beside_polyfit(self) -> Iterator[Block]:
        """Yield the comparison with NumPy, if there is one."""
        if self.exact:
            yield from worked_results.beside_polyfit(self.record.model, self.fit, self.exact)

    def checked(self) -> Text:
        """Say what was checked on this data."""
        title = self.title or _("The example")
        if self.exact:
            forms = [form_name(form) for form in self.exact.forms]
            message = _checked_exactly(self.exact.same_bits, published=bool(self.example.expect))
            return say(message, example=title, forms=listing(forms, len(forms)))
        if self.example.expect:
            return say(_("{example}: the values given in advance are right to their last digit."), example=title)
        message = _("{example}: too large to check in fractions, so its numbers are the generated solver's.")
        return say(message, example=title)

    def _opening(self) -> Text:
        """Say what the data is: its size, the constants, and which column is which variable."""
        known = [say(_("{name} is {value}"), name=Count(), value=build.number(self.fit.n))]
        for name, value in self.constants.items():
            known.append(say(_("{name} is {value}"), name=Name(name), value=numbers.given(rational(value))))
        texts: list[str | Text] = [
            translated(self.example.about),
            say(_("Here {values}."), values=listing(known, len(known))),
        ]
        for name, label in self.labels.items():
            if name in self.columns and label != name:
                texts.append(say(_("The column “{label}” is {variable}."), label=label, variable=Unindexed(Name(name))))
        if not self.exact:
            texts.append(_("There are too many points to work through by hand."))
        return sentences(*texts)

    def _draw(self) -> "Figure":
        from fitproof.rendering.plots import fit_figure

        return fit_figure(self.record.model, self.columns, self.constants, self.fit, self.labels, self._words)


def _checked_exactly(same_bits: bool, published: bool) -> str:
    """Return the message for an example that was worked in fractions."""
    if same_bits and published:
        return _(
            "{example}: the answer by {forms} equals the independent exact solution; the generated solver returns the "
            "nearest floats to it; the values given in advance are right to their last digit."
        )
    if same_bits:
        return _(
            "{example}: the answer by {forms} equals the independent exact solution; the generated solver returns the "
            "nearest floats to it."
        )
    if published:
        return _(
            "{example}: the answer by {forms} equals the independent exact solution; the values given in advance "
            "are right to their last digit."
        )
    return _("{example}: the answer by {forms} equals the independent exact solution.")


def _gaps_masked(columns: Mapping[str, Column]) -> dict[str, np.ndarray]:
    """Mask the cells that hold no finite number. In data that has a fit, they lie in rows that do not count."""
    arrays = read_given(columns)
    for name, array in arrays.items():
        if gaps := not_finite(read(array, name).values):
            arrays[name] = np.ma.masked_where(np.logical_or(*gaps), array)
    return arrays
