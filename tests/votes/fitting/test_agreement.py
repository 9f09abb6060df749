import numpy as np
import pytest
from scipy.stats import spearmanr

from crowdlens.core.errors import InputError
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.simulation import simulate_show


@pytest.fixture(scope="module")
def fit():
    return infer(simulate_show(2, 5), rules="percent", draws=40, jobs=1)


def test_contestants_are_averaged_over_their_own_weeks(fit):
    rows = fit.to_frame()
    weeks = rows.groupby(["season", "week"])[["share", "judge_score"]]
    relative = rows[["share", "judge_score"]] / weeks.transform("mean")
    expected = relative.groupby([rows["season"], rows["contestant"]], sort=False).mean()
    np.testing.assert_allclose(fit.to_frame("contestants")[["fans", "judges"]], expected, 1e-5)


def test_agreement_matches_reference_loop(fit):
    scores = fit.contest.scores
    weeks = [week.rows for week in fit.contest.weeks if np.ptp(scores[week.rows])]
    pairs = [(scores[rows], draw[rows]) for rows in weeks for draw in fit.shares]
    actual = fit.to_frame("agreement").iloc[0]
    assert actual["rank_correlation"] == pytest.approx(np.mean([spearmanr(*p)[0] for p in pairs]))
    same_favourite = [points[votes.argmax()] == points.max() for points, votes in pairs]
    assert actual["same_favourite"] == pytest.approx(np.mean(same_favourite))


def test_agreement_requires_judge_scores():
    votes = simulate_show(1, 4).drop(columns="judge_score")
    with pytest.raises(InputError, match="judges' scores differ"):
        infer(votes, rules="percent", draws=40, jobs=1).to_frame("agreement")
