"""Inference of the columns of daily results whose headers are abbreviated or absent."""

import re

import numpy as np
import pandas as pd

from crowdlens.core.io.tables import Table, normalize_text
from crowdlens.wordle.data.results.layout import SHARES, read_puzzle_numbers

_STOP_WORDS = {
    "n",
    "no",
    "nr",
    "nb",
    "num",
    "number",
    "of",
    "in",
    "the",
    "daily",
    "per",
    "day",
    "all",
}
_QUANTITIES = ("count", "total", "results", "players", "users", "people", "games", "plays")
_VOCABULARY = {
    "hard_mode": ("hard", "hardmode", "hm"),
    "puzzle": ("puzzle", "contest", "wordle"),
    "word": ("word", "answer", "solution", "target"),
    "reported": (
        *("reported", "reports", "reporting", "responses", "submissions", "participants"),
        *("tweets", "audience", "scores", *_QUANTITIES),
    ),
}
_MIN_SERIAL_DATE = 25_000


def infer_columns(table: Table) -> Table:
    """Return ``table`` with the extra columns adopted whose header or content shows their role."""
    table = table.adopt_date_column()
    if not table.has_header:
        return _infer_from_content(table)
    for column in _VOCABULARY:
        matches = [extra for extra in table.extras if _abbreviates(table.headers[extra], column)]
        holds_values = {"puzzle": _holds_counter, "word": _holds_words}.get(column, _holds_counts)
        table = table.adopt_column(
            column, [extra for extra in matches if holds_values(table, extra)]
        )
    # A generic header such as "No." is ``puzzle`` if it is a day counter, and else ``reported``.
    generic = [
        e
        for e in table.extras
        if set(_split_header(table.headers[e])) <= _STOP_WORDS and table.headers[e]
    ]
    counters = [extra for extra in generic if _holds_counter(table, extra)]
    counts = [extra for extra in generic if extra not in counters and _holds_counts(table, extra)]
    table = table.adopt_column(
        "puzzle", [e for e in counters if read_puzzle_numbers(table, e).min() > 1]
    )
    return table.adopt_column("reported", counts)


def _split_header(header: str) -> list[str]:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header.replace("#", " number "))
    return normalize_text(words.replace("%", " percent ")).split()


def _abbreviates(header: str, column: str) -> bool:
    """Whether ``header`` names ``column``, in abbreviations such as "Num rptd" or "nrep"."""
    words = [word for word in _split_header(header) if word not in _STOP_WORDS]
    allowed = (*_VOCABULARY[column], "mode", *(_QUANTITIES if column == "hard_mode" else ()))
    return any(_is_short_for(word, _VOCABULARY[column]) for word in words) and all(
        _is_short_for(word, allowed, min_length=1) for word in words
    )


def _is_short_for(abbreviation: str, words: tuple[str, ...], min_length: int = 3) -> bool:
    """Whether ``abbreviation`` is a subsequence of one of ``words``, with the same initial."""
    if f"{abbreviation}s" in words:  # A singular, such as "player", does not denote a count.
        return False
    stems = {abbreviation, abbreviation.removeprefix("num"), abbreviation.removeprefix("n")}
    patterns = [".*".join(map(re.escape, stem)) for stem in stems if min_length <= len(stem) <= 12]
    return abbreviation in words or any(re.match(p, word) for p in patterns for word in words)


def _holds_words(table: Table, column: str) -> bool:
    return bool(table.get_text(column).str.isalpha().mean() > 0.5)


def _holds_counts(table: Table, column: str) -> bool:
    """Whether most cells are integers, and not the sum of the seven percentages."""
    values = table.parse_numbers(column, integer=True, strict=False)
    is_sum = "try1" in table and values.between(96, 104).mean() > 0.9
    return values.count() > (~table.find_blanks(column)).sum() / 2 and not is_sum


def _holds_counter(table: Table, column: str) -> bool:
    """Whether most values rise with the dates, or by one from row to row."""
    values = read_puzzle_numbers(table, column).dropna()
    if "date" in table and len(values) > 1:
        for day_first in (True, False):
            days = (table.parse_dates("date", day_first=day_first) - pd.Timestamp(0)).dt.days
            if max((days - values).value_counts(), default=0) > max(len(values) * 0.75, 1):
                return True
    is_ordered = max(values.diff().eq(1).mean(), values.diff().eq(-1).mean()) >= 0.5
    return len(values) > 1 and (is_ordered or values.sort_values().diff().eq(1).mean() > 0.9)


def _infer_from_content(table: Table) -> Table:
    """Identify the columns of a table with no header. Ambiguous ones remain extras."""
    nonempty = [extra for extra in table.extras if not table.find_blanks(extra).all()]
    table = table.adopt_column("word", [e for e in nonempty if _holds_words(table, e)])
    for extra in [extra for extra in table.extras if _holds_counter(table, extra)]:
        is_serial = read_puzzle_numbers(table, extra).min() > _MIN_SERIAL_DATE
        table = table.adopt_column("date" if is_serial else "puzzle", [extra])

    numbers = pd.DataFrame({e: _read_numbers(table, e) for e in table.extras if e in nonempty})
    numbers = numbers.loc[:, numbers.notna().mean() > 0.5]
    if numbers.shape[1] >= len(SHARES) and "try1" not in table:
        for share, extra in zip(SHARES, _find_shares(numbers), strict=True):
            table = table.adopt_column(share, [extra])
    counts = numbers[[extra for extra in numbers if extra in table.extras]].median()
    if len(counts) <= 2 and "reported" not in table:
        for column, extra in zip(("reported", "hard_mode"), counts.nlargest(2).index, strict=False):
            table = table.adopt_column(column, [extra])
    return table


def _read_numbers(table: Table, column: str) -> pd.Series:
    """Parse ``column`` as integers if all cells allow it, so that 1.005 among counts is 1005."""
    values = table.parse_numbers(column, integer=True, strict=False)
    is_integer = values.count() == (~table.find_blanks(column)).sum()
    return values if is_integer else table.parse_numbers(column, strict=False)


def _find_shares(numbers: pd.DataFrame) -> pd.Index:
    """Return the seven adjacent columns that most often sum to 100 or 1, or else the last seven."""
    starts = range(numbers.shape[1] - len(SHARES), -1, -1)
    windows = [numbers.iloc[:, start : start + len(SHARES)] for start in starts]
    sums = [window.sum(axis=1) for window in windows]
    agreement = [(total.between(96, 104) | total.between(0.96, 1.04)).mean() for total in sums]
    return windows[int(np.argmax(agreement)) if max(agreement) > 0.5 else 0].columns
