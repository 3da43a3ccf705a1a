"""A sheet of a workbook as delimited text, one line for each row, so that one reader serves every format."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from fitproof.tables.options import TableError, shown
from fitproof.tables.spelling import UNCALCULATED

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
SEPARATOR = "\x1f"
_FLATTEN = str.maketrans(f"\r\n{SEPARATOR}", "   ")
_DAMAGED = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ElementTree.ParseError, LookupError
# A formula that gave empty text has t="str"; any other without a value was never calculated.
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,7})"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def sheets(name: str, content: bytes, wanted: str | None, mark: str) -> Iterator[tuple[str, str]]:
    """Yield a description and the text of the sheet `wanted`, or else of each visible sheet that holds anything."""
    import python_calamine as calamine

    def spell(cell: Any) -> str:
        if isinstance(cell, float):  # repr is the shortest decimal that gives the stored double
            return repr(cell).removesuffix(".0").replace(".", mark)
        text = (cell.value if isinstance(cell, calamine.CellError) else str(cell)).translate(_FLATTEN)
        return '"' + text.replace('"', '""') + '"' if '"' in text else text

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        there = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [s.name for s in there]
        visible = [s.name for s in there if s.visible == calamine.SheetVisibleEnum.Visible]
        for title in visible if wanted is None else [_find(name, names, wanted)]:
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for row, column in _uncalculated(content, title):
                rows += [[] for _ in range(row + 1 - len(rows))]
                rows[row] += [""] * (column + 1 - len(rows[row]))
                rows[row][column] = UNCALCULATED
            if rows:
                others = ", ".join(shown(other) for other in names if other != title and wanted is None)
                form = f"sheet {shown(title)}" + f"; --sheet also takes {others}" * bool(others)
                yield form, "\n".join(SEPARATOR.join(map(spell, row)) for row in rows)
    except (calamine.CalamineError, *_DAMAGED) as error:
        raise TableError(f"{name} is not a workbook that can be read: {error}. Save it again as xlsx or CSV.") from None


def _uncalculated(content: bytes, title: str) -> Iterator[tuple[int, int]]:
    """Yield the row and column of each formula that an xlsx sheet stores with no value, which calamine leaves blank."""
    if not content.startswith(SIGNATURES[0]):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{n}")) for n in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        keys = {s.get("name"): v for s in book.iterfind(".//{*}sheet") for k, v in s.items() if k.endswith("}id")}
        target = {link.get("Id"): link.attrib["Target"] for link in links}[keys[title]]
        text = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    for letters, row in _UNCALCULATED.findall(text) if b"<f" in text else ():
        yield int(row) - 1, sum((letter - 64) * 26**k for k, letter in enumerate(letters[::-1])) - 1


def _find(name: str, sheets: list[str], wanted: str) -> str:
    for sheet in sheets:
        if sheet.strip().casefold() == wanted.strip().casefold():
            return sheet
    if wanted in map(str, range(1, len(sheets) + 1)):
        return sheets[int(wanted) - 1]
    raise TableError(f"{name} has no sheet {shown(wanted)}. Its sheets are: {', '.join(map(shown, sheets))}.")
