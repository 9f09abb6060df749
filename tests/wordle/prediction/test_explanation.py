import codecs
from itertools import combinations

import numpy as np
import pytest

from crowdlens.wordle.crowd.word_simulation import WordSimulation
from crowdlens.wordle.feedback import compute_feedback
from crowdlens.wordle.lexicon import load_lexicon
from crowdlens.wordle.prediction.explanation import explain
from crowdlens.wordle.prediction.words import predict
from crowdlens.wordle.shipped import load_shipped_crowd


@pytest.fixture(scope="module")
def watch_explanation():
    return explain("watch")


def test_trap_is_the_largest_cause_for_watch(watch_explanation):
    causes = watch_explanation.causes.set_index("cause")["guesses"]
    assert causes.idxmax() == "trap"
    assert causes["frequency"] < 0
    assert watch_explanation.traps["pattern"][0] == "_atch"
    assert {"match", "patch", "catch"} <= set(watch_explanation.wasted["word"][:6])
    assert watch_explanation.summary["percentile"].item() > 85
    assert (
        watch_explanation.summary["mean_guesses"].item()
        == predict("watch").words["mean_guesses"].item()
    )


def test_repeats_are_a_cause_for_eerie():
    causes = explain("eerie").causes.set_index("cause")
    assert causes["guesses"]["repeats"] > 0.2
    assert "repeats E" in causes["sentence"]["repeats"]


def test_opener_with_fewer_candidates_has_lower_mean_guesses(watch_explanation):
    openers = watch_explanation.openers.set_index("opener")
    assert openers["tiles"]["adieu"] == "Y----"
    assert openers["candidates"]["slate"] < openers["candidates"]["adieu"]
    assert openers["mean_guesses"]["slate"] < openers["mean_guesses"]["adieu"]


def test_openers_exclude_the_answer():
    assert "stare" not in explain("stare").openers["opener"].tolist()


def test_typical_games_are_consistent_with_feedback(watch_explanation):
    games = dict(list(watch_explanation.games.groupby("game")))
    assert len(games["quick"]) < len(games["usual"]) < len(games["slow"]) <= 6
    for game in games.values():
        assert len(game) == 6 or game["guess"].iloc[-1] == "watch"
        for earlier, later in combinations(game.itertuples(), 2):
            assert (
                later.move == "probe"
                or compute_feedback(earlier.guess, later.guess) == earlier.tiles
            )


def test_typical_games_never_probe_with_the_answer():
    class ProbePreferringGenerator:
        """A stub that selects a game with the answer as a probe, if one has ``p > 0``."""

        def choice(self, game_count, p):
            return np.argmax((p > 0) * (1 + has_answer_probe))

    simulation = WordSimulation(load_shipped_crowd(), "about", day=20_000, seed=0)
    has_answer_probe = (simulation._records.guess[:, 1:3] == simulation._answer.word_index).any(
        axis=1
    )
    displayed = simulation.sample_typical_games(ProbePreferringGenerator())
    assert has_answer_probe.any()
    assert set(displayed["move"][displayed["guess"] == "about"]) == {"solve"}


def test_hard_mode_players_never_probe():
    assert set(explain("watch", mode="hard").games["move"]) == {"open", "solve"}


def test_only_listed_words_are_displayed():
    explanation, lexicon = explain("shore"), load_lexicon()
    displayed = [
        *explanation.wasted["word"],
        *explanation.games["guess"],
        *" ".join(explanation.traps["words"]).split(),
    ]
    assert lexicon.get_entries(displayed)["listed"].all()
    assert codecs.decode("juber", "rot13") not in displayed
