"""Season labels: normalization, ordering, and parsing of the season number or year."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from crowdlens.core.io.tables import normalize_text

MIN_YEAR = 1900
"""The smallest number that is read as a year rather than as a season number."""

_SEASON_WORDS = "season|series|seas|ssn|s|staffel|saison|temporada|stagione|edition"
_STOP_WORD = re.compile(rf"{_SEASON_WORDS}|no|nr|number|st|nd|rd|th")
_STATED_NUMBER = re.compile(
    rf"\b(?:{_SEASON_WORDS}) ?(?:no )?(\d{{1,3}})\b"
    rf"|\b(\d{{1,3}})(?:st|nd|rd|th) (?:{_SEASON_WORDS})\b"
)
_TIME_OF_YEAR = (
    r"\b(?:spring|summer|fall|autumn|winter|year|fy|sept|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?"
    r"|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?"
    r"|dec(?:ember)?)"
)
_SHORT_YEAR = re.compile(
    rf"(?:{_TIME_OF_YEAR}\W*|['\u2018\u2019])(\d\d)(?!\d)|^(\d\d)\W*{_TIME_OF_YEAR}\b\D*$"
    r"|^(\d\d)[-/\u2013]\d\d$"
)


class SeasonLabel(NamedTuple):
    """The season ``number`` or the ``year`` that a label states. At most one is set."""

    number: int | None = None
    year: int | None = None


def parse_season_label(label: str) -> SeasonLabel:
    """Return the number that follows a word such as "season", or else the first number or year.

    >>> parse_season_label("2026, season 35"), parse_season_label("Fall 26")
    (SeasonLabel(number=35, year=None), SeasonLabel(number=None, year=2026))
    """
    if match := _STATED_NUMBER.search(normalize_text(label)):
        return SeasonLabel(number=int(match[1] or match[2]))
    if not (first := re.search(r"\d{1,9}", label)):
        return SeasonLabel()
    short_year = _SHORT_YEAR.search(label.casefold())
    if short_year and short_year.start(short_year.lastindex or 0) == first.start():
        return SeasonLabel(year=2000 + int(first[0]))
    value = int(first[0])
    return SeasonLabel(number=value) if value < MIN_YEAR else SeasonLabel(year=value)


def get_season_key(label: str) -> str:
    """Return the normalized key that is equal for all spellings of ``label``.

    >>> get_season_key("Season 035"), get_season_key("S35"), get_season_key("Fall '26")
    ('35', '35', 'fall 2026')
    """
    year = parse_season_label(label).year
    tokens = [
        token.lstrip("0") or "0" for token in re.findall(r"\d+|[^\d ]+", normalize_text(label))
    ]
    tokens = [str(year) if year and token == str(year % 100) else token for token in tokens]
    return (
        " ".join(token for token in tokens if not _STOP_WORD.fullmatch(token)) or label.casefold()
    )


def sort_seasons(seasons: Iterable[str]) -> list[str]:
    """Return the distinct labels with their numbers compared as numbers.

    >>> sort_seasons(["10", "2", "2016-semi2", "Season 3", "2"])
    ['2', 'Season 3', '10', '2016-semi2']
    """

    def get_sort_key(label: str) -> tuple[list[str], str]:
        return [part.zfill(20) for part in re.split(r"(\d+)", get_season_key(label))], label

    return sorted(set(seasons), key=get_sort_key)
