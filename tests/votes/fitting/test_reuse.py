import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.votes import Rules, compare, design, find_drivers, load_fit, whatif
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.fitting.reuse import obtain_fit
from crowdlens.votes.simulation import simulate_show

SHOW = simulate_show(2, 6)
SAFE = SHOW.loc[SHOW["outcome"] == "safe", ["season", "week", "contestant"]]
EVIDENCE = SAFE.head(1).assign(outcome="immune")


@pytest.fixture(scope="module")
def fit_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("fit") / "fit.nc"
    infer(SHOW, rules="percent", evidence=EVIDENCE, draws=40).save(path)
    return path


def test_fit_supplies_rules_and_evidence_for_reordered_data(fit_path):
    fit = obtain_fit(SHOW[::-1], fit=fit_path)
    assert fit.contest.rules.name == "percent"
    assert (fit.contest.outcomes == "immune").sum() == 1


@pytest.mark.parametrize(
    "other", [SHOW.assign(judge_score=SHOW["judge_score"] + 1), SHOW[SHOW["season"] == "1"]]
)
def test_fit_of_other_data_is_rejected(fit_path, other):
    with pytest.raises(InputError, match="other data"):
        obtain_fit(pd.DataFrame(other), fit=fit_path)


def test_fit_under_other_rules_is_rejected(fit_path):
    with pytest.raises(InputError, match="percent rules, not rank"):
        obtain_fit(SHOW, fit=fit_path, rules="rank")


def test_fit_is_rejected_after_a_bottom_row_changes():
    announced = SHOW.copy()
    announced.loc[SHOW["outcome"].eq("safe").idxmax(), "outcome"] = "bottom"
    with pytest.raises(InputError, match="other data"):
        obtain_fit(SHOW, fit=infer(announced, rules="percent", draws=40))


def test_error_for_edited_rules_names_the_changed_week(fit_path):
    edited = Rules.model_validate({"name": "percent", "when": [{"weeks": 2, "save": 2}]})
    with pytest.raises(InputError, match=r"as they are now\. Season 1, week 2 had save = 0, not 2"):
        obtain_fit(SHOW, fit=fit_path, rules=edited)


@pytest.mark.parametrize("analysis", [obtain_fit, compare, whatif, design, find_drivers])
def test_fit_as_source_is_validated_against_rules_and_evidence(fit_path, analysis):
    fit = load_fit(fit_path)
    with pytest.raises(InputError, match="percent rules, not rank"):
        analysis(fit, rules="rank")
    with pytest.raises(InputError, match="without this evidence"):
        analysis(fit, evidence=SAFE.tail(1).assign(outcome="bottom"))


def test_the_same_rules_under_another_name_and_the_same_evidence_are_accepted(fit_path):
    fit = load_fit(fit_path)
    assert obtain_fit(fit, rules=Rules(name="mine"), evidence=EVIDENCE) is fit
