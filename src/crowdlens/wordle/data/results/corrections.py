"""Known errors, corrected only where both the puzzle and the wrong value match."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from crowdlens.core.errors import format_suggestion
from crowdlens.core.io.reading import ReadOptions, Source, Upload
from crowdlens.core.io.tables import Layout, Table, numbers, read_table
from crowdlens.wordle.data.results.layout import (
    COUNTS,
    RESULTS_LAYOUT,
    SHARES,
    ResultsLog,
    format_values,
)
from crowdlens.wordle.lexicon.alphabets import normalize_word

CORRECTIONS_LAYOUT = Layout(
    "a table of corrections",
    {
        "puzzle": RESULTS_LAYOUT.columns["puzzle"],
        "column": "",
        "found": "",
        "used": "",
        "reason": "",
    },
    required=("puzzle", "column", "found", "used"),
)
_CORRECTABLE_COLUMNS = ("word", *COUNTS, *SHARES, "shares")


@dataclass(frozen=True)
class Correction:
    """A replacement of ``found`` by ``used`` in a puzzle's ``column``. Empty means exclude."""

    puzzle: float
    column: str
    found: tuple[str | float, ...]
    used: tuple[str | float, ...]
    reason: str


def apply_corrections(
    days: pd.DataFrame, source: Source | None, language: str, log: ResultsLog, reading: ReadOptions
) -> pd.DataFrame:
    """Apply the corrections in ``source``, then the built-in ones.

    The added column ``is_verified`` marks corrected words, which skip the spelling checks.
    """
    user_corrections = (
        []
        if source is None
        else list(
            _parse_corrections(read_table(source, CORRECTIONS_LAYOUT, reading=reading), language)
        )
    )
    days = days.assign(is_verified=False)
    rows_by_puzzle = days.groupby("puzzle").groups
    corrected: set[tuple[int, str]] = set()
    for correction in [*user_corrections, *_load_builtin_corrections()]:
        rows = [
            row
            for row in rows_by_puzzle.get(correction.puzzle, ())
            if (row, correction.column) not in corrected
        ]
        applied = [row for row in rows if _apply_correction(correction, days, row, log)]
        corrected.update((row, correction.column) for row in applied)
        if not applied and any(correction is other for other in user_corrections):
            log.notes.append(
                f"A correction was not applied: puzzle {correction.puzzle:g} does not have "
                f"{format_values(correction.found)} as its {correction.column}."
            )
    return days


def correct_words(words: pd.Series, puzzles: pd.Series) -> pd.Series:
    """Return ``words`` with the known misspellings of their ``puzzles`` corrected."""
    normalized = words.map(lambda word: normalize_word(word, "en"))
    for correction in _load_builtin_corrections():
        if correction.column == "word" and correction.used:
            words = words.mask(
                (puzzles == correction.puzzle) & (normalized == correction.found[0]),
                correction.used[0],
            )
    return words


def _apply_correction(
    correction: Correction, days: pd.DataFrame, row: int, log: ResultsLog
) -> bool:
    """Apply ``correction`` to ``row`` in place if its ``found`` matches. Return whether it did."""
    columns = SHARES if correction.column == "shares" else [correction.column]
    values = [days.at[row, column] for column in columns]
    scale = 100 if columns[0] in SHARES and 0 < sum(days.at[row, s] for s in SHARES) < 2 else 1
    if correction.column == "word":
        matches = values[0] == correction.found[0]
    else:
        matches = np.allclose(
            np.multiply(values, scale), np.array(correction.found), rtol=0, atol=1e-6
        )
    if not matches:
        return False
    if not correction.used:
        log.exclude_values(days, days["row"] == row, correction.column, correction.reason)
    for column, found, used in zip(columns, correction.found, correction.used, strict=False):
        days.at[row, column] = used if isinstance(used, str) else used / scale
        if used != found:
            log.add(days.loc[[row]], column, correction.reason, found, used)
    days.at[row, "is_verified"] |= correction.column == "word"
    return True


@cache
def _load_builtin_corrections() -> tuple[Correction, ...]:
    file = Upload("corrections.csv", files(__package__).joinpath("corrections.csv").read_bytes())
    return tuple(
        _parse_corrections(
            read_table(file, CORRECTIONS_LAYOUT, reading=ReadOptions(encoding="utf-8")), "en"
        )
    )


def _parse_corrections(table: Table, language: str) -> Iterator[Correction]:
    puzzles, found, used = (
        table.parse_numbers("puzzle", integer=True),
        *map(table.get_text, ["found", "used"]),
    )
    reasons = table.get_text("reason") if "reason" in table else pd.Series("", table.index)

    def parse_values(row: int, column: str, text: str) -> tuple[str | float, ...]:
        if column == "word":
            return (normalize_word(text, language),)
        parts = text.split() if column == "shares" else [text]
        parsed = [numbers.parse_number(part, ".", integer=column in COUNTS) for part in parts]
        if np.isnan(parsed).any() or (column == "shares" and len(parsed) != len(SHARES)):
            expected = "seven numbers with spaces between" if column == "shares" else "a number"
            raise table.create_error(row, f"{text!r} is not {expected}.")
        return tuple(parsed)

    for row, header in table.get_text("column").items():
        column = RESULTS_LAYOUT.match_header(header) or header.casefold()
        if column not in _CORRECTABLE_COLUMNS:
            raise table.create_error(
                row,
                f"{header!r} cannot be corrected.{format_suggestion(header, _CORRECTABLE_COLUMNS)} "
                f"Choose from: {', '.join(_CORRECTABLE_COLUMNS)}.",
            )
        yield Correction(
            puzzles[row],
            column,
            parse_values(row, column, found[row]),
            parse_values(row, column, used[row]) if used[row] else (),
            reasons[row] or f"Corrected by {table.name}.",
        )
