"""The baseline for the vote benchmarks: the paper's sampler, one draw at a time."""

from functools import cache

import numpy as np
from scipy.stats import rankdata

from benchmarks.timing import DATA_DIRECTORY, measure_seconds
from crowdlens.votes.contest import Contest, read_contest

DWTS = DATA_DIRECTORY / "votes/2026_MCM_Problem_C_Data.csv"
PAPER_DRAWS, TIMED_DRAWS = 50_000, 250


def run_rejection_loop(contest: Contest, draw_count: int) -> int:
    """Sample, tally and test one vote vector at a time in every week. Return the accepted count."""
    rng, accepted = np.random.default_rng(0), []
    for week in contest.weeks:
        scores = contest.scores[week.rows]
        eliminated = set(np.flatnonzero(contest.outcomes[week.rows] == "eliminated"))
        for votes in rng.dirichlet(
            np.full(week.contestant_count, 5 + 100 / week.contestant_count), draw_count
        ):
            if week.rule.combine == "rank":
                estimate = rankdata(-votes, method="min")
                totals = rankdata(-scores, method="min") + estimate
                tied = np.flatnonzero(totals == totals.max())
                last = tied[estimate[tied].argmax()]
            else:
                estimate = votes
                totals = scores / scores.sum() + votes
                tied = np.flatnonzero(totals == totals.min())
                last = tied[votes[tied].argmin()]
            if last in eliminated:
                accepted.append(estimate)
    return len(accepted)


@cache
def time_paper_sampler() -> float:
    """Return the seconds for ``PAPER_DRAWS`` per week, extrapolated from ``TIMED_DRAWS``."""
    contest = read_contest(DWTS)
    return (
        measure_seconds(lambda: run_rejection_loop(contest, TIMED_DRAWS), repeats=2)
        * PAPER_DRAWS
        / TIMED_DRAWS
    )
