"""The command that runs both domains on simulated data, offline."""

from typing import Annotated

from cyclopts import Parameter

from crowdlens.cli.app import app
from crowdlens.cli.display import format_table, print_note
from crowdlens.cli.options import Compute, Force


@app.command(name="demo")
def run_demo(
    *,
    output_directory: Annotated[str, Parameter(name=["--output", "-o"])] = "demo",
    force: Force = False,
    compute: Compute = Compute(),
) -> None:
    """Forecast words and infer fan votes on simulated data, and write both reports.

    Parameters
    ----------
    output_directory
        Where to put the simulated data and the reports.
    """
    from crowdlens import reports

    print_note(
        "Simulating a word game and a show. The first run also compiles, so it takes longer."
    )
    with compute.activate():
        result = reports.demo(output_directory, force=force, seed=compute.seed, jobs=compute.jobs)
    previews = [
        ("How hard will these words be?", "words", result.wordle.figures["shares-days"]),
        ("Who leaves this week?", "chances", result.votes.figures["validation-truth"]),
    ]
    for heading, table_name, validation_figure in previews:
        print(f"\n{heading} (simulated data, 90% intervals)\n")
        print(format_table(result.to_frame(table_name)), f"{validation_figure.title}.", sep="\n\n")
    print("\nThe reports, on the same simulated data:", *result.paths, sep="\n")
