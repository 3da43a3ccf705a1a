"""A sheet of a workbook as delimited text, one line for each row, so that one reader serves every format."""

import io
from collections.abc import Iterator
from typing import Any

from fitproof.tables.options import TableError, shown

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
SEPARATOR = "\x1f"
_FLATTEN = str.maketrans(f"\r\n{SEPARATOR}", "   ")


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
            if rows := sheet.to_python(skip_empty_area=False, preserve_errors=True):
                others = ", ".join(shown(other) for other in names if other != title and wanted is None)
                form = f"sheet {shown(title)}" + f"; --sheet also takes {others}" * bool(others)
                yield form, "\n".join(SEPARATOR.join(map(spell, row)) for row in rows)
    except calamine.CalamineError as error:
        raise TableError(f"{name} is not a workbook that can be read: {error}. Save it again as xlsx or CSV.") from None


def _find(name: str, sheets: list[str], wanted: str) -> str:
    for sheet in sheets:
        if sheet.strip().casefold() == wanted.strip().casefold():
            return sheet
    if wanted in map(str, range(1, len(sheets) + 1)):
        return sheets[int(wanted) - 1]
    raise TableError(f"{name} has no sheet {shown(wanted)}. Its sheets are: {', '.join(map(shown, sheets))}.")
