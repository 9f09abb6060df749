"""Every function that runs a user-defined model validates its forecast."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pytest

from crowdlens import wordle
from crowdlens.core.errors import InputError
from tests.wordle.factories import TYPICAL_SHARES, make_full_days


@dataclass
class StubModel:
    make_forecast: object

    def fit(self, days, *, rng):
        return self

    def forecast(self, schedule, *, draws, rng):
        return self.make_forecast(np.tile(TYPICAL_SHARES, (len(schedule), 1)))


ENTRY_POINTS = {
    "predict": lambda days, model: wordle.predict("crane", data=days, model=model),
    "backtest": lambda days, model: wordle.backtest(days, models=[model], origins=1),
    "levels": lambda days, model: wordle.compare_levels(days, models=[model]),
}


@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
@pytest.mark.parametrize(
    ("make_forecast", "message"),
    [
        (lambda shares: wordle.OutcomeForecast(shares / 100, shares[None]), "sum to 100"),
        (lambda shares: wordle.OutcomeForecast(shares, shares[None] / 100), "sum to 100"),
        (lambda shares: wordle.CountForecast(shares, shares), "not CountForecast.*--target counts"),
        (lambda shares: shares, r"must return OutcomeForecast\(mean, draws\)"),
    ],
)
def test_forecast_of_wrong_type_or_scale_raises(entry_point, make_forecast, message):
    with pytest.raises(InputError, match=message):
        ENTRY_POINTS[entry_point](make_full_days(30), StubModel(make_forecast))


def test_data_frames_and_lists_are_converted_to_arrays():
    model = StubModel(lambda shares: wordle.OutcomeForecast(pd.DataFrame(shares), [shares] * 3))
    assert (
        ENTRY_POINTS["predict"](make_full_days(30), model).words["try4"].item() == TYPICAL_SHARES[3]
    )


def test_outcome_model_used_as_count_model_raises():
    model = StubModel(partial(wordle.OutcomeForecast, draws=None))
    with pytest.raises(InputError, match=r"must return CountForecast\(median, draws\)"):
        wordle.forecast_counts(make_full_days(30), model=model)
