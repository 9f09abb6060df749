"""Charts of rule comparisons, counterfactuals and the design search."""

import altair as alt
import pandas as pd

from crowdlens.charts import marks
from crowdlens.charts.figure import Figure, chart_of, require_data
from crowdlens.charts.style import BLUE, GREEN, GREY, INK, ORANGE, PINK, RED
from crowdlens.charts.wording import (
    capitalize_first,
    format_estimate,
    format_probability,
    join_words,
    make_nonbreaking,
)
from crowdlens.core.io.findings import format_count
from crowdlens.votes.alternatives.changes import ACTUAL
from crowdlens.votes.alternatives.comparison import Comparison, select_headline_pair
from crowdlens.votes.alternatives.controversy import EARLY_EXIT, FAN_FAVOURITE
from crowdlens.votes.alternatives.counterfactuals import WhatIf
from crowdlens.votes.alternatives.popularity import RESCUE_QUANTILE
from crowdlens.votes.alternatives.search import Design
from crowdlens.votes.constants import Outcome

MAX_CASES = 6
POPULARITY_AXIS_TITLE = "Popularity (standard deviations)"
ROLE_STYLES = {
    "today": ("today's rule", RED),
    "recommended": ("recommended", GREEN),
    "best": ("best found", GREEN),
    "paper": ("published proposal", PINK),
    "yours": ("yours", ORANGE),
}


@chart_of(Comparison, "disagreement")
def draw_disagreement(comparison: Comparison) -> Figure:
    """Draw the fraction of eliminations on which each pair of rules disagrees."""
    table, pair = (
        comparison.pairs.sort_values("disagreement"),
        select_headline_pair(comparison.pairs),
    )
    table["pair"] = (
        table["rule"].map(make_nonbreaking) + " / " + table["other"].map(make_nonbreaking)
    )
    return Figure(
        title=f"{capitalize_first(pair['rule'])} and {pair['other']} send different people home in "
        f"{format_estimate(pair, 'disagreement', '.0%', ' of exits')}",
        caption=f"Each of {pair['weeks']:,} weeks with an exit, counted under both rules, with "
        f"{100 * comparison.level:g}% intervals. "
        f"“{capitalize_first(ACTUAL)}” is the rule in force.",
        table=table,
        marks=marks.draw_point_intervals(
            table, "pair", "disagreement", axis_title="Exits that differ", number_format=".1%"
        ),
    )


@chart_of(Comparison, "lean")
def draw_lean(comparison: Comparison) -> Figure:
    """Draw each rule's ``fan_lean``: its agreement with the votes minus that with the scores."""
    table = comparison.to_frame().sort_values("fan_lean", ascending=False)
    axis = "Lean to the fans (share of exits)"
    first, title = table.iloc[0], "No rule clearly leans to the fans"
    require_data(pd.notna(first["fan_lean"]), "judges' scores")
    if not first["fan_lean_low"] <= 0:
        fan_lean = format_estimate(first, "fan_lean", "+.0%")
        title = f"{capitalize_first(first['rule'])} leans most to the fans: {fan_lean}"
    return Figure(
        title=title,
        caption="How often a rule's exit is the fans' choice, less how often it is the judges', "
        f"with {100 * comparison.level:g}% intervals.",
        table=table,
        marks=marks.draw_point_intervals(
            table, "rule", "fan_lean", axis_title=axis, number_format=".1%", reference_x=0
        ),
    )


