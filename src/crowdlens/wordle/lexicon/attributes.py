"""Word features that need no results."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.feedback import compute_feedback_matrix
from crowdlens.wordle.lexicon import FAMOUS_OPENERS, Lexicon, load_lexicon, validate_word
from crowdlens.wordle.lexicon.alphabets import normalize_word

ATTRIBUTES = {
    "word_frequency": "word frequency",
    "letter_frequency": "letter frequency",
    "repeated_letter": "a repeated letter",
    "typicality": "typical spelling",
    "neighbours": "near neighbours",
    "opener_bits": "what openers reveal",
}
"""The numeric attributes, with their names in a sentence. The first three are the papers'."""

PARTS_OF_SPEECH = {"NOUN": "noun", "VERB": "verb", "ADJ": "adjective"}
"""A word that can be several takes the first. Any other word is ``other``."""


def compute_published_attributes(words: Iterable[str], language: str = "en") -> pd.DataFrame:
    """Return the Zipf frequency, the letters' summed percent of running text, and any repeat.

    >>> compute_published_attributes(["eerie", "fjord"])["repeated_letter"].tolist()
    [1, 0]
    """
    lexicon, normalized = _load_game(words, language)
    percentages = _compute_letter_percentages(language)
    return pd.DataFrame(
        {
            "word_frequency": lexicon.get_entries(normalized)["zipf"].astype(float),
            "letter_frequency": [
                sum(percentages.get(letter, 0) for letter in word) for word in normalized
            ],
            "repeated_letter": [int(len(set(word)) < len(word)) for word in normalized],
        }
    )


def measure_words(words: Iterable[str], language: str = "en") -> pd.DataFrame:
    """Return the published attributes, the part of speech (in English), and three more.

    ``typicality`` is the mean bigram log probability. ``neighbours`` counts the other words that
    match the word's best one-wildcard pattern, such as _IGHT. ``opener_bits`` is the mean, over
    common openers, of ``log2(candidates before / candidates after the opener's feedback)``.
    """
    lexicon, normalized = _load_game(words, language)
    table = compute_published_attributes(normalized, language)
    if language == "en":
        table["part_of_speech"] = [_get_part_of_speech(word) for word in normalized]
    return table.assign(
        typicality=lexicon.compute_typicality(normalized),
        neighbours=lexicon.count_neighbours(normalized),
        opener_bits=_compute_opener_bits(lexicon, normalized),
    )


def _load_game(words: Iterable[str], language: str) -> tuple[Lexicon, list[str]]:
    words = list(words)
    lexicon = load_lexicon(language, len(validate_word(words[0], language)))
    return lexicon, lexicon.validate_words(words)


@cache
def _compute_letter_percentages(language: str) -> dict[str, float]:
    import wordfreq

    frequencies: Counter[str] = Counter()
    for word in wordfreq.top_n_list(language, 5000):
        per_billion = round(1e9 * wordfreq.word_frequency(word, language))
        for letter in filter(str.isalpha, normalize_word(word, language)):
            frequencies[letter] += per_billion
    return {letter: 100 * count / frequencies.total() for letter, count in frequencies.items()}


def _get_part_of_speech(word: str) -> str:
    from lemminflect import getAllLemmas

    lemmas = getAllLemmas(word)
    return next((name for tag, name in PARTS_OF_SPEECH.items() if tag in lemmas), "other")


def _compute_opener_bits(lexicon: Lexicon, words: list[str]) -> Floats:
    openers = _select_openers(lexicon)
    candidate_feedback = compute_feedback_matrix(openers, lexicon.stems)
    word_feedback = compute_feedback_matrix(openers, lexicon.encode(words))
    remaining_counts = [
        np.bincount(patterns, minlength=3**lexicon.length)[observed]
        for patterns, observed in zip(candidate_feedback, word_feedback, strict=True)
    ]
    return np.log2(len(lexicon.stems) / np.maximum(remaining_counts, 1)).mean(axis=0)


def _select_openers(lexicon: Lexicon) -> Ints:
    """Return the codes of ``FAMOUS_OPENERS``, or in another game of words with frequent letters."""
    if (lexicon.language, lexicon.length) == ("en", 5):
        return lexicon.encode(FAMOUS_OPENERS)
    has_letter = np.eye(len(lexicon.alphabet), dtype=bool)[lexicon.stems].any(axis=1)
    return lexicon.stems[np.argsort(-(has_letter @ has_letter.mean(axis=0)))[: len(FAMOUS_OPENERS)]]
