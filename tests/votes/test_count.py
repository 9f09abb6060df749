import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdlens.core.errors import InputError
from crowdlens.votes.alternatives.changes import TALLY_SETTINGS
from crowdlens.votes.count import count_week
from crowdlens.votes.rules import Rule
from tests.votes import oracle

VOTES = [1.1e6, 3.7e6, 3.2e6, 2.0e6]


def test_season_1_week_4_by_rank():
    week = count_week(Rule(combine="rank"), [25, 20, 21, 26], VOTES)
    assert (2 * week["total"]).tolist() == [6, 5, 5, 4]
    assert week["place"].tolist() == [4, 2, 3, 1]
    assert week["tie_break"].tolist() == ["", "votes", "votes", ""]
    assert week["p_eliminated"].tolist() == [1, 0, 0, 0]


def test_season_5_week_9_by_percent():
    week = count_week(Rule(), [29, 28, 30, 30], VOTES)
    assert (200 * week["total"]).round(1).tolist() == [35.8, 60.9, 57.6, 45.6]
    assert week["p_eliminated"].tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("rule", "eliminated_index", "tie_break"),
    [
        (Rule(combine="rank"), 0, "votes"),
        (Rule(combine="rank", tie_break="judges"), 2, "judges"),
        (Rule(), 0, "votes"),
        (Rule(tie_break="judges"), 2, "judges"),
        (Rule(combine="rank", save=2), 1, "votes"),
        (Rule(combine="rank", save=3), 2, "votes"),
        (Rule(combine="rank", immunity=1), 1, "votes"),
        (Rule(combine="rank", safety_net=1), 2, "votes"),
    ],
)
def test_a_three_way_tie_under_each_rule(rule, eliminated_index, tie_break):
    week = count_week(rule, [30, 20, 10], [1, 2, 3])
    assert week["p_eliminated"].tolist() == [i == eliminated_index for i in range(3)]
    assert set(week["tie_break"]) == {tie_break}


def test_an_exact_tie_is_broken_by_input_order():
    assert count_week(Rule(), [5, 5, 9], [1, 1, 4])["tie_break"].tolist() == ["order", "order", ""]


def test_sums_that_differ_in_the_last_bit_tie():
    week = count_week(Rule(combine="rank", judges_weight=1), [0.1 + 0.2, 0.3, 1], [1, 2, 3])
    assert week["total"].tolist() == [2, 2, 1]
    assert week["p_eliminated"].tolist() == [1, 0, 0]


def test_save_probabilities_are_logistic_in_the_score_difference():
    scores = np.array([20, 24, 30])
    week = count_week(Rule(judges_weight=0, save=2), scores, [2, 1, 3], judges=(1.5, 0.25))
    log_odds = 1.5 * 4 / scores.std() - 0.25
    assert week["p_eliminated"].tolist() == pytest.approx(
        [1 / (1 + np.exp(-log_odds)), 1 / (1 + np.exp(log_odds)), 0]
    )


SETTINGS = {
    "combine": ["rank", "percent"],
    "judges_weight": [0, 0.1, 0.25, 0.45, 0.5, 0.6, 1],
    "tied_scores": ["min", "average", "max", "dense"],
    "tie_break": ["votes", "judges"],
    "save": [0, 2, 3],
    "safety_net": [0, 0, 1, 3],
    "immunity": [0, 0, 1],
}
rules = st.builds(Rule, **{name: st.sampled_from(values) for name, values in SETTINGS.items()})
score_vote_pairs = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=7)


@pytest.mark.parametrize("name", sorted(TALLY_SETTINGS))
def test_every_tally_setting_is_in_the_record_and_the_oracle_test(name):
    assert name in SETTINGS, f"Add values of {name} to SETTINGS, or name it in CALENDAR."
    records = {Rule(**{name: value}).record.item() for value in SETTINGS[name]}
    assert len(records) > 1, f"Add {name} to RULE_DTYPE in tally.py."


@settings(max_examples=600)
@given(rules, score_vote_pairs, st.integers(0, 3), st.sets(st.integers(0, 1)))
def test_the_tally_agrees_with_exact_arithmetic(rule, pairs, elimination_count, immune):
    scores, votes = np.array(pairs).T
    elimination_count = min(elimination_count, len(pairs) - 1)
    week = count_week(
        rule,
        scores / 10,
        votes,
        exits=elimination_count,
        immune=np.isin(range(len(pairs)), list(immune)),
    )
    assert set(np.flatnonzero(week["p_eliminated"])) == oracle.select_eliminated(
        rule, scores / 10, votes, elimination_count, immune
    )
    assert week["p_eliminated"].sum() == elimination_count


@pytest.mark.parametrize(
    ("scores", "votes"), [([1, 2], [1]), ([1, -2], [1, 1]), ([1, 2], [1, np.nan])]
)
def test_invalid_scores_or_votes_raise(scores, votes):
    with pytest.raises(InputError):
        count_week(Rule(), scores, votes)
