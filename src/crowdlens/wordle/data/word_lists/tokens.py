"""Tokenization of one line of a word list, skipping numbers, dates, comments and links."""

import re
from collections import Counter
from typing import NamedTuple

from crowdlens.core.io.tables.cells import normalize_cell

_LINK = re.compile(
    r"(?:\b[a-z][a-z+]{1,9}://|\bwww\.)[^\s,;)\"]+|\b[\w.+-]{1,64}@[\w-]+\.[\w.]+", re.I
)
_TAG = re.compile(r"</?[a-z]\w{0,20}(?: [^<>]{0,200})?>(?=.*<)|</\w{1,20}>|<br ?/?>", re.I)
_COMMENT = re.compile(r"(?:^|(?<=[^\W\d_])|(?<=[\s,;]))(?:#(?! ?\d)|//).*")
_PARENTHESES = re.compile(r"\([^()]*\)")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_WEEKDAY = r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
_FULL_DATE = re.compile(
    rf"\b(?:{_DAY}[ .-]*(?:of )?{_MONTH}|{_MONTH} ?{_DAY}),?[ -]20\d\d\b"
    r"|(?<=\d)T\d\d:[\d:.]+Z?|(?<=\d\d) ?[ap]m\b",
    re.I,
)
_DATE_LABEL = re.compile(
    rf"\b{_DAY}[ -](?:of )?{_MONTH}|(?<!\d[.)] )\b{_MONTH} ?(?:{_DAY}|20\d\d\b)"
    rf"|{_WEEKDAY}(?=.*\d|\s*[:\u2013\u2014-])|(?<=\d)\W+{_WEEKDAY}",
    re.I,
)
_NUMBER_LABEL = re.compile(r"\b(?:wordle|puzzle|game|day|week|no|nr)\b[ .:#]*(?=\d)", re.I)
_ONE_WORD = re.compile(r"\((\w+)\)")
_PHRASE = re.compile(r"(?<=[^\W\d_]) [-\u2013\u2014]+ \w+ \w")
_NUMBER = re.compile(r"\d+(?:st|nd|rd|th)?", re.I)
_CHARACTER = r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufffd])"
_TOKEN = re.compile(rf"{_CHARACTER}+(?:(?<=[^\W\d])['\u2019-](?=[^\W\d]){_CHARACTER}+)*")


class LineTokens(NamedTuple):
    """One line's tokens. ``remarks`` count only if none of ``words`` fits the game."""

    words: list[str]
    remarks: list[str]
    links: list[str]


def split_line(line: str, *, exhaustive: bool = False) -> LineTokens:
    """Split ``line``. Months, weekdays, parentheses and a phrase after a dash are remarks.

    With ``exhaustive``, a hyphen always separates words, and so do parentheses around one word.

    >>> split_line("Wordle 1,201 (Oct 2): “crane”, slate # easy")
    LineTokens(words=['crane', 'slate'], remarks=['Oct'], links=[])
    """
    if line.isalpha() and line.isascii():
        return LineTokens([line], [], [])
    text = str(normalize_cell(line))
    links = _LINK.findall(text)
    text = _FULL_DATE.sub(" ", _COMMENT.sub("", _LINK.sub(" ", _TAG.sub(" ", text))))
    text = _NUMBER_LABEL.sub(" ", text)
    main_text = _DATE_LABEL.sub(" ", _ONE_WORD.sub(r" \1 ", text) if exhaustive else text)
    main_text = _PARENTHESES.sub(" ", main_text)
    if (phrase := _PHRASE.search(main_text)) and not exhaustive:
        main_text = main_text[: phrase.start()]
    words, tokens = (_find_words(part, split_hyphens=exhaustive) for part in (main_text, text))
    remarks = list((Counter(tokens) - Counter(words)).elements())
    return LineTokens(words, remarks, links) if words else LineTokens(remarks, [], links)


def _find_words(text: str, *, split_hyphens: bool) -> list[str]:
    words = []
    for token in _TOKEN.findall(text):
        parts = token.strip("0123456789").split("-")
        is_joined_list = len({len(part) for part in parts}) == 1 and len(parts[0]) > 3
        if is_joined_list or (split_hyphens and len(parts) > 1):
            words += parts
        elif not _NUMBER.fullmatch(token):
            words.append(token)
    return words
