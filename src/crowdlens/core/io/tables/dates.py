"""Parsing of date columns, with one field order for the whole column."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdlens.core.io.findings import format_value
from crowdlens.core.io.tables.cells import Cell

VALID_YEARS = range(1970, 2100)

_SERIAL_EPOCH = date(1899, 12, 30)
_SERIAL = re.compile(r"(\d{2})[, ]?(\d{3})(?:[.,]\d+)?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
# dateutil and pandas.to_datetime cannot replace this pattern. ``dayfirst`` is only a hint to them:
# they accept 01/13/2024 in either order, which hides the column's order, and read 2024-01-02 as
# 1 February. They also reject 2024年1月31日 and non-English weekdays.
_NUMERIC_DATE = re.compile(
    r"(?:[A-Za-z]{2,9}\.?,? )??(\d{1,4}) ?[-/.年년 ] ?(\d\d?) ?[-/.月월 ] ?(\d{4}|\d\d?)"
    r"[.日일]?(?:,?[ T]\d\d?[:.]\d\d.*| ?\(?[^\W\d]+\)?)?"
)


def parse_date_candidates(
    cells: Sequence[Cell], *, day_first: bool | None, counter: pd.Series | None
) -> list[NDArray[np.datetime64]]:
    """Return the distinct best-scoring parses of ``cells``. More than one means ambiguity."""
    texts = [unicodedata.normalize("NFKC", format_value(cell)).strip("'=\"") for cell in cells]
    orders = {None: ["mdy", "dmy"], True: ["dmy"], False: ["mdy"]}[day_first]
    if day_first is None and _is_year_first_plausible(set(texts)):
        orders.append("ymd")
    candidates = []
    for order in orders:
        days = {text: _parse_date(text, order) for text in set(texts)}
        candidates.append(np.array([days[text] for text in texts], dtype="datetime64[D]"))
    scores = [_score_candidate(days, counter) for days in candidates]
    best = [days for days, score in zip(candidates, scores, strict=True) if score == max(scores)]
    return list({days.tobytes(): days for days in best}.values())


def is_date_column(cells: Sequence[Cell]) -> bool:
    """Whether most of the first 20 ``cells`` are dates, not counting serial numbers."""
    texts = [cell for cell in cells[:20] if isinstance(cell, str) and not _SERIAL.fullmatch(cell)]
    return (
        sum(any(_parse_date(text, o) for o in ("mdy", "dmy")) for text in texts)
        > len(cells[:20]) / 2
    )


def _is_year_first_plausible(texts: Iterable[str]) -> bool:
    """Whether the first field has fewer distinct values than the last, as a year would."""
    matches = [match for match in map(_NUMERIC_DATE.fullmatch, texts) if match]
    return len({match[1] for match in matches}) < len({match[3] for match in matches})


def _score_candidate(days: NDArray[np.datetime64], counter: pd.Series | None) -> tuple[int, int]:
    """Return the number of ``days`` at the modal offset from ``counter``, and of valid dates."""
    is_valid = ~np.isnat(days)
    if counter is None:
        return 0, is_valid.sum()
    offsets = pd.Series(days[is_valid].astype(int) - counter.to_numpy()[is_valid])
    return max(offsets.value_counts(), default=0), is_valid.sum()


def _parse_date(text: str, order: str) -> date | None:
    try:
        if match := _SERIAL.fullmatch(text):
            day = _SERIAL_EPOCH + timedelta(int(match[1] + match[2]))
        elif match := _COMPACT.fullmatch(text) or _NUMERIC_DATE.fullmatch(text):
            day = _parse_numeric_date(match.groups(), order)
        else:
            day = _parse_textual_date(text)
    except ValueError, OverflowError:
        return None
    return day if day.year in VALID_YEARS else None


def _parse_numeric_date(parts: Sequence[str], order: str) -> date:
    year, month, day = (int(parts[("ymd" if len(parts[0]) > 2 else order).index(p)]) for p in "ymd")
    if order == "ymd" and len(parts[2]) == 4:
        raise ValueError("the year is last")
    return date(year + 2000 if year < 100 else year, month, day)


def _parse_textual_date(text: str) -> date:
    from dateutil.parser import parse

    if len(text) > 60 or not any(map(str.isalpha, text)):
        raise ValueError("no month is named")
    # dateutil fills missing fields from ``default``, so a complete date is independent of it.
    first, second = (parse(text, default=datetime(n, n, n), ignoretz=True).date() for n in (1, 3))
    if first != second:
        raise ValueError("the day, month or year is missing")
    return first
