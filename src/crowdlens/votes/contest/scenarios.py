"""Contests to forecast: a week with hypothetical scores, or the week after the last."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError, get_choice
from crowdlens.votes.contest import Contest, Week
from crowdlens.votes.show.layout import sort_rows


def add_next_week(contest: Contest, season: str) -> Contest:
    """Return ``contest`` with an unscored next week, if ``season`` is between two weeks."""
    last_week = next(week for week in reversed(contest.weeks) if week.season == season)
    remaining = contest.get_remaining(season)
    if last_week.pending or last_week.final or last_week.rule.qualify or len(remaining) < 2:
        return contest
    empty_scores = {"judge_score": np.nan} if "judge_score" in remaining else {}
    rows = remaining.assign(week=last_week.number + 1, outcome="", **empty_scores)
    return replace(contest, table=sort_rows(pd.concat([contest.table, rows])))


def find_week(contest: Contest, season: str, number: int | None) -> Week:
    """Return week ``number`` of ``season``; if None, the last that is not a completed final."""
    weeks = {str(week.number): week for week in contest.weeks if week.season == season}
    latest = max(weeks.values(), key=lambda week: (week.pending or not week.final, week.number))
    return get_choice("week", str(latest.number if number is None else number), weeks)


def build_scenario(
    contest: Contest, season: str, week_number: int | None, scores: Mapping[str, float]
) -> Contest:
    """Return ``contest`` before a week's outcome, with ``scores`` overriding that week's."""
    contest = add_next_week(contest, season)
    week = find_week(contest, season, week_number)
    names = contest.frame["contestant"].iloc[week.rows]
    for name in scores:
        get_choice("contestant", name, dict.fromkeys(names))
    truncated = contest.truncate_before_outcome(week, keep_earlier_seasons=True)
    table = truncated.table
    if "judge_score" not in table:
        if scores:
            raise InputError(f"{contest.name} has no judges, so it takes no scores.")
        return truncated

    in_week = (table["season"] == season) & (table["week"] == week.number)
    in_week &= table["contestant"].isin(names)
    overrides = table["contestant"].map(dict(scores)).astype(float).where(in_week)
    table = table.assign(judge_score=overrides.fillna(table["judge_score"]))
    unscored = table["contestant"][in_week & table["judge_score"].isna()]
    if 0 < len(unscored) < len(names):
        raise InputError(f"scores must cover every contestant. Missing: {', '.join(unscored)}.")
    return replace(truncated, table=table)
