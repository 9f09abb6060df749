"""Normalization of single cells."""

import datetime
import numbers
import re
import unicodedata
from functools import lru_cache

import pandas as pd

from crowdlens.core.writing import FORMULA_PATTERN

type Cell = str | float
"""Text, or a number that the workbook or DataFrame stored as one. An empty cell is ``""``."""

_MISSING_MARKERS = {
    "",
    "-",
    "--",
    "\N{EN DASH}",
    "\N{EM DASH}",
    "?",
    ".",
    "n/a",
    "n.a.",
    "#n/a",
    "na",
}
_MISSING_MARKERS |= {"nan", "null", "none", "<na>", "nat"}
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_NOT_LETTER_OR_DIGIT = re.compile(r"[\x00-/:-`{-\xbf\u2000-\u206f]+")
_ACCENTS = dict.fromkeys(range(0x300, 0x370))


def normalize_cell(value: object) -> Cell:
    """Return ``value`` as a ``Cell``, with whitespace collapsed and formula escaping removed."""
    if isinstance(value, str):
        return _clean_text(value)
    if pd.isna(value) is True:
        return ""
    if isinstance(value, bool):  # A spreadsheet converts the word "false" to a boolean.
        return str(value).lower()
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    return normalize_cell(str(value))


@lru_cache(maxsize=1 << 12)
def _clean_text(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    text = " ".join(text.split())
    return text[1:].lstrip() if text.startswith("'") and FORMULA_PATTERN.match(text) else text


def is_blank(cell: Cell) -> bool:
    """Whether ``cell`` is a missing-value marker. Not for words or names, such as ``null``."""
    return isinstance(cell, str) and cell.lower() in _MISSING_MARKERS


@lru_cache(maxsize=1 << 14)
def normalize_text(text: str) -> str:
    """Return ``text`` without case, accents or punctuation.

    >>> normalize_text(" Número_de  TRIES (X)")
    'numero de tries x'
    """
    unaccented = unicodedata.normalize("NFKD", text).casefold().translate(_ACCENTS)
    return _NOT_LETTER_OR_DIGIT.sub(" ", unaccented).strip()
