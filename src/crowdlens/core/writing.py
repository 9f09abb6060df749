"""Atomic file replacement, and serialization of tables to CSV and JSON."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from crowdlens.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

FORMULA_PATTERN = re.compile(r"['\s]*[=+\-@]")
"""Text that a spreadsheet would evaluate, or whose leading apostrophe the reader would strip."""


def check_output(path: str | os.PathLike[str], inputs: Iterable[object] = ()) -> None:
    """Raise ``InputError`` if ``path`` cannot be written or is one of ``inputs``."""
    target = Path(path)
    if not target.parent.is_dir():
        raise InputError(f"{target}: the directory {target.parent} does not exist.")
    if not target.exists():
        return
    if not target.is_file():
        raise InputError(f"{target} is not a regular file. Name a file to write.")
    paths = [Path(source) for source in inputs if isinstance(source, str | os.PathLike)]
    if any(source.exists() and source.samefile(target) for source in paths):
        raise InputError(f"{target} is an input. Name another file to write.")


@contextmanager
def replacing(path: str | os.PathLike[str], inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Yield a temporary path that atomically replaces ``path`` if the block succeeds."""
    check_output(path, inputs)
    target = Path(path).resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".crowdlens-") as directory:
            temporary_path = Path(directory, target.name)
            yield temporary_path
            with temporary_path.open("r+b") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, temporary_path)
            temporary_path.replace(target)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror or error}.") from error


def to_csv(frame: pd.DataFrame) -> str:
    """Return ``frame`` as CSV, with an apostrophe before text that matches ``FORMULA_PATTERN``.

    ``normalize_cell`` strips the apostrophe on reading.
    """
    escaped = frame.rename(columns=_escape_formula)
    for index, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            escaped.isetitem(index, frame.iloc[:, index].map(_escape_formula))
    return escaped.to_csv(index=False, lineterminator="\n", float_format="%.10g")


def _escape_formula(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA_PATTERN.match(value) else value


def to_json(frame: pd.DataFrame) -> str:
    """Return ``frame`` as a JSON list of rows, with dates as YYYY-MM-DD and NaN as null."""
    dates = frame.select_dtypes("datetime")
    formatted = frame.assign(**{name: dates[name].dt.strftime("%Y-%m-%d") for name in dates})
    return formatted.to_json(orient="records", force_ascii=False)
