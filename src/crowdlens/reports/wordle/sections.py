"""The evidence behind the letter."""

from collections.abc import Iterator

import pandas as pd

from crowdlens.charts.wording import format_date, format_estimate_cell
from crowdlens.charts.wordle.backtests import LOSSES
from crowdlens.core.io.findings import format_count
from crowdlens.core.result import CommandHint
from crowdlens.reports.document import Section, build_findings_section, draw_supported
from crowdlens.reports.wordle.study import WordleAnalyses
from crowdlens.wordle.backtesting import Backtest


def build_sections(analyses: WordleAnalyses) -> list[Section]:
    """Return the sections that have figures, then the section on the data."""
    sections = [section for section in _generate_sections(analyses) if section.figures]
    notes = [note for note in analyses.results.notes if not isinstance(note, CommandHint)]
    return [*sections, build_findings_section(analyses.results.findings, *notes)]


def _generate_sections(analyses: WordleAnalyses) -> Iterator[Section]:
    yield Section(
        "What has been played",
        figures=draw_supported(analyses.results, "shares", "counts", prefix="daily"),
    )
    yield Section(
        "How many will play",
        figures=draw_supported(
            analyses.counts, "fan", "hard_mode", "weekdays", "holidays", prefix="count"
        ),
    )
    if analyses.prediction and analyses.explanation:
        causes = analyses.explanation.causes.query("cause != 'overall'")["sentence"]
        yield Section(
            f"How hard {analyses.prediction.words['word'][0].upper()} will be",
            [
                " ".join([*causes, "These causes come from games played by simulated players."]),
                " ".join(
                    note for note in analyses.prediction.notes if note not in analyses.results.notes
                ),
            ],
            draw_supported(
                analyses.prediction, "distribution", "levels", "words", prefix="forecast"
            ),
        )
    if analyses.attributes:
        figures = draw_supported(
            analyses.attributes, "effects", "correlations", "gaps", prefix="attribute"
        )
        for response in ("hard_share", "reported"):
            figures |= draw_supported(
                analyses.attributes, "effects", prefix="attribute", response=response
            )
        text = (
            "These are associations in past days. Near neighbours are words that differ in one "
            "place, such as LIGHT and NIGHT. What openers reveal is how far common first guesses "
            "narrow the choice."
        )
        yield Section("What makes a word hard", [text], figures)
    if analyses.levels:
        figures = draw_supported(analyses.levels, "levels", prefix="difficulty")
        for scheme in ("rate", "distribution"):
            figures |= draw_supported(
                analyses.levels, "clusters", prefix="difficulty", scheme=scheme
            )
        yield Section("Levels of difficulty", figures=figures)
    if backtest := analyses.outcome_backtest:
        figures = draw_supported(
            backtest, "days", "leaderboard", "calibration", "surprises", prefix="shares"
        )
        yield Section(
            "Testing the forecasts of tries",
            [_describe_backtest(backtest)],
            figures,
            _format_leaderboard(backtest),
        )
    if backtest := analyses.count_backtest:
        figures = draw_supported(
            backtest, "leaderboard", "calibration", "surprises", prefix="count"
        )
        figures |= draw_supported(analyses.counts, "autocorrelation", prefix="count")
        yield Section(
            "Testing the forecasts of the count",
            [_describe_backtest(backtest)],
            figures,
            _format_leaderboard(backtest),
        )
    else:
        figures = draw_supported(analyses.counts, "autocorrelation", prefix="count")
        yield Section("How one day's count follows from the last", figures=figures)


def _describe_backtest(backtest: Backtest) -> str:
    days = backtest.days
    model = "crowd, our simulated players" if backtest.target == "outcomes" else "audience"
    first_day, last_day = format_date(days["date"].min()), format_date(days["date"].max())
    horizon = format_count(days["horizon"].max(), "day")
    return (
        f"Each model was fitted on earlier days alone, and then forecast {first_day} to "
        f"{last_day}, up to {horizon} ahead. The letter relies on the model called {model}. The "
        "others are there to be compared with it."
    )


def _format_leaderboard(backtest: Backtest) -> dict[str, pd.DataFrame]:
    leaderboard = backtest.to_frame()
    gaps = [format_estimate_cell(row, "gap", ".1f") for _, row in leaderboard.iloc[1:].iterrows()]
    cells = {
        "Model": leaderboard["model"].str.replace("+", " + "),
        LOSSES[backtest.loss][1]: leaderboard[backtest.loss].map("{:.1f}".format),
        "Behind the best by": ["", *gaps],
        f"Held by {100 * backtest.level:g}% intervals": leaderboard["coverage"].map(
            "{:.0%}".format
        ),
    }
    return {"The leaderboard": pd.DataFrame(cells)}
