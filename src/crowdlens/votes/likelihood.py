"""A contest's weeks as flat arrays, and the likelihood of each outcome given the votes.

A *tally round* is one way that a week may have been tallied. A week has one round, or two where
its timing is unknown: the first on this week's performances, the second on last week's. A round
has one *entry* per contestant, which indexes the one or two performances that count.
"""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from crowdlens.core.arrays import Bools, Floats, Ints
from crowdlens.core.compiled import inner_kernel
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest
from crowdlens.votes.tally import (
    BOTTOM,
    ELIMINATED,
    RULE_DTYPE,
    SAFE,
    TIMINGS,
    WINNER,
    TallyWorkspace,
    carry_over,
    compute_totals,
    encode_outcomes,
    get_bottom_size,
    score_performances,
    select_eliminated,
    uses_last_week,
)

MISPLACED_LOG_WEIGHT = math.log(0.05)
"""The log weight of each pair of runners-up in the wrong order. Placements are soft evidence."""

ROUND_DTYPE = np.dtype(
    [
        ("rule", RULE_DTYPE),
        ("week", "i4"),
        ("start", "u4"),  # the range of its entries
        ("stop", "u4"),
        ("elimination_count", "i4"),
        ("bottom_size", "i4"),
        ("announced", "?"),  # the bottom group's survivors are known
        ("final", "?"),
        ("carried", "?"),
        ("lagged", "?"),
        ("log_p_true", "f8"),  # log P(announcement), if it names the true bottom group
        ("log_p_staged", "f8"),  # log P(announcement), if it does not
    ],
    align=True,
)


class TallyRounds(NamedTuple):
    """Every tally round of a contest, and their entries.

    Attributes
    ----------
    records
        One ``ROUND_DTYPE`` record per round.
    round_offsets, row_offsets
        Shaped (week_count + 1,). Week ``w`` has the ``records``, and the rows of ``Contest.frame``,
        from ``offsets[w]`` up to ``offsets[w + 1]``.
    rows, carried_rows
        For each entry, the row whose votes count, and the row that a carry-over adds to it.
    points, score_z, immune, outcome_codes, placement
        Shaped (entry_count,).
    """

    records: np.ndarray
    round_offsets: Ints
    row_offsets: Ints
    rows: Ints
    carried_rows: Ints
    points: Floats
    score_z: Floats
    immune: Bools
    outcome_codes: Ints
    placement: Floats


def build_tally_rounds(
    contest: Contest,
    *,
    elimination_counts: Mapping[int, int] | None = None,
    skip: Collection[int] = (),
) -> TallyRounds:
    """Return the rounds of each week whose outcome depends on the votes.

    Parameters
    ----------
    elimination_counts
        For forecasts: include only these week indices, each with this many eliminations.
    skip
        Week indices to exclude.
    """
    outcome_codes = encode_outcomes(contest.outcomes)
    placements, contestant_indices = contest.get_column("placement"), contest.contestant_indices
    latest_rows = np.full(contestant_indices.max() + 1, -1)
    records: list[tuple] = []
    entries: list[tuple] = []
    round_offsets, entry_count = [0], 0
    for index, week in enumerate(contest.weeks):
        rows, rule = np.arange(week.rows.start, week.rows.stop), week.rule
        previous_rows = latest_rows[contestant_indices[rows]]
        min_row = (week.previous or week).rows.start
        previous_rows[previous_rows < min_row] = -1
        has_previous = previous_rows >= 0
        latest_rows[contestant_indices[rows]] = rows

        saved_count = int((outcome_codes[rows] == BOTTOM).sum())
        if elimination_counts is not None:
            elimination_count = elimination_counts.get(index, 0)
            is_included = index in elimination_counts
        else:
            elimination_count = week.elimination_count
            is_included = not week.pending and bool(elimination_count or saved_count or week.final)
        if is_included and index not in skip:
            carried = rule.carry_over and week.previous is not None
            bottom_size = (
                elimination_count + saved_count
                if saved_count
                else get_bottom_size(rule.record, elimination_count)
            )
            # A staged announcement names a uniformly random subset of the survivors.
            subset_count = math.comb(week.contestant_count - elimination_count, saved_count)
            p_staged = (1 - rule.bottom_trust) / subset_count
            log_p_true = math.log(rule.bottom_trust + p_staged)
            log_p_staged = math.log(p_staged) if p_staged else -math.inf
            timing, can_lag = TIMINGS.index(rule.timing), bool(has_previous.all())
            lags = {uses_last_week(timing, rule.carry_over, can_lag, lag) for lag in (False, True)}
            for lagged in sorted(lags):
                counted_rows = previous_rows if lagged else rows
                carried_rows = (
                    np.where(has_previous, previous_rows, rows) if carried else counted_rows
                )
                scores = contest.scores[counted_rows]
                if carried:
                    pairs = zip(scores, contest.scores[carried_rows], has_previous, strict=True)
                    scores = np.array([carry_over(*pair, 1.0) for pair in pairs])
                points, score_z = np.empty(week.contestant_count), np.empty(week.contestant_count)
                immune = contest.outcomes[rows] == Outcome.IMMUNE
                score_performances(rule.record, scores, points, score_z, immune)
                observed = (outcome_codes[rows], placements[rows])
                entries.append((counted_rows, carried_rows, points, score_z, immune, *observed))
                location = (index, entry_count, entry_count + week.contestant_count)
                counts = (elimination_count, bottom_size)
                flags = (saved_count > 0, week.final, carried, lagged)
                records.append((rule.record, *location, *counts, *flags, log_p_true, log_p_staged))
                entry_count += week.contestant_count
        round_offsets.append(len(records))

    dtypes = (np.uint32, np.uint32, float, float, bool, np.int8, float)
    columns = [
        np.concatenate([[], *(entry[k] for entry in entries)]).astype(dtype)
        for k, dtype in enumerate(dtypes)
    ]
    row_offsets = np.array([*(week.rows.start for week in contest.weeks), len(outcome_codes)])
    return TallyRounds(
        np.array(records, dtype=ROUND_DTYPE), np.array(round_offsets), row_offsets, *columns
    )


