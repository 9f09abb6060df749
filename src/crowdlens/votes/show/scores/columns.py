"""Classification of columns by their role in a week's score."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from enum import Enum, auto
from typing import NamedTuple

import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.io.findings import format_value
from crowdlens.core.io.tables import Table, is_blank, normalize_text
from crowdlens.votes.show.scores.cells import is_mostly_numeric

MAX_MARK = 10


class Role(Enum):
    """What a column of points holds."""

    JUDGES_TOTAL = auto()
    """A total that the header attributes to the judges."""
    SCORE = auto()
    """A score from an unnamed source."""
    GRAND_TOTAL = auto()
    """A total that may already include bonuses, or the public's points."""
    MARK = auto()
    GUEST_MARK = auto()
    DANCE_TOTAL = auto()
    BONUS = auto()
    PENALTY = auto()


class PointsColumn(NamedTuple):
    """A column's role, and the number of the dance that it belongs to, from 1."""

    role: Role
    dance: int = 1


TOTAL_ROLES = (Role.JUDGES_TOTAL, Role.SCORE, Role.GRAND_TOTAL)
"""The roles that state a whole score, the most specific first."""

_UNIT = "(scores?|points|pts|marks?)"
JUDGES_TOTAL = rf"(total)?(judges?|jury|juries|panel)(total)?{_UNIT}?(total)?(?<!judge)"
BONUS = "bonus|marathon|danceathon|relay|(dance|face)off|^extra(points|pts)?$"

_NOT_POINTS = re.compile(
    # Flags, statistics that are derived from points, and scores that are not the judges'.
    r"^(has|is|was)\b|\b(average|avg|mean|median|rank|ranking|order|position|place|placing|percent"
    r"|percentage|pct|share|cumulative|running|previous|prev|last week|maximum|minimum"
    rf"|(max|min) (?={_UNIT})|highest|lowest|best(?!.*bonus)|out of|count|number$|number of|num|n|z"
    r"|normali[sz]ed|change|diff|fan|public|vote|televote|viewer|audience|popularity|social"
    r"|instagram|twitter|tiktok|google|search|fame|buzz|sentiment|follower|trend|experience|age"
    rf"|rating)s?{_UNIT}?\b"
)
_STATED_MAXIMUM = re.compile(r"(?<=\w) (max|maximum|out of|up to) \d+$")
_PUBLIC_POINTS = re.compile(rf"televot.*|(public|viewers?|audience|fans?)(votes?)?{_UNIT}|public")
_NUMBER_WORDS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
_NUMBER_WORDS |= {"one": 1, "two": 2, "three": 3}
_DANCE = re.compile(
    rf"(?:dance|routine|round|^d(?=\d(?:j|$)))(\d|one|two|three)|(?<=^score)(\d)$"
    rf"|({'|'.join(_NUMBER_WORDS)})(?:dance|routine|round|(?={_UNIT}))"
    rf"|team(?={_UNIT})|freestyle|trio$|^[a-z]{{3,10}}dance(?=$|{_UNIT})"
)
_NAMED_DANCE = 9
_ROLE_PATTERNS = (
    (Role.SCORE, f".*(before|without|excl[a-z]*)(the)?({BONUS}).*"),
    (Role.GRAND_TOTAL, f".*(with|incl[a-z]*|after|plus)(the)?({BONUS}|guest).*"),
    (Role.PENALTY, ".*(penalt|deduct).*"),
    (Role.BONUS, f".*({BONUS}).*"),
    (Role.GUEST_MARK, rf"(judge)?(guest|extrajudge).*|{_UNIT}guest.*"),
    (Role.JUDGES_TOTAL, f"{JUDGES_TOTAL}|judge{_UNIT}"),
    (Role.SCORE, f"(dance|week|weekly)?{_UNIT}|"),
    (Role.GRAND_TOTAL, rf"(week|weekly|grand|combined|overall|final)?(total|sum){_UNIT}?"),
    (Role.GRAND_TOTAL, rf"{_UNIT}total|(combined|overall|final){_UNIT}"),
    (Role.MARK, rf"{_UNIT}?(judge|juror|j)(number|no)?\d+[a-z]*|mark\d+|(head)?judge[a-z]*"),
)


def get_header_words(table: Table, column: str) -> str:
    """Return a column's header in lower-case words, or the name that ``--columns`` gave it."""
    is_duplicate = "__" in column
    text = table.headers[column] if is_duplicate else column
    return _STATED_MAXIMUM.sub("", normalize_text(text)) + " percent" * (
        "%" in table.headers[column]
    )


def classify_columns(table: Table, headers: Mapping[str, str]) -> dict[str, PointsColumn]:
    """Return the columns that hold points. Reject a possible points column of unknown role.

    ``headers`` maps each candidate column to its header's words, less the week that it names.
    """
    columns: dict[str, PointsColumn] = {}
    unknown = []
    for column, words in headers.items():
        if _NOT_POINTS.search(words) or _is_panel_size(table, column, headers):
            continue
        if (classified := classify_header(words)) is None:
            unknown += [column] * is_mostly_numeric(table, column)
        elif _contains_points(table, column, classified.role):
            columns[column] = classified
    if all(role in (Role.BONUS, Role.PENALTY) for role, _ in columns.values()) and unknown:
        return {}  # The scores may be under unknown headers, which the rules' check reports.
    if columns and unknown:
        columns |= _find_named_judges(table, columns, unknown)
        for column in unknown:
            if column not in columns:
                _validate_not_points(table, column, headers[column], columns)
    return columns


