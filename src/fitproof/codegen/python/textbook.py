"""One of a derivation's forms as a NumPy function in plain float64, with a named step for each sign on the page."""

from collections.abc import Sequence
from typing import assert_never

import sympy
from sympy.core.symbol import Str

from fitproof.codegen.names import name_of_sum
from fitproof.codegen.python import layout
from fitproof.codegen.python.factors import FactorPrinter
from fitproof.codegen.python.imports import Imports
from fitproof.codegen.python.names import PythonIdentifiers
from fitproof.codegen.python.printer import FloatPrinter, FormulaPrinter, NamedStep, lambdified
from fitproof.derivation import Record
from fitproof.derivation.record import Equation
from fitproof.expr.formulas import (
    At,
    Centred,
    ColumnLetter,
    Count,
    Covariance,
    Derivative,
    Determinant,
    Diagonal,
    Formula,
    Gradient,
    Hat,
    Inverse,
    Matrix,
    MatrixLetter,
    Mean,
    Objective,
    Pseudoinverse,
    Residual,
    SamplingCovariance,
    SamplingMean,
    Stack,
    Sum,
    Transpose,
    Written,
)
from fitproof.expr.nodes import Add, Expression, Multiply, Name, Negate, Number, Power, Reciprocal
from fitproof.expr.to_sympy import operation_to_sympy


class _NumPyCode(sympy.Expr):
    """NumPy code that SymPy leaves alone: a template, and the expressions that go into its `{}`."""

    is_commutative = True

    def _numpycode(self, printer: FormulaPrinter) -> str:
        template, *arguments = self.args
        return str(template).format(*map(printer._print, arguments))


def _code(template: str, *arguments: sympy.Expr) -> sympy.Expr:
    return _NumPyCode(Str(template), *arguments)


def _list_of(entries: Sequence[sympy.Expr]) -> sympy.Expr:
    places = ", ".join("{}" for _ in entries)
    return _code(f"[{places}]", *entries)