@chart_of(Comparison, "rescue")
def draw_rescue(comparison: Comparison) -> Figure:
    """Draw the popularity index of surviving and eliminated low scorers, with the threshold."""
    summary = comparison.to_frame("rescue").iloc[0]
    table = comparison.to_frame("popularity").query("low_scorer")
    require_data(pd.notna(summary["threshold"]), "low scorers who stayed, and some who left")
    require_data(table["judge_score"].notna().any(), "judges' scores")
    table["result"] = table["outcome"].eq(Outcome.ELIMINATED).map({False: "stayed", True: "left"})
    table = table.sort_values("result", ascending=False)
    columns = ["season", "week", "contestant", "merit", "popularity_index", "result"]
    points = alt.Chart().encode(
        alt.X("merit:Q", title="Judges' score (standard deviations)").scale(zero=False),
        alt.Y("popularity_index:Q", title=POPULARITY_AXIS_TITLE),
        tooltip=marks.create_tooltips(
            "season", "week", "contestant", "result", popularity_index=".2f"
        ),
        **marks.encode_series("result", {"stayed": BLUE, "left": ORANGE}),
    )
    threshold_line = marks.draw_reference_line(y=float(summary["threshold"])).mark_rule(
        color=INK, strokeDash=[4, 3]
    )
    return Figure(
        title="Fans nearly always rescue a low scorer whose popularity is above "
        + format_estimate(summary, "threshold", ".2f"),
        caption="One mark for each performance with a low score, against its week's average. "
        f"Of those who left, {RESCUE_QUANTILE:.0%} were under the dashed line. "
        "The votes were inferred from these exits, so this describes the rule and "
        "proves nothing about the votes.",
        table=table[columns],
        marks=alt.layer(points.mark_point(size=22, opacity=0.65), threshold_line).properties(
            height=300
        ),
    )


@chart_of(Comparison, "controversial")
def draw_controversial(comparison: Comparison) -> Figure:
    """Draw the mean popularity index of the first ``MAX_CASES`` cases of each kind."""
    table = comparison.to_frame("controversial").groupby("kind").head(MAX_CASES)
    require_data(len(table), "a contestant who finished ahead of a higher scorer")
    table["label"] = _label_contestants(table)
    first = table.iloc[0]
    placement_phrase, score_phrase = (
        ("ahead of", "more") if first["kind"] == FAN_FAVOURITE else ("behind", "less")
    )
    chart = marks.draw_point_intervals(
        table,
        "label",
        "popularity_index",
        axis_title=POPULARITY_AXIS_TITLE,
        number_format=".2f",
        series="kind",
        palette=marks.filter_palette({FAN_FAVOURITE: BLUE, EARLY_EXIT: ORANGE}, table["kind"]),
        reference_x=0,
    )
    return Figure(
        title=f"{first['label']} finished {placement_phrase} "
        f"{format_count(first['upsets'], 'rival')} who had scored {score_phrase}, "
        f"out of {first['rivals']}",
        caption=f"{_format_season_prefix(table)}Those who finished furthest from their scores, "
        f"and their mean popularity with the fans, with {100 * comparison.level:g}% intervals. "
        "Zero is the week's average.",
        table=table,
        marks=chart,
    )


def _label_contestants(table: pd.DataFrame) -> pd.Series:
    """Return each row's contestant, with the season if ``table`` has more than one."""
    if table["season"].nunique() == 1:
        return table["contestant"]
    return (
        table["contestant"] + " " + table["season"].map("(season {})".format).map(make_nonbreaking)
    )


def _format_season_prefix(table: pd.DataFrame) -> str:
    return f"Season {table['season'].iloc[0]}. " * (table["season"].nunique() == 1)


@chart_of(WhatIf, "placements")
def draw_placements(whatif: WhatIf) -> Figure:
    """Draw the placements of the first ``MAX_CASES`` contestants under each rule."""
    require_data("chances" in whatif.tables, "whole seasons, played again")
    summary = whatif.to_frame("chances")
    table = summary.assign(label=_label_contestants(summary))
    table = table[table["label"].isin(table["label"].unique()[:MAX_CASES])]
    baseline_placement = table["real_placement"].fillna(
        table.groupby("label")["placement"].transform("first")
    )
    case = table.loc[(table["placement"] - baseline_placement).abs().idxmax()]
    placement = format_estimate(case, "placement", ".0f")
    title = f"Under {case['rule']}, {case['label']} could expect place {placement}"
    if pd.notna(case["real_placement"]):
        title += f", against a real place of {case['real_placement']:.0f}"
    chart = marks.draw_point_intervals(
        table,
        "label",
        "placement",
        axis_title="Final place (1 is the winner)",
        number_format=".1f",
        series="rule",
    )
    return Figure(
        title=title,
        caption=f"{_format_season_prefix(summary)}Whole seasons played again, with changed "
        f"exits carried forward. Dots are means, and lines {100 * whatif.level:g}% intervals.",
        table=table,
        marks=chart,
    )


