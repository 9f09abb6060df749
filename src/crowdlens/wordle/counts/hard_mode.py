"""Forecast of the fraction of a day's reports that are in hard mode."""

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.stats.intervals import compute_interval, summarize_normal
from crowdlens.wordle.dates import count_days_since, index_by_date
from crowdlens.wordle.timeseries.protocol import SeriesModel

MIN_MEDIAN_COUNT, POOLED_DAYS = 5, 60
"""If either mode's median daily count is below the minimum, the last ``POOLED_DAYS`` are pooled."""

DRAW_COUNT = 2000
COLUMNS = ("hard_share", "hard_share_low", "hard_share_high")


def forecast_hard_share(
    days: pd.DataFrame,
    dates: pd.DatetimeIndex,
    model: SeriesModel,
    *,
    level: float,
    rng: np.random.Generator,
) -> dict[str, Floats | float]:
    """Return the forecast and interval bounds on the future ``dates``, keyed by ``COLUMNS``.

    ``model`` forecasts the empirical logit ``log((hard + 0.5) / (normal + 0.5))``. If either mode's
    median count is below ``MIN_MEDIAN_COUNT``, a pooled estimate is used instead. The values are
    NaN if fewer than ``model.min_days`` days are known.
    """
    known = days[(days["hard_mode"] <= days["reported"]) & (days["reported"] > 0)]
    if len(known) < model.min_days:
        return dict.fromkeys(COLUMNS, np.nan)
    known = known.assign(normal_mode=known["reported"] - known["hard_mode"])
    recent = known.tail(POOLED_DAYS)
    if recent[["hard_mode", "normal_mode"]].median().min() < MIN_MEDIAN_COUNT:
        return dict(zip(COLUMNS, _estimate_pooled_share(recent, level, rng), strict=True))

    series = index_by_date(known)
    log_odds = np.log((series["hard_mode"] + 0.5) / (series["normal_mode"] + 0.5))
    horizons = count_days_since(dates, series.index[-1])
    mean, sd = np.array(model.fit_series(log_odds, rng=rng)(horizons[-1]))[:, horizons - 1]
    logits = summarize_normal(COLUMNS[0], mean, sd, level)
    return {name: 1 / (1 + np.exp(-logit.clip(-30, 30))) for name, logit in logits.items()}


def _estimate_pooled_share(
    days: pd.DataFrame, level: float, rng: np.random.Generator
) -> tuple[float, ...]:
    """Return the pooled hard-mode share of ``days``, and the bounds of its predictive interval.

    The interval is beta-binomial under the Jeffreys prior, for a player count resampled from
    ``days``.
    """
    hard_count, normal_count = days["hard_mode"].sum(), days["normal_mode"].sum()
    shares = rng.beta(hard_count + 0.5, normal_count + 0.5, DRAW_COUNT)
    player_counts = rng.choice(days["reported"].to_numpy(int), DRAW_COUNT)
    low, high = compute_interval(rng.binomial(player_counts, shares) / player_counts, level)
    share = hard_count / (hard_count + normal_count)
    return share, min(float(low), share), max(float(high), share)
