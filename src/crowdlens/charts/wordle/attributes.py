"""Charts of attribute effects and difficulty levels."""

import altair as alt
import pandas as pd

from crowdlens.charts import marks
from crowdlens.charts.figure import Figure, chart_of, require_data
from crowdlens.charts.style import GREY, INK, SKY
from crowdlens.charts.wording import MINUS, capitalize_first, format_estimate, join_words
from crowdlens.charts.wordle.words import LEVEL_COLOURS
from crowdlens.core.errors import get_choice
from crowdlens.wordle.analysis.attributes import RESPONSES, Attributes
from crowdlens.wordle.analysis.level_study import LevelStudy
from crowdlens.wordle.lexicon.attributes import ATTRIBUTES

RESPONSE_AXIS_TITLES = {
    "mean_guesses": "Change in mean guesses",
    "hard_share": "Change in hard mode (points)",
    "reported": "Change in reports (%)",
}
ATTRIBUTE_AXIS_TITLES = {
    "word_frequency": "Word frequency (Zipf)",
    "letter_frequency": "Letter frequency (%)",
    "typicality": "Typicality (log)",
    "opener_bits": "Openers reveal (bits)",
}
SCHEME_LABELS = {
    "default": "Our five levels",
    "rate": "k-means on the difficulty rate",
    "distribution": "k-means on the seven shares",
}


def describe_attribute(attribute: str) -> str:
    """Return the noun phrase for an attribute or a part of speech."""
    parts_of_speech = {"verb": "being a verb", "adjective": "being an adjective"}
    return (ATTRIBUTES | parts_of_speech).get(attribute, "being no noun, verb or adjective")


@chart_of(Attributes, "effects")
def draw_effects(attributes: Attributes, response: str = "mean_guesses") -> Figure:
    """Draw each attribute's effect on ``mean_guesses``, ``hard_share`` or ``reported``."""
    axis = get_choice("response", response, RESPONSE_AXIS_TITLES)
    table = attributes.effects.query("response == @response").sort_values("effect", ascending=False)
    require_data(len(table), f"{RESPONSES[response]} on enough days")
    table["name"] = table["attribute"].map(describe_attribute).map(capitalize_first)
    table["evidence"] = marks.label_evidence(table["significant"])
    significant = table[table["significant"]]
    title = f"No attribute of a word clearly moves {RESPONSES[response]}"
    if len(significant):
        strongest = significant.loc[significant["effect"].abs().idxmax()]
        effect = format_estimate(
            strongest,
            "effect",
            "+.2f",
            "%" if strongest["unit"] == "percent" else f" {strongest['unit']}",
        )
        title = f"{strongest['name']} moves {RESPONSES[response]} the most: {effect}"
    chart = marks.draw_point_intervals(
        table,
        "name",
        "effect",
        axis_title=axis,
        number_format="+.2f",
        series="evidence",
        palette=marks.EVIDENCE_PALETTE,
        reference_x=0,
    )
    caption = (
        "For one standard deviation more, or for having the trait, with the other attributes, the "
        "weekday and the trend held fixed. Intervals allow for making many comparisons."
    )
    return Figure(title=title, caption=caption, table=table, marks=chart)


@chart_of(Attributes, "correlations")
def draw_correlations(attributes: Attributes) -> Figure:
    """Draw the published score against each continuous attribute."""
    tests = attributes.to_frame("correlations").query("attribute in @ATTRIBUTE_AXIS_TITLES")
    strongest = tests.loc[tests["spearman"].abs().idxmax()]
    correlation = f"{strongest['spearman']:.2f}".replace("-", MINUS)
    table = attributes.words[["date", "word", "score", *ATTRIBUTE_AXIS_TITLES]].dropna()
    points = (
        alt.Chart()
        .mark_point(size=14, opacity=0.45)
        .encode(
            alt.X("value:Q", title=None).scale(zero=False).axis(tickCount=4),
            alt.Y("score:Q", title="Score").scale(zero=False).axis(tickCount=4),
            tooltip=marks.create_tooltips("word", value=".2f", score=".2f"),
        )
    )
    chart = marks.draw_facets(alt.layer(points), "attribute", height=130, columns=2)
    attribute = ATTRIBUTES[strongest["attribute"]]
    return Figure(
        title=f"The closest of four links to a day's score is {attribute}: "
        f"Spearman's correlation is {correlation} over {len(table):,} days",
        caption="One dot a day, with the attribute along the bottom. The score is half the "
        "solvers' guesses plus half the failure rate, so higher is harder.",
        table=table.rename(columns=ATTRIBUTE_AXIS_TITLES).melt(
            ["date", "word", "score"], var_name="attribute"
        ),
        marks=chart.resolve_scale(x="independent"),
    )


