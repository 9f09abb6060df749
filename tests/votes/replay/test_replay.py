import numpy as np
import pytest

from crowdlens.votes.contest import read_contest
from crowdlens.votes.count import ELIMINATE_LOWER_SCORE
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.inference.predictive import build_posterior_predictive
from crowdlens.votes.replay.panel import build_observed_panel, impute_panel
from crowdlens.votes.replay.seasons import SeasonReplay, create_replay_inputs, replay_season
from crowdlens.votes.rules import Rules
from crowdlens.votes.simulation import simulate_show
from tests.votes.oracle import create_long_table

# Scores and votes of A to E in each week, with no eliminations. Weeks 1 and 2 each eliminate one
# contestant, and week 3 is the final.
SCORES = [[30, 25, 20, 15, 10], [28, 30, 18, 14, 10], [30, 28, 22, 20, 18]]
VOTES = [[5, 14, 15, 16, 50], [6, 9, 20, 25, 40], [12, 13, 20, 25, 30]]


def run_example_season(**settings):
    """Return the names by placement, in a show whose observed eliminations are A, then B."""
    show = create_long_table(
        {name: (1, "eliminated" if name == "A" else "safe") for name in "ABCDE"},
        {name: (1, "eliminated" if name == "B" else "safe") for name in "BCDE"},
        {name: (1, "winner" if name == "E" else "finalist") for name in "CDE"},
    )
    panel = build_observed_panel(read_contest(show, "percent"), "1", np.ones((1, len(show))))
    inputs = create_replay_inputs(panel, np.array([ELIMINATE_LOWER_SCORE]))._replace(
        available=np.ones((3, 5), dtype=bool),
        scores=np.array([SCORES], dtype=float),
        votes=np.array([VOTES], dtype=float),
    )
    replay = SeasonReplay(panel, inputs, np.zeros(3, dtype=bool))
    placement = replay.run_season(replay.build_plan(Rules.model_validate(settings))).placement[0]
    return "".join(np.array(panel.names)[placement.argsort()])


@pytest.mark.parametrize(
    ("settings", "expected_order"),
    [
        # Totals 35, 39, 35, 31, 60: D. Then 40.6, 46.9, 47.6, 65.0: A. Final 61.8, 64.1, 74.1.
        ({}, "ECBAD"),
        # Votes alone: A, then B, and the final goes by 20, 25, 30.
        ({"judges_weight": 0}, "EDCBA"),
        # Scores alone: E, then D, and the final goes by 30, 28, 22.
        ({"judges_weight": 1}, "ABCDE"),
        # All five tie on 6, and A has the fewest votes. Then four tie on 5, and three on 4.
        ({"combine": "rank"}, "EDCBA"),
        # The tie goes against E's score. Then 6, 4, 5, 5: A. The final ties, and goes by scores.
        ({"combine": "rank", "tie_break": "judges"}, "BCDAE"),
        # The ties put A and B at the bottom, and B scored less. Then A and C: C. The final ties
        # and goes by the votes.
        ({"combine": "rank", "save": 2}, "EDACB"),
        # From A, B and C the judges eliminate C. Then 6, 4, 5, 5: from A, D and E, E.
        ({"combine": "rank", "save": 3}, "DBAEC"),
        # A and C tie on 35, so A, with fewer votes, faces the judges with D: D. Then A and B: A.
        ({"save": 2}, "ECBAD"),
        # The bottom three hold a top scorer in both weeks, so their lowest scorer is eliminated.
        ({"judges_weight": 0, "safety_net": 3}, "EBADC"),
        # A is immune, so B is eliminated; A then has the top score again, and C is eliminated.
        ({"judges_weight": 0, "immunity": 1}, "EDACB"),
        # Votes alone eliminate A. From week 2 the scores do: E, and the final goes 28, 22, 20.
        ({"judges_weight": 0, "when": [{"weeks": "2-", "judges_weight": 1}]}, "BCDEA"),
        # Week 1: D. Week 2 adds week 1: scores 58, 55, 38, 20 of 171, and shares 7.1, 14.1,
        # 22.6, 56.2 percent make 41.0, 46.3, 44.9, 67.9: A.
        ({"when": [{"weeks": 2, "carry_over": True}]}, "ECBAD"),
        # Week 1: D. Week 2 follows week 1 without D: 41.2, 46.1, 41.4, 71.3: A.
        ({"timing": "last-week"}, "ECBAD"),
    ],
)
def test_placements_match_hand_calculation(settings, expected_order):
    assert run_example_season(**settings) == expected_order


