"""Altair charts of result objects."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from crowdlens.charts.figure import CHARTS, Chart, Figure
from crowdlens.core.errors import InputError, get_choice
from crowdlens.core.result import Result

__all__ = ["Figure", "draw", "get_chart_names", "plot"]


def plot(result: Result, chart: str | None = None, **options: Any) -> Chart:
    """Return the main Altair chart of ``result``, or the one named."""
    return draw(result, chart, **options).chart


def draw(result: Result, chart: str | None = None, **options: Any) -> Figure:
    """Return the figure named ``chart``, or by default the first that the data can support.

    Parameters
    ----------
    options
        Keyword arguments of the chart function, such as ``season="27"``.
    """
    charts = _load_charts(result)
    if chart is not None:
        return get_choice("chart", chart, charts)(result, **options)
    errors = []
    for function in charts.values():
        try:
            return function(result, **options)
        except InputError as error:
            errors.append(error)
    if errors:
        raise errors[0]
    raise InputError(f"A {type(result).__name__} has nothing to draw. Use to_frame() instead.")


def get_chart_names(result: Result) -> tuple[str, ...]:
    """Return the names of the charts of ``result``, the main one first."""
    return tuple(_load_charts(result))


def _load_charts(result: Result) -> dict[str, Callable[..., Figure]]:
    """Import the chart modules of the domain of ``result``, and return its charts by name.

    The charts of a result defined in ``crowdlens.votes`` are in ``crowdlens.charts.votes``.
    """
    result_types = type(result).__mro__
    for package in {
        result_type.__module__.removeprefix("crowdlens.").split(".")[0]
        for result_type in result_types
    }:
        for module in iter_modules([str(Path(__file__).parent / package)]):
            import_module(f"{__name__}.{package}.{module.name}")
    return next((CHARTS[result_type] for result_type in result_types if result_type in CHARTS), {})
