"""A naive simulator that samples one game at a time: a speed baseline and a test oracle."""

from math import exp, log

import numba
import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.crowd.simulator.game import Game
from crowdlens.wordle.crowd.simulator.players import (
    MAX_TRACKED_CANDIDATES,
    PROBE_WINDOW_SIZE,
    EncodedPlayers,
)
from crowdlens.wordle.feedback import compute_feedback_matrix
from crowdlens.wordle.lexicon.alphabets import VOWELS


class ReferenceSimulator:
    """A population with a precomputed feedback matrix. Answers must be in the lexicon."""

    def __init__(self, game: Game, population: Floats) -> None:
        self._game = game
        self._population = population
        self._players = game.encode_players(population)
        self._patterns = compute_feedback_matrix(game.lexicon.letters, game.lexicon.letters)
        self._is_consonant = np.array([char not in VOWELS + "y" for char in game.lexicon.alphabet])

    def simulate_shares(self, word: str, game_count: int, rng: np.random.Generator) -> Floats:
        """Return the fraction of ``game_count`` games that end in each outcome, shaped (7,)."""
        (answer,) = self._game.encode_answers(self._population, [word])
        assert answer.word_index >= 0
        board = self._game.lexicon.letters, self._patterns, self._is_consonant
        return (
            _count_outcomes(
                self._players, *board, answer.word_index, answer.recall, game_count, rng
            )
            / game_count
        )


@numba.njit
def _count_outcomes(
    players: EncodedPlayers,
    letters: Ints,
    patterns: Ints,
    is_consonant: Ints,
    answer: int,
    answer_recall: Floats,
    game_count: int,
    rng: np.random.Generator,
) -> Ints:
    counts, (word_count, length) = np.zeros(7, np.int64), letters.shape
    openers = players.recall[0].astype(np.float64)
    openers[answer] = answer_recall[0]
    openers = openers.cumsum()
    candidates, weights = np.empty(word_count, np.int64), np.empty(word_count)

    for _ in range(game_count):
        style, skill = rng.uniform(-(3**0.5), 3**0.5), rng.uniform(-(3**0.5), 3**0.5)
        is_green = np.zeros(length)
        is_tried = np.zeros(len(is_consonant))
        known_copies = np.zeros(len(is_consonant))
        candidate_count, guess, outcome = word_count, 0, 6
        for turn in range(6):
            state_features = np.zeros(players.move_coefficients.shape[1])
            state_features[turn], consistent_count, total_recall = 1, 0, 0.0
            if turn:
                for index in range(candidate_count):
                    word = candidates[index] if turn > 1 else index
                    if patterns[guess, word] == patterns[guess, answer]:
                        stage = min(turn, 3)
                        total_recall += (
                            answer_recall[stage] if word == answer else players.recall[stage, word]
                        )
                        candidates[consistent_count], weights[consistent_count] = word, total_recall
                        consistent_count += 1
                candidate_count = consistent_count
                state_features[6] = log(total_recall)
                state_features[7] = log(candidate_count) - 1
                state_features[8] = style
                state_features[9] = skill
                _set_board_features(
                    state_features[10:],
                    letters[answer],
                    is_green,
                    known_copies,
                    is_consonant,
                    candidate_count,
                )
                state_features[17] = is_tried.sum() / (length - 1) - turn

            odds = np.ones(4)
            for move in range(3):
                odds[move + 1] = exp((players.move_coefficients[move] * state_features).sum())
            move = np.searchsorted(odds.cumsum(), rng.random() * odds.sum())
            if move == 0 and turn == 0:
                guess = np.searchsorted(openers, rng.random() * openers[-1])
            elif move == 0:
                guess = candidates[
                    np.searchsorted(weights[:candidate_count], rng.random() * total_recall)
                ]
            elif move == 1:
                guess = _select_probe(
                    players.probe_pool, letters, candidates[:candidate_count], is_tried, rng
                )
            if move == 3 or (move == 0 and guess == answer):
                outcome = turn
                break

            colored_counts = np.zeros(len(is_consonant))
            for position in range(length):
                letter, tile = letters[guess, position], patterns[guess, answer] // 3**position % 3
                is_green[position] = max(is_green[position], tile == 2)
                colored_counts[letter] += tile > 0
                is_tried[letter], known_copies[letter] = (
                    1,
                    max(known_copies[letter], colored_counts[letter]),
                )
        counts[outcome] += 1
    return counts


@numba.njit
def _set_board_features(
    state_features: Floats,
    answer: Ints,
    is_green: Floats,
    known_copies: Floats,
    is_consonant: Ints,
    candidate_count: int,
) -> None:
    length, green_count = len(answer), is_green.sum()
    state_features[0] = 3 - (length - green_count)
    state_features[1] = known_copies.sum() - green_count - 1
    state_features[2] = min(log(candidate_count), 2.5) if green_count >= length - 2 else 0
    state_features[3] = is_green[0]
    state_features[4] = known_copies[answer[0]] > 0 and not is_green[0]
    state_features[5] = (known_copies * is_consonant).sum() - 0.3 * length
    for letter in answer:
        copy_count = (answer == letter).sum()
        state_features[6] = max(
            state_features[6], copy_count > 1 and known_copies[letter] < copy_count
        )


@numba.njit
def _select_probe(
    pool: Ints, letters: Ints, candidates: Ints, is_tried: Floats, rng: np.random.Generator
) -> int:
    is_target = np.ones(len(is_tried))
    if len(candidates) <= MAX_TRACKED_CANDIDATES:
        is_target[:] = 0
        for word in candidates:
            for letter in letters[word]:
                is_target[letter] = 1
    best_word, best_count, start = 0, -1, rng.integers(0, len(pool) - PROBE_WINDOW_SIZE)
    for word in pool[start : start + PROBE_WINDOW_SIZE]:
        untried_count = 0
        for position, letter in enumerate(letters[word]):
            untried_count += (
                is_target[letter] > is_tried[letter] and letter not in letters[word, :position]
            )
        if untried_count >= best_count:
            best_word, best_count = word, untried_count
    return best_word
