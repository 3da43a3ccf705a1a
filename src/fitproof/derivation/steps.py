"""The derivation from start to end: the normal equations first, and then the steps that explain them."""

import sympy

from fitproof.collector import collector_paused
from fitproof.derivation import writing
from fitproof.derivation.centred import CentredProblem
from fitproof.derivation.centring import centring_step, covariances_step, means_step
from fitproof.derivation.circle import circle_step, sphere_shape
from fitproof.derivation.design import design_step
from fitproof.derivation.elimination import elimination_step, reduced_problem
from fitproof.derivation.facts import DesignFacts
from fitproof.derivation.letters import UnusedLetters
from fitproof.derivation.minimum import minimum_step
from fitproof.derivation.normal_equations import differentiate, half_gradient, set_to_zero
from fitproof.derivation.problem import SquaredError
from fitproof.derivation.record import Equation, Form, Record, Role, Step, StepName
from fitproof.derivation.solving import derivatives_step, normal_equations_step, solution_step, squared_error_step
from fitproof.derivation.statistics import statistics_steps
from fitproof.derivation.uniqueness import uniqueness_step
from fitproof.model import Model


@collector_paused()
def derive_steps(model: Model) -> Record:
    """Derive the least-squares fit of a model. The result has not been checked."""
    letters = UnusedLetters((*model.params, *model.variables, *model.constants, *model.outputs))
    shape = sphere_shape(model)
    steps = [circle_step(model, shape, letters)] if shape else []  # first, so that the radius can have the letter r
    problem = SquaredError(model, letters)
    derivatives = differentiate(problem, problem.terms, problem.target)
    system = set_to_zero(problem, derivatives, [half_gradient(unknown) for unknown in problem.unknowns])
    centred = CentredProblem(problem, model.intercept) if model.intercept else None

    matrices = writing.in_matrices(problem, system)
    solution = solution_step(problem, system)
    steps += [
        squared_error_step(problem),
        derivatives_step(problem, derivatives),
        normal_equations_step(problem, derivatives, system, matrices),
        solution,
    ]
    if reduced := reduced_problem(problem):
        steps.append(elimination_step(reduced))
    if centred:
        steps.append(means_step(centred))
    if centred and centred.slopes:
        steps.append(centring_step(centred, solution.with_role(Role.SOLUTION)))
        steps.append(covariances_step(centred))
    design = design_step(problem, system)
    steps.append(design)
    steps.append(minimum_step(problem))
    steps.append(uniqueness_step(problem, system, centred))

    in_sympy = problem.atoms.in_sympy
    return Record(
        model=model,
        steps=tuple(steps),
        statistics=statistics_steps(problem, system, design.facts_as(DesignFacts), centred, reduced),
        unknowns=problem.unknowns,
        count_letter=problem.count_letter,
        index_letter=problem.index_letter,
        system=matrices.equation(Role.MATRIX_EQUATION, system),
        forms=_forms(steps),
        algebra=problem.atoms.algebra,
        matrix=sympy.ImmutableMatrix([[in_sympy(entry) for entry in row] for row in system.matrix]),
        vector=sympy.ImmutableMatrix([in_sympy(entry) for entry in system.vector]),
        numerators=tuple(map(in_sympy, system.solution.numerators)) if problem.has_closed_form else None,
        determinant=in_sympy(system.solution.determinant) if problem.has_closed_form else None,
    )


def _forms(steps: list[Step]) -> dict[Form, tuple[Equation, ...]]:
    """Pick from the steps the equations of each form of the answer that they reach."""
    by_name = {step.name: step for step in steps}

    def equations(name: StepName, role: Role) -> tuple[Equation, ...]:
        return by_name[name].with_role(role) if name in by_name else ()

    def slopes_and_intercept(name: StepName) -> tuple[Equation, ...]:
        slopes = equations(name, Role.SOLUTION)
        return slopes + equations(StepName.MEANS, Role.INTERCEPT) if slopes else ()

    forms = {
        Form.RAW_SUMS: equations(StepName.SOLUTION, Role.SOLUTION),
        Form.CENTRED_SUMS: slopes_and_intercept(StepName.CENTRING),
        Form.COVARIANCE_OVER_VARIANCE: slopes_and_intercept(StepName.COVARIANCES),
        Form.NORMAL_EQUATIONS: equations(StepName.DESIGN_MATRIX, Role.SOLUTION),
        Form.PSEUDOINVERSE: equations(StepName.DESIGN_MATRIX, Role.PSEUDOINVERSE_SOLUTION),
    }
    return {form: found for form, found in forms.items() if found}
