"""A game's lexicon and features, and the layout of the population parameter vector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.crowd.simulator.candidates import build_question_bitsets
from crowdlens.wordle.crowd.simulator.features import STANDARDIZED_FEATURES, compute_word_features
from crowdlens.wordle.crowd.simulator.players import (
    MOVES,
    RECALL_GROUPS,
    STAGE_LOADINGS,
    STATE_FEATURES,
    EncodedAnswer,
    EncodedPlayers,
)
from crowdlens.wordle.crowd.simulator.prior import get_prior
from crowdlens.wordle.feedback import count_earlier_copies, encode_questions
from crowdlens.wordle.lexicon import FAMOUS_OPENERS, Lexicon
from crowdlens.wordle.lexicon.alphabets import VOWELS

PROBE_POOL_SIZE = 4096


@dataclass(frozen=True, eq=False)
class Game:
    """A lexicon, with the first guesses that its players are known to favour.

    A population is a vector of the parameters in ``parameter_names``.

    Attributes
    ----------
    openers
        The count of each first guess. If it is empty, English uses ``FAMOUS_OPENERS``.
    """

    lexicon: Lexicon
    openers: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def feature_names(self) -> list[str]:
        """The column names of ``features``."""
        return list(self._raw_features)

    @cached_property
    def parameter_names(self) -> list[str]:
        """The ``group.term`` name of each population parameter: recall first, then moves."""
        return [
            *(f"{group}.{feature}" for group in RECALL_GROUPS for feature in self.feature_names),
            *(f"{move}.{feature}" for move in MOVES[1:] for feature in STATE_FEATURES),
        ]

    @cached_property
    def features(self) -> Floats:
        """The feature matrix of the lexicon, shaped (words, features)."""
        return self._standardize_features(self._raw_features)

    def compute_answer_features(self, words: Sequence[str]) -> Floats:
        """Return the features of ``words`` as answers, shaped (words, features).

        An answer is known to be a valid word, so its ``doubtful`` feature is 0.
        """
        features = self._compute_raw_features(words)
        features["doubtful"][:], features["answer"][:] = 0, 1
        return self._standardize_features(features)

    def build_population(self, values: Mapping[str, float]) -> Floats:
        """Return the population with ``values``, and the prior mean for every other parameter."""
        return np.array([values.get(name, get_prior(name)[0]) for name in self.parameter_names])

    def stack_feature_effects(self, effects: Mapping[str, ArrayLike]) -> Floats:
        """Return ``effects`` as a matrix shaped (features, 6), with zeros for missing features."""
        return np.array([effects.get(name, np.zeros(6)) for name in self.feature_names])

    def compute_log_recall(self, population: Floats, features: Floats) -> Floats:
        """Return ``STAGE_LOADINGS @ coefficients @ features.T``, shaped (stages, words).

        ``coefficients`` is the recall part of ``population``, shaped (recall groups, features).
        """
        group_count = len(RECALL_GROUPS)
        coefficients = population[: group_count * features.shape[1]].reshape(group_count, -1)
        return np.einsum("st,wt->sw", STAGE_LOADINGS @ coefficients, features)

    def encode_players(self, population: Floats) -> EncodedPlayers:
        """Encode ``population`` for the kernels."""
        log_recall = self.compute_log_recall(population, self.features)
        log_recall[0] += self._opener_offsets
        recall = np.exp(log_recall).astype(np.float32, order="C")
        move_start = len(RECALL_GROUPS) * len(self.feature_names)
        move_coefficients = population[move_start:].reshape(-1, len(STATE_FEATURES))
        questions, question_bitsets, letter_sets, probe_pool = self._lexicon_arrays
        return EncodedPlayers(
            questions=questions,
            question_bitsets=question_bitsets,
            letter_sets=letter_sets,
            probe_pool=probe_pool,
            recall=recall,
            cumulative_opener_recall=np.cumsum(recall[0], dtype=float),
            move_coefficients=move_coefficients.astype(np.float32),
        )

    def encode_answers(self, population: Floats, words: Sequence[str]) -> list[EncodedAnswer]:
        """Encode ``words`` for the kernels, as answers with their recall under ``population``."""
        letters, word_indices = self.lexicon.encode(words), self.lexicon.find_indices(words)
        features = self.compute_answer_features(words)
        log_recall = self.compute_log_recall(population, features)
        log_recall[0] += np.where(word_indices >= 0, self._opener_offsets[word_indices], 0)
        is_consonant = np.array([letter not in VOWELS + "y" for letter in self.lexicon.alphabet])
        position_bits = 1 << np.arange(self.lexicon.length)
        return list(
            map(
                EncodedAnswer,
                word_indices.tolist(),
                encode_questions(letters, len(self.lexicon.alphabet)),
                _encode_letter_sets(letters),
                (is_consonant[letters] @ position_bits).tolist(),
                ((count_earlier_copies(letters) > 0) @ position_bits).tolist(),
                np.exp(log_recall).T.copy(),
                features,
                strict=True,
            )
        )

    @cached_property
    def _lexicon_arrays(self) -> tuple[Ints, Ints, Ints, Ints]:
        letters, alphabet_size = self.lexicon.letters, len(self.lexicon.alphabet)
        questions = encode_questions(letters, alphabet_size)
        # Probes follow the opener prior, with a smaller coefficient on common_letters.
        weights = np.exp(
            self._prior_opener_log_recall
            - 0.7 * self.features[:, self.feature_names.index("common_letters")]
        )
        probe_pool = np.random.default_rng(0).choice(
            len(questions), PROBE_POOL_SIZE, p=weights / weights.sum()
        )
        return (
            questions,
            build_question_bitsets(questions, questions.shape[1] * alphabet_size),
            _encode_letter_sets(letters),
            probe_pool.astype(np.uint32),
        )

    @cached_property
    def _prior_opener_log_recall(self) -> Floats:
        return self.compute_log_recall(self.build_population({}), self.features)[0]

    @cached_property
    def _favourite_shares(self) -> dict[str, float]:
        """Each favourite opener's fraction of the favourites' total count."""
        default_openers = FAMOUS_OPENERS if self.lexicon.language == "en" else ()
        counts = self.openers or {
            word: 1 / rank for rank, word in enumerate(default_openers, start=2)
        }
        word_indices = self.lexicon.find_indices(list(counts))
        playable = {
            word: counts[word]
            for word, index in zip(counts, word_indices, strict=True)
            if index >= 0
        }
        total = sum(playable.values())
        return {word: count / total for word, count in playable.items()}

    @cached_property
    def _opener_offsets(self) -> Floats:
        """The offset to each word's first-stage log recall, which is zero except for favourites.

        At the prior mean, n favourites make up about n / (n + 30) of all first guesses, in the
        proportions of ``_favourite_shares``.
        """
        word_indices = self.lexicon.find_indices(list(self._favourite_shares))
        offsets = np.zeros(len(self.lexicon))
        total_recall = np.exp(self._prior_opener_log_recall).sum() * len(word_indices) / 30
        offsets[word_indices] = (
            np.log(total_recall * np.array([*self._favourite_shares.values()]))
            - self._prior_opener_log_recall[word_indices]
        )
        return offsets

    @cached_property
    def _raw_features(self) -> dict[str, Floats]:
        return self._compute_raw_features(self.lexicon.words.tolist())

    def _compute_raw_features(self, words: Sequence[str]) -> dict[str, Floats]:
        popularity = np.array([self._favourite_shares.get(word, 0) for word in words], np.float32)
        is_favourite = popularity > 0
        popularity[is_favourite] = np.log(popularity[is_favourite] * len(self._favourite_shares))
        return {
            "answer": np.zeros_like(popularity),
            "favourite": is_favourite.astype(np.float32),
            "popularity": popularity,
            **compute_word_features(self.lexicon, words),
        }

    def _standardize_features(self, features: dict[str, Floats]) -> Floats:
        reference = self._raw_features
        z_scores = {
            name: (features[name] - reference[name].mean()) / (reference[name].std() + 1e-3)
            for name in STANDARDIZED_FEATURES
        }
        return np.column_stack(list((features | z_scores).values()))


def _encode_letter_sets(letters: Ints) -> Ints:
    return np.bitwise_or.reduce(np.uint64(1) << letters.astype(np.uint64), axis=1)
