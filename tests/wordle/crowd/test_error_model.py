from dataclasses import replace

import numpy as np
import pytest

from crowdlens.wordle.crowd.error_model import FORECAST_VARIANCE_INFLATION, ErrorModel
from crowdlens.wordle.crowd.hazards import to_hazards, to_shares
from crowdlens.wordle.crowd.observations import Observations
from crowdlens.wordle.shipped import load_shipped_crowd

TYPICAL_SHARES = np.array([0.02, 0.08, 0.24, 0.32, 0.21, 0.09, 0.04])
COVARIANCE = 0.2**2 * (0.5 + 0.5 * np.eye(6))


@pytest.mark.parametrize(("player_count", "rounding"), [(10**7, 0), (400, 0), (10**7, 0.01)])
def test_recovers_word_effect_covariance_despite_sampling_and_rounding(player_count, rounding):
    rng, day_count = np.random.default_rng(0), 3000
    true_shares = to_shares(
        rng.multivariate_normal(
            to_hazards(TYPICAL_SHARES), COVARIANCE, day_count, method="cholesky"
        )
    )
    observed_shares = (rng.multinomial(player_count, true_shares) / player_count).round(
        2 if rounding else 9
    )
    observed = Observations(
        [],
        np.arange(day_count),
        observed_shares,
        np.full(day_count, player_count),
        np.full(day_count, rounding),
    )
    error_model = ErrorModel.fit(observed, np.tile(TYPICAL_SHARES, (day_count, 1)))
    sd = np.sqrt(np.diag(error_model.covariance) / FORECAST_VARIANCE_INFLATION)
    assert sd[1:5] == pytest.approx(0.2, rel=0.08)
    # Few of 400 players reach the last turn, where the delta method biases the estimate upward.
    assert 0.18 < sd[5] < (0.24 if player_count == 400 else 0.22)
    assert error_model.player_count == (400 if player_count == 400 else None)


def test_standard_deviation_grows_with_the_horizon_up_to_one_year():
    horizons = np.array([0, 180, 365, 3650])
    draws = ErrorModel(COVARIANCE).sample_rates(
        np.tile(TYPICAL_SHARES, (4, 1)), horizons, 4000, np.random.default_rng(0)
    )
    sd_now, sd_half_year, sd_year, sd_decade = draws[..., 2].std(axis=0)
    assert sd_now < sd_half_year < sd_year == pytest.approx(sd_decade)
    assert draws.sum(axis=2) == pytest.approx(1)


def test_a_small_audience_adds_sampling_noise():
    crowd = replace(load_shipped_crowd(), error_model=ErrorModel(1e-9 * COVARIANCE, 50))
    rng, day = np.random.default_rng(0), crowd.calibration.knots[-1:]
    forecast = crowd.sample_predictive(TYPICAL_SHARES[None], day, draw_count=4000, rng=rng)
    assert forecast.draws[:, 0, 3].std() == pytest.approx(100 * np.sqrt(0.32 * 0.68 / 50), rel=0.05)
    assert forecast.rates[:, 0, 3].std() < 1
