"""Ranking words by difficulty, and flagging the risky days of a schedule."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError, check_level, check_range, get_choice
from crowdlens.core.io.findings import format_count
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import share_read_options
from crowdlens.core.progress import track_progress
from crowdlens.core.result import Result, TableFactories
from crowdlens.wordle.crowd.calibration import to_day_numbers
from crowdlens.wordle.crowd.fitted import DEFAULT_GAME_COUNT, FittedCrowd, spawn_simulation_seed
from crowdlens.wordle.data.results import Results
from crowdlens.wordle.data.word_lists import (
    WORDS_LAYOUT,
    WordSource,
    describe_dropped,
    read_word_list,
)
from crowdlens.wordle.data.word_lists.entries import tabulate_dropped
from crowdlens.wordle.data.word_lists.reader import IN_MEMORY_TYPES
from crowdlens.wordle.data.word_tables import SCHEDULE_LAYOUT
from crowdlens.wordle.difficulty import LEVEL_COLUMNS, LEVELS
from crowdlens.wordle.fitting import FitSource
from crowdlens.wordle.lexicon import MAX_LEXICON_SIZE
from crowdlens.wordle.outcomes.protocol import OUTCOMES, OutcomeForecast
from crowdlens.wordle.prediction.candidates import (
    find_inflected_words,
    read_exclusions,
    select_candidates,
)
from crowdlens.wordle.prediction.crowd_options import CrowdOptions
from crowdlens.wordle.prediction.schedules import (
    build_schedule,
    get_default_date,
    validate_schedule,
)
from crowdlens.wordle.prediction.words import DRAW_COUNT, describe_intervals, summarize_forecast
from crowdlens.wordle.schema import Mode

TOTAL_GAME_BUDGET = 3_000_000
"""The approximate total number of games for a long list, if ``games`` is not given."""

MIN_DEFAULT_GAME_COUNT, MAX_GAME_COUNT = 200, 100_000
BATCH_SIZE = 500

RISKY_FAIL_PERCENT = 10
"""A day is risky if the upper interval bound of its fail percentage is at least this."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Ranking(Result):
    """Scored words: the hardest first, or a schedule's in its own order.

    Attributes
    ----------
    words
        ``rank, word, difficulty``, then ``mean_guesses`` and ``fail`` with their intervals, and
        ``p_very_hard``. Rank 1 is the hardest of all that were scored. A schedule also has
        ``date``, ``risky`` and ``reason``.
    shares, levels
        The same words' seven percentages with intervals, and each level's probability.
    dropped
        ``source, row, entry, reason`` for each entry of the lists that was not used.
    """

    words: pd.DataFrame
    shares: pd.DataFrame
    levels: pd.DataFrame
    dropped: pd.DataFrame
    level: float

    def get_table_factories(self) -> TableFactories:
        return {
            "words": lambda: self.words,
            "shares": lambda: self.shares,
            "levels": lambda: self.levels,
            "dropped": lambda: self.dropped,
        }