class TextbookWriter:
    """Turns the equations of one form into SymPy, and lambdifies them."""

    def __init__(self, derivation: Record) -> None:
        self.model = derivation.model
        self.weighted = derivation.weighted
        self.definitions = derivation.definitions
        self.names = PythonIdentifiers(self.model)
        self.imports = Imports()
        self.steps: list[NamedStep] = []
        self.known: dict[Formula, sympy.Expr] = {}
        inputs = self.model.variables + self.model.constants
        self.inputs = {name: sympy.Symbol(self.names.atom(name)) for name in inputs}
        self.any_column = self.inputs[self.model.variables[0]]

    def source(self, name: str, about: str, equations: Sequence[Equation]) -> str:
        """Return a function of the variables and constants that computes each equation's first side from its last."""
        params = [Name(param) for param in self.model.params]
        for equation in equations:
            unknown, formula = equation.sides[0], equation.sides[-1]
            if isinstance(unknown, MatrixLetter | Matrix):
                solution = self._step("solution", self._matrix(formula, as_vector=True))
                for index, param in enumerate(params):
                    self.known[param] = _code("{}[{}]", solution, sympy.Integer(index))
            elif isinstance(unknown, Name) and unknown in params:
                self.known[unknown] = self._assign(self.names.atom(unknown.name), self._scalar(formula))
        arguments = list(self.inputs.values())
        identifiers = {symbol: symbol.name for symbol in [*arguments, *(step.symbol for step in self.steps)]}
        returned = tuple(self.known[param] for param in params)
        function = lambdified(FloatPrinter(identifiers, self.imports), arguments, returned, self.steps)
        annotated = [f"{symbol.name}: Floats" for symbol in arguments]
        return layout.definition(self.names.legal(name), annotated, "tuple[Floats, ...]", about, function.body)

    def _assign(self, identifier: str, value: sympy.Expr) -> sympy.Symbol:
        symbol = sympy.Symbol(identifier)
        self.steps.append(NamedStep(symbol, value))
        return symbol

    def _step(self, name: str, value: sympy.Expr) -> sympy.Expr:
        """Give a value a name, unless it has one."""
        return value if value.is_Symbol else self._assign(self.names.fresh(name), value)

    def _scalar(self, node: Formula) -> sympy.Expr:
        """Return a number, or a column with one for each point. Each is computed once."""
        if node not in self.known:
            self.known[node] = self._new_scalar(node)
        return self.known[node]

    def _new_scalar(self, node: Formula) -> sympy.Expr:
        match node:
            case Number() | Add() | Negate() | Multiply() | Reciprocal() | Power():
                return operation_to_sympy(node, self._scalar)
            case Written(expression):
                return self._written(expression)
            case Count():
                return self._step("n", _code("{}.size", self.any_column))
            case Name():  # the only number that a form gives a letter
                return self._step("determinant", self._scalar(self.definitions[node]))
            case ColumnLetter(name):
                return self._lettered(name, self.definitions[node])
            case Determinant(matrix):
                return _code("numpy.linalg.det({})", self._matrix(matrix))
            case Sum(summand):
                return self._sum(self._scalar(summand))
            case Mean(column):
                values = self._scalar(column)
                return self._step(f"mean_{values}", self._mean(values))
            case Centred(column):
                values = self._scalar(column)
                return self._step(f"d{values}", values - self._scalar(Mean(column)))
            case Covariance(first, second):
                return self._covariance(first, second)
            case Matrix() | MatrixLetter() | Stack() | Diagonal() | Transpose() | Inverse() | Pseudoinverse():
                raise ValueError(f"{node} is a matrix, where a number or a column belongs.")
            case Derivative() | At() | Residual() | Objective() | Gradient():
                raise ValueError(f"{node} has no place in an answer.")
            case Hat() | SamplingMean() | SamplingCovariance():
                raise ValueError(f"{node} is about repeated samples, where a value from the data belongs.")
            case _:
                assert_never(node)

    def _lettered(self, letter: str, meaning: Formula) -> sympy.Expr:
        """Return a column under the letter that the page gives it."""
        if isinstance(meaning, Written) and meaning not in self.known:
            self.known[meaning] = self._written(meaning.expression, letter)
        return self._step(letter, self._scalar(meaning))

    def _written(self, tree: Expression, name: str | None = None) -> sympy.Expr:
        """Return a part of the model, computed as the user wrote it."""
        if isinstance(tree, Name):
            return self.inputs[tree.name]
        printer = FactorPrinter(self.names, self.imports, exact=False)
        source = printer.source(tree)
        for partial in printer.partial_results:
            self._assign(partial.identifier, _code(partial.source))
        return self._step(name or str(tree).replace("1/", "inverse "), _code(source))

    def _sum(self, summand: sympy.Expr) -> sympy.Expr:
        words: list[str] = []
        for factor in summand.as_ordered_factors():
            base, power = factor.as_base_exp()
            words += [str(base)] * int(power)
        return self._step(name_of_sum(words), _code("numpy.sum({})", summand))

    def _mean(self, column: sympy.Expr) -> sympy.Expr:
        if self.weighted and self.model.weight:
            return _code("numpy.average({}, weights={})", column, self._scalar(Written(self.model.weight)))
        return _code("numpy.mean({})", column)

    def _covariance(self, first: Formula, second: Formula) -> sympy.Expr:
        product = self._scalar(Centred(first)) * self._scalar(Centred(second))
        if first == second:
            return self._step(f"var_{self._scalar(first)}", self._mean(product))
        return self._step(f"cov_{self._scalar(first)}_{self._scalar(second)}", self._mean(product))

    def _column(self, node: Formula) -> sympy.Expr:
        """Return a column, even of what is the same at every point."""
        trees = [node, *(self.definitions[letter] for letter in node.parts(ColumnLetter))]
        if any(name in self.model.variables for tree in trees for name in tree.names):
            return self._scalar(node)
        return _code("numpy.full_like({}, {})", self.any_column, self._scalar(node))

    def _matrix(self, node: Formula, as_vector: bool = False) -> sympy.Expr:
        """Return a matrix, or with `as_vector` its one column. A diagonal matrix is held as its diagonal."""
        match node:
            case MatrixLetter(name):
                if node not in self.known:
                    self.known[node] = self._step(name, self._matrix(self.definitions[node], as_vector))
                return self.known[node]
            case Diagonal(column):
                return self._column(column)
            case Stack([column]) if as_vector:
                return self._column(column)
            case Stack(columns):
                return _code("numpy.column_stack({})", _list_of([self._column(column) for column in columns]))
            case Matrix(entries) if as_vector:
                return _code("numpy.array({})", _list_of([self._scalar(entry) for entry in entries]))
            case Matrix():
                rows = [_list_of([self._scalar(entry) for entry in row]) for row in node.rows]
                return _code("numpy.array({})", _list_of(rows))
            case Multiply(factors):
                return self._product(factors, as_vector)
            case Transpose(matrix):
                return _code("{}.T", self._matrix(matrix))
            case Inverse(matrix):
                return _code("numpy.linalg.inv({})", self._matrix(matrix))
            case Pseudoinverse(matrix):
                return _code("numpy.linalg.pinv({})", self._matrix(matrix))
        raise ValueError(f"{node} is no matrix.")

    def _product(self, factors: Sequence[Formula], as_vector: bool) -> sympy.Expr:
        """Multiply matrices from the right, so that no product has a row and a column for each point."""
        matrices = [self._matrix(factor) for factor in factors[:-1]]
        product = self._matrix(factors[-1], as_vector)
        for place in reversed(range(len(matrices))):
            factor = factors[place]
            if isinstance(self.definitions.get(factor, factor), Diagonal):
                template = "({} * {})" if as_vector else "({}[:, None] * {})"
            else:
                template = "{} @ {}" if place == 0 else "({} @ {})"
            product = _code(template, matrices[place], product)
        return product
