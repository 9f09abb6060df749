"""Validation that each season's weeks are consecutive and that each contestant has an exit."""

import re
from difflib import SequenceMatcher

import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.io.tables import normalize_text
from crowdlens.votes.constants import TERMINAL_OUTCOMES, Outcome
from crowdlens.votes.show.layout import ABSENT
from crowdlens.votes.show.log import ShowLog

_NUMBERED_NAME = re.compile(r"(\d|(?<![A-Za-z])[A-Z]{1,2})$")
"""Matches names such as "Couple 7", which must not be taken for a misspelling of "Couple 8"."""
_MIN_SIMILARITY = 0.85


def validate_continuity(rows: pd.DataFrame, log: ShowLog) -> None:
    """Reject a season or contestant with two labels, a skipped week, and a missing exit.

    ``rows`` includes those with the outcome ``ABSENT``.
    """
    performed = rows[rows["outcome"] != Outcome.WITHDREW]
    if performed["outcome"].eq(ABSENT).all():
        raise InputError(f"{log.table.name}: nobody performs in any week.")
    histories = (
        rows.sort_values("week", kind="stable")
        .groupby(["season", "contestant"], as_index=False)
        .agg(
            first_week=("week", "first"),
            first_row=("row", "first"),
            week=("week", "last"),
            row=("row", "last"),
            outcome=("outcome", "last"),
            weeks=("week", frozenset),
        )
    )
    _validate_season_labels(histories, log)
    _validate_weeks(rows, log)
    last_week = histories["season"].map(performed.groupby("season")["week"].max())
    histories["lacks_exit"] = (histories["week"] < last_week) & ~histories["outcome"].isin(
        TERMINAL_OUTCOMES
    )
    histories["lacks_exit"] &= ~(
        _is_split_premiere(histories) & (histories["week"] == last_week - 1)
    )
    season_start = histories.groupby("season")["first_week"].transform("min")
    histories["joins_late"] = histories["first_week"] > season_start
    has_late_joiner = histories.groupby("season")["joins_late"].transform("any")
    for _, season in histories[has_late_joiner].groupby("season"):
        _validate_names(season, log)
    cause = (
        "{contestant} has no row after week {week} of season {season}, and no exit. Did they "
        "leave? Mark this row eliminated or withdrew, or add their later rows, with the outcome "
        f"{ABSENT} for a week that they sit out."
    )
    log.raise_if_any(histories[histories["lacks_exit"]].sort_values("row"), cause)


def _is_split_premiere(histories: pd.DataFrame) -> pd.Series:
    """Return whether each row's season is two weeks with disjoint groups of over 2 contestants."""
    season = histories["season"]
    is_single_week = (histories["week"] == histories["first_week"]).groupby(season).transform("all")
    group_size = histories.groupby(["season", "week"])["week"].transform("size")
    has_two_weeks = histories["week"].groupby(season).transform("nunique") == 2
    return is_single_week & has_two_weeks & (group_size.groupby(season).transform("min") > 2)


def _validate_season_labels(histories: pd.DataFrame, log: ShowLog) -> None:
    """Reject a season with one contestant, or with a contestant who continues another season."""
    contestant_counts = histories.groupby("season")["contestant"].transform("size")
    if contestant_counts.max() > 1:
        cause = (
            "{contestant} is the only contestant of season {season}. "
            "Correct the season on this row, or add the other contestants."
        )
        log.raise_if_any(histories[contestant_counts == 1], cause)

    late_joiners = histories[histories["first_week"] > 1].assign(week=histories["first_week"] - 1)
    without_exit = histories[~histories["outcome"].isin(TERMINAL_OUTCOMES)].drop_duplicates(
        ["contestant", "week"]
    )
    pairs = late_joiners.merge(without_exit, on=["contestant", "week"], suffixes=("", "_earlier"))
    for pair in pairs.itertuples():
        raise log.table.create_error(
            [pair.row_earlier, pair.first_row],
            f"{pair.contestant} stops in week {pair.week} of season {pair.season_earlier}, and "
            f"starts in week {pair.first_week} of season {pair.season}. "
            "If these are one season, give them the same label.",
        )


def _validate_weeks(rows: pd.DataFrame, log: ShowLog) -> None:
    weeks = rows.sort_values(["season", "week", "row"]).drop_duplicates(["season", "week"])
    weeks = weeks.assign(missing=weeks.groupby("season")["week"].shift() + 1)
    cause = (
        "season {season} has week {week}, but no week {missing:g}. Add its rows or correct the "
        "week. If there was no show, add one row for week {missing:g} with the outcome "
        f"{ABSENT}."
    )
    log.raise_if_any(weeks[weeks["missing"] < weeks["week"]], cause)


def _validate_names(season: pd.DataFrame, log: ShowLog) -> None:
    """Reject a late joiner who shares no week with a contestant of a similar name."""
    contestants = list(season.itertuples())
    for joiner in (contestant for contestant in contestants if contestant.joins_late):
        disjoint = [other for other in contestants if joiner.weeks.isdisjoint(other.weeks)]
        similar = [other for other in disjoint if _are_similar(joiner.contestant, other.contestant)]
        replaced = [
            other for other in disjoint if other.lacks_exit and other.week + 1 == joiner.first_week
        ]
        for other in similar or replaced[: len(replaced) == 1]:
            raise log.table.create_error(
                [other.row, joiner.first_row],
                f"{joiner.contestant!r} first appears in week {joiner.first_week}, which "
                f"{other.contestant!r} misses. If they are one contestant, spell them alike. "
                f"If not, give {other.contestant!r} an exit, and make the two names distinct.",
            )


def _are_similar(first: str, second: str) -> bool:
    """Return whether one name contains all words of the other, or reaches ``_MIN_SIMILARITY``."""
    if _NUMBERED_NAME.search(first) and _NUMBERED_NAME.search(second):
        return False
    first, second = normalize_text(first), normalize_text(second)
    shorter, longer = sorted((set(first.split()), set(second.split())), key=len)
    return bool(shorter) and (
        shorter <= longer or SequenceMatcher(None, first, second).ratio() >= _MIN_SIMILARITY
    )
