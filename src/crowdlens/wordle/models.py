"""Registries of the Wordle models. Each model's module is imported on first use."""

from crowdlens.core.registry import Registry
from crowdlens.wordle.counts.protocol import CountModel
from crowdlens.wordle.outcomes.protocol import OutcomeModel

OUTCOME_MODELS = Registry(
    "crowdlens.wordle",
    {
        "crowd": "crowd.model:Crowd",
        "mean": "outcomes.baseline:Baseline",
        "mean+trend": "outcomes.baseline:Baseline:trend=true",
        "mean+trend+weekday": "outcomes.baseline:Baseline:trend=true,weekday=true",
        "mean+trend+weekday+window": "outcomes.baseline:Baseline:trend=true,weekday=true,window=14",
        "linear": "outcomes.baseline:Baseline:trend=true",
        "holt-winters": "outcomes.each_share:HoltWintersShares",
        "dirichlet-window": "outcomes.dirichlet_window:DirichletWindow",
        "clr": "outcomes.clr:Clr",
        "forest": "outcomes.forest:Forest",
        "forest-fixed": "outcomes.forest:Forest:trees=200,depth=10,leaf=2,split=10",
        "arima": "outcomes.each_share:ArimaShares",
        "lstm": "outcomes.each_share:LstmShares",
        "arima-lstm": "outcomes.each_share:ArimaLstmShares",
    },
)
COUNT_MODELS = Registry(
    "crowdlens.wordle",
    {
        "audience": "counts.audience:AudienceModel",
        "last": "counts.last:LastCount",
        "holt-winters": "counts.published:HoltWintersCounts",
        "arima": "counts.published:ArimaCounts",
        "gru": "counts.published:GruCounts",
        "lstm": "counts.published:LstmCounts",
        "arima-lstm": "counts.published:ArimaLstmCounts",
    },
)


def build_outcome_model(spec: str | OutcomeModel = "crowd") -> OutcomeModel:
    """Build a model of the 1..6/X distribution from ``spec``.

    Parameters
    ----------
    spec
        A name such as ``forest``; a name with options, such as
        ``dirichlet-window:window=7,prior=0.5``; ``module:Class``, importable from the working
        directory; or a model instance, which is returned unchanged.
    """
    return OUTCOME_MODELS.build_model(spec)


def build_count_model(spec: str | CountModel = "audience") -> CountModel:
    """Build a model of the daily count from ``spec``, as in ``build_outcome_model``."""
    return COUNT_MODELS.build_model(spec)
