"""Updates of log popularity, conditional on the parameters.

Elliptical slice sampling (Murray, Adams and MacKay, 2010) needs no tuning and only evaluates the
likelihood, so every state is consistent with every outcome. It updates two kinds of block: one
contestant's path, which moves their level, and one week's rows, which moves contestants whose
shares constrain each other.
"""

import math
from typing import NamedTuple

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.compiled import inner_kernel
from crowdlens.votes.inference.joint.cache import (
    Cache,
    accept_proposal,
    compute_row_conditional,
    shift_rows,
)
from crowdlens.votes.inference.joint.model import Model, State, unpack_behaviour
from crowdlens.votes.inference.joint.paths import colour_path
from crowdlens.votes.inference.joint.slices import (
    Bracket,
    is_rejected,
    sample_bracket,
    shrink_bracket,
)
from crowdlens.votes.likelihood import compute_week_log_likelihood


class Ellipse(NamedTuple):
    """The curve ``centre + position * cos(theta) + momentum * sin(theta)`` over ``rows``."""

    rows: Ints
    centre: Floats
    position: Floats
    momentum: Floats


type BlockExtent = tuple[int, int, int]
"""A block's row count, and the ``(first, stop)`` of the weeks whose likelihood depends on it."""


def create_ellipse(model: Model) -> Ellipse:
    """Allocate an ellipse for the longest path or the week with the most contestants."""
    row_count = max(model.layout.lengths.max(), np.diff(model.rounds.row_offsets).max())
    return Ellipse(np.empty(row_count, np.int64), *np.empty((3, row_count)))


@inner_kernel
def update_votes(
    model: Model,
    state: State,
    cache: Cache,
    ellipse: Ellipse,
    blocks: Ints,
    rng: np.random.Generator,
) -> None:
    """Update each of ``blocks``, whose indices run over the contestants and then the weeks."""
    contestant_count = len(model.layout.lengths)
    for block in blocks:
        if block < contestant_count:
            extent = _sample_path_ellipse(model, cache, ellipse, block, rng)
        else:
            extent = _sample_week_ellipse(
                model, state, cache, ellipse, block - contestant_count, rng
            )
        if not model.layout.published[block]:
            _update_block(model, state, cache, ellipse, extent, rng)


@inner_kernel
def _update_block(
    model: Model,
    state: State,
    cache: Cache,
    ellipse: Ellipse,
    extent: BlockExtent,
    rng: np.random.Generator,
) -> None:
    """Update the rows of ``ellipse`` by one step of elliptical slice sampling."""
    row_count, first_week, stop_week = extent
    for i in range(row_count):
        ellipse.position[i] = state.log_popularity[ellipse.rows[i]] - ellipse.centre[i]
    bracket = sample_bracket(sum(cache.log_likelihoods[first_week:stop_week]), rng)
    behaviour = unpack_behaviour(state.parameters)
    while is_rejected(
        bracket, _move_block(model, state, cache, ellipse, extent, behaviour, bracket)
    ):
        bracket = shrink_bracket(bracket, rng)
    accept_proposal(cache, first_week, stop_week)


@inner_kernel
def _move_block(
    model: Model,
    state: State,
    cache: Cache,
    ellipse: Ellipse,
    extent: BlockExtent,
    behaviour: tuple[tuple[float, float], float],
    bracket: Bracket,
) -> float:
    """Set the block to ``bracket.theta`` on ``ellipse``, and return its log likelihood.

    Each week's term is at most 0, so a partial sum is returned as soon as it is rejected.
    """
    unmoved_count, first_week, stop_week = extent
    save_coefficients, p_lagged = behaviour
    cos, sin, total = math.cos(bracket.theta), math.sin(bracket.theta), 0.0
    # A path's last week rejects most often, so iterate backward and move rows only when needed.
    for week in range(stop_week - 1, first_week - 1, -1):
        while unmoved_count and ellipse.rows[unmoved_count - 1] >= model.layout.first_rows[week]:
            i = unmoved_count = unmoved_count - 1
            row = ellipse.rows[i]
            value = ellipse.centre[i] + ellipse.position[i] * cos + ellipse.momentum[i] * sin
            state.log_popularity[row], cache.votes[row] = value, math.exp(value)
        log_likelihood = compute_week_log_likelihood(
            model.rounds, week, cache.votes, save_coefficients, p_lagged, cache.workspace
        )
        cache.proposed[week], total = log_likelihood, total + log_likelihood
        if is_rejected(bracket, total):
            break
    return total


@inner_kernel
def _sample_path_ellipse(
    model: Model, cache: Cache, ellipse: Ellipse, contestant: int, rng: np.random.Generator
) -> BlockExtent:
    """Sample an ellipse from the prior of the path of ``contestant``."""
    layout = model.layout
    row_count = layout.lengths[contestant]
    for t in range(row_count):
        ellipse.rows[t] = layout.rows[contestant, t]
        ellipse.centre[t] = cache.mean[ellipse.rows[t]]
        ellipse.momentum[t] = rng.standard_normal()
    colour_path(cache.factors, ellipse.momentum[:row_count])
    return row_count, layout.week_ranges[contestant, 0], layout.week_ranges[contestant, 1]


@inner_kernel
def _sample_week_ellipse(
    model: Model, state: State, cache: Cache, ellipse: Ellipse, week: int, rng: np.random.Generator
) -> BlockExtent:
    """Sample the turnout of ``week``, then an ellipse from its prior given all other weeks."""
    layout, log_popularity = model.layout, state.log_popularity
    start, stop = model.rounds.row_offsets[week], model.rounds.row_offsets[week + 1]
    total_gradient, total_precision = 0.0, 0.0
    for row in range(start, stop):
        gradient, precision = compute_row_conditional(layout, state, cache, row)
        ellipse.rows[row - start] = row
        ellipse.centre[row - start] = log_popularity[row] + gradient / precision
        ellipse.momentum[row - start] = rng.standard_normal() / math.sqrt(precision)
        total_gradient += gradient
        total_precision += precision

    # The likelihood is invariant to a common shift of the week, so its conditional is normal.
    shift = total_gradient / total_precision + rng.standard_normal() / math.sqrt(total_precision)
    shift_rows(state, cache, start, stop, shift)
    return stop - start, week, layout.stop_weeks[week]
