"""Nested baselines: the mean, plus a trend, plus weekday effects, plus a recent window."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import check_range
from crowdlens.wordle.dates import count_days_since, encode_weekdays
from crowdlens.wordle.outcomes.protocol import OutcomeForecast
from crowdlens.wordle.outcomes.shares import bootstrap_forecast, shares_of, with_shares


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """Least-squares regression of each share on calendar features, then normalised.

    Attributes
    ----------
    trend
        Include a linear trend in time.
    weekday
        Include one intercept per weekday.
    window
        Add the mean residual of the last ``window`` days to the intercept.
    """

    trend: bool = False
    weekday: bool = False
    window: int = 0

    def __post_init__(self) -> None:
        check_range("window", self.window, 0, 366)

    @property
    def min_days(self) -> int:
        return max(2 + self.trend + 12 * self.weekday, self.window)

    def fit(self, days: pd.DataFrame, *, rng: np.random.Generator) -> FittedBaseline:
        days = with_shares(days, needed=self.min_days)
        return self.fit_regression(days["date"], shares_of(days))

    def fit_regression(self, dates: pd.Series, values: Floats) -> FittedBaseline:
        """Regress each column of ``values``, shaped (days, columns), on the design matrix."""
        last_date, mean = dates.iloc[-1], values.mean(axis=0)
        design_matrix = self.build_design_matrix(dates, last_date)
        # Centring makes the prediction for an unobserved weekday equal to the mean.
        coefficients = np.linalg.lstsq(design_matrix, values - mean)[0]
        residuals = values - mean - design_matrix @ coefficients
        intercept = mean + residuals[-self.window :].mean(axis=0) if self.window else mean
        return FittedBaseline(self, last_date, intercept, coefficients, residuals)

    def build_design_matrix(self, dates: pd.Series, last_date: pd.Timestamp) -> Floats:
        """Return the intercept columns (1 or 7) and, if ``trend``, the days since ``last_date``."""
        indicators = encode_weekdays(dates) if self.weekday else np.ones((len(dates), 1))
        if not self.trend:
            return indicators
        return np.column_stack([indicators, count_days_since(dates, last_date)])


@dataclass(frozen=True)
class FittedBaseline:
    """A fitted baseline."""

    model: Baseline
    last_date: pd.Timestamp
    intercept: Floats
    coefficients: Floats
    residuals: Floats

    def predict_values(self, dates: pd.Series) -> Floats:
        """Return ``intercept + design_matrix @ coefficients``, shaped (dates, columns)."""
        design_matrix = self.model.build_design_matrix(dates, self.last_date)
        return self.intercept + design_matrix @ self.coefficients

    def forecast(
        self, schedule: pd.DataFrame, *, draws: int, rng: np.random.Generator
    ) -> OutcomeForecast:
        return bootstrap_forecast(self.predict_values(schedule["date"]), self.residuals, draws, rng)
