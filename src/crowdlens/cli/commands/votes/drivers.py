"""The command that estimates covariate effects on scores, votes and survival."""

from typing import Literal

from crowdlens.cli.app import votes
from crowdlens.cli.display import print_result
from crowdlens.cli.options import Compute, File, Level, Output, Reading
from crowdlens.cli.show_options import SavedFit, ShowRules
from crowdlens.votes.constants import DEFAULT_DRAWS


@votes.command(name="drivers")
def analyse_drivers(
    file: File,
    *,
    covariate: list[str] | None = None,
    method: Literal["posterior", "published"] = "posterior",
    fit: SavedFit = None,
    draws: int = DEFAULT_DRAWS,
    level: Level = 0.9,
    rules: ShowRules = ShowRules(),
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Show what age, partner and other columns do to scores, fan votes and survival.

    Parameters
    ----------
    covariate
        A column to study. Repeat it for several; all by default.
    method
        posterior, or published for the paper's regressions.
    draws
        How many draws to keep.
    """
    from crowdlens.votes.drivers import find_drivers

    with compute.activate():
        result = find_drivers(
            file,
            covariates=covariate,
            method=method,
            fit=fit,
            draws=draws,
            level=level,
            **rules.to_keywords(reading, compute),
        )
    print_result(result, output, extra_tables=["clear"])
