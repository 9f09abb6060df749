"""Parsing of the points in one cell: 24, 24/30, 24 (8, 8, 8) or 21+24."""

import math
import re
from typing import NamedTuple

from crowdlens.core.io.tables import Table, is_blank

CONFIRMATION = "!"
"""The suffix with which a user confirms a score that validation would reject."""

_NUMBER = r"\d+(?:\.\d+|,\d(?!\d))?"
_TERM = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<points>{_NUMBER})(?: ?(?:/|out of) ?(?P<maximum>\d+))?"
    r"(?: ?(?:pts?|points?)\b\.?)?(?: ?\((?P<marks>[\d.,;+/ -]+)\))?(?P<separator> ?[,;&]? ?)"
)
_FOOTNOTE = re.compile(r"\[\w+\]|[*†‡]")
_STARTS_WITH_NUMBER = re.compile(r"[-+'=]* ?\d")
_COMMA_PAIR = re.compile(r"(\d\d),(\d\d)")
_FORMAT_HINT = "Write a score as 24, 24/30 or 24 (8, 8, 8), and two dances as 21+24."


class Points(NamedTuple):
    """A cell's ``points``, its stated ``maximum`` or NaN, and whether it is ``confirmed``.

    A cell is confirmed by the ``CONFIRMATION`` suffix, or by listing marks that sum to ``points``.
    """

    points: float
    maximum: float = math.nan
    confirmed: bool = False


def is_mostly_numeric(table: Table, column: str) -> bool:
    """Return whether more than half of the non-blank cells of ``column`` start with a number."""
    texts = table.get_text(column)[~table.find_blanks(column)]
    return bool(texts.str.match(_STARTS_WITH_NUMBER).mean() > 0.5)


def read_points(table: Table, column: str) -> list[Points]:
    """Return the ``Points`` of each row. ``points`` is NaN where the cell is blank."""
    cells, numbers = table.cells[column], table.parse_numbers(column, strict=False)
    _validate_comma_pairs(table, column)
    parsed = {}
    for row, cell, number in zip(table.rows, cells, numbers.tolist(), strict=True):
        if cell not in parsed:
            is_plain = is_blank(cell) or not math.isnan(number)
            try:
                parsed[cell] = Points(number) if is_plain else parse_points(str(cell))
            except ValueError as error:
                raise table.create_error(row, f"{str(cell)[:60]!r} {error}", column) from None
    return [parsed[cell] for cell in cells]


def parse_points(text: str) -> Points:
    """Return the points in a cell that is not a plain number, or raise ``ValueError``.

    >>> parse_points("24/30").points, parse_points("21 + 24").points
    (24.0, 45.0)
    """
    text = _FOOTNOTE.sub("", text).strip().removeprefix("=")
    confirmed = text.endswith(CONFIRMATION)
    expression, _, stated_total = text.removesuffix(CONFIRMATION).partition("=")
    terms = _split_terms(expression.strip())
    parts = [_parse_term(term, confirmed=confirmed) for term in terms]
    points = sum(part.points for part in parts)
    if stated_total and not math.isclose(parse_points(stated_total).points, points):
        raise ValueError(f"adds up to {points:g}. Correct the total or its parts.")
    maximum = sum(part.maximum for part in parts)
    return Points(points, maximum, confirmed or all(part.confirmed for part in parts))


def _split_terms(expression: str) -> list[re.Match[str]]:
    """Match consecutive terms. Each must start with "+" or follow one with marks or a maximum."""
    terms: list[re.Match[str]] = []
    position = 0
    while position < len(expression) or not terms:
        if not (term := _TERM.match(expression, position)) or len(terms) >= 10:
            raise ValueError(f"is not a number. {_FORMAT_HINT}")
        is_added = term["sign"] == "+" or not terms or terms[-1]["marks"] or terms[-1]["maximum"]
        if not is_added or (terms and term["sign"] == "-"):
            raise ValueError(f"holds more than one number. {_FORMAT_HINT}")
        terms.append(term)
        position = term.end()
    return terms


def _parse_term(term: re.Match[str], *, confirmed: bool) -> Points:
    points = float(term["sign"] + term["points"].replace(",", "."))
    maximum = float(term["maximum"] or math.nan)
    if term["maximum"] and not confirmed and (points > maximum or maximum % 5):
        raise ValueError(f"is not a score out of a round maximum. {_FORMAT_HINT}")
    marks = [float(mark) for mark in re.findall(r"\d+(?:\.\d+)?", term["marks"] or "")]
    if marks and not math.isclose(sum(marks), points):
        raise ValueError(f"has marks that add up to {sum(marks):g}. Correct the total or a mark.")
    return Points(points, maximum, confirmed=len(marks) > 1)


def _validate_comma_pairs(table: Table, column: str) -> None:
    """Reject "21,24" unless another cell of ``column`` shows that comma is the decimal mark."""
    texts = [
        cell for cell in dict.fromkeys(table.cells[column]) if re.fullmatch(r"\d+,\d+", str(cell))
    ]
    pairs = [_COMMA_PAIR.fullmatch(str(text)) for text in texts]
    if pairs and all(pair and int(pair[1]) / 2 < int(pair[2]) < 2 * int(pair[1]) for pair in pairs):
        first, second = str(texts[0]).split(",")
        raise table.create_error(
            table.rows[table.cells[column].index(texts[0])],
            f"{texts[0]!r} could be two scores or a decimal. "
            f"Write {first}+{second}, or {first}.{second}.",
            column,
        )
