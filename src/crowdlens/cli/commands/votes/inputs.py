"""Commands that check a show's file, or create one."""

from dataclasses import replace
from typing import Annotated, Literal

from cyclopts import Parameter

from crowdlens.cli.app import votes
from crowdlens.cli.display import print_note, print_result
from crowdlens.cli.options import File, Force, Output, Reading


@votes.command(name="check")
def check_show(
    file: File,
    /,
    *,
    findings: bool = False,
    output: Output = Output(),
    reading: Reading = Reading(),
) -> None:
    """Print a show as the models see it: a row for each contestant in each week.

    Parameters
    ----------
    findings
        List each value that was changed or left out, and why.
    """
    from crowdlens.votes.show import read_show

    result = read_show(file, reading=reading.options)
    print_result(result, replace(output, table="findings") if findings else output)


@votes.command(name="template")
def create_template(
    *contestants: str,
    season: str = "current",
    weeks: int = 1,
    judges: Annotated[bool, Parameter(negative="--no-judges")] = True,
    output_path: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    force: Force = False,
    format: Literal["table", "csv", "json"] = "csv",
) -> None:
    """Start a file for the season that you are watching.

    Parameters
    ----------
    contestants
        Their names. Without any, you get a small example to type over.
    season
        The season's label. Its number picks the rules that a preset had then.
    weeks
        How many weeks to lay out for the named contestants.
    judges
        Whether the show has judges' scores.
    output_path
        Write a new CSV file instead of printing.
    format
        How to print it.
    """
    from crowdlens.votes.show import templates

    result = templates.template(contestants, season=season, weeks=weeks, judges=judges)
    if output_path is None:
        print_result(result, Output(format=format))
        return
    result.save(output_path, force=force)
    for line in (f"Wrote {output_path}.", *result.notes):
        print_note(line)
