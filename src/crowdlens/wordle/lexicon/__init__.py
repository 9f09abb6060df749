"""The vocabulary of one game's players, and its letter statistics."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.errors import InputError, check_range
from crowdlens.wordle.feedback import encode_words
from crowdlens.wordle.lexicon.alphabets import get_language, normalize_word
from crowdlens.wordle.lexicon.dictionary import load_dictionary

MIN_WORD_LENGTH, MAX_WORD_LENGTH = 4, 8
MIN_LEXICON_SIZE, MAX_LEXICON_SIZE = 50, 200_000

FAMOUS_OPENERS = (
    *("adieu", "stare", "slate", "audio", "raise", "crane", "arise", "irate", "train", "great"),
    *("arose", "heart", "house", "aisle", "steam", "least", "crate", "tears", "soare", "salet"),
)
"""The best-known first guesses of the English game, the most popular first."""


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The words of one length that players may guess.

    Attributes
    ----------
    entries
        Dictionary records, sorted by word.
    is_custom
        Whether a user supplied the words.
    """

    language: str
    entries: np.ndarray
    is_custom: bool = False

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def words(self) -> np.ndarray:
        """The words, sorted."""
        return self.entries["word"]

    @property
    def length(self) -> int:
        """The number of letters in a word."""
        return len(self.words[0])

    @property
    def alphabet(self) -> str:
        """The letters, in the order of their codes."""
        return get_language(self.language).letters

    @property
    def game(self) -> str:
        """A short description of the game, for messages."""
        suffix = f" with a list of {len(self):,} words" if self.is_custom else ""
        return f"the {self.length}-letter {get_language(self.language).name} game{suffix}"

    @cached_property
    def letters(self) -> Ints:
        """The words as rows of letter codes."""
        return self.encode(self.words)

    def encode(self, words: Iterable[str]) -> Ints:
        """Return any well-formed words as rows of letter codes."""
        return encode_words(words, self.alphabet)

    def validate_words(self, words: Iterable[str]) -> list[str]:
        """Return ``words`` normalized. Raise ``InputError`` if one is invalid in this game."""
        return [validate_word(word, self.language, self.length) for word in words]

    def find_indices(self, words: Sequence[str]) -> Ints:
        """Return the index of each of ``words`` in ``entries``, or -1."""
        return _find_indices(self.entries, words)

    def get_entries(self, words: Sequence[str]) -> np.ndarray:
        """Return the dictionary record of each word. An unknown word gets the minimum ``zipf``."""
        return _get_entries(load_dictionary(self.language, self.length), words)

    def extend_words(self, words: Iterable[str]) -> Lexicon:
        """Return a copy of this lexicon that also contains ``words``."""
        entries = self.get_entries(sorted(set(words).difference(self.words.tolist())))
        entries["listed"] = self.is_custom
        merged = np.sort(np.concatenate([self.entries, entries]), order="word")
        return replace(self, entries=merged) if len(entries) else self

    def select_likely_answers(self, count: int) -> list[str]:
        """Return up to ``count`` plausible answers, evenly spaced in alphabetical order."""
        entries = self.entries[self.entries["listed"]]
        is_plausible = ~entries["plural"] & ~entries["past"]
        is_plausible &= entries["zipf"] >= np.quantile(entries["zipf"], 0.2)
        words = entries["word"][
            is_plausible if is_plausible.sum() >= MIN_LEXICON_SIZE else slice(None)
        ]
        return words[np.linspace(0, len(words) - 1, min(count, len(words)), dtype=int)].tolist()

    def compute_bigram_log_probabilities(self, words: Iterable[str]) -> Floats:
        """Return ``log P(letter | previous letter)``, of shape (words, length + 1).

        Each word is padded with a boundary symbol. Bigram counts come from ``stems``, plus 0.5.
        """
        boundary = len(self.alphabet)
        training, queried = (
            np.pad(letters, [(0, 0), (1, 1)], constant_values=boundary)
            for letters in (self.stems, self.encode(words))
        )
        counts = np.full((boundary + 1, boundary + 1), 0.5)
        np.add.at(counts, (training[:, :-1], training[:, 1:]), 1)
        return np.log(counts / counts.sum(axis=1, keepdims=True))[queried[:, :-1], queried[:, 1:]]

    def compute_typicality(self, words: Iterable[str]) -> Floats:
        """Return the mean bigram log probability of each word."""
        return self.compute_bigram_log_probabilities(words).mean(axis=1)

    def count_neighbours(self, words: Iterable[str]) -> list[int]:
        """Count the other listed words that match each word's best pattern, such as ``_ight``."""
        listed = set(self.words[self.entries["listed"]].tolist())
        match_counts = Counter(
            pattern for word in listed for pattern in _get_wildcard_patterns(word)
        )
        return [
            max(match_counts[p] for p in _get_wildcard_patterns(word)) - (word in listed)
            for word in words
        ]

    @cached_property
    def stems(self) -> Ints:
        """The letter codes of the non-plural words, from which letter statistics are estimated."""
        return self.letters[~self.entries["plural"]]


