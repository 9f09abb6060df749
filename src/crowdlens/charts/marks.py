"""Reusable marks and encodings. They refer to columns by name, and hold no data."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from textwrap import wrap
from typing import Any

import altair as alt
import pandas as pd

from crowdlens.charts.figure import Chart
from crowdlens.charts.style import BLUE, FACET_COLUMNS, GREY, PALETTE, SHAPES, WIDTH

EVIDENCE_PALETTE = {"clear": BLUE, "could be chance": GREY}
LINE_HEIGHT = 12
MAX_LABEL_LENGTH = 20


def build_wrap_expression(text: str, max_length: int = MAX_LABEL_LENGTH) -> str:
    """Return a Vega expression that wraps the expression ``text`` at ``max_length`` characters."""
    pattern = rf"regexp('(.{{1,{max_length}}})(?: +|$)|([^ ]{{{max_length}}})', 'g')"
    return rf"split(trim(replace({text}, {pattern}, '$1$2\n')), '\n')"


def encode_rows(field: str) -> alt.Y:
    """Return a nominal y encoding of ``field``, in table order, with wrapped, centred labels."""
    lines = build_wrap_expression("datum.label")
    axis = alt.Axis(
        labelExpr=lines,
        labelLineHeight=LINE_HEIGHT,
        labelOffset=alt.ExprRef(f"(1 - length({lines})) * {LINE_HEIGHT / 2}"),
        labelPadding=8,
        ticks=False,
        domain=False,
    )
    return alt.Y(f"{field}:N", sort=None, title=None, axis=axis)


def compute_chart_height(labels: pd.Series, series_count: int = 1, *, padding: int = 10) -> int:
    """Return the height in pixels of a chart with one row for each unique label."""
    line_count = max(len(wrap(str(label), MAX_LABEL_LENGTH)) for label in labels)
    return labels.nunique() * (max(line_count * LINE_HEIGHT, 11 * series_count) + padding)


def encode_dates(field: str = "date") -> alt.X:
    """Return a temporal x encoding of ``field``, in UTC whatever the browser's time zone."""
    label = "utcFormat(datum.value, utcdate(datum.value) == 1 ? '%b %Y' : '%-d %b %Y')"
    return alt.X(f"{field}:T", title="Date").scale(type="utc").axis(labelExpr=label)


def encode_series(field: str, values: Iterable[str] | Mapping[str, str]) -> dict[str, Any]:
    """Return colour and shape encodings of ``field``. ``values`` may map values to colours."""
    palette = dict(values if isinstance(values, Mapping) else zip(values, cycle(PALETTE)))
    domain, name = list(palette), f"{field}:N"
    return {
        "color": alt.Color(name, title=None).scale(domain=domain, range=list(palette.values())),
        "shape": alt.Shape(name, title=None).scale(domain=domain, range=SHAPES[: len(domain)]),
    }


def filter_palette(palette: Mapping[str, str], values: pd.Series) -> dict[str, str]:
    """Return the entries of ``palette`` whose keys occur in ``values``."""
    return {name: colour for name, colour in palette.items() if values.eq(name).any()}


def label_evidence(is_clear: pd.Series) -> pd.Series:
    """Map ``is_clear``, whether an interval excludes zero, to the keys of ``EVIDENCE_PALETTE``."""
    return is_clear.map(dict(zip((True, False), EVIDENCE_PALETTE, strict=True)))


def create_tooltips(*fields: str, **formats: str) -> list[alt.Tooltip]:
    """Return tooltips for text ``fields``, then for numbers in d3 ``formats`` (``share=".1%"``)."""
    text_tooltips = [
        alt.Tooltip("date:T", timeUnit="utcyearmonthdate", title="date")
        if field == "date"
        else alt.Tooltip(f"{field}:N", title=field.replace("_", " "))
        for field in fields
    ]
    number_tooltips = [
        alt.Tooltip(f"{field}:Q", format=number_format, title=field.replace("_", " "))
        for field, number_format in formats.items()
    ]
    return text_tooltips + number_tooltips


def get_interval_formats(field: str, number_format: str) -> dict[str, str]:
    """Return the tooltip formats of ``field`` and of its interval bounds."""
    return dict.fromkeys([field, f"{field}_low", f"{field}_high"], number_format)


def draw_reference_line(**values: float) -> alt.Chart:
    """Return a dashed line at constant channel ``values``, such as ``x=0``."""
    rule = alt.Chart().mark_rule(color=GREY, strokeDash=[4, 3]).transform_aggregate(n="count()")
    return rule.encode(**{channel: alt.datum(value) for channel, value in values.items()})


def draw_diagonal(end: float, start: float = 0) -> alt.Chart:
    """Return the dashed line y = x, from ``start`` to ``end``."""
    return draw_reference_line(x=start, y=start, x2=end, y2=end)


