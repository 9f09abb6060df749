"""The command that downloads the contest data sets."""

from typing import Annotated

from cyclopts import Parameter

from crowdlens.cli.app import app
from crowdlens.cli.display import print_result
from crowdlens.cli.options import Output


@app.command(name="data")
def download_data(
    *names: str,
    list_only: Annotated[bool, Parameter(name="--list")] = False,
    output: Output = Output(),
) -> None:
    """Download the contest files. Their names then work wherever a file does.

    Parameters
    ----------
    names
        dwts or wordle-2022; both by default.
    list_only
        Say where each is kept, and download nothing.
    """
    from crowdlens.core.io.datasets import fetch_data

    print_result(fetch_data(*names, download=not list_only), output)
