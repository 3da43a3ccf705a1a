"""The garbage collector takes none of a claim's time."""

import gc

import fitproof
from fitproof.claims import hints


def test_no_collection_runs_while_hints_are_sought(monkeypatch):
    advice = hints.advice
    collections = []

    def counted_advice(mistake):
        before = gc.get_stats()
        found = advice(mistake)
        collections.append(gc.get_stats() != before)
        return found

    monkeypatch.setattr(hints, "advice", counted_advice)
    assert "centred x" in fitproof.verify("line", "Var(b) = sigma**2/n").hint
    assert collections == [False]
    assert gc.isenabled()
