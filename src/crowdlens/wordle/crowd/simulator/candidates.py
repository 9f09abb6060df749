"""The candidate words: those other than the answer that are consistent with all feedback so far.

A set of words is a sparse bitset: only its nonzero 64-bit blocks are stored. A guess filters it
with one AND per question (see ``encode_questions``), so no feedback matrix is needed.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.compiled import vector_kernel

TURN_COUNT = 6


class CandidateSet(NamedTuple):
    """The mutable workspace for games on one answer. Row ``t`` is the state before guess ``t``.

    Attributes
    ----------
    question_bitsets
        The words of which each question is true, shaped (questions, blocks).
    inversion_masks
        An XOR mask per question: zero if the question is true of the answer, else all ones.
    block_indices, block_bits
        The index and the bits of each nonzero block, shaped (turns, blocks).
    block_counts
        The number of valid entries in each row of those two arrays.
    word_indices, cumulative_recall
        The candidates' lexicon indices and cumulative recall, shaped (turns, words).
    word_counts
        The number of valid entries in each row of those two arrays.
    """

    question_bitsets: Ints
    inversion_masks: Ints
    block_indices: Ints
    block_bits: Ints
    block_counts: Ints
    word_indices: Ints
    cumulative_recall: Floats
    word_counts: Ints


def build_question_bitsets(questions: Ints, question_count: int) -> Ints:
    """Return the bitset of the words of which each question is true, shaped (questions, blocks)."""
    is_true = np.zeros((question_count, -(-len(questions) // 64) * 64), bool)
    is_true[questions, np.arange(len(questions))[:, None]] = True
    return np.packbits(is_true, axis=1, bitorder="little").view("<u8")


def initialize_candidates(
    question_bitsets: Ints, word_count: int, answer_questions: Ints, answer_index: int
) -> CandidateSet:
    """Return the state before the first guess: all ``word_count`` words except the answer.

    ``answer_index`` is -1 if the answer is not in the lexicon.
    """
    question_count, block_count = question_bitsets.shape
    inversion_masks = np.full(question_count, ~np.uint64(0))
    inversion_masks[answer_questions] = 0
    is_candidate = np.zeros(block_count * 64, bool)
    is_candidate[:word_count] = True
    if answer_index >= 0:
        is_candidate[answer_index] = False
    candidates = CandidateSet(
        question_bitsets=question_bitsets,
        inversion_masks=inversion_masks,
        block_indices=np.empty((TURN_COUNT, block_count), np.uint32),
        block_bits=np.empty((TURN_COUNT, block_count), np.uint64),
        block_counts=np.full(TURN_COUNT, block_count),
        word_indices=np.empty((TURN_COUNT, word_count), np.uint32),
        cumulative_recall=np.empty((TURN_COUNT, word_count), np.float32),
        word_counts=np.zeros(TURN_COUNT, np.int64),
    )
    candidates.block_indices[0] = np.arange(block_count)
    candidates.block_bits[0] = np.packbits(is_candidate, bitorder="little").view("<u8")
    return candidates


@vector_kernel
def filter_candidates(
    candidates: CandidateSet, turn: int, guess_questions: Ints, recall: Floats
) -> float:
    """Filter row ``turn - 1`` by ``guess_questions`` into row ``turn``; return its total recall."""
    (
        question_bitsets,
        inversion_masks,
        block_indices,
        block_bits,
        block_counts,
        word_indices,
        cumulative_recall,
        word_counts,
    ) = candidates
    previous_block_count = block_counts[turn - 1]
    for index in range(previous_block_count):
        block_bits[turn, index] = block_bits[turn - 1, index]
    for question in guess_questions:
        mask = inversion_masks[question]
        if turn == 1:  # Row 0 is dense, so direct indexing lets the loop vectorize.
            for index in range(previous_block_count):
                block_bits[turn, index] &= question_bitsets[question, index] ^ mask
        else:
            for index in range(previous_block_count):
                block_bits[turn, index] &= (
                    question_bitsets[question, block_indices[turn - 1, index]] ^ mask
                )
    block_count = 0
    for index in range(previous_block_count):
        block_indices[turn, block_count], block_bits[turn, block_count] = (
            block_indices[turn - 1, index],
            block_bits[turn, index],
        )
        block_count += block_bits[turn, index] != 0
    block_counts[turn] = block_count

    word_count, total_recall = 0, np.float32(0)
    for index in range(block_count):
        block_start, bits = block_indices[turn, index] * 64, block_bits[turn, index]
        while bits:
            word_index = np.uint32(block_start + np.int64(trailing_zeros(bits)))  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)
            total_recall += recall[word_index]
            word_indices[turn, word_count] = word_index
            cumulative_recall[turn, word_count] = total_recall
            word_count += 1
    word_counts[turn] = word_count
    return float(total_recall)
