"""The common interface of worksheets, DataFrames and delimited text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

type Rows = Iterable[tuple[int, Sequence[object]]]
"""Pairs of a row number, as an editor or spreadsheet shows it, and the row's cells."""


@dataclass(frozen=True)
class Sheet:
    """A workbook's sheet, a DataFrame, or text split at one separator."""

    read_rows: Callable[[], Rows]
    title: str = ""
    separator: str = ""
    note: str = ""
    content: str = ""
    """The whole content of a text file."""

    @property
    def ends_mid_line(self) -> bool:
        """Whether this is text whose last line has no line break."""
        return bool(self.content) and not self.content.endswith(("\n", "\r"))


def find_sheets(requested: str, sheets: Sequence[Sheet]) -> list[Sheet]:
    """Return at most one worksheet, whose title or else 1-based number is ``requested``."""
    titled = [sheet for sheet in sheets if sheet.title]
    return (
        [sheet for sheet in titled if sheet.title.casefold() == requested.casefold()]
        or [sheet for number, sheet in enumerate(titled, start=1) if str(number) == requested]
    )[:1]
