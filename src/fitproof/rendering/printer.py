"""Formulas as TeX and as terminal text, in the order in which their trees hold the terms.

The TeX is the part that MathML converters, GitHub and pdfLaTeX share: no `\\,` or `\\{`, which Markdown would eat, and
no `\\operatorname`, which GitHub refuses.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import assert_never

from fitproof.expr import formulas
from fitproof.expr.functions import Function
from fitproof.expr.markup import (
    Comparison,
    Direction,
    Dots,
    Equals,
    Markup,
    NamedCall,
    Numeral,
    Rounded,
    Suffixed,
    Unindexed,
)
from fitproof.expr.nodes import Add, Call, Multiply, Name, Negate, Number, Pi, Power, Reciprocal
from fitproof.rendering import constructs, elision
from fitproof.rendering.factors import centred_columns, kept_apart, unquoted, with_gaps
from fitproof.rendering.lettering import Accent, Lettering, numeral
from fitproof.rendering.notation import Notation
from fitproof.rendering.pieces import Binding, Height, Piece, Segment, bracketed, breakable, piece, terminal_width
from fitproof.runtime import streams

_DOTS_TEX = {
    Direction.CENTRED: r"\cdots ",
    Direction.VERTICAL: r"\vdots ",
    Direction.DIAGONAL: r"\ddots ",
    Direction.LOW: r"\ldots ",
}
_COMPARISON_TEX = {
    Comparison.EQUAL: "=",
    Comparison.UNEQUAL: r"\neq",
    Comparison.ABOUT: r"\approx",
    Comparison.LESS: "<",
    Comparison.AT_MOST: r"\leq",
    Comparison.GREATER: ">",
    Comparison.AT_LEAST: r"\geq",
}
_OWN_SIGNS = {"sqrt": constructs.square_root, "abs": constructs.absolute_value}
_TRANSPOSE = Segment(r"\mathsf{T}", "ᵀ", 0.8)
_INVERSE = Segment("-1", "⁻¹", 0.8)
_PSEUDOINVERSE = Segment("+", "⁺", 0.8)
_PARTIAL = piece(r"\partial ", "∂", 0.6)
_COMMA = piece(", ", ", ", 0.45)


@dataclass(frozen=True)
class MarkupPrinter:
    """Sets formulas in one notation, for lines of one length."""

    notation: Notation
    lettering: Lettering
    room: float  # the length of a line; a longer fraction is written as a product, which can break
    terminal: bool = False  # lengths are places on a terminal, and not em
    indexed: bool = True  # variables are those of one point
    small: bool = False  # inside a line, a fraction or a matrix, where Σ is small

    @classmethod
    def of(cls, notation: Notation, room: float, terminal: bool = False) -> "MarkupPrinter":
        """Return the printer for a notation."""
        if not terminal:
            return cls(notation, _typeset_lettering(notation.names), room)
        # Standard output may have changed since the last page, so this printer is equal to no earlier one.
        lacking = [accent for accent in Accent if streams.printable(accent.character) != accent.character]
        return cls(notation, Lettering(notation.names, lacking), room, terminal)

    @cached_property
    def unindexed(self) -> "MarkupPrinter":
        """The printer for variables that stand for whole columns."""
        return replace(self, indexed=False)

    @cached_property
    def in_small(self) -> "MarkupPrinter":
        """The printer for what stands inside a line, a fraction or a matrix."""
        return replace(self, small=True)

    def measure(self, segment: Segment) -> float:
        """Return how much of the room a segment takes."""
        return terminal_width(segment.text) if self.terminal else segment.width

    def __call__(self, node: Markup) -> Piece:
        """Set a formula."""
        return self._set_once(node)

    @cached_property
    def _set_once(self) -> Callable[[Markup], Piece]:
        return _remembering(self)

    def _set_printably(self, node: Markup) -> Piece:
        result = self._set(node)
        if not self.terminal:
            return result
        # What standard output lacks is spelt in ASCII part by part, so that the layout is that of the text shown.
        segments = tuple(segment._replace(text=streams.printable(segment.text)) for segment in result.segments)
        return Piece(segments, result.binding, result.height)

    def flat(self, node: Markup) -> Piece:
        """Set a formula where a fraction would be tiny: if it is a simple one, with a slash."""
        match unquoted(node):
            case Unindexed(content):
                return self.unindexed.flat(content)
            case Multiply((numerator, Reciprocal(denominator))):
                top, bottom = self(numerator), self(denominator)
                if min(top.binding, bottom.binding) >= Binding.POWER:
                    return (top + piece("/", "/", 0.5) + bottom).with_binding(Binding.PRODUCT)
        return self(node)

    def _set(self, node: Markup) -> Piece:
        """Set each kind of node."""
        match node:
            case Name() | formulas.ColumnLetter():
                return self._name(node)
            case formulas.Written(content) | Rounded(content):
                return self(content)
            case Unindexed(content):
                return self.unindexed(content)
            case Number() | Numeral():
                return numeral(str(node))
            case Multiply(factors):
                return self._quotient(factors)
            case Add(terms):
                return self._terms(terms)
            case Negate(operand):
                return (piece("-", "−", 0.8) + self._within(operand, Binding.OPEN)).with_binding(Binding.LOOSE)
            case Power(base, exponent):
                return constructs.power(self(base), self.in_small(exponent), self.room)
            case formulas.Sum():
                return self._sum(node)
            case formulas.MatrixLetter(name):
                return self.lettering.name(name, bold=True)
            case formulas.Mean(column):
                return self.unindexed._name(column, Accent.BAR)
            case formulas.Centred(column) if self.notation.centred_letter:
                return self._terms([column, Negate(formulas.Mean(column))])
            case formulas.Centred(column):
                return self._name(column, Accent.TILDE)
            case formulas.Hat(formulas.MatrixLetter(name)):
                return self.lettering.name(name, accent=Accent.HAT, bold=True)
            case formulas.Hat(letter):
                return self._name(letter, Accent.HAT)
            case formulas.SamplingMean(quantity):
                return constructs.operator("E") + self._arguments([quantity])
            case formulas.SamplingCovariance(first, second):
                arguments = [first] if first == second else [first, second]
                return constructs.operator("Var" if first == second else "Cov") + self._arguments(arguments)
            case Suffixed(letter, names):
                return constructs.subscripted(self.unindexed(letter), list(map(self.unindexed, names)))
            case NamedCall(name, operands):
                return constructs.operator(name) + self._arguments(operands)
            case Equals(left, right, sign):
                side = self.flat if self.small else self
                related = piece(f"{_COMPARISON_TEX[sign]} ", f" {sign.value} ", 1.4) + side(right)
                return breakable([side(left), related], Binding.LOOSE)
            case formulas.Count():
                return self.lettering.name(self.notation.count_letter)
            case Pi():
                return piece(r"\pi ", "π", 0.6)
            case Dots(direction):
                return piece(_DOTS_TEX[direction], direction.value, 1.2)
            case Call(function, arguments):
                return self._call(function, arguments)
            case formulas.Derivative(function, unknown):
                return constructs.fraction(_PARTIAL + self(function), _PARTIAL + self(Name(unknown)), self.small)
            case formulas.At(function, values):
                return self(function) + self._arguments(values)
            case formulas.Covariance():
                return self._covariance(node)
            case formulas.Transpose(matrix):
                return constructs.raised(self._within(matrix, Binding.ATOM), _TRANSPOSE)
            case formulas.Inverse(matrix):
                return constructs.raised(self._within(matrix, Binding.ATOM), _INVERSE)
            case formulas.Pseudoinverse(matrix):
                return constructs.raised(self._within(matrix, Binding.ATOM), _PSEUDOINVERSE)
            case formulas.Determinant(matrix):
                return (piece(r"\det ", "det ", 1.6) + self(matrix)).with_binding(Binding.OPEN)
            case formulas.Matrix(entries):
                return self(entries[0]) if len(entries) == 1 else self._matrix(node.rows)
            case formulas.Stack(columns):
                other_points = [Dots(Direction.VERTICAL)] * len(columns)
                return self._matrix([other_points, columns, other_points])
            case formulas.Diagonal(column):
                return constructs.operator("diag") + self._arguments([Dots(Direction.LOW), column, Dots(Direction.LOW)])
            case Reciprocal() | formulas.Residual() | formulas.Objective() | formulas.Gradient():
                raise TypeError(f"No page prints {node} by itself.")
            case _:
                assert_never(node)

    def _within(self, node: Markup, needed: Binding) -> Piece:
        """Set a formula, in brackets unless it holds together as tightly as its place needs."""
        inner = self(node)
        return bracketed(inner) if inner.binding < needed else inner

    def _name(self, node: Markup, accent: Accent | None = None) -> Piece:
        """Set a name, with the index of a point if it has a value at each."""
        node = unquoted(node)
        if not isinstance(node, Name | formulas.ColumnLetter):
            raise TypeError(f"Only a name can carry an accent, and {node} is none.")
        varies = isinstance(node, formulas.ColumnLetter) or node.name in self.notation.variables
        index = self.notation.index_letter if self.indexed and varies else None
        return self.lettering.name(node.name, index, accent)

    def _terms(self, terms: Sequence[Markup]) -> Piece:
        """Set a sum of terms, where a line may break before each sign."""
        first, *rest = elision.shortened_terms(self.notation, terms)
        parts = [self(first)]
        for term in map(unquoted, rest):
            if isinstance(term, Negate):
                parts.append(piece("- ", " − ", 1.25) + self._within(term.operand, Binding.OPEN))
            else:
                parts.append(piece("+ ", " + ", 1.25) + self._within(term, Binding.OPEN))
        return breakable(parts, Binding.LOOSE)

    def _quotient(self, factors: Sequence[Markup]) -> Piece:
        """Set a product, as a fraction if it has divisors and that fits on a line."""
        above = [factor for factor in factors if not isinstance(factor, Reciprocal)]
        below = [factor.operand for factor in factors if isinstance(factor, Reciprocal)]
        if not below:
            return self._product(above)
        fraction = constructs.fraction(self._half_of_fraction(above), self._half_of_fraction(below), self.small)
        margin = 8 if self.terminal else 2.2  # for the "a =" in front
        if self.small or self.measure(fraction.whole) <= self.room - margin:
            return fraction
        return self._long_quotient(self._product(above), self._product(below))

    def _half_of_fraction(self, factors: Sequence[Markup]) -> Piece:
        small = self.in_small
        return small.flat(factors[0]) if len(factors) == 1 else small._product(factors)

    def _long_quotient(self, numerator: Piece, denominator: Piece) -> Piece:
        """Set a quotient so that a line can break in it: as (1/n)(…) for a short divisor, or else as (…)/(…)."""
        top = numerator if numerator.binding is Binding.ATOM else bracketed(numerator)
        bottom = denominator if denominator.binding is Binding.ATOM else bracketed(denominator)
        if bottom.whole.width < 3:
            reciprocal = constructs.fraction(numeral("1"), denominator, self.small)
            return (constructs.bracketed_on_terminal(reciprocal) + top).with_binding(Binding.PRODUCT)
        return breakable([top, piece(r"\big/", " / ", 0.6) + bottom], Binding.OPEN)

    def _product(self, nodes: Sequence[Markup]) -> Piece:
        """Set factors side by side. A line breaks between them only if it must, and cannot inside one."""
        if len(nodes) == 1:
            return self(nodes[0])
        factors = kept_apart(nodes, [self._within(node, Binding.OPEN) for node in nodes])
        parts = with_gaps(nodes, factors, self.lettering)
        binding = Binding.OPEN if factors[-1].binding is Binding.OPEN else Binding.PRODUCT
        too_long = sum(self.measure(part.whole) for part in parts) > self.room
        if too_long and not any(part.can_break for part in parts):
            return breakable(parts, binding)
        return sum(parts[1:], start=parts[0]).with_binding(binding)

    def _sum(self, node: formulas.Sum) -> Piece:
        """Set a sum over the points."""
        if self.notation.centred_letter and not node.limits and (columns := centred_columns(node)):
            subscripts = [self.unindexed(column) for column in columns]
            return constructs.subscripted(self.lettering.name(self.notation.centred_letter), subscripts)
        if self.notation.gauss_brackets and not node.limits:
            return constructs.gauss_brackets(self.unindexed.in_small(node.summand))
        tex = r"\sum "
        if node.limits:
            count = self.lettering.name(self.notation.count_letter).whole.tex.strip()
            index = self.lettering.name(self.notation.index_letter).whole.tex.strip()
            tex = rf"\sum_{{{index}=1}}^{{{count}}} "
        sign = piece(tex, "Σ", 1.3, height=Height.SMALL) if self.small else piece(tex, "Σ", 1.7, height=Height.LARGE)
        return (sign + self._within(node.summand, Binding.OPEN)).with_binding(Binding.OPEN)

    def _arguments(self, arguments: Sequence[Markup]) -> Piece:
        """Set a list in brackets, where a line may break after each comma."""
        *most, last = map(self, elision.shortened_list(self.notation, arguments))
        return bracketed(breakable([*(argument + _COMMA for argument in most), last], Binding.LOOSE))

    def _covariance(self, node: formulas.Covariance) -> Piece:
        """Set a covariance or a variance by the name that a claim has for it: `cov` and `var` are unweighted."""
        if node.first == node.second:
            head, columns = constructs.operator("var"), [node.first]
        else:
            head, columns = constructs.operator("cov"), [node.first, node.second]
        if self.notation.weighted:
            head += piece("_{w}", "_w", 0.55)
        return head + self.unindexed._arguments(columns)

    def _call(self, function: Function, arguments: Sequence[Markup]) -> Piece:
        """Set a function of the table."""
        if function.name in _OWN_SIGNS:
            return _OWN_SIGNS[function.name](self(arguments[0]))
        head = constructs.operator(function.name, function.tex)
        if function.tex is None:
            return head + self._arguments(arguments)
        if len(arguments) == 1 and isinstance(arguments[0], Name) and not function.always_bracketed:
            return (head + piece(" ", " ", 0.17) + self(arguments[0])).with_binding(Binding.OPEN)
        return (head + self._arguments(arguments)).with_binding(Binding.POWER)

    def _matrix(self, rows: Sequence[Sequence[Markup]]) -> Piece:
        shown = elision.shortened_matrix(self.notation, rows)
        return constructs.matrix([[self.in_small(entry).whole for entry in row] for row in shown])


@lru_cache(maxsize=4)
def _typeset_lettering(names: tuple[str, ...]) -> Lettering:
    """Return the same object for the same names, so that the printers of a page's several formats are equal."""
    return Lettering(names)


@lru_cache(maxsize=64)
def _remembering(printer: MarkupPrinter) -> Callable[[Markup], Piece]:
    """Return what sets formulas for all equal printers. A page repeats its sums and names many times over."""
    return lru_cache(maxsize=1024)(printer._set_printably)
