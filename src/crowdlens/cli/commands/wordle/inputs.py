"""The command that shows how a results file is read."""

from dataclasses import replace

from crowdlens.cli.app import wordle
from crowdlens.cli.display import print_result
from crowdlens.cli.options import File, Output, Reading
from crowdlens.cli.wordle_options import Corrections, Language, Mode


@wordle.command(name="check")
def check_results(
    file: File,
    /,
    *,
    findings: bool = False,
    mode: Mode = "all",
    corrections: Corrections = None,
    language: Language = "en",
    output: Output = Output(),
    reading: Reading = Reading(),
) -> None:
    """Print daily results as the models see them: cleaned, oldest first.

    Parameters
    ----------
    findings
        List each value that was changed or left out, and why.
    """
    from crowdlens.wordle.data.results import read_results

    results = read_results(
        file, mode=mode, corrections=corrections, language=language, reading=reading.options
    )
    print_result(results, replace(output, table="findings") if findings else output)
