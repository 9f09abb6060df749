import sys
from dataclasses import dataclass, field

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from crowdlens.core.errors import InputError
from crowdlens.wordle.backtesting import backtest
from crowdlens.wordle.backtesting.leaderboard import NESTED_BASELINES, bootstrap_block_means
from crowdlens.wordle.backtesting.scoring import compute_ranked_probability_score
from crowdlens.wordle.outcomes.protocol import OUTCOMES, OutcomeForecast
from crowdlens.wordle.outcomes.shares import normalize_shares
from tests.wordle.factories import TYPICAL_SHARES, make_count_days, make_full_days, make_share_days


@dataclass
class ConstantModel:
    """A stub that forecasts ``shares``, uniform within ``half_width``, and records its inputs."""

    shares: np.ndarray
    half_width: float = 0.0
    inputs: list = field(default_factory=list)

    def fit(self, days, *, rng):
        self.inputs.append(days)
        return self

    def forecast(self, schedule, *, draws, rng):
        self.inputs.append(schedule)
        mean = np.tile(self.shares, (len(schedule), 1))
        return OutcomeForecast(
            mean, mean + np.linspace(-1, 1, draws)[:, None, None] * self.half_width
        )


@pytest.mark.parametrize(
    ("target", "models"),
    [
        (
            "outcomes",
            [
                "crowd",
                "forest-fixed:trees=20",
                "arima:order=1/0/0",
                "clr",
                "dirichlet-window",
                *NESTED_BASELINES,
            ],
        ),
        ("counts", ["default", "gru:epochs=2"]),
    ],
)
def test_changing_later_rows_changes_no_earlier_forecast(target, models):
    days = make_full_days(70)
    # An outlier relative to the earlier days but not to the changed ones, to detect leakage through
    # cleaning.
    days.loc[49, ["reported", "hard_mode"]] *= 20
    changed = days.copy()
    changed.loc[50:, ["reported", "hard_mode"]] *= 20
    changed.loc[50:, list(OUTCOMES)] = days.loc[50:, list(OUTCOMES)].to_numpy()[:, ::-1]
    changed.loc[60:, "word"] = make_full_days(10, seed=5)["word"].to_numpy()

    options = {"start": days["date"][50], "origins": 1, "horizon": 10, "jobs": 1}
    first, second = (
        backtest(table, target=target, models=models, **options).to_frame("forecasts")
        for table in (days, changed.iloc[:65])
    )
    forecast_columns = ["model", "date", "forecast", "forecast_low", "forecast_high"]
    assert_frame_equal(first[forecast_columns], second[forecast_columns], check_exact=True)
    assert not first["actual"].equals(second["actual"])


def test_model_is_refitted_per_origin_and_receives_only_future_dates_and_words():
    days, model = make_full_days(60), ConstantModel(TYPICAL_SHARES)
    rows = backtest(days, models=[model], start=days["date"][35], every=10).to_frame("days")
    assert [len(table) for table in model.inputs] == [35, 10, 45, 10, 55, 5]
    assert {tuple(table) for table in model.inputs[1::2]} == {("date", "word")}
    assert rows["horizon"].tolist() == [*range(1, 11), *range(1, 11), *range(1, 6)]


def test_scores_match_manual_calculation():
    days = make_share_days([TYPICAL_SHARES] * 20)
    biased_shares = TYPICAL_SHARES + np.array([0, 0, 4, -4, 0, 0, 0])
    models = {
        "biased": ConstantModel(biased_shares, half_width=0.4),
        "exact": ConstantModel(TYPICAL_SHARES),
    }
    result = backtest(days, models=models, origins=1, level=0.8)
    exact, biased = result.to_frame().to_dict("records")
    assert (exact["model"], exact["coverage"]) == ("exact", 1)
    assert exact["mse"] == pytest.approx(0)
    expected = {
        "days": 4,
        "mse": 32 / 7,
        "mae": 8 / 7,
        "rmse": (32 / 7) ** 0.5,
        "wape": 8,
        "guesses_mae": 0.04,
        "guesses_mae_high": 0.04,
        "rps": exact["rps"] + 0.04**2,
        "coverage": 5 / 7,
        "coverage_2_to_6": 3 / 5,
        # Rounding gives every interval zero width, so two have an error of 4 at a penalty of 10.
        "interval_score": 2 * 4 * 10 / 7,
        "gap_low": 32 / 7,
        "gap_high": 32 / 7,
    }
    assert {name: biased[name] for name in expected} == pytest.approx(expected)
    categories = result.to_frame("categories").set_index(["model", "outcome"])
    assert categories["coverage"]["biased"].tolist() == [1, 1, 0, 0, 1, 1, 1]


def test_ranked_probability_score_is_the_mean_over_players():
    forecast = np.array([2.0, 8, 20, 30, 25, 10, 5])
    outcome_scores = [
        ((np.cumsum(forecast) / 100 - (np.arange(7) >= k)) ** 2).sum() for k in range(7)
    ]
    assert compute_ranked_probability_score(TYPICAL_SHARES, forecast) == pytest.approx(
        TYPICAL_SHARES @ outcome_scores / 100
    )