def rank(
    candidates: WordSource | None = None,
    *,
    schedule: Source | None = None,
    exclude: WordSource | None = None,
    exclude_files: Sequence[Source] = (),
    base_forms: bool = False,
    difficulty: str | Sequence[str] = (),
    min_fail: float = 0,
    max_fail: float = 100,
    top: int | None = None,
    games: int | None = None,
    data: Source | Results | None = None,
    fit: FitSource | None = None,
    mode: Mode | None = None,
    language: str | None = None,
    lexicon: WordSource | None = None,
    corrections: Source | None = None,
    length: int | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Ranking:
    """Forecast many words, and sort them by difficulty.

    Parameters
    ----------
    candidates
        A list of words, or a file of them; by default, every listed word of the game.
    schedule
        A table of ``date, word`` to check for risky days, instead of ``candidates``.
    exclude
        Words already used: a list, or any table with a word column, such as results. They are
        excluded from ``candidates``, and flagged in a ``schedule``.
    exclude_files
        Any number of further such tables.
    base_forms
        Exclude English plurals and past tenses in -ed, as the original game does. In a
        schedule they are flagged.
    difficulty, min_fail, max_fail, top
        Keep only these levels, this range of the percentage who fail, and this many rows.
    games
        The number of games simulated per word; by default 4,000, and fewer for a long list.
    data, fit, mode, language, lexicon, corrections
        Select the crowd, as in ``predict``.
    length
        The number of letters, from 4 to 8; by default, the most common length of the words.

    Examples
    --------
    >>> rank(["train", "mummy", "cloud"]).words["word"].tolist()
    ['mummy', 'cloud', 'train']
    """
    check_level(level)
    requested_levels = _parse_level_names(difficulty)
    check_range("--max-fail", max_fail, 0, 100)
    check_range("--min-fail", min_fail, 0, max_fail)
    check_range("--top", 1 if top is None else top, 1, MAX_LEXICON_SIZE)
    check_range("--games", DEFAULT_GAME_COUNT if games is None else games, 10, MAX_GAME_COUNT)
    crowd_options = CrowdOptions(
        data=data, fit=fit, mode=mode, language=language, lexicon=lexicon, corrections=corrections,
        length=length,
    )  # fmt: skip
    exclusions = [source for source in (exclude, *exclude_files) if source is not None]
    files = [
        (source, WORDS_LAYOUT)
        for source in (candidates, *exclusions)
        if not isinstance(source, IN_MEMORY_TYPES)
    ]
    reading = share_read_options(
        reading, *files, (schedule, SCHEDULE_LAYOUT), *crowd_options.input_files
    )
    word_list = None if candidates is None else read_word_list(candidates, reading=reading)
    if schedule is None:
        dated_words = None
        length_sample = word_list.length_sample if word_list else []
    else:
        dated_words = build_schedule(word_list.words if word_list else (), None, schedule, reading)
        length_sample = dated_words["word"].tolist()
    crowd, notes = crowd_options.resolve_crowd(length_sample, seed=seed, jobs=jobs, reading=reading)
    game_lexicon = crowd.game.lexicon
    if base_forms and game_lexicon.language != "en":
        raise InputError(
            f"--base-forms supports English inflections only, not those of {game_lexicon.game}."
        )
    used, dropped, input_warnings = read_exclusions(exclusions, game_lexicon, reading)
    if dated_words is None:
        words, rejected, word_notes = select_candidates(
            word_list, game_lexicon, used, base_forms=base_forms
        )
        dated_words = pd.DataFrame({"date": get_default_date(crowd.period), "word": words})
        dropped += rejected
    else:
        dated_words, word_notes = validate_schedule(
            dated_words, game_lexicon.language, game_lexicon.length, crowd.period
        )
    notes += [*describe_dropped(dropped), *input_warnings, *word_notes]

    games_per_word = TOTAL_GAME_BUDGET // max(len(dated_words), 1)
    game_count = games or int(np.clip(games_per_word, MIN_DEFAULT_GAME_COUNT, DEFAULT_GAME_COUNT))
    forecasts = _forecast_in_batches(crowd, dated_words, game_count, level, seed)
    table = pd.concat([dated_words, forecasts], axis=1)
    table["rank"] = table["mean_guesses"].rank(method="first", ascending=False).astype(int)
    if schedule is None:
        table, key_columns, flag_columns = table.sort_values("rank"), ["word"], []
    else:
        words = table["word"].tolist()
        inflected = find_inflected_words(words, game_lexicon) if base_forms else set()
        table["reason"] = _describe_risks(table, used, inflected)
        table["risky"] = table["reason"] != ""
        key_columns, flag_columns = ["date", "word"], ["risky", "reason"]
        notes.append(f"Risky days: {table['risky'].sum()} of {len(table)}.")

    selected = table[
        table["difficulty"].isin(requested_levels) & table["fail"].between(min_fail, max_fail)
    ]
    selected = selected.iloc[:top].reset_index(drop=True)
    notes.append(
        f"Scored {format_count(len(table), 'word')} on {game_count:,} games each, "
        f"and kept {len(selected):,}."
    )
    summary_columns = [*_add_interval_columns(["mean_guesses", "fail"]), "p_very_hard"]
    return Ranking(
        words=selected[["rank", *key_columns, "difficulty", *summary_columns, *flag_columns]],
        shares=selected[[*key_columns, *_add_interval_columns(OUTCOMES)]],
        levels=selected[[*key_columns, "difficulty", *LEVEL_COLUMNS]],
        dropped=tabulate_dropped(dropped),
        level=level,
        notes=(*notes, crowd.levels.describe(), describe_intervals(level)),
    )


def _parse_level_names(requested: str | Sequence[str]) -> list[str]:
    names = (requested if isinstance(requested, str) else ",".join(requested)).lower()
    normalized = [name.strip() for name in re.sub("[-_]", " ", names).split(",") if name.strip()]
    return [
        get_choice("difficulty", name, {level: level for level in LEVELS}) for name in normalized
    ] or [*LEVELS]


def _forecast_in_batches(
    crowd: FittedCrowd, dated_words: pd.DataFrame, game_count: int, level: float, seed: int
) -> pd.DataFrame:
    """Forecast as ``predict`` does, with the draws of only ``BATCH_SIZE`` words in memory."""
    if dated_words.empty:
        empty_shares = np.empty((0, len(OUTCOMES)))
        return summarize_forecast(
            OutcomeForecast(empty_shares, empty_shares[None]), crowd.levels, level
        )
    days = to_day_numbers(dated_words["date"])
    draw_count = int(np.clip(game_count / 2, 200, DRAW_COUNT))
    simulation_seed = spawn_simulation_seed(np.random.default_rng(seed))
    shares = crowd.predict_shares(
        dated_words["word"].tolist(), days, seed=simulation_seed, game_count=game_count
    )
    batches = [slice(start, start + BATCH_SIZE) for start in range(0, len(dated_words), BATCH_SIZE)]
    tables = []
    with track_progress("Drawing intervals", len(batches)) as advance:
        for batch in batches:
            rng = np.random.default_rng(seed)
            forecast = crowd.sample_predictive(
                shares[batch], days[batch], draw_count=draw_count, rng=rng
            )
            tables.append(summarize_forecast(forecast, crowd.levels, level))
            advance()
    return pd.concat(tables, ignore_index=True)


def _describe_risks(table: pd.DataFrame, used: set[str], inflected: set[str]) -> list[str]:
    is_hard = table["difficulty"].isin(LEVELS[-2:])
    one_day = pd.Timedelta(days=1)
    hard_days = table.loc[is_hard, "date"]
    checks = {
        "likely very hard": table["p_very_hard"] >= 0.5,
        f"{RISKY_FAIL_PERCENT}% or more may fail": table["fail_high"] >= RISKY_FAIL_PERCENT,
        "third hard day in a row": is_hard
        & table["date"].isin(hard_days + one_day)
        & table["date"].isin(hard_days + 2 * one_day),
        "already used": table["word"].isin(used),
        "not a base form": table["word"].isin(inflected),
        "scheduled twice": table["word"].duplicated(keep=False),
        "date has two words": table["date"].duplicated(keep=False),
    }
    is_flagged = pd.DataFrame(checks)
    return ["; ".join(is_flagged.columns[row]) for row in is_flagged.to_numpy()]


def _add_interval_columns(names: Sequence[str]) -> list[str]:
    return [name + suffix for name in names for suffix in ("", "_low", "_high")]
