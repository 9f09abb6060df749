"""Reconciliation of a show's rows, with errors that name the conflicting file rows."""

import numpy as np
import pandas as pd

from crowdlens.votes.constants import FINAL_OUTCOMES, TERMINAL_OUTCOMES, Outcome
from crowdlens.votes.show.continuity import validate_continuity
from crowdlens.votes.show.layout import (
    ABSENT,
    CONTESTANT_KEY,
    WEEK_KEY,
    any_in_group,
    get_last_week,
)
from crowdlens.votes.show.log import ShowLog
from crowdlens.votes.show.scores.cells import CONFIRMATION
from crowdlens.votes.show.scores.outliers import validate_scale


def reconcile_rows(rows: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Return consistent ``rows``, including those with the outcome ``ABSENT``.

    The column ``row`` holds each row's number in the file. Corrections are recorded in ``log``;
    a conflict that cannot be corrected raises ``InputError``.
    """
    rows = _drop_duplicates(rows, log)
    rows = _drop_unused_rows(rows, log)
    _validate_exits(rows, log)
    rows = _fill_outcomes(rows, log)
    if "judge_score" in rows:
        rows = _move_withdrawals(rows, log)
        rows = _mark_absences(rows, log)
        _validate_scores(rows, log)
    if "placement" in rows:
        rows = _broadcast_placements(rows, log)
    if not is_evidence(rows):
        validate_continuity(rows, log)
    return rows


def is_evidence(rows: pd.DataFrame) -> bool:
    """Return whether ``rows`` contain only announcements for ``--evidence``."""
    return "judge_score" not in rows and bool(
        rows["outcome"].isin([Outcome.BOTTOM, Outcome.IMMUNE]).all()
    )


def _drop_duplicates(rows: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    is_duplicate = rows.drop(columns="row").duplicated()
    log.add(rows[is_duplicate].drop_duplicates("row"), "row", "Repeats an earlier row.")
    rows = rows[~is_duplicate]
    key = [*CONTESTANT_KEY, "week"]
    cause = "{contestant} is in week {week} of season {season} twice, with different values."
    log.raise_if_any(rows[rows.duplicated(key, keep=False)], cause, key)
    return rows


def _drop_unused_rows(rows: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Drop empty rows after a contestant's exit, and after the first week with no result."""
    is_empty = rows["outcome"] == ""
    if "judge_score" in rows:
        is_empty &= rows["judge_score"].isna()
    week, season = rows["week"], rows["season"]
    exit_weeks = week.where(rows["outcome"].isin(TERMINAL_OUTCOMES)).groupby(
        [season, rows["contestant"]]
    )
    last_filled_week = (
        week.where(~is_empty & (rows["outcome"] != ABSENT)).groupby(season).transform("max")
    )
    is_pending = any_in_group(
        (rows["outcome"] == "") & ~is_empty & (week == last_filled_week), rows, ["season"]
    )
    is_pending &= ~any_in_group(
        rows["outcome"].isin([Outcome.ELIMINATED]) & (week == last_filled_week), rows, ["season"]
    )
    horizon = (last_filled_week + ~is_pending).fillna(week.groupby(season).transform("min"))
    is_unused = (is_empty | (rows["outcome"] == ABSENT)) & (
        (week > exit_weeks.transform("min")) | (week > horizon)
    )
    log.add(rows[is_unused], "row", "An empty row for a week that they have not reached.")
    return rows[~is_unused]


def _validate_exits(rows: pd.DataFrame, log: ShowLog) -> None:
    winners = rows[rows["outcome"] == Outcome.WINNER]
    duplicate_winners = winners[winners.duplicated("season", keep=False)]
    log.raise_if_any(duplicate_winners, "season {season} has more than one winner.", ["season"])

    exits = rows[rows["outcome"].isin(TERMINAL_OUTCOMES)]
    pairs = exits.merge(
        rows[[*CONTESTANT_KEY, "week", "row"]], on=CONTESTANT_KEY, suffixes=("", "_later")
    )
    for pair in pairs[pairs["week_later"] > pairs["week"]].itertuples():
        raise log.table.create_error(
            [pair.row, pair.row_later],
            f"{pair.contestant} is marked {pair.outcome!r} in week {pair.week} of season "
            f"{pair.season}, but appears again in week {pair.week_later}.",
        )
    is_premature = rows["outcome"].isin(FINAL_OUTCOMES)
    is_premature &= rows["week"] < get_last_week(rows, ["season"])
    cause = "{contestant} is a {outcome} in week {week}, but season {season} goes on after that."
    log.raise_if_any(rows[is_premature], cause)


def _fill_outcomes(rows: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Fill in implied outcomes. Only an undecided last week of a season keeps empty ones."""
    outcome = rows["outcome"]
    is_empty, is_last_week = outcome == "", rows["week"] == get_last_week(rows, ["season"])
    has_later_row = rows["week"] < get_last_week(rows, CONTESTANT_KEY)
    lacks_exit = is_empty & ~is_last_week & ~has_later_row  # Reported by validate_continuity.

    is_final = any_in_group(outcome.isin(FINAL_OUTCOMES), rows, WEEK_KEY)
    is_decided = is_final | any_in_group(outcome == Outcome.ELIMINATED, rows, WEEK_KEY)
    has_outcomes = any_in_group(outcome.isin([Outcome.SAFE, Outcome.BOTTOM]), rows, WEEK_KEY)
    cause = (
        "{contestant} has no outcome in week {week} of season {season}, although others have. "
        "Fill in all of that week's outcomes, or none to forecast it."
    )
    lacks_winner = is_final & ~any_in_group(outcome == Outcome.WINNER, rows, WEEK_KEY)
    log.raise_if_any(
        rows[is_empty & is_last_week & ((has_outcomes & ~is_decided) | lacks_winner)], cause
    )

    is_implied = is_empty & ~lacks_exit & (has_later_row | is_decided)
    implied_outcome = pd.Series(np.where(is_final, Outcome.FINALIST, Outcome.SAFE), rows.index)
    log.add(
        rows[is_implied], "outcome", "Empty, in a week whose result is known.", used=implied_outcome
    )
    return rows.assign(outcome=outcome.mask(is_implied, implied_outcome))


def _move_withdrawals(rows: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Move each withdrawal to an unscored row in the week after the last performance."""
    is_withdrawal = rows["outcome"] == Outcome.WITHDREW
    is_scored = is_withdrawal & (rows["judge_score"] > 0)
    is_last_week = any_in_group(
        rows["outcome"].isin(["", Outcome.WINNER, Outcome.FINALIST]), rows, WEEK_KEY
    )
    reason = "Withdrew before the week's result, so the score takes no part in it."
    log.add(rows[is_scored & is_last_week], "judge_score", reason, rows["judge_score"])

    is_moved = is_scored & ~is_last_week
    moved_rows = rows[is_moved].assign(week=rows["week"][is_moved] + 1, judge_score=np.nan)
    description = "withdrew in week " + moved_rows["week"].astype(str)
    reason = "Placed in the week after their last score."
    log.add(moved_rows, "outcome", reason, Outcome.WITHDREW, description)
    rows = rows.assign(
        outcome=rows["outcome"].mask(is_moved, Outcome.SAFE),
        judge_score=rows["judge_score"].mask(is_withdrawal & ~is_moved),
    )
    return pd.concat(
        [rows, moved_rows.drop(columns="true_vote", errors="ignore")], ignore_index=True
    )


def _mark_absences(rows: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Mark a safe or immune contestant ``ABSENT`` if they have no score while others have one."""
    is_scored, is_absent = rows["judge_score"].notna(), rows["outcome"] == ABSENT
    cause = f"{{contestant}} is {ABSENT} in week {{week}}, but has a score. Delete one of them."
    log.raise_if_any(rows[is_absent & (rows["judge_score"] > 0)], cause)
    is_unscored = (
        ~is_scored
        & any_in_group(is_scored, rows, WEEK_KEY)
        & ~is_absent
        & (rows["outcome"] != Outcome.WITHDREW)
    )
    is_implied_absence = is_unscored & rows["outcome"].isin([Outcome.SAFE, Outcome.IMMUNE])
    cause = (
        "{contestant} has no score in week {week} of season {season}, although others have. "
        f"Enter it, or give the outcome withdrew, or {ABSENT} if they sit the week out."
    )
    log.raise_if_any(rows[is_unscored & ~is_implied_absence], cause)
    log.warn(
        rows[is_implied_absence], "judge_score", "No score, so taken to have sat the week out."
    )
    return rows.assign(
        outcome=rows["outcome"].mask(is_implied_absence, ABSENT),
        judge_score=rows["judge_score"].mask(is_absent),
    )


def _validate_scores(rows: pd.DataFrame, log: ShowLog) -> None:
    """Reject a score that is an outlier in its week, or whose ``maximum`` is not the median."""
    week_index = rows.groupby(WEEK_KEY).ngroup()
    validate_scale(log.table, rows.assign(group=week_index, points=rows["judge_score"], column=""))
    with_maximum = rows[
        rows["maximum"].notna() & ~rows["confirmed"] & ~rows["outcome"].isin(TERMINAL_OUTCOMES)
    ]
    with_maximum = with_maximum.assign(
        median=with_maximum.groupby(WEEK_KEY)["maximum"].transform("median")
    )
    cause = (
        "{contestant} is scored out of {maximum:g} in week {week}, unlike the others. Correct "
        f"it, write two dances as 21+24, or end the score with {CONFIRMATION} to confirm it."
    )
    log.raise_if_any(with_maximum[with_maximum["maximum"] != with_maximum["median"]], cause)


def _broadcast_placements(rows: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Copy each contestant's ``placement`` to all their rows. Validate it against the winner."""
    placed = rows.dropna(subset="placement").drop_duplicates([*CONTESTANT_KEY, "placement"])
    cause = "{contestant} has more than one final placement in season {season}."
    log.raise_if_any(placed[placed.duplicated(CONTESTANT_KEY, keep=False)], cause, CONTESTANT_KEY)
    rows = rows.assign(placement=rows.groupby(CONTESTANT_KEY)["placement"].transform("first"))
    is_winner, is_first = rows["outcome"] == Outcome.WINNER, rows["placement"] == 1
    contradicts_winner = (
        is_first
        & rows["outcome"].isin(TERMINAL_OUTCOMES)
        & ~is_winner
        & any_in_group(is_winner, rows, ["season"])
    )
    cause = "{contestant} is marked {outcome!r} in season {season}, but placed {placement:g}."
    log.raise_if_any(rows[contradicts_winner | (is_winner & (rows["placement"] > 1))], cause)
    return rows
