"""The committed solvers are what the generator writes today. To renew them, run this with FITPROOF_REGENERATE=1."""

import os
from pathlib import Path

import fitproof
from fitproof.generation import package_files
from fitproof.model import CATALOGUE

FOLDER = Path(__file__).parents[2] / "src" / "fitproof" / "solvers"


def test_committed_solvers_are_fresh():
    files = package_files({name: fitproof.derive(name) for name in CATALOGUE}, standalone=False)
    if os.environ.get("FITPROOF_REGENERATE"):
        for path in FOLDER.glob("*.py"):
            path.unlink()
        for name, text in files.items():
            (FOLDER / name).write_text(text, "utf-8")
    remedy = "Run: FITPROOF_REGENERATE=1 pytest tests/generation/test_fresh.py"
    assert sorted(path.name for path in FOLDER.glob("*.py")) == sorted(files), remedy
    for name, text in files.items():
        assert (FOLDER / name).read_text("utf-8") == text, remedy
