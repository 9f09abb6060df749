import numpy as np
import pytest

from crowdlens.votes.contest import read_contest
from crowdlens.votes.inference.rejection import Rejection
from tests.votes import oracle

SEASON = oracle.create_long_table(
    {
        "A": (24, "safe"),
        "B": (21, "eliminated"),
        "C": (18, "eliminated"),
        "D": (22, "safe"),
        "E": (20, "safe"),
    },
    {"A": (22, "safe"), "D": (23, "eliminated"), "E": (21, "safe")},
)


@pytest.mark.parametrize("rules", ["percent", "rank"])
def test_matches_the_published_algorithm(rules):
    rng, support = np.random.default_rng(5), {}
    estimates = Rejection().estimate_weeks(read_contest(SEASON, rules), seed=0)
    for (_, week), estimate in zip(SEASON.groupby("week"), estimates, strict=True):
        contestant_count, names = len(week), week["contestant"]
        if not support:
            alpha = [5 + 100 / contestant_count] * contestant_count
        else:
            alpha = [
                5
                + (5 * (contestant_count + 1 - support[n]) if rules == "rank" else 100 * support[n])
                for n in names
            ]
        draws = rng.dirichlet(alpha, 50_000)
        last_indices = oracle.rank_totals(
            week["judge_score"], draws, by_rank=rules == "rank"
        ).argmin(axis=1)
        accepted = draws[(week["outcome"] == "eliminated").to_numpy()[last_indices]]
        accepted = (-accepted).argsort().argsort() + 1 if rules == "rank" else accepted
        support = dict(zip(names, accepted.mean(axis=0), strict=True))
        assert estimate.accepted_count == pytest.approx(len(accepted), abs=6 * len(accepted) ** 0.5)
        error = np.abs(estimate.support - accepted.mean(axis=0))
        assert (error <= 6 * accepted.std(axis=0) / len(accepted) ** 0.5 + 1e-12).all()
