"""Charts of elimination and winner forecasts, of backtests and of validation."""

import altair as alt

from crowdlens.charts import marks
from crowdlens.charts.figure import Figure, chart_of, require_data
from crowdlens.charts.style import BLUE, ORANGE
from crowdlens.charts.wording import format_estimate, format_probability
from crowdlens.core.io.findings import format_count
from crowdlens.votes.contest.lookup import find_season
from crowdlens.votes.evaluation.backtesting import Backtest
from crowdlens.votes.evaluation.validation import Validation
from crowdlens.votes.forecasting import Forecast

MODEL_LABELS = {
    "joint": "our model",
    "judges": "judges' scores alone",
    "uniform": "a blind guess",
    "rejection": "the published sampler",
}


@chart_of(Forecast, "risk")
def draw_risk(forecast: Forecast, season: str | int | None = None) -> Figure:
    """Draw each contestant's probability of elimination in the pending week."""
    return _draw_probabilities(forecast, season, "p_eliminated", "is most at risk", "leaving")


@chart_of(Forecast, "winner")
def draw_winner(forecast: Forecast, season: str | int | None = None) -> Figure:
    """Draw each contestant's probability of winning the season."""
    return _draw_probabilities(forecast, season, "p_win", "is the favourite", "winning")


def _draw_probabilities(
    forecast: Forecast, season: str | int | None, column: str, claim: str, event: str
) -> Figure:
    seasons = dict(list(forecast.chances.groupby("season", sort=False)))
    table = seasons[find_season(seasons, season)]
    table = table.sort_values(column, ascending=False, kind="stable")
    first = table.iloc[0]
    require_data(first[column] > 0, "a week in which someone leaves")
    return Figure(
        title=f"{first['contestant']} {claim}: the chance of {event} is "
        f"{format_probability(first[column])}",
        caption=f"Season {first['season']}, week {first['week']}, before the result.",
        table=table,
        marks=marks.draw_labelled_bars(
            table, "contestant", column, axis_title=f"Chance of {event}", number_format=".0%"
        ),
    )


@chart_of(Backtest, "scores")
def draw_scores(backtest: Backtest) -> Figure:
    """Draw each model's out-of-sample log loss."""
    table = backtest.to_frame().query("weeks == 'all'").sort_values("log_loss")
    table["forecast"] = table["model"].replace(MODEL_LABELS)
    best = table.iloc[0]
    return Figure(
        title=f"The lowest log loss on {format_count(best['n'], 'unseen week')} comes from "
        f"{best['forecast']}: {format_estimate(best, 'log_loss', '.2f')}",
        caption=f"Surprise at who really left, with its {100 * backtest.level:g}% interval.",
        table=table,
        marks=marks.draw_point_intervals(
            table,
            "forecast",
            "log_loss",
            axis_title="Log loss (lower is better)",
            number_format=".2f",
        ),
    )


@chart_of(Backtest, "calibration")
def draw_calibration(backtest: Backtest) -> Figure:
    """Draw the first model's reliability diagram: observed against forecast elimination rates."""
    model = backtest.forecasts["model"].iloc[0]
    table = backtest.to_frame("calibration").query("model == @model")
    headline_bin = table[table["n"] >= min(15, table["n"].max())].iloc[-1]
    axis_max = min(1.0, 0.05 + float(table[["forecast", "observed"]].max(axis=None)))
    padded_scale = alt.Scale(padding=10, nice=False)
    points = alt.Chart().encode(
        alt.X("forecast:Q", title="Forecast chance of leaving", scale=padded_scale).axis(
            format=".0%"
        ),
        alt.Y("observed:Q", title="Share who really left", scale=padded_scale).axis(format=".0%"),
        alt.Size("n:Q", title="Forecasts").scale(range=[25, 320]).legend(None),
        tooltip=marks.create_tooltips("chance", n=",d", forecast=".1%", observed=".1%"),
    )
    return Figure(
        title=f"Of {format_count(headline_bin['n'], 'forecast')} of leaving that averaged "
        f"{headline_bin['forecast']:.0%}, {headline_bin['observed']:.0%} came true",
        caption=f"Forecasts by {MODEL_LABELS.get(model, model)}, grouped by chance. "
        "Honest chances lie near the dashed line. "
        "Larger dots hold more forecasts; small ones stray by luck.",
        table=table,
        marks=alt.layer(marks.draw_diagonal(axis_max), points.mark_point(opacity=0.8)),
    )


@chart_of(Validation, "truth")
def draw_truth(validation: Validation) -> Figure:
    """Draw the first model's inferred shares against the published shares."""
    score = validation.to_frame().iloc[0]
    table = validation.rows[validation.rows["model"] == score["model"]]
    table = table.assign(interval=table["covered"].map({1: "interval holds it", 0: "misses it"}))
    encodings = marks.encode_series("interval", {"interval holds it": BLUE, "misses it": ORANGE})
    base = alt.Chart().encode(alt.X("true_share:Q", title="True share").axis(format=".0%"))
    y = alt.Y("share:Q", title="Inferred share").axis(format=".0%")
    tooltip = marks.create_tooltips("season", "week", "contestant", true_share=".1%", share=".1%")
    layers = [
        marks.draw_diagonal(float(table[["true_share", "share_high"]].max(axis=None))),
        base.mark_rule(opacity=0.25).encode(
            y="share_low:Q", y2="share_high", color=encodings["color"]
        ),
        base.mark_point(size=28).encode(y, tooltip=tooltip, **encodings),
    ]
    return Figure(
        title=f"The intervals hold {score['coverage']:.0%} of {score['n']:,} true shares, "
        f"and estimates miss by {score['mae']:.1f} points on average",
        caption="Each share was inferred with its season's votes hidden. Lines are intervals.",
        table=table,
        marks=alt.layer(*layers).properties(height=320),
    )
