import datetime

import numpy as np
import pandas as pd
import pytest

from crowdlens import wordle
from crowdlens.cli.display import format_table
from crowdlens.core.registry import apply_defaults
from crowdlens.wordle.difficulty import DifficultyLevels
from crowdlens.wordle.models import build_count_model, build_outcome_model
from crowdlens.wordle.outcomes.protocol import OUTCOMES

PLAYER_COUNT = 6
TRUE_RESULTS = wordle.simulate_results(150)


def sample_club(player_count):
    shares = TRUE_RESULTS[list(OUTCOMES)].to_numpy(float)
    counts = np.random.default_rng(0).multinomial(player_count, shares / shares.sum(1)[:, None])
    club = TRUE_RESULTS[["date", "word"]].assign(reported=player_count)
    return club.join(pd.DataFrame(counts, columns=[f"n_{name}" for name in OUTCOMES]))


@pytest.fixture(scope="module")
def club_fit():
    return wordle.fit(sample_club(PLAYER_COUNT))


def test_a_zero_is_covered_by_an_interval_from_zero():
    forecasts = wordle.backtest(
        sample_club(PLAYER_COUNT), models=["mean", "crowd"], jobs=1
    ).forecasts
    is_inside = forecasts["actual"].between(
        forecasts["forecast_low"] - 1e-6, forecasts["forecast_high"] + 1e-6
    )
    assert forecasts["covered"].equals(is_inside)
    assert forecasts.query("model == 'crowd'")["covered"].mean() > 0.9


def test_levels_agree_with_the_percentile(club_fit):
    for word in ("train", "cloud", "eerie", "mummy"):
        summary = wordle.explain(word, fit=club_fit).summary.iloc[0]
        expected = DifficultyLevels((10, 30, 70, 90)).get_names([summary["percentile"]])
        assert [summary["difficulty"]] == expected


def test_levels_of_daily_means_recover_those_of_the_true_rates():
    club = wordle.read_results(sample_club(10)).days
    assert DifficultyLevels.from_days(club).thresholds == pytest.approx(
        DifficultyLevels.from_days(TRUE_RESULTS).thresholds, abs=0.15
    )


def test_interval_contains_its_estimate(club_fit):
    words = wordle.predict(["train", "mummy"], fit=club_fit).words
    for name in OUTCOMES:
        assert (words[f"{name}_low"] <= words[name]).all()
        assert (words[name] < words[f"{name}_high"]).all()


def test_interval_bounds_have_the_decimals_of_their_estimate():
    frame = pd.DataFrame({"fail": [0.595], "fail_low": [0.0], "fail_high": [2.0]})
    assert format_table(frame).endswith("0.595 [0.000, 2.000]")


def test_the_default_date_is_today_unless_the_fit_ends_later(club_fit):
    before = datetime.date.today()
    assert before <= wordle.predict("eerie").words["date"][0].date() <= datetime.date.today()
    expected_date = max(TRUE_RESULTS["date"].iloc[-1] + pd.Timedelta(days=1), pd.Timestamp(before))
    assert wordle.predict("eerie", fit=club_fit).words["date"][0] == expected_date


@pytest.mark.parametrize(
    ("model", "option", "expected"),
    [
        (build_count_model("audience:holidays=US"), "holidays", "US"),
        (build_count_model("audience"), "holidays", "GB"),
        (build_outcome_model("crowd:mode=all"), "mode", "all"),
        (wordle.Crowd(language="en"), "language", "en"),
        (wordle.Crowd(), "language", "de"),
    ],
)
def test_explicit_option_is_kept_even_if_it_equals_the_default(model, option, expected):
    assert (
        getattr(apply_defaults(model, holidays="GB", mode="hard", language="de"), option)
        == expected
    )
