"""Equal parts of trees as one object."""

import pytest

from fitproof.claims.parser import parse_claim_expression
from fitproof.expr.sharing import SharedParts


def test_equal_parts_become_one_object_in_an_equal_tree():
    tree = parse_claim_expression("sum((x - mean(x))*(x - mean(x)))/var(x - mean(x))")
    shared = SharedParts().of(tree)
    assert shared == tree
    assert len(list(shared.walk_once(set()))) == len(set(tree.walk())) < len(list(tree.walk()))


def test_equal_trees_give_the_same_object():
    parts = SharedParts()
    assert parts.of(parse_claim_expression("log(x) + 1")) is parts.of(parse_claim_expression("log(x)+1"))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x + y", "x*y"),
        ("x**y", "y**x"),
        ("sin(x)", "cos(x)"),
        ("var(x)", "std(x)"),
        ("var(x)", "var(x, ddof=1)"),
        ("var(x, ddof=1)", "var(x, ddof=2)"),
        ("x[j]", "x[k]"),
    ],
)
def test_different_trees_stay_apart(first, second):
    parts = SharedParts()
    trees = [parse_claim_expression(first), parse_claim_expression(second)]
    assert list(map(parts.of, trees)) == trees
