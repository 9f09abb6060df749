"""The origins of a rolling-origin backtest, and the training and test days of each."""

import datetime
from dataclasses import dataclass
from math import ceil, inf
from typing import Any

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError, check_range
from crowdlens.wordle.data.results import Results
from crowdlens.wordle.dates import MAX_HORIZON, count_days_since, parse_date

MAX_ORIGINS = 1000


@dataclass(frozen=True)
class Fold:
    """One split: the last training date, the days up to it, and the days to forecast."""

    origin: pd.Timestamp
    past: pd.DataFrame
    future: pd.DataFrame

    def forecast(self, model: Any, known_columns: list[str], *, draws: int, seed: int) -> Any:
        """Fit ``model`` to ``past``, and forecast from only the ``known_columns`` of ``future``."""
        # Seeding by origin makes the draws independent of which other folds and models run.
        rng = np.random.default_rng([seed, self.origin.toordinal()])
        fitted = model.fit(self.past.copy(), rng=rng)
        return fitted.forecast(self.future[known_columns].copy(), draws=draws, rng=rng)


def get_test_start(
    scorable_days: pd.DataFrame,
    start: str | datetime.date | None,
    test_fraction: float,
    max_test_days: float = inf,
) -> pd.Timestamp:
    """Return ``start`` or, if it is None, the first date of the default test period.

    That period is the last ``test_fraction`` of ``scorable_days``, up to ``max_test_days`` rows.
    """
    if start is None:
        return scorable_days["date"].iloc[
            -max(1, round(min(test_fraction * len(scorable_days), max_test_days)))
        ]
    return parse_date("The first day forecast", start)


@dataclass(frozen=True, kw_only=True)
class FoldPlan:
    """The origins and horizon of a backtest. A field that is None is derived from the others.

    Attributes
    ----------
    start
        The first date that is forecast.
    origins
        The maximum number of origins.
    every
        The days between origins; by default they are evenly spaced to the last date.
    horizon
        The days forecast from each origin; by default, up to the next origin.
    """

    start: pd.Timestamp
    origins: int | None
    every: int | None
    horizon: int | None

    def __post_init__(self) -> None:
        for name, maximum in (
            ("origins", MAX_ORIGINS),
            ("every", MAX_HORIZON),
            ("horizon", MAX_HORIZON),
        ):
            if (value := getattr(self, name)) is not None:
                check_range(name, value, 1, maximum)

    def make_folds(self, results: Results, scorable_days: pd.DataFrame) -> list[Fold]:
        """Split ``scorable_days`` by origin, skipping origins with no day to forecast.

        Each fold's ``past`` is cleaned again without later rows, to prevent leakage.
        """
        first_date, last_date = results.days["date"].iloc[0], scorable_days["date"].iloc[-1]
        if not first_date < self.start <= last_date:
            raise InputError(
                f"{results.name}: the first day forecast must be after {first_date:%Y-%m-%d} and "
                f"no later than {last_date:%Y-%m-%d}, not {self.start:%Y-%m-%d}."
            )
        test_day_count = (last_date - self.start).days + 1
        every = self.every or ceil(test_day_count / (self.origins or 1))
        offsets = range(-1, test_day_count - 1, every)[: self.origins]
        check_range("The number of origins", len(offsets), 1, MAX_ORIGINS)
        folds = []
        for origin in self.start + pd.to_timedelta(offsets, unit="D"):
            horizons = count_days_since(scorable_days["date"], origin)
            future = scorable_days[(horizons >= 1) & (horizons <= (self.horizon or every))]
            if len(future):
                folds.append(
                    Fold(origin, results.until(origin).days, future.reset_index(drop=True))
                )
        if not folds:
            raise InputError(f"{results.name}: no day that would be forecast has a known result.")
        return folds
