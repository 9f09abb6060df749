"""The kernels that tally one week of a replayed season.

A step is a row index of a ``Panel``. A plan is an array with one ``WEEK_PLAN`` record per step,
and holds everything that depends on the rules. ``ReplayInputs`` holds everything else, including
the random numbers, so that rules are compared with common random numbers.
"""

from typing import Any, NamedTuple

import numpy as np

from crowdlens.core.arrays import Bools, Floats, Ints
from crowdlens.core.compiled import inner_kernel
from crowdlens.votes.tally import (
    ELIMINATED,
    RULE_DTYPE,
    WINNER,
    TallyWorkspace,
    carry_over,
    compute_totals,
    get_bottom_size,
    score_performances,
    select_eliminated,
    uses_last_week,
)

WEEK_PLAN = np.dtype(
    [
        ("rule", RULE_DTYPE),
        ("elimination_count", "i4"),
        ("observed_save", "i4"),
        ("observed_group_size", "i4"),  # if nonzero, applies where rule.save == observed_save
        ("timing", "i1"),  # an index into TIMINGS
        ("carries_over", "?"),
        ("is_final", "?"),
        ("is_fixed", "?"),  # the observed outcome applies, whatever the votes
    ],
    align=True,
)
type WeekPlan = Any
"""One element of an array of ``WEEK_PLAN``."""

NOT_ELIMINATED = -1
"""The elimination step of a contestant who has not been eliminated."""

_FIXED_OUTCOME_OFFSET = 1e4
"""Exceeds any difference between two totals."""


class ReplayInputs(NamedTuple):
    """The arrays of one season that are the same under every rule.

    Attributes
    ----------
    independent_weeks
        Whether each week is tallied independently, with no elimination carried forward.
    available, immune
        Masks shaped (steps, contestants).
    scores, votes
        Shaped (draws, steps, contestants).
    outcome_codes
        The observed outcomes from ``encode_outcomes``, shaped (steps, contestants).
    in_save_group
        Who was in the bottom group of an observed save, shaped (draws, steps, contestants).
    lagged
        Whether an elimination of unknown timing follows the previous week's performances, shaped
        (draws, steps).
    save_coefficients
        The judges' logit coefficients in a save, as ``select_eliminated`` takes them, shaped
        (draws, 2).
    uniform_draws
        The uniform variates that sample the judges' choice, shaped (draws, steps).
    """

    independent_weeks: bool
    available: Bools
    scores: Floats
    votes: Floats
    immune: Bools
    outcome_codes: Ints
    in_save_group: Bools
    lagged: Bools
    save_coefficients: Floats
    uniform_draws: Floats


@inner_kernel
def load_week(
    inputs: ReplayInputs,
    week: WeekPlan,
    draw: int,
    step: int,
    elimination_step: Ints,
    workspace: TallyWorkspace,
) -> int:
    """Fill ``workspace`` with the remaining contestants, their scores and their votes.

    Return the number of contestants loaded. ``elimination_step`` is shaped (contestants,), and is
    reset in place if ``inputs.independent_weeks``.
    """
    count, can_lag = 0, step > 0
    for contestant in range(len(elimination_step)):
        if inputs.independent_weeks:
            elimination_step[contestant] = NOT_ELIMINATED
        if inputs.available[step, contestant] and elimination_step[contestant] == NOT_ELIMINATED:
            workspace.contestants[count] = contestant
            can_lag &= inputs.available[step - 1, contestant]
            count += 1
    lag = uses_last_week(week.timing, week.carries_over, can_lag, inputs.lagged[draw, step])
    for i in range(count):
        workspace.scores[i] = inputs.scores[draw, step - lag, workspace.contestants[i]]
        workspace.votes[i] = inputs.votes[draw, step - lag, workspace.contestants[i]]
        workspace.immune[i] = inputs.immune[step, workspace.contestants[i]]
    if week.carries_over and step:
        _add_previous_week(inputs, draw, step, elimination_step, workspace, count)
    if count:
        scores, points = workspace.scores[:count], workspace.points[:count]
        score_z, immune = workspace.score_z[:count], workspace.immune[:count]
        score_performances(week.rule, scores, points, score_z, immune)
    return count


