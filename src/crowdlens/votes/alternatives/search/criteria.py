"""The design criteria, counted for many plans at once over the draws of one season.

A state is the set of contestants eliminated so far. Hundreds of plans reach few distinct states,
so in each draw and step the plans are grouped by state. Each state is loaded once, and tallied
once under each distinct rule.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.recfunctions import structured_to_unstructured

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.compiled import inner_kernel, kernel
from crowdlens.votes.replay.week_kernels import (
    NOT_ELIMINATED,
    ReplayInputs,
    WeekPlan,
    find_leader,
    load_week,
    tally_week,
)
from crowdlens.votes.show.layout import MAX_WEEKS
from crowdlens.votes.tally import (
    SCORE_TOLERANCE,
    TallyWorkspace,
    compute_fan_rank,
    count_higher_scores,
    create_workspace,
)

CRITERIA = ("false_elimination", "retention", "close_call", "lowest_wins")
FALSE_ELIMINATION, RETENTION, CLOSE_CALL, LOWEST_WINS = range(4)

MAX_TOP_RANK = 3
"""The criteria protect the judges' and the fans' ranks up to this one, including ties."""

CLOSE_CALL_FACTOR = 1.1
"""An elimination is a close call if multiplying the contestant's votes by this prevents it."""

_COUNT_DTYPE = np.min_scalar_type(MAX_WEEKS).type

_TALLY_ONLY_SETTINGS = ("judges_weight", "save", "safety_net")
"""The settings that a search varies most. ``load_week`` reads none of them."""


class _PlanClasses(NamedTuple):
    """The equivalence classes of the plans at each step.

    Attributes
    ----------
    load_labels, tally_labels
        Shaped (steps, plans). Equal where ``load_week`` gives two plans the same result, and
        where ``tally_week`` does too.
    order
        The plan indices sorted by those labels, shaped (steps, plans).
    elimination_markers
        The value that a state stores for an elimination at each step, shaped (steps,). It is the
        step if the next week carries over, and otherwise 0, so that more states are equal.
    """

    load_labels: Ints
    tally_labels: Ints
    order: Ints
    elimination_markers: Ints


def count_criteria(inputs: ReplayInputs, plans: np.ndarray) -> Ints:
    """Return the number of weeks that meet each criterion, shaped (draws, plans, criteria).

    ``plans`` is an array of ``WEEK_PLAN``, shaped (plans, steps).
    """
    load_plans = plans.copy()
    for setting in _TALLY_ONLY_SETTINGS:
        load_plans["rule"][setting] = 0
    load_labels, tally_labels = _label_records(load_plans), _label_records(plans)
    order = np.lexsort((tally_labels, load_labels))
    markers = np.arange(plans.shape[1]) * np.roll(plans["carries_over"].any(axis=0), -1)
    return _count_criteria(inputs, plans, _PlanClasses(load_labels, tally_labels, order, markers))


def _label_records(plans: np.ndarray) -> Ints:
    """Return an integer label for each distinct record of ``plans``, shaped (steps, plans)."""
    # Grouping with pandas is many times faster than sorting a structured array.
    settings = pd.DataFrame(structured_to_unstructured(plans.T.ravel()))
    return settings.groupby(list(settings)).ngroup().to_numpy(copy=True).reshape(plans.T.shape)


