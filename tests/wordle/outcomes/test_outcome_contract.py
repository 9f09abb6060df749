"""Contract tests of every registered outcome model."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from crowdlens.core.errors import InputError
from crowdlens.wordle.models import OUTCOME_MODELS, build_outcome_model
from crowdlens.wordle.outcomes.protocol import OUTCOMES, OutcomeModel
from crowdlens.wordle.outcomes.shares import shares_of
from tests.wordle.factories import fit_and_forecast, make_full_days

FAST_OPTIONS = {
    "forest": ":trees=20,depth=2/4,leaf=2,split=10,folds=2",
    "lstm": ":epochs=10,rate=0.02",
    "arima-lstm": ":epochs=10,rate=0.02,order=0/1/1",
}


@pytest.fixture(params=OUTCOME_MODELS.entries)
def model(request):
    return build_outcome_model(request.param + FAST_OPTIONS.get(request.param, ""))


def test_forecasts_are_reproducible_distributions_despite_missing_data(model):
    days = make_full_days(60).drop(index=[10, 11, 40])
    days.loc[20, list(OUTCOMES)] = days.loc[21, "word"] = days.loc[22, "reported"] = np.nan
    original = days.copy()

    forecast, repeated = (fit_and_forecast(model, days, [9, 1, 9], draws=50) for _ in range(2))

    assert isinstance(model, OutcomeModel)
    assert_frame_equal(days, original)
    assert (forecast.mean.shape, forecast.draws.shape) == ((3, 7), (50, 3, 7))
    for shares in (forecast.mean, forecast.draws):
        assert shares.min() >= 0
        np.testing.assert_allclose(shares.sum(axis=-1), 100, rtol=1e-5)
    assert np.abs(forecast.mean - np.nanmean(shares_of(days), axis=0)).max() < 15
    assert forecast.draws[:, :, 3].std(axis=0).min() > 0
    np.testing.assert_array_equal(forecast.draws, repeated.draws)


def test_insufficient_data_raises_with_minimum_day_count(model):
    with pytest.raises(InputError, match=r"(?i)at least \d+"):
        model.fit(make_full_days(1), rng=np.random.default_rng(0))
