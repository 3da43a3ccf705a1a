"""The letters that SymPy computes with, and the way back from polynomials in them to formulas in textbook order.

An atom is an unknown, a sum, or a piece of the model that a textbook would not multiply out: a name, a factor such as
`log(x)`, or a bracket such as `x - x0`. Polynomials refer to atoms by their keys.
"""

from dataclasses import dataclass, replace
from enum import IntEnum, auto
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, assert_never

import sympy

from fitproof.derivation.algebra import Algebra, push_sum
from fitproof.derivation.polynomials import added, atom, constant, product
from fitproof.expr import build
from fitproof.expr.formulas import Formula, Written
from fitproof.expr.nodes import Add, Call, Expression, Multiply, Name, Negate, Number, Pi, Power, Reciprocal
from fitproof.model import Model
from fitproof.model.polynomial import Monomial, Polynomial, multiply


class AtomKind(IntEnum):
    """The kinds of atom, in the order in which they stand in a product: 2·n·λ·a·Σ w·x·log(x)."""

    COUNT = auto()
    CONSTANT = auto()
    UNKNOWN = auto()
    WEIGHT = auto()
    VARIABLE = auto()
    COMPOUND = auto()  # any other column, such as log(x)
    SUM = auto()


class AtomRank(NamedTuple):
    """Where an atom stands in a product."""

    kind: AtomKind
    degree: int  # so that Σx comes before Σxy
    age: int  # how many atoms there were before it


class _TermRank(NamedTuple):
    """Where a term stands in a sum. The earlier fields decide first."""

    is_negative: bool
    has_no_unknown: bool
    unknowns: list[AtomRank]
    number_of_constants: int
    is_plain_number: bool
    atoms: list[AtomRank]


@dataclass(frozen=True)
class Atom:
    """How an atom is printed, where it stands in a product, and what it is in the model's terms."""

    formula: Formula
    rank: AtomRank
    factors: tuple[Expression, ...]  # it is their product or, for a sum, the sum of their product


