"""The claims of MCM 2026 team 2613579, each checked with the paper's own method."""

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import Source
from crowdlens.core.stats.claims import Claim
from crowdlens.votes.contest import read_contest
from crowdlens.votes.replay.methods import PlugInMethod
from crowdlens.votes.reproduction.claims import PAPER
from crowdlens.votes.reproduction.drivers import check_driver_claims
from crowdlens.votes.reproduction.rules import (
    check_case_claims,
    check_comparison_claims,
    check_design_claims,
)
from crowdlens.votes.reproduction.sampler import check_robustness_claims, check_sampler_claims
from crowdlens.votes.show import Show, read_show

__all__ = ["PAPER", "check_vote_claims"]

SEASONS = tuple(map(str, range(1, 35)))


def check_vote_claims(
    show: Source | Show, *, seed: int = 0, jobs: int | None = None
) -> list[Claim]:
    """Run the paper's methods on its contest file, and check its claims."""
    show = read_show(show)
    contest = read_contest(show, "dwts")
    required_columns = {"judge_score", "placement", "age", "industry", "partner", "home_state"}
    if contest.seasons != SEASONS or not required_columns <= set(contest.frame):
        raise InputError(
            f"{show.name} is not the contest file, which the paper's claims are about: it has "
            "seasons 1 to 34 of Dancing with the Stars, with ages, industries and partners."
        )
    plug_in = PlugInMethod.estimate(contest, seed)
    return [
        *check_sampler_claims(plug_in, seed, jobs),
        *check_robustness_claims(contest, seed, jobs),
        *check_comparison_claims(plug_in, seed, jobs),
        *check_case_claims(plug_in),
        *check_driver_claims(plug_in, jobs),
        *check_design_claims(plug_in, seed, jobs),
    ]
