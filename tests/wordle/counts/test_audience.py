import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.wordle import audiences
from crowdlens.core.stats.intervals import compute_interval, is_covered
from crowdlens.wordle.backtesting import backtest
from crowdlens.wordle.counts.audience import AudienceModel
from crowdlens.wordle.counts.decomposition import decompose_series
from tests.wordle.factories import fit_and_forecast, make_count_days, make_dates

TIME = np.arange(400)


def forecast_log_ratios(log_ratios, horizons, **options):
    median = fit_and_forecast(
        AudienceModel(), make_count_days(log_ratios, **options), horizons
    ).median
    return np.log(median / 20_000)


def test_decomposition_recovers_weekdays_a_holiday_an_outlier_and_a_jump():
    index = make_dates(400)
    log_ratios = 0.002 * TIME - 0.2 * (index.day_of_week == 5) - 0.4 * (index == "2025-12-25")
    log_ratios += 0.5 * (TIME == 100) + 0.4 * (TIME >= 200)
    decomposition = decompose_series(
        np.log(make_count_days(log_ratios).set_index("date")["reported"]), "US"
    )
    np.testing.assert_allclose(
        decomposition.weekdays["effect"], 0.2 / 7 - 0.2 * np.eye(7)[5], atol=0.015
    )
    assert decomposition.holidays["effect"]["Christmas Day"] == pytest.approx(-0.4, abs=0.07)
    assert decomposition.holidays["effect"].drop("Christmas Day").abs().max() < 0.04
    assert decomposition.outliers[index[100]] == pytest.approx(0.5, abs=0.08)
    assert len(decomposition.outliers) <= 2
    assert decomposition.jumps.to_dict() == {index[200]: pytest.approx(0.4, abs=0.06)}


def test_holiday_effect_observed_once_is_forecast():
    log_ratios = -0.4 * (make_dates(700) == "2025-12-25")
    eve, christmas = forecast_log_ratios(log_ratios, [23, 24])
    assert (eve, christmas) == (pytest.approx(0, abs=0.03), pytest.approx(-0.4, abs=0.08))


@pytest.mark.parametrize(
    ("shifted_day_count", "expected"), [(1, 0), (2, 0.6), (3, 0.6), (5, 0.6), (20, 0.6)]
)
def test_one_shifted_final_day_is_an_outlier_and_more_are_a_jump(shifted_day_count, expected):
    log_ratios = 0.6 * (TIME[:120] >= 120 - shifted_day_count)
    np.testing.assert_allclose(forecast_log_ratios(log_ratios, [1, 30]), expected, atol=0.08)


@pytest.mark.parametrize("slope", [0.006, 0, -0.008])
def test_constant_trend_is_extrapolated(slope):
    assert forecast_log_ratios(slope * TIME[:300], [60])[0] == pytest.approx(slope * 359, abs=0.06)


def test_decline_that_has_stopped_is_not_extrapolated():
    log_ratios = -0.012 * np.minimum(TIME[:220], 150)
    forecasts = [forecast_log_ratios(log_ratios, [60], seed=seed)[0] for seed in range(6)]
    assert np.mean(forecasts) == pytest.approx(log_ratios[-1], abs=0.08)


@pytest.mark.parametrize("selection", [slice(None, None, 7), slice(0, 14), np.r_[0:60, 250:300]])
def test_sparse_or_short_history_gives_narrow_covering_intervals(selection):
    days = make_count_days(0.002 * TIME).iloc[selection]
    expected = 20_000 * np.exp(0.002 * (days.index[-1] + 7))
    low, high = compute_interval(fit_and_forecast(AudienceModel(), days, [7]).draws, 0.9)
    assert expected / 1.3 < low[0] < expected < high[0] < expected * 1.3


def test_intervals_cover_small_poisson_counts():
    counts = np.random.default_rng(0).poisson(12, 500)
    days = pd.DataFrame({"date": make_dates(200), "reported": counts[:200]})
    low, high = compute_interval(
        np.rint(fit_and_forecast(AudienceModel(), days, range(1, 61)).draws), 0.9
    )
    assert 0.85 < is_covered(counts[200:].reshape(5, 60), low, high).mean() < 0.99


@pytest.mark.parametrize("shape", ["levels off", "grows exponentially", "jumps up"])
def test_mape_is_within_ten_percent_of_best_on_simulated_audiences(shape):
    table = audiences.score_models(shape, range(2), ["default"], jobs=1)
    assert table["mape"]["audience"] <= 1.1 * table["mape"].min()
    assert table["foreseeable"]["audience"] >= 0.8


def test_accuracy_on_the_contest_file(real_data):
    path = real_data / "wordle/Problem_C_Data_Wordle.xlsx"
    backtest_options = {"target": "counts", "start": "2022-06-06", "origins": 11, "jobs": 1}
    leaderboard = (
        backtest(path, models=["audience", "last"], **backtest_options)
        .to_frame()
        .set_index("model")
    )
    assert leaderboard["mape"]["last"] == pytest.approx(14.3, abs=0.05)
    assert leaderboard["mape"]["audience"] <= 5.5
    assert 0.85 <= leaderboard["coverage"]["audience"] <= 0.95


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1, 2, 50, 51, 10**4, 10**9]), st.sampled_from([1, 1, 1, 7, 90])
        ),
        min_size=14,
        max_size=30,
    )
)
def test_any_counts_and_gaps_give_a_finite_forecast(rows):
    counts, gaps = np.array(rows).T
    days = pd.DataFrame({"date": make_dates(gaps.sum())[gaps.cumsum() - 1], "reported": counts})
    assert np.isfinite(fit_and_forecast(AudienceModel(), days, [1, 60], draws=10).draws).all()
