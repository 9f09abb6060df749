"""The reader of user tables: CSV, TSV, workbooks, standard input and DataFrames."""

from crowdlens.core.io.tables.cells import Cell, is_blank, normalize_text
from crowdlens.core.io.tables.headers import Layout
from crowdlens.core.io.tables.options import share_read_options
from crowdlens.core.io.tables.reader import read_table
from crowdlens.core.io.tables.table import Table

__all__ = [
    "Cell",
    "Layout",
    "Table",
    "is_blank",
    "normalize_text",
    "read_table",
    "share_read_options",
]
