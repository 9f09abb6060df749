"""Validation of forecasts against the model protocols, which user-defined models may violate."""

from dataclasses import fields
from typing import Any

import numpy as np

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import InputError
from crowdlens.wordle.counts.protocol import CountForecast
from crowdlens.wordle.outcomes.protocol import OUTCOMES, OutcomeForecast

SUM_TOLERANCE = 5
"""Maximum deviation of a sum of percentages from 100. Rounding seven values accounts for 3.5."""


def validate_outcome_forecast(
    model_label: str, forecast: object, day_count: int
) -> OutcomeForecast:
    """Return ``forecast`` with a float mean (day_count, 7) and draws (draws, day_count, 7).

    Raise ``InputError`` if its type, shapes or values violate the protocol, or if its percentages
    do not sum to 100 within ``SUM_TOLERANCE``.
    """
    mean, draws = _extract_arrays(
        model_label, forecast, OutcomeForecast, (day_count, len(OUTCOMES))
    )
    totals = np.append(mean.sum(axis=-1), draws.sum(axis=-1).mean())
    worst_total = totals[np.abs(totals - 100).argmax()]
    if abs(worst_total - 100) > SUM_TOLERANCE:
        raise InputError(
            f"Model {model_label} must return percentages that sum to 100 in both mean and draws; "
            f"got a sum of {worst_total:g}."
        )
    return OutcomeForecast(mean, draws, getattr(forecast, "rates", None))


def validate_count_forecast(model_label: str, forecast: object, day_count: int) -> CountForecast:
    """Return ``forecast`` with a float median (day_count,) and draws (draws, day_count).

    Raise ``InputError`` if its type, shapes or values violate the protocol.
    """
    return CountForecast(*_extract_arrays(model_label, forecast, CountForecast, (day_count,)))


def _extract_arrays(
    model_label: str, forecast: object, forecast_type: Any, shape: tuple[int, ...]
) -> tuple[Floats, Floats]:
    """Return the first two fields of ``forecast_type``, read from ``forecast`` and validated."""
    field_names = [field.name for field in fields(forecast_type)[:2]]
    if not all(hasattr(forecast, name) for name in field_names):
        raise InputError(
            f"Model {model_label} must return {forecast_type.__name__}({', '.join(field_names)}) "
            f"here, not {type(forecast).__name__}. Counts are forecast by `wordle counts` and "
            "`wordle backtest --target counts`, and the seven shares by the other commands."
        )
    point, draws = (np.asarray(getattr(forecast, name), float) for name in field_names)
    if point.shape != shape or draws.shape[1:] != shape or not len(draws):
        raise InputError(
            f"Model {model_label} must return a point forecast shaped {shape} and at least one "
            f"draw of that shape, stacked on axis 0; got shapes {point.shape} and {draws.shape}."
        )
    if not all(np.isfinite(array).all() and array.min() >= 0 for array in (point, draws)):
        raise InputError(
            f"Model {model_label} returned a forecast that is negative, infinite or NaN."
        )
    return point, draws
