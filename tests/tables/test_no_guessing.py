"""A table is read as it was meant, or refused with advice that works, wherever its blocks are cut."""

import re
import shlex
from fractions import Fraction

import pytest

from fitproof.cli.flags import as_flag
from fitproof.settings import spelt_by
from fitproof.tables import Chunk, TableError, TableOptions, open_table, sources


@pytest.fixture(params=[16, sources.BLOCK], ids=["small blocks", "one block"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "BLOCK", request.param)

    def read(text, variables="xy", **options):
        path = tmp_path / "t.txt"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        with spelt_by(as_flag), open_table(path, list(variables), TableOptions(**options)) as table:
            whole = Chunk.join(list(table))
        read.table, read.groups = table, whole.groups.tolist()
        return [[float(value) for value in column.fractions()] for column in whole.columns.values()]

    return read


def options_of(flags):
    """Turn the flags of a message into keywords."""
    options = {}
    for flag, value in re.findall(r"--([a-z-]+)(?: (?!--)(\S+))?", flags):
        value = shlex.split(value)[0] if value else True
        if flag == "column":
            options.setdefault("columns", {}).update([value.split("=")])
        elif flag == "missing":
            options.setdefault("missing", []).append(value)
        else:
            options[flag.replace("-", "_")] = value
    return options


X, Y = [1, 2, 3, 6], [3, 5, 8, 15]
PLAIN = "x,y\n1,3\n2,5\n3,8\n6,15\n"
NAMED = "who,x,y\nAnn,1,3\nBob,2,5\nCy,3,8\nDee,6,15\n"
NUMBERED = "id,x,y\n1,1,3\n2,2,5\n3,3,8\n4,6,15\n"
SURVEY = "rating,x,y\nGood,1,3\nPoor,2,5\nGood,3,8\nPoor,6,15\n"
BARE = "1 3\n2 5\n3 8\n6 15\n"
BY_NUMBER = "--column x=1 --column y=2"

SAME = {
    "a mean": (NUMBERED + "Mean,3,7.75\n", ""),
    "all": (NUMBERED + "All,3,7.75\n", ""),
    "a long foot": (NAMED + "n,4,4\nMedian,2.5,6.5\nMean,3,7.75\nSD,2.16,5.25\nCV (%),72.0,67.8\nSum,12,31\n", ""),
    "nested subtotals": (NAMED.replace("Cy", "Subtotal,3,8\nCy") + "Subtotal,9,23\nTotal,12,31\n", ""),
    "a foot above many empty rows": (NAMED + "Mean,3,7.75\n" + ",,\n" * 300, ""),
    "standards": ("id,x,y\nStandard 1,1,3\nMedia control,2,5\nStandard 2,3,8\nTotal protein,6,15\n", ""),
    "a state": (NAMED.replace("Dee", "SD"), ""),
    "a sentence above no header": ("# readings of the tank, by hand\n" + BARE, BY_NUMBER),
    "a title above no header": ("Readings of the tank\n" + BARE, BY_NUMBER),
    "a header in a comment": ("# the tank\n# x (m) y (kg)\n# checked\n" + BARE, ""),
    "write.table": ('"x" "y"\n"1" 1 3\n"2" 2 5\n"3" 3 8\n"4" 6 15\n', ""),
    "write.table with tabs": ('"x"\t"y"\n"a"\t1\t3\n"b"\t2\t5\n"c"\t3\t8\n"d"\t6\t15\n', ""),
    "a printed frame": ("   x   y\n0  1   3\n1  2   5\n2  3   8\n3  6  15\n", ""),
    "stacked headers": ("saved: today\n\n,A,A\nrun,depth,depth\n,,quality\n1,3,8\n2,5,8\n3,8,8\n6,15,8\n", BY_NUMBER),
    "a given header": ("x,y\n9,9\n" + PLAIN, "--header 3"),
    "a second table": ("y,x\n9,9\n7,7\n\n" + PLAIN + "\ny,x\n0,0\n", "--rows 6:9"),
    "rows that take in the header": (PLAIN + "9,9\n", "--rows 1:5"),
    "rows far below the header": ("x,y\n" + "9,9\n" * 1500 + PLAIN[4:], "--rows 1502:"),
    "a header far down": ("text\n" * 1500 + PLAIN, "--header 1501"),
    "rows past the end": (NAMED + "Total,12,31\n", "--rows 2:99"),
    "marks in any spelling": (PLAIN + "7,-999.0\n8,-9.99e2\n9,n.d.\n", "--missing -999 --missing n.d. --skip-missing"),
    "a spare comma in each row": ("x,y,note\n1,3,,\n2,5,,\n3,8,,\n6,15,,\n", ""),
}


@pytest.mark.parametrize(("text", "flags"), SAME.values(), ids=SAME)
def test_read_as_meant(read, text, flags):
    assert read(text, **options_of(flags)) == [X, Y]


@pytest.mark.parametrize(
    "text",
    [
        SURVEY + "Average,3,40\n",
        SURVEY + "Average,3,7.75\nGood,9,9\n",
        SURVEY.replace("Good", "Average") + "Average,3,7.75\n",
        "who,rating,x,y\nP1,Good,1,3\nP2,Poor,2,5\nP3,Fair,3,8\nP4,Top,6,15\nP5,Average,3,40\n",
        NAMED + "Max,2,2\n",
        PLAIN + "12,31\n",
        "x,y\n1,499\n2,799\n3,999\n",
        "x,y\n1,-700\n2,-999\n3,400\n",
        "x,y\n1,99.5\n2,99.6\n3,99.99\n",
        "x,y\n1,98.125\n2,100\n3,102.375\n",
        "id,x,y\n#1,1,3\n#2,2,5\n",
        "id,x,y\na,1,3\n#N/A,2,5\nb,3,9\n",
        NAMED + "Total protein,2,2\nTotal fat,4,1\n",
        "x,y\n2001.5,1\n2002.1,2\n",
    ],
)
def test_every_row_is_data(read, text):
    assert len(read(text)[0]) == text.count("\n") - 1


# The table, the line that is named, and for each piece of advice in the message, the y that it gives.
ADVISED = {
    "a foot with a wrong row": (NAMED + "Mean,3,7.75\nSD,9,9\n", 6, {"--rows 2:5": Y, "--rows 2:7": [*Y, 7.75, 9]}),
    "a foot with an unknown row": (NAMED + "Mean,3,7.75\nSkew,1,1\n", 6, {"--rows 2:5": Y}),
    "a row below the total": (NAMED + "Total,12,31\nShare,1,1\n", 7, {"--rows 2:5": Y}),
    "a total of one column": (NAMED + "Total,6,31\n", 6, {"--rows 2:5": Y, "--rows 2:6": [*Y, 31]}),
    "an unknown word for a total": (NAMED + "Toplam,12,31\n", 6, {"--rows 2:5": Y}),
    "an unknown word for a mean": (NAMED + "Keskiarvo,3,7.75\n", 6, {"--rows 2:5": Y}),
    "an answer that is the mean": (SURVEY + "Average,3,8\n", 6, {"--rows 2:5": Y, "--rows 2:6": [*Y, 8]}),
    "means of sections": ("g,x,y\na,1,3\na,3,5\nMean,2,4\nb,5,7\nb,7,9\nMean,6,8\n", 4, {"--rows 2:3": [3, 5]}),
    "a total on top": (NAMED.replace("Ann", "All,12,31\nAnn"), 2, {"--rows 3:": Y, "--rows 2:6": [31, *Y]}),
    "a total on top, by any name": (NAMED.replace("Ann", "World,12,31\nAnn"), 2, {"--rows 3:": Y}),
    "a name after Total": (NAMED.replace("Cy", "Total East,3,8\nCy"), 4, {"--rows 2:6": [3, 5, 8, 8, 15]}),
    "a group called Total": ("g,x,y\nm,0,3\nTotal,0,3\nm,1,5\nTotal,1,9\n", 3, {"--rows 2:5": [3, 3, 5, 9]}),
    "a fit below": (NAMED + "\nSlope,2,0.1\nIntercept,1,0.2\n", 7, {"--rows 2:5": Y}),
    "a row commented out": (NAMED.replace("Bob", "#Bob"), 3, {"--rows 2:5": Y}),
    "a first sample that was lost": ("id,x,y\nS1,lost,lost\nS2,1,3\nS3,2,5\n", 2, {"--rows 3:": [3, 5]}),
    "an overload": (PLAIN + "7,9.9E+37\n", 6, {"--missing 9.9E+37 and --skip-missing": Y}),
    "text at the end": (PLAIN + "abc,def\n", 6, {"--rows 2:5": Y}),
    "a first reading that failed": (
        PLAIN.replace("y\n", "y\nND,ND\n"),
        2,
        {"--missing ND and --skip-missing": Y, "--rows 3:": Y},
    ),
    "stars": (PLAIN + "7,***\n", 6, {'--missing "***" and --skip-missing': Y}),
    "a mark": (PLAIN + "7,-9999\n", 6, {"--missing -9999 and --skip-missing": Y, "--missing none": [*Y, -9999]}),
    "a high mark": (PLAIN + "7,999.9\n", 6, {"--missing 999.9 and --skip-missing": Y}),
    "an early mark": ("x,y\n0,-99.99\n" + "1,3\n" * 700, 2, {"--missing -99.99 and --skip-missing": [3] * 700}),
    "too few names": ("#   x y z\n7 1 3 0\n7 2 5 0\n", 1, {BY_NUMBER: [1, 2]}),
    "a short header": ("x,y\n1,3,9\n2,5,9\n", 2, {"--header none and --rows 2:": [3, 5]}),
    "a short row": ("x;y;z\n1;3;0\n2;5;0\n3;0\n", 4, {"--skip-missing": [3, 5]}),
    "a thousands comma": ("x,y,note\n1,1,730,\n2,2,600,\n", 2, {"--header none and --rows 2:": [1, 2]}),
    "a thousands comma and spare ones": ("x,y,note\n1,980,,\n2,1,730,\n", 3, {"--header none and --rows 2:": [980, 1]}),
    "one thousands comma": ("x,y,note\n1,980,\n2,1,730,\n", 3, {"--rows 2:2": [980]}),
    "a thousands point": ('x,y\n1,"870"\n2,"1.200"\n', 3, {"--decimal comma": [870, 1200]}),
    "month and year": (
        "x,y\n1,11.2023\n2,1.2024\n",
        2,
        {"--decimal point": [11.2023, 1.2024], "--time-unit days": [19662, 19723]},
    ),
    "year and month": (
        "x,y\n1,2023.12\n2,2024.01\n",
        2,
        {"--decimal point": [2023.12, 2024.01], "--time-unit days": [19692, 19723]},
    ),
    "compact dates": (
        "x,y\n1,19700131\n2,19700201\n",
        2,
        {"--date-order none": [19700131, 19700201], "--time-unit days": [30, 31]},
    ),
    "compact months": ("x,y\n1,197012\n2,197101\n", 2, {"--time-unit days": [334, 365]}),
}


@pytest.mark.parametrize(("text", "line", "ways"), ADVISED.values(), ids=ADVISED)
def test_a_refusal_names_the_line_and_a_way_through(read, text, line, ways):
    with pytest.raises(TableError, match=rf"line {line}\b") as refusal:
        read(text)
    for flags, y in ways.items():
        assert flags in str(refusal.value)
        assert read(text, **options_of(f"{flags} {BY_NUMBER}" if "--header none" in flags else flags))[1] == y


def test_named_lines_are_data_though_one_looks_like_a_subtotal(read):
    text = "firm,x,y\nShell,1,3\nBP,2,5\nTotal,3,8\n" + "Eni,6,15\n" * 300
    assert read(text, rows="2:304")[1][:4] == Y
    assert read(text, rows="2:999")[1][:3] == [3, 5, 15]


def test_a_first_row_that_may_be_the_total_by_chance_is_data(read):
    assert read(PLAIN.replace("1,3", "12,31\n1,3"))[1] == [31, *Y]
    assert "kept 1 row (line 2) as data" in read.table.notes()[0]
    assert read("who,x,y\nAnn,6,12\nBob,1,2\nCy,2,4\nDee,3,6\n")[1] == [12, 2, 4, 6]
    assert not read.table.notes()


def test_a_serial_dilution_does_not_start_with_its_total(read):
    rows = ["10,1.98", "5,1.00", "2.5,0.50", "1.25,0.25", "0.625,0.13", "0.313,0.06", "0.156,0.03"]
    text = "standard,x,y\n" + "".join(f"S{number},{row}\n" for number, row in enumerate(rows))
    assert len(read(text)[1]) == len(rows)
    assert not read.table.notes()


def test_advice_warns_of_the_subtotals_that_it_would_keep(read):
    with pytest.raises(TableError, match="--rows 2:6.*as on line 4, would count as data"):
        read(NAMED.replace("Cy", "Ost Ergebnis,3,8\nCy") + "abc,def,ghi\n")


def test_a_spreadsheets_short_date(read):
    assert read("x,y\n05-Jan-70,1\n6-Feb-70,2\n", time_unit="days")[0] == [4, 36]


def test_naming_one_mark_does_not_vouch_for_another(read):
    with pytest.raises(TableError, match="line 7.*--missing -99.99 --missing -9999"):
        read(PLAIN + "7,-99.99\n8,-9999\n", missing=-99.99, skip_missing=True)


def test_prose_with_a_word_for_each_column_is_no_header(read):
    read("# Monthly means\n# of the gauge at the weir\n" + BARE, columns={"x": "1", "y": "2"})
    assert read.table.labels == {"x": "column 1", "y": "column 2"}


def test_a_first_row_of_years_may_be_a_header(read):
    text, columns = "land,2023,2024\nA,1,3\nB,2,5\n", {"x": "2", "y": "3"}
    with pytest.raises(TableError, match="--header 1 or --header none"):
        read(text, columns=columns)
    assert read(text, columns=columns, header=1)[0] == [1, 2]
    assert read(text, columns=columns, header="none")[0] == [2023, 1, 2]


@pytest.mark.parametrize("text", [PLAIN, BARE, "x,y\n1,2\n2,3\n4,7\n5,9\n"])
def test_a_column_number_that_is_too_high_finds_no_header_in_the_data(read, text):
    with pytest.raises(TableError, match="no column 3"):
        read(text, columns={"x": "2", "y": "3"})


def test_a_number_names_a_column_only_in_a_header(read):
    years = {"x": "2023", "y": "2024"}
    assert read("Output\nland,2023,2024\nA,1,3\nB,2,5\n", columns=years) == [[1, 2], [3, 5]]
    with pytest.raises(TableError, match="no column 2023"):
        read("from,to\n2023,2024\n2024,2025\n2025,2026\n", columns=years)
    assert read("nm,10,20\n400,1,3\n", columns={"x": "nm", "y": "20"}) == [[400], [3]]
    assert read("nm,10,20\n400,1,3\n", columns={"x": "10", "y": "20"}, header=1) == [[1], [3]]


def test_a_capital_is_no_closer_than_a_unit(read):
    with pytest.raises(TableError, match="columns 1 and 2 both fit"):
        read("V,v (m/s)\n1,2\n", "v")
    assert read("V (l),v (m/s)\n1,2\n", "vV") == [[2], [1]]


def test_names_within_the_headers_of_a_pipe_table_are_not_columns(read):
    with pytest.raises(TableError, match="Its columns are: load x, rate y"):
        read("| load x | rate y |\n| 1 | 3 |\n| 2 | 5 |\n")


def test_any_cell_settles_the_order_of_a_date(read):
    text = "x,y\n" + "01/02/70 12:00 AM,1\n" * 700
    assert read(text + "01/13/70 06:00 PM,1\n", time_unit="days")[0][-2:] == [1, 12.75]
    assert read(text + "13/01/70,1\n", time_unit="days")[0][-2:] == [31, 12]
    with pytest.raises(TableError, match="line 2.*--date-order dmy or --date-order mdy"):
        read(text, time_unit="days")
    assert read(text, time_unit="days", date_order="dmy")[0][0] == 31
    with pytest.raises(TableError, match="line 703"):
        read(text + "13/01/70,1\n01/13/70,1\n", time_unit="days")
    assert read("x,y\n1/1/1970,1\n1/1/1971,1\n", time_unit="days")[0] == [0, 365]


def test_dates_that_may_mean_others(read):
    for text in ("x,y\n24/01/05,1\n24/01/06,1\n", "x,y\n2010-11,1\n2011-12,1\n"):
        with pytest.raises(TableError, match="line 2.*--date-order ymd"):
            read(text, time_unit="days")
        assert read(text, time_unit="days", date_order="ymd")[0] in ([19727, 19728], [14914, 15309])


def test_serial_numbers_are_not_passed_off_as_dates(read):
    text = "x,y\n45296,1\n45310.5,2\n"
    with pytest.raises(TableError, match="line 2, column x: 45296 .* leave out --time-unit"):
        read(text, time_unit="years")
    assert read(text)[0] == [45296, 45310.5]


def test_a_sum_beyond_floats_confirms_no_total(read):
    with pytest.raises(TableError, match="is not the total"):
        read("id,x\na,1e300\nb,1" + "0" * 200 + "e200\nTotal,5\n", "x")


def test_a_typed_date_is_read_like_its_column(read):
    read("x,y\n19700131,1\n", time_unit="weeks")
    assert read.table.values.typed("x", "19700102") == Fraction(1, 7)


def test_any_cell_settles_the_decimal_mark(read):
    text = "x\ty\n" + "1\t1.730\n" * 700
    assert read(text + "1\t0,5\n")[1][0] == 1730
    assert read(text + "1\t0.5\n")[1][0] == 1.73


def test_groups_of_two_columns(read):
    text = "g,h,x,y\nb,u,1,1\na,u,1,1\nb,v,1,1\nb,,1,1\nb,u,1,1\n?!,u,1,1\n"
    read(text, by=["g", "h"], missing="?!", skip_missing=True)
    assert read.table.by_headers == ("g", "h")
    assert read.table.groups == {("b", "u"): 0, ("a", "u"): 1, ("b", "v"): 2}
    assert read.groups == [0, 1, 2, 0]
    with pytest.raises(TableError, match="line 5, column h: the value is missing"):
        read(text, by=["g", "h"])


def test_labels_in_windows_japanese(read):
    read("地点名,x,y\n髙橋,1,2\n山﨑②,2,4\n".encode("cp932"), by="地点名")
    assert list(read.table.groups) == [("髙橋",), ("山﨑②",)]


@pytest.mark.parametrize(
    "options",
    [{"header": 0}, {"header": 9}, {"rows": "5"}, {"rows": "4:2"}, {"rows": "9:"}, {"header": 4, "rows": (1, 3)}],
)
def test_lines_that_cannot_be(read, options):
    with pytest.raises(TableError, match="--header|--rows"):
        read(PLAIN, **options)
