"""Small shows, written as text with ``|`` between rows."""

from crowdlens.core.io.reading import ReadOptions
from crowdlens.votes.show import read_show
from tests.core.io.tables.samples import create_text_file


def create_file(rows, *, terminator="\n"):
    return create_text_file(rows.replace("|", "\n") + terminator)


def read_rows(rows, **columns):
    return read_show(create_file(rows), reading=ReadOptions(columns=columns))


def create_week(header, *cells):
    """Return one undecided week, in which contestants A, B, ... have ``cells`` under ``header``."""
    rows = (f"1,{name},{cell}," for name, cell in zip("ABCDEFGH", cells, strict=False))
    return "|".join([f"week,contestant,{header},outcome", *rows])
