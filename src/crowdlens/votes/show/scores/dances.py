"""Aggregation of one row per dance into one row per contestant and week."""

import re
from itertools import permutations

import pandas as pd

from crowdlens.core.io.tables import Table, normalize_text
from crowdlens.votes.constants import Outcome
from crowdlens.votes.show.log import ShowLog
from crowdlens.votes.show.scores.columns import BONUS

KEY = ["season", "week", "contestant"]

_TOTAL_LABEL = "total|combined|overall|sum"
_DANCE_COLUMN = re.compile(
    r"(dance|routine|performance|song|round|night)(_?(style|name|type|number|no|title))?|style|music"
)


def read_dance_labels(table: Table) -> pd.Series:
    """Return the label that distinguishes each row's dance from the contestant's others, or ""."""
    labels = pd.Series("", table.index, dtype="str")
    for column in filter(_DANCE_COLUMN.fullmatch, table.extras):
        labels += " " + table.get_text(column).map(normalize_text)
    return labels.str.strip()


def is_extra_row(labels: pd.Series) -> pd.Series:
    """Return whether each label names a bonus or a total, which is not on a dance's scale."""
    return labels.str.replace(" ", "").map(re.compile(f"{BONUS}|^({_TOTAL_LABEL})").search).notna()


def find_weekly_totals(rows: pd.DataFrame, columns: list[str], log: ShowLog) -> list[str]:
    """Return those of ``columns`` that hold, on a dance's row, the week's sum of another one."""
    is_repeated = rows.duplicated(KEY, keep=False) & ~rows.duplicated(
        [*KEY, "dance_label"], keep=False
    )
    if len(columns) < 2 or not is_repeated.any():
        return []
    values = {column: log.table.parse_numbers(column, strict=False) for column in columns}
    weekly = []
    for column, other in permutations(columns, 2):
        dances = values[other].groupby([rows[key] for key in KEY]).transform("sum")
        differs = (values[column] - dances).abs().dropna() > 1e-6
        if differs[is_repeated[differs.index]].mean() < 0.5:
            cause = "the week's total is {total:g}, but the dances add up to {dances:g}."
            mismatched = rows.assign(total=values[column], dances=dances).loc[
                differs.index[differs]
            ]
            log.raise_if_any(mismatched, f"{cause} Correct one of them.")
            weekly.append(column)
    return weekly[:1]


def merge_dances(rows: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Return one row for each ``KEY``, with the sum of its dances' scores.

    Rows of one ``KEY`` must differ in ``dance_label``. The merged row keeps the first ``row``.
    """
    if not rows.duplicated(KEY).any():
        return rows
    _validate_distinct(rows, log)
    rows = _drop_total_rows(rows, log)
    grouped = rows.assign(outcome=rows["outcome"].replace("", None)).groupby(KEY, sort=False)
    for column in grouped.obj.columns.intersection(["outcome", "placement", "true_vote"]):
        cause = f"the dances of {{contestant}} in week {{week}} have different values for {column}."
        log.raise_if_any(rows[grouped[column].transform("nunique") > 1], cause, KEY)
    merged = grouped.first()
    merged["outcome"] = merged["outcome"].fillna("")
    if "judge_score" in rows:
        merged["judge_score"] = grouped["judge_score"].sum(min_count=1).round(6)
        merged["maximum"] = grouped["maximum"].sum(skipna=False)
        merged["confirmed"] = grouped["confirmed"].any()
        _validate_dance_counts(rows, merged["outcome"], log)
    log.add(rows[rows.duplicated(KEY)], "judge_score", "Added to the week's first dance.")
    return merged.reset_index()


def _validate_distinct(rows: pd.DataFrame, log: ShowLog) -> None:
    key = [*KEY, "dance_label"]
    cause = (
        "{contestant} is in week {week} of season {season} twice, with different values. "
        "Delete one row or, if they are two dances, name each in a dance column."
    )
    log.raise_if_any(rows[rows.duplicated(key, keep=False)], cause, key)


def _drop_total_rows(rows: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    is_total = rows["dance_label"].str.match(rf"({_TOTAL_LABEL})\b") & rows.duplicated(
        KEY, keep=False
    )
    if "judge_score" not in rows or not is_total.any():
        return rows
    keys = [rows[column] for column in KEY]
    dances = rows["judge_score"].mask(is_total).groupby(keys).transform("sum")
    cause = "the total of {contestant} is {judge_score:g}, but the dances add up to {dances:g}."
    mismatched = is_total & ((rows["judge_score"] - dances).abs() > 1e-6)
    log.raise_if_any(rows.assign(dances=dances)[mismatched], f"{cause} Correct one of them.")
    # Keep the total row for its outcome, with a score of 0.
    return rows.assign(judge_score=rows["judge_score"].mask(is_total, 0.0))


def _validate_dance_counts(rows: pd.DataFrame, outcomes: pd.Series, log: ShowLog) -> None:
    """Reject a remaining contestant with too few dances, and a total repeated on every dance."""
    dances = rows[rows["judge_score"].notna() & ~is_extra_row(rows["dance_label"])]
    counts = dances.groupby(KEY, sort=False).agg(
        row=("row", "first"), count=("row", "size"), distinct=("judge_score", "nunique")
    )
    counts = counts.join(outcomes).reset_index()
    counts["median"] = counts.groupby(KEY[:2])["count"].transform("median")
    is_remaining = counts["outcome"].isin(["", Outcome.SAFE, Outcome.BOTTOM, Outcome.IMMUNE])
    cause = (
        "{contestant} has fewer scored dances than most in week {week}. "
        "Add the missing row, with a score of 0 if they did not dance it."
    )
    log.raise_if_any(counts[is_remaining & (counts["count"] < counts["median"])], cause)

    repeated = counts[counts["count"] > 1]
    if len(repeated) > 3 and (repeated["distinct"] == 1).all():
        cause = (
            "every contestant has the same score on each dance of a week, which may be the week's "
            "total. Give each dance its own score, or keep one row with the total."
        )
        log.raise_if_any(repeated, cause)
