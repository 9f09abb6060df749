import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

from crowdlens.core.errors import InputError
from crowdlens.votes.evaluation.backtesting import backtest
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.forecasting import forecast
from crowdlens.votes.rules import Rules
from crowdlens.votes.simulation import simulate_show
from tests.votes import oracle


def truncate_show(show, week):
    """Return ``show`` up to ``week``, with that week's outcomes cleared."""
    history = show[show["week"] <= week].drop(columns="placement")
    return history.assign(outcome=history["outcome"].where(history["week"] < week, ""))


@pytest.mark.parametrize(("exits", "expected_sum"), [(None, 1), (2, 2), (0, 0)])
def test_probabilities_sum_to_exit_count_and_one_winner(exits, expected_sum):
    probabilities = forecast(
        truncate_show(simulate_show(1, 8), 3), rules="percent", exits=exits
    ).to_frame()
    assert len(probabilities) == 6
    assert probabilities["p_eliminated"].sum() == pytest.approx(expected_sum)
    assert probabilities["p_win"].sum() == pytest.approx(1)


def test_elimination_probability_is_symmetric_and_zero_if_immune():
    week = {name: (20, "immune" if name == "A" else "") for name in "ABCDE"}
    probabilities = (
        forecast(oracle.create_long_table(week), rules="rank")
        .to_frame()
        .set_index("contestant")
        .sort_index()
    )
    assert probabilities["p_eliminated"].tolist() == pytest.approx(
        [0, 0.25, 0.25, 0.25, 0.25], abs=0.04
    )


def test_all_nonqualifiers_are_eliminated():
    week = {name: (10 * i, "") for i, name in enumerate("ABCDEFG")}
    probabilities = forecast(oracle.create_long_table(week), rules=Rules(qualify=4)).to_frame()
    assert probabilities["p_eliminated"].sum() == pytest.approx(3)


def test_win_probabilities_are_calibrated():
    show = simulate_show(120, 7, seed=5)
    probabilities = forecast(truncate_show(show, 3), rules="percent", draws=400).to_frame()
    is_winner = probabilities["contestant"].isin(show["contestant"][show["outcome"] == "winner"])
    for group in (probabilities["p_win"] < 0.1, probabilities["p_win"] > 0.35):
        p = probabilities["p_win"][group]
        assert abs(is_winner[group].sum() - p.sum()) < 3 * np.sqrt((p * (1 - p)).sum())


def test_finished_show_is_rejected():
    with pytest.raises(InputError, match="leave their outcomes empty"):
        forecast(simulate_show(1, 5), rules="percent")


def test_backtest_does_not_leak_later_weeks():
    show = simulate_show(3, 7, seed=1)
    changed = show[(show["season"] != "2") | (show["week"] <= 4)].copy()
    is_changed = (changed["season"] == "2") & (changed["week"] == 4)
    changed.loc[is_changed, "judge_score"] += np.arange(is_changed.sum()) * 3
    changed.loc[is_changed, "outcome"] = np.roll(changed.loc[is_changed, "outcome"], 1)
    rules = Rules.model_validate(
        {"timing": "unknown", "prior": {"covariates": ["age", "industry"]}}
    )
    before, after = (
        backtest(table, rules=rules).to_frame("all_rows").query("season == '2'")
        for table in (show, changed)
    )
    pd.testing.assert_frame_equal(
        *(table.query("week <= 3").reset_index(drop=True) for table in (before, after))
    )
    assert (
        before.query("week == 4")["p_eliminated"].tolist()
        != after.query("week == 4")["p_eliminated"].tolist()
    )


def test_backtest_does_not_leak_the_forecast_week_outcome():
    show = simulate_show(1, 7, rules=Rules(save=2)).query("week <= 2").drop(columns="placement")
    other = show.copy()
    other.loc[other["week"] == 2, "outcome"] = np.roll(other.loc[other["week"] == 2, "outcome"], 1)
    first, second = (
        backtest(table, rules=Rules(save=2)).to_frame("all_rows") for table in (show, other)
    )
    assert first["p_eliminated"].tolist() == second["p_eliminated"].tolist()


def test_uniform_model_scores_match_closed_form():
    scores = backtest(simulate_show(1, 5), rules="percent", models=["uniform"]).to_frame().iloc[0]
    assert scores["n"] == 2
    assert scores["log_loss"] == pytest.approx(np.log([5, 4]).mean())
    assert scores["brier"] == pytest.approx((4 / 5 + 3 / 4) / 2)
    assert scores["top1"] == pytest.approx((1 / 5 + 1 / 4) / 2)


