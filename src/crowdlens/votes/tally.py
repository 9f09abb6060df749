"""The voting rule, compiled once for inference, forecasts, replay, design and ``count_week``.

A week is tallied on arrays of shape (contestant_count,):

1. ``uses_last_week`` and ``carry_over`` determine which scores and votes count.
2. ``score_performances`` converts the scores to points, z-scores and immunity.
3. ``compute_totals`` adds the fans' points, and ``select_eliminated`` orders the bottom group.

The caller owns every array, usually in a ``TallyWorkspace``, so that no step allocates.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from crowdlens.core.arrays import Bools, Floats, Ints
from crowdlens.core.compiled import inner_kernel, kernel
from crowdlens.votes.constants import Outcome

RULE_DTYPE = np.dtype(
    [
        ("by_rank", "?"),
        ("ties_to_judges", "?"),
        ("tied_scores", "i1"),
        ("save", "i1"),
        ("safety_net", "i2"),
        ("immunity", "i2"),
        ("judges_weight", "f8"),
    ],
    align=True,
)
type RuleRecord = Any
"""One element of an array of ``RULE_DTYPE``."""

TIED_SCORES = ("min", "average", "max", "dense")
_AVERAGE, _MAX, _DENSE = 1, 2, 3

TIMINGS = ("this-week", "last-week", "unknown")
_LAST_WEEK, _UNKNOWN = 1, 2

ELIMINATED, BOTTOM, SAFE, WINNER = range(4)
"""The kernels' outcome codes, in ascending order of the totals that they imply."""

SCORE_TOLERANCE = 1e-9
"""Absolute tolerance for equal scores: sums of fractions differ in their last bits."""

TIE_BREAK_EPSILON = 1e-10
"""The tie-breaking side's extra weight: above rounding error, below any true difference."""

_IMMUNE_TOTAL = 1e300
"""The sort key of an immune contestant. It is finite, so that it compares below ``inf``."""

SAFETY_NET_SIZE = 3
"""How many of the lowest totals the safety net examines in a week with one elimination."""


class TallyWorkspace(NamedTuple):
    """Working arrays for one week. Entry ``i`` of each describes ``contestants[i]``.

    The exceptions are ``order``, which ``select_eliminated`` fills with such indices, and
    ``probabilities``, which is aligned with ``order``.
    """

    contestants: Ints
    scores: Floats
    votes: Floats
    points: Floats
    score_z: Floats
    immune: Bools
    totals: Floats
    order: Ints
    probabilities: Floats


@kernel
def create_workspace(contestant_count: int) -> TallyWorkspace:
    """Return uninitialised working arrays for up to ``contestant_count`` contestants."""
    contestants, order = np.empty((2, contestant_count), np.int64)
    scores, votes, points, score_z, totals, probabilities = np.empty((6, contestant_count))
    immune = np.empty(contestant_count, np.bool_)
    return TallyWorkspace(
        contestants, scores, votes, points, score_z, immune, totals, order, probabilities
    )


def encode_outcomes(outcomes: np.ndarray) -> Ints:
    """Return the kernels' code of each ``Outcome``. One that implies no order is ``SAFE``."""
    codes = {Outcome.ELIMINATED: ELIMINATED, Outcome.BOTTOM: BOTTOM, Outcome.WINNER: WINNER}
    matches = [outcomes == outcome for outcome in codes]
    return np.select(matches, list(codes.values()), SAFE).astype(np.int8)


@inner_kernel
def uses_last_week(timing: int, carries_over: bool, can_lag: bool, is_lagged: bool) -> bool:
    """Return whether a week's outcome depends on last week's performances instead of its own.

    ``timing`` indexes ``TIMINGS``, and ``is_lagged`` decides where it is "unknown". ``can_lag``
    is true if every contestant performed last week.
    """
    is_last_week = timing == _LAST_WEEK or (timing == _UNKNOWN and is_lagged)
    return is_last_week and can_lag and not carries_over


@inner_kernel
def carry_over(current: float, previous: float, performed: bool, ratio: float) -> float:
    """Return a contestant's score or votes over two weeks: ``current + previous * ratio``.

    For votes, ``ratio`` is this week's turnout over last week's, so that both count equally. If
    the contestant has not ``performed`` last week, the result is ``2 * current``.
    """
    return current + (previous * ratio if performed else current)


@inner_kernel
def score_performances(
    rule: RuleRecord, scores: Floats, points: Floats, score_z: Floats, immune: Bools
) -> None:
    """Fill ``points`` and ``score_z`` from ``scores``, and mark score immunity in ``immune``."""
    compute_judge_points(rule, scores, points)
    standardize_scores(scores, score_z)
    grant_immunity(rule, scores, immune)


