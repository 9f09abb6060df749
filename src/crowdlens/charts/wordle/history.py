"""Charts of daily distributions and counts, and of count forecasts."""

import altair as alt
import pandas as pd

from crowdlens.charts import marks
from crowdlens.charts.figure import Figure, chart_of, require_data
from crowdlens.charts.style import BLUE, GREY, ORANGE, RED
from crowdlens.charts.wording import format_date, format_estimate
from crowdlens.wordle.data.results import Results
from crowdlens.wordle.outcomes.protocol import OUTCOMES
from crowdlens.wordle.outcomes.shares import with_shares
from crowdlens.wordle.prediction.counts import Counts

OUTCOME_LABELS = dict(zip(OUTCOMES, [*"123456", "X"], strict=True))
OUTCOME_COLOURS = ("#03253f", "#084c7c", "#0072b2", "#56b4e9", "#c4e3f5", ORANGE, RED)
SERIES_LABELS = {"level": "Log count", "change": "Daily change", "residual": "ARIMA residual"}
RECENT_DAYS = 120
SI_LABEL_EXPRESSION = "format(datum.value, '~s')"


@chart_of(Results, "shares")
def draw_shares(results: Results) -> Figure:
    """Draw each day's seven shares as stacked areas."""
    require_data(results.days["fail"].count() > 1, "the seven shares on two days")
    table = with_shares(results.days, needed=2)[["date", "word", *OUTCOMES]]
    table = table.set_index("date").asfreq("D").reset_index()  # A missing day stays blank.
    means = table[list(OUTCOMES)].mean()
    chart = (
        alt.Chart()
        .transform_calculate(
            **{tries: f"datum.{name} || 0" for name, tries in OUTCOME_LABELS.items()}
        )
        .transform_fold(list(OUTCOME_LABELS.values()), ["tries", "percent"])
        .mark_area(interpolate="step")
        .encode(
            marks.encode_dates(),
            alt.Y("percent:Q", title="Players (%)").scale(domain=[0, 100]),
            alt.Color("tries:N").scale(range=OUTCOME_COLOURS).title("Tries").legend(columns=7),
            order="tries:O",
            tooltip=marks.create_tooltips("date", "word", "tries", percent=".0f"),
        )
    )
    return Figure(
        title=f"On an average day {means.iloc[:4].sum():.0f}% solve within four tries and "
        f"{means['fail']:.1f}% fail, but failures run from {table['fail'].min():.0f}% to "
        f"{table['fail'].max():.0f}%",
        caption="Each day's players by the number of tries that they needed. X is a failure.",
        table=table,
        marks=chart,
    )


@chart_of(Results, "counts")
def draw_counts(results: Results) -> Figure:
    """Draw the number of reports on each day."""
    table = results.days[["date", "reported"]].dropna()
    require_data(len(table) > 1 and table["reported"].max() > 0, "counts on two days")
    peak, last = table.loc[table["reported"].idxmax()], table.iloc[-1]
    title = f"Reports peaked at {peak['reported']:,.0f} on {format_date(peak['date'])}"
    if last["date"] > peak["date"]:
        title += f", and the last day had {last['reported'] / peak['reported']:.0%} of that"
    y = alt.Y("reported:Q", title="Reports a day").axis(labelExpr=SI_LABEL_EXPRESSION)
    chart = alt.Chart(height=200).mark_line(strokeWidth=1.5).encode(marks.encode_dates(), y)
    caption = "The number of players who reported a result."
    return Figure(title=title, caption=caption, table=table, marks=chart)


@chart_of(Counts, "fan")
def draw_fan(forecast: Counts) -> Figure:
    """Draw the recent counts and their forecast."""
    last = forecast.forecast.iloc[-1]
    estimate = format_estimate(last, "reported", ",.0f", " reports")
    title = f"Expect {estimate} on {format_date(last['date'])}"
    return _draw_fan_chart(
        forecast,
        "reported",
        title,
        alt.Y(title="Reports a day").axis(labelExpr=SI_LABEL_EXPRESSION),
        ",d",
    )


@chart_of(Counts, "hard_mode")
def draw_hard_mode(forecast: Counts) -> Figure:
    """Draw the recent hard-mode shares and their forecast."""
    last = forecast.forecast.iloc[-1]
    require_data(pd.notna(last["hard_share"]), "counts of hard-mode players")
    estimate = format_estimate(last, "hard_share", ".1%")
    title = f"Expect {estimate} to use hard mode on {format_date(last['date'])}"
    y = alt.Y(title="Reports from hard mode").axis(format=".1~%").scale(zero=False)
    return _draw_fan_chart(forecast, "hard_share", title, y, ".1%")


