"""Holt-Winters exponential smoothing: a level, a trend and a weekly season."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.wordle.timeseries.fitting import standardize_series, suppress_warnings
from crowdlens.wordle.timeseries.protocol import Extrapolator, NormalForecast


@dataclass(frozen=True, kw_only=True)
class HoltWinters:
    """Additive Holt-Winters. Missing days are interpolated.

    Attributes
    ----------
    damped
        Damp the trend.
    weekly
        Include the seven-day season.
    """

    damped: bool = False
    weekly: bool = True

    min_days = 21

    def fit_series(self, series: pd.Series, *, rng: np.random.Generator) -> Extrapolator:
        from statsmodels.tsa.exponential_smoothing.ets import ETSModel

        values, centre, scale = standardize_series(series.interpolate())
        with suppress_warnings():
            fitted = ETSModel(
                pd.Series(values),
                trend="add",
                damped_trend=self.damped,
                seasonal="add" if self.weekly else None,
                seasonal_periods=7,
            ).fit(disp=False)

        def extrapolate(step_count: int) -> NormalForecast:
            prediction = fitted.get_prediction(len(values), len(values) + step_count - 1)
            mean = np.asarray(prediction.predicted_mean)
            variance = np.asarray(prediction.var_pred_mean)
            return NormalForecast(centre + scale * mean, scale * np.sqrt(variance))

        return extrapolate
