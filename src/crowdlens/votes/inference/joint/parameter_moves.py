"""Updates of the parameters that seasons share, conditional on log popularity."""

import math

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.compiled import inner_kernel, kernel
from crowdlens.votes.inference.joint.cache import (
    Cache,
    accept_proposal,
    evaluate_proposal,
    shift_rows,
)
from crowdlens.votes.inference.joint.model import Model, SparseDesign, State, fill_mean
from crowdlens.votes.inference.joint.paths import (
    KalmanFactors,
    compute_log_density,
    factorize_covariance,
    fill_precision,
    summarize_paths,
    whiten_path,
)
from crowdlens.votes.inference.joint.slices import is_rejected, sample_bracket, shrink_bracket
from crowdlens.votes.inference.predictors import LABEL_DF, LABEL_SD
from crowdlens.votes.priors import SCALE_COUNT


@kernel
def update_parameters(model: Model, state: State, cache: Cache, rng: np.random.Generator) -> None:
    """Update the scales by elliptical slice sampling, then the effects and pools by Gibbs steps."""
    layout = model.layout
    paths = np.empty(layout.rows.shape)
    for row in range(len(layout.contestant_indices)):
        contestant, step = layout.contestant_indices[row], layout.steps[row]
        paths[contestant, step] = state.log_popularity[row] - cache.mean[row]

    scatter, counts = summarize_paths(paths, layout.lengths)
    for index in range(SCALE_COUNT):
        mean, sd = model.design.parameter_prior[index, 0], model.design.parameter_prior[index, 1]
        ellipse = mean, state.parameters[index] - mean, sd * rng.standard_normal()
        bracket = sample_bracket(compute_log_density(cache.factors, scatter, counts), rng)
        while is_rejected(
            bracket, _move_scale(state, cache, index, ellipse, bracket.theta, scatter, counts)
        ):
            bracket = shrink_bracket(bracket, rng)
    fill_precision(cache.factors)

    for contestant in range(len(paths)):
        whiten_path(cache.factors, paths[contestant, : layout.lengths[contestant]])
    _update_effects(model.design, state, cache.factors, paths, layout.lengths, rng)
    for pool in range(len(state.pool_sd)):
        _update_pool(model.design, state, cache, pool, rng)
    # Recompute the mean: stretch moves would compound the rounding errors of incremental updates.
    fill_mean(model, state, cache.mean)


@inner_kernel
def update_behaviour(
    model: Model, state: State, cache: Cache, index: int, rng: np.random.Generator
) -> None:
    """Update the save or timing parameter ``index`` by a Metropolis step of random size."""
    current = state.parameters[index]
    mean, sd = model.design.parameter_prior[index, 0], model.design.parameter_prior[index, 1]
    proposal = current + 2 * sd * rng.random() * rng.standard_normal()
    state.parameters[index] = proposal
    log_ratio = ((current - mean) ** 2 - (proposal - mean) ** 2) / (2 * sd**2)
    log_ratio += evaluate_proposal(model.rounds, cache, cache.votes, state.parameters)
    if log_ratio > -rng.standard_exponential():
        accept_proposal(cache, 0, len(cache.proposed))
    else:
        state.parameters[index] = current


@inner_kernel
def _move_scale(
    state: State,
    cache: Cache,
    index: int,
    ellipse: tuple[float, float, float],
    theta: float,
    scatter: Floats,
    counts: Floats,
) -> float:
    """Set log scale ``index`` to angle ``theta`` of ``ellipse``; return the paths' log density."""
    mean, position, momentum = ellipse
    state.parameters[index] = mean + position * math.cos(theta) + momentum * math.sin(theta)
    factorize_covariance(state.parameters, cache.factors)
    return compute_log_density(cache.factors, scatter, counts)


@kernel
def _update_effects(
    design: SparseDesign,
    state: State,
    factors: KalmanFactors,
    residuals: Floats,
    lengths: Ints,
    rng: np.random.Generator,
) -> None:
    """Sample each effect from its normal full conditional distribution.

    ``residuals``, shaped (contestants, steps), holds the whitened paths less their means. Their
    prior is standard normal, so this is a linear regression. They are updated in place.
    """
    whitened = np.empty(residuals.shape)
    for effect in range(len(state.effects)):
        pool, offset = design.pool_indices[effect], design.offsets[effect]
        contestants = design.contestant_indices[offset : design.offsets[effect + 1]]
        sd = state.pool_sd[pool] if pool >= 0 else design.effect_prior[effect, 1]
        precision = 1 / sd**2
        gradient = precision * (design.effect_prior[effect, 0] - state.effects[effect])
        for k, contestant in enumerate(contestants):
            values = whitened[k, : lengths[contestant]]
            for t in range(len(values)):
                values[t] = design.values[offset + k, t]
            whiten_path(factors, values)
            for t in range(len(values)):
                precision += values[t] ** 2
                gradient += values[t] * residuals[contestant, t]
        change = gradient / precision + rng.standard_normal() / math.sqrt(precision)
        state.effects[effect] += change
        for k, contestant in enumerate(contestants):
            for t in range(lengths[contestant]):
                residuals[contestant, t] -= change * whitened[k, t]


@inner_kernel
def _update_pool(
    design: SparseDesign, state: State, cache: Cache, pool: int, rng: np.random.Generator
) -> None:
    """Sample a pool's standard deviation, then a common shift of its effects, by Gibbs steps.

    The shift applies only if every row has a label: log popularity then takes the same shift, and
    the likelihood is invariant to it. Without it, a very common label's effect would mix slowly.
    """
    label_count, total, sum_of_squares = 0, 0.0, LABEL_DF * LABEL_SD**2
    for effect, value in enumerate(state.effects):
        if design.pool_indices[effect] == pool:
            label_count += 1
            total += value
            sum_of_squares += value**2
    state.pool_sd[pool] = math.sqrt(sum_of_squares / rng.chisquare(LABEL_DF + label_count))
    if design.covers_all[pool]:
        new_mean = state.pool_sd[pool] * rng.standard_normal() / math.sqrt(label_count)
        shift = new_mean - total / label_count
        for effect in range(len(state.effects)):
            state.effects[effect] += shift * (design.pool_indices[effect] == pool)
        shift_rows(state, cache, 0, len(cache.votes), shift)
