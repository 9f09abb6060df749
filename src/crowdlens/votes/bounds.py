"""The feasible votes: those under which the rule gives a week's observed outcome.

An outcome partitions the contestants into ordered tiers, such as eliminated below safe, with a
threshold on the total between adjacent tiers. Under a percent rule, feasibility is a linear
programme. Under a rank rule, each choice of thresholds allows every contestant a set of fan ranks,
and feasibility is a perfect bipartite matching.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from scipy.sparse.csgraph import connected_components, maximum_bipartite_matching

from crowdlens.core.arrays import Bools, Floats, Ints
from crowdlens.votes.likelihood import TallyRounds
from crowdlens.votes.tally import BOTTOM, ELIMINATED, SAFE, SAFETY_NET_SIZE, compute_weights

_UNCONSTRAINED = -1


@dataclass(frozen=True)
class Bounds:
    """Bounds on the counted share and fan rank of each entry of a tally round."""

    share_min: Floats
    share_max: Floats
    rank_best: Floats
    rank_worst: Floats


def compute_hard_bounds(rounds: TallyRounds, index: int) -> Bounds | None:
    """Return the bounds of round ``index``, or None if it is infeasible. Ignores soft evidence.

    A percent rule bounds the shares, and its rank bounds are NaN. A rank rule bounds the ranks,
    and the shares only through them: the r-th largest share is at most 1 / r.
    """
    entry_count = rounds.records[index]["stop"] - rounds.records[index]["start"]
    if rounds.records[index]["rule"]["by_rank"]:
        feasible = np.zeros((entry_count, entry_count), dtype=bool)
        for allowed in _enumerate_allowed_ranks(rounds, index):
            if (allowed & ~feasible).any() and (matching := _find_matching(allowed)) is not None:
                feasible |= _find_matchable_edges(allowed, matching)
        if not feasible.any():
            return None
        best, worst = 1.0 + feasible.argmax(axis=1), entry_count - feasible[:, ::-1].argmax(axis=1)
        return Bounds(
            np.where(worst == 1, 1 / entry_count, 0.0), 1 / best, best, worst.astype(float)
        )

    solutions = (_solve_share_bounds(*polytope) for polytope in _enumerate_polytopes(rounds, index))
    ranges = [solution for solution in solutions if solution is not None]
    if not ranges:
        return None
    low, high = np.min(ranges, axis=0)[0], np.max(ranges, axis=0)[1]
    return Bounds(low, high, np.full(entry_count, np.nan), np.full(entry_count, np.nan))


def find_feasible_shares(rounds: TallyRounds, index: int) -> Floats | None:
    """Return positive shares, up to scale, that give the outcome of round ``index``, or None."""
    if rounds.records[index]["rule"]["by_rank"]:
        matchings = (_find_matching(allowed) for allowed in _enumerate_allowed_ranks(rounds, index))
        return next(
            (np.exp(-0.2 * matching) for matching in matchings if matching is not None), None
        )
    for matrix, limits, entry_count in _enumerate_polytopes(rounds, index):
        # Maximise the minimum slack of the inequalities, including share > 0.
        rows = np.vstack([matrix, -np.eye(entry_count, matrix.shape[1])])
        solution = linprog(
            -np.eye(rows.shape[1] + 1)[-1],
            A_ub=np.column_stack([rows, np.ones(len(rows))]),
            b_ub=np.concatenate([limits, np.zeros(entry_count)]),
            A_eq=[np.arange(rows.shape[1] + 1) < entry_count],
            b_eq=[1],
            bounds=(None, None),
        )
        if solution.success and solution.x[-1] > 1e-9:
            return solution.x[:entry_count]
    return None


def _enumerate_tiers(rounds: TallyRounds, index: int) -> Iterator[Ints]:
    """Yield each assignment of entries to tiers (0 is lowest) that gives the observed outcome.

    Immune entries get ``_UNCONSTRAINED``.
    """
    record = rounds.records[index]
    rule, entries = record["rule"], slice(record["start"], record["stop"])
    outcome_codes = np.where(rounds.immune[entries], _UNCONSTRAINED, rounds.outcome_codes[entries])
    if record["log_p_staged"] > -np.inf:
        outcome_codes[outcome_codes == BOTTOM] = SAFE
    if (rounds.immune[entries] & (rounds.outcome_codes[entries] == ELIMINATED)).any():
        return
    eliminated = np.flatnonzero(outcome_codes == ELIMINATED)
    announced_count = int((outcome_codes == BOTTOM).sum())
    # The BOTTOM tier has saved_count survivors, and one of the judged_sets of eliminated entries.
    if len(eliminated) and rule["safety_net"]:
        saved_count = max(SAFETY_NET_SIZE - 1, record["bottom_size"] - len(eliminated))
        judged_sets = [eliminated]
    elif len(eliminated) and rule["save"]:
        saved_count = record["bottom_size"] - len(eliminated)
        judged_sets = list(eliminated[:, None])
    else:
        saved_count, judged_sets = announced_count, [eliminated[:0]]
    safe = np.flatnonzero(outcome_codes == SAFE)
    unannounced_sets = combinations(safe, min(saved_count - announced_count, len(safe)))
    for judged, unannounced in product(judged_sets, unannounced_sets):
        tiers = outcome_codes.copy()
        tiers[[*judged, *unannounced]] = BOTTOM
        yield np.where(
            tiers == _UNCONSTRAINED,
            _UNCONSTRAINED,
            np.searchsorted(np.unique(tiers[tiers >= 0]), tiers),
        )


def _get_weighted_points(rounds: TallyRounds, index: int) -> tuple[Floats, float]:
    """Return each entry's weighted judges' points, and the fans' weight."""
    record = rounds.records[index]
    judges_weight, fans_weight = compute_weights(record["rule"])
    return judges_weight * rounds.points[record["start"] : record["stop"]], fans_weight


