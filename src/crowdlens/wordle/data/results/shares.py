"""Conversion of the seven shares from percentages, fractions or counts to percentages."""

import re

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.io.tables import Table, normalize_text
from crowdlens.wordle.data.results.layout import COUNTS, SHARES, ResultsLog, get_player_counts

_MODE_ALIASES = {"": "all", "all": "all", "total": "all", "both": "all", "hard": "hard"}
_MODE_ALIASES |= dict.fromkeys(["normal", "regular", "standard", "easy"], "normal")
_ROUNDING_UNITS = (1.0, 0.1, 0.01, 0.001, 0.0001)


def convert_to_percentages(
    days: pd.DataFrame, table: Table, log: ResultsLog
) -> tuple[pd.DataFrame, bool]:
    """Return ``days`` with validated percentages, and whether they were computed from counts."""
    days = days.copy()
    for column in COUNTS:
        log.exclude_values(days, days[column] < 0, column, "A count cannot be negative.")
    log.exclude_values(
        days, (days[SHARES] < 0).any(axis=1), "shares", "A share cannot be negative."
    )
    _fill_zeros(days, log)
    log.exclude_values(
        days, days[SHARES].isna().any(axis=1), "shares", "Some of the seven are missing."
    )
    total = days[SHARES].sum(axis=1, skipna=False)
    _check_not_cumulative(days, table)
    if is_exact := _are_counts(days, total, table):
        log.notes.append(f"{table.name}: the seven shares are read as counts of players.")
        is_mismatch = total.notna() & days["sample"].notna() & (total != days["sample"])
        log.exclude_values(days, is_mismatch, "shares", "The counts do not sum to the sample.")
        # Counts rebuilt from whole percentages carry those percentages' rounding.
        max_total = days["reported"] * (1 + len(SHARES) / 200)
        log.exclude_values(days, total > max_total, "shares", "More players than reported.")
        log.exclude_values(days, total == 0, "shares", "Nobody played.")
        days[SHARES] = days[SHARES].div(total, axis=0) * 100
        days["sample"] = total.clip(upper=days["reported"]).where(days["fail"].notna())
        return days, is_exact

    days[SHARES] = days[SHARES].mul(np.where(total < 2, 100, 1), axis=0).round(10)
    total = days[SHARES].sum(axis=1, skipna=False)
    tolerance = np.where(_are_multiples(days, 1.0), len(SHARES) / 2, 0.5)
    is_invalid = (total - 100).abs() > tolerance
    if is_invalid.sum() > max(2, total.count() / 2):
        row = is_invalid.idxmax()
        cause = f"the seven shares sum to {total[row]:g}, and few rows sum to 100 or to 1."
        raise table.create_error(row, f"{cause} Are the columns right?")
    reasons = total[is_invalid].map("They sum to {:g}, which rounding cannot explain.".format)
    log.exclude_values(days, is_invalid, "shares", reasons)
    return days, is_exact


def infer_rounding_unit(days: pd.DataFrame) -> float:
    """Return the unit that most days' shares were rounded to, or 0 if they were not."""
    complete = days.dropna(subset=SHARES)
    return next(
        (unit for unit in _ROUNDING_UNITS if _are_multiples(complete, unit).mean() > 0.5), 0.0
    )


def select_mode(days: pd.DataFrame, mode: str, table: Table, log: ResultsLog) -> pd.DataFrame:
    """Return one row a day for ``mode``. For ``all``, pool normal and hard mode if necessary."""
    modes = days["mode"].str.removesuffix("mode").str.strip(" _-").map(_MODE_ALIASES)
    for row in days.index[modes.isna()]:
        cause = f"unknown mode {days['mode'][row]!r}. Choose from: normal, hard, all."
        raise table.create_error(row, cause, "mode")
    for row in days.index[days.assign(mode=modes).duplicated(["date", "mode"])]:
        raise table.create_error(row, "this day and mode are listed twice.")
    if (modes == mode).any():
        return days[modes == mode]
    if mode != "all":
        raise InputError(f"{table.name} has no rows for {mode} mode alone. Leave out --mode.")
    if modes.nunique() == 1:
        log.notes.append(f"{table.name} holds only the players of {modes.iloc[0]} mode.")
        return days
    return _pool_modes(days.assign(mode=modes), table, log)


