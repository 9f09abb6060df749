"""The wide layout: a row for each contestant, and a column for each week and judge."""

import re

import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.io import limits
from crowdlens.core.io.tables import Table
from crowdlens.votes.constants import TERMINAL_OUTCOMES, Outcome
from crowdlens.votes.show import layout
from crowdlens.votes.show.layout import ABSENT, MAX_WEEKS, PLACED
from crowdlens.votes.show.log import ShowLog
from crowdlens.votes.show.outcomes import find_flag_columns, read_flags, read_outcome_column
from crowdlens.votes.show.scores.cells import is_mostly_numeric
from crowdlens.votes.show.scores.columns import classify_columns, get_header_words
from crowdlens.votes.show.scores.totals import ScoreSheet

_ROUND = re.compile(r"((quarter|semi|grand)_?)?finale?s?(_(scores?|total|judge_?\d+.*))?|semis?")
_WEEK = re.compile(r"(?:^|[_ ])(?:week|wk|w)[_ ]?(\d{1,9})")


def find_weekly_columns(table: Table) -> dict[str, int]:
    """Return the week of each column whose header names one."""
    return {column: int(match[1]) for column in table.extras if (match := _WEEK.search(column))}


def read_rows(table: Table, contestants: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Return a row for each week in which a contestant was scored."""
    contestants = contestants.join(_read_results(table, log))
    rows = _read_scores(table, contestants, log)
    contestants = contestants.assign(last_week=rows.groupby("row")["week"].max())
    unscored = contestants[contestants["last_week"].isna()]
    cause = "{contestant} has no score in any week. Enter them, or give the result Withdrew."
    log.raise_if_any(unscored[unscored["outcome"] != Outcome.WITHDREW], cause)
    log.warn(unscored, "judge_score", "Never scored, so left out.")
    contestants = contestants.dropna(subset="last_week")
    contestants = contestants.assign(outcome=_resolve_last_outcomes(contestants, log))

    rows = rows.join(contestants.drop(columns="row"), on="row")
    rows["outcome"] = rows["outcome"].where(rows["week"] == rows["last_week"], Outcome.SAFE)
    absence_count = contestants["last_week"] - rows.groupby("row")["week"].agg("min") + 1
    absence_count -= rows.groupby("row").size()
    reason = "Has no score in some weeks, so sat them out."
    log.add(contestants[absence_count > 0], "judge_score", reason)
    rows = _add_absences(rows, table, contestants)
    return rows[[c for c in ("row", *layout.COLUMNS, "maximum", "confirmed") if c in rows]]


def _group_columns(table: Table) -> dict[int, dict[str, str]]:
    """Return, for each week, its columns and their headers' words without the week."""
    for column in filter(_ROUND.fullmatch, table.extras):
        if is_mostly_numeric(table, column):
            raise InputError(
                f"{table.name}, column {table.headers[column]!r}: its week is unknown. "
                "Give it a header with the week's number, such as week11."
            )
    weeks: dict[int, dict[str, str]] = {}
    for column, week in find_weekly_columns(table).items():
        limits.check_limit(table.name, week, MAX_WEEKS, "weeks")
        if week == 0 or "__" in column:
            cause = "weeks are numbered from 1" if week == 0 else "it appears twice"
            raise InputError(f"{table.name}, column {table.headers[column]!r}: {cause}.")
        weeks.setdefault(week, {})[column] = _WEEK.sub(" ", get_header_words(table, column)).strip()
    return weeks


def _read_scores(table: Table, contestants: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Return ``row, week, judge_score, maximum, confirmed`` for each score in the table."""
    season = contestants["season"]
    has_exit = contestants["outcome"].isin([Outcome.ELIMINATED, Outcome.WITHDREW, Outcome.FINALIST])
    sheet_rows = pd.DataFrame(
        {"season": season, "group": season.factorize()[0], "has_exit": has_exit}
    )
    table = _clear_absences(table)
    weeks = {}
    for week, headers in sorted(_group_columns(table).items()):
        columns = classify_columns(table, headers)
        log.skipped_columns += [column for column in headers if column not in columns]
        if columns:
            sheet = ScoreSheet(table=table, columns=columns, rows=sheet_rows, zero_is_blank=True)
            weeks[week] = scores = sheet.compute_scores()
            log.record_score_columns(columns, sheet.unused_columns)
            exact, raw_score = scores["judge_score"], scores["raw_score"]
            reason = "The judges' scores are fractions cut short; their exact sum is used."
            is_truncated = (exact - raw_score).abs() > 1.5e-4
            log.add(contestants[is_truncated], f"week {week}", reason, raw_score, exact)
        elif numeric := [column for column in headers if is_mostly_numeric(table, column)]:
            raise InputError(
                f"{table.name} has no column of scores for week {week}, such as week{week}_judge1. "
                f'If {table.headers[numeric[0]]!r} is one, put "judge" before its name.'
            )
    rows = pd.concat(weeks, names=["week"]).dropna(subset="judge_score") if weeks else None
    if rows is None or rows.empty:
        raise InputError(f"{table.name} has no scores yet.")
    return rows.reset_index().sort_values(["row", "week"])


def _find_absences(table: Table) -> dict[str, pd.Series]:
    """Return a mask of the cells equal to ``ABSENT``, for each weekly column that has any."""
    return {
        column: table.get_text(column).str.casefold() == ABSENT
        for column in find_weekly_columns(table)
        if ABSENT in {str(cell).casefold() for cell in set(table.cells[column])}
    }


def _clear_absences(table: Table) -> Table:
    for column, is_absent in _find_absences(table).items():
        table = table.replace_cells(column, table.get_text(column).mask(is_absent, ""))
    return table


def _add_absences(rows: pd.DataFrame, table: Table, contestants: pd.DataFrame) -> pd.DataFrame:
    weeks = find_weekly_columns(table)
    absences = [
        contestants[is_absent[contestants.index]].assign(
            week=weeks[column], outcome=ABSENT, confirmed=False
        )
        for column, is_absent in _find_absences(table).items()
    ]
    return pd.concat([rows, *absences], ignore_index=True)


def _read_results(table: Table, log: ShowLog) -> pd.DataFrame:
    """Return each contestant's ``label``, ``outcome``, ``stated_week`` and any ``placement``."""
    results, label_column = read_outcome_column(table), "outcome"
    for column, flagged_outcome in find_flag_columns(table).items():
        if flagged_outcome in TERMINAL_OUTCOMES:
            flags = read_flags(table, column, flagged_outcome)
            results = results.mask(results["outcome"].isin(["", Outcome.SAFE]), flags, axis=0)
            log.used_columns.add(column)
            label_column = label_column if label_column in table else column
    if "placement" in table and not table.find_blanks("placement").all():
        placement = results["placement"] = layout.read_placements(table)
        is_implied = results["outcome"].isin(["", Outcome.SAFE]) & placement.notna()
        results.loc[is_implied, "outcome"] = PLACED
        results.loc[is_implied, "number"] = placement

    outcome, number = results["outcome"], results["number"]
    for row in outcome.index[outcome.isin([Outcome.BOTTOM, Outcome.IMMUNE, ABSENT])]:
        raise table.create_error(
            row,
            f"{outcome[row]} is the outcome of one week. Write a result like: Eliminated Week 3, "
            "Withdrew, 1st Place, 2nd Place. Leave it empty for someone who is still in.",
            label_column,
        )
    final_outcome = pd.Series(Outcome.FINALIST, table.index).mask(number == 1, Outcome.WINNER)
    return results.drop(columns="number").assign(
        label=table.get_text(label_column if label_column in table else "placement"),
        stated_week=number.where(outcome == Outcome.ELIMINATED),
        outcome=outcome.mask(outcome == PLACED, final_outcome).replace(Outcome.SAFE, ""),
    )


def _resolve_last_outcomes(contestants: pd.DataFrame, log: ShowLog) -> pd.Series:
    """Return each contestant's outcome in their last scored week. Scores override ``label``."""
    label, outcome = contestants["label"], contestants["outcome"]
    last_week = contestants["last_week"]
    final_week = last_week.groupby(contestants["season"]).transform("max")
    description = "eliminated in week " + last_week.astype(int).astype(str)
    for row in contestants[contestants["stated_week"] < last_week].itertuples():
        cause = f"{row.contestant} is {row.label!r}, but has scores in week {row.last_week:g}."
        raise log.table.create_error(row.row, cause)
    is_stated_later = contestants["stated_week"] > last_week
    log.add(contestants[is_stated_later], "outcome", "The scores end earlier.", label, description)

    is_early = (outcome == Outcome.FINALIST) & (last_week < final_week)
    log.add(
        contestants[is_early], "outcome", "Placed, but left before the final.", label, description
    )
    has_winner = (outcome == Outcome.WINNER).groupby(contestants["season"]).transform("any")
    is_unplaced = (outcome == Outcome.ELIMINATED) & (last_week == final_week) & has_winner
    reason = "Scored in the final week, but not placed."
    log.add(contestants[is_unplaced], "outcome", reason, label, description)

    is_latest_exit = (outcome == Outcome.ELIMINATED) & (last_week == final_week)
    is_week_decided = is_latest_exit.groupby(contestants["season"]).transform("any") & ~has_winner
    return outcome.mask(is_early, Outcome.ELIMINATED).mask(
        (outcome == "") & is_week_decided & (last_week == final_week), Outcome.SAFE
    )
