"""Forecasts of the daily number of reports and of the hard-mode share."""

import datetime
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError, check_level, prefix_errors
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.registry import apply_defaults, get_model_label
from crowdlens.core.result import Result, TableFactories
from crowdlens.core.stats.intervals import compute_interval, summarize_normal
from crowdlens.wordle.counts.audience import DEFAULT_HOLIDAYS, AudienceModel
from crowdlens.wordle.counts.decomposition import Decomposition, decompose_series
from crowdlens.wordle.counts.hard_mode import forecast_hard_share
from crowdlens.wordle.counts.protocol import CountModel
from crowdlens.wordle.counts.scales import count_series
from crowdlens.wordle.data.results import Results, read_results
from crowdlens.wordle.dates import MAX_HORIZON, WEEKDAYS, parse_date
from crowdlens.wordle.models import build_count_model
from crowdlens.wordle.timeseries.diagnostics import (
    compute_autocorrelations,
    is_testable,
    run_series_tests,
)
from crowdlens.wordle.validation import validate_count_forecast

DRAW_COUNT = 2000
DEFAULT_HORIZON = 60

MAX_VALIDATED_HORIZON = 60
"""The longest horizon, in days, at which interval coverage has been measured."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Counts(Result):
    """A forecast of the daily count, and a description of its past.

    Tables
    ------
    forecast
        ``date``, ``reported`` and ``hard_share`` (0 to 1), with intervals.
    history
        The same for the past, and each day's ``remark``: a holiday, an outlier or a jump.
    weekdays, holidays
        Each weekday's or holiday's ``effect`` on the count, in percent, with its interval.
    autocorrelation, tests
        The ACF and PACF, and stationarity and Ljung-Box tests, of the log count. They require
        at least 30 days.
    """

    forecast: pd.DataFrame
    days: pd.DataFrame
    holidays: str
    level: float

    def get_table_factories(self) -> TableFactories:
        factories: TableFactories = {"forecast": lambda: self.forecast}
        if self.days["reported"].count() < AudienceModel.min_days:
            return factories
        factories |= {
            "history": self._tabulate_history,
            "weekdays": lambda: self._tabulate_effects(
                "weekday", self._decomposition.weekdays.set_axis(WEEKDAYS)
            ),
            "holidays": lambda: self._tabulate_effects("holiday", self._decomposition.holidays),
        }
        if is_testable(self._log_counts):
            factories["autocorrelation"] = lambda: compute_autocorrelations(
                self._log_counts, self.level
            )
            factories["tests"] = lambda: run_series_tests(self._log_counts)
        return factories

    @cached_property
    def _log_counts(self) -> pd.Series:
        return np.log(count_series(self.days, needed=AudienceModel.min_days))

    @cached_property
    def _decomposition(self) -> Decomposition:
        return decompose_series(self._log_counts, self.holidays)

    def _tabulate_effects(self, kind: str, effects: pd.DataFrame) -> pd.DataFrame:
        log_effects = summarize_normal("effect", effects["effect"], effects["sd"], self.level)
        return (100 * np.expm1(pd.DataFrame(log_effects))).rename_axis(kind).reset_index()

    def _tabulate_history(self) -> pd.DataFrame:
        decomposition, days = self._decomposition, self.days.set_index("date")
        remark = decomposition.holiday_names.reindex(days.index)
        remark[days.index.isin(decomposition.outliers.index)] = "outlier"
        remark[days.index.isin(decomposition.jumps.index)] = "jump"
        hard_share = days["hard_mode"] / days["reported"]
        return days[["reported"]].assign(hard_share=hard_share, remark=remark).reset_index()


def forecast_counts(
    source: Source | Results,
    *,
    until: str | datetime.date | None = None,
    model: str | CountModel = "audience",
    holidays: str | None = None,
    language: str | None = None,
    level: float = 0.9,
    seed: int = 0,
    reading: ReadOptions = ReadOptions(),
) -> Counts:
    """Forecast the number of reports, and the hard-mode share, for each day after the data's last.

    Parameters
    ----------
    source
        Daily results. Dates and counts are enough, and days may be missing.
    until
        The last day to forecast; by default, 60 days after the last day of ``source``.
    model
        A name, a name with options, ``module:Class`` or an object. See ``build_count_model``.
    holidays
        The country whose public holidays are covariates, or ``none``. It applies if ``model`` has
        this option and does not set it. The default for ``audience`` is US.
    language
        The language of the file's words, which are validated but not modelled.
    """
    check_level(level)
    results = read_results(source, language=language, reading=reading)
    days = results.days
    dates = _build_forecast_dates(days["date"].iloc[-1], until, results.name)
    selected_model = apply_defaults(build_count_model(model), holidays=holidays)
    audience_model = (
        selected_model
        if isinstance(selected_model, AudienceModel)
        else AudienceModel(holidays=holidays)
    )
    rng = np.random.default_rng(seed)
    with prefix_errors(results.name):
        fitted = selected_model.fit(days.copy(), rng=rng)
        reported = fitted.forecast(pd.DataFrame({"date": dates}), draws=DRAW_COUNT, rng=rng)
    reported = validate_count_forecast(get_model_label(model), reported, len(dates))
    low, high = compute_interval(reported.draws, level)
    forecast = pd.DataFrame(
        {
            "date": dates,
            "reported": np.rint(reported.median).astype(int),
            "reported_low": np.rint(low).astype(int),
            "reported_high": np.rint(high).astype(int),
            **forecast_hard_share(days, dates, audience_model, level=level, rng=rng),
        }
    )
    notes = [
        *results.notes,
        f"Medians and {100 * level:g}% intervals from the {get_model_label(model)} model.",
    ]
    if forecast["hard_share"].isna().all():
        notes.append(
            f"hard_share is empty: it needs {audience_model.min_days} days of hard-mode counts."
        )
    if len(dates) > MAX_VALIDATED_HORIZON:
        notes.append(
            f"Intervals have been checked up to {MAX_VALIDATED_HORIZON} days ahead, not beyond."
        )
    return Counts(
        forecast=forecast,
        days=days,
        holidays=audience_model.holidays or DEFAULT_HOLIDAYS,
        level=level,
        notes=tuple(notes),
    )


def _build_forecast_dates(
    last_date: pd.Timestamp, until: str | datetime.date | None, source_name: str
) -> pd.DatetimeIndex:
    horizon = DEFAULT_HORIZON if until is None else (parse_date("until", until) - last_date).days
    if not 1 <= horizon <= MAX_HORIZON:
        raise InputError(
            f"{source_name} ends on {last_date:%Y-%m-%d}: "
            f"until must be 1 to {MAX_HORIZON:,} days later."
        )
    return pd.date_range(last_date, periods=horizon + 1)[1:]
