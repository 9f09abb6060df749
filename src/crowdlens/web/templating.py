"""HTML rendering: the Jinja environment and the static assets."""

from functools import cache
from importlib.resources import files
from typing import Any

from fastapi import HTTPException
from fastapi.responses import HTMLResponse
from jinja2 import PackageLoader

from crowdlens.charts.rendering import load_vega_bundle
from crowdlens.charts.wording import format_probability
from crowdlens.core.io.findings import format_count, format_value
from crowdlens.reports.document import build_findings_section
from crowdlens.reports.page import create_environment, read_asset

_environment = create_environment(PackageLoader("crowdlens.web"))
_environment.filters.update(
    format_probability=format_probability,
    format_count=format_count,
    format_value=format_value,
    to_section=build_findings_section,
)


def render_template(template_name: str, *, status: int = 200, **context: Any) -> HTMLResponse:
    """Render a template, with autoescaping, as a response with the given ``status``."""
    return HTMLResponse(_environment.get_template(template_name).render(context), status)


@cache
def load_static_file(name: str) -> str:
    """Return ``app.css`` or ``app.js``, with the assets shared with the reports prepended."""
    directory = files("crowdlens.web") / "static"
    if name == "app.css":
        return read_asset("style.css") + (directory / name).read_text(encoding="utf-8")
    if name == "app.js":
        script = (directory / name).read_text(encoding="utf-8")
        return "\n".join([load_vega_bundle(), read_asset("charts.js"), script])
    raise HTTPException(404, "There is no such file.")
