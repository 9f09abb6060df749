"""Forecasts of the outcome distribution of given words."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError, check_level, prefix_errors
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import share_read_options
from crowdlens.core.registry import apply_defaults, get_model_label
from crowdlens.core.result import Result, TableFactories
from crowdlens.core.stats.intervals import compute_interval
from crowdlens.wordle.data.results import Results
from crowdlens.wordle.data.word_tables import SCHEDULE_LAYOUT
from crowdlens.wordle.difficulty import LEVEL_COLUMNS, DifficultyLevels
from crowdlens.wordle.fitting import FitSource
from crowdlens.wordle.lexicon import find_modal_length
from crowdlens.wordle.models import build_outcome_model
from crowdlens.wordle.outcomes.protocol import (
    OUTCOMES,
    OutcomeForecast,
    OutcomeForecaster,
    OutcomeModel,
)
from crowdlens.wordle.outcomes.shares import compute_mean_guesses
from crowdlens.wordle.prediction.crowd_options import CrowdOptions
from crowdlens.wordle.prediction.schedules import build_schedule, validate_schedule
from crowdlens.wordle.schema import Mode
from crowdlens.wordle.validation import validate_outcome_forecast

DRAW_COUNT = 2000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Prediction(Result):
    """A forecast for each word.

    Attributes
    ----------
    words
        ``date, word, difficulty``, then ``mean_guesses`` and the percentages ``try1..try6, fail``,
        each with its interval. A failure counts as seven guesses.
    levels
        ``date, word, difficulty``, then each level's probability: ``p_very_easy..p_very_hard``.
    """

    words: pd.DataFrame
    levels: pd.DataFrame
    level: float

    def get_table_factories(self) -> TableFactories:
        return {"words": lambda: self.words, "levels": lambda: self.levels}


def predict(
    words: str | Sequence[str] = (),
    *,
    date: str | datetime.date | None = None,
    schedule: Source | None = None,
    data: Source | Results | None = None,
    fit: FitSource | None = None,
    model: str | OutcomeModel = "crowd",
    mode: Mode | None = None,
    language: str | None = None,
    lexicon: Source | None = None,
    corrections: Source | None = None,
    openers: Source | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Prediction:
    """Forecast the share of players who will solve each word in one to six tries, or fail.

    Parameters
    ----------
    words, date
        The words, and the day on which any of them would run; by default, today.
    schedule
        A table of ``date, word``, instead of ``words`` and ``date``.
    data, fit
        Results to fit first, or a fit. Without either, the shipped fit is used.
    model
        Any model that ``build_outcome_model`` accepts. All except ``crowd`` require ``data``.
    corrections
        As in ``read_results``, for ``data``.
    mode, language, lexicon, openers
        As in ``fit``. By default: all players, in English, or the values stored in ``fit``.

    Examples
    --------
    >>> predict(["train", "mummy"]).words["difficulty"].tolist()
    ['very easy', 'very hard']
    """
    check_level(level)
    crowd_options = CrowdOptions(
        data=data, fit=fit, mode=mode, language=language, lexicon=lexicon, corrections=corrections,
        openers=openers,
    )  # fmt: skip
    reading = share_read_options(reading, (schedule, SCHEDULE_LAYOUT), *crowd_options.input_files)
    dated_words = build_schedule(words, date, schedule, reading)
    forecaster: OutcomeForecaster
    if model == "crowd":
        crowd, notes = crowd_options.resolve_crowd(
            dated_words["word"].tolist(), seed=seed, jobs=jobs, reading=reading
        )
        forecaster, levels, period = crowd, crowd.levels, crowd.period
        language, length = crowd.game.lexicon.language, crowd.game.lexicon.length
    else:
        selected_model = build_outcome_model(model)
        results = crowd_options.read_data(reading)
        if results is None or lexicon is not None or openers is not None:
            raise InputError(
                f"Model {get_model_label(model)} needs --data, "
                "and takes no --fit, --words or --openers."
            )
        days, language = results.days, results.language
        selected_model = apply_defaults(
            selected_model, language=language, mode=results.mode, jobs=jobs
        )
        with prefix_errors(results.name):
            forecaster = selected_model.fit(days.copy(), rng=np.random.default_rng(seed))
            levels, period = (
                DifficultyLevels.from_days(days),
                (days["date"].min(), days["date"].max()),
            )
            length = find_modal_length(days["word"].dropna(), language)
        notes = [
            *results.notes,
            f"Model {get_model_label(model)}, fitted to the players in {results.name}.",
        ]

    dated_words, input_warnings = validate_schedule(dated_words, language, length, period)
    forecast = forecaster.forecast(
        dated_words.copy(), draws=DRAW_COUNT, rng=np.random.default_rng(seed)
    )
    forecast = validate_outcome_forecast(get_model_label(model), forecast, len(dated_words))
    table = pd.concat([dated_words, summarize_forecast(forecast, levels, level)], axis=1)
    return Prediction(
        words=table.drop(columns=list(LEVEL_COLUMNS)),
        levels=table[["date", "word", "difficulty", *LEVEL_COLUMNS]],
        level=level,
        notes=(*notes, *input_warnings, levels.describe(), describe_intervals(level)),
    )


def summarize_forecast(
    forecast: OutcomeForecast, levels: DifficultyLevels, level: float
) -> pd.DataFrame:
    """Return each day's difficulty, estimates with ``level`` intervals, and level probabilities."""
    guesses = compute_mean_guesses(forecast.mean)
    estimates = np.column_stack([guesses, forecast.mean])
    # With few players, nearly every draw of a share can be zero. Each interval is therefore widened
    # to contain the interval of the true rate and the point estimate.
    bounds = [estimates]
    for draws in (forecast.draws, forecast.rates):
        if draws is not None:
            bounds += compute_interval(np.dstack([compute_mean_guesses(draws), draws]), level)
    lows, highs = np.min(bounds, axis=0), np.max(bounds, axis=0)
    columns: dict[str, object] = {"difficulty": levels.get_names(guesses)}
    for index, name in enumerate(["mean_guesses", *OUTCOMES]):
        columns[name] = estimates[:, index]
        columns |= {f"{name}_low": lows[:, index], f"{name}_high": highs[:, index]}
    columns |= dict(zip(LEVEL_COLUMNS, levels.compute_probabilities(forecast).T, strict=True))
    return pd.DataFrame(columns)


def describe_intervals(level: float) -> str:
    """Return a note that states the units and the interval ``level``."""
    return (
        f"Shares are percentages of players, with {100 * level:g}% intervals. "
        "A failure counts as seven guesses."
    )
