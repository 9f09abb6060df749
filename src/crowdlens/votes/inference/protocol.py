"""The protocols of fan-vote models, and the posterior that they return."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol, Self, runtime_checkable

import numpy as np

from crowdlens.core.arrays import Bools, Floats
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest
from crowdlens.votes.priors import PARAMETERS, RESPONSES, Prior


@dataclass(frozen=True, kw_only=True, eq=False)
class Posterior:
    """Draws, each array shaped (chains, draws, ...), over a contest's rows or weeks.

    Attributes
    ----------
    share
        Each performance's share of its week's votes.
    turnout
        Each week's log total of votes: log popularity is ``log(share) + turnout``.
    lagged
        Whether each week's outcome depended on last week's performances.
    bottom
        Whether each performance ended in the bottom group, from which any save was made.
    parameters
        The scales, effects and other quantities that seasons share, by name.
    ess, r_hat
        The bulk effective sample size and the R-hat of each share.
    unexplained
        The reason that each infeasible week was excluded from the likelihood, by week index.
    """

    share: Floats
    turnout: Floats
    lagged: Bools
    bottom: Bools
    ess: Floats
    r_hat: Floats
    parameters: dict[str, Floats] = field(default_factory=dict)
    unexplained: dict[int, str] = field(default_factory=dict)

    @classmethod
    def from_shares(cls, contest: Contest, shares: Floats) -> Self:
        """Return the posterior of independent draws, shaped (draws, rows of ``contest.frame``)."""
        share, week_shape = shares[None], (1, len(shares), len(contest.weeks))
        return cls(
            share=share,
            turnout=np.zeros(week_shape),
            lagged=np.zeros(week_shape, dtype=bool),
            bottom=np.broadcast_to(contest.outcomes == Outcome.ELIMINATED, share.shape),
            ess=np.full(shares.shape[1], float(len(shares))),
            r_hat=np.full(shares.shape[1], np.nan),
        )

    @property
    def models_popularity(self) -> bool:
        """Whether it has the parameters that extend popularity to weeks that were not performed."""
        return self.parameters.keys() >= {*PARAMETERS, *RESPONSES}


@runtime_checkable
class VoteModel(Protocol):
    """A model's settings. This method is all that the commands require."""

    def sample(
        self, contest: Contest, prior: Prior, *, draws: int, seed: int, jobs: int | None
    ) -> Posterior:
        """Draw the shares of every performance in ``contest``, ``draws`` times in all."""
        ...


@runtime_checkable
class EliminationForecaster(Protocol):
    """A model that forecasts eliminations by a method of its own, which ``backtest`` prefers."""

    def forecast_eliminations(
        self, contest: Contest, *, seed: int, jobs: int | None
    ) -> list[Floats]:
        """Return an array of elimination probabilities per week of ``contest.elimination_weeks``.

        A week's forecast may use its scores and earlier weeks, and any other season.
        """
        ...


type Variant = tuple[str, Contest, VoteModel]


@runtime_checkable
class HasVariants(Protocol):
    """A model with its own ``sensitivity`` variants, instead of a wider and a narrower prior."""

    def list_variants(self, contest: Contest, *, seed: int) -> Iterable[Variant]:
        """Return each variant's name, data and model. The first is called ``default``."""
        ...


def merge_chains(draws: np.ndarray) -> np.ndarray:
    """Reshape ``draws`` from (chains, draws, ...) to (chains * draws, ...)."""
    return draws.reshape(draws.shape[0] * draws.shape[1], *draws.shape[2:])
