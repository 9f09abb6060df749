"""Files from the first release, which every later release must read. Never regenerate them.

``fit-1.nc`` and ``shares-1.csv`` are the output of ``votes infer show.csv --rules rules-1.toml
--draws 40``, with one bottom group as evidence. The show's third week is infeasible.
"""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crowdlens import votes

RELEASED_DIRECTORY = Path(__file__).parent / "released"
SHOW, RULES, FIT = (RELEASED_DIRECTORY / name for name in ("show.csv", "rules-1.toml", "fit-1.nc"))


def test_released_rule_file_preserves_every_key():
    expected = tomllib.loads(RULES.read_text())
    for block, weeks in zip(expected["when"], ["1, 2, 3, 4", "2", "3"], strict=True):
        block["weeks"] = weeks
    rules = votes.read_rules(RULES)
    assert rules.model_dump(mode="json", exclude_unset=True) == expected
    assert [rules.get_rule(season, 2, field=5).save for season in "123"] == [2, 2, 2]
    assert [rules.get_rule(season, 1, field=5).save for season in "123"] == [0, 3, 0]


def test_released_fit_reproduces_its_shares():
    expected = pd.read_csv(RELEASED_DIRECTORY / "shares-1.csv", dtype={"season": str})
    actual = votes.load_fit(FIT).to_frame()[expected.columns]
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False, rtol=1e-8)


def test_released_fit_preserves_metadata_and_parameters():
    fit, rules = votes.load_fit(FIT), votes.read_rules(RULES)
    posterior = fit.posterior
    assert (fit.model, fit.contest.rules, fit.prior) == ("joint", rules, rules.fitted)
    assert fit.contest.has_evidence
    assert list(posterior.unexplained) == [2]
    assert np.sum(posterior.share) == pytest.approx(40 * 4)  # includes the unexplained week
    assert posterior.turnout.sum() == pytest.approx(302.1190525)
    assert (posterior.lagged.sum(), posterior.bottom.sum()) == (4, 120)
    means = fit.to_frame("parameters").set_index("parameter")["value"]
    assert len(means) == 14
    assert means[["level", "age", "industry spread"]].tolist() == pytest.approx(
        [0.702259, -0.021732, 0.199416], abs=1e-6
    )
    assert all(len(fit.to_frame(name)) for name in fit.tables)


@pytest.mark.parametrize("rules", [[], ["--rules", RULES]])
def test_commands_accept_a_fit_with_its_show(cli, rules):
    replayed = cli("votes", "whatif", SHOW, "--fit", FIT, *rules, "--format", "csv").frame
    winners = replayed.query("rule == 'actual' and p_win > 0")
    assert winners[["contestant", "p_win"]].to_numpy().tolist() == [["Contestant 1D", 1]]
