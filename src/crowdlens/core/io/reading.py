"""The types of table source, and the options that disambiguate a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from os import PathLike
from typing import TYPE_CHECKING, BinaryIO

from crowdlens.core.io.limits import MAX_BYTES

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Upload:
    """A file held in memory. Its name appears in messages and is never opened."""

    name: str
    content: bytes = field(repr=False)


@lru_cache(maxsize=1)
def read_standard_input(stream: BinaryIO) -> Upload:
    """Return the content of ``stream``, which can be read only once but may be needed twice."""
    return Upload("standard input", stream.read(MAX_BYTES + 1))


type Source = str | PathLike[str] | Upload | pd.DataFrame
"""A path, ``-`` for standard input, a file in memory, or a DataFrame."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Options for a file that has more than one interpretation.

    Attributes
    ----------
    columns
        Each canonical column name, mapped to its header in the file.
    sheet
        The workbook's sheet.
    encoding
        The text encoding.
    day_first
        Whether 01/02/2024 is the first of February.
    shared
        Set by ``share_read_options``: a file ignores a ``sheet`` or ``columns`` that it lacks.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None
    day_first: bool | None = None
    shared: bool = False
