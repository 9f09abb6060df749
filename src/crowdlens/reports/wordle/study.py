"""The analyses behind a Wordle report."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from crowdlens.reports.document import Omissions
from crowdlens.wordle import fitting
from crowdlens.wordle.analysis.attributes import Attributes, analyse_attributes
from crowdlens.wordle.analysis.level_study import LevelStudy, compare_levels
from crowdlens.wordle.backtesting import Backtest, backtest
from crowdlens.wordle.data.results import Results
from crowdlens.wordle.dates import get_holiday_names
from crowdlens.wordle.fitting import FitSource
from crowdlens.wordle.prediction.counts import Counts, forecast_counts
from crowdlens.wordle.prediction.explanation import Explanation, explain
from crowdlens.wordle.prediction.words import Prediction, predict
from crowdlens.wordle.schema import Mode

EXAMPLE_WORD = "eerie"


@dataclass(frozen=True, kw_only=True, eq=False)
class WordleAnalyses:
    """The result of each analysis, or None where the data cannot support it."""

    results: Results
    level: float
    counts: Counts | None
    prediction: Prediction | None
    explanation: Explanation | None
    attributes: Attributes | None
    levels: LevelStudy | None
    outcome_backtest: Backtest | None
    count_backtest: Backtest | None
    omissions: Omissions


def run_analyses(
    results: Results,
    *,
    words: Sequence[str],
    date: str | datetime.date | None,
    until: str | datetime.date | None,
    fit: FitSource | None,
    mode: Mode,
    models: Sequence[object],
    holidays: str,
    level: float,
    seed: int,
    jobs: int | None,
) -> WordleAnalyses:
    """Run the analyses, skipping those that raise ``InputError``.

    An analysis requested through ``until``, ``words``, ``date``, ``fit`` or ``models`` is never
    skipped: its error propagates.
    """
    omissions, days = Omissions(), results.days
    has_counts, has_shares = days["reported"].notna().any(), days["fail"].notna().any()
    has_words = has_shares and days["word"].notna().any()
    get_holiday_names(pd.DatetimeIndex(days["date"]), holidays)  # Validates the country code.
    run_or_skip = omissions.run_or_skip

    counts = prediction = explanation = attributes = levels = outcome_backtest = count_backtest = (
        None
    )
    run_forecast = partial(forecast_counts, results, holidays=holidays, level=level, seed=seed)
    if until is not None:
        counts = run_forecast(until=until)
    elif has_counts:
        counts = run_or_skip("the count's forecast", run_forecast)

    fit_crowd = partial(fitting.fit, results, mode=mode, level=level, seed=seed, jobs=jobs)
    if fit is None and (words or date is not None):
        fit = fit_crowd()
    elif fit is None and has_words:
        fit = run_or_skip("a word's forecast", fit_crowd)
    if fit is not None:
        words = words or [_select_example_word(fit, days["word"])]
        date = date or days["date"].iloc[-1] + pd.Timedelta(days=1)
        prediction = predict(words, date=date, fit=fit, level=level, seed=seed, jobs=jobs)
        explanation = explain(words[0], fit=fit, level=level, seed=seed, jobs=jobs)

    if has_words:
        attributes = run_or_skip(
            "the attributes of words", analyse_attributes, results, level=level, seed=seed
        )
        # Only the description of the levels is shown, so the cheapest model suffices.
        levels = run_or_skip(
            "difficulty levels", compare_levels, results, models=["mean"], level=level, seed=seed
        )
    run_backtest = partial(backtest, results, level=level, seed=seed, jobs=jobs)
    if models:
        outcome_backtest = run_backtest(target="outcomes", models=models)
    elif has_shares:
        outcome_backtest = run_or_skip(
            "the test of share forecasts", run_backtest, target="outcomes"
        )
    if counts is not None:
        count_backtest = run_or_skip(
            "the test of count forecasts", run_backtest, target="counts", holidays=holidays
        )
    return WordleAnalyses(
        results=results,
        level=level,
        counts=counts,
        prediction=prediction,
        explanation=explanation,
        attributes=attributes,
        levels=levels,
        outcome_backtest=outcome_backtest,
        count_backtest=count_backtest,
        omissions=omissions,
    )


def _select_example_word(fit: FitSource, used_words: pd.Series) -> str:
    """Return a word of the fit's lexicon, preferring one that is not in ``used_words``."""
    lexicon = fitting.get_crowd(fit).game.lexicon
    preferred = [EXAMPLE_WORD] if lexicon.language == "en" and EXAMPLE_WORD in lexicon.words else []
    candidates, used = [*preferred, *lexicon.select_likely_answers(200)], set(used_words)
    return next((word for word in candidates if word not in used), candidates[0])
