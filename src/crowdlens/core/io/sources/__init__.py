"""Opening a path, standard input, an upload or a DataFrame as a list of sheets."""

import sys
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path

import pandas as pd

from crowdlens.core.errors import InputError, format_suggestion
from crowdlens.core.io import datasets, limits
from crowdlens.core.io.reading import Source, Upload, read_standard_input
from crowdlens.core.io.sources import text, workbooks
from crowdlens.core.io.sources.sheets import Rows, Sheet


def open_sheets(source: Source, encoding: str | None) -> tuple[str, list[Sheet]]:
    """Return the name and sheets of ``source``. The format follows from content, not suffix."""
    if isinstance(source, pd.DataFrame):
        return "the DataFrame", [Sheet(partial(_iterate_frame_rows, source))]
    file = source if isinstance(source, Upload) else _load_file(source)
    limits.check_limit(file.name, len(file.content), limits.MAX_BYTES, "bytes")
    if file.content.startswith(workbooks.SIGNATURES):
        return file.name, workbooks.read_worksheets(file)
    return file.name, text.read_text_sheets(file, encoding)


def _load_file(path: str | PathLike[str]) -> Upload:
    if path == "-":
        return read_standard_input(sys.stdin.buffer)
    file = Path(path)
    try:
        if str(path) in datasets.DATASETS and not file.is_file():
            file = datasets.fetch_dataset(str(path))
        with file.open("rb") as stream:
            return Upload(file.name, stream.read(limits.MAX_BYTES + 1))
    except FileNotFoundError:
        candidates = [
            *datasets.DATASETS,
            *(sibling.name for sibling in islice(file.parent.glob("*"), 999)),
        ]
        raise InputError(
            f"{path}: no such file.{format_suggestion(file.name, candidates)}"
        ) from None
    except OSError as error:
        raise InputError(f"{path} could not be read: {error.strerror}.") from error


def _iterate_frame_rows(frame: pd.DataFrame) -> Rows:
    if any(name is not None for name in frame.index.names) or frame.index.dtype.kind == "M":
        frame = frame.reset_index(allow_duplicates=True)
    yield 0, list(frame.columns)
    yield from enumerate(frame.itertuples(index=False, name=None), start=1)
