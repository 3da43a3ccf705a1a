"""Tables that could be read, but not as they were meant."""

import openpyxl
import pytest

from fitproof.tables import TableError, TableOptions, read_columns


def read(path, text=None, **options):
    if text:
        path.write_text(text)
    columns = read_columns(path, ["x", "y"], TableOptions(**options), note=lambda _: None)
    return [list(map(float, column.fractions())) for column in columns.values()]


@pytest.mark.parametrize("rows", ["1,900\n2,1,730\n", "1,900,\n2,1,730,\n", "1,9\n2,7,5\n", "1,9\n-1,730,2.5\n"])
def test_a_comma_in_a_number_does_not_spill_into_a_spare_column(tmp_path, rows):
    with pytest.raises(TableError, match="line 3 .* may belong to a number"):
        read(tmp_path / "t.csv", "x,y,remark\n" + rows)


@pytest.mark.parametrize(
    "rows", ["1,9\n2,173,late\n", "1,9,\n2,173,500\n", '1,9\n2,"173",late\n', "1,9\n2.0,173.0,500\n"]
)
def test_a_spare_column_that_leaves_no_doubt_is_passed_over(tmp_path, rows):
    assert read(tmp_path / "t.csv", "x,y,remark\n" + rows) == [[1, 2], [9, 173]]


def test_months_are_not_taken_for_decimals(tmp_path):
    path, months = tmp_path / "t.csv", "x,y\n12.2023,1\n01.2024,2\n"
    with pytest.raises(TableError, match="line 3, column x: 01.2024 can be a month"):
        read(path, months)
    assert read(path, decimal=".")[0] == [12.2023, 1.2024]
    assert read(path, "x,y\n1.2023,1\n1.2024,2\n")[0] == [1.2023, 1.2024]
    assert read(path, "x,y\n01.2024,1\n02.5000,2\n")[0] == [1.2024, 2.5]


@pytest.mark.parametrize("line", [3, 5])
@pytest.mark.parametrize("skip", [False, True])
def test_a_row_of_uncalculated_formulas_is_not_a_blank_row(tmp_path, line, skip):
    book, rows = openpyxl.Workbook(), [["x", "y"], [1, 2], [2, 5], [3, 6]]
    rows.insert(line - 1, ["=A2+9", "=B2+9"])
    sheet = book.create_sheet("data & more")
    for row in rows:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(TableError, match=f"line {line}, column x: this formula has never been calculated"):
        read(tmp_path / "t.xlsx", skip_missing=skip)


def test_uncalculated_formulas_in_other_columns_do_no_harm(tmp_path):
    book = openpyxl.Workbook()
    for row in [["x", "y", "twice"], [1, 2, "=2*B2"], [2, 5, "=2*B3"]]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx") == [[1, 2], [2, 5]]
