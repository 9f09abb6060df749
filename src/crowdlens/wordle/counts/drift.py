"""An ensemble of Kalman filters for the trend, weighted by discounted predictive likelihood.

Each filter is a damped local linear trend plus an AR(1) component (Harvey, 1989)::

    level[t] = level[t-1] + slope[t-1] + innovation
    slope[t] = damping * slope[t-1] + innovation
    transient[t] = AR_COEFFICIENT * transient[t-1] + innovation
    value[t] = level[t] + transient[t] + noise

The filters differ in the damping and the three innovation variances. Variances are relative to the
observation noise variance, which each filter estimates separately.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from crowdlens.core.arrays import Bools, Floats
from crowdlens.wordle.timeseries.protocol import NormalForecast

SLOPE_DAMPINGS = (0.0, 0.98, 0.99, 0.995, 1.0)
LEVEL_VARIANCES = (0.0, 0.003, 0.03, 0.2, 2.0)
SLOPE_VARIANCES = (0.0, 1e-6, 1e-5, 1e-4, 1e-3)
AR_VARIANCES = (0.0, 0.15)
AR_COEFFICIENT = 0.8
FORGETTING_FACTOR = 0.993
DIFFUSE_VARIANCE = 1e4

_GRID = np.array(list(product(SLOPE_DAMPINGS, LEVEL_VARIANCES, SLOPE_VARIANCES, AR_VARIANCES)))
_TRANSITIONS = np.array(
    [[[1, 1, 0], [0, damping, 0], [0, 0, AR_COEFFICIENT]] for damping in _GRID[:, 0]]
)
_TRANSITIONS_T = _TRANSITIONS.mT.copy()  # A contiguous copy multiplies several times faster.
_PROCESS_COVARIANCES = _GRID[:, 1:, None] * np.eye(3)
_OBSERVATION = np.array([1.0, 0.0, 1.0])


@dataclass(frozen=True)
class KalmanEnsemble:
    """The output of the filters.

    Attributes
    ----------
    states
        The filtered states after each day, shaped (days, filters, 3).
    weights
        The filters' weights after each day, shaped (days, filters). Each row sums to 1.
    covariances
        The relative state covariances after the last day, shaped (filters, 3, 3).
    noise_variances
        The estimated observation noise variances, shaped (filters,).
    """

    states: Floats
    weights: Floats
    covariances: Floats
    noise_variances: Floats

    def forecast_mean(self, day_count: int, step_count: int) -> Floats:
        """Return the mean forecast given the first ``day_count`` days, shaped (step_count,)."""
        return self.weights[day_count - 1] @ _predict_means(self.states[day_count - 1], step_count)

    def forecast_normal(self, step_count: int) -> NormalForecast:
        """Return the mean and standard deviation of the filters' mixture after the last day.

        The variance is the weighted sum of the variances within and between filters.
        """
        weights, means = self.weights[-1], _predict_means(self.states[-1], step_count)
        variances, covariances = np.empty_like(means), self.covariances
        for step in range(step_count):
            covariances = _predict_covariances(covariances)
            variances[:, step] = self.noise_variances * (
                covariances @ _OBSERVATION @ _OBSERVATION + 1
            )
        mean = weights @ means
        return NormalForecast(mean, np.sqrt(weights @ (variances + (means - mean) ** 2)))


def fit_kalman_ensemble(values: Floats, is_jump: Bools) -> KalmanEnsemble:
    """Filter ``values``, shaped (days,), skipping the update step at each NaN.

    Where ``is_jump``, the level is reset to a diffuse prior. A filter's weight is proportional to
    its discounted likelihood, with the noise variance profiled out.
    """
    state = np.zeros((len(_GRID), 3))
    state[:, 0] = values[np.isfinite(values)][0]
    covariances = np.diag([DIFFUSE_VARIANCE, 0.25, 0.0]) + _PROCESS_COVARIANCES
    states, weights = np.empty((len(values), *state.shape)), np.empty((len(values), len(_GRID)))
    # Discounted sums of 1, of the squared standardised errors and of their log variances.
    effective_count = 1e-9
    squared_error_sum = np.full(len(_GRID), 1e-18)
    log_variance_sum = np.zeros(len(_GRID))

    for day_index, value in enumerate(values):
        state = (_TRANSITIONS @ state[..., None])[..., 0]
        covariances = _predict_covariances(covariances)
        covariances[:, 0, 0] += DIFFUSE_VARIANCE * is_jump[day_index]
        if np.isfinite(value):
            cross_covariance = covariances @ _OBSERVATION
            variance, innovation = cross_covariance @ _OBSERVATION + 1, value - state @ _OBSERVATION
            gain = cross_covariance / variance[:, None]
            state = state + gain * innovation[:, None]
            covariances -= gain[:, :, None] * cross_covariance[:, None, :]
            if variance.min() < DIFFUSE_VARIANCE:
                effective_count = FORGETTING_FACTOR * effective_count + 1
                squared_error_sum = (
                    FORGETTING_FACTOR * squared_error_sum + innovation**2 / variance + 1e-12
                )
                log_variance_sum = FORGETTING_FACTOR * log_variance_sum + np.log(variance)
        deviance = effective_count * np.log(squared_error_sum) + log_variance_sum
        likelihood = np.exp((deviance.min() - deviance) / 2)
        states[day_index], weights[day_index] = state, likelihood / likelihood.sum()
    # The noise variance is estimated, so use the variance of the Student's t predictive.
    return KalmanEnsemble(
        states, weights, covariances, squared_error_sum / max(effective_count - 2, 1)
    )


def _predict_covariances(covariances: Floats) -> Floats:
    """Return the predicted state covariances ``F @ P @ F.T + Q``, shaped (filters, 3, 3)."""
    return _TRANSITIONS @ covariances @ _TRANSITIONS_T + _PROCESS_COVARIANCES


def _predict_means(states: Floats, step_count: int) -> Floats:
    """Return each filter's mean forecast, shaped (filters, step_count)."""
    level, slope, transient = states.T[..., None]
    step_indices = np.arange(step_count)
    return (
        level
        + slope * np.cumsum(_GRID[:, :1] ** step_indices, axis=1)
        + transient * AR_COEFFICIENT ** (step_indices + 1)
    )
