"""Reconciliation of dates with puzzle numbers, and removal of duplicate days."""

import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.io.findings import format_value
from crowdlens.core.io.tables import Table
from crowdlens.wordle.data.results.layout import ResultsLog

DAY = pd.Timedelta(days=1)
_EPOCH = pd.Timestamp(0)
_MIN_RENUMBERED_DAYS = 3
"""This many days with the same offset between date and puzzle number are a renumbering."""


def reconcile_dates(days: pd.DataFrame, table: Table, log: ResultsLog) -> pd.DataFrame:
    """Return ``days`` sorted by date, with one row for each date and mode."""
    days = _reconcile_puzzles(days.copy(), table, log)
    log.add(days[days["date"].isna()], "date", "No date, so the row is left out.")
    days = days.dropna(subset="date").sort_values(["date", "row"])
    if days.empty:
        raise InputError(f"{table.name} has no row with both a date and a result.")

    is_isolated = _is_isolated(days["date"]) & days["puzzle"].isna()
    log.add(days[is_isolated], "date", "Far from every other day, so left out.", days["date"])
    days = days[~is_isolated]

    is_duplicate = days.drop(columns="row").duplicated()
    log.add(days[is_duplicate], "date", "Repeats an earlier row.", days["date"])
    days = days[~is_duplicate]
    conflicts = days[days.duplicated(["date", "mode"], keep=False)]
    for (date, _), rows in conflicts.groupby(["date", "mode"]):
        raise table.create_error(
            list(rows["row"]), f"{format_value(date)} is listed with different values."
        )
    return days


def _is_isolated(dates: pd.Series) -> pd.Series:
    """Whether each sorted date is over 180 days from any other, if the median gap is <= 7."""
    nearest = pd.concat([dates.diff(), -dates.diff(-1)], axis=1).min(axis=1)
    return (nearest > 180 * DAY) & (nearest.median() <= 7 * DAY)


def _reconcile_puzzles(days: pd.DataFrame, table: Table, log: ResultsLog) -> pd.DataFrame:
    """Where a date and a puzzle number disagree, keep the one that implies an unused day."""
    date, puzzle = days["date"].copy(), days["puzzle"].copy()
    offsets = (date - _EPOCH) / DAY - puzzle
    offset_counts = date.groupby(offsets).nunique()
    if "date" not in table or offset_counts.empty:
        return days
    modal_offset = offset_counts.idxmax()
    if offset_counts[modal_offset] <= date[offsets.notna()].nunique() / 2:
        log.notes.append(f"{table.name}: puzzle numbers do not count days, so only dates are used.")
        return days

    implied = _EPOCH + pd.to_timedelta(
        (puzzle + modal_offset).where(lambda n: n.between(0, 47_000)), "D"
    )
    is_typo = _is_date_typo(date, implied) & ~implied.isin(date[offsets == modal_offset])
    is_inconsistent = (
        puzzle.notna()
        & (offsets != modal_offset)
        & ~(offsets.map(offset_counts) >= _MIN_RENUMBERED_DAYS)
    )
    valid_dates = date[~is_inconsistent & ~is_typo].dropna()

    def is_unused(dates: pd.Series) -> pd.Series:
        return dates.between(valid_dates.min() - DAY, valid_dates.max() + DAY) & ~dates.isin(
            valid_dates
        )

    expected = offsets + puzzle - modal_offset
    is_off_by_one = (
        is_inconsistent & ~is_typo & (offsets - modal_offset).abs().eq(1) & ~date.isin(valid_dates)
    )
    log.add(days[is_off_by_one], "puzzle", "Off by one from its date's number.", puzzle, expected)
    is_inconsistent &= ~is_off_by_one
    days["puzzle"] = puzzle.mask(is_off_by_one, expected)

    is_redated = (
        is_typo
        | (is_inconsistent & (date.isna() | (is_unused(implied) & ~is_unused(date))))
        & implied.notna()
    )
    reason = "The date does not fit the puzzle number, whose own day is free."
    log.add(days[is_redated], "date", reason, table.get_text("date"), implied)
    days["date"] = date.mask(is_redated, implied).astype(date.dtype)
    log.exclude_values(
        days, is_inconsistent & ~is_redated, "puzzle", "The puzzle number does not fit the date."
    )
    return days


def _is_date_typo(date: pd.Series, expected: pd.Series) -> pd.Series:
    """Whether ``date`` is ``expected`` with another year, or with day and month swapped."""
    actual_fields, expected_fields = date.dt, expected.dt
    is_wrong_year = (actual_fields.day == expected_fields.day) & (
        actual_fields.month == expected_fields.month
    )
    is_swapped = (
        (actual_fields.day == expected_fields.month)
        & (actual_fields.month == expected_fields.day)
        & (actual_fields.year == expected_fields.year)
    )
    return (is_wrong_year | is_swapped) & (date != expected)
