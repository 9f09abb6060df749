"""The command that writes the Wordle report."""

from crowdlens.cli.app import wordle
from crowdlens.cli.display import print_report_summary
from crowdlens.cli.options import Compute, File, Level, Reading
from crowdlens.cli.report_options import DEFAULT_REPORT_OPTIONS, ReportOptions
from crowdlens.cli.wordle_options import Corrections, Language, Mode


@wordle.command(name="report")
def write_report(
    file: File,
    /,
    *,
    word: tuple[str, ...] = (),
    date: str | None = None,
    until: str | None = None,
    fit: str | None = None,
    model: tuple[str, ...] = (),
    holidays: str = "US",
    mode: Mode = "all",
    language: Language = "en",
    corrections: Corrections = None,
    level: Level = 0.9,
    destination: ReportOptions = DEFAULT_REPORT_OPTIONS,
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Write a letter to the puzzle editor, with its evidence, as one HTML file.

    Parameters
    ----------
    word
        The word to forecast and explain. Repeat it to compare several.
    date
        That word's day, as YYYY-MM-DD; by default the day after the file's last.
    until
        The last day of the count's forecast; by default 60 days after the file's last.
    fit
        A file from `wordle fit`, to forecast the words with.
    model
        A model for the leaderboard of the seven shares, as in `wordle backtest`. Repeat it.
    holidays
        The country whose public holidays may move the count, or none.
    """
    from crowdlens.reports import wordle_report

    with compute.activate():
        path = destination.prepare_path("wordle", [file, fit, corrections])
        report = wordle_report(
            file, words=word, date=date, until=until, fit=fit, models=model, holidays=holidays,
            mode=mode, language=language, corrections=corrections, level=level,
            seed=compute.seed, jobs=compute.jobs, reading=reading.options,
        )  # fmt: skip
        destination.save_report(report, path)
    print_report_summary(report, path)
