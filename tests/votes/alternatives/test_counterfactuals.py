import numpy as np
import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.votes.alternatives.changes import Alternative
from crowdlens.votes.alternatives.counterfactuals import whatif
from crowdlens.votes.contest import read_contest
from crowdlens.votes.contest.lookup import find_contestant, find_season
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.rules import Rule
from tests.votes import oracle

PAPER_CASES = ["Jerry Rice", "Billy Ray Cyrus", "Bristol Palin", "Bobby Bones"]


def test_tables_are_consistent_distributions(fit):
    result = whatif(fit, season=2, to="rank", draws=200)
    summary = result.to_frame().set_index("contestant")
    assert summary["p_win"].sum() == pytest.approx(1)
    assert summary["p_final"].sum() == pytest.approx(3)
    assert 0 < summary["p_earlier"].max() < 1
    eliminations, placements = result.to_frame("exits"), result.to_frame("placements")
    assert np.allclose(eliminations.groupby("week")["probability"].sum(), 1)
    p_eliminated = eliminations.groupby("contestant")["probability"].sum()
    assert np.allclose(summary["p_final"].add(p_eliminated, fill_value=0), 1)
    for margin in ("contestant", "placement"):
        assert np.allclose(placements.groupby(margin)["probability"].sum(), 1)
    p_win = placements.query("placement == 1").set_index("contestant")["probability"]
    assert p_win.to_dict() == result.to_frame("winners").set_index("contestant")["p_win"].to_dict()


def test_observed_rules_reproduce_every_dwts_placement(dwts_fit):
    for season in dwts_fit.contest.seasons:
        result = whatif(dwts_fit, season=season, to=Alternative(), draws=400)
        summary = result.to_frame()
        assert (summary["placement"] == summary["real_placement"]).all()
        assert not summary[["p_earlier", "p_later"]].any(axis=None)


def test_default_selection_includes_the_paper_cases(dwts_fit):
    summary = whatif(dwts_fit, draws=200).to_frame().set_index(["contestant", "rule"])
    assert set(PAPER_CASES) <= set(summary.index.get_level_values("contestant"))
    assert summary["p_win"]["Bobby Bones", "percent"] == 1
    assert summary["p_win"]["Bobby Bones", "rank"] < 0.2


def test_single_week_is_tallied_with_its_observed_contestants(fit):
    table = whatif(fit, season=1, week=3, to="rank", draws=200).to_frame()
    week = fit.contest.weeks[2]
    rank = oracle.rank_totals(fit.contest.scores[week.rows], fit.shares[:, week.rows], by_rank=True)
    assert table["p_eliminated"].tolist() == (rank == 0).mean(axis=0).tolist()
    assert table["p_first"].tolist() == (rank == week.contestant_count - 1).mean(axis=0).tolist()


def test_unfinished_season_is_simulated_to_its_final(show):
    unfinished = show.query("season == '1' and week <= 3").drop(columns="placement")
    unfinished = unfinished.assign(outcome=unfinished["outcome"].mask(unfinished["week"] == 3, ""))
    result = whatif(infer(unfinished, rules="percent", draws=200), to=Alternative(), draws=200)
    summary = result.to_frame()
    assert summary["p_final"].sum() == pytest.approx(3)
    assert (summary["p_win"] > 0).tolist() == summary["real_exit_week"].isna().tolist()
    assert not summary[["p_earlier", "p_later"]].any(axis=None)
    assert sorted(set(result.to_frame("exits")["week"])) == [1, 2, 3, 4, 5]


