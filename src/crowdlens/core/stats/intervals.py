"""Central intervals and proper scoring rules."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from crowdlens.core.arrays import Bools, Floats
from crowdlens.core.errors import check_level


def compute_interval(draws: ArrayLike, level: float) -> tuple[Floats, Floats]:
    """Return the ``(1 - level) / 2`` and ``(1 + level) / 2`` quantiles of ``draws`` on axis 0.

    >>> [float(bound) for bound in compute_interval(np.arange(101), 0.5)]
    [25.0, 75.0]
    """
    check_level(level)
    # One vectorised sort along contiguous memory is many times faster than ``np.quantile``.
    ordered = np.array(np.moveaxis(np.asarray(draws), 0, -1), dtype=float, order="C")
    ordered.sort()
    last = ordered.shape[-1] - 1

    def compute_quantile(probability: float) -> Floats:
        index, fraction = divmod(probability * last, 1)
        left, right = ordered[..., int(index)], ordered[..., min(int(index) + 1, last)]
        return np.where(np.isnan(ordered[..., last]), np.nan, left + fraction * (right - left))[()]

    return compute_quantile((1 - level) / 2), compute_quantile((1 + level) / 2)


def summarize_draws(name: str, draws: ArrayLike, level: float) -> dict[str, Floats]:
    """Return the columns ``name`` (the mean of the draws), ``name_low`` and ``name_high``."""
    low, high = compute_interval(draws, level)
    mean = np.asarray(draws).mean(axis=0, dtype=float)
    return {name: mean, f"{name}_low": low, f"{name}_high": high}


def summarize_normal(name: str, mean: Floats, sd: Floats, level: float) -> dict[str, Floats]:
    """Return the columns ``name``, ``name_low`` and ``name_high`` of a normal distribution."""
    half_width = NormalDist().inv_cdf((1 + level) / 2) * sd
    return {name: mean, f"{name}_low": mean - half_width, f"{name}_high": mean + half_width}


def is_covered(truth: Floats, low: Floats, high: Floats) -> Bools:
    """Return ``low <= truth <= high``, elementwise."""
    return (low <= truth) & (truth <= high)


def compute_interval_score(truth: Floats, low: Floats, high: Floats, level: float) -> Floats:
    """Return ``high - low + 2 / (1 - level) * distance(truth, [low, high])``, elementwise.

    This is the interval score of Gneiting and Raftery (2007). Lower is better.
    """
    return high - low + 2 / (1 - level) * np.abs(truth - np.clip(truth, low, high))


def compute_crps(truth: Floats, draws: Floats) -> Floats:
    """Return the continuous ranked probability score, ``E|X - truth| - E|X - X'| / 2``.

    ``draws`` has shape (draws, n) or (draws,), and the result has the shape of one draw. Sorting
    gives the second term in O(draws log draws). Lower is better.
    """
    draw_count = len(draws)
    half_mean_difference = (
        np.arange(1 - draw_count, draw_count, 2) @ np.sort(draws, axis=0) / draw_count**2
    )
    return np.abs(draws - truth).mean(axis=0) - half_mean_difference
