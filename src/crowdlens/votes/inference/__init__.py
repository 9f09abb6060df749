"""Models of the fan vote: one registry, which every command uses."""

from collections import Counter
from collections.abc import Mapping, Sequence

from crowdlens.core.errors import InputError
from crowdlens.core.registry import Registry
from crowdlens.votes.inference.protocol import EliminationForecaster, VoteModel

MODELS = Registry(
    __name__,
    {
        "joint": "joint:Joint",
        "judges": "baselines:JudgesLogit",
        "uniform": "baselines:Uniform",
        "rejection": "rejection:Rejection",
    },
    methods={"sample": "(contest, prior, *, draws, seed, jobs)", "forecast_eliminations": ""},
)

type ModelSpec = str | VoteModel | EliminationForecaster
"""A name, a name with options such as ``joint:thin=8``, ``module:Class``, or a model."""

type ModelSpecs = ModelSpec | Sequence[ModelSpec] | Mapping[str, ModelSpec]


def get_model_name(spec: ModelSpec) -> str:
    """Return the model's name in tables and saved fits: a string ``spec``, or else ``spec.name``.

    The default is the name of its class, in lower case.
    """
    if isinstance(spec, str):
        return spec.strip()
    return getattr(spec, "name", (spec if isinstance(spec, type) else type(spec)).__name__.lower())


def build_sampler(spec: ModelSpec) -> VoteModel:
    """Return the model that ``spec`` describes, which must be able to draw shares."""
    model = MODELS.build_model(spec)
    if not isinstance(model, VoteModel):
        raise InputError(
            f"Model {get_model_name(spec)} forecasts eliminations only, for `votes backtest`. "
            f"Choose from: {', '.join(list_samplers())}."
        )
    return model


def list_samplers() -> list[str]:
    """Return the names of the registered models that draw shares."""
    return [name for name in MODELS.entries if isinstance(MODELS.build_model(name), VoteModel)]


def label_models(specs: ModelSpecs) -> dict[str, ModelSpec]:
    """Return ``specs`` by distinct labels. A second object of one name gets the suffix "(2)"."""
    if isinstance(specs, Mapping):
        return dict(specs)
    labelled: dict[str, ModelSpec] = {}
    counts: Counter[str] = Counter()
    for spec in [specs] if isinstance(specs, str) or not isinstance(specs, Sequence) else specs:
        name = get_model_name(spec)
        if not (isinstance(spec, str) and labelled.get(name) == spec):
            counts[name] += 1
            labelled[name if counts[name] == 1 else f"{name} ({counts[name]})"] = spec
    return labelled
