"""The tables of one season replayed under each of several rules."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.stats.intervals import compute_interval
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import KEYS, Contest
from crowdlens.votes.replay.methods import VoteMethod
from crowdlens.votes.replay.panel import Panel
from crowdlens.votes.replay.seasons import SeasonOutcomes
from crowdlens.votes.replay.week_kernels import NOT_ELIMINATED
from crowdlens.votes.rules import Rules
from crowdlens.votes.tally import ELIMINATED, WINNER


def tabulate_weeks(
    method: VoteMethod, rules_by_name: dict[str, Rules], season: str
) -> pd.DataFrame:
    """Return each performance's ``p_eliminated`` and ``p_first``, tallying weeks independently."""
    contest, replay = method.contest, method.create_replay(season, independent_weeks=True)
    rows = slice(replay.panel.weeks[0].rows.start, replay.panel.weeks[-1].rows.stop)
    observed = (
        contest.frame[KEYS]
        .iloc[rows]
        .assign(
            judge_score=contest.get_column("judge_score")[rows],
            share=method.shares[:, rows].mean(axis=0),
            outcome=contest.outcomes[rows],
        )
    )
    tables = []
    for name, rules in rules_by_name.items():
        outcome_codes = replay.run_weeks(replay.build_plan(rules))
        p_eliminated, p_first = (
            (outcome_codes == code).mean(axis=0) for code in (ELIMINATED, WINNER)
        )
        tables.append(observed.assign(rule=name, p_eliminated=p_eliminated, p_first=p_first))
    return pd.concat(tables)


def tabulate_season(
    method: VoteMethod, rules_by_name: dict[str, Rules], level: float, season: str
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the ``chances``, ``exits`` and ``placements`` tables of ``WhatIf`` for ``season``."""
    contest, replay = method.contest, method.create_replay(season)
    panel, baseline = replay.panel, replay.run_season(replay.build_plan(contest.rules))
    observed_step = _get_observed_elimination_steps(panel)
    observed_placement = _infer_observed_placements(contest, panel, baseline)
    completed_count = sum(not week.pending for week in panel.weeks)
    week_numbers = [week.number for week in panel.weeks]
    future_week_count = len(panel.row) - len(panel.weeks)
    week_numbers += range(week_numbers[-1] + 1, week_numbers[-1] + 1 + future_week_count)
    clipped_step = observed_step.clip(max=completed_count)
    order = np.argsort(
        np.where(np.isnan(observed_placement), baseline.placement.mean(axis=0), observed_placement)
    )
    names = np.array(panel.names, dtype=object)

    summaries, eliminations, placements = [], [], []
    for name, rules in rules_by_name.items():
        plan = replay.build_plan(rules)
        replayed = replay.run_season(plan)
        labels = {"season": season, "contestant": names, "rule": name}
        placement = _restore_observed_placements(replayed, baseline, observed_placement)
        step = np.where(
            replayed.elimination_step == NOT_ELIMINATED, len(plan), replayed.elimination_step
        )
        in_final = panel.available[len(plan) - 1] & (step >= len(plan) - plan["is_final"][-1])
        low, high = compute_interval(placement, level)
        columns = {
            "real_placement": observed_placement,
            "placement": placement.mean(axis=0),
            "placement_low": np.floor(low),
            "placement_high": np.ceil(high),
            "p_win": (replayed.placement == 1).mean(axis=0),
            "p_final": in_final.mean(axis=0),
            "real_exit_week": np.r_[week_numbers[:completed_count], np.nan][clipped_step],
            "p_earlier": (step < clipped_step).mean(axis=0),
            "p_later": (step > observed_step).mean(axis=0),
        }
        summaries.append(pd.DataFrame(labels | columns).iloc[order])
        eliminations.append(
            _tabulate_distribution(labels, order, "week", week_numbers, replayed.elimination_step)
        )
        placement_values = list(range(1, placement.max() + 1))
        placements.append(
            _tabulate_distribution(labels, order, "placement", placement_values, placement - 1)
        )
    return pd.concat(summaries), pd.concat(eliminations), pd.concat(placements)


def _get_observed_elimination_steps(panel: Panel) -> Ints:
    """Return each contestant's observed elimination step, or the step count if there is none."""
    eliminated = panel.outcomes == Outcome.ELIMINATED
    return np.where(eliminated.any(axis=0), eliminated.argmax(axis=0), len(eliminated))


def _infer_observed_placements(contest: Contest, panel: Panel, baseline: SeasonOutcomes) -> Floats:
    """Return the recorded placements, imputing those that the elimination order determines."""
    last_rows, baseline_placement = panel.row.max(axis=0), baseline.placement
    is_decided = np.isin(contest.outcomes[last_rows], [Outcome.ELIMINATED, Outcome.WINNER])
    is_implied = is_decided & (baseline_placement == baseline_placement[0]).all(axis=0)
    recorded = contest.get_column("placement")[last_rows]
    return np.where(np.isnan(recorded) & is_implied, baseline_placement[0], recorded)


def _restore_observed_placements(
    replayed: SeasonOutcomes, baseline: SeasonOutcomes, observed: Floats
) -> Ints:
    """Return ``replayed.placement``, with ``observed`` restored where the rule changed nothing.

    ``baseline`` is the replay under the observed rules. A draw reproduces the eliminations and the
    winner, but not necessarily the order of the runners-up or of simultaneous eliminations.
    Contestants with overlapping placement ranges form a group, which keeps its observed order in
    each draw where no member differs from ``baseline``.
    """
    is_unchanged = (replayed.placement == baseline.placement) & (
        replayed.elimination_step == baseline.elimination_step
    )
    placement = replayed.placement.copy()
    low = np.fmin(baseline.placement.min(axis=0), observed)
    high = np.fmax(baseline.placement.max(axis=0), observed)
    order = low.argsort()
    breaks = np.flatnonzero(low[order][1:] > np.maximum.accumulate(high[order])[:-1]) + 1
    for group in np.split(order, breaks):
        if not np.isnan(observed[group]).any():
            placement[np.ix_(is_unchanged[:, group].all(axis=1), group)] = observed[group]
    return placement


def _tabulate_distribution(
    labels: Mapping[str, object], order: Ints, name: str, values: list[int], draws: Ints
) -> pd.DataFrame:
    """Return the nonzero probabilities of ``values`` for each contestant, in ``order``.

    ``draws`` is shaped (draws, contestants) and holds indices into ``values``, or -1 for no value.
    """
    counts = np.array(
        [np.bincount(column + 1, minlength=len(values) + 1)[1:] for column in draws.T]
    )
    contestant_index, value_index = np.nonzero(counts[order])
    table = pd.DataFrame(labels).iloc[order[contestant_index]]
    probability = counts[order[contestant_index], value_index] / len(draws)
    return table.assign(**{name: np.array(values)[value_index]}, probability=probability)
