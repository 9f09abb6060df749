"""The four papers' claims, each beside what the paper's own method gives."""

from dataclasses import asdict, dataclass

import pandas as pd

from crowdlens.core.errors import get_choice
from crowdlens.core.io.reading import Source
from crowdlens.core.result import Result, TableFactories
from crowdlens.core.stats.claims import Claim
from crowdlens.votes.reproduction import PAPER as VOTES_PAPER
from crowdlens.votes.reproduction import check_vote_claims
from crowdlens.votes.show import read_show
from crowdlens.wordle.reproduction import PAPERS as WORDLE_PAPERS
from crowdlens.wordle.reproduction import check_wordle_claims

PAPERS = (*WORDLE_PAPERS, VOTES_PAPER)
VERDICTS = {True: "yes", False: "no", None: "untestable"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Reproduction(Result):
    """Tables: the ``claims``, and a ``summary`` of how many reproduce in each paper."""

    claims: tuple[Claim, ...]

    def get_table_factories(self) -> TableFactories:
        return {"claims": self._tabulate_claims, "summary": self._count_verdicts}

    def _tabulate_claims(self) -> pd.DataFrame:
        return pd.DataFrame(
            asdict(claim) | {"reproduces": VERDICTS[claim.reproduces]} for claim in self.claims
        )

    def _count_verdicts(self) -> pd.DataFrame:
        papers = self._tabulate_claims().groupby("paper", sort=False)["reproduces"]
        counts = {
            verdict: papers.agg(lambda s, v=verdict: s.eq(v).sum()) for verdict in VERDICTS.values()
        }
        return pd.DataFrame({"claims": papers.size(), **counts}).reset_index()


def reproduce(
    paper: str | None = None,
    *,
    dwts: Source = "dwts",
    wordle: Source = "wordle-2022",
    seed: int = 0,
    jobs: int | None = None,
) -> Reproduction:
    """Run each paper's methods as published on its contest file, and check its claims.

    Parameters
    ----------
    paper
        One of ``PAPERS``; all of them by default. Only the file that it needs is read.
    dwts, wordle
        The contest files. By these names they come from the cache that ``crowdlens data`` fills.
    """
    if paper is not None:
        paper = get_choice("paper", paper.replace("_", "-"), {name: name for name in PAPERS})
    # Read first, so that an invalid file fails before the Wordle models run.
    show = read_show(dwts) if paper in (None, VOTES_PAPER) else None
    claims = (
        []
        if paper == VOTES_PAPER
        else check_wordle_claims(wordle, paper=paper, seed=seed, jobs=jobs)
    )
    if show is not None:
        claims += check_vote_claims(show, seed=seed, jobs=jobs)
    verdicts = [claim.reproduces for claim in claims if claim.reproduces is not None]
    note = (
        f"{sum(verdicts)} of {len(verdicts)} testable claims reproduce. Our figures come from each "
        "paper's own method, and are in-sample wherever the paper's are."
    )
    return Reproduction(claims=tuple(claims), notes=(note,))
