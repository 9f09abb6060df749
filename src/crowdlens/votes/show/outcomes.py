"""Parsing of outcomes from words, placements, and flag columns such as ``Eliminated``."""

import re
from collections.abc import Sequence

import pandas as pd

from crowdlens.core.errors import format_suggestion
from crowdlens.core.io.tables import Table, normalize_text
from crowdlens.votes.constants import FINAL_OUTCOMES, Outcome
from crowdlens.votes.show.layout import (
    ABSENT,
    CONTESTANT_KEY,
    PLACED,
    WEEK_KEY,
    any_in_group,
    get_last_week,
)
from crowdlens.votes.show.log import ShowLog

MAX_FINALISTS = 5
"""The most contestants that a last week may have to be a final, if every row has a placement."""

OUTCOMES = tuple(Outcome)

_WEEK = r"(?:(?: in| on)? ?(?:week|wk) ?(?P<week>\d{1,9}))?"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_PLACEMENT = re.compile(
    rf"(?:joint |tied |t ?)?(?:([1-9]\d{{0,2}}) ?(?:st|nd|rd|th)?|({'|'.join(_ORDINALS)}))"
    r"(?: place)?"
)
_OUTCOME_PATTERNS = {
    Outcome.SAFE: r"(?:last (?:to be )?called )?safe|through"
    r"|(?:qualifi|advanc|surviv|continu)e[ds]?"
    r"|stay(?:s|ed)?|no elimination|q|(?:still )?in|(?:still )?(?:competing|participating)|active",
    Outcome.BOTTOM: r"(?:safe )?(?:in (?:the )?)?(?:bottom|btm) ?(?:two|three|four|[234]|group)?"
    r"(?: safe| saved)?|(?:won (?:the )?)?(?:dance|sing) ?off|(?:in )?jeopardy|at risk"
    r"|saved(?: by (?:the )?judges)?|judges save",
    Outcome.IMMUNE: r"immune|(?:won )?immunity",
    Outcome.ELIMINATED: r"(?:eliminated|elim|out|(?:voted|knocked) (?:off|out)"
    r"|evicted|(?:sent|went) home"
    rf"|did not qualify|not qualified|dnq|nq|lost (?:the )?(?:dance|sing) ?off){_WEEK}",
    Outcome.WITHDREW: r"(?:withdr(?:ew|awn|awal)|wd|quit|retired|disqualified)"
    r"(?:(?: in)? ?(?:week|wk) ?\d+)?",
    Outcome.FINALIST: r"finalists?|(?:joint )?runners? ?ups?",
    Outcome.WINNER: r"winners?|champions?|won",
    ABSENT: r"absent|bye|(?:sat|sits|sitting) out|did not (?:dance|perform)|dnp|no show",
}
_PHRASE_SEPARATOR = re.compile(r"[(),;:/]|\s(?:[-\u2013]|by|and|but|then|after)\s")
_PRECEDENCE = (
    Outcome.WITHDREW,
    Outcome.ELIMINATED,
    Outcome.WINNER,
    PLACED,
    Outcome.FINALIST,
    Outcome.IMMUNE,
    Outcome.BOTTOM,
    ABSENT,
    Outcome.SAFE,
)
_FLAG_HEADERS = {
    Outcome.BOTTOM: r"(is|in)?(bottom(two|three|2|3|group)?|danceoff|jeopardy)",
    Outcome.IMMUNE: "(is|has)?(immune|immunity)",
    Outcome.WITHDREW: "withdr(ew|awn)",
    Outcome.ELIMINATED: "(is|was|week)?(eliminated|elimination|elim|out|votedoff)"
    "(in)?(thisweek|week)?",
    Outcome.WINNER: "(is)?(winner|champion)",
}
_TRUE_VALUES = {"1", "y", "yes", "true", "t", "x", "✓", "✔"}
_FALSE_VALUES = {"0", "n", "no", "false", "f"}


def parse_outcome(text: str) -> tuple[str, float] | None:
    """Return the outcome that ``text`` means and the number in it, or None if it is unknown.

    The number is the week of an elimination, or a placement, whose outcome is ``PLACED``.

    >>> parse_outcome("Bottom two"), parse_outcome("3rd place")
    (('bottom', nan), ('placed', 3.0))
    """
    if result := _parse_phrase(text):
        return result
    # The first phrase may be qualified, as in "Bottom two (eliminated)" or "Saved by the public".
    first, *others = map(_parse_phrase, _PHRASE_SEPARATOR.split(text.casefold()))
    recognized = [result for result in (first, *others) if result]
    return min(recognized, key=lambda result: _PRECEDENCE.index(result[0])) if first else None


