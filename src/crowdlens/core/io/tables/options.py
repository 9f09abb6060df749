"""Resolution of ``--sheet`` and ``--columns`` across the files of one command."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

import pandas as pd

from crowdlens.core.errors import InputError, format_suggestion, get_choice
from crowdlens.core.io.reading import ReadOptions, Upload
from crowdlens.core.io.sources import open_sheets
from crowdlens.core.io.sources.sheets import Sheet, find_sheets
from crowdlens.core.io.tables.headers import Header, Layout, find_header

type OpenedFile = tuple[str, Sequence[Sheet], Layout]
"""A file's name, its sheets, and its expected layout."""


def share_read_options(reading: ReadOptions, *files: tuple[object, Layout]) -> ReadOptions:
    """Validate ``reading`` against all ``files``, and return it with ``shared`` set.

    Each file is a source and its layout; a source of None is skipped. Validation is skipped if any
    source is already parsed, since an option may have applied to that one.
    """
    given = [(source, layout) for source, layout in files if source is not None]
    if reading.shared or len(given) < 2 or (reading.sheet is None and not reading.columns):
        return reading
    opened = [
        (*open_sheets(source, reading.encoding), layout)
        for source, layout in given
        if isinstance(source, str | PathLike | Upload | pd.DataFrame)
    ]
    if len(opened) == len(given):
        validate_read_options(reading, opened)
    return replace(reading, shared=True)


def validate_read_options(reading: ReadOptions, files: Sequence[OpenedFile]) -> None:
    """Raise ``InputError`` for a requested sheet or column that none of ``files`` has."""
    names = list(dict.fromkeys(name for name, _, _ in files))
    prefix = f"{names[0]} has no" if len(names) == 1 else f"None of {', '.join(names)} has a"
    requested = reading.sheet
    titles = [sheet.title for _, sheets, _ in files for sheet in sheets if sheet.title]
    if requested and titles and not any(find_sheets(requested, sheets) for _, sheets, _ in files):
        remedy = f"Choose from: {', '.join(titles)}."
        raise InputError(
            f"{prefix} sheet {requested!r}.{format_suggestion(requested, titles)} {remedy}"
        )

    known = {column: None for _, _, layout in files for column in layout.columns}
    headers = [
        h for _, sheets, layout in files for h in _find_trial_headers(reading, sheets, layout)
    ]
    for column, text in reading.columns.items():
        if not any(layout.accepts_column(column) for _, _, layout in files):
            get_choice("name in --columns:", column, known)
        if not any(column in header.column_names for header in headers):
            candidates = [other for header in headers for other in header.texts if other != text]
            raise InputError(
                f"{prefix} column {text!r} to read as {column}."
                f"{format_suggestion(text, candidates)}"
            )


def find_headers(
    reading: ReadOptions, sheets: Sequence[Sheet], layout: Layout
) -> tuple[list[Header], dict[str, str]]:
    """Return the header of each of ``sheets``, and the ``reading.columns`` that they match."""
    trial_headers = _find_trial_headers(reading, sheets, layout)
    overrides = {
        column: text
        for column, text in reading.columns.items()
        if any(column in header.column_names for header in trial_headers)
    }
    return _find_sheet_headers(replace(reading, columns=overrides), sheets, layout), overrides


def _find_trial_headers(
    reading: ReadOptions, sheets: Sequence[Sheet], layout: Layout
) -> list[Header]:
    """Return the headers of ``sheets`` under all ``reading.columns`` that ``layout`` accepts."""
    overrides = {
        column: text for column, text in reading.columns.items() if layout.accepts_column(column)
    }
    headers = (
        _find_sheet_headers(replace(reading, columns=overrides), sheets, layout)
        if overrides
        else []
    )
    return [header for header in headers if header.texts is not layout.headerless_columns]


def _find_sheet_headers(
    reading: ReadOptions, sheets: Sequence[Sheet], layout: Layout
) -> list[Header]:
    selected = find_sheets(reading.sheet or "", sheets) or sheets
    return [header for sheet in selected if (header := find_header(sheet, layout, reading.columns))]