@inner_kernel
def tally_round(
    rounds: TallyRounds,
    index: int,
    votes: Floats,
    save_coefficients: tuple[float, float],
    workspace: TallyWorkspace,
) -> tuple[int, int]:
    """Tally round ``index`` into ``workspace``, and return ``(outright_count, bottom_size)``.

    ``votes`` has one element per row of ``Contest.frame``. See ``select_eliminated``.
    """
    record = rounds.records[index]
    start, stop, week = record.start, record.stop, record.week
    counted, totals = workspace.votes[: stop - start], workspace.totals[: stop - start]
    rows = rounds.rows[start:stop]
    for i in range(len(rows)):
        counted[i] = votes[rows[i]]
    if record.carried:
        week_start = rounds.row_offsets[week]
        ratio = sum(counted) / sum(votes[rounds.row_offsets[week - 1] : week_start])
        for i in range(stop - start):
            row = rounds.carried_rows[start + i]
            counted[i] = carry_over(counted[i], votes[row], row < week_start, ratio)
    compute_totals(record.rule, rounds.points[start:stop], counted, totals)
    score_z, immune = rounds.score_z[start:stop], rounds.immune[start:stop]
    return select_eliminated(
        record.rule,
        totals,
        score_z,
        immune,
        record.elimination_count,
        record.bottom_size,
        save_coefficients,
        workspace.order,
        workspace.probabilities,
    )


@inner_kernel
def compute_round_log_likelihood(
    rounds: TallyRounds,
    index: int,
    workspace: TallyWorkspace,
    outright_count: int,
    bottom_size: int,
) -> float:
    """Return the log probability of the observed outcome of round ``index``.

    ``workspace``, ``outright_count`` and ``bottom_size`` come from ``tally_round``. The result
    sums the terms of the eliminations, of any announced bottom group, and of a final's placements.
    """
    record = rounds.records[index]
    outcome_codes = rounds.outcome_codes[record.start : record.stop]
    for k in range(outright_count):
        if outcome_codes[workspace.order[k]] != ELIMINATED:
            return -math.inf

    log_likelihood = 0.0
    if outright_count < record.elimination_count:
        log_likelihood = -math.inf
        for k in range(outright_count, bottom_size):
            if outcome_codes[workspace.order[k]] == ELIMINATED:
                log_likelihood = math.log(workspace.probabilities[k])
    if record.announced:
        is_true_bottom = True
        for k in range(outright_count, min(bottom_size, record.bottom_size)):
            is_true_bottom &= outcome_codes[workspace.order[k]] <= BOTTOM
        log_likelihood += record.log_p_true if is_true_bottom else record.log_p_staged
    if record.final:
        placement = rounds.placement[record.start : record.stop]
        for i in range(len(outcome_codes)):
            for j in range(len(outcome_codes)):
                if workspace.totals[i] < workspace.totals[j] and outcome_codes[j] == SAFE:
                    if outcome_codes[i] == WINNER:
                        return -math.inf
                    is_misplaced = placement[i] < placement[j] and outcome_codes[i] != ELIMINATED
                    log_likelihood += MISPLACED_LOG_WEIGHT if is_misplaced else 0.0
    return log_likelihood


@inner_kernel
def compute_week_log_likelihood(
    rounds: TallyRounds,
    week: int,
    votes: Floats,
    save_coefficients: tuple[float, float],
    p_lagged: float,
    workspace: TallyWorkspace,
) -> float:
    """Return the log likelihood of a week's outcome, marginalised over its timing.

    With two rounds it is ``log((1 - p_lagged) * L_this_week + p_lagged * L_last_week)``. With
    none it is 0.
    """
    this_week = last_week = 0.0
    for index in range(rounds.round_offsets[week], rounds.round_offsets[week + 1]):
        outright_count, bottom_size = tally_round(
            rounds, index, votes, save_coefficients, workspace
        )
        last_week = compute_round_log_likelihood(
            rounds, index, workspace, outright_count, bottom_size
        )
        this_week = last_week if index == rounds.round_offsets[week] else this_week
    if last_week == this_week:
        return this_week
    return math.log((1 - p_lagged) * math.exp(this_week) + p_lagged * math.exp(last_week))
