"""Utilities shared by the time-series models."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints


def standardize_series(series: pd.Series) -> tuple[Floats, float, float]:
    """Return ``(series - mean) / sd``, the mean and the sd. A constant series maps to zeros."""
    centre, scale = float(series.mean()), float(series.std())
    return ((series - centre) / (scale or 1.0)).to_numpy(float), centre, scale


@contextmanager
def suppress_warnings() -> Iterator[None]:
    """Suppress warnings, such as statsmodels' on starting parameters and convergence.

    A fixed published order overparameterises most series, so most fits emit them.
    """
    with warnings.catch_warnings(action="ignore"):
        yield


def estimate_error_sd(errors: Floats, step_count: int) -> Floats:
    """Return the forecast error's standard deviation at horizons 1 to ``step_count``.

    White noise plus a random walk, ``variance = a + b * horizon``, is fitted by non-negative least
    squares to the squared ``errors``, which are shaped (origins, horizons), NaN if unobserved.
    """
    from scipy.optimize import nnls

    is_observed = np.isfinite(errors)
    horizons = np.nonzero(is_observed)[1] + 1.0
    (noise_variance, step_variance), _ = nnls(
        np.vander(horizons, 2, increasing=True), errors[is_observed] ** 2
    )
    return np.sqrt(noise_variance + step_variance * np.arange(1, step_count + 1))


def get_future_windows(values: Floats, origins: slice | Ints, horizon: int) -> Floats:
    """Return ``values[origin : origin + horizon]`` for each origin, padded with NaN.

    The result is shaped (origins, horizon).
    """
    padded = np.append(values, np.full(horizon - 1, np.nan))
    return np.lib.stride_tricks.sliding_window_view(padded, horizon)[origins]
