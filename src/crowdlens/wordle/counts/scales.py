"""Mixins that turn a series model into a count model, on the log or the raw scale."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.wordle.counts.protocol import CountForecast
from crowdlens.wordle.dates import compute_horizons, index_by_date, select_known_days
from crowdlens.wordle.timeseries.protocol import Extrapolator, NormalForecast, SeriesModel

MIN_COUNT, MAX_COUNT = 0.5, 1e12


def count_series(days: pd.DataFrame, *, needed: int) -> pd.Series:
    """Return ``reported`` at daily frequency, clipped below at ``MIN_COUNT``; NaN if absent.

    Raise ``InputError`` if fewer than ``needed`` counts are known.
    """
    known = select_known_days(days, ["reported"], needed=needed)
    return index_by_date(known)["reported"].astype(float).clip(lower=MIN_COUNT)


class OnLogs:
    """Mixin that turns a ``SeriesModel`` into a ``CountModel`` fitted to the log counts."""

    def fit(
        self: SeriesModel, days: pd.DataFrame, *, rng: np.random.Generator
    ) -> LogNormalForecaster:
        counts = count_series(days, needed=self.min_days)
        return LogNormalForecaster(counts.index[-1], self.fit_series(np.log(counts), rng=rng))


class OnCounts:
    """Mixin that turns a ``SeriesModel`` into a ``CountModel`` fitted to the raw counts.

    The forecast is converted to a log-normal one, so that intervals stay positive. Its log-scale
    variance is ``log(1 + (sd / level) ** 2)``, where ``level`` is the mean count of the last 28
    days.
    """

    def fit(
        self: SeriesModel, days: pd.DataFrame, *, rng: np.random.Generator
    ) -> LogNormalForecaster:
        counts = count_series(days, needed=self.min_days)
        extrapolate, level = self.fit_series(counts, rng=rng), counts.iloc[-28:].mean()

        def extrapolate_logs(step_count: int) -> NormalForecast:
            mean, sd = extrapolate(step_count)
            return NormalForecast(
                np.log(np.maximum(mean, MIN_COUNT)), np.sqrt(np.log1p((sd / level) ** 2))
            )

        return LogNormalForecaster(counts.index[-1], extrapolate_logs)


@dataclass(frozen=True)
class LogNormalForecaster:
    """A fitted count model with a log-normal predictive distribution.

    On ``closed_weekdays`` (Monday is 0) the forecast is ``MIN_COUNT``, with zero variance.
    """

    last_date: pd.Timestamp
    extrapolate: Extrapolator
    closed_weekdays: tuple[int, ...] = ()

    def forecast(
        self, schedule: pd.DataFrame, *, draws: int, rng: np.random.Generator
    ) -> CountForecast:
        horizons = compute_horizons(schedule["date"], self.last_date)
        mean, sd = np.array(self.extrapolate(int(horizons.max())))[:, horizons - 1]
        is_closed = schedule["date"].dt.day_of_week.isin(self.closed_weekdays).to_numpy()
        mean, sd = np.where(is_closed, np.log(MIN_COUNT), mean), np.where(is_closed, 0, sd)
        # Evenly spaced quantiles, unlike random draws, add no Monte Carlo error to the intervals.
        normal_quantiles = np.vectorize(NormalDist().inv_cdf)((np.arange(draws) + 0.5) / draws)
        return CountForecast(
            _convert_to_counts(mean), _convert_to_counts(mean + sd * normal_quantiles[:, None])
        )


def _convert_to_counts(log_counts: Floats) -> Floats:
    return np.exp(np.clip(log_counts, np.log(MIN_COUNT), np.log(MAX_COUNT)))
