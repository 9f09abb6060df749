"""The long layout: a row for each contestant in each week, or for each of their dances."""

import re

import pandas as pd

from crowdlens.core.io.tables import Table
from crowdlens.votes.constants import Outcome
from crowdlens.votes.show import layout
from crowdlens.votes.show.log import ShowLog
from crowdlens.votes.show.outcomes import find_flag_columns, read_weekly_outcomes
from crowdlens.votes.show.scores import dances
from crowdlens.votes.show.scores.columns import TOTAL_ROLES, classify_columns, get_header_words
from crowdlens.votes.show.scores.totals import ScoreSheet

_ROW_NUMBER_COLUMN = re.compile(r"unnamed_\d+|index|level_0|row|id")


def read_rows(table: Table, contestants: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Return one row for each contestant and week, with the standard column names."""
    table.require_columns("week")
    rows = contestants.assign(
        week=layout.read_weeks(table), dance_label=dances.read_dance_labels(table)
    )
    if "true_vote" in table:
        rows["true_vote"] = layout.read_votes(table, "true_vote")
    if "placement" in table:
        rows["placement"] = layout.read_placements(table)
    rows = read_weekly_outcomes(table, rows, log)
    flag_columns = find_flag_columns(table)
    log.used_columns.update(flag_columns)

    candidates = [c for c in ("judge_score", *table.extras) if c in table and c not in flag_columns]
    if columns := classify_columns(table, {c: get_header_words(table, c) for c in candidates}):
        totals = [column for column, (role, _) in columns.items() if role in TOTAL_ROLES]
        for column in dances.find_weekly_totals(rows, totals, log):
            log.used_columns.add(column)
            del columns[column]
        sheet = ScoreSheet(table=table, columns=columns, rows=_group_rows(rows))
        rows = rows.join(sheet.compute_scores().drop(columns="raw_score"))
        log.record_score_columns(sheet.columns, sheet.unused_columns)
    empty_columns = [
        c for c in ("judge_score", "true_vote", "placement") if c in rows and rows[c].isna().all()
    ]
    rows = _drop_duplicates(rows.drop(columns=empty_columns), table, log)
    return dances.merge_dances(rows, log).drop(columns="dance_label").reset_index(drop=True)


def _group_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Return ``ScoreSheet.rows``, with one ``group`` for each season, week and dance number."""
    is_extra = dances.is_extra_row(rows["dance_label"])
    keys = [*(rows[column] for column in dances.KEY), is_extra]
    is_new = ~rows.duplicated([*dances.KEY, "dance_label"])
    dance = is_new.groupby(keys).cumsum().astype(str).mask(is_extra, rows["dance_label"])
    return pd.DataFrame(
        {
            "season": rows["season"].mask(is_extra, rows["season"] + "\n" + dance),
            "group": rows.groupby(["season", "week", dance]).ngroup(),
            "has_exit": rows["outcome"].isin(
                [Outcome.ELIMINATED, Outcome.WITHDREW, Outcome.FINALIST]
            ),
        }
    )


def _drop_duplicates(rows: pd.DataFrame, table: Table, log: ShowLog) -> pd.DataFrame:
    """Drop rows that equal an earlier row in every column except a row number."""
    others = [column for column in table.extras if not _ROW_NUMBER_COLUMN.fullmatch(column)]
    texts = {f" {c}": table.get_text(c).str.casefold() for c in others if c not in log.used_columns}
    is_duplicate = rows.drop(columns="row").assign(**texts).duplicated()
    log.add(rows[is_duplicate], "row", "Repeats an earlier row.")
    return rows[~is_duplicate]
