"""Operations on the seven outcome percentages, shared by several models."""

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.wordle.dates import select_known_days
from crowdlens.wordle.outcomes.protocol import GUESSES_PER_OUTCOME, OUTCOMES, OutcomeForecast


def normalize_shares(shares: Floats) -> Floats:
    """Clip ``shares`` below at 1e-12, and scale the last axis to sum to 100."""
    positive = np.maximum(shares, 1e-12)
    return 100 * positive / positive.sum(axis=-1, keepdims=True)


def with_shares(days: pd.DataFrame, *, needed: int, also: tuple[str, ...] = ()) -> pd.DataFrame:
    """Return the rows of ``days`` with known shares, each normalised to sum to 100.

    The columns in ``also`` must be known too. Raise ``InputError`` if fewer than ``needed`` rows
    remain.
    """
    known = select_known_days(days, [*also, *OUTCOMES], needed=needed)
    return known.assign(**dict(zip(OUTCOMES, normalize_shares(shares_of(known)).T, strict=True)))


def shares_of(days: pd.DataFrame) -> Floats:
    """Return the seven percentages, shaped (days, 7)."""
    return days[list(OUTCOMES)].to_numpy(float)


def compute_mean_guesses(shares: Floats) -> Floats:
    """Return ``sum(k * p[k] for k in 1..7)``, where ``p`` is ``shares`` scaled to sum to 1.

    A failure counts as seven guesses. ``shares`` is shaped (..., 7), and the result (...).
    """
    return normalize_shares(shares) @ GUESSES_PER_OUTCOME / 100


def resample_residuals(
    point: Floats, residuals: Floats, draw_count: int, rng: np.random.Generator
) -> Floats:
    """Add rows of ``residuals``, sampled with replacement, to each row of ``point``.

    ``point`` is shaped (days, 7), ``residuals`` (training days, 7), and the result (draw_count,
    days, 7).
    """
    return point + rng.choice(residuals, (draw_count, len(point)))


def bootstrap_forecast(
    point: Floats, residuals: Floats, draws: int, rng: np.random.Generator
) -> OutcomeForecast:
    """Return a forecast with mean ``point`` and ``draws`` residual-bootstrap draws.

    ``point`` is shaped (days, 7) and ``residuals`` (training days, 7). The mean and the draws are
    normalised to sum to 100.
    """
    return OutcomeForecast(
        normalize_shares(point), normalize_shares(resample_residuals(point, residuals, draws, rng))
    )
