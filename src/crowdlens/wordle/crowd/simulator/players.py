"""The game kernel: many simulated games on one answer.

At each turn a player makes one of four moves, by a multinomial logit on the state features. A hit
(playing the answer) is never sampled. Its probability is recorded, and the game continues
conditional on a miss, so that each game contributes to all seven outcomes (Rao-Blackwellization).

The strings in ``MOVES``, ``STATE_FEATURES`` and ``RECALL_GROUPS`` are keys of saved fits
(format 1), and must not change.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.compiled import vector_kernel
from crowdlens.wordle.crowd.simulator.candidates import TURN_COUNT, CandidateSet, filter_candidates

SOLVE, PROBE, STALL, LOOK_UP = range(4)
MOVES = ("solve", "probe", "stall", "look_up")
"""Play a consistent word, test untried letters, gain no information, or look up the answer."""

STATE_FEATURES = (
    *(f"turn{turn + 1}" for turn in range(TURN_COUNT)),
    "recall",  # The log of the total recall of the candidates and the answer.
    "candidates",
    "style",  # The player's latent propensity to probe.
    "skill",
    "greens",
    "yellows",
    "trap",  # The capped log candidate count, if at most two tiles are not green.
    "first_green",
    "first_yellow",
    "consonants_found",
    "hidden_repeat",
    "letters_tried",
)
RECALL, CANDIDATES, STYLE, SKILL, GREENS, YELLOWS, TRAP = range(TURN_COUNT, TURN_COUNT + 7)
FIRST_GREEN, FIRST_YELLOW, CONSONANTS_FOUND, HIDDEN_REPEAT, LETTERS_TRIED = range(
    TRAP + 1, len(STATE_FEATURES)
)

RECALL_GROUPS = ("opener", "recall", "late")
STAGE_LOADINGS = np.array([[1, 0, 0], [0, 1, -1], [0, 1, 0], [0, 1, 1]], float)
"""The weight of each recall group (column) at each stage: guess 1, 2, 3, and 4 or later."""
STAGE_COUNT = len(STAGE_LOADINGS)

PROBE_WINDOW_SIZE = 32
MAX_TRACKED_CANDIDATES = 16

# Game g takes its uniform variates from the randomly shifted Kronecker sequence
# frac(shift + g * KRONECKER_STRIDES), which has low discrepancy: two for the player's style and
# skill, then two for each turn after the first.
KRONECKER_STRIDES = np.sqrt([2.0, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37])
SHIFT_COUNT = len(KRONECKER_STRIDES) + 1


class EncodedPlayers(NamedTuple):
    """A population and its lexicon, as arrays for the kernels.

    Attributes
    ----------
    questions
        Each word's question indices, shaped (words, 2 * length).
    question_bitsets
        The words of which each question is true, shaped (questions, blocks).
    letter_sets
        Each word's letters as a bit mask, shaped (words,).
    probe_pool
        Lexicon indices of the words available as probes, in random order.
    recall
        Each word's unnormalized sampling weight, shaped (stages, words).
    cumulative_opener_recall
        The cumulative sum of ``recall[0]``.
    move_coefficients
        The coefficients of each move's log odds against solving, shaped (3, state features).
    """

    questions: Ints
    question_bitsets: Ints
    letter_sets: Ints
    probe_pool: Ints
    recall: Floats
    cumulative_opener_recall: Floats
    move_coefficients: Floats


class EncodedAnswer(NamedTuple):
    """An answer, as arrays for the kernels. It need not be in the lexicon.

    Attributes
    ----------
    word_index
        Its index in the lexicon, or -1.
    consonant_mask, repeat_mask
        Bit masks of the positions that hold a consonant, and a repeat of an earlier letter.
    recall
        Its unnormalized sampling weight, shaped (stages,).
    features
        Its word features, shaped (features,).
    """

    word_index: int
    questions: Ints
    letter_set: np.uint64
    consonant_mask: int
    repeat_mask: int
    recall: Floats
    features: Floats


class GameRecords(NamedTuple):
    """The trajectories of simulated games. Every array has the leading axes (games, turns).

    Attributes
    ----------
    guess, move
        The lexicon index of the guess and the index in ``MOVES``, conditional on a miss.
    hit_probability
        The probability of a hit, conditional on reaching the turn.
    state_features
        The value of each of ``STATE_FEATURES``.
    move_probabilities
        The probability of each of ``MOVES``.
    answer_share
        The answer's fraction of the total recall of the candidates and the answer.
    """

    guess: Ints
    move: Ints
    hit_probability: Floats
    state_features: Floats
    move_probabilities: Floats
    answer_share: Floats


def allocate_records(game_count: int) -> GameRecords:
    """Return zeroed records for ``game_count`` games."""
    shape = (game_count, TURN_COUNT)
    return GameRecords(
        guess=np.zeros(shape, np.int32),
        move=np.zeros(shape, np.int8),
        hit_probability=np.zeros(shape),
        state_features=np.zeros((*shape, len(STATE_FEATURES)), np.float32),
        move_probabilities=np.zeros((*shape, len(MOVES)), np.float32),
        answer_share=np.zeros(shape, np.float32),
    )


@vector_kernel
def play_games(
    players: EncodedPlayers,
    answer: EncodedAnswer,
    candidates: CandidateSet,
    shift: Floats,
    records: GameRecords,
) -> Floats:
    """Fill ``records``, and return the probability of each outcome, shaped (7,).

    With hit probability ``h[t] = P(look_up) + P(solve) * answer_share`` at turn ``t``, outcome
    ``t`` is the mean over games of ``h[t] * prod(1 - h[:t])``. ``shift`` holds ``SHIFT_COUNT``
    uniform variates: one for each stride, and the last for the openers.
    """
    (
        questions,
        question_bitsets,
        letter_sets,
        probe_pool,
        recall,
        cumulative_opener_recall,
        move_coefficients,
    ) = players
    guesses, moves, hit_probabilities, state_features, move_probabilities, answer_shares = records
    length = questions.shape[1] // 2
    outcomes = np.zeros(TURN_COUNT + 1)
    uniforms = np.empty(len(KRONECKER_STRIDES))
    candidate_recall = np.empty(TURN_COUNT)
    candidate_recall[0] = _sample_openers(
        cumulative_opener_recall, recall[0], answer.word_index, shift[-1], guesses[:, 0]
    )
    # `clues` has one bit for each green tile, then one for each letter of the answer found.
    clue_masks = np.zeros(len(question_bitsets), np.int64)
    for index in range(2 * length):
        clue_masks[answer.questions[index]] = 1 << index

    for game in range(len(hit_probabilities)):
        for index in range(len(KRONECKER_STRIDES)):
            point = shift[index] + game * KRONECKER_STRIDES[index]
            uniforms[index] = point - np.floor(point)
        clues, tried_letters, survival = 0, np.uint64(0), 1.0

        for turn in range(TURN_COUNT):
            stage = min(turn, STAGE_COUNT - 1)
            state = state_features[game, turn]
            probabilities = move_probabilities[game, turn]
            answer_recall = answer.recall[stage]
            state[turn] = 1
            if turn:
                if is_new_state(guesses, game, turn):
                    candidate_recall[turn] = filter_candidates(
                        candidates, turn, questions[guesses[game, turn - 1]], recall[stage]
                    )
                state[RECALL] = log(np.float32(answer_recall + candidate_recall[turn]))
                state[STYLE] = (uniforms[0] - 0.5) * 12**0.5
                state[SKILL] = (uniforms[1] - 0.5) * 12**0.5
                state[LETTERS_TRIED] = _count_set_bits(tried_letters) / (length - 1) - turn
                _set_board_features(
                    state,
                    clues,
                    candidates.word_counts[turn],
                    length,
                    answer.consonant_mask,
                    answer.repeat_mask,
                )
            _set_move_probabilities(move_coefficients, state, probabilities)
            answer_share = answer_recall / (answer_recall + candidate_recall[turn])
            answer_shares[game, turn] = answer_share
            hit_probability = min(
                probabilities[LOOK_UP] + probabilities[SOLVE] * answer_share, 1 - 1e-6
            )
            hit_probabilities[game, turn] = hit_probability
            outcomes[turn] += survival * hit_probability
            survival *= 1 - hit_probability

            if turn:
                miss_probability = probabilities[SOLVE] * (1 - answer_share)
                candidate_count = candidates.word_counts[turn]
                move_draw = uniforms[2 * turn] * (
                    miss_probability + probabilities[PROBE] + probabilities[STALL]
                )
                word_draw = uniforms[2 * turn + 1]
                if candidate_count and move_draw < miss_probability:
                    candidate_index = np.searchsorted(
                        candidates.cumulative_recall[turn, : candidate_count - 1],
                        word_draw * candidate_recall[turn],
                    )
                    moves[game, turn] = SOLVE
                    guesses[game, turn] = candidates.word_indices[turn, candidate_index]
                elif move_draw < miss_probability + probabilities[PROBE]:
                    uncertain_letters = _find_uncertain_letters(
                        letter_sets,
                        candidates.word_indices[turn, :candidate_count],
                        answer.letter_set,
                    )
                    probe = _select_probe(
                        probe_pool, letter_sets, uncertain_letters & ~tried_letters, word_draw
                    )
                    moves[game, turn], guesses[game, turn] = PROBE, probe
                else:
                    moves[game, turn], guesses[game, turn] = STALL, guesses[game, turn - 1]
            tried_letters |= letter_sets[guesses[game, turn]]
            for index in range(2 * length):
                clues |= clue_masks[questions[guesses[game, turn], index]]
        outcomes[TURN_COUNT] += survival
    return outcomes / len(hit_probabilities)


@vector_kernel
def is_new_state(guesses: Ints, game: int, turn: int) -> bool:
    """Return whether the candidates at ``turn`` must be recomputed.

    Games are sorted by opener, so at turn 1 the previous game's candidates are often still valid.
    """
    return turn > 1 or game == 0 or guesses[game, 0] != guesses[game - 1, 0]


@vector_kernel
def _sample_openers(
    cumulative_recall: Floats, recall: Floats, answer_index: int, shift: float, openers: Ints
) -> float:
    """Fill ``openers`` with a systematic sample of words other than the answer, by ``recall``.

    Return the total recall of all words other than the answer.
    """
    answer_recall = recall[answer_index] if answer_index >= 0 else 0.0
    total_recall, word_index = cumulative_recall[-1] - answer_recall, 0
    for game in range(len(openers)):
        point = (game + shift) / len(openers) * total_recall
        while word_index < len(cumulative_recall) - 1 and (
            word_index == answer_index
            or cumulative_recall[word_index] - answer_recall * (word_index > answer_index) < point
        ):
            word_index += 1
        openers[game] = word_index
    return total_recall


@vector_kernel
def _set_board_features(
    state: Floats,
    clues: int,
    candidate_count: int,
    length: int,
    consonant_mask: int,
    repeat_mask: int,
) -> None:
    """Set the entries of ``state`` that depend on feedback, each centered near its mean."""
    green_mask, found_mask = clues & ((1 << length) - 1), clues >> length
    green_count = _count_set_bits(green_mask)
    log_candidate_count = log(np.float32(1 + candidate_count))
    state[CANDIDATES] = log_candidate_count - 1
    state[GREENS] = 3 - (length - green_count)
    state[YELLOWS] = _count_set_bits(found_mask) - green_count - 1
    state[TRAP] = min(log_candidate_count, 2.5) * (green_count >= length - 2)
    state[FIRST_GREEN] = green_mask & 1
    state[FIRST_YELLOW] = found_mask & ~green_mask & 1
    state[CONSONANTS_FOUND] = _count_set_bits(found_mask & consonant_mask) - 0.3 * length
    state[HIDDEN_REPEAT] = repeat_mask & ~found_mask != 0


@vector_kernel
def _set_move_probabilities(
    move_coefficients: Floats, state: Floats, probabilities: Floats
) -> None:
    """Set ``probabilities`` to ``softmax([0, *(move_coefficients @ state)])``."""
    probabilities[SOLVE] = total = np.float32(1)
    for move in range(1, len(MOVES)):
        log_odds = np.float32(0)
        for index in range(len(STATE_FEATURES)):
            log_odds += move_coefficients[move - 1, index] * state[index]
        probabilities[move] = exp(log_odds)
        total += probabilities[move]
    for move in range(len(MOVES)):
        probabilities[move] /= total


@vector_kernel
def _find_uncertain_letters(
    letter_sets: Ints, candidate_indices: Ints, letter_set: np.uint64
) -> np.uint64:
    """Return the union of ``letter_set`` and the candidates' letters, as a bit mask.

    With ``MAX_TRACKED_CANDIDATES`` candidates or more, return all letters.
    """
    if len(candidate_indices) >= MAX_TRACKED_CANDIDATES:
        return ~np.uint64(0)
    for index in range(len(candidate_indices)):
        letter_set |= letter_sets[candidate_indices[index]]
    return letter_set


@vector_kernel
def _select_probe(
    probe_pool: Ints, letter_sets: Ints, target_letters: np.uint64, uniform: float
) -> int:
    """Return the word with the most ``target_letters`` in a random window of ``probe_pool``.

    ``uniform``, in [0, 1), locates the window. The last word wins a tie.
    """
    start, best_key = int(uniform * (len(probe_pool) - PROBE_WINDOW_SIZE)), 0
    for index in range(PROBE_WINDOW_SIZE):
        best_key = max(
            best_key,
            _count_set_bits(letter_sets[probe_pool[start + index]] & target_letters)
            * PROBE_WINDOW_SIZE
            + index,
        )
    return probe_pool[start + best_key % PROBE_WINDOW_SIZE]


@vector_kernel
def _count_set_bits(bits: int | np.uint64) -> int:
    """Count the set bits, with a loop that LLVM compiles to one popcount instruction."""
    remaining, count = np.uint64(bits), 0
    while remaining:
        remaining &= remaining - np.uint64(1)
        count += 1
    return count
