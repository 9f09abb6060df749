"""Header detection: the header is the row that matches the most columns of a layout."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, islice, zip_longest

from crowdlens.core.io.findings import format_value
from crowdlens.core.io.limits import MAX_COLUMNS
from crowdlens.core.io.sources.sheets import Sheet
from crowdlens.core.io.tables import dates
from crowdlens.core.io.tables.cells import normalize_cell, normalize_text

MAX_HEADER_ROWS = 50
"""The number of non-empty rows at the top of a sheet that are searched."""

_NUMERIC = re.compile(r"[^\w\s]?\d[\d\W]*")


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of table.

    Attributes
    ----------
    kind
        What the table is, for messages: "a schedule".
    columns
        Each canonical column name, and a regular expression for its aliases, or "". Headers
        are compared in lower case, without accents, spaces or punctuation.
    required
        The columns that must be present.
    headerless_columns
        The columns of a table with no header, if such a table is allowed.
    assignable
        A regular expression for further names that ``--columns`` may give to a column.
    """

    kind: str
    columns: Mapping[str, str]
    required: Sequence[str] = ()
    headerless_columns: Sequence[str] = ()
    assignable: str = ""

    def accepts_column(self, column: str) -> bool:
        """Whether ``column`` is a valid name in ``--columns``."""
        return column in self.columns or bool(column and re.fullmatch(self.assignable, column))

    def match_header(self, header: str) -> str | None:
        """Return the canonical name of the column that ``header`` denotes, or None."""
        if key := normalize_header(header):
            for name, aliases in self.columns.items():
                if key == name.replace("_", "") or re.fullmatch(aliases, key):
                    return name
        return None


@dataclass(frozen=True)
class Header:
    """A candidate header row: its ``texts``, and the canonical name of each, or None."""

    sheet: Sheet
    row: int
    texts: Sequence[str]
    column_names: Sequence[str | None]
    is_implicit: bool = False
    """Whether the table has no header, so that its columns are identified by number."""

    @cached_property
    def holds_data(self) -> bool:
        """Whether the row starts with a number or a date, or has one and at most one name."""
        cells = [pair for pair in zip(self.texts, self.column_names, strict=True) if pair[0]]
        is_value = [name is None and _is_value(text) for text, name in cells]
        names = [text for text, name in cells if name and not text.isdigit()]
        return not self.is_implicit and any(is_value) and (is_value[0] or len(names) <= 1)

    @property
    def match_score(self) -> tuple[int, int]:
        """The numbers of columns matched by non-numeric headers, and by any header.

        Numeric headers rank second, because a data row can also contain 1 and 2.
        """
        if not any(self.column_names) or self.holds_data:
            return 0, 0
        named = [pair for pair in zip(self.column_names, self.texts, strict=True) if pair[0]]
        textual_count = len({name for name, text in named if not text.isdigit()})
        return textual_count, len(dict(named)) if textual_count else 0


def normalize_header(header: str) -> str:
    """Return ``header`` in the form that the patterns of a ``Layout`` match.

    >>> normalize_header("Contest #"), normalize_header("7 or more tries (%)")
    ('contestnumber', '7ormoretriespercent')
    """
    expanded = header[:200].replace("%", " percent ").replace("#", " number ")
    return normalize_text(expanded).replace(" ", "")


def find_header(sheet: Sheet, layout: Layout, overrides: Mapping[str, str]) -> Header | None:
    """Return the best header of ``sheet``, or None if it is empty.

    ``overrides`` maps canonical names to headers, as given by ``--columns``.
    """
    match_column = _create_column_matcher(layout, overrides)
    nonempty_rows = (
        (n, row[:MAX_COLUMNS]) for n, row in sheet.read_rows() if any(cell != "" for cell in row)
    )
    candidates: list[Header] = []
    rows: list[Header] = []
    above: list[str] = []
    for row_number, row in islice(nonempty_rows, MAX_HEADER_ROWS):
        texts = [format_value(normalize_cell(cell)) for cell in row]
        if any(texts):
            variants = [_prefix_group_headers(texts, above), _fill_merged_cells(texts, above)]
            candidates += [
                Header(sheet, row_number, variant, list(map(match_column, variant)))
                for variant in variants
            ]
            rows.append(Header(sheet, row_number, texts, list(map(match_column, texts))))
            above = texts
    best = max(candidates, key=lambda header: header.match_score, default=None)
    if best is None:
        return None
    is_named = best.match_score > (0, 0) and not all(map(_is_value, filter(None, best.texts)))
    return best if is_named else _find_unnamed_header(rows, layout, overrides) or best


def _find_unnamed_header(
    rows: list[Header], layout: Layout, overrides: Mapping[str, str]
) -> Header | None:
    """Return the row above the first row of data if it is as wide, or else an implicit header."""
    rows = [row for row in rows if not row.texts[0].startswith("# ")]
    is_data = (row.holds_data or all(map(_is_value, filter(None, row.texts))) for row in rows)
    index = next((index for index, found in enumerate(is_data) if found), None)
    if index is None:
        return None
    first, above = rows[index], rows[index - 1]
    width = sum(map(bool, first.texts))
    if index and sum(map(bool, above.texts)) >= width:
        return above
    if width == len(layout.headerless_columns) and first.texts[0]:
        return Header(
            first.sheet,
            first.row - 1,
            layout.headerless_columns,
            layout.headerless_columns,
            is_implicit=True,
        )
    labels = [f"column {number}" for number in range(1, len(first.texts) + 1)]
    match_column = _create_column_matcher(Layout(layout.kind, {}), overrides)
    column_names = [
        match_column(number) or (match_column(text) if _is_value(text) and len(text) > 2 else None)
        for number, text in zip(labels, first.texts, strict=True)
    ]
    return Header(first.sheet, first.row - 1, labels, column_names, is_implicit=True)


def _is_value(text: str) -> bool:
    """Whether a cell is a number or a date."""
    return bool(_NUMERIC.fullmatch(text)) or (
        len(text) < 40 and any(map(str.isdigit, text)) and dates.is_date_column([text])
    )


def _create_column_matcher(
    layout: Layout, overrides: Mapping[str, str]
) -> Callable[[str], str | None]:
    """Return a function from a header to its canonical name. ``overrides`` take precedence."""
    exact = {
        format_value(normalize_cell(header)).casefold(): column
        for column, header in overrides.items()
    }
    normalized = {
        normalize_header(header): column
        for header, column in exact.items()
        if not _is_value(header)
    }
    normalized |= {
        f"column{header}": column for header, column in exact.items() if header.isdigit()
    }

    @cache
    def match_column(text: str) -> str | None:
        default = layout.match_header(text)
        override = exact.get(text.casefold()) or (
            normalize_header(text) and normalized.get(normalize_header(text))
        )
        return override or (None if default in overrides else default)

    return match_column


def _fill_merged_cells(texts: list[str], above: list[str]) -> list[str]:
    """Fill each empty cell from the row ``above``, where a vertically merged cell has its text."""
    return [text or upper for text, upper in zip_longest(texts, above, fillvalue="")]


def _prefix_group_headers(texts: list[str], above: list[str]) -> list[str]:
    """Prefix repeated headers with their group in the row ``above``: "Week 3 Judge 1"."""
    occurrences = Counter(filter(None, texts))
    groups: Iterator[str] = accumulate(above + [""] * len(texts), lambda left, text: text or left)
    grouped = [f"{g} {t}" if occurrences[t] > 1 else t for t, g in zip(texts, groups, strict=False)]
    if len(set(filter(None, grouped))) == len(occurrences):
        return texts
    return _fill_merged_cells(grouped, above)
