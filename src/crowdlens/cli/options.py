"""The options that many commands share."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import ReadOptions
from crowdlens.core.parallel import cluster
from crowdlens.core.progress import show_progress_bar

type File = Annotated[
    str, Parameter(allow_leading_hyphen=True, help="A CSV, TSV or workbook, or - for stdin.")
]
type Force = Annotated[
    bool,
    Parameter(
        help="Replace an existing output that this command did not write, but never an input.",
        show_default=False,
    ),
]
type Level = Annotated[
    float,
    Parameter(validator=validators.Number(gt=0, lt=1), help="The probability of each interval."),
]


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    """How a result is printed.

    Parameters
    ----------
    format
        A table to read, or CSV or JSON for other programs.
    table
        Print the table with this name instead of the main one.
    """

    format: Literal["table", "csv", "json"] = "table"
    table: str | None = None


@Parameter(name="*", group="Ambiguous files")
@dataclass(frozen=True, kw_only=True)
class Reading:
    """How an ambiguous file is read.

    Parameters
    ----------
    columns
        Which header holds what, such as "date=Tag,word=Wort".
    sheet
        The workbook's sheet.
    encoding
        The text encoding, such as cp1252.
    day_first
        Whether 01/02/2024 is 1 February or 2 January.
    """

    columns: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    day_first: Annotated[bool | None, Parameter(negative="--month-first")] = None

    @property
    def options(self) -> ReadOptions:
        """The equivalent ``ReadOptions``."""
        pairs = [pair.partition("=") for pair in self.columns.split(",")] if self.columns else []
        if not all(header for _, _, header in pairs):
            raise InputError('--columns takes pairs such as "date=Tag,word=Wort".')
        return ReadOptions(
            columns={name.strip(): header.strip() for name, _, header in pairs},
            sheet=self.sheet,
            encoding=self.encoding,
            day_first=self.day_first,
        )


@Parameter(name="*", group="Computing")
@dataclass(frozen=True, kw_only=True)
class Compute:
    """Where work runs. Only the seed changes the answer.

    Parameters
    ----------
    seed
        The random seed.
    jobs
        How many cores to use; all of them by default.
    cluster
        The address of a Dask scheduler to run on.
    """

    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0
    jobs: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None
    cluster: str | None = None

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Run a ``with`` block under one progress bar, on the Dask ``cluster`` if one is set."""
        with cluster(self.cluster) if self.cluster else nullcontext(), show_progress_bar():
            yield
