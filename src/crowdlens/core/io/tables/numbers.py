"""Parsing of numbers with either decimal mark and any common group separator."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from crowdlens.core.io.tables.cells import Cell

MAX_MAGNITUDE = 1e15
"""The exclusive bound on magnitudes, safely within the exact integers of a float (2**53)."""

_GROUP_SEPARATORS = {".": ",", ",": "."}
# babel.numbers.parse_decimal cannot replace these patterns. It needs the locale, and is five times
# slower. By default it reads 1,5 as 15; with ``strict`` it rejects 12,34,567, 1 234 and 1'234.
_NUMBER_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{2,3}})*[{group} ']\d{{3}}|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for mark, group in _GROUP_SEPARATORS.items()
}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,' \u2019]\d{3})+")
_SIGNS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}", "--'")


@lru_cache(maxsize=1 << 14)
def _parse_text(text: str, mark: str) -> float:
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).strip("%'=\" ")
    if len(text) > 40 or not _NUMBER_PATTERNS[mark].fullmatch(text):
        return math.nan
    return float(re.sub(f"[{_GROUP_SEPARATORS[mark]} ']", "", text).replace(mark, "."))


def parse_number(cell: Cell, mark: str, *, integer: bool = False) -> float:
    """Return the number in ``cell``, or NaN. With ``integer``, a fraction or percentage is NaN.

    ``mark`` is the decimal mark to assume if ``cell`` is valid with either.

    >>> parse_number("1.234", ","), parse_number("1.234", "."), parse_number("12,5 %", ".")
    (1234.0, 1.234, 12.5)
    """
    if integer and isinstance(cell, str) and "%" in cell:
        return math.nan
    value = _parse_text(cell, mark) if isinstance(cell, str) else cell
    if isinstance(cell, str) and math.isnan(value):
        value = _parse_text(cell, _GROUP_SEPARATORS[mark])
    if not abs(value) < MAX_MAGNITUDE or (integer and abs(value - round(value)) > 1e-6):
        return math.nan
    return float(round(value)) if integer else value


def is_ambiguous(cell: Cell) -> bool:
    """Whether the value depends on the decimal mark, as that of 1.234 does."""
    return isinstance(cell, str) and abs(_parse_text(cell, ".") - _parse_text(cell, ",")) > 0


def infer_decimal_mark(cells: Iterable[Cell], *, integer: bool = False) -> str | None:
    """Return the only decimal mark that is consistent with all ``cells``, or None."""

    def is_parsable(text: str, mark: str) -> bool:
        value = _parse_text(text, mark)
        return value.is_integer() if integer and is_ambiguous(text) else not math.isnan(value)

    texts = (cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))
    required_marks = {
        "." if is_parsable(t, ".") else ","
        for t in texts
        if is_parsable(t, ".") != is_parsable(t, ",")
    }
    return required_marks.pop() if len(required_marks) == 1 else None


def mixes_group_separators(cells: Iterable[Cell]) -> bool:
    """Whether a column of integers has both 1,234 and 1.235."""
    grouped = (cell for cell in cells if isinstance(cell, str) and _GROUPED.fullmatch(cell))
    return {cell[-4] for cell in grouped} >= {".", ","}


def remove_group_separators(text: str) -> str:
    """Remove the separators from an integer that is written in groups of three digits."""
    return re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text
