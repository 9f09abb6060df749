"""The rates of the design criteria over replayed seasons, with their uncertainty."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.parallel import parallel_map
from crowdlens.votes.alternatives.search.criteria import count_criteria
from crowdlens.votes.replay.methods import VoteMethod
from crowdlens.votes.replay.seasons import SeasonReplay
from crowdlens.votes.rules import Rules
from crowdlens.votes.seeds import create_season_rng

SEASON_BATCH_SIZE = 32
"""The number of seasons whose counts are held in memory before they are summed."""

_BOOTSTRAP_STREAM = 1

type _GridRecords = dict[tuple[int, bool, bool], np.ndarray]
"""The grid's ``RULE`` records for each ``(week.number, week.final, week.judged)``."""


def compute_rates(
    method: VoteMethod,
    seasons: Sequence[str],
    reference_rules: Sequence[Rules],
    grid: Sequence[Rules],
    *,
    seed: int,
    jobs: int | None,
) -> tuple[Floats, Floats]:
    """Score ``reference_rules``, then ``grid``, whose rules must vary only by week number.

    Return the rates, shaped (rules, criteria), and their draws, shaped (draws, rules, criteria). A
    draw is ``sum(weight * count) / sum(weight * denominator)`` over the seasons, with its own votes
    and its own Exponential(1) weights: the Bayesian bootstrap of Rubin (1981).
    """
    weeks_by_key = {
        (week.number, week.final, week.judged): week
        for week in method.contest.weeks
        if week.season in seasons
    }
    records = {
        key: np.array([method.get_rule(week, rules).record for rules in grid])
        for key, week in weeks_by_key.items()
    }
    task = partial(_count_season, method, reference_rules, records)
    totals: list[Floats] = [np.zeros(1)] * 4
    for start in range(0, len(seasons), SEASON_BATCH_SIZE):
        batch = seasons[start : start + SEASON_BATCH_SIZE]
        batch_counts = parallel_map(task, batch, label="Replaying seasons", jobs=jobs)
        for season, (counts, denominators) in zip(batch, batch_counts, strict=True):
            rng = create_season_rng(seed, season, 0, _BOOTSTRAP_STREAM)
            weight = rng.exponential(size=(len(counts), 1, 1))
            parts = (counts.mean(axis=0), denominators, weight * counts, weight * denominators)
            totals = [np.add(total, part) for total, part in zip(totals, parts, strict=True)]
    with np.errstate(invalid="ignore"):
        return totals[0] / totals[1], totals[2] / totals[3]


def _count_season(
    method: VoteMethod, reference_rules: Sequence[Rules], records: _GridRecords, season: str
) -> tuple[Ints, Ints]:
    """Return ``count_criteria`` for ``season``, and the number of eligible weeks per criterion."""
    replay = method.create_replay(season)
    plans = _build_plans(replay, reference_rules, records)
    if replay.inputs.independent_weeks:  # the paper has no estimate for an unexplained week
        week_indices = method.contest.week_indices[replay.panel.row.max(axis=1)]
        plans["elimination_count"] *= method.explained[week_indices]
    denominators = np.array(
        [*[(plans[0]["elimination_count"] > 0).sum()] * 3, plans[0]["is_final"].sum()]
    )
    return count_criteria(replay.inputs, plans), denominators


def _build_plans(
    replay: SeasonReplay, reference_rules: Sequence[Rules], records: _GridRecords
) -> np.ndarray:
    """Return the plans, shaped (rules, weeks). A pending week has no elimination and no final."""
    weeks = replay.panel.weeks
    plans = np.stack([replay.build_plan(rules)[: len(weeks)] for rules in reference_rules])
    rules = np.column_stack([records[week.number, week.final, week.judged] for week in weeks])
    grid = np.tile(plans[0], (len(rules), 1))
    is_free = ~replay.fixed_steps[: len(weeks)]
    grid["rule"][:, is_free] = rules[:, is_free]
    plans = np.concatenate([plans, grid])
    plans["elimination_count"] *= [week.elimination_count > 0 for week in weeks]
    plans["is_final"] &= [not week.pending for week in weeks]
    return plans
