"""The trend of a decaying audience: the mean of four curves fitted to log counts since the peak.

The count may stay constant, decay as a power law, decay exponentially to a plateau, or decay
exponentially to zero. The data barely discriminate between these, so they have equal weights.
"""

from functools import cache

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.timeseries.protocol import NormalForecast

# Half-lives, in days, of the weights for fitting a curve's shape and its current level.
SHAPE_HALF_LIFE = 40
LEVEL_HALF_LIFE = 12

# Residuals are autocorrelated, so this many days count as one observation in the likelihood of a
# plateau curve.
AUTOCORRELATION_DAYS = 10
# Standard deviations of the forecast error relative to the forecast decline, and of the level's
# daily random-walk step relative to the observation noise.
DECLINE_RELATIVE_SD = 0.2
RANDOM_WALK_RELATIVE_SD = 0.05
# The lag, in days, of the forecast that estimates the bias, and the weights of that bias in the
# mean and in the standard deviation.
BIAS_DAYS, BIAS_MEAN_WEIGHT, BIAS_SD_WEIGHT = 28, 0.3, 0.5

MAX_DECAY_DAYS = 1000
_TIME_SCALES = np.geomspace(15, 240, 13)
_LOG_EXCESS_OVER_PLATEAU = np.arange(-1, 7, 0.2)


def forecast_decay(values: Floats, peak_index: int, step_count: int) -> NormalForecast:
    """Forecast ``step_count`` days after the log counts ``values``, fitted from ``peak_index``.

    The bias is the mean error, on the last ``BIAS_DAYS // 2`` observations, of the curves fitted
    ``BIAS_DAYS`` observations earlier. It shifts the mean and increases the variance.
    """
    fit_indices = _select_fit_indices(values, peak_index)
    origin, recent_indices = fit_indices[-BIAS_DAYS], fit_indices[-BIAS_DAYS // 2 :]
    earlier_forecast = forecast_mean_curve(values[:origin], peak_index, len(values) - origin)
    errors = values[recent_indices] - earlier_forecast[recent_indices - origin]
    bias = np.mean(errors) * BIAS_DAYS / (len(values) - origin)

    curve = forecast_mean_curve(values, peak_index, step_count)
    horizons = np.arange(1, step_count + 1)
    shape_weights = _compute_recency_weights(fit_indices, SHAPE_HALF_LIFE)
    noise_variance = shape_weights[1:] @ np.diff(values[fit_indices]) ** 2 / 2
    level_weights = _compute_recency_weights(fit_indices, LEVEL_HALF_LIFE)
    variance = noise_variance * (
        1 + 2 * level_weights @ level_weights + RANDOM_WALK_RELATIVE_SD**2 * horizons
    )
    variance += (DECLINE_RELATIVE_SD * (curve - curve[0])) ** 2
    variance += (BIAS_SD_WEIGHT * bias) ** 2 * (1 + horizons / BIAS_DAYS)
    return NormalForecast(curve + BIAS_MEAN_WEIGHT * bias, np.sqrt(variance))


def forecast_mean_curve(values: Floats, peak_index: int, step_count: int) -> Floats:
    """Return the mean of the four curves on the days after ``values``, shaped (step_count,).

    The intercept is set so that the recency-weighted mean residual is zero.
    """
    times = np.arange(1.0, len(values) + step_count + 1)
    fit_indices = _select_fit_indices(values, peak_index)
    observed, weights = values[fit_indices], _compute_recency_weights(fit_indices, SHAPE_HALF_LIFE)

    def scale_to_observed(curve: Floats) -> Floats:
        return curve * np.polyfit(curve[fit_indices], observed, 1, w=np.sqrt(weights))[0]

    days_since_start = (np.arange(len(times)) - fit_indices[0]).clip(0, MAX_DECAY_DAYS)
    plateau_curve = _fit_plateau_curve(days_since_start, fit_indices, observed, weights)
    curve = np.mean(
        [0 * times, scale_to_observed(np.log(times)), plateau_curve, scale_to_observed(times)],
        axis=0,
    )
    level_weights = _compute_recency_weights(fit_indices, LEVEL_HALF_LIFE)
    return curve[len(values) :] + level_weights @ (observed - curve[fit_indices])


def _select_fit_indices(values: Floats, peak_index: int) -> Ints:
    """Return the indices of finite values from ``peak_index``, at most 8 half-lives of them."""
    return peak_index + np.flatnonzero(np.isfinite(values[peak_index:]))[-8 * SHAPE_HALF_LIFE :]


def _compute_recency_weights(indices: Ints, half_life: float) -> Floats:
    """Return weights proportional to ``0.5 ** (age / half_life)`` that sum to 1."""
    weights = 0.5 ** ((indices[-1] - indices) / half_life)
    return weights / weights.sum()


def _fit_plateau_curve(
    days_since_start: Ints, fit_indices: Ints, observed: Floats, weights: Floats
) -> Floats:
    """Return the likelihood-weighted mean of the plateau curves at ``days_since_start``.

    Each curve is compared with ``observed`` by weighted least squares, with a free intercept.
    """
    curves = _build_plateau_curves()
    fitted, centred = curves[days_since_start[fit_indices]], observed - weights @ observed
    variance = weights @ fitted**2 - (weights @ fitted) ** 2
    mse = np.maximum(variance - 2 * (weights * centred) @ fitted + weights @ centred**2, 1e-12)
    likelihood = np.exp((1 - mse / mse.min()) / (weights @ weights) / AUTOCORRELATION_DAYS)
    return (curves @ likelihood)[days_since_start] / likelihood.sum()


@cache
def _build_plateau_curves() -> Floats:
    """Return ``log(1 + exp(log_excess - day / time_scale))``, shaped (days, curves).

    There is one curve for each pair of ``_LOG_EXCESS_OVER_PLATEAU`` and ``_TIME_SCALES``.
    """
    decay = np.arange(MAX_DECAY_DAYS + 1)[:, None, None] / _TIME_SCALES
    return np.log1p(np.exp(_LOG_EXCESS_OVER_PLATEAU[:, None] - decay)).reshape(len(decay), -1)