def test_top1_uses_jeffreys_interval_with_few_seasons():
    names = "ABCDEFG"
    weeks = [
        {n: (10 + i, "safe" if i else "eliminated") for i, n in enumerate(names[w:])}
        for w in range(5)
    ]
    scores = (
        backtest(oracle.create_long_table(*weeks), rules="rank", models=["judges"])
        .to_frame()
        .iloc[0]
    )
    assert (scores["top1"], scores["top1_high"]) == (1, 1)
    assert scores["top1_low"] == pytest.approx(beta.ppf(0.05, 5.5, 0.5), abs=0.03)


def test_fit_under_other_rules_is_rejected():
    fit = infer(truncate_show(simulate_show(1, 6), 2), rules="percent", draws=40)
    with pytest.raises(InputError, match="made under the percent rules, not rank"):
        forecast(fit, rules="rank")


def test_dwts_log_loss(dwts_file):
    scores = backtest(dwts_file, models=["joint", "judges"]).to_frame()
    loss = scores[scores["weeks"] == "one exit"].set_index("model")["log_loss"]
    assert loss["joint"] <= 1.58 < loss["judges"]


def test_the_commands_print_the_documented_columns(cli, tmp_path):
    truncate_show(simulate_show(1, 7), 3).to_csv(tmp_path / "show.csv", index=False)
    arguments = (tmp_path / "show.csv", "--rules", "rank", "--format", "csv")
    columns = ["season", "week", "contestant", "p_eliminated"]
    assert list(cli("votes", "forecast", *arguments).frame)[:5] == [*columns, "p_win"]
    assert list(cli("votes", "backtest", *arguments, "--rows").frame) == [*columns, "eliminated"]


SPLIT_PREMIERE = oracle.create_long_table(
    {name: (20 + i, "eliminated" if name == "A" else "safe") for i, name in enumerate("ABCDE")},
    {name: (20 + i, "") for i, name in enumerate("FGH")},
)


def test_absent_contestants_remain_but_cannot_be_eliminated():
    result = forecast(SPLIT_PREMIERE, rules="strictly")
    probabilities = result.to_frame().set_index("contestant").sort_index()
    assert "".join(probabilities.index) == "BCDEFGH"
    assert probabilities["p_win"].sum() == pytest.approx(1)
    assert (probabilities["p_eliminated"] == 0).tolist() == [True] * 4 + [False] * 3
    assert not result.fit.contest.weeks[-1].final


def test_final_option_overrides_detection():
    show = truncate_show(simulate_show(1, 6), 3)
    assert not forecast(show, rules="strictly").fit.contest.weeks[-1].final
    assert (
        forecast(show, rules="strictly", final=True).fit.contest.weeks[-1].rule.judges_weight == 0
    )


def test_seasons_in_fitted_prior_do_not_affect_new_season():
    new = truncate_show(simulate_show(1, 8), 3).assign(season="35")
    both = pd.concat([simulate_show(1, 8, seed=1).assign(season="34"), new])
    pd.testing.assert_frame_equal(
        *(forecast(table, rules="dwts").to_frame() for table in (new, both))
    )


@pytest.mark.parametrize(
    ("week", "exits", "message"),
    [
        (dict.fromkeys("BCDE", (None, "")), None, "no scores yet"),
        ({n: (20, "" if n == "B" else "immune") for n in "BCDE"}, 2, "from 0 to 1"),
    ],
)
def test_invalid_forecast_week_is_rejected(week, exits, message):
    show = pd.concat([SPLIT_PREMIERE[:5], oracle.create_long_table(week).assign(week=2)])
    with pytest.raises(InputError, match=message):
        forecast(show, rules="percent", exits=exits)


def test_notes_include_reader_warnings_and_infeasible_weeks():
    show = oracle.create_long_table(
        {"A": ("90!", "eliminated"), "B": (2, "safe"), "C": (3, "safe"), "D": (1, "safe")},
        {"B": (5, "eliminated"), "C": (6, "safe"), "D": (None, "safe")},
        {"C": (6, "winner"), "D": (5, "finalist")},
    )
    notes = " ".join(backtest(show, rules="percent", models=["uniform"]).notes)
    assert "sat the week out" in notes
    assert "no votes could send home A" in notes
