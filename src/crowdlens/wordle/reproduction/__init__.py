"""The claims of three papers on the 2022 contest data, compared with reimplementations."""

from crowdlens.core.errors import InputError, get_choice
from crowdlens.core.io.reading import Source
from crowdlens.core.stats.claims import Claim
from crowdlens.wordle.data.results import Results, read_results
from crowdlens.wordle.reproduction import arima_lstm, dirichlet, gru_forest

PAPERS = {paper.PAPER: paper.check_claims for paper in (dirichlet, gru_forest, arima_lstm)}


def check_wordle_claims(
    results: Source | Results, *, paper: str | None = None, seed: int = 0, jobs: int | None = None
) -> list[Claim]:
    """Run each paper's own methods on the contest data, and check its claims.

    Parameters
    ----------
    results
        The contest file.
    paper
        One of ``PAPERS``; all of them by default.
    """
    checks = PAPERS.values() if paper is None else [get_choice("paper", paper, PAPERS)]
    results = read_results(results)
    complete = results.days.dropna(subset=["word", "reported", "fail"])
    if len(complete) < 300 or set(complete["date"].dt.year) != {2022}:
        raise InputError(
            f"{results.name} is not the contest file, which the papers' claims are about: "
            "it has words, counts and shares from 2022-01-07 to 2022-12-31."
        )
    return [claim for check in checks for claim in check(results, seed=seed, jobs=jobs)]
