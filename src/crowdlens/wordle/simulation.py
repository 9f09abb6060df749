"""A synthetic table of daily results, for trying crowdlens without a file."""

import numpy as np
import pandas as pd

from crowdlens.core.errors import check_range
from crowdlens.wordle.crowd.calibration import to_day_numbers
from crowdlens.wordle.outcomes.protocol import OUTCOMES
from crowdlens.wordle.shipped import load_shipped_crowd

FIRST_DAY, FIRST_PUZZLE = "2030-01-01", 3118
"""A date and its puzzle number, later than every day to which a known correction applies."""

MAX_SIMULATED_DAYS = 10_000
WEEKDAY_EFFECTS = np.array([0.01, 0.02, 0.02, 0.01, 0.01, -0.03, -0.04])


def simulate_results(days: int = 240, *, seed: int = 0) -> pd.DataFrame:
    """Return ``date, puzzle, word, reported, hard_mode, try1..try6, fail`` for synthetic days.

    Shares are sampled from the shipped fit's predictive distribution on random words, and rounded
    to whole percentages. The daily count decays toward a floor and is lower at weekends. The
    hard-mode share rises toward 10%.

    >>> simulate_results(3).shape
    (3, 12)
    """
    check_range("days", days, 1, MAX_SIMULATED_DAYS)
    rng, crowd = np.random.default_rng(seed), load_shipped_crowd()
    dates, day_indices = pd.date_range(FIRST_DAY, periods=days), np.arange(days)
    words = np.resize(
        rng.permutation(crowd.game.lexicon.select_likely_answers(MAX_SIMULATED_DAYS)), days
    ).tolist()

    last_fitted_day = to_day_numbers([crowd.period[1]] * days)
    expected = crowd.predict_shares(words, last_fitted_day, seed=seed, game_count=500)
    shares = np.concatenate(
        [
            crowd.sample_predictive(
                day_shares[None], last_fitted_day[:1], draw_count=1, rng=rng
            ).draws[0]
            for day_shares in expected
        ]
    )

    trend = 15_000 + 200_000 * (1 + day_indices / 60) ** -1.5
    reported = trend * np.exp(WEEKDAY_EFFECTS[dates.day_of_week] + rng.normal(0, 0.04, days))
    hard_share = (0.1 - 0.07 * np.exp(-day_indices / 120)) * np.exp(rng.normal(0, 0.02, days))
    return pd.DataFrame(
        {
            "date": dates,
            "puzzle": FIRST_PUZZLE + day_indices,
            "word": words,
            "reported": reported.round().astype(int),
            "hard_mode": (reported * hard_share).round().astype(int),
            **dict(zip(OUTCOMES, shares.round().astype(int).T, strict=True)),
        }
    )
