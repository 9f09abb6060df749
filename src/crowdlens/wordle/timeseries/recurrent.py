"""Forecasting with a recurrent network, alone or averaged with ARIMA."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.errors import check_range, require_extra
from crowdlens.wordle.dates import encode_weekdays, get_holiday_names
from crowdlens.wordle.timeseries.arima import Arima
from crowdlens.wordle.timeseries.fitting import estimate_error_sd, get_future_windows
from crowdlens.wordle.timeseries.protocol import Extrapolator, NormalForecast

VALIDATION_HORIZON = 28


@dataclass(frozen=True, kw_only=True)
class Recurrent:
    """A network trained on min-max scaled windows, with recursive multi-step forecasts.

    Attributes
    ----------
    window
        The length of the input window, in days.
    units
        The size of the hidden state.
    epochs, patience, rate
        The maximum number of epochs, the number without improvement that stops training, and Adam's
        learning rate.
    holdout
        The final fraction of the windows, used for early stopping and to estimate the error
        variance.
    weekday, holidays
        Add input features for the weekday, and for the public holidays of this country.
    """

    kind: ClassVar[Literal["gru", "lstm"]]

    window: int = 14
    units: int = 32
    epochs: int = 50
    patience: int = 10
    rate: float = 0.005
    holdout: float = 0.2
    weekday: bool = False
    holidays: str | None = None

    def __post_init__(self) -> None:
        for module in ("jax", "equinox", "optax"):
            require_extra("neural", module, feature=f"The {self.kind.upper()} network")
        check_range("window", self.window, 1, 366)
        check_range("units", self.units, 1, 512)
        check_range("epochs", self.epochs, 1, 10_000)
        check_range("patience", self.patience, 1, 10_000)
        check_range("rate", self.rate, 1e-6, 1)
        check_range("holdout", self.holdout, 0.05, 0.5)

    @property
    def min_days(self) -> int:
        return self.window + 20

    def fit_series(self, series: pd.Series, *, rng: np.random.Generator) -> Extrapolator:
        network = self.fit_network(series, rng=rng)
        values = series.interpolate().to_numpy(float)
        validation_indices = np.arange(self._get_validation_start(len(values)), len(values))
        actual = get_future_windows(values, slice(validation_indices[0], None), VALIDATION_HORIZON)
        predicted = network.forecast_recursively(series, validation_indices, VALIDATION_HORIZON)
        errors = actual - predicted

        def extrapolate(step_count: int) -> NormalForecast:
            path = network.forecast_recursively(series, np.array([len(series)]), step_count)[0]
            return NormalForecast(path, estimate_error_sd(errors, step_count))

        return extrapolate

    def fit_network(self, series: pd.Series, *, rng: np.random.Generator) -> TrainedNetwork:
        """Return the network trained on ``series``, with missing days interpolated."""
        from crowdlens.wordle.timeseries import networks

        minimum, value_range = float(series.min()), float(series.max() - series.min())
        scaled = ((series.interpolate() - minimum) / (value_range or 1.0)).to_numpy(float)
        features = np.column_stack(
            [scaled, self.build_calendar_features(series.index[0], len(series))]
        )
        network = networks.train_network(
            networks.Network(self.kind, features.shape[1], self.units, int(rng.integers(2**31))),
            sliding_window_view(features[:-1], self.window, axis=0).swapaxes(1, 2),
            scaled[self.window :],
            train_count=self._get_validation_start(len(series)) - self.window,
            max_epochs=self.epochs,
            early_stopping_epochs=self.patience,
            learning_rate=self.rate,
            rng=rng,
        )
        return TrainedNetwork(
            self, partial(networks.predict_next_values, network), minimum, value_range
        )

    def build_calendar_features(self, first_date: pd.Timestamp, day_count: int) -> Floats:
        """Return the calendar features, shaped (day_count, features).

        Each row describes the following date, which is the one being predicted.
        """
        dates = pd.date_range(first_date, periods=day_count + 1)[1:]
        columns: list[np.ndarray] = [np.empty((day_count, 0))]
        if self.weekday:
            columns.append(encode_weekdays(dates))
        if self.holidays and self.holidays != "none":
            columns.append(get_holiday_names(dates, self.holidays).notna().to_numpy())
        return np.column_stack(columns)

    def _get_validation_start(self, day_count: int) -> int:
        return day_count - round(self.holdout * (day_count - self.window))


@dataclass(frozen=True)
class TrainedNetwork:
    """A trained network, and the minimum and range of its training series."""

    model: Recurrent
    predict: Callable[[Floats], Floats]
    minimum: float
    value_range: float

    def forecast_recursively(self, series: pd.Series, origins: Ints, step_count: int) -> Floats:
        """Forecast recursively from each of ``origins``, which are indices into ``series``.

        Each forecast starts at its origin, from the preceding window. The result is shaped
        (origins, step_count).
        """
        window = self.model.window
        scaled = ((series.interpolate() - self.minimum) / (self.value_range or 1.0)).to_numpy(float)
        calendar_features = self.model.build_calendar_features(
            series.index[0], len(series) + step_count
        )
        window_indices = origins[:, None] + np.arange(-window, 0)
        paths = np.pad(scaled[window_indices], ((0, 0), (0, step_count)))
        for step in range(step_count):
            recent = paths[:, step : step + window, None]
            prediction = self.predict(
                np.concatenate([recent, calendar_features[window_indices + step]], axis=2)
            )
            # ReLU is unbounded, so recursive predictions could diverge.
            paths[:, window + step] = np.clip(prediction, -10, 10)
        return self.minimum + self.value_range * paths[:, window:]


@dataclass(frozen=True, kw_only=True)
class Gru(Recurrent):
    """A gated recurrent unit."""

    kind = "gru"


@dataclass(frozen=True, kw_only=True)
class Lstm(Recurrent):
    """A long short-term memory with ReLU activations."""

    kind = "lstm"


@dataclass(frozen=True, kw_only=True)
class ArimaLstm(Lstm):
    """The weighted average of ARIMA and the LSTM. ``weight`` is the weight of ARIMA."""

    order: tuple[int, int, int] = Arima.order
    weight: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("weight", self.weight, 0, 1)

    @property
    def min_days(self) -> int:
        return max(super().min_days, Arima(order=self.order).min_days)

    def fit_series(self, series: pd.Series, *, rng: np.random.Generator) -> Extrapolator:
        extrapolators = (
            Arima(order=self.order).fit_series(series, rng=rng),
            super().fit_series(series, rng=rng),
        )
        weights = [self.weight, 1 - self.weight]
        # Both errors depend on the same future values, so the standard deviations are averaged too,
        # as under perfect correlation.
        return lambda step_count: NormalForecast(
            *np.average([extrapolate(step_count) for extrapolate in extrapolators], 0, weights)
        )
