import numpy as np
import pandas as pd
import pytest

from crowdlens.wordle.timeseries.arima import Arima
from crowdlens.wordle.timeseries.diagnostics import compute_autocorrelations, run_series_tests
from crowdlens.wordle.timeseries.fitting import estimate_error_sd
from crowdlens.wordle.timeseries.holt_winters import HoltWinters
from crowdlens.wordle.timeseries.recurrent import ArimaLstm, Gru, Lstm
from tests.wordle.factories import make_dates


def draw_noise(day_count):
    return np.random.default_rng(0).normal(size=day_count)


def make_series(values):
    return pd.Series(values, make_dates(len(values)))


def forecast_series(model, values, step_count):
    return model.fit_series(make_series(values), rng=np.random.default_rng(0))(step_count)


def test_arima_of_random_walk_has_constant_mean_and_square_root_sd():
    walk = 50 + 3 * draw_noise(400).cumsum()
    mean, sd = forecast_series(Arima(order=(0, 1, 0)), walk, 9)
    np.testing.assert_allclose(mean, walk[-1])
    np.testing.assert_allclose(sd, 3 * np.sqrt(np.arange(1, 10)), rtol=0.05)


def test_holt_winters_extrapolates_trend_and_weekly_season():
    time = np.arange(98)
    expected = 0.5 * time + 4 * (time % 7 == 3)
    mean, _ = forecast_series(HoltWinters(), expected[:84] + 0.1 * draw_noise(84), 14)
    np.testing.assert_allclose(mean, expected[84:], atol=0.3)


@pytest.mark.parametrize("network", [Gru, Lstm])
def test_trained_network_forecasts_sine_wave(network):
    wave = 100 + 10 * np.sin(np.arange(210) * 2 * np.pi / 10)
    trained, _ = forecast_series(network(), wave[:200], 10)
    untrained, _ = forecast_series(network(epochs=1, rate=1e-6), wave[:200], 10)
    assert np.abs(trained - wave[200:]).max() < 1.5 < np.abs(untrained - wave[200:]).mean()


def test_weekday_feature_captures_period_longer_than_window():
    sundays = 10.0 * (make_dates(147).day_of_week == 6)
    mean, _ = forecast_series(
        Gru(window=2, weekday=True, holidays="US", rate=0.02), sundays[:140], 7
    )
    np.testing.assert_allclose(mean, sundays[140:], atol=1.5)


def test_arima_lstm_is_weighted_average_of_components():
    values = draw_noise(80).cumsum()
    arima, lstm = forecast_series(Arima(), values, 5), forecast_series(Lstm(epochs=2), values, 5)
    combined = forecast_series(ArimaLstm(epochs=2, weight=0.3), values, 5)
    np.testing.assert_allclose(combined.mean, 0.3 * arima.mean + 0.7 * lstm.mean)


def test_error_sd_recovers_white_noise_plus_random_walk():
    errors = np.sqrt(4 + 0.5 * np.arange(1, 11)) * np.array([[1], [-1], [np.nan]])
    np.testing.assert_allclose(estimate_error_sd(errors, 20), np.sqrt(4 + 0.5 * np.arange(1, 21)))


def test_diagnostics_distinguish_random_walk_from_its_differences():
    walk = make_series(draw_noise(300).cumsum())
    assert run_series_tests(walk)["rejected"].tolist() == [False, True, False]
    table = compute_autocorrelations(walk, 0.95).set_index(["series", "lag"])
    assert table.loc[("level", 1), "acf"] > 0.9
    assert abs(table.loc[("level", 2), "pacf"]) < 0.15
    assert table.loc[("change", 1), "bound"] == pytest.approx(1.96 / np.sqrt(299), rel=1e-3)
