"""The command that checks the papers' claims."""

from crowdlens.cli.app import app
from crowdlens.cli.display import print_result
from crowdlens.cli.options import Compute, Output


@app.command(name="reproduce")
def reproduce_claims(
    *,
    paper: str | None = None,
    dwts: str = "dwts",
    wordle: str = "wordle-2022",
    output: Output = Output(),
    compute: Compute = Compute(),
) -> None:
    """Check the papers' claims: each published figure beside what its own method gives.

    Parameters
    ----------
    paper
        wordle-dirichlet, wordle-gru-forest, wordle-arima-lstm or dwts-votes; all by default.
    dwts
        The path of 2026_MCM_Problem_C_Data.csv. By default it is downloaded once.
    wordle
        The path of Problem_C_Data_Wordle.xlsx. By default it is downloaded once.
    """
    from crowdlens.reports import reproduction

    with compute.activate():
        result = reproduction.reproduce(
            paper, dwts=dwts, wordle=wordle, seed=compute.seed, jobs=compute.jobs
        )
    print_result(result, output, extra_tables=["summary"])
