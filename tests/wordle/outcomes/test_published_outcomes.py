from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_predict

from crowdlens.core.errors import InputError
from crowdlens.wordle.models import build_outcome_model
from crowdlens.wordle.outcomes.clr import from_log_ratios, to_log_ratios
from crowdlens.wordle.outcomes.dirichlet_window import to_counts
from crowdlens.wordle.outcomes.forest_search import Hyperparameters, cross_validate_grid
from crowdlens.wordle.outcomes.shares import compute_mean_guesses, normalize_shares
from tests.wordle.factories import (
    TYPICAL_SHARES,
    fit_and_forecast,
    make_full_days,
    make_schedule,
    make_share_days,
)

SHARE_SHIFT = np.array([0, 0, 1, -1, 0, 0, 0])


def forecast_mean(spec, days, horizons=(1,)):
    return fit_and_forecast(build_outcome_model(spec), days, horizons).mean


def test_each_nested_baseline_recovers_its_term():
    time = np.arange(77)
    line = TYPICAL_SHARES + np.outer(0.05 * time, SHARE_SHIFT)
    weekly = line + np.outer(3 * (time % 7 == 2), SHARE_SHIFT)
    horizons = range(1, 8)
    np.testing.assert_allclose(forecast_mean("mean", make_share_days(line))[0], line.mean(axis=0))
    np.testing.assert_allclose(
        forecast_mean("linear", make_share_days(line[:70]), horizons), line[70:]
    )
    np.testing.assert_allclose(
        forecast_mean("mean+trend+weekday", make_share_days(weekly[:70]), horizons), weekly[70:]
    )
    shifted = TYPICAL_SHARES + np.outer(4 * (time >= 60), SHARE_SHIFT)
    np.testing.assert_allclose(
        forecast_mean("mean:window=14", make_share_days(shifted))[0], shifted[-1]
    )


def test_clr_extrapolates_linear_trend_in_log_ratios():
    shares = normalize_shares(TYPICAL_SHARES * np.exp(np.outer(np.arange(40) / 100, np.arange(7))))
    np.testing.assert_allclose(
        forecast_mean("clr", make_share_days(shares[:30]), [10])[0], shares[-1]
    )


def test_clr_replaces_only_zeros():
    shares = np.array([0, 0.2, 20, 40, 30, 8, 1.8])
    replaced = normalize_shares(np.array([0.5, *shares[1:]]))
    np.testing.assert_allclose(
        from_log_ratios(to_log_ratios(normalize_shares(shares), 0.5)), replaced
    )


@given(st.lists(st.integers(0, 60), min_size=7, max_size=7).filter(any), st.integers(1, 10**6))
def test_counts_sum_exactly_and_stay_within_one_player(shares, total):
    counts = to_counts(np.array([shares], float), np.array([float(total)]))[0]
    assert counts.sum() == total
    assert np.abs(counts - total * np.array(shares) / sum(shares)).max() < 1


@pytest.mark.parametrize(
    ("options", "try3_count", "try4_count", "other_count"),
    [
        ("prior=1", 1 + 100 + 50, 1 + 50 + 300, 1),
        ("prior=0.5", 0.5 + 150, 0.5 + 350, 0.5),
        ("prior=2/2/10/20/2/2/2", 160, 370, 2),
        # The days' weights become 100, 200 / 2 and 300, over a mean of 175.
        ("weighted=true", 1 + (100**2 + 100 * 100) / 175, 1 + (100 * 100 + 300**2) / 175, 1),
    ],
)
def test_window_pools_counts_with_a_missing_date_at_half_weight(
    options, try3_count, try4_count, other_count
):
    all_try3, all_try4 = 100 * np.eye(7)[2:4]
    days = make_share_days(
        [TYPICAL_SHARES, TYPICAL_SHARES, all_try3, TYPICAL_SHARES, all_try4],
        reported=[175, 100, 100, 0, 300],
    ).drop(3)
    expected = np.array(
        [other_count, other_count, try3_count, try4_count, other_count, other_count, other_count]
    )
    mean = forecast_mean(f"dirichlet-window:window=3,{options}", days)[0]
    np.testing.assert_allclose(mean, normalize_shares(expected))


def test_window_draws_have_the_dirichlet_multinomial_variance():
    days = make_share_days([TYPICAL_SHARES] * 8, reported=500)
    draws = fit_and_forecast(
        build_outcome_model("dirichlet-window:window=7"), days, draws=20_000
    ).draws
    total, probability = 3507, (0.33 * 3500 + 1) / 3507
    variance = probability * (1 - probability) / 500 * (500 + total) / (1 + total)
    assert draws[:, 0, 3].var() == pytest.approx(100**2 * variance, rel=0.04)


def test_variance_inflation_widens_intervals():
    days = make_share_days(
        [TYPICAL_SHARES] * 30, reported=np.random.default_rng(0).integers(50, 500, 30)
    )
    plain, inflated = (
        fit_and_forecast(build_outcome_model(spec), days, draws=5000).draws[:, 0, 3].std()
        for spec in (f"dirichlet-window:count=holt-winters,inflation={n}" for n in (1, 6))
    )
    assert inflated > 1.2 * plain


def test_only_bootstrap_intervals_include_between_word_variance():
    days = make_full_days()
    narrow, wide = (
        fit_and_forecast(build_outcome_model(f"dirichlet-window:intervals={kind}"), days).draws[
            :, 0, 2
        ]
        for kind in ("dirichlet", "bootstrap")
    )
    assert wide.std() == pytest.approx(days["try3"].std(), rel=0.25)
    assert narrow.std() < wide.std() / 5


def test_forest_searches_its_grid_and_learns_from_the_word():
    days, rng = make_full_days(150), np.random.default_rng(0)
    forest = build_outcome_model("forest:trees=30,depth=5,leaf=70/2,split=2").fit(days, rng=rng)
    schedule = make_schedule(days, [1, 2], ["crane", "geese"])
    plain, repeated = compute_mean_guesses(forest.forecast(schedule, draws=1, rng=rng).mean)
    assert forest.hyperparameters.leaf == 2
    assert repeated > plain + 0.2


def test_series_model_raises_for_date_in_training_period():
    with pytest.raises(InputError, match="after the last day that it was fitted on, 2025-01-30"):
        forecast_mean("arima:order=0/1/0", make_full_days(30), [0])


def test_grid_search_matches_scikit_learn_cross_validation():
    model = build_outcome_model("forest:trees=40/20,depth=2/9,leaf=1/9,split=2,folds=3")
    fitted = model.fit(make_full_days(60), rng=np.random.default_rng(0))
    seed = fitted.regressor.random_state

    def compute_error(hyperparameters):
        predictions = cross_val_predict(
            hyperparameters.build_regressor(seed), fitted.features, fitted.shares, cv=3
        )
        return np.sum((predictions - fitted.shares) ** 2)

    grid = [Hyperparameters(*values) for values in product((40, 20), (2, 9), (1, 9), (2,))]
    expected = {hyperparameters: compute_error(hyperparameters) for hyperparameters in grid}
    assert cross_validate_grid(
        fitted.features, fitted.shares, grid, fold_count=3, seed=seed
    ) == pytest.approx(expected)
    assert fitted.hyperparameters == min(grid, key=expected.get)
