"""The reader of candidates, exclusions, lexicons and pasted text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import cast

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.io import limits
from crowdlens.core.io.findings import format_value
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.sources import open_sheets
from crowdlens.core.io.sources.sheets import Sheet, find_sheets
from crowdlens.core.io.tables import Layout
from crowdlens.core.io.tables.cells import normalize_cell
from crowdlens.core.io.tables.headers import Header
from crowdlens.core.io.tables.options import find_headers, validate_read_options
from crowdlens.core.io.tables.reader import read_below_header
from crowdlens.wordle.data.results.corrections import correct_words
from crowdlens.wordle.data.results.layout import RESULTS_LAYOUT, read_puzzle_numbers
from crowdlens.wordle.data.word_lists.entries import REASON_REMARK, Entry, WordList
from crowdlens.wordle.data.word_lists.tokens import split_line

MAX_ENTRIES = 1_000_000

WORDS_LAYOUT = Layout(
    "a list of words",
    {
        "word": f"{RESULTS_LAYOUT.columns['word']}|candidates?|(used|past)(words?|answers?)",
        **{column: RESULTS_LAYOUT.columns[column] for column in ("date", "puzzle")},
    },
    required=("word",),
)
IN_MEMORY_TYPES = (list, tuple, set, frozenset, pd.Series, np.ndarray)

type WordSource = Source | Sequence[str] | WordList
"""A file or a table of words, or lines of text."""


def read_word_list(
    source: WordSource, *, reading: ReadOptions = ReadOptions(), exhaustive: bool = False
) -> WordList:
    """Read the words of a table's word column, or else of every line.

    Parameters
    ----------
    exhaustive
        Maximize recall, as exclusions require: read every sheet that is a list, and the header and
        title of a single column, which may be words too.
    """
    if isinstance(source, WordList):
        return source
    if isinstance(source, IN_MEMORY_TYPES):
        texts = pd.Series(list(source), dtype=object).dropna().astype(str)
        lines = chain.from_iterable(text.splitlines() for text in texts)
        return _parse_lines("the list", enumerate(lines, start=1), exhaustive=exhaustive)

    name, sheets = open_sheets(cast(Source, source), reading.encoding)
    if not reading.shared:
        validate_read_options(reading, [(name, sheets, WORDS_LAYOUT)])
    sheets = find_sheets(reading.sheet or "", sheets) or sheets
    # A text file is one sheet for each separator, of which only the best is read.
    groups = [[sheet] for sheet in sheets] if sheets and sheets[0].title else [sheets]
    parts = [_read_sheet(name, group, reading, exhaustive=exhaustive) for group in groups if group]
    selected = _choose_sheets(name, parts, exhaustive=exhaustive)
    entries = [entry for part in selected for entry in part.words.entries]
    if not entries:
        raise InputError(f"{name} has no words.")
    notes = [note for part in selected for note in part.words.notes]
    if len(selected) < len(parts):
        titles = ", ".join(part.title for part in selected)
        notes.append(f"{name}: read the sheet {titles}. For another, pass --sheet.")
    return WordList(name, entries, tuple(notes))


@dataclass(frozen=True)
class _SheetWords:
    title: str
    words: WordList
    has_header: bool

    @property
    def is_list(self) -> bool:
        """Whether the sheet has a word column, or mostly lines with words of one length."""
        entries = self.words.entries
        return self.has_header or sum(entry.is_uniform for entry in entries) > len(entries) / 2


def _choose_sheets(name: str, parts: list[_SheetWords], *, exhaustive: bool) -> list[_SheetWords]:
    lists = [part for part in parts if part.is_list] or [p for p in parts if p.words.entries]
    if not exhaustive:
        lists = [part for part in lists if part.has_header] or lists
    if len(lists) > 1 and not exhaustive:
        titles = ", ".join(part.title for part in lists)
        raise InputError(f"{name}: the sheets {titles} each hold words. Choose one with --sheet.")
    return lists or parts[:1]


def _read_sheet(
    name: str, sheets: list[Sheet], reading: ReadOptions, *, exhaustive: bool
) -> _SheetWords:
    sheet = sheets[0]
    headers, overrides = find_headers(reading, sheets, WORDS_LAYOUT)
    header = max(headers, key=lambda header: (header.match_score, len(header.texts)), default=None)
    if header and "word" in header.column_names and _is_table_header(header):
        table = read_below_header(name, header, WORDS_LAYOUT, overrides)
        texts = table.get_text("word")
        if "puzzle" in table:
            texts = correct_words(texts, read_puzzle_numbers(table))
        lines = dict(texts.items())
        if exhaustive:  # Above the header, or in a row with no word, a word may be in any column.
            all_lines = _read_lines(sheet)
            lines |= {
                row: line for row, line in all_lines if row < header.row or lines.get(row) == ""
            }
        words = _parse_lines(name, sorted(lines.items()), (sheet.note,), exhaustive=exhaustive)
        return _SheetWords(sheet.title, words, has_header=True)

    header_row = (
        header.row if header and any(header.column_names) and _is_list_header(header) else 0
    )
    first_row = (
        0 if exhaustive and "word" in (header.column_names if header else ()) else header_row
    )
    words = _parse_lines(name, _read_lines(sheet), (sheet.note,), exhaustive=exhaustive)
    entries = [
        entry if entry.row > first_row else entry._replace(drop_reason="a title")
        for entry in words.entries
        if entry.row != header_row or (exhaustive and entry.token.lower() == "words")
    ]
    return _SheetWords(sheet.title, replace(words, entries=entries), has_header=header_row > 0)


def _is_table_header(header: Header) -> bool:
    """Whether several columns are named. A row of words that includes "words" names none."""
    texts = [text for text in header.texts if text]
    is_words = len({len(text) for text in texts}) == 1 and all(map(str.isalpha, texts))
    return len(texts) > 1 and (not is_words or len(set(filter(None, header.column_names))) > 1)


def _is_list_header(header: Header) -> bool:
    """Whether ``header`` is a header, and not an entry such as "answer" on line 30."""
    above = [
        split_line(line).words
        for row, line in islice(_read_lines(header.sheet), header.row)
        if row < header.row
    ]
    above = [words for words in above if words]
    if len(above) > 1 or (above and len(above[0]) == 1):
        return False
    line = " ".join(header.texts)
    is_one_name = len(split_line(line).words) == 1 or "word" in header.column_names
    return not any(map(str.isdigit, line)) and (is_one_name == (sum(map(bool, header.texts)) == 1))


def _read_lines(sheet: Sheet) -> Iterator[tuple[int, str]]:
    """Yield each line with its number. Text is not parsed as CSV, so a stray quote is harmless."""
    if sheet.content:
        yield from enumerate(sheet.content.splitlines(), start=1)
        return
    for number, row in sheet.read_rows():
        yield number, ", ".join(format_value(normalize_cell(cell)) for cell in row if cell != "")


def _parse_lines(
    name: str, lines: Iterable[tuple[int, str]], notes: tuple[str, ...] = (), *, exhaustive: bool
) -> WordList:
    entries: list[Entry] = []
    for row, line in lines:
        words, remarks, links = split_line(line, exhaustive=exhaustive)
        is_uniform = len({len(word) for word in words}) == 1
        if words and all(len(word) < 3 for word in words):
            entries.append(Entry(line.strip(), row, drop_reason="a line with no word"))
        else:
            entries += [Entry(word, row, is_uniform) for word in words]
        entries += [Entry(remark, row, drop_reason=REASON_REMARK) for remark in remarks]
        entries += [Entry(link, row, drop_reason="a link") for link in links]
        limits.check_limit(name, len(entries), MAX_ENTRIES, "words")
    return WordList(name, entries, tuple(filter(None, notes)))