@chart_of(WhatIf, "week")
def draw_week(whatif: WhatIf) -> Figure:
    """Draw the elimination probabilities in the week where they differ most between rules."""
    table = whatif.to_frame("weeks")
    has_elimination = (
        table["outcome"]
        .eq(Outcome.ELIMINATED)
        .groupby([table["season"], table["week"]])
        .transform("any")
    )
    table = table[has_elimination] if has_elimination.any() else table
    probabilities = table.groupby(["season", "week", "contestant"], sort=False)["p_eliminated"]
    max_probability = probabilities.max()
    season, number, name = (max_probability - probabilities.min() + 1e-6 * max_probability).idxmax()
    at_risk = (
        max_probability.xs((season, number))
        .loc[lambda probability: probability >= min(0.01, probability.max())]
        .index
    )
    table = table[
        table["season"].eq(season) & table["week"].eq(number) & table["contestant"].isin(at_risk)
    ]
    contestant_rows = table[table["contestant"] == name].sort_values("p_eliminated")
    rule_texts = [
        f"{format_probability(row.p_eliminated)} under {row.rule}"
        for row in contestant_rows.itertuples()
    ]
    return Figure(
        title=f"Season {season}, week {number}: the chance that {name} leaves is "
        + join_words(dict.fromkeys([rule_texts[0], rule_texts[-1]])),
        caption="One week, counted again with its real field. Those at almost no risk "
        "are not shown.",
        table=table,
        marks=marks.draw_point_intervals(
            table,
            "contestant",
            "p_eliminated",
            axis_title="Chance of leaving",
            number_format=".0%",
            series="rule",
        ),
    )


@chart_of(Design, "front")
def draw_front(design: Design) -> Figure:
    """Draw each rule's retention against its false elimination rate, with the Pareto front."""
    table = design.to_frame("rules").loc[:, :"p_better"].query("role != 'aired'")
    role_labels = table["role"].map({role: name for role, (name, _) in ROLE_STYLES.items()})
    table["kind"] = role_labels.fillna(table["on_front"].map({True: "front", False: "other"}))
    table = table.iloc[role_labels.notna().add(table["on_front"] / 2).argsort(kind="stable")]
    palette = marks.filter_palette({"front": BLUE} | dict(ROLE_STYLES.values()), table["kind"])
    encodings = marks.encode_series("kind", palette)
    x = alt.X("false_elimination:Q", title="Weeks in which a top-three scorer leaves")
    y = alt.Y("retention:Q", title="Weeks in which the fans' top three stay").scale(zero=False)
    base = alt.Chart().encode(
        x.axis(format=".1~%").scale(padding=12, nice=False),
        y.axis(format=".1~%").scale(zero=False, padding=12, nice=False),
        tooltip=marks.create_tooltips(
            "rule", false_elimination=".1%", retention=".1%", p_better=".0%"
        ),
    )
    other = base.transform_filter("datum.kind == 'other'")
    highlighted = base.transform_filter("datum.kind != 'other'")
    on_front = alt.when("datum.kind == 'front'")
    whisker = highlighted.transform_filter("datum.kind != 'front'").mark_rule()
    whisker = whisker.encode(color=encodings["color"])
    size = on_front.then(alt.value(40)).otherwise(alt.value(150))
    layers = [
        other.mark_point(color=GREY, size=12, opacity=0.35),
        whisker.encode(x="false_elimination_low:Q", x2="false_elimination_high"),
        whisker.encode(y="retention_low:Q", y2="retention_high"),
        highlighted.mark_point(stroke="white", strokeWidth=0.7).encode(size=size, **encodings),
    ]
    best = table[table["role"].isin(["recommended", "best"])].iloc[0]
    title = "No rule is clearly better than today's"
    if not design.tested:
        title = "There are too few seasons to tell whether any rule beats today's"
    elif design.recommended is not None:
        probability = format_probability(best["p_better"])
        title = f"The chance that “{best['rule']}” beats today's rule is {probability}"
    has_test_set = design.split["use"].eq("reporting").any()
    return Figure(
        title=title,
        caption=f"The upper left is best. Grey dots are the other rules tried, and lines are "
        f"{100 * design.level:g}% intervals. The Pareto front was chosen on "
        + (
            "half the seasons, and is scored on the rest."
            if has_test_set
            else "these same seasons."
        ),
        table=table,
        marks=alt.layer(*layers).properties(height=340),
    )
