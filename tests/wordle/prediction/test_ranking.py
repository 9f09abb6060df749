import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.wordle.lexicon import load_lexicon
from crowdlens.wordle.prediction.ranking import rank
from crowdlens.wordle.prediction.words import predict

WORDS = ["train", "mummy", "cloud", "watch", "books"]


def test_shares_match_predict():
    ranked = rank(WORDS, seed=4)
    assert ranked.words["mean_guesses"].is_monotonic_decreasing
    assert ranked.words["rank"].tolist() == [1, 2, 3, 4, 5]
    predicted = predict(ranked.words["word"].tolist(), seed=4).words
    pd.testing.assert_frame_equal(ranked.shares, predicted[ranked.shares.columns])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"difficulty": "very-easy,easy"}, {"train", "cloud"}),
        ({"difficulty": ["Very Hard", "hard"]}, {"mummy", "watch", "books"}),
        ({"max_fail": 3}, {"train", "cloud"}),
        ({"min_fail": 99}, set()),
        ({"base_forms": True}, {"train", "mummy", "cloud", "watch"}),
        ({"exclude": ["TRAIN", "cloud", "planet"]}, {"mummy", "watch", "books"}),
        ({"exclude": pd.DataFrame({"Word": WORDS[1:], "try1": 0})}, {"train"}),
        ({"exclude": pd.Series([*WORDS[1:], None])}, {"train"}),
        ({"exclude": WORDS}, set()),
        ({"max_fail": 3, "top": 1}, {"cloud"}),
    ],
)
def test_filters_select_the_expected_words(options, expected):
    assert set(rank(WORDS, **options).words["word"]) == expected


def test_unplayable_entries_are_reported():
    ranked = rank(["train", "TRAIN", "don't", "planet", "cloud"])
    assert len(ranked.words) == 2
    assert ranked.dropped[["entry", "reason"]].to_numpy().tolist() == [
        ["TRAIN", "repeated"],
        ["don't", "not English letters"],
        ["planet", "not 5 letters"],
    ]
    assert "Dropped from the list (not 5 letters): planet." in ranked.notes


def test_every_word_of_a_custom_lexicon_is_ranked():
    words = load_lexicon(length=4).select_likely_answers(80)
    ranked = rank(lexicon=pd.DataFrame({"word": words}), games=50)
    assert sorted(ranked.words["word"]) == words
    assert ranked.notes[0].startswith("Uncalibrated")


def test_risky_days_are_flagged_with_reasons():
    words = ["train", "mummy", "watch", "jolly", "cloud", "plant", "plant"]
    schedule = pd.DataFrame({"date": pd.date_range("2025-01-01", periods=7), "word": words})
    table = rank(schedule=schedule, exclude=["cloud"]).words
    assert table["word"].tolist() == words
    assert table["risky"].tolist() == [False] + [True] * 6
    assert "may fail" in table["reason"][2]
    assert table["reason"].str.contains("third hard day").tolist().index(True) == 3
    assert table["reason"][4:].tolist() == ["already used", "scheduled twice", "scheduled twice"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"difficulty": "tough"}, "Unknown difficulty"),
        ({"base_forms": True, "language": "de"}, "English inflections only"),
        ({"length": 6}, r"has 0 that fit .* \(not 6 letters\): train, mummy"),
        ({"length": 9}, "from 4 to 8"),
        ({"games": 0}, "--games"),
        ({"min_fail": 5, "max_fail": 1}, "--min-fail"),
    ],
)
def test_invalid_options_raise_input_error(options, message):
    with pytest.raises(InputError, match=message):
        rank(WORDS, **options)
