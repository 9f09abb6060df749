import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import Upload
from crowdlens.wordle.crowd import storage
from crowdlens.wordle.fitting import fit
from crowdlens.wordle.lexicon import load_lexicon
from crowdlens.wordle.outcomes.protocol import OUTCOMES
from crowdlens.wordle.prediction.words import predict
from crowdlens.wordle.shipped import SHIPPED_FIT_PATHS, load_shipped_crowd
from crowdlens.wordle.simulation import simulate_results


@pytest.fixture(scope="module")
def days():
    return simulate_results(20)


@pytest.fixture(scope="module")
def fitted(days):
    openers = pd.DataFrame({"word": ["Xylyl", "crane", "CRANE"], "count": [60, 20, 20]})
    return fit(days, openers=openers, name="the test's players", jobs=1)


def test_saving_and_loading_preserves_forecasts(fitted, tmp_path):
    fitted.save(tmp_path / "fit.json")
    before, after = (
        predict(["eerie", "xylyl"], fit=source) for source in (fitted, tmp_path / "fit.json")
    )
    pd.testing.assert_frame_equal(before.words, after.words, atol=0.02)
    assert "the test's players" in after.notes[0]


def test_fit_from_release_0_1_0_round_trips_and_preserves_forecasts():
    """Never regenerate the file: it is a fit to 14 simulated days, with every optional field."""
    path = Path(__file__).with_name("saved_fit_0.1.0.json")
    saved, crowd = json.loads(path.read_bytes()), storage.load_crowd(path)
    assert json.loads(storage.serialize_crowd(crowd)) == saved | {"version": storage.FORMAT_VERSION}

    eerie, crane = predict(["eerie", "crane"], date="2030-03-01", fit=path).words.to_dict("records")
    expected = [0.0749, 0.7360, 11.1057, 47.4355, 29.2534, 9.3810, 2.0134]
    assert [eerie[name] for name in OUTCOMES] == pytest.approx(expected, abs=0.1)
    guesses = [crane[f"mean_guesses{suffix}"] for suffix in ("", "_low", "_high")]
    assert guesses == pytest.approx([3.294, 2.764, 3.746], abs=0.02)
    assert (eerie["difficulty"], crane["difficulty"]) == ("medium", "very easy")


def test_counted_openers_keep_their_proportions(fitted):
    assert fitted.crowd.game.openers == {"xylyl": 60, "crane": 40}
    game = fitted.crowd.game
    recall = game.encode_players(fitted.crowd.population).recall[0]
    first, second = recall[game.lexicon.find_indices(["xylyl", "crane"])]
    assert first / second == pytest.approx(60 / 40, rel=1e-3)
    assert first == recall.max()


def test_fit_tables_are_consistent(fitted):
    assert len(fitted.days) == 20
    assert fitted.days[[f"expected_{name}" for name in OUTCOMES]].sum(
        axis=1
    ).tolist() == pytest.approx([100] * 20)
    assert (fitted.parameters["effect_low"] < fitted.parameters["effect_high"]).all()
    assert 0 < fitted.to_frame()["left_out_error"][0] < 0.4


def test_fit_is_independent_of_jobs_and_does_not_mutate_input(days):
    input_days = days.copy()
    serial, parallel = (fit(input_days, jobs=jobs).crowd for jobs in (1, 2))
    assert np.array_equal(serial.population, parallel.population)
    pd.testing.assert_frame_equal(input_days, days)


def test_too_few_days_raise_input_error(days):
    with pytest.raises(InputError, match="At least 14 days"):
        fit(days[:13])


def test_small_sample_with_a_custom_lexicon_is_calibrated(tmp_path):
    words, rng = load_lexicon("es", 6).select_likely_answers(300), np.random.default_rng(0)
    counts = rng.multinomial(20, [0, 0, 0.05, 0.1, 0.25, 0.3, 0.3], 30)
    days = pd.DataFrame(5 * counts, columns=OUTCOMES).assign(
        date=pd.date_range("2030-01-01", periods=30), word=words[::10], reported=20
    )
    fit(days, language="es", lexicon=pd.DataFrame({"word": words})).save(tmp_path / "club.json")
    prediction = predict(words[5], fit=tmp_path / "club.json")
    assert prediction.words["fail"].item() == pytest.approx(30, abs=12)
    assert prediction.words["fail_high"].item() - prediction.words["fail_low"].item() >= 30
    assert not any("Uncalibrated" in note for note in prediction.notes)


def test_hard_mode_prior_does_not_disable_probes(days):
    crowd = fit(days, prior=SHIPPED_FIT_PATHS["hard"]).crowd
    assert crowd.population[crowd.game.parameter_names.index("probe.turn2")] > -5


@pytest.mark.parametrize(
    ("row", "message"),
    [(("crane", -1), "row 2.*zero or more"), (("cranes", 1), "row 2.*6 letters")],
)
def test_invalid_openers_raise_input_error(days, row, message):
    with pytest.raises(InputError, match=message):
        fit(days, openers=Upload("openers.csv", "word,count\n{},{}\n".format(*row).encode()))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"version": 2}, "format version 2"),
        ({"format": "other"}, "did not come from"),
        ({"population": {}}, "missing or unknown"),
        ({"covariance": [[0] * 6] * 6}, "damaged"),
        ({"covariance": [[1]]}, "covariance"),
        ({"levels": [4, 3, 2, float("nan")]}, "levels"),
        ({"language": "xx"}, "Unknown language"),
        ({"openers": {"toolong": 1}}, "7 letters"),
    ],
)
def test_invalid_or_newer_fit_raises_input_error(overrides, message):
    text = json.dumps(json.loads(SHIPPED_FIT_PATHS["all"].read_text()) | overrides)
    with pytest.raises(InputError, match=f"mine.json.*{message}"):
        storage.load_crowd(Upload("mine.json", text.encode()))


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00", SHIPPED_FIT_PATHS["all"].read_bytes()[:900]], ids=len
)
def test_truncated_or_non_json_file_raises_input_error(content):
    with pytest.raises(InputError, match="damaged"):
        storage.load_crowd(Upload("mine.json", content))


@pytest.mark.parametrize("mode", SHIPPED_FIT_PATHS)
def test_shipped_fits_are_in_the_current_format(mode):
    assert storage.serialize_crowd(load_shipped_crowd(mode)) == SHIPPED_FIT_PATHS[mode].read_text(
        encoding="utf-8"
    )


def test_the_shipped_fit_matches_the_code(real_data):
    """In-sample. This fails if the simulator or lexicon changes and the fits are not rebuilt."""
    observed = pd.read_csv(real_data / "wordle/nyt_2023_2024.csv", keep_default_na=False)[1::3]
    prediction = predict(schedule=observed[["date", "word"]]).words
    errors = prediction[list(OUTCOMES)].to_numpy() - observed[list(OUTCOMES)].to_numpy()
    assert np.mean(errors**2) < 6
    assert np.abs(errors.mean(axis=0)).max() < 0.6
