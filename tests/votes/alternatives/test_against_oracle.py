import numpy as np
import pytest

from crowdlens.votes.alternatives.changes import Alternative
from crowdlens.votes.alternatives.search.candidates import build_full_grid
from crowdlens.votes.alternatives.search.criteria import count_criteria
from crowdlens.votes.alternatives.search.scoring import compute_rates
from crowdlens.votes.replay.methods import PosteriorMethod
from crowdlens.votes.rules import Rules
from tests.votes.alternatives import oracle

RULES = [
    Rules(),
    Rules(combine="rank"),
    Rules(combine="rank", judges_weight=0.3, tied_scores="dense", save=2),
    Rules(combine="rank", tie_break="judges", tied_scores="average", immunity=1),
    Rules(judges_weight=0.9, save=3, timing="last-week"),
    Rules(judges_weight=0.1, safety_net=3, save=2),
]


@pytest.mark.parametrize("rules", RULES)
def test_replay_matches_oracle_in_every_draw(irregular_fit, rules):
    rules = Alternative(rules).apply_to(irregular_fit.contest.rules)
    assert not irregular_fit.posterior.unexplained
    for season in irregular_fit.contest.seasons:
        replay = PosteriorMethod(irregular_fit, 100, 0).create_replay(season)
        replayed = replay.run_season(replay.build_plan(rules))
        expected = [
            oracle.compute_outcome(*draw)
            for draw in oracle.build_arguments(replay, rules, range(100))
        ]
        assert replayed.elimination_step.tolist() == [steps for steps, _ in expected]
        assert replayed.placement.argmin(axis=1).tolist() == [winner for _, winner in expected]


def count_oracle_criteria(
    weeks, available, scores, votes, lagged, save_coefficients, uniform_draws
):
    counts = np.zeros(4, dtype=int)
    replayed = oracle.replay_season(
        weeks, available, scores, votes, lagged, save_coefficients, uniform_draws
    )
    for step, (week_scores, week_votes, eliminated) in enumerate(replayed):
        for i in eliminated:
            boosted = week_votes | {i: 1.1 * week_votes[i]}
            counts[:3] += [
                oracle.compute_rank(week_scores[i], list(week_scores.values())) <= 3,
                oracle.compute_rank(week_votes[i], list(week_votes.values())) > 3,
                oracle.select_eliminated(
                    weeks[step][0], week_scores, boosted, 1, save_coefficients, uniform_draws[step]
                )
                != eliminated,
            ]
    winner = oracle.sort_by_total(weeks[-1][0], week_scores, week_votes)[-1]
    counts[3] = week_scores[winner] == min(week_scores.values()) < max(week_scores.values())
    return counts


def test_criterion_rates_match_oracle(irregular_fit):
    """The search shares the opening weeks between plans; the oracle recomputes them for each."""
    method, observed_rules = PosteriorMethod(irregular_fit, 40, 0), irregular_fit.contest.rules
    grid = build_full_grid(irregular_fit.contest)
    actual, _ = compute_rates(method, ["1"], [observed_rules], grid, seed=0, jobs=1)
    replay = method.create_replay("1")
    denominators = [sum(week.elimination_count for week in replay.panel.weeks)] * 3 + [1]
    for index in range(0, len(grid), 17):
        draws = oracle.build_arguments(
            replay, Alternative(grid[index]).apply_to(observed_rules), range(40)
        )
        expected = np.mean([count_oracle_criteria(*draw) for draw in draws], axis=0) / denominators
        assert actual[1 + index] == pytest.approx(expected), grid[index].name


def test_equal_plans_have_equal_counts(fit):
    replay = PosteriorMethod(fit, 40, 0).create_replay("1")
    plans = np.stack(
        [replay.build_plan(rules) for rules in (RULES[1], RULES[1], RULES[0], RULES[1])]
    )
    counts = count_criteria(replay.inputs, plans)
    assert (counts[:, [1, 3]] == counts[:, [0]]).all()
    assert (counts[:, 2] != counts[:, 0]).any()