class Atoms:
    """The atoms of one derivation, by key."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.algebra = Algebra(model)
        self._atoms: dict[str, Atom] = {}
        self._in_sympy: dict[str, sympy.Expr] = {}
        # What has been written down. Steps that share a tree are quicker to write, and to check.
        self._terms: dict[tuple[Monomial, Fraction], Formula] = {}
        self._formulas: dict[tuple[tuple[Monomial, Fraction], ...], Formula] = {}

    def __getitem__(self, key: str) -> Atom:
        return self._atoms[key]

    def new(self, key: str, formula: Formula, kind: AtomKind, *factors: Expression) -> Polynomial:
        """Return the atom of this key as a polynomial, making it if need be."""
        if key not in self._atoms:
            self._atoms[key] = Atom(formula, AtomRank(kind, len(factors), len(self._atoms)), factors)
        return atom(key)

    def discard(self, key: str) -> None:
        """Forget an atom, if there is one, so that its key can be given another kind."""
        self._atoms.pop(key, None)
        self._forget_writing()

    def print_as(self, key: str, letter: Formula, rank: AtomRank) -> None:
        """From now on write a letter for an atom, at this place in a product."""
        self._atoms[key] = replace(self[key], formula=letter, rank=rank)
        self._forget_writing()

    def _forget_writing(self) -> None:
        self._terms.clear()
        self._formulas.clear()

    def varies(self, key: str) -> bool:
        """Tell whether an atom changes from point to point."""
        return self[key].rank.kind in (AtomKind.WEIGHT, AtomKind.VARIABLE, AtomKind.COMPOUND)

    def whole(self, tree: Expression) -> Polynomial:
        """Return an expression of the model as one atom."""
        if not any(name in self.model.variables for name in tree.names):
            kind = AtomKind.CONSTANT
        elif isinstance(tree, Name):
            kind = AtomKind.VARIABLE
        else:
            kind = AtomKind.COMPOUND
        return self.new(str(tree), Written(tree), kind, tree)

    def read(self, tree: Expression) -> Polynomial:
        """Return an expression of the model as a polynomial, multiplying out only brackets that hold a parameter."""
        expanded = self.model.expand(tree)
        if expanded.keys() <= {()}:  # a plain number
            return expanded
        if factor := self.model.factor(tree):
            return self.whole(factor.node)
        match tree:
            case Negate(operand):
                return multiply(constant(-1), self.read(operand))
            case Multiply(factors):
                return product(map(self.read, factors))
            case Power(base, exponent):
                whole_exponent = int(self.model.expand(exponent)[()])
                return product([self.read(base)] * whole_exponent)
            case Add(terms) if any(name in self.model.params for name in tree.names):
                return added(map(self.read, terms))
            case Add() | Name():
                return self.whole(tree)
            case Number() | Pi() | Reciprocal() | Call():
                raise AssertionError(f"{tree} is neither a number nor a factor of the model.")
            case _:
                assert_never(tree)

    def sum_key(self, summand: Monomial) -> str:
        """Return the key of the atom for the sum of a product of columns, making the atom if need be."""
        key = f"Σ{summand}"
        if key not in self._atoms:
            factors: list[Expression] = []
            for column, power in summand:
                factors += self[column].factors * power
            kind = AtomKind.SUM if summand else AtomKind.COUNT
            self.new(key, build.total(self.term(summand)), kind, *factors)
        return key

    def summed(self, polynomial: Polynomial) -> Polynomial:
        """Return the sum of a polynomial over the points, in which each Σ is an atom."""
        total: Polynomial = {}
        for term in push_sum(polynomial, self.varies):
            monomial = tuple(sorted([(self.sum_key(term.inside), 1), *term.outside]))
            total[monomial] = term.coefficient
        return total

    def term(self, monomial: Monomial, coefficient: Fraction = Fraction(1)) -> Formula:
        """Write one term down: the number, then the atoms by rank."""
        written = self._terms.get((monomial, coefficient))
        if written is None:
            powers = dict(monomial)
            ordered = sorted(powers, key=lambda key: self[key].rank)
            factors = [build.power(self[key].formula, powers[key]) for key in ordered]
            written = self._terms[monomial, coefficient] = build.mul(_coefficient(coefficient), *factors)
        return written

    def formula(self, polynomial: Polynomial) -> Formula:
        """Write a polynomial down, with its terms in textbook order."""
        terms = tuple(polynomial.items())
        written = self._formulas.get(terms)
        if written is None:
            ordered = sorted(terms, key=lambda term: self._term_rank(*term))
            written = self._formulas[terms] = build.add(*(self.term(*term) for term in ordered))
        return written

    def in_sympy(self, polynomial: Polynomial) -> sympy.Expr:
        """Return a polynomial in sums and constants in the algebra's symbols, where brackets are multiplied out."""
        terms = []
        for monomial, coefficient in polynomial.items():
            factors = [self._atom_in_sympy(key) ** power for key, power in monomial]
            if coefficient != 1:  # a factor 1 would only cost SymPy time
                factors.append(sympy.Rational(coefficient.numerator, coefficient.denominator))
            terms.append(sympy.Mul(*factors))
        return sympy.Add(*terms)

    def _atom_in_sympy(self, key: str) -> sympy.Expr:
        """Return a constant or a sum multiplied out, which is done once for each."""
        if key not in self._in_sympy:
            expanded = product(map(self.model.expand, self[key].factors))
            is_constant = self[key].rank.kind is AtomKind.CONSTANT
            self._in_sympy[key] = self.algebra.plain(expanded) if is_constant else self.algebra.total(expanded)
        return self._in_sympy[key]

    def _term_rank(self, monomial: Monomial, coefficient: Fraction) -> _TermRank:
        """Return the key by which terms are sorted."""
        ranks = sorted(self[key].rank for key, _ in monomial)
        unknowns = [rank for rank in ranks if rank.kind is AtomKind.UNKNOWN]
        constants = [rank for rank in ranks if rank.kind is AtomKind.CONSTANT]
        return _TermRank(
            is_negative=coefficient < 0,
            has_no_unknown=not unknowns,
            unknowns=unknowns,
            number_of_constants=len(constants),
            is_plain_number=not ranks,
            atoms=ranks,
        )


@lru_cache(maxsize=256)
def _coefficient(value: Fraction) -> Formula:
    """Write a number down, keeping 9.81 a decimal and 1/2 a fraction."""
    is_decimal = 10 ** value.denominator.bit_length() % value.denominator == 0
    if value.denominator < 10 or not is_decimal:
        return build.number(value)
    decimal = Number(abs(value))
    return build.neg(decimal) if value < 0 else decimal
