"""Tables as people save them, read into exact columns.

`sources` gives blocks of text, `grid` finds their cells, `layout` the header, and `cells` the values. `rows` and
`summaries` tell data from all else, and `reader` joins these.
"""

from fitproof.tables.options import TableError, TableOptions
from fitproof.tables.reader import Chunk, Table, open_table, read_columns, whole_table
from fitproof.tables.sources import example_constants

__all__ = [
    "Chunk",
    "Table",
    "TableError",
    "TableOptions",
    "example_constants",
    "open_table",
    "read_columns",
    "whole_table",
]
