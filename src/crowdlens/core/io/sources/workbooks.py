"""Workbooks: xlsx, xls and ods."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from crowdlens.core.errors import InputError
from crowdlens.core.io import limits
from crowdlens.core.io.reading import Upload
from crowdlens.core.io.sources.sheets import Rows, Sheet

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ZIP = b"PK\x03\x04"
SIGNATURES = (_ZIP, b"\xd0\xcf\x11\xe0")

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^<>]*? )??r="([A-Z]{1,3})(\d{1,7})"[^<>/]*>(?!</)')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell)?([ />][^<>]*)")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,18})"')
_AREA_UNIT = "cells up to a sheet's last one (is there a stray cell far from the table?)"


def read_worksheets(file: Upload) -> list[Sheet]:
    """Return the worksheets of ``file``. Each is loaded lazily by its ``read_rows``."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with _translate_errors(file):
        if file.content.startswith(_ZIP):
            _check_unpacked_size(file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    titles = [
        sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
    ]

    @lru_cache(maxsize=1)
    def load_sheet(title: str) -> CalamineSheet:
        return workbook.get_sheet_by_name(title, load_merged_cells=False)

    def iterate_rows(title: str) -> Rows:
        with _translate_errors(file):
            sheet = load_sheet(title)
            limits.check_limit(
                file.name, sheet.height * sheet.width, limits.MAX_SHEET_AREA, _AREA_UNIT
            )
            yield from enumerate(sheet.iter_rows(preserve_errors=True), start=1)

    return [Sheet(partial(iterate_rows, title), title) for title in titles]


@contextmanager
def _translate_errors(file: Upload) -> Iterator[None]:
    """Convert any exception from a corrupt workbook, or a Rust panic, to ``InputError``."""
    try:
        yield
    except BaseException as error:
        should_propagate = isinstance(
            error, InputError | KeyboardInterrupt | SystemExit | GeneratorExit
        )
        if should_propagate:
            raise
        raise InputError(
            f"{file.name} is damaged, has a password or is no workbook ({error}). "
            "Save it again as xlsx or CSV."
        ) from error


def _check_unpacked_size(file: Upload) -> None:
    from zipfile import ZipFile

    with ZipFile(io.BytesIO(file.content)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.check_limit(file.name, size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")
        for part in archive.namelist():
            if part.startswith("xl/worksheets/") or part == "content.xml":
                measure_area = _measure_ods_area if part == "content.xml" else _measure_xlsx_area
                limits.check_limit(
                    file.name, measure_area(archive.read(part)), limits.MAX_SHEET_AREA, _AREA_UNIT
                )


def _measure_ods_area(xml: bytes) -> int:
    """Return rows times columns, up to the last filled cell, summed over the sheets.

    One tag may represent a million empty rows, and all sheets are loaded at once.
    """
    areas = [0]
    row = column = width = 0
    for tag in _ODS_TAG.finditer(xml):
        kind, attributes = tag.groups()
        repeats = int(match[1]) if (match := _ODS_REPEATS.search(attributes)) else 1
        if kind is None:
            areas.append(0)
            row = width = 0
        elif kind == b"-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value-type" in attributes:
                width = max(width, column)
                areas[-1] = row * width
    return sum(areas)


def _measure_xlsx_area(xml: bytes) -> int:
    """Return rows times columns, up to the last filled cell of an xlsx sheet."""
    columns, last_row = set(), b"0"
    for cell in _FILLED_CELL.finditer(xml):
        column, last_row = cell.groups()
        columns.add(column)
    column_numbers = (
        sum((c - 64) * 26**n for n, c in enumerate(reversed(name))) for name in columns
    )
    return int(last_row) * max(column_numbers, default=0)
