"""Regression on centred log-ratios (Aitchison, 1986), whose forecasts sum to 100."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import check_range
from crowdlens.wordle.outcomes.baseline import Baseline, FittedBaseline
from crowdlens.wordle.outcomes.protocol import OutcomeForecast
from crowdlens.wordle.outcomes.shares import (
    normalize_shares,
    resample_residuals,
    shares_of,
    with_shares,
)


def to_log_ratios(shares: Floats, zero: float) -> Floats:
    """Return the centred log-ratios ``log(shares) - mean(log(shares))`` over the last axis.

    Shares below 1e-9 are first replaced by ``zero``, a percentage.
    """
    log_shares = np.log(np.where(shares < 1e-9, zero, shares))
    return log_shares - log_shares.mean(axis=-1, keepdims=True)


def from_log_ratios(ratios: Floats) -> Floats:
    """Invert ``to_log_ratios``: return ``100 * softmax(ratios)`` over the last axis."""
    return normalize_shares(np.exp(ratios - ratios.max(axis=-1, keepdims=True)))


@dataclass(frozen=True, kw_only=True)
class Clr:
    """A linear trend in each centred log-ratio, with residual-bootstrap intervals.

    Attributes
    ----------
    zero
        The percentage that replaces a share of 0 before taking logs.
    weekday
        Include one intercept per weekday.
    """

    zero: float = 0.5
    weekday: bool = False

    def __post_init__(self) -> None:
        check_range("zero", self.zero, 1e-6, 1)

    def fit(self, days: pd.DataFrame, *, rng: np.random.Generator) -> FittedClr:
        baseline = Baseline(trend=True, weekday=self.weekday)
        days = with_shares(days, needed=baseline.min_days)
        return FittedClr(
            baseline.fit_regression(days["date"], to_log_ratios(shares_of(days), self.zero))
        )


@dataclass(frozen=True)
class FittedClr:
    """The regression fitted to the centred log-ratios."""

    regression: FittedBaseline

    def forecast(
        self, schedule: pd.DataFrame, *, draws: int, rng: np.random.Generator
    ) -> OutcomeForecast:
        point = self.regression.predict_values(schedule["date"])
        ratio_draws = resample_residuals(point, self.regression.residuals, draws, rng)
        return OutcomeForecast(from_log_ratios(point), from_log_ratios(ratio_draws))
