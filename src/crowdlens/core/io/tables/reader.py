"""Reading a table: selection of its sheet or separator, header, rows and columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from crowdlens.core.errors import InputError
from crowdlens.core.io import limits
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.sources import open_sheets
from crowdlens.core.io.tables.cells import Cell, normalize_cell, normalize_text
from crowdlens.core.io.tables.headers import Header, Layout, normalize_header
from crowdlens.core.io.tables.options import find_headers, validate_read_options
from crowdlens.core.io.tables.table import Table


def read_table(source: Source, layout: Layout, *, reading: ReadOptions = ReadOptions()) -> Table:
    """Read the table that ``layout`` describes, wherever it is in ``source``.

    The header is the row that matches the most columns of ``layout``. The same criterion selects
    the sheet of a workbook and the separator of a text file.
    """
    name, sheets = open_sheets(source, reading.encoding)
    if not reading.shared:
        validate_read_options(reading, [(name, sheets, layout)])
    headers, overrides = find_headers(reading, sheets, layout)
    header, note = _choose_header(name, headers, layout)
    table = read_below_header(name, header, layout, overrides)
    return replace(table, notes=(note,) if note else ())


def read_below_header(
    name: str, header: Header, layout: Layout, overrides: Mapping[str, str]
) -> Table:
    """Return the table under ``header``. ``overrides`` is its part of ``--columns``."""
    for column, text in overrides.items():
        if column not in header.column_names:
            raise InputError(f"{name} has no column {text!r} in its header, row {header.row}.")

    rows = _read_data_rows(name, header)
    columns = list(zip_longest(*rows.values(), fillvalue=""))
    columns += [("",) * len(rows)] * (len(header.texts) - len(columns))
    indices = _map_column_indices(name, header, columns, layout)
    indices = dict(sorted(indices.items(), key=lambda item: item[1]))
    table = Table(
        name=name,
        kind=layout.kind,
        rows=list(rows),
        cells={column: columns[index] for column, index in indices.items()},
        headers={column: header.texts[index] for column, index in indices.items()},
        extras=tuple(column for column in indices if column not in layout.columns),
        separator=header.sheet.separator,
        has_header=not header.is_implicit,
        is_truncated=header.sheet.ends_mid_line and _is_last_row_shortest(rows, header),
    )
    table.require_columns(*layout.required)
    if not rows:
        raise InputError(f"{name} has no rows below its header.")
    return table


def _choose_header(name: str, headers: list[Header], layout: Layout) -> tuple[Header, str]:
    """Return the best of ``headers``, and a note on the selected sheet or encoding."""
    if not headers:
        raise InputError(f"{name} is empty.")
    matching = [
        h for h in headers if h.match_score > (0, 0) and h.texts is not layout.headerless_columns
    ]
    best = max(matching or headers, key=lambda header: (header.match_score, len(header.texts)))
    if not best.sheet.title or len(headers) == 1:
        return best, best.sheet.note
    tied_titles = [
        header.sheet.title
        for header in matching or headers
        if header.match_score == best.match_score
    ]
    if any(best.column_names) and len(tied_titles) > 1:
        raise InputError(
            f"{name}: the sheets {', '.join(tied_titles)} each look like {layout.kind}. "
            "Choose one with --sheet."
        )
    return best, f"{name}: read the sheet {best.sheet.title}. For another, pass --sheet."


def _read_data_rows(name: str, header: Header) -> dict[int, list[Cell]]:
    """Return the non-empty rows below ``header`` by row number, skipping repeats of it."""
    width = len(header.texts)
    raw_rows = {}
    for row_number, row in header.sheet.read_rows():
        if row_number > header.row and row.count("") < len(row):
            overflow = row[limits.MAX_COLUMNS :]
            if overflow.count("") < len(overflow):
                limits.check_limit(name, len(row), limits.MAX_COLUMNS, "columns")
            if header.sheet.separator and (any(header.column_names) or header.is_implicit):
                _validate_row(f"{name}, row {row_number}", row, header)
            raw_rows[row_number] = row[:width]
            limits.check_limit(name, len(raw_rows), limits.MAX_ROWS, "rows")
            limits.check_limit(name, len(raw_rows) * width, limits.MAX_CELLS, "cells")
    rows = ((row_number, list(map(normalize_cell, row))) for row_number, row in raw_rows.items())
    header_cells = list(header.texts) if width > 1 else None
    return {n: cells for n, cells in rows if cells.count("") < len(cells) and cells != header_cells}


def _is_last_row_shortest(rows: dict[int, list[Cell]], header: Header) -> bool:
    """Whether the last row has fewer cells than the header, and than every other row of data."""
    *widths, last_width = [len(header.texts), *map(len, rows.values())]
    return bool(rows) and last_width < min(width for width in widths if width > 1 or widths[0] == 1)


def _validate_row(location: str, row: Sequence[object], header: Header) -> None:
    """Raise ``InputError`` if ``row`` has surplus cells or an unclosed quotation mark."""
    separator, width = header.sheet.separator, len(header.texts)
    if any(map(normalize_cell, row[width:])):
        raise InputError(
            f"{location} has {len(row)} cells, but the header has {width}. "
            f"Put quotation marks around a value that holds {separator!r}."
        )
    last = str(row[-1]).replace("\r", "\n")
    if "\n" in last and last.partition("\n")[2].count(separator) >= width - 1:
        raise InputError(f"{location}: a quotation mark is left open.")


def _map_column_indices(
    name: str, header: Header, columns: Sequence[Sequence[Cell]], layout: Layout
) -> dict[str, int]:
    """Return each column's index, by its canonical name or else its header in snake case."""
    indices: dict[str, int] = {}
    for column in filter(None, dict.fromkeys(header.column_names)):
        candidates = [
            index for index, column_name in enumerate(header.column_names) if column_name == column
        ]
        candidates = [
            i for i in candidates if normalize_header(header.texts[i]) == normalize_header(column)
        ] or candidates
        if len({columns[index] for index in candidates}) > 1:
            first, second = (header.texts[index] for index in candidates[:2])
            remedy = (
                "Delete one" if first == second else f'Choose with --columns "{column}={first}"'
            )
            cause = f"both {first!r} and {second!r} could hold {column}"
            raise InputError(f"{name}, row {header.row}: {cause}. {remedy}.")
        indices[column] = candidates[0]
    # An unselected candidate is an extra column, unless it duplicates the selected one.
    assigned = {
        index
        for index, column_name in enumerate(header.column_names)
        if column_name and columns[index] == columns[indices[column_name]]
    }
    for index, text in enumerate(header.texts):
        if index not in assigned:
            column = normalize_text(text).replace(" ", "_") or f"unnamed_{index}"
            is_duplicate = column in indices or column in layout.columns
            indices[f"{column}__{index + 1}" if is_duplicate else column] = index
    return indices
