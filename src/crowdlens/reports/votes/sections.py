"""The sections of a votes report, with the figures that support the memo."""

import re
from collections.abc import Iterator

import pandas as pd

from crowdlens.charts import Figure
from crowdlens.charts.wording import format_estimate_cell, format_probability
from crowdlens.core.result import CommandHint, Result
from crowdlens.reports.document import Section, build_findings_section, draw_supported
from crowdlens.reports.votes.study import VotesStudy
from crowdlens.votes.alternatives.search import Design
from crowdlens.votes.fitting.fit import Fit

RULES_EXPLANATION = (
    "“Percent” adds each contestant's share of the judges' points to their share of the vote. "
    "“Rank” adds their two ranks. With a “save”, the judges choose between the bottom two."
)


def write_sections(study: VotesStudy) -> list[Section]:
    """Return the sections that have at least one figure, followed by the data findings."""
    sections = [section for section in _generate_sections(study) if section.figures]
    notes = [note for note in study.show.notes if not isinstance(note, CommandHint)]
    return [*sections, build_findings_section(study.show.findings, *notes)]


def _generate_sections(study: VotesStudy) -> Iterator[Section]:
    fit = study.fit

    def get_specific_notes(result: Result | None) -> list[str]:
        return [note for note in result.notes if note not in fit.notes] if result else []

    forecast_charts = ["winner"] if study.is_final_pending else ["risk", "winner"]
    figures = draw_supported(study.forecast, *forecast_charts, prefix="forecast")
    yield Section("This week", study.forecast.assumptions if study.forecast else (), figures)

    season_figures = list(_draw_seasons(fit))
    yield Section(
        "The fan vote, season by season",
        (),
        dict(season_figures[-1:]),
        collapsed_figures=dict(season_figures[-2::-1]),
    )

    figures = draw_supported(fit, "judges_and_fans", prefix="votes")
    figures |= draw_supported(study.comparison, "rescue", prefix="rules")
    yield Section("Judges against fans", figures=figures)

    figures = draw_supported(study.comparison, "disagreement", "lean", prefix="rules")
    yield Section("Does the rule matter?", [RULES_EXPLANATION], figures)

    figures = draw_supported(study.comparison, "controversial", prefix="rules")
    figures |= draw_supported(study.whatif, "placements", prefix="rules")
    text = ["Seasons are replayed as if fans would vote the same way under every rule."]
    yield Section("Controversial cases", text * bool(study.whatif), figures)

    if study.design:
        text = [
            "A good rule keeps the judges' favourites and the fans'. “Judges 40%” is the judges' "
            "weight, which is otherwise a half. A “net” shields the judges' top three scorers. "
            "The published proposal comes from a study of Dancing with the Stars."
        ]
        figures = draw_supported(study.design, "front", prefix="design")
        yield Section("A better rule?", text, figures, _build_rule_table(study.design))

    text = [
        "Each trait is set against the average contestant, with the other traits held equal. "
        "Effects on the fans leave out what the judges' scores explain, and 0.1 there is about "
        "10% more votes. These are associations: casting is not random."
    ]
    figures = draw_supported(study.drivers, "effects", "curves", prefix="drivers")
    yield Section("What goes with success", text, figures)

    figures = draw_supported(fit, "certainty", "diagnostics", prefix="votes")
    figures |= draw_supported(study.validation, "truth", prefix="validation")
    notes = [note for note in fit.notes if note not in fit.contest.warnings]
    yield Section("How certain the votes are", [" ".join(notes)], figures)

    figures = draw_supported(study.backtest, "scores", "calibration", prefix="backtest")
    yield Section("Testing the forecasts", get_specific_notes(study.backtest), figures)


def _draw_seasons(fit: Fit) -> Iterator[tuple[str, Figure]]:
    """Yield each season's name and figure. The name is a safe file name for any season label."""
    for number, season in enumerate(fit.contest.seasons, start=1):
        label = re.sub(r"[\W_]+", "-", season)[:40].strip("-")
        name = "-".join(dict.fromkeys(filter(None, ["season", str(number), label])))
        for figure in draw_supported(fit, "shares", prefix="", season=season).values():
            yield name, figure


def _build_rule_table(design: Design) -> dict[str, pd.DataFrame]:
    roles = {
        "today": "Today's",
        "recommended": "Recommended",
        "best": "Best found",
        "paper": "Published proposal",
    }
    columns = {
        "false_elimination": "A top-three scorer leaves",
        "retention": "The fans' top three stay",
        "close_call": "Close calls",
        "lowest_wins": "The lowest-scoring finalist wins",
    }
    rules = design.to_frame("rules").query("role in @roles")
    cells = [
        {"Rule": f"{roles[row['role']]}: {row['rule']}"}
        | {
            title: format_estimate_cell(row, name, ".0%")
            for name, title in columns.items()
            if pd.notna(row[name])
        }
        | {"Beats today's": "" if row["role"] == "today" else format_probability(row["p_better"])}
        for _, row in rules.iterrows()
    ]
    return {"The rules side by side": pd.DataFrame(cells).fillna("")}
