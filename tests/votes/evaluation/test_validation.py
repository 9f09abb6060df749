import numpy as np
import pytest

from crowdlens.votes.evaluation.sensitivity_analysis import sensitivity
from crowdlens.votes.evaluation.validation import validate
from crowdlens.votes.fitting.calibration import calibrate
from crowdlens.votes.rules import read_rules
from crowdlens.votes.simulation import Truth, simulate_show


@pytest.mark.parametrize(
    ("file", "rules", "max_interval_score"),
    [("x_factor_5_9.csv", "x-factor", 21), ("eurovision_2016_2018.csv", "eurovision", 12.5)],
)
def test_joint_model_meets_accuracy_targets_on_published_votes(
    real_data, file, rules, max_interval_score
):
    scores = validate(real_data / "votes" / file, rules=rules).to_frame().set_index("model")
    assert (
        scores.loc["joint", "interval_score"]
        <= max_interval_score
        < scores.loc["rejection", "interval_score"]
    )
    assert 0.85 <= scores.loc["joint", "coverage"] <= 0.95


def test_estimates_do_not_depend_on_own_season_votes():
    show = simulate_show(3, 6)
    changed = show.assign(
        true_vote=show["true_vote"].where(show["season"] != "2", show["true_vote"] ** 3)
    )
    first, second = (
        validate(table, rules="percent", models=["joint"]).to_frame("rows")
        for table in (show, changed)
    )
    is_changed_season = first["season"] == "2"
    assert first["share"][is_changed_season].to_numpy() == pytest.approx(
        second["share"][is_changed_season].to_numpy(), abs=1e-9
    )
    assert not np.allclose(
        first["share"][~is_changed_season], second["share"][~is_changed_season], atol=1e-3
    )


def test_calibration_recovers_the_scales_from_published_votes(tmp_path):
    truth = Truth(level=0.7, drift=0.12, noise=0.3, form=0.35)
    result = calibrate(simulate_show(8, 9, truth=truth), rules="percent")
    path = tmp_path / "mine.toml"
    path.write_text('combine = "percent"\n' + result.to_toml())
    prior = read_rules(path).fitted
    for name in ("level", "drift", "noise"):
        scale = getattr(prior, name)
        assert abs(np.log(scale.median / getattr(truth, name))) < 3 * scale.log_sd < 1.1
    assert abs(prior.form.mean - truth.form) < 3 * prior.form.sd < 0.2


def test_a_wider_prior_widens_the_intervals():
    changes = sensitivity(simulate_show(1, 6), rules="percent").to_frame().set_index("variant")
    assert changes.loc["narrower prior", "width"] < 1 < changes.loc["wider prior", "width"]
    assert changes.loc["default", "max_change"] == 0


def test_rejection_model_uses_published_variants():
    changes = sensitivity(simulate_show(1, 6), rules="percent", model="rejection").to_frame()
    width = changes.set_index("variant")["width"]
    assert width["lambda 500"] < 1 < width["lambda 10"] < width["flat prior"]
    assert "noisy scores" in width
