import numpy as np
import pandas as pd
import pytest

from benchmarks.wordle.crowd_accuracy import BY_MODE, CONTEST, NYT, score_crowd
from crowdlens.wordle.crowd.calibration import to_day_numbers
from crowdlens.wordle.crowd.hazards import to_hazards, to_shares
from crowdlens.wordle.crowd.simulator import simulate_outcomes
from crowdlens.wordle.crowd.simulator.game import Game
from crowdlens.wordle.crowd.training import train_crowd
from crowdlens.wordle.lexicon import load_lexicon
from crowdlens.wordle.outcomes.protocol import OUTCOMES


def test_recovers_a_population_and_a_change_of_level():
    game, rng = Game(load_lexicon()), np.random.default_rng(0)
    true_values = {"recall.frequency": 1.2, "recall.has_p": 0.5, "recall.verb": -0.6}
    words = rng.permutation(game.lexicon.select_likely_answers(300)).tolist()
    true_shares = simulate_outcomes(
        game, game.build_population(true_values), words, game_count=1500, seed=9
    )
    step = np.where(np.arange(300) < 150, -0.2, 0)[:, None]
    shares = to_shares(
        to_hazards(true_shares) + step + rng.normal(0, 0.05, true_shares[:, 1:].shape)
    )
    days = pd.DataFrame(100 * shares, columns=OUTCOMES)
    days = days.assign(word=words, date=pd.date_range("2030-01-01", periods=300))

    crowd, loo_shares = train_crowd(game, days[:260], mode="all", rng=rng)
    estimates = dict(zip(game.parameter_names, crowd.population, strict=True))
    assert {name: estimates[name] for name in true_values} == pytest.approx(true_values, abs=0.2)
    level = crowd.calibration.level[:, 1:].mean(axis=1)
    assert level[-1] - level[0] == pytest.approx(0.2, abs=0.04)

    held_out_forecast = crowd.predict_shares(
        words[260:], to_day_numbers(days["date"][260:]), seed=0
    )
    assert np.mean((100 * (held_out_forecast - true_shares[260:])) ** 2) < 0.6
    assert np.mean((loo_shares.to_numpy() - 100 * shares[:260]) ** 2) < 1.5
    distant_forecast = crowd.predict_shares(
        words[260:], to_day_numbers(["2090-01-01"] * 40), seed=0
    )
    assert np.array_equal(distant_forecast, held_out_forecast)


@pytest.mark.usefixtures("real_data")
class TestHeldOutAccuracy:
    @pytest.mark.parametrize(("split", "days", "mse"), [(CONTEST, 72, 9.4), (NYT, 184, 7.5)])
    def test_mse_coverage_and_levels_meet_targets(self, split, days, mse):
        scores = score_crowd(*split)
        assert scores["days"] == days
        assert scores["mse"] <= mse
        assert 87 <= scores["cover_2_to_6"] <= 93
        assert scores["least_cover"] >= 80
        assert scores["spearman"] >= 0.88
        assert scores["level_adjacent"] >= 95

    def test_hard_mode_mse_and_coverage_meet_targets(self):
        scores = score_crowd(*BY_MODE, players="hard", mode="hard")
        assert scores["mse"] <= 9
        assert 85 <= scores["cover_2_to_6"] <= 95