def test_unexplained_week_eliminates_another_if_its_contestant_was_eliminated_earlier():
    show = oracle.create_long_table(
        {
            "A": (9, "safe"),
            "B": (8, "safe"),
            "C": (2, "safe"),
            "D": (1, "eliminated"),
            "E": (7, "safe"),
        },
        {"A": (9, "safe"), "B": (1, "safe"), "C": (8, "eliminated"), "E": (7, "safe")},
        {"A": (9, "winner"), "B": (1, "finalist"), "E": (7, "finalist")},
    )
    rules = Alternative(judges_weight=1).apply_to(read_contest(show, "rank").rules)
    fit = infer(show, rules=rules, draws=200)
    assert list(fit.posterior.unexplained) == [1]
    eliminations = whatif(fit, to=Alternative(judges_weight=0), draws=200).to_frame("exits")
    by_week = eliminations.pivot_table(index="week", columns="contestant", values="probability")
    assert by_week.sum(axis=1).tolist() == pytest.approx([1, 1])
    assert by_week["C"][1] > 0
    assert by_week["C"].sum() == pytest.approx(1)


def compute_eurovision_brier_scores(path):
    """Return each method's Brier score for non-qualification under alternative weights."""
    truth = pd.read_csv(path)
    fit, weights = infer(path, rules="eurovision"), (0, 0.25, 0.4, 0.6, 0.75)
    alternatives = [Alternative(judges_weight=weight) for weight in weights]
    expected = {}
    for season, rows in truth.groupby("season"):
        for alternative in alternatives:
            rule = Rule(judges_weight=alternative.judges_weight)
            eliminated = oracle.select_eliminated(
                rule, rows["judge_score"], rows["true_vote"], len(rows) - 10
            )
            expected |= {
                (season, name, alternative.label): i in eliminated
                for i, name in enumerate(rows["contestant"])
            }
    scores = {}
    for method in ("posterior", "published"):
        table = whatif(fit, to=alternatives, week=1, method=method).to_frame()
        probabilities = table.set_index(["season", "contestant", "rule"])["p_eliminated"]
        assert len(probabilities) == len(expected)
        scores[method] = np.mean([(p - expected[key]) ** 2 for key, p in probabilities.items()])
    return scores


def test_posterior_has_lower_brier_score_than_plug_in_on_eurovision(real_data):
    brier = compute_eurovision_brier_scores(real_data / "votes/eurovision_2016_2018.csv")
    assert brier["posterior"] < brier["published"]


def test_published_method_reproduces_table_5_for_bobby_bones(dwts_file):
    contest = read_contest(dwts_file).select_seasons(["27"])
    table = whatif(contest, week=9, method="published").to_frame()
    assert set(table.query("p_eliminated == 1 and rule != 'percent + save'")["contestant"]) == {
        "Alexis Ren"
    }
    assert table.query("contestant == 'Bobby Bones'")["share"].iloc[0] == pytest.approx(
        0.267, abs=0.003
    )


NAMES = ["José Núñez", "Ann Lee", "Ann Leeson", "Bo O'Neil", "李娜"]
CONTEST = read_contest(
    oracle.create_long_table(dict.fromkeys(NAMES, (1, "safe")), season="Series 7"), "rank"
)


@pytest.mark.parametrize(
    ("query", "expected_index"),
    [
        ("jose nunez", 0),
        ("NUNEZ", 0),
        ("ann lee", 1),
        ("lee", 1),
        ("lees", 2),
        ("bo oneil", 3),
        ("李娜", 4),
    ],
)
def test_names_match_partially_and_ignore_case_and_accents(query, expected_index):
    assert find_contestant(CONTEST, query, CONTEST.seasons) == [("Series 7", NAMES[expected_index])]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("ann", "Ann Lee or Ann Leeson"),
        ("Jose Nunes", "Did you mean José Núñez"),
        ("Nuñes", "Did you mean Núñez"),
        ("", "no contestant"),
    ],
)
def test_ambiguous_or_unknown_name_raises_with_suggestions(query, message):
    with pytest.raises(InputError, match=message):
        find_contestant(CONTEST, query, CONTEST.seasons)


def test_season_lookup_and_unknown_season_or_week_errors(fit):
    seasons = CONTEST.seasons
    assert find_season(seasons, 7) == find_season(seasons, "series 7") == "Series 7"
    with pytest.raises(InputError, match="Unknown season '9'"):
        whatif(fit, season=9)
    with pytest.raises(InputError, match="ends with week 6"):
        whatif(fit, season=1, week=7)
