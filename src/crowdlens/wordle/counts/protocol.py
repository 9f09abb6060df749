"""The protocol of models of the daily number of reports."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats


@dataclass(frozen=True)
class CountForecast:
    """Numbers of reports, all positive.

    Attributes
    ----------
    median
        The point forecast, shaped (days,).
    draws
        Draws from each day's marginal predictive distribution, shaped (draws, days).
    """

    median: Floats
    draws: Floats


class CountForecaster(Protocol):
    """A fitted model."""

    def forecast(
        self, schedule: pd.DataFrame, *, draws: int, rng: np.random.Generator
    ) -> CountForecast:
        """Forecast each row of ``schedule``, whose ``date`` is after the training period."""
        ...


@runtime_checkable
class CountModel(Protocol):
    """An unfitted model: its options, which ``fit`` must not modify."""

    def fit(self, days: pd.DataFrame, *, rng: np.random.Generator) -> CountForecaster:
        """Fit to ``date`` and ``reported``, sorted by date, in which suspect values are NaN."""
        ...
