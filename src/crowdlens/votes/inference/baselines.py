"""Forecasts of eliminations that infer no votes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from crowdlens.core.arrays import Floats
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest
from crowdlens.votes.inference.eliminations import convert_weights_to_probabilities


@dataclass(frozen=True)
class JudgesLogit:
    """A conditional logit: the elimination weight is ``exp(-slope * score_z)``.

    Each season's slope is the posterior mode on the other seasons, under a N(1, 1) prior.
    """

    name: ClassVar[str] = "judges"

    def forecast_eliminations(
        self, contest: Contest, *, seed: int, jobs: int | None
    ) -> list[Floats]:
        slopes = np.linspace(-1, 4, 501)
        log_likelihoods = dict.fromkeys(contest.seasons, np.zeros_like(slopes))
        for week in contest.elimination_weeks:
            logits = -np.outer(slopes, contest.score_z[week.rows])
            logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
            observed = logits[:, contest.outcomes[week.rows] == Outcome.ELIMINATED].mean(axis=1)
            log_likelihoods[week.season] = log_likelihoods[week.season] + observed
        log_posterior = sum(log_likelihoods.values()) - (slopes - 1) ** 2 / 2
        modes = {
            season: slopes[np.argmax(log_posterior - log_likelihood)]
            for season, log_likelihood in log_likelihoods.items()
        }
        return [
            convert_weights_to_probabilities(
                contest, week, np.exp(-modes[week.season] * contest.score_z[week.rows]), seed
            )
            for week in contest.elimination_weeks
        ]


@dataclass(frozen=True)
class Uniform:
    """Every contestant who is not immune has the same elimination probability."""

    name: ClassVar[str] = "uniform"

    def forecast_eliminations(
        self, contest: Contest, *, seed: int, jobs: int | None
    ) -> list[Floats]:
        return [
            convert_weights_to_probabilities(contest, week, np.ones(week.contestant_count), seed)
            for week in contest.elimination_weeks
        ]
