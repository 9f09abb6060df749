"""The ``joint`` model and the state of one chain, as the arrays that the kernels take."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Bools, Floats, Ints
from crowdlens.core.compiled import inner_kernel
from crowdlens.votes.contest import Contest
from crowdlens.votes.inference.predictors import Predictor
from crowdlens.votes.likelihood import TallyRounds
from crowdlens.votes.priors import (
    LAST_WEEK_INDEX,
    PARAMETERS,
    SAVE_RANK_INDEX,
    SAVE_SCORE_INDEX,
    SCALES,
    Prior,
)
from crowdlens.votes.tally import ELIMINATED

ELIMINATION_DTYPE = np.dtype([("round_index", "i8"), ("entry", "i8")])


class PathLayout(NamedTuple):
    """The index maps between rows, weeks and paths. A path is one contestant's sequence of rows.

    Attributes
    ----------
    rows, lengths
        The path of contestant ``c`` is ``rows[c, :lengths[c]]``.
    week_ranges
        The ``(first, stop)`` of the weeks whose likelihood depends on each contestant's votes.
    contestant_indices, steps
        Each row's contestant, and its index in that contestant's path.
    stop_weeks
        One past the last week whose likelihood depends on each week's votes.
    first_rows
        The first row on which each week's likelihood depends.
    published
        For each block (the contestants, then the weeks), whether any of its shares is known. That
        happens only when fitting a prior.
    eliminations
        The ``round_index`` and ``entry`` of each permanent elimination under a percent rule with
        no save, safety net, carry-over or lag.
    """

    rows: Ints
    lengths: Ints
    week_ranges: Ints
    contestant_indices: Ints
    steps: Ints
    stop_weeks: Ints
    first_rows: Ints
    published: Bools
    eliminations: np.ndarray


class SparseDesign(NamedTuple):
    """The design matrix, in a sparse format whose entries are whole paths, and the priors.

    Attributes
    ----------
    offsets, contestant_indices, values
        Effect ``e`` adds ``values[k]`` times itself to the path of ``contestant_indices[k]``, for
        each ``k`` in ``range(offsets[e], offsets[e + 1])``.
    pool_indices
        Each effect's pool, or -1 if it has none.
    covers_all
        For each pool, whether every performance has one of its labels.
    effect_prior, parameter_prior
        One ``(mean, sd)`` row per effect, and per element of ``PARAMETERS``.
    """

    offsets: Ints
    contestant_indices: Ints
    values: Floats
    pool_indices: Ints
    covers_all: Bools
    effect_prior: Floats
    parameter_prior: Floats


class Model(NamedTuple):
    """The data and priors, which are constant during sampling."""

    rounds: TallyRounds
    layout: PathLayout
    design: SparseDesign


class State(NamedTuple):
    """One point in parameter space. ``parameters`` is in the order of ``PARAMETERS``."""

    log_popularity: Floats
    parameters: Floats
    effects: Floats
    pool_sd: Floats


@inner_kernel
def unpack_behaviour(parameters: Floats) -> tuple[tuple[float, float], float]:
    """Return ``(save_coefficients, p_lagged)``, where ``p_lagged = expit(last_week)``."""
    save_coefficients = parameters[SAVE_SCORE_INDEX], parameters[SAVE_RANK_INDEX]
    return save_coefficients, 1 / (1 + math.exp(-parameters[LAST_WEEK_INDEX]))


@inner_kernel
def fill_mean(model: Model, state: State, mean: Floats) -> None:
    """Fill ``mean``, shaped (rows,), with the design matrix times ``state.effects``."""
    layout, design = model.layout, model.design
    for row in range(len(mean)):
        mean[row] = 0.0
    for effect in range(len(state.effects)):
        for k in range(design.offsets[effect], design.offsets[effect + 1]):
            contestant = design.contestant_indices[k]
            for t in range(layout.lengths[contestant]):
                mean[layout.rows[contestant, t]] += state.effects[effect] * design.values[k, t]


def build_layout(contest: Contest, rounds: TallyRounds, published: Bools) -> PathLayout:
    """Index the performances by contestant. ``published`` has shape (week_count,)."""
    contestant_indices = contest.contestant_indices.astype(np.int64)
    steps = pd.Series(contestant_indices).groupby(contestant_indices).cumcount().to_numpy(copy=True)
    lengths = np.bincount(contestant_indices)
    rows = np.zeros((len(lengths), lengths.max()), dtype=np.int64)
    rows[contestant_indices, steps] = np.arange(len(contestant_indices))

    dependent_weeks = rounds.records["week"][rounds.records["carried"] | rounds.records["lagged"]]
    stop_weeks, first_rows = np.arange(1, len(contest.weeks) + 1), rounds.row_offsets[:-1].copy()
    stop_weeks[dependent_weeks - 1] += 1
    first_rows[dependent_weeks] = rounds.row_offsets[dependent_weeks - 1]
    first_path_rows, last_path_rows = rows[:, 0], rows[np.arange(len(lengths)), lengths - 1]
    week_ranges = np.column_stack(
        [contest.week_indices[first_path_rows], stop_weeks[contest.week_indices[last_path_rows]]]
    )
    published_blocks = np.concatenate(
        [[published[first:stop].any() for first, stop in week_ranges], published]
    )
    eliminations = _find_eliminations(rounds, last_path_rows)
    return PathLayout(
        rows,
        lengths,
        week_ranges,
        contestant_indices,
        steps,
        stop_weeks,
        first_rows,
        published_blocks,
        eliminations,
    )


def _find_eliminations(rounds: TallyRounds, last_path_rows: Ints) -> np.ndarray:
    records, rule = rounds.records, rounds.records["rule"]
    is_plain_percent = ~rule["by_rank"] & (rule["save"] == 0) & (rule["safety_net"] == 0)
    is_plain_percent &= (rule["judges_weight"] > 0) & (rule["judges_weight"] < 1)
    is_plain_percent &= ~np.isin(
        records["week"], records["week"][records["carried"] | records["lagged"]]
    )
    is_permanent = (rounds.outcome_codes == ELIMINATED) & np.isin(rounds.rows, last_path_rows)
    eliminations = [
        (index, entry)
        for index in np.flatnonzero(is_plain_percent)
        for entry in range(records["start"][index], records["stop"][index])
        if is_permanent[entry]
    ]
    return np.array(eliminations, dtype=ELIMINATION_DTYPE)


def build_design(terms: Sequence[Predictor], layout: PathLayout, prior: Prior) -> SparseDesign:
    """Arrange the predictors in ``terms`` by path."""
    contestant_indices, values = [], []
    for term in terms:
        contestants, inverse = np.unique(layout.contestant_indices[term.rows], return_inverse=True)
        path_values = np.zeros((len(contestants), layout.rows.shape[1]))
        path_values[inverse, layout.steps[term.rows]] = term.values
        contestant_indices.append(contestants)
        values.append(path_values)
    priors = {name: getattr(prior, name) for name in PARAMETERS}
    pool_indices = pd.factorize(pd.Series([term.pool for term in terms]))[0].astype(np.int64)
    labelled_row_counts = np.bincount(pool_indices + 1, [len(term.rows) for term in terms])[1:]
    return SparseDesign(
        offsets=np.cumsum([0, *map(len, contestant_indices)]),
        contestant_indices=np.concatenate(contestant_indices),
        values=np.concatenate(values),
        pool_indices=pool_indices,
        covers_all=labelled_row_counts == len(layout.contestant_indices),
        effect_prior=np.array([(term.prior.mean, term.prior.sd) for term in terms]),
        parameter_prior=np.array(
            [
                (math.log(distribution.median), distribution.log_sd)
                if name in SCALES
                else (distribution.mean, distribution.sd)
                for name, distribution in priors.items()
            ]
        ),
    )
