"""Covariate effects on the fan vote: the ``joint`` model with the covariates in its mean.

A regression on inferred shares would only recover the effects that their prior assumed, so votes
and effects are sampled jointly, conditional on the outcomes.
"""

import numpy as np

from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest
from crowdlens.votes.drivers.pooling import CoefficientDraws
from crowdlens.votes.drivers.terms import RegressionDesign
from crowdlens.votes.inference.joint import Joint
from crowdlens.votes.inference.protocol import Posterior
from crowdlens.votes.priors import Normal
from crowdlens.votes.show.layout import COLUMNS

NUMERIC_PRIOR, CATEGORICAL_PRIOR = Normal(mean=0, sd=0.3), Normal(mean=0, sd=0.5)
"""The priors of effects on log popularity that are not pooled.

Outcomes identify the scale of the votes weakly, so much wider priors would inflate every effect.
"""

SAMPLER = Joint(extensions=0)
"""Extensions run until every share converges, which the effects do not require."""


def sample_fan_effects(
    contest: Contest, design: RegressionDesign, draw_count: int, seed: int, jobs: int | None
) -> tuple[CoefficientDraws, Posterior]:
    """Sample the effects on log popularity, conditional on the judges' scores."""
    # Generated column names cannot collide with the model's parameter names.
    columns: dict[str, np.ndarray] = {}
    names: list[str] = []
    effects: dict[str, Normal] = {}
    effect_priors = [
        NUMERIC_PRIOR if covariate.is_numeric else CATEGORICAL_PRIOR
        for covariate in design.covariates
    ]
    for index, covariate in enumerate(design.covariates):
        terms = range(len(covariate.terms))
        if covariate.is_numeric:
            keys = [f"x{index}.{term}" for term in terms]
            columns |= dict(zip(keys, covariate.matrix.T, strict=True))
        else:
            keys = [f"x{index}={term}" for term in terms]
            columns[f"x{index}"] = covariate.matrix.argmax(axis=1).astype(str)
        names += keys
        effects |= {} if covariate.is_pooled else dict.fromkeys(keys, effect_priors[index])

    table = contest.table.reset_index(drop=True).filter(COLUMNS)
    performed = table[table["outcome"] != Outcome.WITHDREW].assign(**columns)
    encoded = Contest(contest.name, table.join(performed[list(columns)]), contest.rules)
    update = {"covariates": tuple(columns), "effects": effects}
    prior = contest.rules.prior.model_copy(update=update)
    posterior = SAMPLER.sample(encoded, prior, draws=draw_count, seed=seed, jobs=jobs)

    parameters = posterior.parameters
    ones = np.ones(posterior.share.shape[:2])
    prior_sds = [
        parameters.get(f"x{index} spread", effect_prior.sd * ones)
        for index, effect_prior in enumerate(effect_priors)
    ]
    coefficients = np.stack([parameters[name] for name in names], axis=-1)
    return CoefficientDraws(coefficients, np.stack(prior_sds, axis=-1)), posterior
