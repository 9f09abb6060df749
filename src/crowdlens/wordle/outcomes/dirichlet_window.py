"""A Dirichlet-multinomial model of the outcome counts in a trailing window."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.errors import InputError, check_range
from crowdlens.wordle.data.results.layout import get_player_counts
from crowdlens.wordle.dates import compute_horizons, index_by_date, select_known_days
from crowdlens.wordle.outcomes.protocol import OUTCOMES, OutcomeForecast
from crowdlens.wordle.outcomes.shares import (
    bootstrap_forecast,
    normalize_shares,
    shares_of,
    with_shares,
)
from crowdlens.wordle.timeseries.holt_winters import HoltWinters
from crowdlens.wordle.timeseries.protocol import Extrapolator, NormalForecast


def to_counts(shares: Floats, totals: Floats) -> Ints:
    """Apportion ``totals`` among the outcomes by the largest remainder method.

    ``shares`` and the result are shaped (days, outcomes). Each row sums exactly to its total.

    >>> to_counts(np.array([[33.0, 33.0, 33.0]]), np.array([10.0]))
    array([[4, 3, 3]])
    """
    exact = normalize_shares(shares) / 100 * totals[:, None]
    floors = np.floor(exact)
    remainder_rank = np.argsort(np.argsort(floors - exact, axis=1, kind="stable"), axis=1)
    return (floors + (remainder_rank < (totals - floors.sum(axis=1))[:, None])).astype(int)


@dataclass(frozen=True, kw_only=True)
class DirichletWindow:
    """Pool the counts of a window of days. Missing dates are interpolated at half weight.

    Attributes
    ----------
    window
        The number of days pooled.
    prior
        The pseudo-count of every outcome, or seven of them.
    weighted
        Also weight each day by its player count divided by the mean player count.
    count
        The forecast of the player count: the training median, or Holt-Winters.
    inflation
        The multiplier of that forecast's variance, on the log scale.
    intervals
        Draw from the Dirichlet and then the multinomial, or resample the window's past errors.
    players
        The daily player count, for data that has none.
    """

    window: int = 14
    prior: tuple[float, ...] = (1.0,)
    weighted: bool = False
    count: Literal["median", "holt-winters"] = "median"
    inflation: float = 1.2
    intervals: Literal["dirichlet", "bootstrap"] = "dirichlet"
    players: int = 10_000

    def __post_init__(self) -> None:
        check_range("window", self.window, 1, 366)
        check_range("inflation", self.inflation, 0, 100)
        check_range("players", self.players, 1, 10**9)
        prior = np.atleast_1d(self.prior)
        if len(prior) not in (1, len(OUTCOMES)) or not np.all((prior > 0) & np.isfinite(prior)):
            raise InputError("prior must be one positive number, or seven such as 1/2/5/9/5/2/1.")

    def fit(self, days: pd.DataFrame, *, rng: np.random.Generator) -> FittedWindow:
        days = with_shares(days, needed=self.window + 1)
        players = get_player_counts(days)
        days = days.assign(players=players if players.notna().any() else float(self.players))
        observed = index_by_date(days)[[*OUTCOMES, "players"]]
        interpolated = observed.interpolate(limit_direction="both")
        daily_players = interpolated["players"]
        weights = np.where(observed["fail"].isna(), 0.5, 1.0)
        if self.weighted:
            weights = weights * (daily_players / daily_players.mean()).to_numpy()
        counts = to_counts(shares_of(interpolated), daily_players.round().to_numpy())
        pooled = pd.DataFrame(weights[:, None] * counts).rolling(self.window).sum().to_numpy()
        posteriors = pooled + self.prior
        next_day_forecasts = normalize_shares(posteriors[self.window - 1 : -1])
        errors = shares_of(observed)[self.window :] - next_day_forecasts
        log_players = np.log(daily_players.clip(lower=1))
        return FittedWindow(
            model=self,
            last_date=observed.index[-1],
            concentration=posteriors[-1],
            errors=errors[np.isfinite(errors).all(axis=1)],
            extrapolate_log_players=self._fit_player_count(days, log_players, rng),
        )

    def _fit_player_count(
        self, days: pd.DataFrame, log_players: pd.Series, rng: np.random.Generator
    ) -> Extrapolator:
        """Fit the model of the daily log player count that ``self.count`` selects."""
        if self.count == "holt-winters":
            select_known_days(days, ["players"], needed=HoltWinters.min_days)
            return HoltWinters().fit_series(log_players, rng=rng)
        sd = log_players.iloc[-self.window :].std(ddof=0)
        return lambda step_count: NormalForecast(
            np.full(step_count, log_players.median()), np.full(step_count, sd)
        )


@dataclass(frozen=True, kw_only=True)
class FittedWindow:
    """The last window's Dirichlet posterior, and the one-step-ahead errors of earlier windows."""

    model: DirichletWindow
    last_date: pd.Timestamp
    concentration: Floats
    errors: Floats
    extrapolate_log_players: Extrapolator

    def forecast(
        self, schedule: pd.DataFrame, *, draws: int, rng: np.random.Generator
    ) -> OutcomeForecast:
        horizons = compute_horizons(schedule["date"], self.last_date)
        point = np.tile(normalize_shares(self.concentration), (len(horizons), 1))
        if self.model.intervals == "bootstrap":
            return bootstrap_forecast(point, self.errors, draws, rng)
        shape = (draws, len(horizons))
        mean, sd = np.array(self.extrapolate_log_players(int(horizons.max())))[:, horizons - 1]
        log_player_draws = rng.normal(mean, sd * np.sqrt(self.model.inflation), shape)
        players = np.rint(np.exp(np.clip(log_player_draws, 0, np.log(1e9)))).astype(int)
        counts = rng.multinomial(players, rng.dirichlet(self.concentration, shape))
        return OutcomeForecast(point, 100 * counts / players[..., None])
