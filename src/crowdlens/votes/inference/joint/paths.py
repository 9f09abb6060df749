"""The Gaussian prior of a path: one contestant's log popularity by week, less its mean.

It is a local level model, with covariance
``K[t, u] = level ** 2 + drift ** 2 * min(t, u) + noise ** 2 * (t == u)``. A shorter path's
covariance is the leading block of a longer one's, so one Kalman recursion serves every contestant
(Durbin and Koopman, 2012, chapter 2).
"""

import math
from typing import NamedTuple

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.compiled import inner_kernel, kernel
from crowdlens.votes.priors import DRIFT_INDEX, LEVEL_INDEX, NOISE_INDEX


class KalmanFactors(NamedTuple):
    """Factors of the covariance ``K = L @ L.T`` of a path.

    Attributes
    ----------
    innovation_sd, gain
        The standard deviation of each step given the earlier ones, and the Kalman gain; (steps,).
    inverse_cholesky
        The inverse of ``L``, shaped (steps, steps).
    precision
        ``precision[n - 1, :n, :n]`` is the inverse of ``K[:n, :n]``.
    """

    innovation_sd: Floats
    gain: Floats
    inverse_cholesky: Floats
    precision: Floats


@kernel
def create_factors(step_count: int) -> KalmanFactors:
    """Allocate the factors for paths of up to ``step_count`` weeks."""
    return KalmanFactors(
        np.zeros(step_count),
        np.zeros(step_count),
        np.zeros((step_count, step_count)),
        np.zeros((step_count, step_count, step_count)),
    )


@inner_kernel
def factorize_covariance(log_scales: Floats, factors: KalmanFactors) -> None:
    """Fill all ``factors`` except ``precision``, from the logs of level, drift and noise."""
    state_variance = math.exp(2 * log_scales[LEVEL_INDEX])
    drift_variance = math.exp(2 * log_scales[DRIFT_INDEX])
    noise_variance = math.exp(2 * log_scales[NOISE_INDEX])
    for t in range(len(factors.gain)):
        factors.innovation_sd[t] = math.sqrt(state_variance + noise_variance)
        factors.gain[t] = state_variance / (state_variance + noise_variance)
        state_variance = factors.gain[t] * noise_variance + drift_variance
        weight = 1 / factors.innovation_sd[t]
        factors.inverse_cholesky[t, t] = weight
        for u in range(t - 1, -1, -1):
            factors.inverse_cholesky[t, u] = -weight * factors.gain[u]
            weight *= 1 - factors.gain[u]


@inner_kernel
def fill_precision(factors: KalmanFactors) -> None:
    """Fill ``factors.precision`` from ``factors.inverse_cholesky``."""
    for last in range(len(factors.gain)):
        for t in range(last + 1):
            for u in range(last + 1):
                previous = factors.precision[last - 1, t, u] if last else 0.0
                product = factors.inverse_cholesky[last, t] * factors.inverse_cholesky[last, u]
                factors.precision[last, t, u] = previous + product


@inner_kernel
def colour_path(factors: KalmanFactors, values: Floats) -> None:
    """Replace ``values`` with ``L @ values``, which maps standard normal draws to a path."""
    prediction = 0.0
    for t in range(len(values)):
        innovation = factors.innovation_sd[t] * values[t]
        values[t] = prediction + innovation
        prediction += factors.gain[t] * innovation


@inner_kernel
def whiten_path(factors: KalmanFactors, values: Floats) -> None:
    """Replace ``values`` with ``inv(L) @ values``: the inverse of ``colour_path``."""
    prediction = 0.0
    for t in range(len(values)):
        innovation = values[t] - prediction
        values[t] = innovation * factors.inverse_cholesky[t, t]
        prediction += factors.gain[t] * innovation


@kernel
def summarize_paths(paths: Floats, lengths: Ints) -> tuple[Floats, Floats]:
    """Return the sufficient statistics ``(scatter, counts)`` of ``paths``: (contestants, steps).

    ``counts[n]`` is the number of paths longer than ``n``, and ``scatter[n]`` is the lower triangle
    of the sum of the outer products of their first ``n + 1`` values.
    """
    step_count = paths.shape[1]
    scatter, counts = np.zeros((step_count, step_count, step_count)), np.zeros(step_count)
    for contestant in range(len(lengths)):
        last = lengths[contestant] - 1
        counts[last] += 1
        for t in range(last + 1):
            for u in range(t + 1):
                scatter[last, t, u] += paths[contestant, t] * paths[contestant, u]
    for last in range(step_count - 2, -1, -1):
        counts[last] += counts[last + 1]
        for t in range(last + 1):
            for u in range(t + 1):
                scatter[last, t, u] += scatter[last + 1, t, u]
    return scatter, counts


@inner_kernel
def compute_log_density(factors: KalmanFactors, scatter: Floats, counts: Floats) -> float:
    """Return the log density, up to a constant, of the paths that ``summarize_paths`` reduced.

    It is the sum over steps ``n`` of ``-counts[n] * log(innovation_sd[n]) - w @ S @ w / 2``, where
    ``w`` is ``inverse_cholesky[n]`` and ``S`` is ``scatter[n]``, made symmetric.
    """
    total = 0.0
    for last in range(len(counts)):
        total -= counts[last] * math.log(factors.innovation_sd[last])
        for t in range(last + 1):
            row_sum = 0.5 * scatter[last, t, t] * factors.inverse_cholesky[last, t]
            for u in range(t):
                row_sum += scatter[last, t, u] * factors.inverse_cholesky[last, u]
            total -= row_sum * factors.inverse_cholesky[last, t]
    return total
