import h5netcdf
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from crowdlens.core.errors import InputError
from crowdlens.votes.fitting.fit import infer, load_fit
from crowdlens.votes.inference import list_samplers
from crowdlens.votes.inference.joint import Joint
from crowdlens.votes.rules import Rules
from crowdlens.votes.simulation import simulate_show
from tests.votes import oracle

SHOW = simulate_show(2, 6, seed=2)
INFEASIBLE_SHOW = oracle.create_long_table(
    {"A": ("90!", "eliminated"), "B": (2, "safe"), "C": (3, "safe"), "D": (1, "safe")},
    {"B": (5, "eliminated"), "C": (6, "safe"), "D": (7, "safe")},
)


@pytest.mark.parametrize("model", list_samplers())
def test_model_satisfies_fit_contract(model, tmp_path):
    fit = infer(SHOW, rules="percent", model=model, seed=4, jobs=2)
    table = fit.to_frame()
    assert table.groupby(["season", "week"])["share"].sum().to_numpy() == pytest.approx(1)
    assert table["share"].between(table["share_low"], table["share_high"]).all()

    permuted = SHOW.assign(true_vote=SHOW["true_vote"].to_numpy()[::-1])
    pd.testing.assert_frame_equal(
        infer(permuted, rules="percent", model=model, seed=4, jobs=1).to_frame(), table
    )

    fit.save(tmp_path / "fit.nc")
    loaded = load_fit(tmp_path / "fit.nc")
    assert loaded.notes == fit.notes
    for name in ("shares", "known", "fan_ranks"):
        pd.testing.assert_frame_equal(loaded.to_frame(name), fit.to_frame(name))


def test_arviz_opens_a_saved_fit_and_agrees_on_convergence(cli, tmp_path):
    import arviz

    SHOW.to_csv(tmp_path / "show.csv", index=False)
    arguments = ("votes", "infer", tmp_path / "show.csv", "--rules", "percent", "--format", "csv")
    table = cli(*arguments, "-o", tmp_path / "fit.nc").frame
    saved = arviz.from_netcdf(tmp_path / "fit.nc")
    ess, r_hat = (
        diagnostic(saved, var_names="share")["share"] for diagnostic in (arviz.ess, arviz.rhat)
    )
    assert table["ess"].to_numpy() == pytest.approx(ess.to_numpy(), rel=0.01)
    assert table["r_hat"].to_numpy() == pytest.approx(r_hat.to_numpy(), abs=1e-4)
    assert cli(*arguments, "-o", tmp_path / "show.csv").status == 2


def test_infeasible_week_is_reported_and_has_nan_shares(tmp_path):
    fit = infer(INFEASIBLE_SHOW, rules="percent")
    assert "Season 1, week 1: no votes could send home A (score 90)" in fit.notes[1]
    assert fit.to_frame()["share"].isna().tolist() == [True] * 4 + [False] * 3
    fit.save(tmp_path / "fit.nc")
    with xr.open_datatree(tmp_path / "fit.nc") as tree:
        assert tree["posterior"]["share"][..., :4].isnull().all()
    assert (load_fit(tmp_path / "fit.nc").shares == fit.shares).all()


def test_week_with_small_feasible_region_is_sampled():
    scores = {
        "A": (4995, "eliminated"),
        "B": (3000, "safe"),
        "C": (1705, "safe"),
        "D": (300, "safe"),
    }
    fit = infer(oracle.create_long_table(scores), rules="percent", model=Joint(extensions=0))
    assert not fit.posterior.unexplained
    assert (oracle.rank_totals([4995, 3000, 1705, 300], fit.shares, by_rank=False)[:, 0] == 0).all()


def test_nonconvergence_is_reported():
    assert any(
        note.startswith("NOT CONVERGED") for note in infer(SHOW, rules="percent", draws=40).notes
    )


def test_late_joiners_absences_and_withdrawals():
    show = oracle.create_long_table(
        {"A": (20, "safe"), "B": (22, "safe"), "C": (18, "eliminated"), "D": (21, "safe")},
        {"A": (24, "safe"), "D": (20, "safe"), "E": (23, "eliminated"), "F": (22, "safe")},
        {
            "A": (25, "winner"),
            "B": (26, "finalist"),
            "D": (None, "withdrew"),
            "F": (24, "finalist"),
        },
    )
    table = infer(show, rules=Rules(timing="unknown")).to_frame()
    assert table.groupby("week")["contestant"].sum().tolist() == ["ABCD", "ADEF", "ABF"]
    assert table["share"].notna().all()


@pytest.mark.parametrize(
    ("trust", "min_probability", "max_probability"), [(1, 1, 1), (0.7, 0.2, 0.97)]
)
def test_bottom_trust_sets_probability_of_announced_group(trust, min_probability, max_probability):
    scores = [20, 26, 22, 21, 23]
    week = {
        n: (s, "eliminated" if n == "A" else "safe") for n, s in zip("ABCDE", scores, strict=True)
    }
    evidence = pd.DataFrame({"season": [1], "week": 1, "contestant": "B", "outcome": "bottom"})
    fit = infer(oracle.create_long_table(week), rules=Rules(bottom_trust=trust), evidence=evidence)
    assert (
        min_probability
        <= (oracle.rank_totals(scores, fit.shares, by_rank=False)[:, 1] == 1).mean()
        <= max_probability
    )


def test_known_table_matches_draws_and_fan_ranks():
    fit = infer(SHOW, rules="percent")
    known = fit.to_frame("known").merge(SHOW)
    assert (fit.shares >= known["share_min"].to_numpy() - 1e-6).all()
    assert (fit.shares <= known["share_max"].to_numpy() + 1e-6).all()
    is_eliminated = known["outcome"] == "eliminated"
    assert known["narrowed"][is_eliminated].mean() > known["narrowed"][~is_eliminated].mean()
    ranks = fit.to_frame("fan_ranks")
    weighted_ranks = (ranks["fan_rank"] * ranks["probability"]).groupby(
        [ranks[k] for k in ("season", "week", "contestant")]
    )
    assert weighted_ranks.sum().to_numpy() == pytest.approx(known["fan_rank"].to_numpy())


def test_shares_are_set_by_prior_without_eliminations():
    all_safe = oracle.create_long_table({"A": (20, "safe"), "B": (22, "safe"), "C": (18, "safe")})
    assert set(infer(all_safe, rules="percent", draws=20_000).to_frame("known")["set_by"]) == {
        "prior"
    }


def test_corrupt_and_newer_fit_files_are_rejected(tmp_path):
    path = tmp_path / "fit.nc"
    infer(SHOW, rules="percent", draws=40).save(path)
    with h5netcdf.File(path, "a") as file:
        file.attrs["format_version"] = np.int64(2)
    with pytest.raises(InputError, match="Upgrade crowdlens"):
        load_fit(path)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged"):
        load_fit(path)


def test_long_layout_requires_rules():
    with pytest.raises(InputError, match="--rules"):
        infer(SHOW)
