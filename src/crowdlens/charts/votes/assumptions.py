"""Charts of a fit's inputs: the judges' scores, the model's parameters and the prior."""

import altair as alt

from crowdlens.charts import marks
from crowdlens.charts.figure import Figure, chart_of, require_data
from crowdlens.charts.wording import format_estimate
from crowdlens.votes.contest.lookup import find_season
from crowdlens.votes.evaluation.sensitivity_analysis import Sensitivity
from crowdlens.votes.fitting.calibration import Calibration
from crowdlens.votes.show import Show


@chart_of(Show, "scores")
def draw_scores(show: Show, season: str | int | None = None) -> Figure:
    """Draw the scores of ``season`` (default: the latest), relative to each week's mean."""
    season = find_season(show.frame["season"], season)
    table = show.frame[show.frame["season"] == season]
    require_data("judge_score" in table and table["judge_score"].gt(0).any(), "judges' scores")
    table = table.dropna(subset="judge_score")[["week", "contestant", "judge_score", "outcome"]]
    table["lead"] = (
        table["judge_score"] / table.groupby("week")["judge_score"].transform("mean") - 1
    )
    mean_leads = table.groupby("contestant")["lead"].mean().sort_values(ascending=False)
    table = table.set_index("contestant").loc[mean_leads.index].reset_index()
    colour = alt.Color("lead:Q", title="Score against the week's mean").legend(format="+.0%")
    chart = alt.Chart(height=marks.compute_chart_height(table["contestant"], padding=6)).encode(
        alt.X("week:O", title="Week"),
        marks.encode_rows("contestant"),
        colour.scale(scheme="blueorange", reverse=True, domainMid=0),
        tooltip=marks.create_tooltips("contestant", "week", "outcome", judge_score="~f"),
    )
    return Figure(
        title=f"Season {season}: the judges favour {mean_leads.index[0]}, whose scores average "
        f"{mean_leads.iloc[0]:.0%} above the week's mean",
        caption="One cell for each performance.",
        table=table,
        marks=chart.mark_rect(stroke="white"),
    )


@chart_of(Calibration, "parameters")
def draw_parameters(calibration: Calibration) -> Figure:
    """Draw the posterior mean and interval of each parameter of a calibrated prior."""
    table = calibration.to_frame()
    level_sd = table.set_index("parameter").loc["level"]
    chart = marks.draw_point_intervals(
        table,
        "parameter",
        "value",
        axis_title="Value (log units)",
        number_format=".2f",
        reference_x=0,
    )
    return Figure(
        title=f"Contestants' log popularity has a spread of "
        f"{format_estimate(level_sd, 'value', '.2f')}",
        caption=f"Posterior means with {100 * calibration.fit.level:g}% intervals.",
        table=table,
        marks=chart,
    )


@chart_of(Sensitivity, "changes")
def draw_changes(sensitivity: Sensitivity) -> Figure:
    """Draw the mean absolute change in the shares under each variant of the assumptions."""
    table = sensitivity.to_frame().query("variant != 'default'")
    largest_change = table.loc[table["mean_change"].idxmax()]
    axis = "Mean change (points of the vote)"
    return Figure(
        title=f"Shares move most under “{largest_change['variant']}”: "
        f"by {largest_change['mean_change']:.1f} points on average",
        caption="The mean absolute change from the default assumptions.",
        table=table,
        marks=marks.draw_labelled_bars(
            table, "variant", "mean_change", axis_title=axis, number_format=".2f"
        ),
    )
