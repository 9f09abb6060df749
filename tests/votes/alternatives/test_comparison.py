import numpy as np
import pytest
from scipy.stats import mannwhitneyu, zscore

from crowdlens.core.errors import InputError
from crowdlens.votes.alternatives.changes import Alternative
from crowdlens.votes.alternatives.comparison import compare
from crowdlens.votes.alternatives.controversy import find_controversial
from crowdlens.votes.contest import read_contest
from crowdlens.votes.fitting.fit import infer
from tests.votes import oracle


def find_last_placed(fit, **rule):
    """Return the index of the lowest total, shaped (weeks with an elimination, draws)."""
    contest = fit.contest
    week_rows = [week.rows for week in contest.weeks if week.elimination_count]
    ranks = [
        oracle.rank_totals(contest.scores[rows], fit.shares[:, rows], **rule) for rows in week_rows
    ]
    return np.array([rank.argmin(axis=1) for rank in ranks])


def test_rates_agree_with_the_oracle(fit):
    result = compare(fit, to="rank", draws=200, level=0.8)
    observed, rank = find_last_placed(fit, by_rank=False), find_last_placed(fit, by_rank=True)
    fans, judges = (find_last_placed(fit, by_rank=False, weight=weight) for weight in (0, 1))
    rules, pair = result.to_frame().set_index("rule"), result.to_frame("pairs").iloc[0]
    assert rules["match"].tolist() == pytest.approx([1, (observed == rank).mean()])
    assert rules["fan_lean"]["rank"] == pytest.approx(
        (rank == fans).mean() - (rank == judges).mean()
    )
    assert pair["disagreement_high"] == pytest.approx(
        np.quantile((observed != rank).mean(axis=0), 0.9)
    )
    by_field = result.to_frame("pairs_by_field")
    assert by_field[["field", "weeks"]].to_numpy().tolist() == [["2-5", 12], ["6-9", 18]]
    assert by_field["bits_lost"][0] == pytest.approx(np.log2([4, 5]).mean())
    mean = np.average(by_field["disagreement"], weights=by_field["weeks"])
    assert mean == pytest.approx(pair["disagreement"])


def test_fan_lean_decreases_with_judges_weight(fit):
    weights = [Alternative(judges_weight=weight) for weight in (0, 0.7, 0.9, 1)]
    rules = compare(fit, to=weights, draws=200).to_frame()[1:]
    assert rules["fan_lean"].is_monotonic_decreasing
    assert rules["with_fans"].iloc[0] == rules["with_judges"].iloc[-1] == 1


def test_popularity_index_and_rescue_match_scipy(show):
    result = compare(show, rules="percent", method="published")
    performances = result.to_frame("popularity")
    first_week = performances.query("season == '1' and week == 1")
    assert np.allclose(
        first_week["popularity_index"], zscore(result.recount.method.shares[0, :8], ddof=1)
    )
    assert first_week["popularity_index_low"].isna().all()
    low_scores = performances[performances["low_scorer"]]
    assert low_scores["judge_score"].between(20, 30).all()
    surviving, eliminated = (
        rows
        for _, rows in low_scores["popularity_index"].groupby(low_scores["outcome"] == "eliminated")
    )
    rescue = result.to_frame("rescue").iloc[0]
    assert rescue["auc"] == pytest.approx(
        (surviving.to_numpy()[:, None] > eliminated.to_numpy()).mean()
    )
    assert rescue["p_value"] == pytest.approx(mannwhitneyu(surviving, eliminated).pvalue)
    assert rescue["threshold"] == pytest.approx(eliminated.quantile(0.95))


def test_controversy_counts_upsets():
    show = oracle.create_long_table(
        {"A": (9, "eliminated"), "B": (8, "safe"), "C": (7, "safe"), "D": (1, "safe")},
        {"B": (8, "safe"), "C": (7, "eliminated"), "D": (1, "safe")},
        {"B": (8, "finalist"), "D": (1, "winner")},
    )
    cases = find_controversial(read_contest(show, "percent")).groupby("kind", sort=False).head(1)
    assert cases[["contestant", "kind", "upsets", "weeks_lowest"]].to_numpy().tolist() == [
        ["D", "fan favourite", 3, 3],
        ["A", "early exit", 3, 0],
    ]


def test_dwts_eras_and_known_controversial_cases(dwts_fit):
    result = compare(dwts_fit, draws=100)
    eras = result.to_frame("rules_by_era").query("match == 1 and rule != 'actual'")
    assert eras[["era", "rule"]].to_numpy().tolist() == [
        ["1 to 2: rank", "rank"],
        ["28 to 31: rank + save", "rank + save"],
        ["32 to 34: rank", "rank"],
    ]
    names = set(result.to_frame("controversial")["contestant"])
    assert {
        "Jerry Rice",
        "Billy Ray Cyrus",
        "Bristol Palin",
        "Bobby Bones",
        "Sabrina Bryan",
    } <= names
    assert len(names) < 45
    pairs = result.to_frame("pairs").set_index(["rule", "other"])
    assert pairs["lean_gap_low"]["percent", "rank"] > 0


def test_a_show_without_judges_has_no_lean_or_rescue(show):
    result = compare(infer(show.drop(columns="judge_score"), rules="rank", draws=40), draws=40)
    tables = {name: result.to_frame(name) for name in result.tables}
    assert tables["rules"]["fan_lean"].isna().all()
    assert tables["rescue"]["threshold"].isna().all()
    assert tables["controversial"].empty


def test_show_without_eliminations_raises():
    with pytest.raises(InputError, match="no exit"):
        compare(oracle.create_long_table({"A": (1, "safe"), "B": (2, "safe")}), rules="rank")


def test_batched_mann_whitney_matches_unbatched(fit):
    result = compare(fit, draws=250)
    performances, popularity = result.to_frame("popularity"), result.popularity
    weeks = [
        zscore(result.recount.method.shares[:, week.rows], 1, ddof=1) for week in fit.contest.weeks
    ]
    index, is_eliminated = np.hstack(weeks), performances["outcome"].eq("eliminated").to_numpy()
    test = mannwhitneyu(
        index[:, popularity.is_low_scorer & ~is_eliminated],
        index[:, popularity.is_low_scorer & is_eliminated],
        axis=1,
    )
    rescue = result.to_frame("rescue").iloc[0]
    assert rescue["p_value"] == pytest.approx(np.median(test.pvalue), rel=1e-6, abs=0)
    assert rescue["auc"] == pytest.approx(test.statistic.mean() / rescue["left"] / rescue["stayed"])
