import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.duration.hazard_regression import PHReg

from benchmarks.votes.drivers import TRUE_EFFECTS, run_simulation
from crowdlens.core.errors import InputError
from crowdlens.votes.contest import read_contest
from crowdlens.votes.drivers import find_drivers
from crowdlens.votes.drivers.judges import compute_centered_scores, sample_judge_effects
from crowdlens.votes.drivers.survival import sample_survival_effects
from crowdlens.votes.drivers.terms import build_design
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.priors import Normal, Prior
from crowdlens.votes.replay.methods import PlugInMethod
from crowdlens.votes.reproduction.drivers import check_driver_claims
from crowdlens.votes.rules import Rules
from crowdlens.votes.simulation import Truth, simulate_show

FAST_OPTIONS = {"rules": "percent", "draws": 80, "jobs": 1}


@pytest.fixture(scope="module")
def show():
    return simulate_show(4, 8, truth=TRUE_EFFECTS, seed=1)


def test_true_effects_are_recovered():
    result = run_simulation(TRUE_EFFECTS, "posterior", 0, season_count=40).set_index(
        ["side", "term"]
    )
    keys = [("judges", "per 10"), ("judges", "Singer"), ("fans", "per 10"), ("fans", "Athlete")]
    for key in keys:
        effect = result.loc[key]
        assert effect["effect_low"] * effect["effect_high"] > 0
        assert (
            abs(effect["effect"] - effect["true_effect"])
            < effect["effect_high"] - effect["effect_low"]
        )
    assert result.loc[("survival", "Athlete"), "effect_low"] > 0


def test_false_positive_rate_is_nominal_and_lower_with_pooling():
    result = pd.concat(run_simulation(Truth(), "posterior", seed) for seed in range(12))
    is_pooled = result["covariate"] == "partner"
    assert 0.04 < result["excludes_truth"][~is_pooled].mean() < 0.16
    assert result["excludes_truth"][is_pooled].mean() < 0.1


def test_judge_effects_match_statsmodels_mixed_model():
    contest = read_contest(simulate_show(12, 8, truth=TRUE_EFFECTS, seed=2), "percent")
    design = build_design(contest, ["age"])
    draws = sample_judge_effects(contest, design, 2000, 0).coefficients.reshape(-1, 2)
    x = np.column_stack([design.matrix, pd.get_dummies(contest.week_indices, dtype=float)])
    oracle = sm.MixedLM(compute_centered_scores(contest), x, contest.contestant_indices).fit()
    np.testing.assert_allclose(draws.mean(axis=0), oracle.fe_params[:2], atol=0.04)
    np.testing.assert_allclose(draws.std(axis=0), oracle.bse_fe[:2], rtol=0.1)


@pytest.mark.parametrize("rules", ["percent", "eurovision"])
def test_survival_effects_match_cox_regression(rules):
    contest = read_contest(simulate_show(20, 16, rules=rules, truth=TRUE_EFFECTS, seed=3), rules)
    design = build_design(contest, ["age"])
    draws = sample_survival_effects(contest, design, 2000, 0).coefficients.reshape(-1, 2)
    is_eliminated = contest.outcomes == "eliminated"
    oracle = PHReg(
        2.0 - is_eliminated, design.matrix, is_eliminated, strata=contest.week_indices, ties="efron"
    ).fit()
    np.testing.assert_allclose(draws.mean(axis=0), -oracle.params, atol=0.01)
    np.testing.assert_allclose(draws.std(axis=0), oracle.bse, rtol=0.06)


def test_effects_ignore_the_prior_of_a_reused_fit(show):
    informative_prior = Prior(covariates=("age",), effects={"age": Normal(mean=-0.1, sd=0.001)})
    fit = infer(show, rules=Rules(prior=informative_prior), draws=40, jobs=1)
    reused = find_drivers(show, fit=fit, draws=80, jobs=1)
    pd.testing.assert_frame_equal(reused.to_frame(), find_drivers(show, **FAST_OPTIONS).to_frame())


def test_fan_narrowing_is_near_zero_without_eliminations():
    first_weeks = simulate_show(6, 10, seed=4).query("week == 1").assign(outcome="safe")
    result = find_drivers(first_weeks, covariates=["age"], rules="percent", jobs=1)
    narrowing = result.details.groupby("side")["narrowing"]
    assert narrowing.max()["fans"] < 0.2
    assert narrowing.min()["judges"] > 0.8
    assert result.to_frame()["survival"].isna().all()


def test_covariates_may_have_any_name_unit_or_missing_values(show):
    modified = show.rename(columns={"age": "level", "industry": "form"}).drop(columns="judge_score")
    modified = modified.assign(
        channel="One", form=modified["form"].mask(modified["form"] == "Actor")
    )
    original = modified.copy()
    result = find_drivers(modified, **FAST_OPTIONS)
    pd.testing.assert_frame_equal(modified, original)
    assert "(not given)" in set(result.to_frame()["term"])
    assert result.to_frame()["judges"].isna().all()
    assert any(note.startswith("channel is left out") for note in result.notes)

    rescaled = find_drivers(
        modified.assign(level=modified["level"] * 1000), **FAST_OPTIONS
    ).to_frame()
    assert "per 10000" in set(rescaled["term"])
    np.testing.assert_allclose(rescaled["survival"], result.to_frame()["survival"], atol=1e-6)


@pytest.mark.parametrize(
    ("transform", "options", "message"),
    [
        (lambda show: show, {"covariates": ["agee"]}, "Did you mean age"),
        (lambda show: show.iloc[:, :6], {}, "Add a column such as age"),
        (
            lambda show: show.assign(tag=show["contestant"]),
            {"covariates": ["tag"]},
            "share a label",
        ),
        (lambda show: simulate_show(1, 6), {}, "need 8 contestants, not 6"),
    ],
)
def test_invalid_input_raises(show, transform, options, message):
    with pytest.raises(InputError, match=message):
        find_drivers(transform(show), **FAST_OPTIONS, **options)


def test_drivers_command(show, cli, tmp_path):
    path, other, fit = tmp_path / "show.csv", tmp_path / "other.csv", tmp_path / "fit.nc"
    show.to_csv(path, index=False)
    simulate_show(4, 8, seed=9).to_csv(other, index=False)
    infer(path, **FAST_OPTIONS).save(fit)
    command = ("votes", "drivers", "--fit", fit, "--draws", 80, "--format", "csv")

    serial, parallel = (cli(*command, path, "--jobs", jobs) for jobs in (1, 2))
    assert serial.stdout == parallel.stdout
    assert {"judges_low", "fans_high", "survival", "fans_narrowing"} <= set(serial.frame)
    published = cli(*command, path, "--method", "published")
    assert "fan_support" in set(published.frame["covariate"])
    assert "circular" in published.stderr
    rejected = cli(*command, other)
    assert (rejected.status, "other data" in rejected.stderr) == (2, True)


def test_published_judge_effects_reproduce_and_fan_effects_do_not(dwts_file):
    votes = PlugInMethod.estimate(read_contest(dwts_file), seed=0)
    claims = {c.claim: c for c in check_driver_claims(votes, jobs=1)}
    assert float(claims["Judges: slope of age, per standard deviation"].ours) == pytest.approx(
        -0.40, abs=0.005
    )
    assert claims["Judges: effect of Social Media Personality"].reproduces
    assert not claims["Fans: effect of Social Media Personality"].reproduces
    assert all(claim.reproduces or claim.why for claim in claims.values())
