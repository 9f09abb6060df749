"""One Markov chain of the ``joint`` model."""

import math
from typing import NamedTuple

import numpy as np

from crowdlens.core.arrays import Bools, Floats, Ints
from crowdlens.core.compiled import inner_kernel, kernel
from crowdlens.votes.inference.joint.cache import Cache, create_cache
from crowdlens.votes.inference.joint.model import Model, State, unpack_behaviour
from crowdlens.votes.inference.joint.parameter_moves import update_behaviour, update_parameters
from crowdlens.votes.inference.joint.stretch import propose_stretch
from crowdlens.votes.inference.joint.vote_moves import Ellipse, create_ellipse, update_votes
from crowdlens.votes.likelihood import compute_round_log_likelihood, tally_round
from crowdlens.votes.priors import BEHAVIOUR_COUNT, SCALE_COUNT

STRETCH_COUNT = 2
"""Stretch proposals per sweep."""


class Trace(NamedTuple):
    """The recorded draws of a chain, one per row of each array.

    Attributes
    ----------
    share, turnout
        Log popularity is ``log(share)`` plus its week's ``turnout``.
    lagged
        Whether each week's outcome depended on last week's performances.
    bottom
        Whether each performance ended in the bottom group.
    """

    share: Floats
    turnout: Floats
    lagged: Bools
    bottom: Bools
    parameters: Floats
    effects: Floats
    pool_sd: Floats


def create_trace(model: Model, state: State, draw_count: int) -> Trace:
    """Allocate a trace of ``draw_count`` draws."""
    row_count, week_count = len(state.log_popularity), len(model.layout.stop_weeks)
    return Trace(
        share=np.empty((draw_count, row_count)),
        turnout=np.empty((draw_count, week_count)),
        lagged=np.zeros((draw_count, week_count), dtype=bool),
        bottom=np.zeros((draw_count, row_count), dtype=bool),
        parameters=np.empty((draw_count, len(state.parameters))),
        effects=np.empty((draw_count, len(state.effects))),
        pool_sd=np.empty((draw_count, len(state.pool_sd))),
    )


def run_chain(
    model: Model, state: State, trace: Trace, thin: float, blocks: Ints, rng: np.random.Generator
) -> None:
    """Advance ``state`` in place, filling ``trace`` with a draw after every ``thin`` sweeps.

    A sweep updates each of ``blocks`` (see ``update_votes``), then the parameters.
    """
    _run_sweeps(
        model,
        state,
        create_cache(model, state),
        create_ellipse(model),
        trace,
        float(thin),
        blocks,
        rng,
    )


@kernel
def _run_sweeps(
    model: Model,
    state: State,
    cache: Cache,
    ellipse: Ellipse,
    trace: Trace,
    thin: float,
    blocks: Ints,
    rng: np.random.Generator,
) -> None:
    stretch_count = 0 if model.layout.published.any() else STRETCH_COUNT
    for draw in range(len(trace.share)):
        for sweep in range(int(draw * thin), int((draw + 1) * thin)):
            update_votes(model, state, cache, ellipse, blocks, rng)
            update_parameters(model, state, cache, rng)
            for _ in range(stretch_count):
                propose_stretch(model, state, cache, rng)
            update_behaviour(model, state, cache, SCALE_COUNT + sweep % BEHAVIOUR_COUNT, rng)
        _record_votes(model, state, cache, trace, draw, rng)
        for k in range(len(state.parameters)):
            trace.parameters[draw, k] = state.parameters[k]
        for k in range(len(state.effects)):
            trace.effects[draw, k] = state.effects[k]
        for k in range(len(state.pool_sd)):
            trace.pool_sd[draw, k] = state.pool_sd[k]


@inner_kernel
def _record_votes(
    model: Model, state: State, cache: Cache, trace: Trace, draw: int, rng: np.random.Generator
) -> None:
    """Record the shares, and sample each week's timing, which the likelihood marginalises."""
    rounds = model.rounds
    save_coefficients, p_lagged = unpack_behaviour(state.parameters)
    for week in range(len(cache.log_likelihoods)):
        start, stop = rounds.row_offsets[week], rounds.row_offsets[week + 1]
        total = sum(cache.votes[start:stop])
        trace.turnout[draw, week] = math.log(total)
        for row in range(start, stop):
            trace.share[draw, row] = cache.votes[row] / total

        for index in range(rounds.round_offsets[week + 1] - 1, rounds.round_offsets[week] - 1, -1):
            outright_count, bottom_size = tally_round(
                rounds, index, cache.votes, save_coefficients, cache.workspace
            )
            log_likelihood = compute_round_log_likelihood(
                rounds, index, cache.workspace, outright_count, bottom_size
            )
            posterior_p_lagged = p_lagged * math.exp(log_likelihood - cache.log_likelihoods[week])
            if index == rounds.round_offsets[week] or rng.random() < posterior_p_lagged:
                trace.lagged[draw, week] = rounds.records[index].lagged
                for k in range(bottom_size):
                    trace.bottom[draw, start + cache.workspace.order[k]] = True
                break
