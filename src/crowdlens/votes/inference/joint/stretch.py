"""The stretch move: it multiplies log popularity, the scales and the effects by one factor.

The likelihood is weakest in this direction, so updates conditional on log popularity mix slowly
along it. A stretch preserves the order of the votes, which is all that a rank rule depends on.
Under a percent rule it would reverse narrow eliminations, so an eliminated contestant's log margin
below the survival threshold is multiplied instead.
"""

import math

import numpy as np

from crowdlens.core.arrays import Floats
from crowdlens.core.compiled import inner_kernel, kernel
from crowdlens.votes.inference.joint.cache import (
    Cache,
    accept_proposal,
    compute_row_conditional,
    evaluate_proposal,
)
from crowdlens.votes.inference.joint.model import Model, SparseDesign, State
from crowdlens.votes.inference.joint.paths import factorize_covariance, fill_precision
from crowdlens.votes.inference.predictors import LABEL_DF, LABEL_SD
from crowdlens.votes.likelihood import TallyRounds
from crowdlens.votes.priors import LEVEL_INDEX, SCALE_COUNT
from crowdlens.votes.tally import ELIMINATED


@kernel
def propose_stretch(model: Model, state: State, cache: Cache, rng: np.random.Generator) -> None:
    """Propose a stretch by ``power = exp(step)``, and accept it by a Metropolis test.

    The step size is random, and decreases with the number of weeks.
    """
    # The constants affect only mixing. They suit observed and simulated shows of up to 100 seasons.
    prior_precision = SCALE_COUNT / model.design.parameter_prior[LEVEL_INDEX, 1] ** 2
    precision = prior_precision + 0.7 * len(cache.proposed)
    step = 4 * rng.random() * rng.standard_normal() / math.sqrt(precision)
    # Delayed acceptance: each factor of the posterior has its own test, the cheapest first.
    if _compute_log_prior_ratio(model.design, state, step) < -rng.standard_exponential():
        return
    power = math.exp(step)
    log_popularity, votes = np.empty(len(cache.votes)), np.empty(len(cache.votes))
    log_ratio = _stretch_popularity(model, state, cache, power, log_popularity, votes)
    if not log_ratio > -rng.standard_exponential():
        return
    log_likelihood_ratio = evaluate_proposal(model.rounds, cache, votes, state.parameters)
    if log_likelihood_ratio < -rng.standard_exponential():
        return

    accept_proposal(cache, 0, len(cache.proposed))
    for row in range(len(votes)):
        state.log_popularity[row], cache.votes[row] = log_popularity[row], votes[row]
        cache.mean[row] *= power
    for effect in range(len(state.effects)):
        state.effects[effect] *= power
    for pool in range(len(state.pool_sd)):
        state.pool_sd[pool] *= power
    for index in range(SCALE_COUNT):
        state.parameters[index] += step
    factorize_covariance(state.parameters, cache.factors)
    fill_precision(cache.factors)


@inner_kernel
def _compute_log_prior_ratio(design: SparseDesign, state: State, step: float) -> float:
    """Return the log prior ratio of the stretched scales and effects, plus the log Jacobian."""
    power, log_ratio = math.exp(step), 0.0
    for index in range(SCALE_COUNT):
        offset = state.parameters[index] - design.parameter_prior[index, 0]
        log_ratio -= step * (offset + step / 2) / design.parameter_prior[index, 1] ** 2
    for effect in range(len(state.effects)):
        if design.pool_indices[effect] < 0:
            mean, sd = design.effect_prior[effect, 0], design.effect_prior[effect, 1]
            old, new = state.effects[effect] - mean, power * state.effects[effect] - mean
            log_ratio += step + (old**2 - new**2) / (2 * sd**2)
    for sd in state.pool_sd:
        log_ratio -= LABEL_DF * (step + (LABEL_SD / sd) ** 2 * (power**-2 - 1) / 2)
    return log_ratio


@inner_kernel
def _stretch_popularity(
    model: Model, state: State, cache: Cache, power: float, log_popularity: Floats, votes: Floats
) -> float:
    """Fill the stretched ``log_popularity`` and ``votes``, and return their log prior ratio.

    The map is triangular, so its Jacobian cancels the change in the scales, and only the shifts of
    eliminated contestants contribute. The ratio is NaN if an elimination becomes infeasible.
    """
    for row in range(len(votes)):
        log_popularity[row] = power * state.log_popularity[row]
        votes[row] = math.exp(log_popularity[row])
    log_ratio = 0.0
    for elimination in model.layout.eliminations:
        index, entry = elimination.round_index, elimination.entry
        old_threshold = _compute_log_threshold(model.rounds, index, entry, cache.votes)
        if old_threshold != math.inf:
            new_threshold = _compute_log_threshold(model.rounds, index, entry, votes)
            shift = new_threshold / power - old_threshold
            row = model.rounds.rows[entry]
            gradient, precision = compute_row_conditional(model.layout, state, cache, row)
            log_ratio += shift * (gradient - precision * shift / 2)
            log_popularity[row] += power * shift
            votes[row] = math.exp(log_popularity[row])
    return log_ratio


@inner_kernel
def _compute_log_threshold(
    rounds: TallyRounds, index: int, eliminated_entry: int, votes: Floats
) -> float:
    """Return the log votes at which ``eliminated_entry`` would tie the lowest survivor.

    Under a percent rule, that is the minimum over survivors ``s`` of
    ``(votes[s] + lead[s] * survivor_votes) / (1 - lead[s])``, where ``lead`` is the difference in
    judges' points times the odds of the judges' weight. It depends only on the survivors' votes,
    which makes the stretch invertible.
    """
    record = rounds.records[index]
    odds = record.rule.judges_weight / (1 - record.rule.judges_weight)
    survivor_votes, threshold = 0.0, math.inf
    for entry in range(record.start, record.stop):
        is_survivor = rounds.outcome_codes[entry] != ELIMINATED
        survivor_votes += votes[rounds.rows[entry]] if is_survivor else 0.0
    for entry in range(record.start, record.stop):
        lead = odds * (rounds.points[entry] - rounds.points[eliminated_entry])
        if rounds.outcome_codes[entry] != ELIMINATED and not rounds.immune[entry] and lead < 1:
            tying_votes = (votes[rounds.rows[entry]] + lead * survivor_votes) / (1 - lead)
            threshold = min(threshold, tying_votes)
    return math.log(threshold)
