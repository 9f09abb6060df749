import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdlens.core.errors import InputError
from crowdlens.votes.alternatives.search import design
from crowdlens.votes.alternatives.search.candidates import PAPER_PROPOSAL
from crowdlens.votes.alternatives.search.selection import find_pareto_front
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.rules import Rules, read_rules
from crowdlens.votes.simulation import Truth, simulate_show

CRITERIA = ["false_elimination", "retention", "close_call", "lowest_wins"]


@pytest.fixture(scope="module")
def design_result(fit):
    return design(fit, to=[PAPER_PROPOSAL, Rules(combine="rank")], draws=100, jobs=1)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=12))
def test_pareto_front_is_the_non_dominated_set(points):
    non_dominated = {
        p for p in points if not any(q != p and q[0] <= p[0] and q[1] >= p[1] for q in points)
    }
    on_front = find_pareto_front(np.array(points, dtype=float))
    assert sorted(np.array(points)[on_front].tolist()) == sorted(map(list, non_dominated))


def test_reference_rule_scores_equal_its_grid_scores(design_result):
    rules = design_result.to_frame("rules")
    assert rules["rule"].nunique() >= 500
    by_role = rules.set_index("role")[CRITERIA]
    grid = rules.dropna(subset="combine").set_index("rule")[CRITERIA]
    assert by_role.loc["today"].tolist() == by_role.loc["aired"].tolist()
    assert by_role.loc["today"].tolist() == grid.loc["percent"].tolist()
    expected = [by_role.loc["paper"].tolist(), grid.loc["rank"].tolist()]
    assert by_role.loc["yours"].to_numpy().tolist() == expected


def test_extreme_weights_give_extreme_rates(design_result):
    grid = design_result.to_frame("rules").set_index("rule")
    assert grid["retention"]["percent + judges 0%"] == 1
    assert grid["lowest_wins"]["percent + judges 100%"] == 0


def test_reported_rates_come_from_held_out_seasons(fit, design_result):
    assert design_result.to_frame("split")["use"].tolist() == ["choosing", "reporting"] * 3
    choosing, reported = (design_result.to_frame(name) for name in ("choosing", "rules"))
    searched = choosing.query("role != 'aired'")
    assert (
        searched["on_front"].tolist() == find_pareto_front(searched[CRITERIA].to_numpy()).tolist()
    )
    contest = fit.contest
    for table, seasons in ((choosing, "135"), (reported, "246")):
        weeks = [
            week.rows for week in contest.weeks if week.elimination_count and week.season in seasons
        ]
        scores = [(contest.scores[rows], contest.outcomes[rows] == "eliminated") for rows in weeks]
        is_top_scorer = [
            (week_scores > week_scores[eliminated]).sum() < 3 for week_scores, eliminated in scores
        ]
        assert table.set_index("role")["false_elimination"]["aired"] == pytest.approx(
            np.mean(is_top_scorer)
        )


def test_result_is_independent_of_jobs(fit, design_result):
    parallel_result = design(fit, to=[PAPER_PROPOSAL, Rules(combine="rank")], draws=100, jobs=2)
    pd.testing.assert_frame_equal(
        parallel_result.to_frame("rules"), design_result.to_frame("rules")
    )


def test_dominated_rule_yields_a_recommendation_that_infer_accepts(cli, tmp_path):
    """A save that eliminates the higher scorer of the bottom three harms both objectives."""
    dominated = Rules.model_validate({"save": 3, "finalists": 4})
    show = simulate_show(10, 9, rules=dominated, truth=Truth(save_merit=-2))
    result = design(infer(show, rules=dominated, draws=200), draws=100)
    row = result.to_frame().set_index("role")
    assert row["false_elimination"]["recommended"] < row["false_elimination"]["today"]
    assert row["retention"]["recommended"] > row["retention"]["today"]

    result.save(tmp_path / "new.toml")
    written = read_rules(tmp_path / "new.toml")
    assert (written.name, written.finalists) == (row["rule"]["recommended"], 4)
    simulate_show(1, 6, rules=written).to_csv(tmp_path / "next.csv", index=False)
    arguments = ("votes", "infer", tmp_path / "next.csv", "--rules", tmp_path / "new.toml")
    assert cli(*arguments, "--draws", 40, "--format", "csv").frame["share"].notna().all()


def test_non_dominated_rule_yields_no_recommendation():
    """With four contestants, only the votes-only elimination retains the fans' top three."""
    rules = Rules(judges_weight=0)
    result = design(infer(simulate_show(8, 4, rules=rules), rules=rules, draws=200), draws=100)
    assert result.recommended is None
    assert result.notes[0].startswith("No rule is clearly better")


def test_too_few_seasons_give_no_recommendation(show, tmp_path):
    result = design(infer(show.query("season < '3'"), rules="percent", draws=40), draws=40)
    assert "needs 4 seasons" in result.notes[0]
    with pytest.raises(InputError, match="none to write"):
        result.save(tmp_path / "new.toml")


def test_show_without_judges_raises(show):
    with pytest.raises(InputError, match="judges' scores"):
        design(show.drop(columns="judge_score"), rules="percent")