def _parse_phrase(text: str) -> tuple[str, float] | None:
    words = " ".join(re.findall(r"\w+", normalize_text(text)))
    for outcome, pattern in _OUTCOME_PATTERNS.items():
        if match := re.fullmatch(pattern, words):
            return outcome, float(match.groupdict().get("week") or "nan")
    if match := _PLACEMENT.fullmatch(words):
        return PLACED, float(match[1] or _ORDINALS.index(match[2]) + 1)
    return None


def read_outcome_column(
    table: Table, valid: Sequence[str] = OUTCOMES, column: str = "outcome"
) -> pd.DataFrame:
    """Return each row's ``outcome``, or ``""``, and ``number``, as in ``parse_outcome``."""
    texts = _read_texts(table, column)
    accepted = (*valid, ABSENT, PLACED) if valid is OUTCOMES else valid
    parsed = {"": ("", float("nan"))}
    for row, text in texts[texts != ""].drop_duplicates().items():
        if (result := parse_outcome(text)) is None or result[0] not in accepted:
            cause = f"unknown outcome {text[:60]!r}.{format_suggestion(text, valid)}"
            raise table.create_error(row, f"{cause} Choose from: {', '.join(valid)}.", column)
        parsed[text] = result
    return pd.DataFrame([parsed[text] for text in texts], table.index, ["outcome", "number"])


def find_flag_columns(table: Table) -> dict[str, str]:
    """Return the outcome of each column whose header names one and whose cells are flags."""
    return {
        column: outcome
        for outcome, pattern in _FLAG_HEADERS.items()
        for column in table.extras
        if re.fullmatch(pattern, column.replace("_", ""))
        and (
            outcome == Outcome.ELIMINATED
            or _read_texts(table, column)
            .str.lower()
            .isin({"", *_TRUE_VALUES, *_FALSE_VALUES})
            .all()
        )
    }


def read_flags(table: Table, column: str, outcome: str) -> pd.DataFrame:
    """Return ``outcome`` and ``number`` from a column of flags, week numbers or outcome words.

    A negative flag gives the outcome ``safe``.
    """
    texts = _read_texts(table, column).str.lower()
    weeks = texts.str.extract(r"^(?:week|wk)? ?(\d{1,3})$", expand=False).astype(float)
    if not ("week" in column.replace("this_week", "") or (weeks > 1).any()):
        weeks = weeks.where(~texts.isin(_TRUE_VALUES))
    is_set, is_clear = texts.isin(_TRUE_VALUES) | (weeks > 0), texts.isin(_FALSE_VALUES)
    words = read_outcome_column(
        table.replace_cells(column, texts.mask(is_set | is_clear, "")), column=column
    )
    words["outcome"] = words["outcome"].mask(is_set, outcome).mask(is_clear, Outcome.SAFE)
    return words.assign(number=words["number"].fillna(weeks.where(weeks > 0)))


