"""ARIMA, fitted by maximum likelihood. The Kalman filter handles missing values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crowdlens.core.errors import check_range
from crowdlens.wordle.timeseries.fitting import standardize_series, suppress_warnings
from crowdlens.wordle.timeseries.protocol import Extrapolator, NormalForecast


@dataclass(frozen=True, kw_only=True)
class Arima:
    """ARIMA(p, d, q), with the published order by default."""

    order: tuple[int, int, int] = (3, 1, 1)

    def __post_init__(self) -> None:
        for name, value, maximum in zip("pdq", self.order, (14, 2, 14), strict=True):
            check_range(f"The order's {name}", value, 0, maximum)

    @property
    def min_days(self) -> int:
        return 10 + 2 * sum(self.order)

    def fit_standardized(self, series: pd.Series) -> Any:
        """Return the statsmodels ``ARIMAResults`` for the standardised ``series``."""
        from statsmodels.tsa.arima.model import ARIMA

        values, _, _ = standardize_series(series)
        with suppress_warnings():
            return ARIMA(values, order=self.order).fit(cov_type="none")

    def fit_series(self, series: pd.Series, *, rng: np.random.Generator) -> Extrapolator:
        _, centre, scale = standardize_series(series)
        fitted = self.fit_standardized(series)

        def extrapolate(step_count: int) -> NormalForecast:
            prediction = fitted.get_forecast(step_count)
            return NormalForecast(
                centre + scale * prediction.predicted_mean, scale * prediction.se_mean
            )

        return extrapolate
