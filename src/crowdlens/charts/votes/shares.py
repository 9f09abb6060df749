"""Charts of inferred fan votes: shares, interval widths and convergence diagnostics."""

from functools import cache

import altair as alt
import pandas as pd

from crowdlens.charts import marks
from crowdlens.charts.figure import Figure, chart_of, require_data
from crowdlens.charts.style import BLUE, GREEN, GREY, INK, ORANGE, PINK, RED, SKY
from crowdlens.charts.wording import format_estimate
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest.lookup import find_season
from crowdlens.votes.fitting.fit import Fit
from crowdlens.votes.inference.joint import has_converged

FINAL_OUTCOME_COLOURS: dict[str, str] = {
    Outcome.ELIMINATED: SKY,
    "not voted out": BLUE,
    Outcome.FINALIST: INK,
    Outcome.WINNER: GREEN,
}
WEEKLY_OUTCOME_COLOURS: dict[str, str] = {
    Outcome.ELIMINATED: RED,
    Outcome.BOTTOM: ORANGE,
    Outcome.WINNER: GREEN,
    Outcome.FINALIST: INK,
    Outcome.WITHDREW: PINK,
}


@chart_of(Fit, "shares")
def draw_shares(fit: Fit, season: str | int | None = None) -> Figure:
    """Draw each contestant's weekly share in ``season`` (default: the latest)."""
    season = find_season(fit.contest.seasons, season)
    table = fit.to_frame().query("season == @season").drop(columns=["ess", "r_hat"])
    require_data(
        table["share"].notna().any(), f"a week of season {season} that some votes can explain"
    )
    title = f"Season {season}: {_describe_leader(fit, table)}"
    if table["week"].nunique() == 1:
        return _draw_single_week(table, title, fit.level)

    last_rows = table.drop_duplicates("contestant", keep="last")
    withdrawn = fit.contest.table.query("season == @season and outcome == 'withdrew'")["contestant"]
    table.loc[last_rows.index[last_rows["contestant"].isin(withdrawn)], "outcome"] = (
        Outcome.WITHDREW
    )
    last_rows = last_rows.assign(won=last_rows["outcome"] == Outcome.WINNER)
    order = last_rows.sort_values(["week", "won", "share"], ascending=False)["contestant"]
    table = table.set_index("contestant").loc[order].reset_index()
    totals = table.groupby("week")["judge_score"].transform("sum")
    table["judges_share"] = table["judge_score"] / totals
    has_scores = bool(table["judges_share"].notna().any())
    return Figure(
        title=title,
        caption=f"Blue: share of the fan vote, week by week, with its {100 * fit.level:g}% "
        f"interval, on a scale that stretches small shares."
        + " Dashed: share of the judges' points."
        * has_scores,
        table=table,
        marks=_build_share_panels(
            tuple(marks.filter_palette(WEEKLY_OUTCOME_COLOURS, table["outcome"])),
            has_scores=has_scores,
        ),
    )


def _describe_leader(fit: Fit, table: pd.DataFrame) -> str:
    """Describe the highest share of the last week, as a clear lead only if ``p_leader > 0.5``."""
    week = table.dropna(subset="share").query("week == week.max()")
    leader_index = week["share"].argmax()
    leader, p_leader = (
        week.iloc[leader_index],
        (fit.shares[:, week.index].argmax(axis=1) == leader_index).mean(),
    )
    estimate = f"{leader['contestant']}, {format_estimate(leader, 'share', '.0%')}"
    if p_leader > 0.5:
        return f"the highest estimated share in week {leader['week']} goes to {estimate}"
    return f"week {leader['week']} has no clear leader. The highest estimate is for {estimate}"


@cache
def _build_share_panels(outcomes: tuple[str, ...], *, has_scores: bool) -> alt.FacetChart:
    """Return one panel per contestant, without data. Cached, because Altair builds it slowly."""
    x = alt.X("week:Q", title=None).scale(zero=False, nice=False, padding=6)
    x = x.axis(tickMinStep=1, format="d", grid=False)
    y = alt.Y(title="Share (%)").scale(type="sqrt", zero=True, nice=False)
    y = y.axis(labelExpr="round(100 * datum.value)", values=[0, 0.05, 0.2, 0.5, 1])
    tooltip = marks.create_tooltips(
        "contestant", "week", "outcome", **marks.get_interval_formats("share", ".1%")
    )
    points = alt.Chart().encode(x, y="share:Q", tooltip=tooltip)
    whisker = points.mark_rule(color=BLUE, opacity=0.4).encode(y="share_low:Q", y2="share_high")
    layers = marks.draw_interval_band(x, "share", y)
    if has_scores:
        judges = alt.Chart().mark_line(color=INK, strokeWidth=1, strokeDash=[3, 2])
        layers.append(judges.encode(x, y="judges_share:Q"))
    layers += [whisker, points.mark_point(size=14)]
    if outcomes:
        outcome_points = points.transform_filter(alt.FieldOneOfPredicate("outcome", list(outcomes)))
        encodings = marks.encode_series(
            "outcome", {name: WEEKLY_OUTCOME_COLOURS[name] for name in outcomes}
        )
        layers.append(outcome_points.mark_point(size=50).encode(**encodings))
    return marks.draw_facets(alt.layer(*layers), "contestant", height=80).resolve_axis(
        x="independent"
    )


