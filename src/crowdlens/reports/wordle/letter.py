"""The letter to the puzzle editor."""

from collections.abc import Iterator

import pandas as pd

from crowdlens.charts.wording import (
    format_date,
    format_estimate,
    format_probability,
    join_words,
    negate_estimate,
)
from crowdlens.charts.wordle.attributes import describe_attribute
from crowdlens.core.io.findings import format_count
from crowdlens.reports.document import Letter, Point, format_closing
from crowdlens.reports.wordle.study import WordleAnalyses
from crowdlens.wordle.backtesting import Backtest
from crowdlens.wordle.outcomes.shares import compute_mean_guesses, shares_of
from crowdlens.wordle.prediction.counts import MAX_VALIDATED_HORIZON

INCREASE_PHRASES = {
    "word_frequency": "a commoner word",
    "letter_frequency": "a word of commoner letters",
    "typicality": "a more typical spelling",
    "neighbours": "a larger family of look-alikes (LIGHT, NIGHT, MIGHT)",
    "opener_bits": "a word better exposed by the usual first guesses",
}
"""The phrase for an increase of one standard deviation in each attribute."""


def build_letter(analyses: WordleAnalyses) -> Letter:
    """Return the first page, which is complete without the sections."""
    dates = analyses.results.days["date"]
    first_day, last_day = format_date(dates.min()), format_date(dates.max())
    builders = (
        _describe_difficulty,
        _describe_word,
        _describe_audience,
        _describe_backtests,
        _describe_findings,
    )
    return Letter(
        to="The puzzle editor",
        subject=f"{format_count(len(dates), 'day')} of results, {first_day} to {last_day}",
        opening="Here is what we found in your players' results, and how far you can rely on it.",
        points=[point for build in builders for point in build(analyses)],
        closing=format_closing(analyses.level),
    )


def _describe_difficulty(analyses: WordleAnalyses) -> Iterator[Point]:
    observed = analyses.results.days.dropna(subset="fail")
    if observed.empty:
        return
    guesses = pd.Series(compute_mean_guesses(shares_of(observed)))
    text = (
        f"Players needed {guesses.mean():.2f} guesses on an average day, counting a failure as "
        f"seven; days ran from {guesses.min():.2f} to {guesses.max():.2f}."
    )
    if analyses.attributes is None:
        yield Point("How hard the puzzles were.", text)
        return
    effects = analyses.attributes.effects.query("response == 'mean_guesses' and significant")
    if effects.empty:
        yield Point("No single trait of a word clearly makes it hard.", text)
        return
    min_magnitudes = effects[["effect_low", "effect_high"]].abs().min(axis=1)
    largest = effects.loc[min_magnitudes.nlargest(3).index]
    clauses = [_describe_effect(row) for _, row in largest.iterrows()]
    text += f" Other things equal, {'; '.join(clauses)}."
    if largest["attribute"].isin(list(INCREASE_PHRASES)).any():
        text += " Traits that come in degrees are compared one standard deviation apart."
    yield Point("The word sets the difficulty.", text)


def _describe_effect(row: pd.Series) -> str:
    verb, size = ("adds", row) if row["effect"] > 0 else ("saves", negate_estimate(row, "effect"))
    subject = INCREASE_PHRASES.get(row["attribute"], describe_attribute(row["attribute"]))
    return f"{subject} {verb} {format_estimate(size, 'effect', '.2f', ' guesses')}"


def _describe_word(analyses: WordleAnalyses) -> Iterator[Point]:
    if analyses.prediction is None or analyses.explanation is None:
        return
    word, levels = analyses.prediction.words.iloc[0], analyses.prediction.levels.iloc[0]
    probability = levels[f"p_{word['difficulty'].replace(' ', '_')}"]
    guesses = format_estimate(word, "mean_guesses", ".2f", " guesses")
    failures = format_estimate(word, "fail", ".1f", "%")
    text = (
        f"If it ran on {format_date(word['date'])}, players would need {guesses} and {failures} "
        f"would fail. Of five levels, “{word['difficulty']}” has a chance of "
        f"{format_probability(probability)}."
    )
    if cause := analyses.explanation.main_cause:
        cause = cause[0].lower() + cause[1:] if cause[1].islower() else cause
        text += f" In simulated games this matters most: {cause}."
    yield Point(f"{word['word'].upper()} should be {word['difficulty']}.", text)