@inner_kernel
def tally_week(
    inputs: ReplayInputs,
    week: WeekPlan,
    draw: int,
    step: int,
    workspace: TallyWorkspace,
    contestant_count: int,
) -> int:
    """Tally the week that ``load_week`` loaded, and return the number of eliminations.

    The workspace indices of the eliminated contestants come first in ``workspace.order``.
    """
    totals, order = workspace.totals[:contestant_count], workspace.order
    points, votes = workspace.points[:contestant_count], workspace.votes[:contestant_count]
    compute_totals(week.rule, points, votes, totals)
    if week.is_fixed:
        for i in range(contestant_count):
            code = inputs.outcome_codes[step, workspace.contestants[i]]
            totals[i] += _FIXED_OUTCOME_OFFSET * (int(code == WINNER) - int(code == ELIMINATED))
    elimination_count = min(week.elimination_count, max(contestant_count - 1, 0))
    is_observed_save = week.observed_group_size and week.rule.save == week.observed_save
    bottom_count = (
        week.observed_group_size
        if is_observed_save
        else get_bottom_size(week.rule, elimination_count)
    )
    certain_count, bottom_count = select_eliminated(
        week.rule,
        totals,
        workspace.score_z[:contestant_count],
        workspace.immune,
        elimination_count,
        bottom_count,
        (inputs.save_coefficients[draw, 0], inputs.save_coefficients[draw, 1]),
        order,
        workspace.probabilities,
    )
    if certain_count < elimination_count:
        choice = _sample_judges_choice(inputs, draw, step, workspace, certain_count, bottom_count)
        order[certain_count], order[choice] = order[choice], order[certain_count]
    return elimination_count


@inner_kernel
def find_leader(workspace: TallyWorkspace, contestant_count: int) -> int:
    """Return the workspace index of the highest total; on a tie, the last such index."""
    leader = 0
    for i in range(contestant_count):
        leader = i if workspace.totals[i] >= workspace.totals[leader] else leader
    return leader


@inner_kernel
def _add_previous_week(
    inputs: ReplayInputs,
    draw: int,
    step: int,
    elimination_step: Ints,
    workspace: TallyWorkspace,
    contestant_count: int,
) -> None:
    """Add the scores and votes of ``step - 1`` to ``workspace``, at equal turnout."""
    previous, previous_turnout = step - 1, 0.0
    for contestant in range(len(elimination_step)):
        performed = inputs.available[previous, contestant]
        if performed and not 0 <= elimination_step[contestant] < previous:
            previous_turnout += inputs.votes[draw, previous, contestant]
    turnout_ratio = sum(workspace.votes[:contestant_count]) / previous_turnout
    for i in range(contestant_count):
        contestant = workspace.contestants[i]
        performed = inputs.available[previous, contestant]
        score = inputs.scores[draw, previous, contestant]
        vote = inputs.votes[draw, previous, contestant]
        workspace.scores[i] = carry_over(workspace.scores[i], score, performed, 1.0)
        workspace.votes[i] = carry_over(workspace.votes[i], vote, performed, turnout_ratio)


@inner_kernel
def _sample_judges_choice(
    inputs: ReplayInputs, draw: int, step: int, workspace: TallyWorkspace, start: int, stop: int
) -> int:
    """Return the position in ``workspace.order``, in ``[start, stop)``, that the judges eliminate.

    If all of these contestants were in the observed save and exactly one was eliminated, repeat
    that choice. Otherwise sample ``workspace.probabilities`` by inverse transform.
    """
    sampled, remainder = start, inputs.uniform_draws[draw, step]
    observed, eliminated_count, all_in_save_group = start, 0, True
    for position in range(start, stop):
        contestant = workspace.contestants[workspace.order[position]]
        all_in_save_group &= inputs.in_save_group[draw, step, contestant]
        if inputs.outcome_codes[step, contestant] == ELIMINATED:
            observed, eliminated_count = position, eliminated_count + 1
        sampled = position if remainder >= 0 else sampled
        remainder -= workspace.probabilities[position]
    return observed if all_in_save_group and eliminated_count == 1 else sampled
