from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdlens.votes.bounds import compute_hard_bounds, find_feasible_shares
from crowdlens.votes.contest import Contest
from crowdlens.votes.likelihood import build_tally_rounds
from crowdlens.votes.rules import Rules
from tests.votes import oracle


def create_rounds(scores, outcomes, **rule):
    table = oracle.create_long_table(
        dict(zip("ABCDEF", zip(scores, outcomes, strict=True), strict=False))
    )
    return build_tally_rounds(Contest("test", table, Rules(**rule)))


weekly_outcomes = st.sampled_from(
    [
        ["eliminated", "safe", "safe", "safe", "safe"],
        ["eliminated", "eliminated", "safe", "safe", "safe"],
        ["eliminated", "bottom", "safe", "safe", "immune"],
        ["eliminated", "eliminated", "bottom", "safe", "safe"],
    ]
)
scores = st.lists(st.integers(1, 6), min_size=5, max_size=5)
final_outcomes = st.just(["eliminated", "finalist", "finalist", "finalist", "winner"])


@given(
    scores,
    weekly_outcomes | final_outcomes,
    st.sampled_from([0, 2, 3]),
    st.sampled_from([0.3, 0.5, 0.7]),
)
def test_rank_bounds_match_every_fan_order(scores, outcomes, save, weight):
    save = 0 if "winner" in outcomes else save
    ranks = np.array(list(permutations(range(1, 6))))
    total_ranks = oracle.rank_totals(scores, 1 / ranks, by_rank=True, weight=weight)
    feasible = ranks[oracle.matches_outcomes(total_ranks, outcomes, save=save)]
    rounds = create_rounds(scores, outcomes, combine="rank", save=save, judges_weight=weight)
    bounds, votes = compute_hard_bounds(rounds, 0), find_feasible_shares(rounds, 0)
    if not len(feasible):
        assert (bounds, votes) == (None, None)
        return
    assert bounds.rank_best.tolist() == feasible.min(axis=0).tolist()
    assert bounds.rank_worst.tolist() == feasible.max(axis=0).tolist()
    assert oracle.matches_outcomes(
        oracle.rank_totals(scores, votes[None], by_rank=True, weight=weight), outcomes, save=save
    )


def test_percent_bounds_match_a_manual_calculation():
    # A has 0.5 of the scores to B's 0.3 and C's 0.2, so B needs 0.2 more of the vote, and C 0.3.
    bounds = compute_hard_bounds(create_rounds([5, 3, 2], ["eliminated", "safe", "safe"]), 0)
    assert bounds.share_min == pytest.approx([0, 0.2, 0.3], abs=1e-6)
    assert bounds.share_max == pytest.approx([1 / 6, 0.7, 0.8], abs=1e-6)


@given(scores, weekly_outcomes, st.sampled_from([0, 2]))
def test_percent_bounds_contain_all_feasible_shares(scores, outcomes, save):
    votes = np.random.default_rng(0).dirichlet(np.full(5, 0.3), 20_000)
    votes = votes[
        oracle.matches_outcomes(
            oracle.rank_totals(scores, votes, by_rank=False), outcomes, save=save
        )
    ]
    rounds = create_rounds(scores, outcomes, save=save)
    if (bounds := compute_hard_bounds(rounds, 0)) is None:
        assert not len(votes)
        return
    assert ((votes >= bounds.share_min - 1e-6) & (votes <= bounds.share_max + 1e-6)).all()
    if (shares := find_feasible_shares(rounds, 0)) is not None or len(votes):
        assert oracle.matches_outcomes(
            oracle.rank_totals(scores, shares[None], by_rank=False), outcomes, save=save
        )