def _draw_fan_chart(
    forecast: Counts, field: str, title: str, y: alt.Y, number_format: str
) -> Figure:
    days = forecast.days.tail(max(RECENT_DAYS, 2 * len(forecast.forecast)))
    observed = days["reported"] if field == "reported" else days["hard_mode"] / days["reported"]
    past = days[["date"]].assign(actual=observed).dropna()
    future = forecast.forecast[["date", field, f"{field}_low", f"{field}_high"]]
    points = alt.Chart().mark_point(color=GREY, size=14)
    points = points.encode(
        marks.encode_dates(),
        y="actual:Q",
        tooltip=marks.create_tooltips("date", actual=number_format),
    )
    return Figure(
        title=title,
        caption=f"Grey: recent days. Blue: the forecast, with its "
        f"{100 * forecast.level:g}% interval.",
        table=pd.concat([past, future], ignore_index=True),
        marks=alt.layer(
            *marks.draw_interval_band(marks.encode_dates(), field, y), points
        ).properties(height=220),
    )


@chart_of(Counts, "weekdays")
def draw_weekdays(forecast: Counts) -> Figure:
    """Draw each weekday's effect on the count."""
    return _draw_calendar_effects(forecast, "weekday", forecast.to_frame("weekdays"))


@chart_of(Counts, "holidays")
def draw_holidays(forecast: Counts) -> Figure:
    """Draw each public holiday's effect on the count."""
    table = forecast.to_frame("holidays").sort_values("effect")
    require_data(len(table), "a public holiday among the days")
    return _draw_calendar_effects(forecast, "holiday", table)


def _draw_calendar_effects(forecast: Counts, column: str, table: pd.DataFrame) -> Figure:
    significant = table[table["effect_low"] * table["effect_high"] > 0]
    title = f"No {column} clearly moves the number of reports"
    if len(significant):
        strongest = significant.loc[significant["effect"].abs().idxmax()]
        title = f"{strongest[column]} moves reports the most of any {column}: "
        title += format_estimate(strongest, "effect", "+.1f", "%")
    return Figure(
        title=title,
        caption=f"Against the days around it, with {100 * forecast.level:g}% intervals.",
        table=table,
        marks=marks.draw_point_intervals(
            table,
            column,
            "effect",
            axis_title="Change in reports (%)",
            number_format="+.1f",
            reference_x=0,
        ),
    )


@chart_of(Counts, "autocorrelation")
def draw_autocorrelation(forecast: Counts) -> Figure:
    """Draw the ACF and PACF of the log count, its first differences and ARIMA's residuals."""
    wide = forecast.to_frame("autocorrelation")
    table = wide.melt(["series", "lag", "bound"], ["acf", "pacf"], "function", "correlation")
    table = table.sort_values(
        "series", key=lambda s: s.map(list(SERIES_LABELS).index), kind="stable"
    )
    table["panel"] = table["series"].map(SERIES_LABELS) + ", " + table["function"].str.upper()
    lag_one = wide.query("lag == 1").set_index("series")["acf"]
    residual = wide.query("series == 'residual'")
    significant_count = (residual["acf"].abs() > residual["bound"]).sum()
    base = alt.Chart().encode(alt.X("lag:Q", title="Lag (days)").axis(values=[1, 7, 14, 21, 28]))
    noise = base.transform_calculate(floor="-datum.bound").mark_area(color=GREY, opacity=0.25)
    stems = base.mark_rule(color=BLUE, strokeWidth=2.5).encode(
        alt.Y("correlation:Q", title="Correlation").scale(domain=[-1, 1]).axis(tickCount=3),
        y2=alt.datum(0),
        tooltip=marks.create_tooltips("panel", "lag", correlation=".2f"),
    )
    layers = alt.layer(noise.encode(y="floor:Q", y2="bound"), stems)
    return Figure(
        title=f"One day's log count has a correlation of {lag_one['level']:.2f} with the next; "
        f"after ARIMA, {significant_count} of {len(residual)} lags stand out from noise",
        caption="Autocorrelation (ACF) and partial autocorrelation (PACF). Pure noise stays in "
        f"the grey band at {100 * forecast.level:g}% of lags.",
        table=table,
        marks=marks.draw_facets(layers, "panel", height=90, columns=2),
    )