def _describe_audience(analyses: WordleAnalyses) -> Iterator[Point]:
    observed = analyses.results.days.dropna(subset="reported")
    if observed.empty:
        return
    recent, peak = observed["reported"].tail(7), observed.loc[observed["reported"].idxmax()]
    text = (
        f"Recent days averaged {recent.mean():,.0f} reports, against a "
        f"peak of {peak['reported']:,.0f} on {format_date(peak['date'])}."
    )
    if analyses.counts is None:
        yield Point("The audience cannot be forecast yet.", text)
        return
    last = analyses.counts.forecast.iloc[-1]
    if pd.notna(last["hard_share"]):
        text = (
            f"Of those, {format_estimate(last, 'hard_share', '.1%')} should use hard mode. {text}"
        )
    if len(analyses.counts.forecast) > MAX_VALIDATED_HORIZON:
        text += (
            f" Such ranges have been checked up to {MAX_VALIDATED_HORIZON} days ahead, "
            "and no further."
        )
    weekdays = analyses.counts.to_frame("weekdays")
    quietest = weekdays.loc[weekdays["effect"].idxmin()]
    if quietest["effect_high"] < 0:
        reduction = format_estimate(negate_estimate(quietest, "effect"), "effect", ".1f", "%")
        text += f" {quietest['weekday']} is the quietest day, with {reduction} fewer."
    estimate = format_estimate(last, "reported", ",.0f", " reports")
    yield Point(f"Expect {estimate} on {format_date(last['date'])}.", text)


def _describe_backtests(analyses: WordleAnalyses) -> Iterator[Point]:
    comparisons = [
        (analyses.outcome_backtest, "crowd", "mean"),
        (analyses.count_backtest, "audience", "last"),
    ]
    sentences = [
        sentence for comparison in comparisons if (sentence := _compare_with_baseline(*comparison))
    ]
    if sentences:
        yield Point(
            "We tested these forecasts on days that they had not seen.", " ".join(sentences)
        )


def _compare_with_baseline(backtest: Backtest | None, model: str, baseline: str) -> str | None:
    """Return a sentence on the errors of ``model`` and ``baseline``, or None if one is absent."""
    if backtest is None or not {model, baseline} <= set(backtest.days["model"]):
        return None
    leaderboard = backtest.to_frame().set_index("model")
    days = format_count(backtest.days["date"].nunique(), "day")
    model_row, baseline_row = leaderboard.loc[model], leaderboard.loc[baseline]
    if backtest.target == "outcomes":
        error = format_estimate(model_row, "guesses_mae", ".2f", " guesses")
        baseline_error = format_estimate(baseline_row, "guesses_mae", ".2f")
        sentence = (
            f"Over {days}, word forecasts missed by {error} on average, against {baseline_error} "
            "for treating all words alike"
        )
    else:
        horizon = format_count(backtest.days["horizon"].max(), "day")
        error = format_estimate(model_row, "mape", ".1f", "%")
        baseline_error = format_estimate(baseline_row, "mape", ".1f", "%")
        sentence = (
            f"Over {days}, audience forecasts up to {horizon} ahead missed by {error}, against "
            f"{baseline_error} for repeating the last count"
        )
    return f"{sentence}; their ranges held {model_row['coverage']:.0%} of the time."


def _describe_findings(analyses: WordleAnalyses) -> Iterator[Point]:
    findings = analyses.results.findings
    if findings.empty:
        return
    is_corrected = (findings["used"] != "") & (findings["used"] != findings["found"])
    counts = {"corrected": is_corrected.sum(), "left out or flagged": (~is_corrected).sum()}
    actions = join_words(
        f"{verb} {format_count(count, 'value')}" for verb, count in counts.items() if count
    )
    yield Point("The file needs a look.", f"We {actions}. The last section says why.")