def test_block_bootstrap_has_larger_sd_on_autocorrelated_data():
    rng = np.random.default_rng(0)
    autocorrelated = np.repeat(rng.normal(size=100), 4)[:, None]
    single, blocks = (
        bootstrap_block_means(autocorrelated, np.ones(400), block_length=n, rng=rng).std()
        for n in (1, 12)
    )
    assert single == pytest.approx(autocorrelated.std() / 20, rel=0.05)
    assert blocks == pytest.approx(autocorrelated.std() / 10, rel=0.25)


def test_true_model_is_calibrated_and_outlier_ranks_first_in_surprises():
    tilt = np.random.default_rng(0).normal(0, 0.1, 2000)
    tilt[1900] = 1
    days = make_share_days(normalize_shares(TYPICAL_SHARES * np.exp(np.outer(tilt, np.arange(7)))))
    result = backtest(days, models=NESTED_BASELINES, start=days["date"][1500], origins=1, jobs=1)
    calibration = result.to_frame("calibration").query("model == 'mean'")
    np.testing.assert_allclose(calibration["coverage"], calibration["level"], atol=0.08)
    assert result.to_frame("surprises")["date"][0] == days["date"][1900]
    assert result.to_frame("ladder")["model"].tolist() == list(NESTED_BASELINES)
    assert result.to_frame("horizons").query("model == 'mean'")["days"].sum() == 500


def test_forecasts_are_independent_of_jobs_and_other_models():
    days = make_full_days(50)
    alone = backtest(days, models="clr", jobs=1).to_frame("forecasts")
    with_other_model = backtest(days, models=["clr", "mean"], jobs=2).to_frame("forecasts")
    assert_frame_equal(alone, with_other_model.query("model == 'clr'"), check_exact=True)


def test_insufficient_data_skips_default_models_and_raises_for_named_ones():
    days = make_count_days(np.zeros(30))
    result = backtest(days, jobs=1)
    assert set(result.to_frame()["model"]) == {"audience", "last"}
    assert sum(note.startswith("Left out") for note in result.notes) == 2
    with pytest.raises(InputError, match="arima, fitted up to 2025-01-15: At least 20 days"):
        backtest(days, models=["last", "arima"], jobs=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2025-01-01"}, "must be after 2025-01-01"),
        ({"start": "2026-01-01"}, "no later than 2025-01-30"),
        ({"origins": 0}, "origins must be from 1"),
        ({"target": "counts", "models": ["last"]}, "needs days with reported"),
        ({"models": ["last"]}, "pass --target counts"),
        ({"models": [ConstantModel(TYPICAL_SHARES / 100)]}, "sum to 100"),
        ({"models": [ConstantModel(TYPICAL_SHARES[:6])]}, r"shaped \(3, 7\)"),
        ({"models": [ConstantModel(TYPICAL_SHARES * np.nan)]}, "NaN"),
        (
            {"models": [ConstantModel(TYPICAL_SHARES), ConstantModel(TYPICAL_SHARES[::-1])]},
            "Two models are called ConstantModel",
        ),
    ],
)
def test_invalid_options_raise_input_error(options, message):
    with pytest.raises(InputError, match=message):
        backtest(
            make_share_days([TYPICAL_SHARES] * 30), **{"models": ["mean"], "jobs": 1} | options
        )


def test_user_class_in_working_directory_appears_in_leaderboard(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "homework.py").write_text(
        "from crowdlens.wordle.outcomes.baseline import Baseline\nclass Mine(Baseline): ...\n"
    )
    make_full_days(40).to_csv("days.csv", index=False)
    models = ["--model", "homework:Mine:trend=true", "--model", "linear"]
    options = ["--from", "2025-02-01", "--jobs", 1, "--format", "csv"]
    leaderboard = cli("wordle", "backtest", "days.csv", *models, *options).frame
    assert leaderboard["model"].tolist() == models[1::2]
    assert leaderboard["mse"][0] == leaderboard["mse"][1] > 0
    assert leaderboard["days"].tolist() == [9, 9]


def test_holidays_option_is_passed_to_count_model():
    days = make_count_days(np.zeros(120))
    options = {"target": "counts", "origins": 1, "jobs": 1}
    default, from_argument, from_spec = (
        backtest(days, models=[model], holidays=holidays, **options).days["forecast_high"].tolist()
        for model, holidays in [
            ("audience", None),
            ("audience", "GB"),
            ("audience:holidays=GB", None),
        ]
    )
    assert from_argument == from_spec != default


@pytest.mark.parametrize(("day_count", "expected_day_count"), [(100, 50), (2000, 364)])
def test_counts_are_scored_on_the_last_half_up_to_a_year(day_count, expected_day_count):
    result = backtest(make_count_days(np.zeros(day_count)), models=["last"], jobs=1)
    assert result.days["date"].nunique() == expected_day_count