def _pool_modes(days: pd.DataFrame, table: Table, log: ResultsLog) -> pd.DataFrame:
    """Merge each day's two modes, weighting the shares by player count."""
    player_counts = get_player_counts(days)
    if player_counts.isna().all():
        raise InputError(
            f"{table.name} does not say how many played in each mode, so the modes cannot be "
            "pooled. Pass --mode normal or --mode hard."
        )
    by_day = days.groupby("date")
    for column in ("puzzle", "word"):
        for row in days.index[by_day[column].transform("nunique") > 1]:
            rows = days["row"][days["date"] == days["date"][row]]
            raise table.create_error(
                list(rows), f"the two modes of one day have a different {column}."
            )
    is_unpaired = by_day["row"].transform("size") == 1
    log.add(
        days[is_unpaired],
        "mode",
        "The other mode is missing, so the day is left out.",
        days["mode"],
    )

    def sum_modes(values: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
        return values.groupby(days["date"]).sum(min_count=2)

    pooled = by_day.first()
    pooled[SHARES] = (
        sum_modes(days[SHARES].mul(player_counts, axis=0))
        .div(sum_modes(player_counts), axis=0)
        .round(10)
    )
    pooled[["reported", "sample"]] = sum_modes(days[["reported", "sample"]])
    pooled["hard_mode"] = days[days["mode"] == "hard"].set_index("date")["reported"]
    return pooled.reset_index()


def _check_not_cumulative(days: pd.DataFrame, table: Table) -> None:
    """Raise ``InputError`` if most rows are non-decreasing up to a ``try6`` near the total."""
    complete = days[SHARES].dropna()
    solved = complete[SHARES[:-1]]
    is_monotone = (solved.diff(axis=1).iloc[:, 1:] >= 0).all(axis=1) & (
        complete["try5"] > complete["try6"] / 2
    )
    is_near_total = complete["try6"].between(70, 104) | complete["try6"].between(
        0.7, 1.04, inclusive="neither"
    )
    is_near_total &= complete["try6"] != 1
    is_cumulative = is_monotone & (is_near_total | (complete["try6"] > 104))
    if is_cumulative.mean() > 0.75 and (solved.sum(axis=1) > 2 * complete["try6"]).mean() > 0.5:
        cause = "the shares look cumulative. Give each number of tries its own share."
        raise table.create_error(is_cumulative.idxmax(), cause)


def _fill_zeros(days: pd.DataFrame, log: ResultsLog) -> None:
    """Set missing shares to 0, in place, where the others already sum to the total."""
    total = days[SHARES].sum(axis=1, min_count=1).round(10)
    player_counts = get_player_counts(days)
    are_counts = (total == player_counts).mean() > 0.5
    is_complete = total == player_counts if are_counts else total.isin([1, 100])
    for share in SHARES:
        log.add(
            days[is_complete & days[share].isna()], share, "The others make up the whole.", used=0
        )
    days.loc[is_complete, SHARES] = days.loc[is_complete, SHARES].fillna(0)


def _are_counts(days: pd.DataFrame, total: pd.Series, table: Table) -> bool:
    """Whether the shares are numbers of players: by their sums, or else by their headers."""
    complete = days.dropna(subset=SHARES)
    if complete.empty or _are_multiples(complete, 1.0).mean() < 0.9:
        return False
    total, player_counts = total[complete.index], get_player_counts(complete)
    if (total == player_counts).mean() > 0.5:
        return True
    if re.search("%|percent|pct", f"{table.headers['try1']} {table.cells['try4'][0]}".lower()):
        return False
    if re.match(r"(n|count)\b", normalize_text(table.headers["try1"])):
        return True
    # A typo in a percentage leaves the sum near 100, and far below the number of players.
    tolerance = np.where(player_counts > 2 * total, 40, len(SHARES) / 2)
    return bool(((total - 100).abs() <= tolerance).mean() < 0.5)


def _are_multiples(days: pd.DataFrame, unit: float) -> pd.Series:
    """Whether all of each day's shares are whole multiples of ``unit``."""
    steps = days[SHARES] / unit
    return ((steps - steps.round()).abs() < 1e-4).all(axis=1)
