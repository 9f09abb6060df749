"""The word features that predict recall: frequency, spelling and grammar.

The feature names are keys of saved fits (format 1), and must not change.
"""

from collections.abc import Sequence

import numpy as np

from crowdlens.core.arrays import Floats
from crowdlens.wordle.feedback import count_earlier_copies
from crowdlens.wordle.lexicon import Lexicon
from crowdlens.wordle.lexicon.alphabets import VOWELS

STANDARDIZED_FEATURES = (
    "common_letters",
    "rarest_letter",
    "usual_pairs",
    "oddest_pair",
    "usual_places",
)
"""The features that are converted to z-scores over the lexicon."""


def is_letter_feature(name: str) -> bool:
    """Return whether the feature ``name`` is an indicator for one letter of the alphabet."""
    return name.startswith(("has_", "ends_"))


def compute_word_features(lexicon: Lexicon, words: Sequence[str]) -> dict[str, Floats]:
    """Return each feature of ``words`` by name, shaped (words,), before standardization.

    Except for ``STANDARDIZED_FEATURES``, a typical word's values are near zero.
    """
    entries, letters = lexicon.get_entries(words), lexicon.encode(words)
    zipf, positions = entries["zipf"], np.arange(lexicon.length)
    is_repeat = count_earlier_copies(letters) > 0
    is_vowel = np.array([letter in VOWELS for letter in lexicon.alphabet])[letters]
    pair_scores = lexicon.compute_bigram_log_probabilities(words)

    position_counts = np.full((lexicon.length, len(lexicon.alphabet)), 0.5)
    np.add.at(position_counts, (positions, lexicon.stems), 1)
    letter_counts = position_counts.sum(axis=0)[letters]

    features = {
        "frequency": np.minimum(zipf, 4) - 3.5,
        "rare": np.minimum(zipf - 3, 0),
        "everyday": np.maximum(zipf - 4, 0),
        "doubtful": ~entries["listed"] & (not lexicon.is_custom),
        "plural": entries["plural"],
        "past": entries["past"],
        "verb": entries["verb"],
        "repeats": is_repeat.sum(axis=1),
        "double_letter": (letters[:, 1:] == letters[:, :-1]).any(axis=1),
        "first_letter_again": (letters[:, 1:] == letters[:, :1]).any(axis=1),
        "common_letters": (letter_counts * ~is_repeat).sum(axis=1),
        "rarest_letter": np.log(letter_counts.min(axis=1)),
        "usual_pairs": pair_scores.sum(axis=1),
        "oddest_pair": pair_scores.min(axis=1),
        "usual_places": np.log(position_counts[positions, letters]).sum(axis=1),
        "opening_cluster": ~is_vowel[:, :2].any(axis=1),
        "vowel_pair": (is_vowel[:, 1:] & is_vowel[:, :-1]).any(axis=1),
        **{f"vowel{position + 1}": is_vowel[:, position] - 0.3 for position in positions},
    }
    for code, letter in enumerate(lexicon.alphabet):
        features[f"has_{letter}"] = (letters == code).any(axis=1)
        features[f"ends_{letter}"] = letters[:, -1] == code
    return {name: values.astype(np.float32) for name, values in features.items()}
