"""The command that writes the votes report."""

from crowdlens.cli.app import votes
from crowdlens.cli.display import print_report_summary
from crowdlens.cli.options import Compute, File, Level, Reading
from crowdlens.cli.report_options import DEFAULT_REPORT_OPTIONS, ReportOptions
from crowdlens.cli.show_options import SavedFit, ShowRules


@votes.command(name="report")
def write_report(
    file: File,
    /,
    *,
    fit: SavedFit = None,
    level: Level = 0.9,
    destination: ReportOptions = DEFAULT_REPORT_OPTIONS,
    rules: ShowRules = ShowRules(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Write a memo to the producers, with its evidence, as one HTML file."""
    from crowdlens.reports import votes_report

    with compute.activate():
        path = destination.prepare_path("votes", [file, fit, rules.rules, rules.evidence])
        report = votes_report(file, fit=fit, level=level, **rules.to_keywords(reading, compute))
        destination.save_report(report, path)
    print_report_summary(report, path)
