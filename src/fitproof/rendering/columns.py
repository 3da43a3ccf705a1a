"""Plain text in aligned columns."""

from collections.abc import Sequence

from rich.cells import cell_len


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Pad cells to their column's width on a terminal, where 人 takes two places. A row's last cell may run on."""
    widths = [
        max((cell_len(row[j]) for row in rows if j < len(row) - 1), default=0) for j in range(max(map(len, rows)))
    ]
    lines = ("  ".join(cell + " " * (widths[j] - cell_len(cell)) for j, cell in enumerate(row)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)
