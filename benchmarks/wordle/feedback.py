"""The full feedback matrix of the original word list, against a naive compiled loop."""

import numba
import numpy as np

from benchmarks.timing import DATA_DIRECTORY, measure_seconds, print_speedup
from crowdlens.core.arrays import Ints
from crowdlens.wordle.feedback import compute_feedback_matrix, encode_words
from crowdlens.wordle.lexicon.alphabets import LATIN


@numba.njit
def compute_reference_matrix(words: Ints) -> Ints:
    """Compute the pattern of each pair of words with the standard two-pass algorithm."""
    word_count, length = words.shape
    patterns = np.empty((word_count, word_count), np.uint8)
    unmatched_counts = np.zeros(26, np.int64)
    for guess in range(word_count):
        for answer in range(word_count):
            for position in range(length):
                unmatched_counts[words[answer, position]] += (
                    words[guess, position] != words[answer, position]
                )
            pattern, digit_weight = 0, 1
            for position in range(length):
                if words[guess, position] == words[answer, position]:
                    pattern += 2 * digit_weight
                elif unmatched_counts[words[guess, position]]:
                    unmatched_counts[words[guess, position]] -= 1
                    pattern += digit_weight
                digit_weight *= 3
            for position in range(length):
                unmatched_counts[words[answer, position]] = 0
            patterns[guess, answer] = pattern
    return patterns


def main() -> None:
    words = encode_words(
        (DATA_DIRECTORY / "wordle/allowed_original_12972.txt").read_text().split(), LATIN
    )
    assert np.array_equal(compute_feedback_matrix(words, words), compute_reference_matrix(words))
    our_seconds = measure_seconds(lambda: compute_feedback_matrix(words, words))
    reference_seconds = measure_seconds(lambda: compute_reference_matrix(words), repeats=1)
    print_speedup(
        f"feedback matrix, {len(words):,} words",
        our_seconds,
        reference_seconds,
        target=5,
        detail="one thread each",
    )


if __name__ == "__main__":
    main()
