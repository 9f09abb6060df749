"""Contract tests of every registered count model."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from crowdlens.core.errors import InputError
from crowdlens.core.stats.intervals import compute_interval
from crowdlens.wordle.counts.protocol import CountModel
from crowdlens.wordle.models import COUNT_MODELS, build_count_model
from tests.wordle.factories import fit_and_forecast, make_count_days


@pytest.fixture(params=COUNT_MODELS.entries)
def model(request):
    return build_count_model(request.param)


def test_forecasts_are_positive_reproducible_and_widen_despite_missing_data(model):
    days = make_count_days(-0.004 * np.arange(90)).drop(index=[5, 50, 51, 52])
    days.loc[[0, 70, 89], "reported"] = np.nan
    original = days.copy()

    forecast, repeated = (fit_and_forecast(model, days, [1, 22, 43]) for _ in range(2))

    assert isinstance(model, CountModel)
    assert_frame_equal(days, original)
    assert (forecast.median.shape, forecast.draws.shape) == ((3,), (200, 3))
    assert forecast.median[0] == pytest.approx(20_000 * np.exp(-0.004 * 90), rel=0.12)
    low, high = compute_interval(forecast.draws, 0.9)
    assert np.all((low > 0) & (low < forecast.median) & (forecast.median < high))
    assert np.all(np.diff(high / low) > -1e-9)
    np.testing.assert_array_equal(forecast.draws, repeated.draws)


@pytest.mark.parametrize("count", [0, 70])
def test_constant_count_is_forecast_unchanged(model, count):
    days = make_count_days(np.zeros(40)).assign(reported=count)
    forecast = fit_and_forecast(model, days, [1, 30])
    np.testing.assert_allclose(forecast.draws, max(count, 0.5), rtol=0.1)


def test_insufficient_data_raises_with_minimum_day_count(model):
    with pytest.raises(InputError, match=r"At least \d+ days with reported .* has 3"):
        model.fit(make_count_days(np.zeros(3)), rng=np.random.default_rng(0))
