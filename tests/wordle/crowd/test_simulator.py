from functools import partial

import numpy as np
import pytest

from benchmarks.wordle.reference_simulator import ReferenceSimulator
from crowdlens.wordle.crowd.simulator import simulate_outcomes
from crowdlens.wordle.crowd.simulator.candidates import filter_candidates, initialize_candidates
from crowdlens.wordle.crowd.simulator.game import Game
from crowdlens.wordle.crowd.simulator.prior import IMPOSSIBLE_LOG_ODDS, get_prior
from crowdlens.wordle.feedback import compute_feedback_matrix
from crowdlens.wordle.lexicon import Lexicon, load_lexicon


@pytest.fixture(scope="module")
def game():
    words = [
        *load_lexicon().select_likely_answers(900),
        "eerie",
        "stare",
        "watch",
        "match",
        "patch",
    ]
    return Game(load_lexicon(words=words))


@pytest.fixture(scope="module")
def population(game):
    """A draw from the prior, so that every free parameter is nonzero."""
    mean, sd = np.array([get_prior(name) for name in game.parameter_names]).T
    return np.random.default_rng(1).normal(mean, sd)


@pytest.mark.parametrize("word", ["eerie", "qajaq"])
def test_candidates_are_the_other_words_with_the_same_feedback(game, population, word):
    players, (answer,) = game.encode_players(population), game.encode_answers(population, [word])
    letters = game.lexicon.letters
    patterns = compute_feedback_matrix(letters, letters)
    answer_patterns = compute_feedback_matrix(letters, game.lexicon.encode([word]))
    for guesses in np.random.default_rng(0).integers(len(letters), size=(30, 3)):
        candidates = initialize_candidates(
            players.question_bitsets, len(letters), answer.questions, answer.word_index
        )
        is_consistent = game.lexicon.words != word
        for turn, guess in enumerate(guesses, start=1):
            total = filter_candidates(candidates, turn, players.questions[guess], players.recall[1])
            is_consistent &= patterns[guess] == answer_patterns[guess]
            assert (
                candidates.word_indices[turn, : candidates.word_counts[turn]].tolist()
                == np.flatnonzero(is_consistent).tolist()
            )
            assert total == pytest.approx(players.recall[1, is_consistent].sum(), rel=1e-4)


def test_matches_the_reference_simulator(game, population):
    words, game_count = ["eerie", "stare", "watch"], 40_000
    reference, rng = ReferenceSimulator(game, population), np.random.default_rng(0)
    expected = np.array([reference.simulate_shares(word, game_count, rng) for word in words])
    actual = simulate_outcomes(game, population, words, game_count=game_count, seed=0)
    assert np.abs((expected - actual) / np.sqrt(actual * (1 - actual) / game_count)).max() < 4


def test_words_with_disjoint_letters_give_uniform_outcomes():
    words = [letter * 4 for letter in "abcdefghijklmnopqrstuvwxyz"]
    game = Game(Lexicon("en", load_lexicon(length=4).get_entries(words), is_custom=True))
    solve_only = np.array(
        [IMPOSSIBLE_LOG_ODDS * (".turn" in name) for name in game.parameter_names]
    )
    (shares,) = simulate_outcomes(game, solve_only, ["kkkk"], game_count=50, seed=0)
    assert shares == pytest.approx([1 / 26] * 6 + [20 / 26], abs=1e-5)


@pytest.mark.parametrize("word", ["stare", "qajaq"])
@pytest.mark.parametrize("group", ["opener", "recall", "late", "probe", "stall", "look_up"])
def test_gradient_matches_finite_differences(game, population, group, word):
    is_perturbed = np.array(
        [name.startswith(group) and get_prior(name)[1] > 0 for name in game.parameter_names]
    )
    direction = np.random.default_rng(2).normal(size=len(is_perturbed)) * is_perturbed
    direction *= 0.2 / np.linalg.norm(direction)
    simulate_word = partial(simulate_outcomes, game, words=[word], game_count=30_000, seed=0)
    finite_difference = (
        simulate_word(population + direction) - simulate_word(population - direction)
    )[0] / 2
    derivative = simulate_word(population, with_jacobian=True)[0, :, 1:] @ direction
    assert derivative == pytest.approx(
        finite_difference, abs=0.1 * np.abs(finite_difference).max() + 0.0008
    )


def test_result_is_independent_of_other_words_and_jobs(game, population):
    words = game.lexicon.words[:30].tolist()
    together = simulate_outcomes(game, population, words, game_count=3000, seed=3, jobs=2)
    alone = simulate_outcomes(game, population, words[-1:], game_count=3000, seed=3, jobs=1)
    assert np.array_equal(together[-1:], alone)
    assert together.sum(axis=1) == pytest.approx(1)
