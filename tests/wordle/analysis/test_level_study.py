import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

from crowdlens.core.errors import InputError
from crowdlens.wordle.analysis.clusterings import (
    cluster_by_distribution,
    cluster_by_rate,
    compute_difficulty_rate,
)
from crowdlens.wordle.analysis.level_study import compare_levels
from crowdlens.wordle.outcomes.protocol import OUTCOMES, OutcomeForecast
from crowdlens.wordle.outcomes.shares import normalize_shares, shares_of
from tests.wordle.factories import TYPICAL_SHARES, make_full_days


class Oracle:
    """A model that forecasts each day's observed distribution."""

    def __init__(self, days):
        self.days = days.set_index("date")

    def fit(self, days, *, rng):
        return self

    def forecast(self, schedule, *, draws, rng):
        shares = shares_of(self.days.loc[schedule["date"]])
        return OutcomeForecast(shares, shares[None])


def test_difficulty_rate_averages_two_min_max_scaled_components():
    shares = np.array([[0, 0, 100, 0, 0, 0, 0], [0, 0, 0, 80, 0, 0, 20], [0, 0, 0, 0, 90, 0, 10]])
    np.testing.assert_allclose(compute_difficulty_rate(shares, shares), [0, 0.75, 0.75], atol=1e-9)


@pytest.mark.parametrize(
    ("cluster", "cluster_count"), [(cluster_by_rate, 5), (cluster_by_distribution, 4)]
)
def test_separate_groups_are_recovered_from_easy_to_hard(cluster, cluster_count):
    rng = np.random.default_rng(0)
    groups = rng.integers(cluster_count, size=100)
    tilt = 0.25 * groups + rng.normal(0, 0.005, 100)
    shares = normalize_shares(TYPICAL_SHARES * np.exp(np.outer(tilt, np.arange(7))))
    clustering = cluster(shares)
    np.testing.assert_array_equal(clustering.classify(shares), groups)
    assert clustering.silhouette > 0.9


def test_identical_days_cannot_be_clustered():
    with pytest.raises(InputError, match="different results"):
        cluster_by_rate(np.tile(TYPICAL_SHARES, (30, 1)))


@pytest.fixture(scope="module")
def study():
    days = make_full_days(200)
    return compare_levels(days, models=[Oracle(days), "forest-fixed:trees=30"])


def test_oracle_has_perfect_accuracy_and_forest_does_not(study):
    scores = study.to_frame().set_index("model")
    assert (scores.loc["Oracle", ["accuracy", "within_one", "spearman"]] > 0.999).all(axis=None)
    assert (scores.loc["Oracle", "brier"] == 0).all()
    assert (scores.loc["forest-fixed:trees=30", "accuracy"] < 0.9).all()


def test_precision_and_recall_agree_with_scikit_learn(study):
    rows = "scheme == 'rate' and model != 'Oracle'"
    days, table = (study.to_frame(name).query(rows) for name in ("days", "precision"))
    options = {"labels": range(1, 6), "average": None, "zero_division": np.nan}
    for name, oracle in (("precision", precision_score), ("recall", recall_score)):
        np.testing.assert_allclose(
            table[name], oracle(days["actual"], days["predicted"], **options)
        )
    assert study.to_frame("confusion").query(rows)["days"].sum() == 40


def test_attribute_with_true_effect_distinguishes_hardest_level(study):
    marks = study.to_frame("marks").query("scheme == 'default' and level == 5 and significant")
    assert marks.set_index("attribute")["difference"].idxmax() == "repeated_letter"


def test_level_thresholds_depend_only_on_training_days():
    days = make_full_days(60)
    changed = days.copy()
    changed.loc[55:, list(OUTCOMES)] = [0, 1, 4, 15, 25, 30, 25]
    first, second = (
        compare_levels(table, models=["mean"]).to_frame("days").query("date < '2025-02-25'")
        for table in (days, changed)
    )
    pd.testing.assert_frame_equal(first, second)


def test_labels_match_by_number_or_name(cli, tmp_path, study):
    make_full_days(200).to_csv(tmp_path / "days.csv", index=False)
    ranked = study.to_frame("words").sort_values("difficulty_rate")["word"].tolist()
    rows = [f"{ranked[0].upper()},1", f"{ranked[-1]},Very hard", f"{ranked[1]},5", "fjord,3"]
    (tmp_path / "labels.csv").write_text("\n".join(["word,level", *rows]))
    options = ["--model", "mean", "--labels", tmp_path / "labels.csv", "--format", "csv"]
    result = cli("wordle", "levels", tmp_path / "days.csv", *options, "--table", "labels")
    rate = result.frame.set_index("scheme").loc["rate"]
    assert (rate["words"], rate["match"]) == (3, pytest.approx(2 / 3))
    assert "left out: 1" in result.stderr


def test_invalid_label_raises_with_its_value():
    labels = pd.DataFrame({"word": ["crane"], "level": ["tricky"]})
    with pytest.raises(InputError, match="'tricky' is not a level"):
        compare_levels(make_full_days(40), models=["mean"], labels=labels)
