"""Delimited text, such as CSV and TSV."""

import csv
import io
from functools import partial

from crowdlens.core.errors import InputError
from crowdlens.core.io import limits
from crowdlens.core.io.reading import Upload
from crowdlens.core.io.sources.sheets import Rows, Sheet

SEPARATORS = ",;\t|"
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1258"),
    *("cp874", "gb18030", "cp932", "cp949"),
)
"""The candidates for detection. Any other encoding needs ``--encoding``.

In a table that is mostly ASCII, chardet often prefers cp1250 or cp1257 to the more common cp1252
(it decodes "naïve" as "naļve"), and Big5 to GBK, so those three are omitted.
"""


def read_text_sheets(file: Upload, encoding: str | None) -> list[Sheet]:
    """Decode ``file``, and return one sheet for each of ``SEPARATORS`` that occurs in it."""
    codec = encoding or _detect_encoding(file)
    try:
        text = file.content.decode(codec).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"Unknown encoding {codec!r}. Try utf-8, cp1252 or gbk.") from None
    except UnicodeError:
        raise InputError(f"{file.name} is not {codec} text. Name it with --encoding.") from None
    limits.check_limit(file.name, max(map(text.count, "\r\n")), limits.MAX_LINES, "lines")
    max_line_length = max(map(len, io.StringIO(text, newline="")), default=0)
    limits.check_limit(file.name, max_line_length, limits.MAX_LINE_LENGTH, "characters in a line")
    is_certain = encoding or text.isascii() or codec.lower().startswith("utf")
    note = (
        ""
        if is_certain
        else f"{file.name} was read as {codec}. If letters look wrong, pass --encoding."
    )
    return [
        Sheet(
            partial(_iterate_rows, file.name, text, separator),
            separator=separator,
            note=note,
            content=text,
        )
        for separator in [separator for separator in SEPARATORS if separator in text] or [","]
    ]


def _detect_encoding(file: Upload) -> str:
    import chardet

    result = chardet.detect(file.content, include_encodings=ENCODINGS, max_bytes=limits.MAX_BYTES)
    if encoding := result["encoding"]:
        return encoding
    raise InputError(f"{file.name} is neither text nor a workbook. Save it as CSV or xlsx.")


def _iterate_rows(name: str, text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line_number = 1
    try:
        for row in reader:
            yield line_number, row
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, row {line_number}: {error}. Is a quotation mark left open?"
        ) from error
