"""A user's own vote model works in every command."""

import sys
from dataclasses import dataclass

import numpy as np
import pytest

from crowdlens import votes
from crowdlens.core.errors import InputError
from crowdlens.votes.inference import predictors
from crowdlens.votes.priors import Normal

SHOW = votes.simulate_show(2, 6)
PENDING_WEEK = SHOW.query("season == '1' and week == 1").assign(outcome="")


@dataclass(frozen=True)
class Symmetric:
    concentration: float = 5.0

    def sample(self, contest, prior, *, draws, seed, jobs):
        rng = np.random.default_rng(seed)
        weights = rng.gamma(self.concentration, size=(draws, len(contest.frame)))
        for week in contest.weeks:
            weights[:, week.rows] /= weights[:, week.rows].sum(axis=1, keepdims=True)
        return votes.Posterior.from_shares(contest, weights)


@pytest.mark.parametrize("command", ["infer", "backtest", "validate", "sensitivity", "forecast"])
def test_a_model_by_module_and_class(cli, tmp_path, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "mine", sys.modules[__name__])
    (PENDING_WEEK if command == "forecast" else SHOW).to_csv(tmp_path / "show.csv", index=False)
    arguments = ("votes", command, tmp_path / "show.csv", "--rules", "percent", "--format", "csv")
    frame = cli(*arguments, "--model", "mine:Symmetric:concentration=1e9").frame
    if command == "infer":
        sizes = frame.groupby(["season", "week"])["share"].transform("size")
        assert frame["share"].tolist() == pytest.approx((1 / sizes).tolist(), abs=1e-3)
    elif command == "forecast":  # With equal votes, a lowest score is eliminated.
        assert frame["judge_score"][0] == frame["judge_score"].min()
        assert frame["p_win"].isna().all()
    elif command == "sensitivity":
        assert frame["mean_change"].tolist() == [0, 0, 0]
    else:
        assert set(frame["model"]) == {"mine:Symmetric:concentration=1e9"}


@pytest.mark.parametrize("function", [votes.backtest, votes.validate])
def test_two_models_of_one_class_get_distinct_labels(function):
    result = function(SHOW, rules="percent", models=[Symmetric(2), Symmetric(50)])
    assert result.to_frame()["model"].unique().tolist() == ["symmetric", "symmetric (2)"]


def test_sensitivity_takes_an_object():
    changes = votes.sensitivity(SHOW, rules="percent", model=votes.Rejection(proposals=500))
    assert "lambda 10" in set(changes.to_frame()["variant"])


@pytest.mark.parametrize(
    ("model", "message"),
    [("judges", "forecasts eliminations only"), ("joint:thin=0", "thin"), (object(), "no sample")],
)
def test_a_model_that_cannot_sample_shares_raises(model, message):
    with pytest.raises(InputError, match=message):
        votes.infer(SHOW, rules="percent", model=model)


def test_a_new_term_is_sampled_and_replayed(monkeypatch):
    def build_initial_term(contest, prior):
        rows = np.flatnonzero(contest.frame["contestant"].str.endswith("A"))
        yield predictors.Predictor("initial", rows, np.ones(len(rows)), Normal(mean=3, sd=0.01))

    monkeypatch.setattr(predictors, "TERMS", [*predictors.TERMS, build_initial_term])
    forecast = votes.forecast(PENDING_WEEK, rules="percent")
    assert forecast.fit.posterior.parameters["initial"].mean() == pytest.approx(3, abs=0.01)
    assert forecast.to_frame().set_index("contestant")["p_win"]["Contestant 1A"] > 0.9


def test_a_fit_stored_before_a_new_term_is_replayed_without_it(monkeypatch, tmp_path):
    def build_first_row_term(contest, prior):
        yield predictors.Predictor("first_row", np.array([0]), np.ones(1), Normal(mean=3, sd=0.01))

    def replay_stored_fit():
        return votes.whatif(SHOW, fit=tmp_path / "fit.nc", to="rank").to_frame()

    votes.infer(SHOW, rules="percent").save(tmp_path / "fit.nc")
    expected = replay_stored_fit()
    monkeypatch.setattr(predictors, "TERMS", [*predictors.TERMS, build_first_row_term])
    assert replay_stored_fit().equals(expected)
