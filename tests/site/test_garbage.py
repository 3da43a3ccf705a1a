"""A build turns the garbage collector off, and yet its memory must not grow by the garbage of every model."""

import gc
import weakref
from pathlib import Path

from fitproof.site import build


class Cycle:
    def __init__(self):
        self.itself = self


def test_garbage_is_freed_from_model_to_model(run, monkeypatch):
    derive = build.derive
    cycles = []
    alive = []

    def wasteful_derive(model):
        alive.append(sum(cycle() is not None for cycle in cycles))
        cycles.append(weakref.ref(Cycle()))
        return derive(model)

    monkeypatch.setattr(build, "derive", wasteful_derive)
    Path("course.toml").write_text('[models.p]\nequation = "y = a"\n[models.q]\nequation = "y = a*x"\n')
    status, _ = run("build", "course.toml", "-o", "out")
    assert status == 0
    assert alive == [0, 0]
    assert gc.isenabled()
