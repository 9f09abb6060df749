"""The protocol of models of the 1..6/X distribution."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.wordle.schema import OUTCOMES as OUTCOMES

GUESSES_PER_OUTCOME = np.arange(1.0, 8.0)
"""The number of guesses of each outcome in ``OUTCOMES``. A failure counts as seven."""


@dataclass(frozen=True)
class OutcomeForecast:
    """Percentages of players, in the order of ``OUTCOMES``. Each distribution sums to 100.

    Attributes
    ----------
    mean
        The point forecast, shaped (days, 7).
    draws
        Unrounded draws from the predictive distribution, shaped (draws, days, 7).
    rates
        Optional, for a small audience: the same draws before multinomial sampling of players.
    """

    mean: Floats
    draws: Floats
    rates: Floats | None = None


class OutcomeForecaster(Protocol):
    """A fitted model."""

    def forecast(
        self, schedule: pd.DataFrame, *, draws: int, rng: np.random.Generator
    ) -> OutcomeForecast:
        """Forecast each row of ``schedule``, which has the columns ``date`` and ``word``."""
        ...


@runtime_checkable
class OutcomeModel(Protocol):
    """An unfitted model: its options, which ``fit`` must not modify."""

    def fit(self, days: pd.DataFrame, *, rng: np.random.Generator) -> OutcomeForecaster:
        """Fit to cleaned ``days``, sorted by date, in which suspect values are NaN."""
        ...
