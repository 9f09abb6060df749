"""The posterior predictive distribution of log popularity, for unobserved weeks."""

from dataclasses import dataclass

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.errors import InputError
from crowdlens.votes.contest import Contest
from crowdlens.votes.inference.predictors import build_effect_predictors
from crowdlens.votes.inference.protocol import Posterior, merge_chains
from crowdlens.votes.inference.score_model import fit_score_model
from crowdlens.votes.priors import RESPONSES, SCALES, Prior, ScoreModel


@dataclass(frozen=True, eq=False)
class PosteriorPredictive:
    """A subset of the draws of a ``joint`` posterior, arranged to extend popularity paths.

    Attributes
    ----------
    draws
        Indices into the posterior's merged chains, shaped (draws,).
    log_scales, responses, effects
        The parameters: shaped (draws, 3) as ``SCALES``, (draws, 2) as ``RESPONSES``, and
        (draws, effects).
    predictor_values
        Each effect's predictor, shaped (effects, rows).
    """

    contest: Contest
    posterior: Posterior
    draws: Ints
    score_model: ScoreModel
    log_scales: Floats
    responses: Floats
    effects: Floats
    predictor_values: Floats

    def mean(self, rows: Ints, form: Floats, score_z: Floats) -> Floats:
        """Return mean log popularity, shaped (draws, len(rows)), with the covariates of ``rows``.

        It is ``a * form + b * (score_z - form) + effects @ predictor_values[:, rows]``, where
        ``(a, b)`` are the ``responses``.
        """
        response = self.responses[:, :1] * form + self.responses[:, 1:] * (score_z - form)
        return response + self.effects @ self.predictor_values[:, rows]

    def get_log_popularity(self, rows: Ints) -> Floats:
        """Return the log popularity of the observed ``rows``, shaped (draws, len(rows))."""
        share, turnout = merge_chains(self.posterior.share), merge_chains(self.posterior.turnout)
        weeks = self.contest.week_indices[rows]
        return np.log(share[np.ix_(self.draws, rows)]) + turnout[np.ix_(self.draws, weeks)]


def build_posterior_predictive(
    contest: Contest, posterior: Posterior, prior: Prior, draws: int
) -> PosteriorPredictive:
    """Select ``draws`` evenly spaced draws, with repeats if ``posterior`` has fewer."""
    if not posterior.models_popularity:
        raise InputError(
            "The posterior has no popularity parameters, which only the joint model samples. "
            "Run infer with --model joint."
        )
    draw_indices = np.arange(draws) * len(merge_chains(posterior.share)) // draws

    def stack_parameters(names: list[str]) -> Floats:
        columns = [merge_chains(posterior.parameters[name])[draw_indices] for name in names]
        return np.array(columns).reshape(len(names), draws).T

    # A stored fit lacks the terms that were added after it was sampled.
    predictors = [
        predictor
        for predictor in build_effect_predictors(contest, prior)
        if predictor.name in posterior.parameters
    ]
    predictor_values = np.zeros((len(predictors), len(contest.frame)))
    for values, predictor in zip(predictor_values, predictors, strict=True):
        values[predictor.rows] = predictor.values
    return PosteriorPredictive(
        contest=contest,
        posterior=posterior,
        draws=draw_indices,
        score_model=fit_score_model(contest, prior.scores),
        log_scales=np.log(stack_parameters(list(SCALES))),
        responses=stack_parameters(list(RESPONSES)),
        effects=stack_parameters([predictor.name for predictor in predictors]),
        predictor_values=predictor_values,
    )


def sample_prior_shares(
    contest: Contest, posterior: Posterior, prior: Prior, rng: np.random.Generator
) -> Floats:
    """Sample shares given the fitted parameters but not the outcomes, shaped (draws, rows)."""
    predictive = build_posterior_predictive(
        contest, posterior, prior, len(merge_chains(posterior.share))
    )
    rows = np.arange(len(contest.frame))
    mean = predictive.mean(rows, contest.form, contest.score_z)
    shares = np.empty_like(mean)
    level_sd, drift_sd, noise_sd = np.exp(predictive.log_scales).T[:, :, None]
    levels = level_sd * rng.standard_normal((len(level_sd), contest.contestant_indices.max() + 1))
    for week in contest.weeks:
        contestants, shape = (
            contest.contestant_indices[week.rows],
            (len(level_sd), week.contestant_count),
        )
        votes = np.exp(
            mean[:, week.rows] + levels[:, contestants] + noise_sd * rng.normal(size=shape)
        )
        shares[:, week.rows] = votes / votes.sum(axis=1, keepdims=True)
        levels[:, contestants] += drift_sd * rng.normal(size=shape)
    return shares