@inner_kernel
def standardize_scores(scores: Floats, score_z: Floats) -> None:
    """Fill ``score_z`` with ``(scores - mean) / sd`` (ddof 0), or zeros if all scores are equal."""
    mean, sum_of_squares = sum(scores) / len(scores), 0.0
    for score in scores:
        sum_of_squares += (score - mean) ** 2
    sd = math.sqrt(sum_of_squares / len(scores))
    for i in range(len(scores)):
        score_z[i] = (scores[i] - mean) / sd if sd > SCORE_TOLERANCE else 0.0


@inner_kernel
def compute_judge_points(rule: RuleRecord, scores: Floats, points: Floats) -> None:
    """Fill ``points`` with ``scores / sum(scores)``, or with ``-rank`` if ``rule.by_rank``."""
    total = sum(scores)
    for i in range(len(scores)):
        if rule.by_rank:
            points[i] = -_compute_score_rank(rule.tied_scores, scores, i)
        else:
            points[i] = scores[i] / total if total > 0 else 0.0


@inner_kernel
def grant_immunity(rule: RuleRecord, scores: Floats, immune: Bools) -> None:
    """Mark the top ``rule.immunity`` scores in ``immune``, with ties, but never the lowest."""
    if rule.immunity:
        lowest = min(scores)
        for i in range(len(scores)):
            if (
                scores[i] > lowest + SCORE_TOLERANCE
                and count_higher_scores(scores, scores[i]) < rule.immunity
            ):
                immune[i] = True


@inner_kernel
def compute_weights(rule: RuleRecord) -> tuple[float, float]:
    """Return ``(judges_weight, fans_weight)``; the tie-breaking side gets ``TIE_BREAK_EPSILON``."""
    if rule.ties_to_judges and rule.judges_weight < 1:
        return rule.judges_weight + TIE_BREAK_EPSILON, 1 - rule.judges_weight
    return rule.judges_weight, 1 - rule.judges_weight + TIE_BREAK_EPSILON


@inner_kernel
def compute_fan_rank(votes: Floats, i: int) -> int:
    """Return the rank of ``votes[i]``: 1 for the most, and the minimum rank for ties."""
    rank = 1
    for j in range(len(votes)):
        rank += votes[j] > votes[i]
    return rank


@kernel
def compute_fan_ranks(shares: Floats) -> Ints:
    """Rank each row of ``shares``, shaped (draws, contestants), with 1 for the largest."""
    ranks = np.empty(shares.shape, dtype=np.int16)
    for draw in range(len(shares)):
        for i in range(shares.shape[1]):
            ranks[draw, i] = compute_fan_rank(shares[draw], i)
    return ranks


@inner_kernel
def compute_totals(rule: RuleRecord, points: Floats, votes: Floats, totals: Floats) -> None:
    """Fill ``totals`` with the weighted sum of the judges' and the fans' points.

    ``totals = w * points + (1 - w) * fan_points``, where ``w`` is the judges' weight and
    ``fan_points`` is ``votes / sum(votes)``, or ``-rank`` if ``rule.by_rank``. Higher is better,
    and ``votes`` may be on any scale.
    """
    judges_weight, fans_weight = compute_weights(rule)
    if rule.by_rank:
        for i in range(len(votes)):
            totals[i] = judges_weight * points[i] - fans_weight * compute_fan_rank(votes, i)
    else:
        weight_per_vote = fans_weight / max(sum(votes), 1e-300)
        for i in range(len(votes)):
            totals[i] = judges_weight * points[i] + weight_per_vote * votes[i]


@inner_kernel
def get_bottom_size(rule: RuleRecord, elimination_count: int) -> int:
    """Return the size of the bottom group in a week with ``elimination_count`` eliminations."""
    return (
        elimination_count + rule.save - 1 if rule.save and elimination_count else elimination_count
    )


