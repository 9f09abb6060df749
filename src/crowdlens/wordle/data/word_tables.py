"""Tables about words: schedules of a word for each date, and counts of first guesses."""

from collections import Counter

import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import Layout, Table, read_table
from crowdlens.wordle.data.results.layout import RESULTS_LAYOUT, read_puzzle_numbers
from crowdlens.wordle.lexicon import Lexicon

SCHEDULE_LAYOUT = Layout(
    "a schedule",
    {column: RESULTS_LAYOUT.columns[column] for column in ("date", "puzzle", "word")},
    required=("word",),
    headerless_columns=("date", "word"),
)
OPENERS_LAYOUT = Layout(
    "an opener table",
    {"word": "opener|guess|firstguess", "count": "n|players|share|percent", "mode": ""},
    required=("word", "count"),
)


def read_schedule(source: Source, *, reading: ReadOptions = ReadOptions()) -> pd.DataFrame:
    """Return ``date, word, place`` in file order, skipping dates with no word.

    ``place`` is the file name and row number, for error messages.
    """
    table = read_table(source, SCHEDULE_LAYOUT, reading=reading).adopt_date_column()
    table.require_columns("date")
    words = _get_nonempty_words(table)
    puzzles = read_puzzle_numbers(table) if "puzzle" in table else None
    dates = table.parse_dates("date", day_first=reading.day_first, counter=puzzles)[words.index]
    for row in dates.index[dates.isna()]:
        text = table.get_text("date")[row]
        raise table.create_error(row, f"{text!r} is not a date. Write it as 2024-01-31.", "date")
    locations = [f"{table.name}, row {row}" for row in words.index]
    return pd.DataFrame({"date": dates, "word": words, "place": locations}).reset_index(drop=True)


def read_openers(
    source: Source, lexicon: Lexicon, mode: str, reading: ReadOptions = ReadOptions()
) -> dict[str, float]:
    """Return how often each first guess is played, from ``word, count`` and perhaps ``mode``."""
    table = read_table(source, OPENERS_LAYOUT, reading=reading)
    words, counts = table.get_text("word"), table.parse_numbers("count")
    for row in counts.index[~(counts >= 0)]:
        raise table.create_error(row, "a count must be zero or more.", "count")
    is_selected = counts > 0
    if "mode" in table and mode != "all":
        is_selected &= table.get_text("mode").str.lower() == mode
    totals: Counter[str] = Counter()
    for row in counts.index[is_selected]:
        try:
            totals[lexicon.validate_words([words[row]])[0]] += counts[row]
        except InputError as error:
            raise table.create_error(row, str(error), "word") from error
    if not totals:
        raise InputError(f"{table.name} has no openers for the mode {mode!r}.")
    return dict(totals)


def _get_nonempty_words(table: Table) -> pd.Series:
    words = table.get_text("word")
    words = words[(words != "") & ~words.str.startswith("#")]
    if words.empty:
        raise table.create_error(table.rows[0], "there are no words.", "word")
    return words
