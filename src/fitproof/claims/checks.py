"""Refuse a tree that has no meaning, pointing at its place."""

import difflib

from fitproof.claims.kernel.scope import QUANTITIES, ClaimScope, Quantity, subtrees
from fitproof.expr.claims import (
    STANDARD_ERROR,
    STATISTICS,
    ClaimExpression,
    ClaimStatistic,
    Expectation,
    InRow,
    Relation,
    StandardError,
    StatisticCall,
    TrueValue,
)
from fitproof.expr.functions import FUNCTIONS
from fitproof.expr.nodes import Name, Power, Reciprocal
from fitproof.model.baseline import BaselineKind
from fitproof.model.polynomial import number
from fitproof.settings import Setting

_AGAINST_BASELINE = (Quantity.R_SQUARED, Quantity.TSS, Quantity.ESS)
_LINEAR = (ClaimStatistic.SUM, ClaimStatistic.MEAN, ClaimStatistic.MEAN_W)


class RelationChecker:
    """Checks trees against the names of one scope."""

    def __init__(self, scope: ClaimScope) -> None:
        self.scope = scope
        self.model = scope.model
        self._sound: dict[int, ClaimExpression] = {}  # by id, since a part may stand in many places

    def check(self, relation: Relation) -> None:
        """Refuse a relation unless both sides have a meaning."""
        for side in relation.sides:
            self.check_tree(side)

    def check_tree(self, node: ClaimExpression) -> None:
        """Refuse what is wrong with a tree, innermost first."""
        if id(node) not in self._sound:
            for child in subtrees(node):
                self.check_tree(child)
            self._check_node(node)
            self._sound[id(node)] = node

    def _check_node(self, node: ClaimExpression) -> None:
        match node:
            case Name():
                self._check_name(node)
            case Power() | Reciprocal():
                if not node.names and not any(isinstance(part, _BEYOND_ARITHMETIC) for part in node.walk()):
                    number(node)  # type: ignore[arg-type]  # refuses 9**9**9 and 1/0
            case StatisticCall() if self.scope.runs_over_samples(node):
                self._check_over_samples(node)
            case StandardError():
                self._check_standard_error(node)
            case TrueValue():
                self._check_true_value(node)
            case InRow(column) if not self.scope.is_column(column) and column != Name(Quantity.SIGMA.value):
                raise node.error(f"{column} is the same in every row. Write it without [{node.row}].")

    def _check_name(self, node: Name) -> None:
        quantity = self.scope.quantity(node.name)
        if quantity is None and node.name not in self.scope.own_names:
            raise node.error(self._unknown(node.name))
        if quantity in _AGAINST_BASELINE and self.model.baseline.kind is BaselineKind.NONE:
            raise node.error(
                f"{node} compares the fit with the best constant that the model can fit, and this model can fit no "
                "constant. Write the ratio that you mean with rss."
            )

    def _check_over_samples(self, node: StatisticCall) -> None:
        if node.statistic.weighted is None and node.statistic not in (ClaimStatistic.STD, ClaimStatistic.CORR):
            raise node.error(f"{node.statistic} runs over the rows, so one of its arguments must be a column.")
        if node.ddof is not None:
            raise node.error(f"Of single numbers, {node.statistic} runs over repeated samples, and so has no ddof.")

    def _check_standard_error(self, node: StandardError) -> None:
        fits = self.scope.fits_in(node.estimate)
        if not fits or not self._is_in_parameters(node.estimate):
            fitted = ", ".join((*self.model.params, *self.model.outputs))
            raise node.estimate.error(f"stderr takes a parameter or an output, or an expression in them: {fitted}.")
        if len(fits) > 1:
            raise node.estimate.error("stderr takes the parameters of one fit at a time.")
        if self.model.penalty and fits[0].definition is None:
            raise node.error("Standard errors are undefined under a penalty.")

    def _check_true_value(self, node: TrueValue) -> None:
        if self.scope.fits_in(node.estimate) != [self.scope.own_fit] or not self._is_in_parameters(node.estimate):
            fitted = ", ".join((*self.model.params, *self.model.outputs))
            raise node.estimate.error(f"true takes a parameter or an output, or an expression in them: {fitted}.")

    def _is_in_parameters(self, node: ClaimExpression) -> bool:
        """Tell whether the noise reaches a tree through the parameters alone, and those by no spread."""
        scope = self.scope
        if isinstance(node, Name) and node.name in scope.abbreviations:
            return self._is_in_parameters(scope.abbreviations[node.name])
        if not scope.fits_in(node):
            is_predictor = isinstance(node, Name) and node.name in self.model.right.names
            return is_predictor or not scope.is_noisy(node)
        if isinstance(node, StandardError) or (isinstance(node, StatisticCall) and node.statistic not in _LINEAR):
            return False
        return all(map(self._is_in_parameters, subtrees(node)))

    # Messages

    def _unknown(self, name: str) -> str:
        if name in STATISTICS or name in FUNCTIONS or name == STANDARD_ERROR:
            return f"{name} is a function. Write {name}(...)."
        if meant := self._probably_meant(name):
            advice = f"Did you mean {meant}?"
        else:
            advice = (
                f"To abbreviate, define it first with {Setting('let', f'{name} = ...')}. For any number or any "
                f"column, declare it with {Setting('constants', name)} or {Setting('variables', name)}."
            )
        return f"{name} is not known here. {advice}\nThe model has {self.model.roles()}."

    def _probably_meant(self, name: str) -> str | None:
        """Return a known name in another case, a product of two known names, or a known name that is spelt alike."""
        letters = [variable for variable in self.model.variables if len(variable) == 1]
        names = [*self.scope.own_names, *QUANTITIES, *(f"S{u}{v}" for u in letters for v in letters)]
        for known in names:
            if known.lower() == name.lower():
                return known
        for known in names:
            rest = name.removeprefix(known)
            if name.startswith(known) and rest in names:
                return f"{known}*{rest}"
        alike = difflib.get_close_matches(name[:100], names, n=1, cutoff=0.7)
        return alike[0] if alike else None


_BEYOND_ARITHMETIC = (StatisticCall, Expectation)