def read_weekly_outcomes(table: Table, rows: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Return the long layout's ``rows`` with ``outcome``, and ``placement`` if one is stated."""
    outcomes = _resolve_weeks(read_outcome_column(table), rows)
    is_last_row = rows["week"] == get_last_week(rows, CONTESTANT_KEY)
    stated_safe = pd.Series(False, rows.index)
    for column, flagged_outcome in find_flag_columns(table).items():
        flags = _resolve_weeks(read_flags(table, column, flagged_outcome), rows)
        flag, outcome = flags["outcome"], outcomes["outcome"]
        if flagged_outcome == Outcome.WINNER:
            flag = flag.where(is_last_row, "")
        if flagged_outcome == Outcome.ELIMINATED:
            stated_safe |= flag == Outcome.SAFE
            conflict = (flag == Outcome.ELIMINATED) & outcome.isin(
                [Outcome.SAFE, Outcome.IMMUNE, Outcome.WINNER]
            )
            conflict |= (flag == Outcome.SAFE) & (outcome == Outcome.ELIMINATED)
            cause = f"the outcome of {{contestant}} disagrees with the column {column!r}."
            log.raise_if_any(rows[conflict], f"{cause} Correct one of them.")
        overridden = [
            "",
            Outcome.SAFE,
            *([Outcome.BOTTOM, Outcome.FINALIST] if flagged_outcome != Outcome.BOTTOM else []),
        ]
        applies = ~flag.isin(["", Outcome.SAFE]) & outcome.isin(overridden)
        applies &= ~((flag == Outcome.ELIMINATED) & (outcome == Outcome.FINALIST))
        outcomes = outcomes.mask(applies, flags, axis=0)

    rows = rows.assign(outcome=outcomes["outcome"])
    rows = _resolve_placements(
        rows, outcomes["number"].where(rows["outcome"] == PLACED), table, log
    )
    is_final = any_in_group(rows["outcome"].isin(FINAL_OUTCOMES), rows, WEEK_KEY)
    default_outcome = pd.Series(Outcome.SAFE, rows.index).mask(is_final, Outcome.FINALIST)
    return rows.assign(
        outcome=rows["outcome"].mask(stated_safe & (rows["outcome"] == ""), default_outcome)
    )


def _read_texts(table: Table, column: str) -> pd.Series:
    if column not in table:
        return pd.Series("", table.index, dtype="str")
    return (
        table.get_text(column)
        .str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
        .mask(table.find_blanks(column), "")
    )


def _resolve_weeks(outcomes: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Replace an elimination that names a later week by ``safe``, except on the last row."""
    is_later = (outcomes["outcome"] == Outcome.ELIMINATED) & (outcomes["number"] > rows["week"])
    is_later &= rows["week"] < get_last_week(rows, CONTESTANT_KEY)
    return outcomes.assign(outcome=outcomes["outcome"].mask(is_later, Outcome.SAFE))


def _resolve_placements(
    rows: pd.DataFrame, stated_placements: pd.Series, table: Table, log: ShowLog
) -> pd.DataFrame:
    """Convert placements to ``winner`` or ``finalist`` in a final, and ``eliminated`` before it."""
    season, outcome = rows["season"], rows["outcome"]
    placement = rows.get("placement", stated_placements).fillna(stated_placements)
    if placement.isna().all():
        return rows
    is_last_week = rows["week"] == get_last_week(rows, ["season"])
    is_last_row = rows["week"] == get_last_week(rows, CONTESTANT_KEY)
    final_placement = placement.groupby([season, rows["contestant"]]).transform("min")

    # Placements alone may identify a final. A finished file truncated to an earlier week also has
    # them, but on every row and with more than MAX_FINALISTS contestants remaining.
    is_remaining = is_last_week & ~outcome.isin([Outcome.ELIMINATED, Outcome.WITHDREW, ABSENT])
    is_broadcast = (placement.notna() & ~is_last_row).groupby(season).transform("any")
    remaining_count = rows["contestant"].where(is_remaining).groupby(season).transform("nunique")
    is_ranked = any_in_group(is_remaining & (final_placement == 1), rows, WEEK_KEY)
    is_ranked &= ~any_in_group(
        is_remaining & (final_placement.isna() | ~outcome.isin(["", Outcome.FINALIST])),
        rows,
        WEEK_KEY,
    )
    is_ranked &= ~is_broadcast | (remaining_count <= MAX_FINALISTS)
    is_implied = is_remaining & is_ranked & ((outcome == "") | (final_placement == 1))
    if "outcome" not in table:
        is_implied |= is_last_row & ~is_last_week & (outcome == "") & final_placement.notna()

    is_placed = (outcome == PLACED) | is_implied
    is_final = is_last_week & any_in_group(
        (outcome == Outcome.WINNER) | (final_placement == 1), rows, WEEK_KEY
    )
    resolved = pd.Series(Outcome.ELIMINATED, rows.index).mask(is_final, Outcome.FINALIST)
    resolved = resolved.mask(final_placement == 1, Outcome.WINNER)
    log.add(rows[is_implied], "outcome", "Follows from the placement.", outcome, resolved)
    if stated_placements.notna().any():
        placement = placement.mask(placement.isna() & (outcome == Outcome.WINNER), 1)
    return rows.assign(outcome=outcome.mask(is_placed, resolved), placement=placement)
