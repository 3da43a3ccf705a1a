"""The project files of each release, with every key."""

import shutil
from pathlib import Path

import openpyxl
import pytest

from fitproof.cli import main


def test_a_stored_file_still_builds(stored, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(stored, "elsewhere")
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Second")
    for row in (["y"], [2], [3]):
        sheet.append(row)
    book.save("elsewhere/written-by-the-test.xlsx")

    status = main(["build", "elsewhere/0.1.toml"])
    printed = "".join(capsys.readouterr())
    assert status == 0, printed
    assert "(line 4) with a missing value" in printed
    index = Path("fitproof-out/site/index.html").read_text("utf-8")
    assert "Stored course" in index
    for name in ("staffing", "decimals", "制約", "dated", "workbook"):
        assert "values given in advance are right" in Path(f"fitproof-out/site/models/{name}.html").read_text("utf-8")
        assert Path(f"fitproof-out/solvers/{name}.py").exists()
    page = Path("fitproof-out/site/models/staffing.html").read_text("utf-8")
    for part in ("Output against headcount", "<mn>2052</mn>", "Theorem 1.", ">人数</text>"):
        assert part in page
    assert r'data-tex="a = \frac{\mathrm{cov}(x, y)}{\mathrm{var}(x)}"' in page.rpartition("Theorem 1.")[2]
    licence = Path("fitproof-out/site/assets/fitproof/STIXTwoMath-LICENSE.txt").read_text("utf-8")
    assert "The STIX Fonts Project Authors" in licence and "PERMISSION & CONDITIONS" in licence


@pytest.mark.parametrize("stored", ["0.2"], indirect=True)
def test_a_file_with_page_options_samples_and_reader_keys_still_builds(stored, tmp_path, capsys):
    status = main(["build", str(stored / "0.2.toml"), "-o", str(tmp_path)])
    assert status == 0, "".join(capsys.readouterr())  # so its claims are proved, and its published value is right
    pages = tmp_path / "site" / "models"
    assert "Theorem" in (pages / "omitted.html").read_text("utf-8")
    assert "の" in (pages / "dated.md").read_text("utf-8")
