"""Wordle feedback: the tile colors of a guess against an answer.

Words are rows of letter codes. A pattern is a base-3 integer whose least significant digit is the
first tile: 0 for grey, 1 for yellow and 2 for green.
"""

from collections.abc import Iterable

import numpy as np

from crowdlens.core.arrays import Ints
from crowdlens.core.compiled import kernel

TILES = "-YG"


def encode_words(words: Iterable[str], alphabet: str) -> Ints:
    """Return ``words`` as indices into ``alphabet``, shaped (words, length).

    All words must have the same length, and ``alphabet`` must contain all their letters.
    """
    strings = np.array(list(words), dtype=str)
    code_points = np.array([ord(letter) for letter in alphabet])
    code_table = np.zeros(code_points.max() + 1, np.uint8)
    code_table[code_points] = np.arange(len(code_points))
    return code_table[strings[:, None].view(np.uint32)]


def compute_feedback(guess: str, answer: str) -> str:
    """Return the tiles of ``guess`` against ``answer``: G for green, Y for yellow and - for grey.

    >>> compute_feedback("added", "dread")
    'YY-YG'
    """
    letters = encode_words([guess, answer], "".join(set(guess + answer)))
    pattern = int(compute_feedback_matrix(letters[:1], letters[1:])[0, 0])
    return "".join(TILES[pattern // 3**position % 3] for position in range(len(guess)))


def compute_feedback_matrix(guesses: Ints, answers: Ints) -> Ints:
    """Return the pattern of every guess against every answer, shaped (guesses, answers)."""
    dtype = np.min_scalar_type(3 ** guesses.shape[1] - 1)
    patterns = np.zeros((len(guesses), len(answers)), dtype)
    _fill_patterns(np.ascontiguousarray(guesses), np.ascontiguousarray(answers.T), patterns)
    return patterns


@kernel
def _fill_patterns(guesses: Ints, answer_columns: Ints, patterns: Ints) -> None:
    """Add each pattern to ``patterns``, which must be zeroed and shaped (guesses, answers).

    ``answer_columns`` is shaped (length, answers), so that the innermost loops vectorize.
    """
    length, answer_count = answer_columns.shape
    letter_counts = np.zeros((256, answer_count), np.int8)
    for column in answer_columns:
        for answer in range(answer_count):
            letter_counts[column[answer], answer] += 1

    unmatched_counts = np.empty(answer_count, np.int8)
    for guess_index in range(len(guesses)):
        guess, pattern = guesses[guess_index], patterns[guess_index]
        for position in range(length):
            letter = guess[position]
            # Earlier tiles and later green tiles of this letter take precedence for its copies.
            answer_copies = letter_counts[letter]
            earlier_copies = np.int8((guess[:position] == letter).sum())
            for answer in range(answer_count):
                unmatched_counts[answer] = answer_copies[answer] - earlier_copies
            for later_position in range(position + 1, length):
                if guess[later_position] == letter:
                    column = answer_columns[later_position]
                    for answer in range(answer_count):
                        unmatched_counts[answer] -= column[answer] == letter
            column, digit_weight = answer_columns[position], 3**position
            for answer in range(answer_count):
                yellow = digit_weight if unmatched_counts[answer] > 0 else 0
                pattern[answer] += 2 * digit_weight if column[answer] == letter else yellow


def count_earlier_copies(letters: Ints) -> Ints:
    """Count the earlier tiles of the word with the same letter, shaped (words, length)."""
    return np.tril(letters[:, :, None] == letters[:, None, :], -1).sum(axis=2)


def encode_questions(letters: Ints, alphabet_size: int) -> Ints:
    """Return the indices of the binary questions that each word asks as a guess.

    Each tile asks two: whether the answer has this letter at this position, and whether it has at
    least this many copies of the letter. Two answers give the same pattern if and only if they
    agree on every question of the guess. The questions that are true of an answer are exactly
    those that it asks as a guess. This form lets bitset operations filter candidates.

    Returns
    -------
    Shape (words, 2 * length), with the position questions first. Every index is less than
    ``2 * length * alphabet_size``.
    """
    length = letters.shape[1]
    position_questions = np.arange(length) * alphabet_size + letters
    count_questions = (length + count_earlier_copies(letters)) * alphabet_size + letters
    return np.hstack([position_questions, count_questions]).astype(np.uint16)
