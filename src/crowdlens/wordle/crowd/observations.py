"""Observed daily shares, with their sampling and rounding variance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.crowd.calibration import to_day_numbers
from crowdlens.wordle.data.results.layout import get_player_counts
from crowdlens.wordle.outcomes.shares import shares_of


@dataclass(frozen=True, eq=False)
class Observations:
    """The days with a word and all seven shares.

    Attributes
    ----------
    days
        Day numbers, as from ``to_day_numbers``.
    shares
        Fractions that sum to one, shaped (days, 7).
    player_counts
        Each day's sample size; infinite if it is unknown.
    rounding
        Each day's rounding step: 0.01 for whole percentages, else 0.
    """

    words: list[str]
    days: Ints
    shares: Floats
    player_counts: Floats
    rounding: Floats

    @classmethod
    def from_days(cls, days: pd.DataFrame) -> Observations:
        """Build the observations from cleaned ``days`` with no missing word or share."""
        percentages = shares_of(days)
        player_counts = get_player_counts(days).ffill().bfill().fillna(np.inf)
        return cls(
            words=days["word"].tolist(),
            days=to_day_numbers(days["date"]),
            shares=percentages / percentages.sum(axis=1, keepdims=True),
            player_counts=player_counts.clip(lower=1).to_numpy(),
            rounding=np.where(np.isclose(percentages, percentages.round()).all(axis=1), 0.01, 0),
        )

    def compute_noise_variance(self, shares: Floats) -> Floats:
        """Return ``shares / player_counts + rounding**2 / 12``, shaped (days, 7).

        This is the variance that Poisson sampling and uniform rounding add to the true ``shares``.
        """
        return shares / self.player_counts[:, None] + self.rounding[:, None] ** 2 / 12
