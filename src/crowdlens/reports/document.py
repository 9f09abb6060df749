"""A report as data: a letter, then sections of sentences, figures and tables."""

import mmap
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

import pandas as pd

from crowdlens.charts import Figure, draw
from crowdlens.charts.figure import FORMATS
from crowdlens.core.errors import InputError, get_choice
from crowdlens.core.io.findings import format_value
from crowdlens.core.io.outputs import OutputFormat, create_csv_format
from crowdlens.core.progress import track_progress
from crowdlens.core.result import Result, TableFactories
from crowdlens.core.writing import to_csv
from crowdlens.reports.page import create_environment

MAX_LISTED_FINDINGS = 20
"""Above this count, findings are aggregated by reason."""


def _is_report(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b"<p>Made by crowdlens.</p>") >= 0


REPORT_FORMAT = OutputFormat(
    description="a crowdlens report", suffixes=(".html", ".htm"), recognize=_is_report
)


class Point(NamedTuple):
    """A paragraph of the letter: a short ``lead`` with the conclusion, then its ``text``."""

    lead: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Letter:
    """The first page."""

    to: str
    subject: str
    opening: str
    points: Sequence[Point]
    closing: str


@dataclass(frozen=True, eq=False)
class Section:
    """One question, and the evidence on it.

    Attributes
    ----------
    figures
        Keyed by file stem.
    tables
        Keyed by caption, with formatted cells.
    collapsed_figures
        The figures of earlier seasons, keyed by file stem. They are initially collapsed.
    """

    title: str
    text: Sequence[str] = ()
    figures: dict[str, Figure] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    collapsed_figures: dict[str, Figure] = field(default_factory=dict)


@dataclass
class Omissions:
    """The analyses that the data could not support, mapped to their error messages."""

    reasons: dict[str, str] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        """One sentence for each omitted analysis."""
        return [
            f"Left out: {description} ({reason.removesuffix('.')})."
            for description, reason in self.reasons.items()
        ]

    def run_or_skip[**P, T](
        self, description: str, analysis: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        """Call ``analysis``. On ``InputError``, record it under ``description`` and return None."""
        try:
            return analysis(*args, **kwargs)
        except InputError as error:
            self.reasons[description] = str(error)
            return None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Report(Result):
    """A report. Its main table lists the findings; each figure's table has the figure's name.

    Attributes
    ----------
    source
        The name of the data.
    simulated
        Whether to label the page and every figure as simulated.
    omitted
        A sentence on each analysis that the data could not support.
    inputs
        The input files, which saving never overwrites.
    """

    title: str
    source: str
    letter: Letter
    sections: Sequence[Section]
    simulated: bool = False
    omitted: Sequence[str] = ()
    inputs: Sequence[object] = ()

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Every figure, by name."""
        figures = {
            n: f for s in self.sections for n, f in (s.figures | s.collapsed_figures).items()
        }
        if not self.simulated:
            return figures
        return {n: replace(f, caption=f"Simulated data. {f.caption}") for n, f in figures.items()}

    @cached_property
    def html(self) -> str:
        """The report as one self-contained HTML page."""
        return create_environment().get_template("report.html").render(report=self)

    def get_table_factories(self) -> TableFactories:
        titles = [(name, figure.title) for name, figure in self.figures.items()]
        findings = pd.DataFrame(titles, columns=["figure", "finding"])
        return {"findings": findings.copy} | {n: f.table.copy for n, f in self.figures.items()}

    def plot(self, chart: str | None = None, **options: Any) -> Any:
        """Return the first chart of the report, or the one named."""
        return get_choice("chart", chart or next(iter(self.figures), ""), self.figures).chart

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the report as HTML. A file that is no report is replaced only with ``force``."""
        REPORT_FORMAT.write_file(path, self.html.encode(), self.inputs, force=force)

    def save_figures(
        self,
        folder: str | os.PathLike[str],
        formats: Iterable[str] = ("svg",),
        *,
        force: bool = False,
    ) -> None:
        """Write each figure in ``folder`` as ``svg``, ``png`` or ``pdf``, and its table as CSV.

        An existing file of another format is replaced only with ``force``.
        """
        formats = [formats] if isinstance(formats, str) else list(formats)
        output_formats = {
            suffix: get_choice("figure format", suffix, FORMATS) for suffix in formats
        }
        create_directory(folder)
        tables = {name: to_csv(figure.table).encode() for name, figure in self.figures.items()}
        for name, table in tables.items():
            for suffix, output_format in (
                output_formats | {"csv": create_csv_format(table)}
            ).items():
                output_format.validate_path(
                    Path(folder, f"{name}.{suffix}"), self.inputs, force=force
                )
        with track_progress("Saving figures", len(tables)) as advance:
            for name, table in tables.items():
                for suffix in output_formats:
                    self.figures[name].save(Path(folder, f"{name}.{suffix}"), force=force)
                create_csv_format(table).write_file(Path(folder, f"{name}.csv"), table, force=force)
                advance()


def create_directory(directory: str | os.PathLike[str]) -> None:
    """Create ``directory`` and its parents, unless they exist."""
    try:
        Path(directory).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"The directory {directory} could not be created: {error.strerror}."
        ) from error


def draw_supported(
    result: Result | None, *charts: str, prefix: str, **options: Any
) -> dict[str, Figure]:
    """Draw those of ``charts`` that ``result`` can support, keyed by file stem."""
    figures = {}
    for chart in charts if result is not None else ():
        with suppress(InputError):
            name = "-".join([prefix, chart, *map(str, options.values())]).replace("_", "-")
            figures[name] = draw(cast(Result, result), chart, **options)
    return figures


def build_findings_section(findings: pd.DataFrame, *text: str) -> Section:
    """Return the section that lists the reader's ``findings``, after the paragraphs ``text``."""
    if findings.empty:
        return Section("The data", [*text, "Nothing in the file had to be changed or left out."])
    if len(findings) > MAX_LISTED_FINDINGS:
        by_reason = findings.groupby("reason", sort=False)["row"].agg(["size", "first"])
        by_reason = (
            by_reason.nlargest(MAX_LISTED_FINDINGS, "size")
            .reset_index()
            .astype(object)
            .map(format_value)
        )
        cells = by_reason.set_axis(["Reason", "Values", "First row"], axis=1)
        text = (*text, f"The check command lists all {len(findings):,} findings with --findings.")
    else:
        cells = findings.astype(object).map(format_value).rename(columns=str.capitalize)
        cells["Used"] = cells["Used"].replace("", "left out")
    return Section("The data", text, tables={"What was corrected, left out or doubted": cells})


def format_closing(level: float) -> str:
    """Return the letter's closing paragraph, which explains intervals of probability ``level``."""
    return (
        f"Ranges in brackets are {100 * level:g}% intervals: the truth should lie inside them that "
        "often. The pages that follow give the evidence."
    )