def load_lexicon(
    language: str = "en", length: int = 5, words: Iterable[str] | None = None
) -> Lexicon:
    """Return the lexicon of a game: the language's known words, or the valid ones of ``words``.

    >>> "eerie" in load_lexicon().words
    True
    """
    check_range("The number of letters", length, MIN_WORD_LENGTH, MAX_WORD_LENGTH)
    return _build_lexicon(language, length, None if words is None else frozenset(words))


@lru_cache(maxsize=8)
def _build_lexicon(language: str, length: int, words: frozenset[str] | None) -> Lexicon:
    all_entries = load_dictionary(language, length)
    if words is None:
        is_opener = np.isin(all_entries["word"], FAMOUS_OPENERS) & (language == "en")
        return Lexicon(language, all_entries[all_entries["known"] | is_opener])

    valid_words = sorted(filter_valid_words(words, language, length))
    if not MIN_LEXICON_SIZE <= len(valid_words) <= MAX_LEXICON_SIZE:
        raise InputError(
            f"A game needs from {MIN_LEXICON_SIZE} to {MAX_LEXICON_SIZE:,} words, "
            f"and the word list has {len(valid_words):,} of {length} "
            f"{get_language(language).name} letters. Check the length of the words, and --language."
        )
    entries = _get_entries(all_entries, valid_words)
    entries["known"] = entries["listed"] = True
    return Lexicon(language, entries, is_custom=True)


def validate_word(word: str, language: str = "en", length: int | None = None) -> str:
    """Return ``word`` normalized. Raise ``InputError`` for invalid letters or length."""
    normalized, alphabet = normalize_word(word, language), get_language(language)
    if invalid_letters := [char for char in normalized if char not in alphabet.letters]:
        hint = " For another language, pass --language." if invalid_letters[0].isalpha() else ""
        raise InputError(
            f"{word[:40]!r} has {invalid_letters[0]!r}, which is no {alphabet.name} letter.{hint}"
        )
    if (
        len(normalized) != length
        if length
        else not MIN_WORD_LENGTH <= len(normalized) <= MAX_WORD_LENGTH
    ):
        expected = (
            f"this game has {length}"
            if length
            else f"games have {MIN_WORD_LENGTH} to {MAX_WORD_LENGTH}"
        )
        raise InputError(f"{word[:40]!r} has {len(normalized)} letters, and {expected}.")
    return normalized


def filter_valid_words(words: Iterable[str], language: str, length: int) -> list[str]:
    """Return the distinct normalized ``words`` that have ``length`` letters of ``language``."""
    letters = set(get_language(language).letters)
    normalized = dict.fromkeys(normalize_word(word, language) for word in words)
    return [word for word in normalized if len(word) == length and letters.issuperset(word)]


def find_modal_length(words: Iterable[str], language: str) -> int:
    """Return the most frequent valid length of the normalized ``words``, or 5 if none is valid."""
    lengths = Counter(len(normalize_word(word, language)) for word in words)
    return max([5, *range(MIN_WORD_LENGTH, MAX_WORD_LENGTH + 1)], key=lengths.__getitem__)


def is_word(word: str, language: str = "en") -> bool:
    """Whether ``word`` has a valid length and is in the dictionary, at any frequency.

    >>> is_word("parer"), is_word("marxh")
    (True, False)
    """
    normalized = normalize_word(word, language)
    if not MIN_WORD_LENGTH <= len(normalized) <= MAX_WORD_LENGTH:
        return False
    return bool(_find_indices(load_dictionary(language, len(normalized)), [normalized])[0] >= 0)


def _get_wildcard_patterns(word: str) -> list[str]:
    return [f"{word[:index]}_{word[index + 1 :]}" for index in range(len(word))]


def _find_indices(entries: np.ndarray, words: Sequence[str]) -> Ints:
    queries = np.asarray(words, dtype=str)
    indices = np.searchsorted(entries["word"], queries).clip(max=len(entries) - 1)
    return np.where(entries["word"][indices] == queries, indices, -1)


def _get_entries(all_entries: np.ndarray, words: Sequence[str]) -> np.ndarray:
    indices = _find_indices(all_entries, words)
    default_entry = np.zeros((), all_entries.dtype)
    default_entry["zipf"] = all_entries["zipf"].min()
    entries = np.where(indices >= 0, all_entries[indices], default_entry)
    entries["word"] = words
    return entries
