import numpy as np
import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.wordle.data.results import read_results
from crowdlens.wordle.difficulty import LEVEL_COLUMNS, DifficultyLevels
from crowdlens.wordle.outcomes.protocol import OUTCOMES, OutcomeForecast
from crowdlens.wordle.prediction.words import predict
from crowdlens.wordle.shipped import SHIPPED_FIT_PATHS
from crowdlens.wordle.simulation import simulate_results


def test_any_well_formed_word_gets_a_distribution():
    prediction = predict(["EERIE", "naïve", "false", "qxzqx"])
    table = prediction.words
    assert table["word"].tolist() == ["eerie", "naive", "false", "qxzqx"]
    assert table[list(OUTCOMES)].sum(axis=1).tolist() == pytest.approx([100] * 4)
    for name in ("mean_guesses", *OUTCOMES):
        assert table[name].between(table[f"{name}_low"], table[f"{name}_high"]).all()
    assert prediction.levels[list(LEVEL_COLUMNS)].sum(axis=1).tolist() == pytest.approx([1] * 4)
    assert "New York Times" in prediction.notes[0]
    assert any("Never seen in print" in note and "qxzqx" in note for note in prediction.notes)


def test_forecast_is_identical_alone_and_in_a_schedule():
    schedule = pd.DataFrame({"date": ["2025-06-02", "2025-03-01"], "word": ["crane", "eerie"]})
    in_schedule, alone = predict(schedule=schedule).words, predict("eerie", date="2025-03-01").words
    pd.testing.assert_frame_equal(in_schedule[1:].reset_index(drop=True), alone)


def test_hard_mode_players_solve_sooner():
    normal, hard = (predict("cloud", mode=mode).words for mode in ("normal", "hard"))
    assert hard["mean_guesses"].item() < normal["mean_guesses"].item()


def test_date_in_the_fitted_period_adds_an_in_sample_note():
    assert any("In-sample" in note for note in predict("eerie", date="2024-01-01").notes)
    assert not any("In-sample" in note for note in predict("eerie", date="2025-01-01").notes)


def test_mean_model_predicts_the_training_mean():
    days = simulate_results(30)
    prediction = predict("eerie", data=days, model="mean").words
    assert prediction["try4"].item() == pytest.approx(days["try4"].mean(), abs=0.3)
    assert prediction["date"].item() == days["date"].max() + pd.Timedelta(days=1)


@pytest.mark.parametrize(
    ("word", "language"), [("null", None), ("absolute", None), ("слово", "ru")]
)
def test_other_games_add_an_uncalibrated_note(word, language):
    prediction = predict(word, language=language)
    assert prediction.notes[0].startswith("Uncalibrated")
    assert 3 < prediction.words["mean_guesses"].item() < 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "at least one word"),
        ({"words": ["crane", "slate", "planet"]}, "'planet' has 6 letters"),
        ({"words": "crane", "date": "soon"}, "--date"),
        ({"words": "crane", "schedule": "plan.csv"}, "--schedule supplies the words"),
        ({"words": "crane", "data": "a.csv", "fit": "b.json"}, "not both"),
        ({"words": "crane", "fit": "absent.json"}, "absent.json could not be read"),
        ({"words": "crane", "fit": SHIPPED_FIT_PATHS["all"], "mode": "hard"}, "--mode is hard"),
        ({"words": "crane", "fit": SHIPPED_FIT_PATHS["all"], "language": "de"}, "--language is de"),
        ({"words": "crane", "fit": SHIPPED_FIT_PATHS["all"], "lexicon": "a.txt"}, "own word list"),
        ({"words": "crane", "openers": "a.csv"}, "needs --data"),
        ({"words": "crane", "model": "forest"}, "needs --data"),
        ({"words": "crane", "level": 90}, "level"),
        ({"words": ["crane"] * 2001}, "wordle rank"),
    ],
)
def test_invalid_options_raise_input_error(options, message):
    with pytest.raises(InputError, match=message):
        predict(**options)


def test_levels_partition_days_by_quantile_and_count_draws():
    levels = DifficultyLevels.from_mean_guesses(np.linspace(1, 7, 1000))
    assert np.bincount(levels.classify_guesses(np.linspace(1, 7, 1000))).tolist() == [
        100,
        200,
        400,
        200,
        100,
    ]
    draws = 100 * np.eye(7)[[0, 3, 3, 6], None]
    probabilities = levels.compute_probabilities(OutcomeForecast(draws.mean(axis=0), draws))
    assert probabilities.tolist() == [[0.25, 0, 0.5, 0, 0.25]]


def test_simulated_results_are_clean_and_seeded():
    days = simulate_results(60, seed=1)
    assert read_results(days).findings.empty
    pd.testing.assert_frame_equal(days, simulate_results(60, seed=1))
    assert not days.equals(simulate_results(60, seed=2))
