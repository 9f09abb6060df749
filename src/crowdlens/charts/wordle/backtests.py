"""Charts of out-of-sample scores."""

import altair as alt

from crowdlens.charts import marks
from crowdlens.charts.figure import Figure, chart_of, require_data
from crowdlens.charts.style import BLUE, GREY, INK, ORANGE
from crowdlens.charts.wording import format_date, format_estimate
from crowdlens.wordle.backtesting import Backtest

LOSSES = {
    "mse": ("squared error", "Squared error (points²)", ""),
    "mape": ("error", "Mean error (%)", "%"),
}
MAX_COMPARED_MODELS = 4
"""The maximum number of models in the calibration chart."""


@chart_of(Backtest, "leaderboard")
def draw_leaderboard(backtest: Backtest) -> Figure:
    """Draw each model's loss, in ascending order."""
    table, (loss, axis_title, unit) = backtest.to_frame(), LOSSES[backtest.loss]
    table["label"] = table["model"].str.replace("+", " + ")
    best = table.iloc[0]
    title = f"The {best['model']} model has a mean {loss} of {best[backtest.loss]:.1f}{unit}"
    if len(table) > 1:
        second = table.iloc[1]
        title += f", ahead of {second['model']} by {format_estimate(second, 'gap', '.1f')}"
    subject = "seven shares" if backtest.target == "outcomes" else "daily count"
    return Figure(
        title=title,
        caption=f"Forecasts of the {subject} on {backtest.days['date'].nunique():,} days, by "
        "models fitted on earlier days alone. Lower is better.",
        table=table,
        marks=marks.draw_labelled_bars(
            table, "label", backtest.loss, axis_title=axis_title, number_format=".1f"
        ),
    )


@chart_of(Backtest, "calibration")
def draw_calibration(backtest: Backtest) -> Figure:
    """Draw empirical against nominal interval coverage for the best models."""
    models = backtest.to_frame()["model"].head(MAX_COMPARED_MODELS)
    table = backtest.to_frame("calibration").query("model in @models")
    best_rows = table[table["model"] == models[0]]
    nearest = best_rows.loc[(best_rows["level"] - backtest.level).abs().idxmin()]
    channels = marks.encode_series("model", models)
    base = alt.Chart().encode(
        alt.X("level:Q", title="Interval's stated probability").axis(format=".0%"),
        alt.Y("coverage:Q", title="Real values inside it").axis(format=".0%"),
    )
    tooltip = marks.create_tooltips("model", level=".0%", coverage=".0%")
    layers = [
        marks.draw_diagonal(1),
        base.mark_line(strokeWidth=1.5).encode(color=channels["color"]),
        base.mark_point(size=40).encode(tooltip=tooltip, **channels),
    ]
    caption = "Honest intervals lie on the dashed line; below it they are too narrow."
    if backtest.target == "outcomes":
        caption += " Shares of two to six tries. Rounded data lift narrow intervals above it."
    return Figure(
        title=f"The {models[0]} model's {nearest['level']:.0%} intervals held "
        f"{nearest['coverage']:.0%} of the real values",
        caption=caption,
        table=table,
        marks=alt.layer(*layers),
    )


@chart_of(Backtest, "surprises")
def draw_surprises(backtest: Backtest) -> Figure:
    """Draw the days on which the best model had its most extreme errors."""
    table = backtest.to_frame("surprises")
    is_outcome_target = backtest.target == "outcomes"
    dates = table["date"].map(format_date)
    has_words = is_outcome_target and table["word"].notna().all() and table["word"].is_unique
    table["day"] = table["word"].str.upper() if has_words else dates
    number_format, axis_title = (
        (".2f", "Mean guesses") if is_outcome_target else (",.0f", "Reports")
    )
    first = table.iloc[0]
    estimate = format_estimate(first, "forecast", number_format)
    forecast = marks.draw_point_intervals(
        table, "day", "forecast", axis_title=axis_title, number_format=number_format
    )
    actual = alt.Chart().mark_point(
        color=ORANGE, shape="diamond", size=90, stroke=INK, strokeWidth=0.5
    )
    actual = actual.encode(
        marks.encode_rows("day"),
        x="actual:Q",
        tooltip=marks.create_tooltips("date", actual=number_format),
    )
    return Figure(
        title=f"{first['day']} was the biggest surprise: {first['actual']:{number_format}} "
        f"{axis_title.lower()}, against a forecast of {estimate}",
        caption=f"Blue: the {first['model']} model's forecast, with its {100 * backtest.level:g}% "
        "interval. Orange diamond: what happened.",
        table=table,
        marks=forecast + actual,
    )


@chart_of(Backtest, "days")
def draw_days(backtest: Backtest) -> Figure:
    """Draw the best model's forecast of each day's mean guesses against the observed mean."""
    require_data(backtest.target == "outcomes", "a backtest of the seven shares")
    best = backtest.to_frame().iloc[0]
    table = backtest.days[backtest.days["model"] == best["model"]]
    table = table[["date", "word", "actual", "forecast", "forecast_low", "forecast_high"]]
    base = alt.Chart().encode(alt.X("actual:Q", title="Real mean guesses").scale(zero=False))
    y = alt.Y("forecast:Q", title="Forecast mean guesses").scale(zero=False)
    tooltip = marks.create_tooltips("date", "word", actual=".2f", forecast=".2f")
    layers = [
        marks.draw_diagonal(float(table["actual"].max()), start=float(table["actual"].min())),
        base.mark_rule(color=GREY, opacity=0.45).encode(y="forecast_low:Q", y2="forecast_high"),
        base.mark_point(color=BLUE, size=30).encode(y, tooltip=tooltip),
    ]
    return Figure(
        title=f"On {table['date'].nunique():,} unseen days, the {best['model']} model missed by "
        f"{best['guesses_mae']:.2f} guesses on average",
        caption=f"One dot a day, with its "
        f"{100 * backtest.level:g}% interval. A perfect forecast lies "
        "on the dashed line.",
        table=table,
        marks=alt.layer(*layers).properties(height=300),
    )
