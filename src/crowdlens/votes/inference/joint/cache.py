"""Values derived from a chain's ``State``, which every move keeps consistent with it."""

import math
from typing import NamedTuple

import numpy as np

from crowdlens.core.arrays import Floats
from crowdlens.core.compiled import inner_kernel, kernel
from crowdlens.votes.inference.joint.model import (
    Model,
    PathLayout,
    State,
    fill_mean,
    unpack_behaviour,
)
from crowdlens.votes.inference.joint.paths import (
    KalmanFactors,
    create_factors,
    factorize_covariance,
    fill_precision,
)
from crowdlens.votes.likelihood import TallyRounds, compute_week_log_likelihood
from crowdlens.votes.tally import TallyWorkspace, create_workspace


class Cache(NamedTuple):
    """Derived values and workspace.

    Attributes
    ----------
    votes, mean
        ``exp(log_popularity)``, and the prior mean of ``log_popularity``, shaped (rows,).
    log_likelihoods, proposed
        Each week's log likelihood, in the current state and under the latest proposal.
    """

    votes: Floats
    mean: Floats
    log_likelihoods: Floats
    proposed: Floats
    factors: KalmanFactors
    workspace: TallyWorkspace


def create_cache(model: Model, state: State) -> Cache:
    """Compute the cache of ``state``."""
    week_count = len(model.layout.stop_weeks)
    max_contestant_count = np.diff(model.rounds.row_offsets).max()
    cache = Cache(
        votes=np.exp(state.log_popularity),
        mean=np.empty_like(state.log_popularity),
        log_likelihoods=np.full(week_count, -np.inf),
        proposed=np.empty(week_count),
        factors=create_factors(model.layout.rows.shape[1]),
        workspace=create_workspace(max_contestant_count),
    )
    factorize_covariance(state.parameters, cache.factors)
    fill_precision(cache.factors)
    fill_mean(model, state, cache.mean)
    evaluate_proposal(model.rounds, cache, cache.votes, state.parameters)
    cache.log_likelihoods[:] = cache.proposed
    return cache


@kernel
def evaluate_proposal(
    rounds: TallyRounds, cache: Cache, votes: Floats, parameters: Floats
) -> float:
    """Fill ``cache.proposed`` for ``votes`` and ``parameters``; return the log likelihood ratio.

    Weeks whose current likelihood is zero, as published votes can make it, are not in the ratio.
    """
    save_coefficients, p_lagged = unpack_behaviour(parameters)
    log_ratio, has_current_votes = 0.0, votes is cache.votes
    for week in range(len(cache.proposed)):
        # A likelihood of 1 does not depend on the save and timing parameters.
        if has_current_votes and cache.log_likelihoods[week] == 0:
            cache.proposed[week] = 0.0
            continue
        cache.proposed[week] = compute_week_log_likelihood(
            rounds, week, votes, save_coefficients, p_lagged, cache.workspace
        )
        if cache.log_likelihoods[week] > -math.inf:
            log_ratio += cache.proposed[week] - cache.log_likelihoods[week]
        if log_ratio == -math.inf:
            break
    return log_ratio


@inner_kernel
def accept_proposal(cache: Cache, first_week: int, stop_week: int) -> None:
    """Make the proposed log likelihoods of ``range(first_week, stop_week)`` current."""
    for week in range(first_week, stop_week):
        cache.log_likelihoods[week] = cache.proposed[week]


@inner_kernel
def compute_row_conditional(
    layout: PathLayout, state: State, cache: Cache, row: int
) -> tuple[float, float]:
    """Return the log prior's gradient in ``log_popularity[row]``, and its conditional precision.

    With path precision ``Q`` and step ``t``, they are ``-Q[t] @ (path - mean)`` and ``Q[t, t]``.
    """
    contestant, step = layout.contestant_indices[row], layout.steps[row]
    precision = cache.factors.precision[layout.lengths[contestant] - 1, step]
    gradient = 0.0
    for t in range(layout.lengths[contestant]):
        path_row = layout.rows[contestant, t]
        gradient -= precision[t] * (state.log_popularity[path_row] - cache.mean[path_row])
    return gradient, precision[step]


@inner_kernel
def shift_rows(state: State, cache: Cache, start: int, stop: int, shift: float) -> None:
    """Add ``shift`` to ``log_popularity[start:stop]``. On whole weeks, shares are unchanged."""
    scale = math.exp(shift)
    for row in range(start, stop):
        state.log_popularity[row] += shift
        cache.votes[row] *= scale
