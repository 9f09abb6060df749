"""Every name that users' programs and stored files rely on, against ``public_names.json``.

A name may be added freely. To remove one, give the upgrade step in CHANGELOG.md, and rewrite the
file with ``python -m tests.test_public_names``.
"""

import inspect
import json
import re
from pathlib import Path
from pkgutil import resolve_name

import crowdlens
from crowdlens import charts, reports, votes, web, wordle
from crowdlens.cli import app
from crowdlens.votes.constants import PRESETS
from crowdlens.votes.inference import MODELS
from crowdlens.votes.priors import Prior, ScoreModel
from crowdlens.votes.rules import Rules, When
from crowdlens.wordle.models import COUNT_MODELS, OUTCOME_MODELS

SNAPSHOT = Path(__file__).with_name("public_names.json")
ROOT = Path(__file__).parents[1]
DOCUMENTED_PATHS = [
    "crowdlens.charts:draw",
    "crowdlens.core.parallel:parallel_map",
    "crowdlens.core.writing:replacing",
    "crowdlens.web:create_app",
    "crowdlens.web:serve",
    "crowdlens.wordle.outcomes.protocol:OutcomeForecast",
    "crowdlens.wordle.outcomes.shares:bootstrap_forecast",
    "crowdlens.wordle.outcomes.shares:shares_of",
    "crowdlens.wordle.outcomes.shares:with_shares",
    "crowdlens.wordle.shipped:rebuild_shipped_fits",  # python -m crowdlens.wordle.shipped
]


def list_parameters(function):
    return [name for name in inspect.signature(function).parameters if name[0] != "_"]


def list_commands(group, prefix="crowdlens"):
    for name in (name for name in group if name[0] != "-"):
        command = group[name]
        if command.default_command is None:
            yield from list_commands(command, f"{prefix} {name}")
        else:
            arguments = command.assemble_argument_collection()
            flags = {flag for argument in arguments if argument.show for flag in argument.names}
            yield f"{prefix} {name}", sorted(flag for flag in flags if flag[0] == "-")


def create_results():
    """Return one small result of each documented function."""
    days, show = wordle.simulate_results(45), votes.simulate_show(2, 7)
    fit = votes.infer(show, rules="percent", draws=200)
    live = show.query("season == '1' and week == 1").assign(outcome="")
    options = {"rules": "percent", "jobs": 1}
    return {
        "wordle.read_results": wordle.read_results(days),
        "wordle.predict": wordle.predict("eerie"),
        "wordle.explain": wordle.explain("watch"),
        "wordle.rank": wordle.rank(["eerie", "watch"]),
        "wordle.fit": wordle.fit(days[:14]),
        "wordle.forecast_counts": wordle.forecast_counts(days),
        "wordle.backtest": wordle.backtest(days, models=["mean"], jobs=1),
        "wordle.analyse_attributes": wordle.analyse_attributes(days),
        "wordle.compare_levels": wordle.compare_levels(days, models=["mean"]),
        "votes.read_show": votes.read_show(show),
        "votes.infer": fit,
        "votes.forecast": votes.forecast(live, draws=200, **options),
        "votes.backtest": votes.backtest(show, models=["uniform"], **options),
        "votes.validate": votes.validate(show, models=["rejection"], **options),
        "votes.sensitivity": votes.sensitivity(show, model="rejection", **options),
        "votes.calibrate": votes.calibrate(show, **options),
        "votes.compare": votes.compare(fit, draws=40),
        "votes.whatif": votes.whatif(fit, season="1", draws=40),
        "votes.design": votes.design(fit, draws=40),
        "votes.find_drivers": votes.find_drivers(fit, draws=200),
    }


def collect_names():
    """Return the names under each command, function, model, table, route and file format."""
    names = dict(list_commands(app))
    for package in (crowdlens, reports, votes, wordle):
        names[package.__name__] = list(package.__all__)
        for name in package.__all__:
            value = getattr(package, name)
            is_result = inspect.isclass(value) and hasattr(value, "to_frame")
            if callable(value) and not is_result and name != "InputError":
                names[f"{package.__name__}.{name}()"] = list_parameters(value)
    names |= {path: list_parameters(resolve_name(path)) for path in DOCUMENTED_PATHS}
    registries = {"vote": MODELS, "outcome": OUTCOME_MODELS, "count": COUNT_MODELS}
    for kind, registry in registries.items():
        for name in registry.entries:
            names[f"{kind} model {name}"] = list_parameters(type(registry.build_model(name)))
    for function, result in create_results().items():
        names[f"{function} charts"] = list(charts.get_chart_names(result))
        names |= {f"{function} table {t}": list(result.to_frame(t)) for t in result.tables}
    api = web.create_app().openapi()
    for path, methods in api["paths"].items():
        for method, call in methods.items():
            names[f"{method} {path}"] = [one["name"] for one in call.get("parameters", [])]
    schemas = api["components"]["schemas"].values()
    names["JSON fields"] = sorted({key for one in schemas for key in one.get("properties", {})})
    names["presets"] = list(PRESETS)
    for table, model in {
        "rules": Rules,
        "when": When,
        "prior": Prior,
        "scores": ScoreModel,
    }.items():
        names[f"rule file table {table}"] = list(model.model_json_schema()["properties"])
    return names


def test_no_public_name_is_removed():
    current, expected = collect_names(), json.loads(SNAPSHOT.read_text())
    assert [group for group in expected if group not in current] == []
    removed = {group: set(names) - set(current[group]) for group, names in expected.items()}
    assert {group: names for group, names in removed.items() if names} == {}


def test_every_option_in_the_manual_exists():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    lines = re.findall(r"crowdlens ((?:wordle|votes) \w+)(.*)", "".join(map(Path.read_text, pages)))
    commands = dict(list_commands(app))
    unknown = [
        (command, flag)
        for command, rest in lines
        for flag in re.findall(r" (--[a-z-]+)", rest.partition("`")[0])
        if flag not in commands[f"crowdlens {command}"]
    ]
    assert len(lines) > 20
    assert unknown == []


if __name__ == "__main__":
    groups = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in collect_names().items())
    SNAPSHOT.write_text("{\n" + ",\n".join(groups) + "\n}\n")