def assert_reproduces_observed_outcomes(fit):
    contest = fit.contest
    predictive = build_posterior_predictive(contest, fit.posterior, fit.prior, len(fit.shares))
    for season in contest.seasons:
        rng = np.random.default_rng(0)
        panel = impute_panel(predictive, season, rng)
        replayed, eliminated = (
            replay_season(predictive, panel, contest.rules, rng),
            panel.outcomes == "eliminated",
        )
        assert (
            replayed.elimination_step
            == np.where(eliminated.any(axis=0), eliminated.argmax(axis=0), -1)
        ).all()
        assert (replayed.placement[:, (panel.outcomes == "winner").any(axis=0)] == 1).all()


def test_observed_rules_reproduce_dwts_outcomes_in_every_draw(dwts_fit):
    assert_reproduces_observed_outcomes(dwts_fit)


def test_observed_rules_reproduce_outcomes_with_announced_bottom_groups(dwts_file, real_data):
    contest = read_contest(dwts_file, evidence=real_data / "votes/dwts_announced.csv")
    assert_reproduces_observed_outcomes(
        infer(contest.select_seasons(["5", "14", "22", "28", "30", "31"]), draws=200)
    )


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        ("strictly_21", "strictly"),
        ("x_factor_5_9", "x-factor"),
        ("eurovision_2016_2018", "eurovision"),
    ],
)
def test_observed_rules_reproduce_outcomes_of_other_shows(real_data, file, rules):
    assert_reproduces_observed_outcomes(
        infer(real_data / f"votes/{file}.csv", rules=rules, draws=400)
    )


def test_observed_rules_reproduce_outcomes_with_unannounced_saves():
    rules = Rules(combine="rank", save=3, timing="unknown")
    show = simulate_show(3, 8, rules=rules).replace({"outcome": {"bottom": "safe"}})
    assert_reproduces_observed_outcomes(infer(show, rules=rules, draws=200))


def test_imputed_scores_and_votes_correlate_with_observed_values():
    fit = infer(simulate_show(8, 10, seed=4), rules="percent", draws=200)
    predictive, before, after = (
        build_posterior_predictive(fit.contest, fit.posterior, fit.prior, 200),
        [],
        [],
    )
    for season in fit.contest.seasons:
        panel = impute_panel(predictive, season, np.random.default_rng(0))
        is_observed = panel.row >= 0
        assert (panel.scores[:, is_observed] == fit.contest.scores[panel.row[is_observed]]).all()
        means = np.stack([panel.scores, np.log(panel.votes)]).mean(axis=1)
        centred = means - means[..., is_observed[-1]].mean(axis=2, keepdims=True)
        for step, contestant in np.argwhere(panel.outcomes == "eliminated"):
            before.append(centred[:, : step + 1, contestant].mean(axis=1))
            after.append(centred[:, step + 1, contestant])
    for past, future in zip(np.transpose(before), np.transpose(after), strict=True):
        assert np.corrcoef(past, future)[0, 1] > 0.6
        assert future.mean() == pytest.approx(past.mean(), rel=0.5)


def test_imputed_fractional_scores_are_not_rounded():
    show = simulate_show(1, 6).eval("judge_score = judge_score / 40.5")
    fit = infer(show, rules="percent", draws=40)
    predictive = build_posterior_predictive(fit.contest, fit.posterior, fit.prior, 40)
    panel = impute_panel(predictive, "1", np.random.default_rng(0))
    assert panel.scores[:, panel.row < 0].mean() == pytest.approx(
        show["judge_score"].mean(), rel=0.2
    )
