from dataclasses import replace

import pytest

from crowdlens.core import errors
from crowdlens.core.errors import InputError
from crowdlens.wordle.analysis.attributes import analyse_attributes
from crowdlens.wordle.data.results import read_results
from crowdlens.wordle.reproduction import check_wordle_claims, gru_forest
from tests.wordle.factories import make_full_days


@pytest.fixture(scope="module")
def contest_results(real_data):
    return read_results(real_data / "wordle/Problem_C_Data_Wordle.xlsx")


def get_claims_by_name(contest_results, paper):
    claims = check_wordle_claims(contest_results, paper=paper, jobs=1)
    assert all(claim.paper == paper for claim in claims)
    assert all(bool(claim.why) != bool(claim.reproduces) for claim in claims)
    return {claim.claim: claim for claim in claims}


def test_dirichlet_intervals_undercover(contest_results):
    claims = get_claims_by_name(contest_results, "wordle-dirichlet")
    assert 10 < float(claims["Coverage of 95% intervals (%)"].ours) < 25
    assert [name for name, claim in claims.items() if claim.reproduces] == [
        "Fewer report at weekends"
    ]


def test_attributes_and_rates_reproduce_but_gru_error_does_not(contest_results, monkeypatch):
    def analyse_with_small_forest(results, **options):
        analysis = analyse_attributes(results, **options)
        return replace(analysis, forest_spec="forest-fixed:trees=50")

    monkeypatch.setattr(gru_forest, "analyse_attributes", analyse_with_small_forest)
    claims = get_claims_by_name(contest_results, "wordle-gru-forest")
    for name in (
        "Gap in median score by repeated letter",
        "PARER's difficulty rate",
        "MUMMY's difficulty rate",
    ):
        assert claims[name].reproduces
    assert 4 < float(claims["GRU's relative error, without 25 December (%)"].ours) < 10
    assert claims["Levels match people's labels (%)"].reproduces is None


def test_only_network_claim_is_untested_without_neural_extra(contest_results, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    claims = get_claims_by_name(contest_results, "wordle-arima-lstm")
    (untested,) = (claim for claim in claims.values() if claim.reproduces is None)
    assert "neural" in untested.why
    assert float(claims["Silhouette"].ours) < 0.5


def test_non_contest_data_raises():
    with pytest.raises(InputError, match="is not the contest file"):
        check_wordle_claims(make_full_days(40))
