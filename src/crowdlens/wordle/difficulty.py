"""Five named difficulty levels, and the probability of each under a forecast."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.data.results.layout import get_player_counts
from crowdlens.wordle.outcomes.protocol import GUESSES_PER_OUTCOME, OutcomeForecast
from crowdlens.wordle.outcomes.shares import compute_mean_guesses, shares_of, with_shares

LEVELS = ("very easy", "easy", "medium", "hard", "very hard")
LEVEL_COLUMNS = tuple(f"p_{name.replace(' ', '_')}" for name in LEVELS)

QUANTILES = (0.1, 0.3, 0.7, 0.9)
"""The quantiles of daily mean guesses that separate the levels."""

MAX_NOISE_FRACTION = 0.05
"""Up to this fraction of their variance, sampling noise in the daily means is ignored."""


def compute_noise_fraction(shares: Floats, player_counts: Floats) -> float:
    """Return the fraction of the variance of daily mean guesses that is sampling noise.

    ``shares`` are fractions, shaped (days, 7), and ``player_counts`` is shaped (days,). A day's
    noise variance is the pooled within-day variance of guesses divided by its player count.
    """
    means, inverse_counts = shares @ GUESSES_PER_OUTCOME, 1 / np.maximum(player_counts, 1)
    within_variance = (shares @ GUESSES_PER_OUTCOME**2 - means**2).sum() / max(
        (1 - inverse_counts).sum(), 1e-9
    )
    return float(within_variance * inverse_counts.mean() / max(means.var(), 1e-9))


@dataclass(frozen=True)
class DifficultyLevels:
    """The four thresholds between difficulty levels, in mean guesses.

    >>> DifficultyLevels((3.6, 3.9, 4.3, 4.7)).get_names([3.2, 4.0, 4.8])
    ['very easy', 'medium', 'very hard']
    """

    thresholds: tuple[float, ...]

    @classmethod
    def from_mean_guesses(cls, guesses: Floats) -> DifficultyLevels:
        """Return the levels whose thresholds are the ``QUANTILES`` of the mean ``guesses``."""
        return cls(tuple(np.quantile(guesses, QUANTILES).tolist()))

    @classmethod
    def from_days(cls, days: pd.DataFrame) -> DifficultyLevels:
        """Return the levels of cleaned ``days``, corrected for sampling noise.

        Daily means are shrunk toward their mean until their variance is the between-word variance.
        """
        days = with_shares(days, needed=1)
        shares, player_counts = (
            shares_of(days) / 100,
            get_player_counts(days).fillna(np.inf).to_numpy(),
        )
        means, noise_fraction = (
            compute_mean_guesses(shares),
            compute_noise_fraction(shares, player_counts),
        )
        if noise_fraction > MAX_NOISE_FRACTION:
            shrinkage = np.sqrt(max(1 - noise_fraction, MAX_NOISE_FRACTION))
            means = means.mean() + shrinkage * (means - means.mean())
        return cls.from_mean_guesses(means)

    def classify_guesses(self, guesses: Floats) -> Ints:
        """Return the level index of each mean in ``guesses``, from 0 (very easy) to 4."""
        return np.searchsorted(self.thresholds, guesses)

    def get_names(self, guesses: Floats) -> list[str]:
        """Return the level name of each mean in ``guesses``."""
        return [LEVELS[level] for level in self.classify_guesses(guesses)]

    def compute_probabilities(self, forecast: OutcomeForecast) -> Floats:
        """Return the fraction of each day's draws in each level, shaped (days, 5)."""
        level_draws = self.classify_guesses(
            compute_mean_guesses(forecast.draws if forecast.rates is None else forecast.rates)
        )
        return np.stack(
            [(level_draws == level).mean(axis=0) for level in range(len(LEVELS))], axis=1
        )

    def describe(self) -> str:
        """Return a note that lists the thresholds."""
        thresholds = ", ".join(f"{threshold:.2f}" for threshold in self.thresholds)
        return f"Levels run from very easy to very hard, and change at {thresholds} mean guesses."
