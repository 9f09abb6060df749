"""The default count model: trend, weekday and holiday effects, robust to outliers and jumps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.wordle.counts.decay import forecast_decay, forecast_mean_curve
from crowdlens.wordle.counts.decomposition import Decomposition, decompose_series
from crowdlens.wordle.counts.drift import KalmanEnsemble, fit_kalman_ensemble
from crowdlens.wordle.counts.scales import LogNormalForecaster, count_series
from crowdlens.wordle.dates import count_days_since, find_closed_weekdays
from crowdlens.wordle.timeseries.fitting import get_future_windows
from crowdlens.wordle.timeseries.protocol import NormalForecast

# The decay trend applies if the log count has fallen by MIN_LOG_DECLINE, at least MIN_DECAY_DAYS
# after its peak since the last jump, and the slope over the last SLOPE_DAYS is negative.
MIN_LOG_DECLINE = np.log(2)
MIN_DECAY_DAYS, SLOPE_DAYS = 56, 49
# The decay trend's weight is halved when its past mean squared error is this multiple of the Kalman
# ensemble's.
HALF_WEIGHT_MSE_RATIO = 3.0
VALIDATION_DAYS, VALIDATION_HORIZON = 112, 56
# The probability that a trailing run of one or two outliers is the start of a jump.
JUMP_PROBABILITIES = {1: 0.2, 2: 0.7}
JUMP_HALF_LIFE, DAYS_BETWEEN_JUMPS = 45, 730
DEFAULT_HOLIDAYS = "US"
# If the other weekdays' median count is below this, a weekday's zeros may be sampling noise.
MIN_OPEN_COUNT = 3


@dataclass(frozen=True, kw_only=True)
class AudienceModel:
    """The default model of the count.

    Attributes
    ----------
    holidays
        The country whose public holidays may affect the count, or ``none``; by default US.
    """

    holidays: str | None = None

    min_days = 14

    def fit(self, days: pd.DataFrame, *, rng: np.random.Generator) -> LogNormalForecaster:
        """Fit the log counts, excluding weekdays that are regularly zero, as in an office.

        Those weekdays are forecast as ``MIN_COUNT``, which rounds to zero.
        """
        counts = count_series(days, needed=self.min_days)
        closed_weekdays = find_closed_weekdays(days["date"], days["reported"])
        is_closed = counts.index.day_of_week.isin(closed_weekdays)
        if not counts[~is_closed].median() >= MIN_OPEN_COUNT:
            closed_weekdays, is_closed = [], np.zeros_like(is_closed)
        log_counts = np.log(counts.mask(is_closed))
        log_counts = log_counts[log_counts.first_valid_index() : log_counts.last_valid_index()]
        return LogNormalForecaster(
            log_counts.index[-1], self.fit_series(log_counts, rng=rng), tuple(closed_weekdays)
        )

    def fit_series(self, series: pd.Series, *, rng: np.random.Generator) -> FittedAudienceModel:
        decomposition = decompose_series(series, self.holidays or DEFAULT_HOLIDAYS)
        values = decomposition.adjusted.to_numpy()
        ensemble = fit_kalman_ensemble(values, series.index.isin(decomposition.jumps.index))
        peak_index = _find_peak_index(decomposition)
        decay_weight = _compute_decay_weight(values, ensemble, peak_index)
        return FittedAudienceModel(decomposition, ensemble, peak_index, decay_weight)


@dataclass(frozen=True)
class FittedAudienceModel:
    """The decomposition, the Kalman trend, and the start index and weight of the decay trend."""

    decomposition: Decomposition
    ensemble: KalmanEnsemble
    peak_index: int
    decay_weight: float

    def __call__(self, step_count: int) -> NormalForecast:
        """Forecast ``step_count`` days: the weighted trends, calendar effects and jump risk."""
        series = self.decomposition.adjusted
        trend = np.array(self.ensemble.forecast_normal(step_count))
        if self.decay_weight:
            decay_trend = forecast_decay(series.to_numpy(), self.peak_index, step_count)
            adjustment = self.decay_weight * (decay_trend - trend)
            trend += adjustment
            # Disagreement between the two trends increases the standard deviation.
            trend[1] = np.hypot(trend[1], adjustment[0] / 2)
        dates = pd.date_range(series.index[-1], periods=step_count + 1)[1:]
        mean, variance = np.add(
            self.decomposition.compute_calendar_effects(dates),
            _compute_jump_risk(self.decomposition, step_count),
        )
        return NormalForecast(trend[0] + mean, np.sqrt(trend[1] ** 2 + variance))


def _find_peak_index(decomposition: Decomposition) -> int:
    """Return the index of the maximum of the centred 7-day median since the last jump."""
    series = decomposition.adjusted
    jumps = decomposition.jumps
    last_segment = series.loc[jumps.index.max() :] if len(jumps) else series
    weekly_medians = last_segment.rolling(7, center=True, min_periods=1).median()
    return series.index.get_loc(weekly_medians.fillna(-np.inf).idxmax())


def _compute_decay_weight(values: Floats, ensemble: KalmanEnsemble, peak_index: int) -> float:
    """Return the weight of the decay trend against the Kalman trend, from 0 to 1.

    The weight is ``decline_weight / (1 + (decay_mse / kalman_mse / HALF_WEIGHT_MSE_RATIO) ** 4)``.
    ``decline_weight`` rises from 0 to 1 as the t statistic of the recent slope goes from -1 to -2.
    The mean squared errors are of forecasts from weekly origins within ``values``.
    """
    observed_indices = peak_index + np.flatnonzero(np.isfinite(values[peak_index:]))
    observed = values[observed_indices]
    if len(observed) < MIN_DECAY_DAYS or np.median(observed[:7] - observed[-7:]) < MIN_LOG_DECLINE:
        return 0.0
    recent_indices = observed_indices[-SLOPE_DAYS:]
    (slope, _), covariance = np.polyfit(recent_indices, values[recent_indices], 1, cov=True)
    decline_weight = np.clip(-slope / np.sqrt(covariance[0, 0] + 1e-18) - 1, 0, 1)

    origins = observed_indices[MIN_DECAY_DAYS // 2 :][-VALIDATION_DAYS::7]
    forecasts = [
        (
            forecast_mean_curve(values[:origin], peak_index, VALIDATION_HORIZON),
            ensemble.forecast_mean(origin, VALIDATION_HORIZON),
        )
        for origin in origins
    ]
    errors = get_future_windows(values, origins, VALIDATION_HORIZON)[:, None] - np.array(forecasts)
    # Subtract most of the observation noise variance from both, since no trend can forecast it.
    noise_variance = np.mean(np.diff(values[recent_indices]) ** 2) / 2 + 1e-12
    decay_mse, kalman_mse = np.maximum(
        np.nanmean(errors**2, axis=(0, 2)) - 0.7 * noise_variance, 0.1 * noise_variance
    )
    return float(decline_weight / (1 + (decay_mse / kalman_mse / HALF_WEIGHT_MSE_RATIO) ** 4))


def _compute_jump_risk(decomposition: Decomposition, step_count: int) -> tuple[Floats, Floats]:
    """Return the mean shift and variance due to jumps, each shaped (step_count,).

    They cover a jump that trailing outliers may have started, and jumps within the horizon.
    """
    dates = decomposition.adjusted.index
    last_outliers = decomposition.outliers.reindex(dates[-2:]).fillna(0).to_numpy()
    run_length = 0 if not last_outliers[1] else 2 if last_outliers[0] * last_outliers[1] > 0 else 1
    probability = JUMP_PROBABILITIES.get(run_length, 0)
    jump_size = last_outliers[-run_length:].mean()
    # The variance of future jumps is estimated from past jumps, exponentially discounted by age.
    discounts = 0.5 ** (count_days_since(decomposition.jumps.index, dates[-1]) / -JUMP_HALF_LIFE)
    daily_variance = discounts @ decomposition.jumps.to_numpy() ** 2 / DAYS_BETWEEN_JUMPS
    horizons = np.arange(1, step_count + 1)
    variance = probability * (1 - probability) * jump_size**2 + daily_variance * horizons
    return np.full(step_count, jump_size * (probability > 0.5)), variance
