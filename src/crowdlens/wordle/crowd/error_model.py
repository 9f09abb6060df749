"""Forecast errors: a random effect per word, drift of the level, and sampling noise."""

from dataclasses import dataclass

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.crowd.calibration import DAYS_PER_MONTH, MONTHLY_DRIFT_SD, TURN_BASIS
from crowdlens.wordle.crowd.hazards import compute_hazard_jacobian, to_hazards, to_shares
from crowdlens.wordle.crowd.observations import Observations

ERROR_DEGREES_OF_FREEDOM = 6
"""Of the multivariate Student t distribution of word effects."""

FORECAST_VARIANCE_INFLATION = 1.2
"""The ratio of the error variance on future days to the leave-one-out error variance."""

MAX_DRIFT_DAYS = 365
"""The horizon beyond which the drift variance stops growing."""

LARGE_AUDIENCE_SIZE = 20_000
"""The player count from which sampling noise is negligible relative to the word effect."""

_PRIOR_DAY_COUNT = 10
_PRIOR_COVARIANCE = 0.3**2 * 0.7 ** np.abs(np.subtract.outer(np.arange(6), np.arange(6)))


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """The distribution of forecast errors, in the log odds of solving at each turn.

    Attributes
    ----------
    covariance
        The covariance of a word's random effect, shaped (6, 6).
    player_count
        The daily sample size, or None if it is at least ``LARGE_AUDIENCE_SIZE``.
    """

    covariance: Floats
    player_count: int | None = None

    @classmethod
    def fit(cls, observed: Observations, loo_shares: Floats) -> ErrorModel:
        """Estimate the covariance of word effects from leave-one-out residuals, by EM.

        A day's residual in log odds is ``Normal(0, covariance + noise_covariance)``, where the
        second term is its sampling and rounding variance, transformed by the delta method. The
        estimate is shrunk toward ``_PRIOR_COVARIANCE``.
        """
        min_shares = np.maximum(observed.rounding / 4, 0.5 / observed.player_counts).clip(min=1e-4)
        observed_shares, expected_shares = (
            np.maximum(shares, min_shares[:, None]) for shares in (observed.shares, loo_shares)
        )
        residuals = to_hazards(observed_shares) - to_hazards(expected_shares)
        midpoint = (observed_shares + expected_shares) / 2
        jacobian = compute_hazard_jacobian(midpoint)
        noise_covariance = (
            jacobian * observed.compute_noise_variance(midpoint)[:, None, :]
        ) @ jacobian.mT

        covariance = _PRIOR_COVARIANCE
        for _ in range(30):
            gain = covariance @ np.linalg.inv(covariance + noise_covariance)
            word_effects = np.einsum("dij,dj->di", gain, residuals)
            scatter = word_effects.T @ word_effects + (covariance - gain @ covariance).sum(axis=0)
            covariance = (scatter + _PRIOR_DAY_COUNT * _PRIOR_COVARIANCE) / (
                len(residuals) + _PRIOR_DAY_COUNT
            )
            covariance = (covariance + covariance.T) / 2
        player_count = np.median(observed.player_counts[-DAYS_PER_MONTH:])
        return cls(
            FORECAST_VARIANCE_INFLATION * covariance,
            int(player_count) if player_count < LARGE_AUDIENCE_SIZE else None,
        )

    def sample_rates(
        self, shares: Floats, horizons: Ints, draw_count: int, rng: np.random.Generator
    ) -> Floats:
        """Sample the true rates around the expected ``shares``, shaped (draws, days, 7).

        ``horizons`` is each day's distance from the fitted period, in days. All days use the same
        error draws, each with its own cyclic shift, so a word's interval does not depend on the
        other words.
        """
        t_scale = np.sqrt(
            (ERROR_DEGREES_OF_FREEDOM - 2)
            / rng.chisquare(ERROR_DEGREES_OF_FREEDOM, (draw_count, 1))
        )
        word_effects = (
            t_scale * rng.standard_normal((draw_count, 6)) @ np.linalg.cholesky(self.covariance).T
        )
        drift = MONTHLY_DRIFT_SD * rng.standard_normal((draw_count, len(TURN_BASIS))) @ TURN_BASIS
        # At horizon 0, the estimated level has the variance of one month of drift.
        months = 1 + np.minimum(horizons, MAX_DRIFT_DAYS) / DAYS_PER_MONTH
        draw_indices = (
            np.arange(draw_count)[:, None] + rng.integers(draw_count, size=len(shares))
        ) % draw_count
        return to_shares(
            to_hazards(shares)
            + word_effects[draw_indices]
            + np.sqrt(months)[:, None] * drift[draw_indices]
        )
