"""Charts of the covariates' effects on the judges' scores, the fan vote and survival."""

import re

import altair as alt
import pandas as pd

from crowdlens.charts import marks
from crowdlens.charts.figure import Figure, chart_of, require_data
from crowdlens.charts.wording import capitalize_first, format_estimate
from crowdlens.core.errors import get_choice
from crowdlens.core.io.findings import format_count
from crowdlens.votes.drivers import Drivers

SIDES = {"judges": "the judges' scores", "fans": "the fan vote", "survival": "survival"}
UNITS = {
    "posterior": {"judges": "points", "fans": "log votes", "survival": "log safety"},
    "published": {"judges": "z-score", "fans": "z-score", "survival": "log odds"},
}
MAX_TERMS = 12
INCREMENT_PATTERN = r"^per ([\d.,e+-]+)$"


def format_covariate(covariate: str) -> str:
    """Return the column name ``covariate`` with spaces for underscores."""
    return covariate.replace("_", " ")


def label_effects(drivers: Drivers) -> pd.DataFrame:
    """Return the effects with an interval, except curves, by descending ``|effect| / width``.

    Add a ``label`` column, and ``clear``: whether the interval excludes zero.
    """
    table = drivers.details.query("side in @SIDES and term != 'curve'").dropna(subset="effect_low")
    effect_to_width = table["effect"].abs() / (table["effect_high"] - table["effect_low"])
    term = table["term"].str.replace(INCREMENT_PATTERN, r"\1 more", regex=True)
    return table.assign(
        label=table["covariate"].map(format_covariate).map(capitalize_first) + ": " + term,
        clear=table["effect_low"] * table["effect_high"] > 0,
    ).loc[effect_to_width.sort_values(ascending=False, kind="stable").index]


def describe_term(effect: pd.Series) -> str:
    """Return the noun phrase for the term of ``effect``, such as ``a rise of 10 in age``."""
    name, term = format_covariate(effect["covariate"]), effect["term"]
    increment = re.fullmatch(INCREMENT_PATTERN, term)
    return f"a rise of {increment[1]} in {name}" if increment else f"the {name} “{term}”"


def _format_panel_titles(drivers: Drivers, sides: pd.Series) -> pd.Series:
    units = UNITS[drivers.method]
    return sides.map({side: f"{capitalize_first(side)} ({unit})" for side, unit in units.items()})


def _sort_by_side(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("side", key=lambda sides: sides.map(list(SIDES).index), kind="stable")


@chart_of(Drivers, "effects")
def draw_effects(drivers: Drivers) -> Figure:
    """Draw the first ``MAX_TERMS`` terms of ``label_effects``, with one panel per side."""
    all_effects = label_effects(drivers)
    require_data(len(all_effects), "an effect with an interval")
    title = "No trait clearly moves the scores, the votes or survival"
    if (first := all_effects.iloc[0])["clear"]:
        side, term = first["side"], describe_term(first)
        effect_text = format_estimate(first, "effect", "+.2f", f" {UNITS[drivers.method][side]}")
        title = f"The clearest effect is on {SIDES[side]}: {effect_text} for {term}"
    labels = all_effects["label"].drop_duplicates()
    table = _sort_by_side(all_effects.set_index("label").loc[labels.head(MAX_TERMS)].reset_index())
    table["evidence"] = marks.label_evidence(table["clear"])
    table["panel"] = _format_panel_titles(drivers, table["side"])
    panel_chart = marks.draw_point_intervals(
        table.drop_duplicates("label"),
        "label",
        "effect",
        axis_title="Effect",
        number_format="+.2f",
        series="evidence",
        palette=marks.EVIDENCE_PALETTE,
        reference_x=0,
    )
    chart = marks.draw_facets(
        panel_chart, "panel", height=panel_chart.height, columns=table["side"].nunique()
    )
    return Figure(
        title=title,
        caption=f"Right is good for the contestant. Lines are {100 * drivers.level:g}% intervals. "
        f"Among {format_count(len(labels), 'trait')}, a few may stand out by luck"
        + (f"; the clearest {MAX_TERMS} are shown." if len(labels) > MAX_TERMS else "."),
        table=table,
        marks=chart.resolve_scale(x="independent"),
    )


@chart_of(Drivers, "curves")
def draw_curves(drivers: Drivers, covariate: str | None = None) -> Figure:
    """Draw the effect curve of a numeric ``covariate`` (default: the first), one panel per side."""
    require_data(len(drivers.extra_tables.get("curves", ())), "a numeric covariate, such as age")
    tables = dict(
        list(
            drivers.extra_tables["curves"].query("side in @SIDES").groupby("covariate", sort=False)
        )
    )
    covariate = covariate or next(iter(tables))
    table = _sort_by_side(get_choice("covariate", covariate, tables))
    table["panel"] = _format_panel_titles(drivers, table["side"])
    side, name = table["side"].iloc[0], format_covariate(covariate)
    curve = table[table["side"] == side]
    endpoint_texts = [
        f"{format_estimate(curve.iloc[i], 'effect', '+.2f')} at {curve['value'].iloc[i]:,.4g}"
        for i in (0, -1)
    ]
    title = f"The effect of {name} on {SIDES[side]} runs from {' to '.join(endpoint_texts)}"
    x = (
        alt.X("value:Q", title=capitalize_first(name))
        .scale(zero=False, nice=False)
        .axis(tickCount=4)
    )
    y = alt.Y(title="Effect").axis(tickCount=4, grid=True)
    panel_chart = alt.layer(
        marks.draw_reference_line(y=0), *marks.draw_interval_band(x, "effect", y)
    )
    column_count = table["side"].nunique()
    chart = marks.draw_facets(panel_chart, "panel", height=130, columns=column_count)
    return Figure(
        title=title,
        caption=f"The effect against the average contestant, with its {100 * drivers.level:g}% "
        "interval. Higher is better for the contestant.",
        table=table,
        marks=chart.resolve_scale(y="independent"),
    )
