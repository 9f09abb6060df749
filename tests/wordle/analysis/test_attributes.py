import numpy as np
import pytest

from crowdlens.core.errors import InputError
from crowdlens.wordle.analysis.attributes import analyse_attributes, compute_published_score
from crowdlens.wordle.feedback import compute_feedback
from crowdlens.wordle.lexicon import FAMOUS_OPENERS, load_lexicon
from crowdlens.wordle.lexicon.attributes import measure_words
from tests.wordle.factories import TYPICAL_SHARES, make_full_days


def test_score_follows_the_published_formula():
    solved = 0.01 * 1 + 0.06 * 2 + 0.23 * 3 + 0.33 * 4 + 0.23 * 5 + 0.11 * 6
    assert compute_published_score(TYPICAL_SHARES) == pytest.approx(0.5 * solved + 0.5 * 0.03)


def test_attributes_of_familiar_words():
    words = ["light", "fjord", "eerie", "world", "bring", "zzzzq"]
    table = measure_words(words).set_axis(words)
    assert table["repeated_letter"].tolist() == [0, 0, 1, 0, 0, 1]
    assert table["word_frequency"].idxmax() == "world"
    assert table["letter_frequency"].idxmax() == "eerie"
    assert table["typicality"].idxmin() == "zzzzq"
    assert table["neighbours"]["light"] >= 7 > table["neighbours"]["fjord"]
    assert table["part_of_speech"][1:].tolist() == ["noun", "adjective", "noun", "verb", "other"]


def test_opener_bits_match_count_of_remaining_candidates():
    lexicon = load_lexicon()
    stems = lexicon.words[~lexicon.entries["plural"]].tolist()
    candidate_counts = [
        sum(
            compute_feedback(opener, word) == compute_feedback(opener, "mummy")
            for word in stems[::20]
        )
        for opener in FAMOUS_OPENERS
    ]
    sampled = np.log2(len(stems[::20]) / np.array(candidate_counts)).mean()
    assert measure_words(["mummy"])["opener_bits"][0] == pytest.approx(sampled, abs=0.3)


def test_another_language_has_every_attribute_but_the_part_of_speech():
    table = measure_words(["mañana", "tiempo"], "es")
    assert "part_of_speech" not in table
    assert table.notna().all(axis=None)
    assert table["repeated_letter"].tolist() == [1, 0]


@pytest.fixture(scope="module")
def analysis():
    """Analyse days where a repeated letter adds guesses and one point of hard-mode share.

    Word frequency is confounded with time: it rises as the count falls.
    """
    days = make_full_days(250)
    words = measure_words(days["word"])
    order = (words["word_frequency"] + np.random.default_rng(0).normal(0, 0.5, 250)).argsort()
    days = days.iloc[order].assign(date=days["date"].array, reported=days["reported"].array)
    share = 0.1 + 0.01 * words["repeated_letter"] + np.random.default_rng(1).normal(0, 0.003, 250)
    days["hard_mode"] = (share * days["reported"]).round()
    return analyse_attributes(days, level=0.99, jobs=1)


def test_only_true_effects_are_significant_despite_confounding_trend(analysis):
    effects = analysis.to_frame().set_index(["response", "attribute"])
    true_effects = [("mean_guesses", "repeated_letter"), ("hard_share", "repeated_letter")]
    assert effects.index[effects["significant"]].tolist() == true_effects
    assert effects["effect_low"][true_effects[1]] < 1 < effects["effect_high"][true_effects[1]]
    assert analysis.words["word_frequency"].corr(analysis.words["reported"]) < -0.5
    assert "No attribute clearly moves the number of reports" in analysis.notes[-1]


def test_published_tests_identify_attribute_with_true_effect(analysis):
    assert (
        analysis.to_frame("correlations").set_index("attribute")["pearson"].idxmax()
        == "repeated_letter"
    )
    assert (
        analysis.to_frame("importances").set_index("attribute")["importance"].idxmax()
        == "repeated_letter"
    )
    medians = analysis.words.groupby("repeated_letter")["score"].median()
    assert analysis.to_frame("gaps")["gap"][0] == pytest.approx(medians[1] - medians[0])
    assert analysis.to_frame("noise")["shift"][:4].is_monotonic_increasing
    in_sample, held_out = analysis.to_frame("forest")["mse"]
    assert in_sample < held_out


def test_insufficient_data_raises_with_minimum_day_count():
    with pytest.raises(InputError, match="At least 40 days"):
        analyse_attributes(make_full_days(30))


def test_file_without_counts_reports_only_mean_guesses(cli, tmp_path):
    make_full_days(60).drop(columns=["reported", "hard_mode"]).to_csv(
        tmp_path / "days.csv", index=False
    )
    table = cli("wordle", "attributes", tmp_path / "days.csv", "--format", "csv").frame
    assert set(table["response"]) == {"mean_guesses"}