def draw_interval_band(x: alt.X, field: str, y: alt.Y, colour: str = BLUE) -> list[alt.Chart]:
    """Return the interval band and the line of ``field``. ``y`` configures the axis."""
    low, centre = y.copy(), y.copy()
    low.shorthand, centre.shorthand = f"{field}_low:Q", f"{field}:Q"
    return [
        alt.Chart().mark_area(color=colour, opacity=0.22).encode(x, low, y2=f"{field}_high"),
        alt.Chart().mark_line(color=colour).encode(x, centre),
    ]


def draw_point_intervals(
    table: pd.DataFrame,
    label: str,
    field: str,
    *,
    axis_title: str,
    number_format: str,
    series: str | None = None,
    palette: Mapping[str, str] | None = None,
    reference_x: float | None = None,
) -> alt.LayerChart:
    """Return a row for each ``label``, with a point at ``field`` and a line for its interval.

    Parameters
    ----------
    axis_title, number_format
        The title of the x axis, and the d3 format of its values.
    series
        A column encoded as colour and shape. Several values in one row are offset vertically.
    palette
        The colour of each value of ``series``.
    reference_x
        The position of a dashed vertical line. Without interval columns, a stem joins it to
        each point.
    """
    base = alt.Chart().encode(encode_rows(label))
    series_count = int(table[label].value_counts().max())
    channels = encode_series(series, palette or table[series].unique()) if series else {}
    if series_count > 1:
        base = base.encode(yOffset=alt.YOffset(f"{series}:N", sort=None))

    def encode_x(column: str) -> alt.X:
        return alt.X(f"{column}:Q", title=axis_title, axis=_create_axis(number_format)).scale(
            zero=False, nice=False, padding=12
        )

    has_interval = f"{field}_low" in table
    formats = get_interval_formats(field, number_format) if has_interval else {field: number_format}
    text_fields = [label, series] if series else [label]
    layers = [
        base.mark_point().encode(
            encode_x(field), tooltip=create_tooltips(*text_fields, **formats), **channels
        )
    ]
    if has_interval:
        colour = channels.get("color", alt.value(BLUE))
        rule = base.mark_rule(strokeWidth=2)
        layers.insert(0, rule.encode(encode_x(f"{field}_low"), x2=f"{field}_high", color=colour))
    elif reference_x is not None:
        stem = base.mark_rule(color=BLUE, strokeWidth=2)
        layers.insert(0, stem.encode(encode_x(field), x2=alt.datum(reference_x)))
    if reference_x is not None:
        layers.insert(0, draw_reference_line(x=reference_x))
    chart = alt.layer(*layers).properties(height=compute_chart_height(table[label], series_count))
    return chart.resolve_legend(color="shared")


def draw_labelled_bars(
    table: pd.DataFrame, label: str, field: str, *, axis_title: str, number_format: str
) -> Chart:
    """Return a horizontal bar of ``field`` for each ``label``, annotated with its value."""
    scale = alt.Scale(domain=[0, 1.25 * float(table[field].max()) or 1], nice=False)
    x_axis = _create_axis(number_format)
    if number_format.endswith("%"):
        x_axis.labelExpr = "datum.value > 1.001 ? '' : datum.label"
    base = alt.Chart().encode(
        alt.X(f"{field}:Q", title=axis_title, scale=scale, axis=x_axis), encode_rows(label)
    )
    text = f"format(datum.{field}, '{number_format}')"
    text = f"{text} == '0%' ? '<1%' : {text} == '100%' ? '>99%' : {text}"
    values = base.transform_calculate(text=text).mark_text(align="left", dx=4).encode(text="text:N")
    return alt.layer(base.mark_bar(height=14), values).properties(
        height=compute_chart_height(table[label])
    )


def _create_axis(number_format: str) -> alt.Axis:
    return alt.Axis(
        format=f"{number_format[:-1].removeprefix('+')}~{number_format[-1]}", tickCount=5, grid=True
    )


def draw_facets(
    chart: Chart, field: str, *, height: int, columns: int = FACET_COLUMNS
) -> alt.FacetChart:
    """Return one facet of ``chart`` for each value of ``field``, in table order."""
    header = alt.Header(
        labelExpr=build_wrap_expression("datum.value", MAX_LABEL_LENGTH * FACET_COLUMNS // columns),
        labelAnchor="start",
        labelLineHeight=LINE_HEIGHT,
        labelPadding=4,
        labelLimit=0,
    )
    order = alt.EncodingSortField("place", op="min")
    return alt.FacetChart(
        spec=chart.properties(width=WIDTH // columns - 18, height=height),
        facet=alt.Facet(f"{field}:N", title=None, header=header, sort=order),
        columns=columns,
        spacing=18,
    ).transform_window(place="row_number()")
