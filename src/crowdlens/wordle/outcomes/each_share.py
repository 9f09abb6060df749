"""Series models fitted independently to each of the seven shares, then normalised."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.progress import track_progress
from crowdlens.wordle.dates import compute_horizons, index_by_date
from crowdlens.wordle.outcomes.protocol import OUTCOMES, OutcomeForecast
from crowdlens.wordle.outcomes.shares import normalize_shares, with_shares
from crowdlens.wordle.timeseries.arima import Arima
from crowdlens.wordle.timeseries.holt_winters import HoltWinters
from crowdlens.wordle.timeseries.protocol import Extrapolator, SeriesModel
from crowdlens.wordle.timeseries.recurrent import ArimaLstm, Lstm


class PerShareMixin:
    """Mixin that turns a ``SeriesModel`` into an ``OutcomeModel``."""

    def fit(self: SeriesModel, days: pd.DataFrame, *, rng: np.random.Generator) -> FittedShares:
        shares = index_by_date(with_shares(days, needed=self.min_days))
        extrapolators = []
        with track_progress("Fitting each share", len(OUTCOMES)) as advance:
            for outcome in OUTCOMES:
                extrapolators.append(self.fit_series(shares[outcome], rng=rng))
                advance()
        return FittedShares(shares.index[-1], extrapolators)


@dataclass(frozen=True)
class FittedShares:
    """One fitted series model per outcome, in the order of ``OUTCOMES``."""

    last_date: pd.Timestamp
    extrapolators: list[Extrapolator]

    def forecast(
        self, schedule: pd.DataFrame, *, draws: int, rng: np.random.Generator
    ) -> OutcomeForecast:
        horizons = compute_horizons(schedule["date"], self.last_date)
        forecasts = [extrapolate(int(horizons.max())) for extrapolate in self.extrapolators]
        mean, sd = np.stack(forecasts, axis=-1)[:, horizons - 1]
        share_draws = rng.normal(mean, sd, (draws, *mean.shape))
        return OutcomeForecast(normalize_shares(mean), normalize_shares(share_draws))


class HoltWintersShares(PerShareMixin, HoltWinters):
    """Holt-Winters on each share."""


class ArimaShares(PerShareMixin, Arima):
    """ARIMA on each share."""


class LstmShares(PerShareMixin, Lstm):
    """An LSTM on each share."""


class ArimaLstmShares(PerShareMixin, ArimaLstm):
    """The average of ARIMA and an LSTM on each share."""
