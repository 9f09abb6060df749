"""The templates, stylesheet and scripts that the reports and the web app share."""

from importlib.resources import files

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from crowdlens.charts.rendering import load_vega_bundle
from crowdlens.core.result import Alert


def create_environment(*loaders: BaseLoader) -> Environment:
    """Return an autoescaping Jinja environment, in which ``loaders`` take precedence."""
    environment = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader("crowdlens.reports")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(read_asset=read_asset, load_vega_bundle=load_vega_bundle)
    environment.tests["alert"] = lambda note: isinstance(note, Alert)
    return environment


def read_asset(name: str) -> str:
    """Return the text of ``style.css`` or ``charts.js``."""
    return (files("crowdlens.reports") / "templates" / name).read_text(encoding="utf-8")
