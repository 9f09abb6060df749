"""Building and validating the table of ``date, word`` to forecast."""

import datetime
from collections.abc import Sequence
from contextlib import nullcontext

import pandas as pd

from crowdlens.core.errors import InputError, prefix_errors
from crowdlens.core.io.findings import format_list
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.result import Alert
from crowdlens.wordle.data.word_tables import read_schedule
from crowdlens.wordle.dates import parse_date
from crowdlens.wordle.lexicon import is_word, validate_word

MAX_SCHEDULE_WORDS = 2000


def build_schedule(
    words: str | Sequence[str],
    date: str | datetime.date | None,
    schedule: Source | None,
    reading: ReadOptions,
) -> pd.DataFrame:
    """Return ``date, word`` from ``words`` and ``date``, or from the ``schedule`` file.

    A date that was not given is NaT.
    """
    words = [words] if isinstance(words, str) else list(words)
    if schedule is None:
        if not words:
            raise InputError("Pass at least one word, or --schedule.")
        day = pd.NaT if date is None else parse_date("--date", date)
        dated_words = pd.DataFrame(
            {"date": pd.Series([day] * len(words), dtype="M8[us]"), "word": words}
        )
    elif words or date is not None:
        raise InputError(
            "--schedule supplies the words and dates, so it cannot be combined with other words or "
            "--date."
        )
    else:
        dated_words = read_schedule(schedule, reading=reading)
    if len(dated_words) > MAX_SCHEDULE_WORDS:
        raise InputError(
            f"{len(dated_words):,} words are more than the limit of {MAX_SCHEDULE_WORDS:,}. "
            "To score a long list, use `wordle rank`."
        )
    return dated_words


def validate_schedule(
    dated_words: pd.DataFrame,
    language: str,
    length: int,
    period: tuple[pd.Timestamp, pd.Timestamp],
) -> tuple[pd.DataFrame, list[str]]:
    """Return ``dated_words`` with normalized words and default dates filled in, and notes.

    Raise ``InputError`` if a word is not playable in ``language`` with ``length`` letters.
    ``period`` is the first and last day fitted.
    """
    words = []
    locations = dated_words.get("place", [""] * len(dated_words))
    for word, location in zip(dated_words["word"], locations, strict=True):
        with prefix_errors(location) if location else nullcontext():
            words.append(validate_word(word, language, length))
    notes = describe_unknown_words(words, language)
    if in_sample_count := dated_words["date"].between(*period).sum():
        notes.append(
            f"In-sample: {in_sample_count} of {len(dated_words)} dates "
            "lie in the period that was fitted."
        )
    date = get_default_date(period)
    if dated_words["date"].isna().any():
        is_next_day = date == period[1] + pd.Timedelta(days=1)
        date_description = "the day after the last one fitted" if is_next_day else "today"
        notes.append(f"The date is {date:%Y-%m-%d}, {date_description}.")
    return pd.DataFrame({"date": dated_words["date"].fillna(date), "word": words}), notes


def get_default_date(period: tuple[pd.Timestamp, pd.Timestamp]) -> pd.Timestamp:
    """Return today, or the day after the fitted ``period`` if that is later."""
    return max(pd.Timestamp(datetime.date.today()), period[1] + pd.Timedelta(days=1))


def describe_unknown_words(words: Sequence[str], language: str) -> list[str]:
    """Return an alert that lists the ``words`` unknown in ``language``, or an empty list."""
    unknown = [word for word in dict.fromkeys(words) if not is_word(word, language)]
    note = Alert(f"Never seen in print, so taken to be very rare: {format_list(unknown)}.")
    return [note] if unknown else []
