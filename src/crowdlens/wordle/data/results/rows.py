"""Conversion of a file's cells to typed rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.io.findings import format_list
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import Table, read_table
from crowdlens.wordle.data.results.inference import infer_columns
from crowdlens.wordle.data.results.layout import (
    COUNTS,
    RESULTS_LAYOUT,
    SHARES,
    ResultsLog,
    read_puzzle_numbers,
)
from crowdlens.wordle.lexicon.alphabets import normalize_word

FIRST_PUZZLE_DATE = pd.Timestamp("2021-06-19")
"""The date of Wordle 0."""

_MISSING_WORD_MARKERS = ("", "n/a", "#n/a", "na", "-", "?")


def find_table(source: Source, reading: ReadOptions, log: ResultsLog) -> Table:
    """Read a table that has ``date`` or ``puzzle``, and ``reported`` or all seven shares."""
    table = read_table(source, RESULTS_LAYOUT, reading=reading)
    table = infer_columns(table)
    is_total = table.find_total_rows()
    if "word" in table and is_total.any():  # TOTAL is an answer too, on a row that has a date.
        lacks_date = table.find_blanks("date") if "date" in table else False
        is_total &= (table.get_text("word") == "") | lacks_date
    table = table.drop_rows(is_total)
    if "puzzle" not in table:
        table.require_columns("date")
    if any(share in table for share in SHARES):
        table.require_columns(*SHARES)
    else:
        replace(table, kind="a table of results without try1 to try6 and fail").require_columns(
            "reported"
        )
    missing = [column for column in ("word", "reported", "hard_mode") if column not in table]
    unused = [table.headers[extra][:40] for extra in table.extras if table.headers[extra]]
    if not table.has_header:
        found = [f"{table.headers[c]} as {c}" for c in RESULTS_LAYOUT.columns if c in table]
        log.notes.append(f"{table.name} has no header. Read {format_list(found, 13)}.")
    if unused and not missing:
        log.notes.append(f"{table.name}: columns not read: {format_list(unused)}.")
    elif unused:
        log.notes.append(
            f"{table.name} has no column for {', '.join(missing)}. If one of the unused columns "
            f"({', '.join(unused[:10])}) is meant, name it with --columns."
        )
    return table


def read_rows(table: Table, language: str, reading: ReadOptions, log: ResultsLog) -> pd.DataFrame:
    """Return the rows of ``table`` with every column, and NaN for absent or invalid cells."""
    days = pd.DataFrame({"row": table.index}, table.index).rename_axis(None)
    days["puzzle"] = read_puzzle_numbers(table) if "puzzle" in table else np.nan
    for column in [*COUNTS, *SHARES]:
        is_count = column not in SHARES
        is_present = column in table
        days[column] = (
            table.parse_numbers(column, integer=is_count, strict=False) if is_present else np.nan
        )
    raw_words = table.get_text("word") if "word" in table else pd.Series("", table.index)
    words = raw_words.map(lambda word: normalize_word(word, language))
    days["word"] = words.mask(words.isin(_MISSING_WORD_MARKERS)).astype("str")
    is_normalized = days["word"].notna() & (words != raw_words.str.lower()) & (language == "en")
    log.add(days[is_normalized], "word", "English tiles have no accents.", raw_words, words)
    days["mode"] = table.get_text("mode").str.casefold() if "mode" in table else "all"
    if "date" in table:
        days["date"] = table.parse_dates(
            "date", day_first=reading.day_first, counter=days["puzzle"]
        )
    else:
        _repair_sequence(days, log)
        valid_puzzles = days["puzzle"].where(days["puzzle"].between(0, 20_000))
        days["date"] = FIRST_PUZZLE_DATE + pd.to_timedelta(valid_puzzles, unit="D")
        log.notes.append(f"{table.name} has no dates, so they follow from Wordle's puzzle numbers.")
    days["date"] = days["date"].astype("datetime64[us]")

    if table.is_truncated:
        _exclude_last_value(days, table, log)
    has_key = days["date"].notna() | days["puzzle"].notna()
    has_numbers = days[[*COUNTS, *SHARES]].notna().any(axis=1)
    raw_dates = table.get_text("date" if "date" in table else "puzzle")
    _check_dates(
        table, raw_dates[has_numbers & days["date"].isna() & (raw_dates != "")], has_key, days
    )
    log.add(days[~has_key], "date", "No date that can be read, so the row is left out.", raw_dates)
    for column in ["puzzle", *COUNTS, *SHARES]:
        if column in table:
            is_invalid = has_key & days[column].isna() & ~table.find_blanks(column)
            kind = "number" if column in SHARES else "whole number"
            log.add(days[is_invalid], column, f"Not a {kind}.", table.get_text(column))
    if not (has_key & has_numbers).any():
        raise InputError(f"{table.name} has no row with both a date and a result.")
    return days[has_key & (has_numbers | days["word"].notna())].copy()


def _repair_sequence(days: pd.DataFrame, log: ResultsLog) -> None:
    """Correct, in place, a puzzle number that repeats a neighbour's where one number is skipped."""
    puzzle = days["puzzle"]
    before, after = puzzle.shift(), puzzle.shift(-1)
    expected = (before + after) / 2
    is_typo = (
        (after - before).abs().eq(2) & (puzzle - expected).abs().eq(1) & ~expected.isin(puzzle)
    )
    values = days.drop(columns=["row", "puzzle"]).astype(object).fillna("")
    is_typo &= ~values.duplicated(keep=False)
    # Either row of a pair may be the typo, if a number is skipped on both sides of it.
    is_typo &= ~puzzle.isin(puzzle[is_typo][puzzle[is_typo].duplicated()])
    log.add(days[is_typo], "puzzle", "Off by one from its place in the sequence.", puzzle, expected)
    days["puzzle"] = puzzle.mask(is_typo, expected)


def _exclude_last_value(days: pd.DataFrame, table: Table, log: ResultsLog) -> None:
    """Exclude the last cell of a truncated file, as it may lack digits."""
    last_column = [column for column, cells in table.cells.items() if cells[-1] != ""][-1]
    if last_column in (*COUNTS, *SHARES):
        log.exclude_values(
            days, days["row"] == table.rows[-1], last_column, "The file is cut off here."
        )


def _check_dates(table: Table, unparsed: pd.Series, has_key: pd.Series, days: pd.DataFrame) -> None:
    """Raise ``InputError`` if no date parses, or over max(2, 10%) of rows cannot be dated."""
    undated = unparsed[~has_key[unparsed.index]] if days["date"].notna().any() else unparsed
    if len(undated) > max(2, len(days) / 10) or (len(undated) and days["date"].isna().all()):
        raise table.create_error(
            undated.index[0],
            f"{undated.iloc[0][:60]!r} is not a date that fits the rest of the column. Write dates "
            "as 2024-01-31, or pass --day-first or --month-first.",
            "date",
        )
