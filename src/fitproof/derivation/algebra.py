"""The algebra of sums: Σ pushed through a polynomial, with one SymPy symbol for each sum of the data."""

from fractions import Fraction

import sympy

from fitproof.model import Model
from fitproof.model.polynomial import Monomial, Polynomial


class Algebra:
    """The symbols of one model.

    Attributes:
        symbols: One for every parameter, variable, constant and factor text.
        monomials: What each sum's symbol adds up, for the sums made so far. The number of points is `()`.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.symbols = {n: sympy.Symbol(n) for n in (*model.params, *model.variables, *model.constants, *model.factors)}
        self.monomials: dict[sympy.Symbol, Monomial] = {}

    def total(self, polynomial: Polynomial) -> sympy.Expr:
        """Return the unweighted sum of a polynomial over the points. What is the same on every row stays outside."""
        terms = []
        for monomial, coefficient in polynomial.items():
            inside = tuple(m for m in monomial if not self.model.is_scalar(m[0]) and m[0] not in self.model.params)
            text = "*".join(f"({atom})**{power}" for atom, power in inside)
            self.monomials[symbol := sympy.Symbol(f"sum({text or 1})")] = inside
            terms.append(self._product(tuple(m for m in monomial if m not in inside), coefficient, symbol))
        return sympy.Add(*terms)

    def plain(self, polynomial: Polynomial) -> sympy.Expr:
        """Return a polynomial in the model's symbols, with nothing summed."""
        return sympy.Add(*(self._product(monomial, coefficient) for monomial, coefficient in polynomial.items()))

    def _product(self, monomial: Monomial, coefficient: Fraction, *more: sympy.Expr) -> sympy.Expr:
        factors = [*(self.symbols[atom] ** power for atom, power in monomial), *more]
        return sympy.Mul(*factors) if coefficient == 1 else sympy.Mul(sympy.Rational(coefficient), *factors)
