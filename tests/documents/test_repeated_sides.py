"""A document's verdicts are remembered, and one must not stand in for that on another relation."""

import pytest

import fitproof

SIGNS = {r"\ge": "proved", ">": "refuted"}


@pytest.mark.parametrize("signs", [list(SIGNS), list(reversed(SIGNS))])
def test_the_same_sides_under_another_sign_get_their_own_verdict(signs, tmp_path):
    path = tmp_path / "notes.md"
    path.write_text("\n\n".join(rf"$$\sum_i (y_i - \bar y)^2 {sign} 0$$" for sign in signs), "utf-8")
    report = fitproof.check(path, "line")
    assert [finding.status for finding in report.findings] == [SIGNS[sign] for sign in signs]
