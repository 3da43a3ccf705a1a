"""Operations on polynomials over atoms, in the model's own form: a dict from monomials to coefficients.

A derivation makes new atoms as it goes, while a SymPy ring has a fixed set of them. So the steps hold dicts, and hand
them to a `SympyRing` for as long as it takes to differentiate or to find a determinant.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

import sympy
from sympy.polys.matrices import DomainMatrix
from sympy.polys.rings import PolyElement, PolyRing

from fitproof.model.polynomial import Monomial, Polynomial, multiply


def constant(value: int | Fraction) -> Polynomial:
    """Return a number that is not zero as a polynomial."""
    return {(): Fraction(value)}


def atom(key: str, coefficient: int = 1) -> Polynomial:
    """Return a multiple of one atom."""
    return {((key, 1),): Fraction(coefficient)}


def added(polynomials: Iterable[Polynomial]) -> Polynomial:
    """Add polynomials."""
    total: Polynomial = {}
    for polynomial in polynomials:
        for monomial, coefficient in polynomial.items():
            total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def product(polynomials: Iterable[Polynomial]) -> Polynomial:
    """Multiply polynomials."""
    return reduce(multiply, polynomials, constant(1))


def substituted(polynomial: Polynomial, replacements: dict[str, Polynomial]) -> Polynomial:
    """Replace some atoms by polynomials."""
    terms = []
    for monomial, coefficient in polynomial.items():
        kept = tuple((key, power) for key, power in monomial if key not in replacements)
        term = {kept: coefficient}
        for key, power in monomial:
            if key in replacements:
                for _ in range(power):
                    term = multiply(term, replacements[key])
        terms.append(term)
    return added(terms)


def atoms_in(polynomials: Iterable[Polynomial]) -> list[str]:
    """Return the keys of the atoms in some polynomials, by first appearance."""
    keys: dict[str, int] = {}
    for polynomial in polynomials:
        for monomial in polynomial:
            keys.update(monomial)
    return list(keys)


def common_factor(polynomials: Iterable[Polynomial]) -> Monomial:
    """Return the largest product of atoms that divides every term of the polynomials."""
    terms = [dict(monomial) for polynomial in polynomials for monomial in polynomial]
    lowest_powers = {key: min(term.get(key, 0) for term in terms) for key in terms[0]}
    return tuple((key, power) for key, power in lowest_powers.items() if power)


def divided(polynomial: Polynomial, factor: Monomial) -> Polynomial:
    """Divide by a product of atoms that every term holds."""
    removed = dict(factor)
    quotient: Polynomial = {}
    for monomial, coefficient in polynomial.items():
        lowered = ((key, power - removed.get(key, 0)) for key, power in monomial)
        quotient[tuple((key, power) for key, power in lowered if power)] = coefficient
    return quotient


class Quotient(NamedTuple):
    """One polynomial over another."""

    numerator: Polynomial
    denominator: Polynomial

    def reduced(self) -> "Quotient":
        """Cancel the atoms that stand above and below, and make the denominator's smallest coefficient ±1."""
        factor = common_factor([self.denominator, self.numerator])
        scale = constant(1 / min(map(abs, self.denominator.values())))
        return Quotient(
            multiply(scale, divided(self.numerator, factor)), multiply(scale, divided(self.denominator, factor))
        )


@lru_cache(maxsize=64)
def _ring_of(symbols: int) -> PolyRing:
    """Return a ring with so many symbols, whose names never show. SymPy compiles code for each that it makes."""
    return PolyRing(sympy.symbols(f"x:{symbols}"), sympy.QQ)


class SympyRing:
    """SymPy's ring of polynomials over some atoms."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = sorted(set(keys)) or ["unused"]  # SymPy has no ring without a symbol
        self._ring = _ring_of(len(self._keys))

    def element(self, polynomial: Polynomial) -> PolyElement:
        """Hand a polynomial to SymPy."""
        terms = {}
        for monomial, coefficient in polynomial.items():
            powers = dict(monomial)
            exponents = tuple(powers.get(key, 0) for key in self._keys)
            terms[exponents] = sympy.QQ(coefficient.numerator, coefficient.denominator)
        return self._ring(terms)

    def polynomial(self, element: PolyElement) -> Polynomial:
        """Take a polynomial back."""
        terms: Polynomial = {}
        for exponents, coefficient in element.items():
            monomial = tuple((key, power) for key, power in zip(self._keys, exponents, strict=True) if power)
            terms[monomial] = Fraction(int(coefficient.numerator), int(coefficient.denominator))
        return terms

    def determinant(self, rows: Sequence[Sequence[PolyElement]]) -> PolyElement:
        """Return the determinant of a square matrix. That of the empty matrix is 1."""
        size = len(rows)
        matrix = DomainMatrix([list(row) for row in rows], (size, size), self._ring.to_domain())
        # The characteristic polynomial needs no division, which makes it quicker than `det` on polynomials.
        return self._ring(matrix.charpoly()[-1]) * (-1) ** size