def _draw_single_week(table: pd.DataFrame, title: str, level: float) -> Figure:
    table = table.sort_values("share", ascending=False)
    chart = marks.draw_point_intervals(
        table,
        "contestant",
        "share",
        axis_title="Share of the fan vote",
        number_format=".1%",
        series="outcome",
    )
    caption = f"Each contestant's share of the fan vote, with its {100 * level:g}% interval."
    return Figure(title=title, caption=caption, table=table, marks=chart)


@chart_of(Fit, "certainty")
def draw_certainty(fit: Fit) -> Figure:
    """Draw the intervals' half-width by week and season, or by contestant for a single season."""
    estimates = fit.to_frame().dropna(subset="share")
    require_data(estimates["week"].nunique() > 1, "more than one week in a season")
    estimates["margin"] = 50 * (estimates["share_high"] - estimates["share_low"])
    row_column = "season" if estimates["season"].nunique() > 1 else "contestant"
    table = estimates.groupby([row_column, "week"], sort=False, as_index=False)["margin"].mean()
    if row_column == "contestant":
        last_week = table.groupby(row_column)["week"].transform("max")
        table = table.loc[last_week.sort_values(ascending=False, kind="stable").index]
    title = f"A typical share is known to within ±{estimates['margin'].median():.1f} points"
    if len(eliminated := estimates.query("outcome == 'eliminated'")):
        title += f", and that of someone who leaves to ±{eliminated['margin'].median():.1f}"
    colour = alt.Color("margin:Q", title="Margin (± points of the vote)")
    chart = (
        alt.Chart(height=marks.compute_chart_height(table[row_column], padding=3))
        .mark_rect(stroke="white")
        .encode(
            alt.X("week:O", title="Week"),
            marks.encode_rows(row_column).title("Season" if row_column == "season" else None),
            colour.scale(scheme="blues", zero=True, nice=True),
            tooltip=marks.create_tooltips(row_column, "week", margin=".1f"),
        )
    )
    caption = (
        f"Half the width of the {100 * fit.level:g}% interval"
        f"{', averaged over the contestants' * (row_column == 'season')}. Darker is less certain."
    )
    return Figure(title=title, caption=caption, table=table, marks=chart)


@chart_of(Fit, "judges_and_fans")
def draw_judges_and_fans(fit: Fit) -> Figure:
    """Draw each contestant's mean relative fan vote against their mean relative score."""
    agreement = fit.to_frame("agreement").iloc[0]
    table = fit.to_frame("contestants").dropna(subset="judges")
    table["result"] = table["outcome"].where(
        table["outcome"].isin(FINAL_OUTCOME_COLOURS), "not voted out"
    )
    table = table.sort_values(
        "result", key=lambda outcomes: outcomes.map(list(FINAL_OUTCOME_COLOURS).index)
    )
    ratio_axis = alt.Axis(labelExpr="format(datum.value, '.2~f') + '\N{MULTIPLICATION SIGN}'")
    x = alt.X("judges:Q", title="Judges' score, against the average", axis=ratio_axis)
    base = alt.Chart().encode(x.scale(zero=False, nice=False, padding=10))
    y = alt.Y("fans:Q", title="Fan vote, against the average", axis=ratio_axis)
    tooltip = marks.create_tooltips(
        "season", "contestant", judges=".2f", **marks.get_interval_formats("fans", ".2f")
    )
    encodings = marks.encode_series(
        "result", marks.filter_palette(FINAL_OUTCOME_COLOURS, table["result"])
    )
    layers = [
        marks.draw_reference_line(x=1),
        marks.draw_reference_line(y=1),
        base.mark_rule(color=GREY, opacity=0.2).encode(y="fans_low:Q", y2="fans_high"),
        base.mark_point(size=32, opacity=0.85).encode(y, tooltip=tooltip, **encodings),
    ]
    return Figure(
        title=f"The fans' favourite also tops the judges' scores in "
        f"{format_estimate(agreement, 'same_favourite', '.0%', ' of weeks')}",
        caption=f"One mark a contestant, averaged over their weeks, on its {100 * fit.level:g}% "
        "interval. At the upper left, fans like them and judges do not.",
        table=table,
        marks=alt.layer(*layers).properties(height=320),
    )


@chart_of(Fit, "diagnostics")
def draw_diagnostics(fit: Fit) -> Figure:
    """Draw each week's maximum R-hat against its minimum effective sample size."""
    estimates = fit.to_frame().dropna(subset=["ess", "r_hat"])
    require_data(len(estimates), "a model that runs several chains")
    weeks = estimates.groupby(["season", "week"], sort=False, as_index=False)
    table = weeks.agg(ess=("ess", "min"), r_hat=("r_hat", "max"))
    chains_agree = has_converged(fit.posterior.ess, fit.posterior.r_hat)
    chart = (
        alt.Chart(height=200)
        .mark_point(opacity=0.55, size=35)
        .encode(
            alt.X("ess:Q", title="Effective sample size (draws)"),
            alt.Y("r_hat:Q", title="R-hat (1 is ideal)")
            .scale(zero=False, padding=6)
            .axis(format=".4~f"),
            tooltip=marks.create_tooltips("season", "week", ess=",.0f", r_hat=".3f"),
        )
    )
    return Figure(
        title=f"The chains {'agree' if chains_agree else 'have not converged'}: every share has at "
        f"least {table['ess'].min():,.0f} effective draws, and an R-hat of at most "
        f"{table['r_hat'].max():.3f}",
        caption="One dot for each week, at its worst values. R-hat compares independent chains.",
        table=table,
        marks=chart,
    )
