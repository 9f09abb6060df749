import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdlens.wordle.feedback import (
    TILES,
    compute_feedback,
    compute_feedback_matrix,
    encode_questions,
    encode_words,
)


def compute_reference_feedback(guess, answer):
    unmatched = [
        answer_letter
        for guess_letter, answer_letter in zip(guess, answer, strict=True)
        if guess_letter != answer_letter
    ]
    tiles = ""
    for guess_letter, answer_letter in zip(guess, answer, strict=True):
        if guess_letter != answer_letter and guess_letter in unmatched:
            unmatched.remove(guess_letter)
            tiles += "Y"
        else:
            tiles += "G" if guess_letter == answer_letter else "-"
    return tiles


# A small alphabet makes repeated letters, the main edge case, frequent.
ALPHABET = "abñd"
word_lists = st.integers(4, 8).flatmap(
    lambda length: st.lists(
        st.text(ALPHABET, min_size=length, max_size=length), min_size=1, max_size=70
    )
)


@pytest.mark.parametrize(
    ("guess", "answer", "tiles"),
    [
        ("error", "elder", "G---G"),
        ("geese", "those", "---GG"),
        ("added", "dread", "YY-YG"),
        ("sease", "essay", "YYYY-"),
    ],
)
def test_repeated_letters_are_colored_by_copy_count(guess, answer, tiles):
    assert compute_feedback(guess, answer) == tiles


@given(word_lists)
def test_matrix_matches_the_reference(words):
    letters = encode_words(words, ALPHABET)
    expected = [
        [
            sum(
                TILES.index(tile) * 3**position
                for position, tile in enumerate(compute_reference_feedback(guess, answer))
            )
            for answer in words
        ]
        for guess in words[:10]
    ]
    assert compute_feedback_matrix(letters[:10], letters).tolist() == expected


@given(word_lists)
def test_questions_and_tiles_partition_answers_identically(words):
    questions = encode_questions(encode_words(words, ALPHABET), len(ALPHABET))
    responses = [tuple(np.isin(questions[0], answer)) for answer in questions]
    tiles = [compute_reference_feedback(words[0], answer) for answer in words]
    assert len(set(responses)) == len(set(tiles)) == len(set(zip(responses, tiles, strict=True)))