def _enumerate_polytopes(rounds: TallyRounds, index: int) -> Iterator[tuple[Floats, Floats, int]]:
    """Yield ``(matrix, limits, entry_count)`` for each assignment of tiers.

    Its feasible region is the polytope ``matrix @ [*shares, *thresholds] <= limits``.
    """
    points, fans_weight = _get_weighted_points(rounds, index)
    entry_count = len(points)
    for tiers in _enumerate_tiers(rounds, index):
        identity = np.eye(entry_count + int(tiers.max(initial=0)))
        below = np.flatnonzero((tiers >= 0) & (tiers < tiers.max()))
        above = np.flatnonzero(tiers > 0)
        matrix = np.vstack(
            [
                fans_weight * identity[below] - identity[entry_count + tiers[below]],
                identity[entry_count + tiers[above] - 1] - fans_weight * identity[above],
            ]
        )
        yield matrix, np.concatenate([-points[below], points[above]]), entry_count


def _solve_share_bounds(matrix: Floats, limits: Floats, entry_count: int) -> Floats | None:
    """Return the minimum and maximum of each share, shaped (2, entry_count), or None if infeasible.

    The ``2 * entry_count`` problems are solved as independent blocks of one linear programme.
    """
    variable_count, block_identity = matrix.shape[1], sparse.eye_array(2 * entry_count)
    objectives = np.vstack(
        [np.eye(entry_count, variable_count), -np.eye(entry_count, variable_count)]
    )
    solution = linprog(
        objectives.ravel(),
        A_ub=sparse.kron(block_identity, matrix, format="csr"),
        b_ub=np.tile(limits, 2 * entry_count),
        A_eq=sparse.kron(
            block_identity, (np.arange(variable_count) < entry_count)[None] * 1.0, format="csr"
        ),
        b_eq=np.ones(2 * entry_count),
        bounds=([(0, None)] * entry_count + [(None, None)] * (variable_count - entry_count))
        * 2
        * entry_count,
    )
    if not solution.success:
        return None
    return (
        np.abs(objectives * solution.x.reshape(objectives.shape))
        .sum(axis=1)
        .reshape(2, entry_count)
    )


def _enumerate_allowed_ranks(rounds: TallyRounds, index: int) -> Iterator[Bools]:
    """Yield, for each choice of thresholds, a mask of the (entry, fan rank) pairs allowed."""
    points, fans_weight = _get_weighted_points(rounds, index)
    totals = points[:, None] - fans_weight * np.arange(1, len(points) + 1)
    for tiers in _enumerate_tiers(rounds, index):
        for thresholds in product(
            *(np.unique(totals[tiers == tier]) for tier in range(tiers.max()))
        ):
            allowed = np.searchsorted(thresholds, totals) == tiers[:, None]
            allowed[tiers == _UNCONSTRAINED] = True
            if (
                list(thresholds) == sorted(thresholds)
                and allowed.any(0).all()
                and allowed.any(1).all()
            ):
                yield allowed


def _find_matching(allowed: Bools) -> Ints | None:
    """Return each row's column in a perfect matching of ``allowed``, or None if there is none."""
    matching = maximum_bipartite_matching(sparse.csr_array(allowed), perm_type="column")
    return matching if (matching >= 0).all() else None


def _find_matchable_edges(allowed: Bools, matching: Ints) -> Bools:
    """Return a mask of the edges of ``allowed`` that belong to some perfect matching.

    An edge does if it is in ``matching`` or on an alternating cycle, that is, within one strongly
    connected component (Régin, 1994).
    """
    _, components = connected_components(
        sparse.csr_array(allowed[:, matching]), connection="strong"
    )
    return allowed & (components[:, None] == components[np.argsort(matching)])