@kernel
def _count_criteria(inputs: ReplayInputs, plans: np.ndarray, classes: _PlanClasses) -> Ints:
    draw_count, _, contestant_count = inputs.scores.shape
    counts = np.zeros((draw_count, len(plans), len(CRITERIA)), dtype=_COUNT_DTYPE)
    workspace = create_workspace(contestant_count)
    indicators = np.zeros(len(CRITERIA), dtype=_COUNT_DTYPE)
    # Each row holds one distinct state, as an elimination marker per contestant.
    states, next_states = np.empty((2, len(plans) + 1, contestant_count), dtype=np.int16)
    # first_plan and next_plan form one linked list of plans per state, terminated by -1.
    plan_states, first_plan, next_plan = np.empty((3, len(plans)), dtype=np.int64)
    for draw in range(draw_count):
        state_count, plan_states[:], states[0] = 1, 0, NOT_ELIMINATED
        for step in range(plans.shape[1]):
            first_plan[:state_count] = -1
            for plan in classes.order[step, ::-1]:
                next_plan[plan], first_plan[plan_states[plan]] = first_plan[plan_states[plan]], plan
            next_state_count = 0
            for state in range(state_count):
                plan, load_label, tally_label = first_plan[state], -1, -1
                active_count, next_state = 0, 0
                while plan >= 0:
                    week = plans[plan, step]
                    if classes.load_labels[step, plan] != load_label:
                        load_label = classes.load_labels[step, plan]
                        active_count = load_week(inputs, week, draw, step, states[state], workspace)
                    if classes.tally_labels[step, plan] != tally_label:
                        tally_label = classes.tally_labels[step, plan]
                        for contestant in range(contestant_count):
                            next_states[next_state_count, contestant] = states[state, contestant]
                        _evaluate_week(
                            inputs,
                            week,
                            draw,
                            step,
                            workspace,
                            active_count,
                            next_states[next_state_count],
                            classes.elimination_markers[step],
                            indicators,
                        )
                        next_state = _find_equal_row(next_states, next_state_count)
                        next_state_count += next_state == next_state_count
                    for criterion in range(len(CRITERIA)):
                        counts[draw, plan, criterion] += indicators[criterion]
                    plan_states[plan], plan = next_state, next_plan[plan]
            state_count, states, next_states = next_state_count, next_states, states
    return counts


@inner_kernel
def _find_equal_row(rows: Ints, index: int) -> int:
    """Return the index of an earlier row equal to ``rows[index]``, or ``index`` if none is.

    The search runs backwards, because the most recent rows are the most likely to match.
    """
    for other in range(index - 1, -1, -1):
        is_equal = True
        for column in range(rows.shape[1]):
            is_equal &= rows[other, column] == rows[index, column]
        if is_equal:
            return other
    return index


@inner_kernel
def _evaluate_week(
    inputs: ReplayInputs,
    week: WeekPlan,
    draw: int,
    step: int,
    workspace: TallyWorkspace,
    contestant_count: int,
    state: Ints,
    marker: int,
    indicators: Ints,
) -> None:
    """Tally a loaded week, and set ``indicators`` to whether it meets each criterion.

    Write ``marker`` to ``state`` for each eliminated contestant.
    """
    elimination_count = 0
    if week.elimination_count or week.is_final:
        elimination_count = tally_week(inputs, week, draw, step, workspace, contestant_count)
    scores, votes = workspace.scores[:contestant_count], workspace.votes[:contestant_count]
    indicators[LOWEST_WINS] = (
        week.is_final
        and contestant_count > 0
        and _is_lowest_scorer(scores, find_leader(workspace, contestant_count))
    )
    indicators[FALSE_ELIMINATION] = False
    indicators[RETENTION] = indicators[CLOSE_CALL] = elimination_count > 0
    for i in workspace.order[:elimination_count]:
        state[workspace.contestants[i]] = marker
        indicators[FALSE_ELIMINATION] |= _is_top_scorer(scores, i)
        indicators[RETENTION] &= compute_fan_rank(votes, i) > MAX_TOP_RANK
    if elimination_count:
        last_eliminated = workspace.order[elimination_count - 1]
        original_votes = votes[last_eliminated]
        votes[last_eliminated] *= CLOSE_CALL_FACTOR
        elimination_count = tally_week(inputs, week, draw, step, workspace, contestant_count)
        for i in workspace.order[:elimination_count]:
            indicators[CLOSE_CALL] &= i != last_eliminated
        votes[last_eliminated] = original_votes


@inner_kernel
def _is_top_scorer(scores: Floats, i: int) -> bool:
    """Whether ``scores[i]`` is positive and has a rank of at most ``MAX_TOP_RANK``."""
    return count_higher_scores(scores, scores[i]) < MAX_TOP_RANK and scores[i] > 0


@inner_kernel
def _is_lowest_scorer(scores: Floats, i: int) -> bool:
    """Whether ``scores[i]`` is the minimum, and not also the maximum."""
    return scores[i] < min(scores) + SCORE_TOLERANCE and scores[i] < max(scores) - SCORE_TOLERANCE