def classify_header(words: str) -> PointsColumn | None:
    """Return the role and dance of a column with header ``words``, or None if it is not points.

    >>> classify_header("second dance score")
    PointsColumn(role=<Role.DANCE_TOTAL: 6>, dance=2)
    """
    key, dance = words.replace(" ", ""), None
    if match := _DANCE.search(key):
        number = match[1] or match[2] or match[3] or str(_NAMED_DANCE)
        dance, key = _NUMBER_WORDS.get(number) or int(number), _DANCE.sub("", key)
    for role, pattern in _ROLE_PATTERNS:
        if re.fullmatch(pattern, key):
            return PointsColumn(
                Role.DANCE_TOTAL if dance and role in TOTAL_ROLES else role, dance or 1
            )
    return None


def is_public_points(key: str) -> bool:
    """Return whether the normalized header ``key`` names points awarded by the public."""
    return bool(_PUBLIC_POINTS.fullmatch(key))


def _contains_points(table: Table, column: str, role: Role) -> bool:
    """Return whether ``column`` holds neither labels, such as a judge's name, nor 0/1 flags."""
    if role in TOTAL_ROLES:
        is_breakdown = column != "judge_score" and "judge_score" in table
        return not is_breakdown or table.parse_numbers(column, strict=False).notna().any()
    texts = {format_value(cell) for cell in set(table.cells[column]) if not is_blank(cell)}
    if role in (Role.GUEST_MARK, Role.DANCE_TOTAL) and texts <= {"0", "1"} and "1" in texts:
        return False
    return not texts or any(re.match(r"\W*\d", text) for text in texts)


def _is_panel_size(table: Table, column: str, headers: Mapping[str, str]) -> bool:
    """Return whether a "Judges" column holds the judge count, given another score column."""
    if column != "judge_score" or normalize_text(table.headers[column]) not in ("judges", "panel"):
        return False
    others = [classify_header(words) for other, words in headers.items() if other != column]
    return any(others) and bool(
        table.parse_numbers(column, strict=False).dropna().between(2, 6).all()
    )


def _find_named_judges(
    table: Table, columns: Mapping[str, PointsColumn], unknown: list[str]
) -> dict[str, PointsColumn]:
    """Return adjacent unknown columns as marks, if most rows of a total equal their sum."""
    totals = [column for column, (role, _) in columns.items() if role in TOTAL_ROLES]
    if not totals or any(role is Role.MARK for role, _ in columns.values()):
        return {}
    total = table.parse_numbers(totals[0], strict=False)
    numbers = pd.DataFrame(
        {column: table.parse_numbers(column, strict=False) for column in unknown[:20]}
    )
    numbers = numbers.loc[:, numbers.median() <= MAX_MARK]
    for width in range(numbers.shape[1], 1, -1):
        for start in range(numbers.shape[1] - width + 1):
            marks = numbers.iloc[:, start : start + width]
            if ((marks.sum(axis=1) - total).abs() < 1e-6)[total > 0].mean() > 0.5:
                return dict.fromkeys(marks, PointsColumn(Role.MARK))
    return {}


def _validate_not_points(
    table: Table, column: str, words: str, columns: Mapping[str, PointsColumn]
) -> None:
    """Reject an unknown numeric column whose header or values suggest points."""
    header, values = table.headers[column], table.parse_numbers(column, strict=False)
    if re.search(rf"{_UNIT}\b|judge|jury", words) or get_close_matches(
        words, ["bonus", "marathon"], 1, 0.8
    ):
        raise InputError(
            f"{table.name}, column {header!r}: it may hold points that belong in the judges' "
            "score. To add them, put 'bonus' in its header. If it is a covariate, give it a "
            "header that does not name points."
        )
    order = list(table.headers)
    index = order.index(column)
    marks = [
        table.parse_numbers(neighbor, strict=False)
        for neighbor in order[max(index - 1, 0) : index + 2]
        if neighbor in columns and columns[neighbor].role in (Role.MARK, Role.GUEST_MARK)
    ]
    positive = values[values > 0]
    if (
        marks
        and values.nunique() > 1
        and positive.max() <= MAX_MARK
        and _is_similar_to_marks(positive, marks[0])
    ):
        raise InputError(
            f"{table.name}, column {header!r}: its values look like the marks of one more judge. "
            "To add them, put 'judge' before the name in its header. If it is a covariate, "
            "move it away from the judges' columns."
        )


def _is_similar_to_marks(values: pd.Series, marks: pd.Series) -> bool:
    differences = (values - marks).dropna()
    return bool(differences.abs().max() <= 3 or differences.max() - differences.min() <= 2)
