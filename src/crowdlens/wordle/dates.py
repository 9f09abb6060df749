"""Date utilities: parsing, daily indexing, forecast horizons, weekdays and holidays."""

import datetime

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.errors import InputError

MAX_HORIZON = 3660
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_DEFAULT_SUBDIVISIONS = {"GB": "ENG"}
"""The national calendar of GB lacks Easter Monday and the late summer bank holiday."""


def parse_date(name: str, value: str | datetime.date) -> pd.Timestamp:
    """Parse ``value``, a date or an ISO 8601 string. ``name`` labels it in the error message."""
    try:
        date = datetime.date.fromisoformat(value.strip()) if isinstance(value, str) else value
    except ValueError as error:
        raise InputError(f"{name} must be a date such as 2023-03-01, not {value!r}.") from error
    return pd.Timestamp(date.year, date.month, date.day)


def select_known_days(days: pd.DataFrame, columns: list[str], *, needed: int) -> pd.DataFrame:
    """Return the rows of ``days`` with no missing value in ``columns``.

    Raise ``InputError`` if there are fewer than ``needed`` such rows.
    """
    known = days[days.reindex(columns=columns).notna().all(axis=1)]
    if len(known) < needed:
        raise InputError(
            f"At least {needed} days with {', '.join(columns)} are needed, "
            f"and the data has {len(known)}."
        )
    return known


def index_by_date(days: pd.DataFrame) -> pd.DataFrame:
    """Index ``days`` by date at daily frequency, inserting a NaN row for each absent date."""
    return days.set_index("date").asfreq("D")


def count_days_since(dates: ArrayLike, since: pd.Timestamp) -> Ints:
    """Return the number of days from ``since`` to each date."""
    return (pd.DatetimeIndex(dates) - since).days.to_numpy()


def compute_horizons(dates: ArrayLike, last_date: pd.Timestamp) -> Ints:
    """Return the number of days from ``last_date`` to each of ``dates``.

    Raise ``InputError`` unless every horizon is from 1 to ``MAX_HORIZON``.
    """
    horizons = count_days_since(dates, last_date)
    if not np.all((horizons >= 1) & (horizons <= MAX_HORIZON)):
        raise InputError(
            f"This model forecasts from 1 to {MAX_HORIZON:,} days after the last day that it "
            f"was fitted on, {last_date:%Y-%m-%d}. Choose a date in that range."
        )
    return horizons


def encode_weekdays(dates: ArrayLike) -> Floats:
    """Return the one-hot encoding of each date's weekday, Monday first, shaped (days, 7)."""
    return np.eye(7)[pd.DatetimeIndex(dates).day_of_week]


def find_closed_weekdays(dates: pd.Series, counts: pd.Series) -> list[int]:
    """Return the weekdays (0 is Monday) whose count is zero in over three quarters of the weeks.

    Runs of six or more zeros are ignored, since they carry no information on weekdays.
    """
    is_zero = counts.dropna().eq(0)
    run_length = is_zero.groupby(is_zero.ne(is_zero.shift()).cumsum()).transform("sum")
    by_weekday = is_zero[run_length < len(WEEKDAYS) - 1].groupby(dates.dt.day_of_week)
    is_closed = (by_weekday.mean() > 0.75) & (by_weekday.sum() > 1)
    return [int(weekday) for weekday in is_closed.index[is_closed]]


def get_holiday_names(dates: ArrayLike, country: str) -> pd.Series:
    """Return the name of the public holiday on each date, or NaN, independently of ``LANG``.

    ``country`` is an ISO 3166 code, with an optional subdivision (``GB-SCT``), or ``none``.
    """
    index = pd.DatetimeIndex(dates)
    if country.lower() == "none":
        return pd.Series(index=index, dtype="str")

    from holidays import country_holidays

    code, _, subdivision = country.upper().partition("-")
    try:
        national = country_holidays(code)
        calendar = country_holidays(
            code,
            subdiv=subdivision or _DEFAULT_SUBDIVISIONS.get(national.country),
            observed=False,
            language="en_US"
            if "en_US" in national.supported_languages
            else national.default_language,
        )
    except NotImplementedError as error:
        raise InputError(
            f"No holiday calendar for {country!r}. Give a code such as US, GB or GB-SCT, or none."
        ) from error
    return pd.Series([calendar.get(day) for day in index.date], index=index, dtype="str")
