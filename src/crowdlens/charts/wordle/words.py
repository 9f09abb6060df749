"""Charts of word forecasts and their explanations."""

import altair as alt
import pandas as pd

from crowdlens.charts import marks
from crowdlens.charts.figure import Figure, chart_of, require_data
from crowdlens.charts.style import BLUE, GREY, INK, ORANGE, RED, SKY
from crowdlens.charts.wording import format_estimate
from crowdlens.charts.wordle.history import OUTCOME_LABELS
from crowdlens.core.errors import get_choice
from crowdlens.wordle.difficulty import LEVEL_COLUMNS, LEVELS
from crowdlens.wordle.fitting import Fit
from crowdlens.wordle.prediction.explanation import Explanation
from crowdlens.wordle.prediction.ranking import Ranking
from crowdlens.wordle.prediction.words import Prediction

LEVEL_COLOURS = dict(zip(LEVELS, (BLUE, SKY, GREY, ORANGE, RED), strict=True))
MAX_ROWS = 30


@chart_of(Prediction, "words")
def draw_words(prediction: Prediction | Ranking) -> Figure:
    """Draw the mean guesses of several words, in descending order."""
    table = prediction.words.sort_values("mean_guesses", ascending=False).drop_duplicates("word")
    require_data(len(table) > isinstance(prediction, Prediction), "more words")
    caption = (
        f"Forecasts with {100 * prediction.level:g}% intervals. A failure counts as seven guesses."
    )
    if len(table) > MAX_ROWS:
        caption += f" The hardest and easiest {MAX_ROWS // 2} of {len(table):,} words are shown."
        table = pd.concat([table.head(MAX_ROWS // 2), table.tail(MAX_ROWS // 2)])
    table = table.assign(word=table["word"].str.upper())
    chart = marks.draw_point_intervals(
        table,
        "word",
        "mean_guesses",
        axis_title="Mean guesses",
        number_format=".2f",
        series="difficulty",
        palette=marks.filter_palette(LEVEL_COLOURS, table["difficulty"]),
    )
    first = table.iloc[0]
    guesses = format_estimate(first, "mean_guesses", ".2f", " guesses")
    title = f"{first['word']} is the hardest, at {guesses}"
    return Figure(title=title, caption=caption, table=table, marks=chart)


chart_of(Ranking, "words")(draw_words)


@chart_of(Prediction, "distribution")
def draw_distribution(prediction: Prediction, word: str | None = None) -> Figure:
    """Draw the seven shares forecast for ``word``, by default the first word."""
    return _draw_outcome_bars(_get_word_row(prediction.words, word), prediction.level)


@chart_of(Prediction, "levels")
def draw_levels(prediction: Prediction, word: str | None = None) -> Figure:
    """Draw the probability of each level for ``word``, by default the first word."""
    row = _get_word_row(prediction.levels, word)
    table = pd.DataFrame({"level": LEVELS, "chance": row[list(LEVEL_COLUMNS)].to_numpy(float)})
    modal = table.loc[table["chance"].idxmax()]
    return Figure(
        title=f"{row['word'].upper()} is most likely to turn out {modal['level']}",
        caption="The chance that the day's real results fall in each level of difficulty.",
        table=table,
        marks=marks.draw_labelled_bars(
            table, "level", "chance", axis_title="Chance", number_format=".0%"
        ),
    )


def _get_word_row(table: pd.DataFrame, word: str | None) -> pd.Series:
    rows = {row["word"]: row for _, row in table.drop_duplicates("word").iterrows()}
    return get_choice("word", word.lower(), rows) if word else table.iloc[0]


def _draw_outcome_bars(row: pd.Series, level: float) -> Figure:
    columns = {
        f"percent{suffix}": [row[name + suffix] for name in OUTCOME_LABELS]
        for suffix in ("", "_low", "_high")
    }
    table = pd.DataFrame({"tries": OUTCOME_LABELS.values(), **columns})
    base = alt.Chart().encode(
        alt.X("tries:N", title="Tries (X is a failure)").scale(paddingInner=0.25),
        tooltip=marks.create_tooltips("tries", **marks.get_interval_formats("percent", ".1f")),
    )
    layers = [
        base.mark_bar(color=SKY).encode(alt.Y("percent:Q", title="Players (%)")),
        base.mark_rule(color=INK, strokeWidth=1.5).encode(y="percent_low:Q", y2="percent_high"),
        base.transform_calculate(label="format(datum.percent, '.1f') + '%'")
        .mark_text(dy=-8)
        .encode(y="percent_high:Q", text="label:N"),
    ]
    guesses = format_estimate(row, "mean_guesses", ".2f", " guesses")
    failures = format_estimate(row, "fail", ".1f", "%")
    return Figure(
        title=f"{row['word'].upper()} should be {row['difficulty']}: "
        f"{guesses}, and {failures} fail",
        caption=f"Forecast shares of players, with {100 * level:g}% intervals.",
        table=table,
        marks=alt.layer(*layers).properties(height=220),
    )


@chart_of(Explanation, "causes")
def draw_causes(explanation: Explanation) -> Figure:
    """Draw each cause's contribution to the word's mean guesses."""
    table = explanation.causes.dropna(subset="guesses")
    require_data(len(table), "a word that differs from the usual one")
    chart = marks.draw_point_intervals(
        table, "cause", "guesses", axis_title="Guesses added", number_format="+.2f", reference_x=0
    )
    word = explanation.summary["word"].item().upper()
    return Figure(
        title=f"{word}: {table['sentence'].iloc[0].removesuffix('.')}",
        caption="Found by simulating the players again without each cause. Causes overlap.",
        table=table,
        marks=chart,
    )


@chart_of(Explanation, "forecast")
def draw_forecast(explanation: Explanation) -> Figure:
    """Draw the seven shares forecast for the word."""
    return _draw_outcome_bars(explanation.summary.iloc[0], explanation.level)


@chart_of(Explanation, "wasted")
def draw_wasted(explanation: Explanation) -> Figure:
    """Draw the most frequent wrong guesses that are consistent with the feedback."""
    require_data(len(explanation.wasted), "a word that players lose guesses on")
    table = explanation.wasted.assign(word=explanation.wasted["word"].str.upper())
    first, answer = table.iloc[0], explanation.summary["word"].item().upper()
    return Figure(
        title=f"{first['players']:.0f}% of simulated players lose a guess to {first['word']}",
        caption=f"Wrong guesses that fitted the clues to {answer}.",
        table=table,
        marks=marks.draw_labelled_bars(
            table, "word", "players", axis_title="Players (%)", number_format=".0f"
        ),
    )


@chart_of(Fit, "days")
def draw_days(fit: Fit) -> Figure:
    """Draw each day's observed mean guesses against its leave-one-out expectation."""
    table = fit.days[["date", "word", "mean_guesses", "expected_mean_guesses"]]
    error = fit.to_frame().set_index("outcome").loc["mean_guesses"]
    values = table[["mean_guesses", "expected_mean_guesses"]].to_numpy()
    points = alt.Chart().encode(
        alt.X("expected_mean_guesses:Q", title="Expected mean guesses").scale(zero=False),
        alt.Y("mean_guesses:Q", title="Real mean guesses").scale(zero=False),
        tooltip=marks.create_tooltips(
            "date", "word", mean_guesses=".2f", expected_mean_guesses=".2f"
        ),
    )
    line = marks.draw_diagonal(float(values.max()), start=float(values.min()))
    return Figure(
        title=f"Days differ by {error['spread']:.2f} guesses, and the simulated crowd leaves "
        f"{error['left_out_error']:.2f} unexplained",
        caption="Root mean squares. Each day was left out in turn, but later days were not: "
        "this is no test on the future.",
        table=table,
        marks=alt.layer(line, points.mark_point(size=25, opacity=0.6)),
    )