@inner_kernel
def select_eliminated(
    rule: RuleRecord,
    totals: Floats,
    score_z: Floats,
    immune: Bools,
    elimination_count: int,
    bottom_size: int,
    save_coefficients: tuple[float, float],
    order: Ints,
    probabilities: Floats,
) -> tuple[int, int]:
    """Order the bottom group, and return ``(outright_count, bottom_size)``.

    ``order[:bottom_size]`` becomes the bottom group's indices and ``probabilities[:bottom_size]``
    their elimination probabilities. The first ``outright_count`` have probability 1. If that is
    fewer than ``elimination_count``, the judges eliminate one of the rest. Immune contestants are
    eliminated only if there are too few others.

    Parameters
    ----------
    totals, score_z, immune
        Shaped (contestant_count,).
    bottom_size
        The requested size of the bottom group, usually from ``get_bottom_size``.
    save_coefficients
        In a save, the log odds of elimination decrease by ``save_coefficients[0]`` per unit of
        ``score_z``, and by ``save_coefficients[1]`` per rank above the lowest total.
    """
    if elimination_count == 1 and bottom_size == 1 and not rule.safety_net:  # needs no sort
        lowest_index, lowest_total = 0, math.inf
        for i in range(len(totals)):
            total = _IMMUNE_TOTAL if immune[i] else totals[i]
            lowest_index = i if total < lowest_total else lowest_index
            lowest_total = min(total, lowest_total)
        order[0], probabilities[0] = lowest_index, 1.0
        return 1, 1

    at_risk_count = 0
    for i in range(len(totals)):
        order[i] = i
        at_risk_count += not immune[i]
    at_risk_count = max(at_risk_count, elimination_count)
    bottom_size = min(bottom_size, at_risk_count)
    net_size = (
        min(elimination_count + SAFETY_NET_SIZE - 1, at_risk_count)
        if rule.safety_net and elimination_count
        else 0
    )
    _sort_by_total(totals, immune, order, max(bottom_size, net_size))

    outright_count = (
        elimination_count - 1
        if rule.save and 0 < elimination_count < bottom_size
        else elimination_count
    )
    for k in range(net_size):
        if count_higher_scores(score_z, score_z[order[k]]) < rule.safety_net:
            _sort_by_score(score_z, order[:net_size])
            outright_count, bottom_size = elimination_count, max(bottom_size, net_size)
            break
    for k in range(bottom_size):
        probabilities[k] = k < outright_count
    if outright_count < elimination_count:
        _compute_save_probabilities(
            score_z,
            save_coefficients,
            order[outright_count:bottom_size],
            probabilities[outright_count:bottom_size],
        )
    return outright_count, bottom_size


@inner_kernel
def count_higher_scores(scores: Floats, score: float) -> int:
    """Return the number of ``scores`` that exceed ``score`` by more than ``SCORE_TOLERANCE``."""
    count = 0
    for other in scores:
        count += other > score + SCORE_TOLERANCE
    return count


@inner_kernel
def _compute_score_rank(method: int, scores: Floats, i: int) -> float:
    """Return the descending rank of ``scores[i]``. ``method`` indexes ``TIED_SCORES``."""
    if method == _DENSE:
        rank = 1
        for j in range(len(scores)):
            is_first_occurrence = True
            for k in range(j):
                is_first_occurrence &= abs(scores[k] - scores[j]) > SCORE_TOLERANCE
            rank += is_first_occurrence and scores[j] > scores[i] + SCORE_TOLERANCE
        return rank
    min_rank = 1 + count_higher_scores(scores, scores[i])
    max_rank = count_higher_scores(scores, scores[i] - 2 * SCORE_TOLERANCE)
    if method == _MAX:
        return max_rank
    return (min_rank + max_rank) / 2 if method == _AVERAGE else min_rank


@inner_kernel
def _sort_by_total(totals: Floats, immune: Bools, order: Ints, count: int) -> None:
    """Stably select the ``count`` lowest ``totals`` into ``order[:count]``, the immune last."""
    for i in range(count):
        argmin, lowest_total = i, math.inf
        for k in range(i, len(totals)):
            total = _IMMUNE_TOTAL if immune[order[k]] else totals[order[k]]
            argmin = k if total < lowest_total else argmin
            lowest_total = min(total, lowest_total)
        lowest_index = order[argmin]
        for k in range(argmin, i, -1):
            order[k] = order[k - 1]
        order[i] = lowest_index


@inner_kernel
def _sort_by_score(score_z: Floats, order: Ints) -> None:
    """Sort ``order`` in place by ascending ``score_z``, with a stable insertion sort."""
    for i in range(1, len(order)):
        k = i
        while k and score_z[order[k]] < score_z[order[k - 1]] - SCORE_TOLERANCE:
            order[k], order[k - 1] = order[k - 1], order[k]
            k -= 1


@inner_kernel
def _compute_save_probabilities(
    score_z: Floats, save_coefficients: tuple[float, float], order: Ints, probabilities: Floats
) -> None:
    """Fill ``probabilities[k]`` with the softmax of ``-a * score_z[order[k]] - b * k``.

    ``(a, b)`` are the ``save_coefficients``.
    """
    for k in range(len(order)):
        probabilities[k] = -save_coefficients[0] * score_z[order[k]] - save_coefficients[1] * k
    max_logit, total = max(probabilities), 0.0
    for k in range(len(order)):
        probabilities[k] = math.exp(probabilities[k] - max_logit)
        total += probabilities[k]
    for k in range(len(order)):
        probabilities[k] /= total
