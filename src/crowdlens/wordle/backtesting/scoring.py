"""Scoring one model's forecasts of one fold against the observed values."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.stats.intervals import compute_interval, compute_interval_score, is_covered
from crowdlens.wordle.backtesting.folds import Fold
from crowdlens.wordle.dates import count_days_since
from crowdlens.wordle.outcomes.protocol import OUTCOMES
from crowdlens.wordle.outcomes.shares import compute_mean_guesses, normalize_shares, shares_of
from crowdlens.wordle.validation import validate_count_forecast, validate_outcome_forecast

DRAW_COUNT = 2000
_DECIMALS = 8


class Trial(NamedTuple):
    """One model at one origin."""

    name: str
    model: Any
    fold: Fold
    rounding: float
    level: float
    seed: int


class Scores(NamedTuple):
    """The scores of a trial: one row per forecast value, and one row per day."""

    forecasts: pd.DataFrame
    days: pd.DataFrame


def compute_ranked_probability_score(actual: Floats, forecast: Floats) -> Floats:
    """Return the ranked probability score (Epstein, 1969), averaged over each day's players.

    With ``O`` and ``F`` the observed and forecast cumulative distributions, the score is
    ``sum(O * (1 - F) ** 2 + (1 - O) * F ** 2)`` over outcomes, from 0 (best) to 6. Both arguments
    are percentages shaped (days, 7), and the result is shaped (days,).
    """
    observed_cdf, forecast_cdf = (
        np.cumsum(normalize_shares(shares), axis=-1) / 100 for shares in (actual, forecast)
    )
    return (observed_cdf * (1 - forecast_cdf) ** 2 + (1 - observed_cdf) * forecast_cdf**2).sum(
        axis=-1
    )


def score_outcomes(trial: Trial) -> Scores:
    """Score an outcome model. Draws are rounded to the precision of the data."""
    future = trial.fold.future
    actual = shares_of(future)
    forecast = validate_outcome_forecast(
        trial.name, _forecast_trial(trial, ["date", "word"]), len(actual)
    )
    draws = forecast.draws
    if trial.rounding:
        draws = np.round(np.round(draws / trial.rounding) * trial.rounding, 9)

    keys = _build_key_columns(trial).assign(word=future["word"])
    players = future["reported"].fillna(future["sample"])
    forecasts = keys.loc[keys.index.repeat(len(OUTCOMES))].assign(
        outcome=OUTCOMES * len(keys),
        players=players.repeat(len(OUTCOMES)).to_numpy(),
        **_compare_with_actual(
            actual.ravel(), forecast.mean.ravel(), draws.reshape(len(draws), -1), trial
        ),
    )
    days = keys.assign(
        **_compare_with_actual(
            compute_mean_guesses(actual),
            compute_mean_guesses(forecast.mean),
            compute_mean_guesses(draws),
            trial,
        ),
        mse=((actual - forecast.mean) ** 2).mean(axis=1),
        rps=compute_ranked_probability_score(actual, forecast.mean),
    )
    days["guesses_mae"] = (days["forecast"] - days["actual"]).abs()
    return Scores(forecasts, days)


def score_counts(trial: Trial) -> Scores:
    """Score a model of the count."""
    actual = trial.fold.future["reported"].to_numpy(float)
    forecast = validate_count_forecast(trial.name, _forecast_trial(trial, ["date"]), len(actual))
    days = _build_key_columns(trial).assign(
        **_compare_with_actual(actual, forecast.median, np.rint(forecast.draws), trial)
    )
    days["mape"] = 100 * np.abs(forecast.median - actual) / np.maximum(actual, 1)
    return Scores(days.drop(columns="mape").assign(outcome="reported", players=1.0), days)


def _forecast_trial(trial: Trial, known_columns: list[str]) -> Any:
    return trial.fold.forecast(trial.model, known_columns, draws=DRAW_COUNT, seed=trial.seed)


def _build_key_columns(trial: Trial) -> pd.DataFrame:
    origin, dates = trial.fold.origin, trial.fold.future["date"]
    return pd.DataFrame(
        {
            "model": trial.name,
            "origin": origin,
            "date": dates,
            "horizon": count_days_since(dates, origin),
        }
    )


def _compare_with_actual(
    actual: Floats, point: Floats, draws: Floats, trial: Trial
) -> dict[str, np.ndarray]:
    """Return the columns that compare ``point`` and ``draws`` with ``actual``.

    ``actual`` and ``point`` are shaped (values,), and ``draws`` (draws, values). ``tail`` is
    ``min(P(draw <= actual), P(draw >= actual))``.
    """
    # Round so that ties compare equal: shares differ by floating-point error, and 0 may be 1e-12.
    actual, draws = actual.round(_DECIMALS), draws.round(_DECIMALS)
    low, high = compute_interval(draws, trial.level)
    return {
        "actual": actual,
        "forecast": point,
        "forecast_low": low,
        "forecast_high": high,
        "covered": is_covered(actual, low, high),
        "interval_score": compute_interval_score(actual, low, high, trial.level),
        "tail": np.minimum((draws <= actual).mean(axis=0), (draws >= actual).mean(axis=0)),
    }
