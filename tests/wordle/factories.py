"""Factories of small synthetic daily tables with known parameters."""

import numpy as np
import pandas as pd

from crowdlens.wordle.lexicon import load_lexicon
from crowdlens.wordle.outcomes.protocol import OUTCOMES

TYPICAL_SHARES = np.array([1.0, 6, 23, 33, 23, 11, 3])


def make_dates(day_count):
    return pd.date_range("2025-01-01", periods=day_count)


def make_count_days(log_ratios, *, noise=0.03, seed=0):
    """Return days with counts ``20_000 * exp(log_ratios + Normal(0, noise))``, rounded."""
    errors = np.random.default_rng(seed).normal(0, noise, len(log_ratios))
    reported = np.round(20_000 * np.exp(log_ratios + errors))
    return pd.DataFrame({"date": make_dates(len(log_ratios)), "reported": reported})


def make_share_days(shares, **columns):
    table = pd.DataFrame(np.asarray(shares, float), columns=OUTCOMES)
    return table.assign(date=make_dates(len(table)), **columns)


def make_full_days(day_count=80, *, seed=0):
    """Return days with all columns. Words with a repeated letter take more guesses."""
    rng, entries = np.random.default_rng(seed), load_lexicon().entries
    common = entries["word"][entries["listed"] & (entries["zipf"] > 3) & ~entries["plural"]]
    words = rng.choice(common, day_count, replace=False).tolist()
    difficulty = 0.3 * np.array([len(set(word)) < 5 for word in words]) + rng.normal(
        0, 0.1, day_count
    )
    shares = TYPICAL_SHARES * np.exp(difficulty[:, None] * np.arange(-3, 4))
    reported = make_count_days(-0.003 * np.arange(day_count), seed=seed + 1)["reported"]
    return make_share_days(
        np.round(100 * shares / shares.sum(axis=1, keepdims=True), 2),
        word=words,
        reported=reported,
        hard_mode=np.round(reported * rng.normal(0.1, 0.002, day_count)),
    )


def make_schedule(days, horizons, word="crane"):
    last_date = days["date"].iloc[-1]
    return pd.DataFrame({"date": last_date + pd.to_timedelta(horizons, unit="D"), "word": word})


def fit_and_forecast(model, days, horizons=(1,), *, draws=200, seed=0):
    rng = np.random.default_rng(seed)
    return model.fit(days, rng=rng).forecast(make_schedule(days, horizons), draws=draws, rng=rng)