@chart_of(Attributes, "gaps")
def draw_gaps(attributes: Attributes) -> Figure:
    """Draw box plots of the published score, by repeated letter and by part of speech."""
    table = attributes.to_frame("gaps")
    table["words"] = table["group"].replace({"yes": "repeat", "no": "no repeat"})
    table["words"] = table["words"].map(capitalize_first) + table["days"].map(" ({:,})".format)
    names = {"repeated_letter": "a repeated letter", "part_of_speech": "part of speech"}
    gaps = table.groupby("attribute", sort=False)["gap"].first()
    base = alt.Chart().encode(marks.encode_rows("words"))
    x = alt.X("minimum:Q", title="Score (higher is harder)").scale(zero=False)
    layers = [
        base.mark_rule(color=GREY).encode(x, x2="maximum"),
        base.mark_bar(color=SKY, height=14).encode(x="lower_quartile:Q", x2="upper_quartile"),
        base.mark_tick(color=INK, thickness=2, size=14).encode(x="median:Q"),
    ]
    return Figure(
        title="The median score differs by "
        + join_words(f"{gap:.2f} with {names[name]}" for name, gap in gaps.items()),
        caption="The median, the middle half and the full range of days. Counts are in brackets.",
        table=table,
        marks=alt.layer(*layers).properties(height=marks.compute_chart_height(table["words"])),
    )


@chart_of(LevelStudy, "levels")
def draw_levels(study: LevelStudy) -> Figure:
    """Draw a histogram of the days' mean guesses, coloured by the default levels."""
    table = _get_words_with_levels(study, "default")
    hardest, easiest = (table.loc[row] for row in table["mean_guesses"].agg(["idxmax", "idxmin"]))
    chart = alt.Chart(height=200).encode(
        alt.X("mean_guesses:Q", title="Mean guesses")
        .bin(maxbins=40)
        .axis(format=".1f", tickCount=8),
        alt.Y("count():Q", title="Days").axis(tickMinStep=1),
        marks.encode_series("level", LEVEL_COLOURS)["color"],
        order="min(mean_guesses):Q",
    )
    return Figure(
        title=f"Days run from {easiest['mean_guesses']:.2f} guesses ({easiest['word'].upper()}) to "
        f"{hardest['mean_guesses']:.2f} ({hardest['word'].upper()})",
        caption="The outer levels hold a tenth of the days each, the next a fifth each, and medium "
        "the rest. A failure counts as seven guesses.",
        table=table,
        marks=chart.mark_bar(),
    )


@chart_of(LevelStudy, "clusters")
def draw_clusters(study: LevelStudy, scheme: str = "rate") -> Figure:
    """Draw the published k-means clusters of ``scheme``: ``rate`` or ``distribution``."""
    method = get_choice("scheme", scheme, SCHEME_LABELS)
    table = _get_words_with_levels(study, scheme)
    sizes = study.to_frame("levels").query("scheme == @scheme")
    largest = sizes.loc[sizes["days"].idxmax()]
    chart = alt.Chart(height=220).encode(
        alt.X("mean_guesses:Q", title="Mean guesses").scale(zero=False),
        alt.Y("fail:Q", title="Players who fail (%, root scale)")
        .scale(type="sqrt")
        .axis(values=[0, 1, 5, 10, 25, 50, 100]),
        tooltip=marks.create_tooltips("date", "word", "level", mean_guesses=".2f", fail=".1f"),
        **marks.encode_series("level", marks.filter_palette(LEVEL_COLOURS, sizes["name"])),
    )
    return Figure(
        title=f"{method} puts {largest['share']:.0%} of days in “{largest['name']}”, and "
        f"{sizes['days'].iloc[-1]:,} of {len(table):,} in the hardest of {len(sizes)} groups",
        caption="One mark a day. The groups describe all days, and are no forecast.",
        table=table,
        marks=chart.mark_point(size=35, opacity=0.75),
    )


def _get_words_with_levels(study: LevelStudy, scheme: str) -> pd.DataFrame:
    names = study.to_frame("levels").query("scheme == @scheme").set_index("level")["name"]
    words = study.to_frame("words")
    return words[["date", "word", "mean_guesses", "fail"]].assign(
        level=words[f"{scheme}_level"].map(names)
    )
