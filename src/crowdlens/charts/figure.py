"""A chart with its title and table, and the registry of charts by result type."""

import json
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap
from typing import Any

import altair as alt
import pandas as pd

from crowdlens.charts.rendering import render_chart
from crowdlens.charts.style import CONFIG, WIDTH
from crowdlens.core.errors import InputError, get_choice
from crowdlens.core.io.outputs import OutputFormat, read_prefix
from crowdlens.core.writing import to_json

type Chart = alt.Chart | alt.LayerChart | alt.FacetChart


def _create_format(suffix: str, signature: bytes) -> OutputFormat:
    return OutputFormat(
        description=f"a chart in {suffix.upper()} format",
        suffixes=(f".{suffix}",),
        recognize=lambda path: signature in read_prefix(path, 300),
    )


FORMATS = {
    suffix: _create_format(suffix, signature)
    for suffix, signature in {"svg": b'class="marks"', "png": b"\x89PNG", "pdf": b"%PDF"}.items()
}
CHARTS: dict[type, dict[str, Callable[..., Figure]]] = defaultdict(dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Figure:
    """One finding, drawn from one table.

    Attributes
    ----------
    title
        The finding, computed from the table.
    caption
        How to read the marks.
    marks
        The Altair chart, without data, title or style.
    """

    title: str
    caption: str
    table: pd.DataFrame
    marks: Chart

    @property
    def chart(self) -> Chart:
        """The complete chart, with data, style and title, for a notebook or a file."""
        title = alt.Title(
            _wrap_balanced(self.title, 80), subtitle=_wrap_balanced(self.caption, 110)
        )
        # Inline values are not subject to Altair's limit of 5,000 rows.
        return self._apply_style(alt.InlineData(self._serialize_rows())).properties(
            title=title, padding=14
        )

    @property
    def spec(self) -> dict[str, Any]:
        """The Vega-Lite specification without the title, which the page renders as HTML."""
        # The rows are added last, because Altair would copy them cell by cell.
        spec = self._apply_style(alt.NamedData("table")).to_dict(validate=False)
        return spec | {"datasets": {"table": self._serialize_rows()}}

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the chart as SVG, PNG or PDF, by the suffix of ``path``.

        An existing file that is no such chart is replaced only with ``force``.
        """
        file_format = Path(path).suffix.removeprefix(".").lower()
        output_format = get_choice("figure format", file_format, FORMATS)
        output_format.write_file(path, render_chart(self.chart.to_dict(), file_format), force=force)

    def _serialize_rows(self) -> list[dict[str, Any]]:
        return json.loads(to_json(self.table.assign(**self.table.select_dtypes("float").round(5))))

    def _apply_style(self, data: alt.InlineData | alt.NamedData) -> Chart:
        chart = self.marks.copy(deep=False)
        chart.data = data
        chart.config, chart.description = CONFIG, self.title
        if not isinstance(chart, alt.FacetChart):
            chart.width = WIDTH
        return chart


def _wrap_balanced(text: str, max_width: int) -> list[str]:
    """Wrap ``text`` into the fewest lines within ``max_width``, of about equal length."""
    min_line_count = len(wrap(text, max_width))
    candidates = (wrap(text, width) for width in range(max_width // 2, max_width + 1))
    return next(lines for lines in candidates if len(lines) <= min_line_count)


def chart_of[ChartFunction: Callable[..., Figure]](
    result_type: type, name: str
) -> Callable[[ChartFunction], ChartFunction]:
    """Register a function as the chart ``name`` of ``result_type``. The first is the default."""

    def register(function: ChartFunction) -> ChartFunction:
        CHARTS[result_type][name] = function
        return function

    return register


def require_data(condition: object, requirement: str) -> None:
    """Raise an ``InputError`` that names ``requirement`` unless ``condition`` is true."""
    if not condition:
        raise InputError(f"This chart needs {requirement}.")
