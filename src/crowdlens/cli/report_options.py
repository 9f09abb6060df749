"""The output options of the two ``report`` commands."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from crowdlens.cli.options import Force
from crowdlens.core.errors import InputError

if TYPE_CHECKING:
    from crowdlens.reports import Report


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    """Where a report goes.

    Parameters
    ----------
    output
        The HTML file to write; by default wordle-report.html or votes-report.html.
    figures
        A directory in which to save each chart too, with its table as CSV.
    figure_format
        The kind of file for each chart; svg by default. Repeat it for several.
    """

    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None
    figures: str | None = None
    figure_format: tuple[Literal["svg", "png", "pdf"], ...] = ()
    force: Force = False

    def prepare_path(self, domain: str, inputs: list[str | None]) -> Path:
        """Validate and return the report's path, and create the directory for figures.

        Call it before the analyses, so that an invalid path fails fast.
        """
        from crowdlens.charts.rendering import load_vega_bundle
        from crowdlens.reports.document import REPORT_FORMAT, create_directory

        if self.figure_format and not self.figures:
            raise InputError("--figure-format needs --figures, the directory to save charts in.")
        path = Path(self.output or f"{domain}-report.html")
        REPORT_FORMAT.validate_path(path, inputs, force=self.force)
        if path.suffix.lower() not in REPORT_FORMAT.suffixes:
            raise InputError(f"{path}: a report is a web page, so its name must end in .html.")
        load_vega_bundle()  # Fail fast if the renderer cannot run.
        if self.figures:
            create_directory(self.figures)
        return path

    def save_report(self, report: Report, path: Path) -> None:
        """Write ``report`` to ``path``, and its figures if ``figures`` is set."""
        report.save(path, force=self.force)
        if self.figures:
            report.save_figures(self.figures, self.figure_format or "svg", force=self.force)


DEFAULT_REPORT_OPTIONS = ReportOptions()
