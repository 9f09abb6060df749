"""The protocol of univariate daily time-series models."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats


class NormalForecast(NamedTuple):
    """The predictive mean and standard deviation at each horizon, each shaped (step_count,)."""

    mean: Floats
    sd: Floats


type Extrapolator = Callable[[int], NormalForecast]
"""A fitted model: maps ``step_count`` to the forecast of that many days after the series."""


class SeriesModel(Protocol):
    """An unfitted model: its options."""

    @property
    def min_days(self) -> int:
        """The minimum number of observed values that ``fit_series`` requires."""
        ...

    def fit_series(self, series: pd.Series, *, rng: np.random.Generator) -> Extrapolator:
        """Fit to ``series``, which has daily frequency and NaN for missing values."""
        ...
