"""The naive baseline: the forecast at every horizon is the last observed count."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.wordle.counts.scales import OnLogs
from crowdlens.wordle.timeseries.fitting import estimate_error_sd, get_future_windows
from crowdlens.wordle.timeseries.protocol import Extrapolator, NormalForecast

RECENT_DAYS = 90


@dataclass(frozen=True)
class LastCount(OnLogs):
    """The last observed count, with intervals from its errors over the last ``RECENT_DAYS``."""

    min_days = 5

    def fit_series(self, series: pd.Series, *, rng: np.random.Generator) -> Extrapolator:
        recent = series.interpolate().to_numpy()[-RECENT_DAYS:]
        errors = get_future_windows(recent, slice(1, None), RECENT_DAYS) - recent[:-1, None]
        return lambda step_count: NormalForecast(
            np.full(step_count, recent[-1]), estimate_error_sd(errors, step_count)
        )
