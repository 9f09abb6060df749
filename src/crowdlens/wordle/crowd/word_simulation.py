"""Statistics and counterfactuals from the simulated games on one word."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.crowd.fitted import FittedCrowd
from crowdlens.wordle.crowd.simulator import simulate_answer
from crowdlens.wordle.crowd.simulator.candidates import TURN_COUNT
from crowdlens.wordle.crowd.simulator.players import MOVES, SOLVE, STALL
from crowdlens.wordle.feedback import compute_feedback, compute_feedback_matrix
from crowdlens.wordle.outcomes.shares import compute_mean_guesses

GAME_COUNT = 20_000
TILE_EMOJI = str.maketrans("GY-", "🟩🟨⬛")


class WordSimulation:
    """``GAME_COUNT`` games on one word. Counterfactuals use common random numbers."""

    def __init__(self, crowd: FittedCrowd, word: str, day: int, seed: int) -> None:
        self._crowd, self._word, self._day, self._seed = crowd, word, np.array([day]), seed
        self._lexicon = crowd.game.lexicon
        self._players = crowd.game.encode_players(crowd.population)
        self._answer = crowd.game.encode_answers(crowd.population, [word])[0]
        self._shares, self._records, _ = simulate_answer(
            self._players, self._answer, GAME_COUNT, seed
        )
        # Per game: the probability of continuing after each turn, and of each outcome.
        self._survival = np.cumprod(1 - self._records.hit_probability, axis=1)
        self._outcome_probabilities = -np.diff(self._survival, prepend=1, append=0)

    def compute_feature_cost(self, features: Floats) -> float:
        """Return the word's mean guesses minus its mean guesses if it had ``features``."""
        game, answer = self._crowd.game, self._answer
        feature_change = (features - answer.features)[None]
        log_recall_change = game.compute_log_recall(self._crowd.population, feature_change)[:, 0]
        counterfactual = answer._replace(recall=answer.recall * np.exp(log_recall_change))
        shares = simulate_answer(self._players, counterfactual, GAME_COUNT, self._seed)[0]
        return self._compute_cost(shares, features)

    def compute_candidate_cost(self, words: Sequence[str]) -> float:
        """Return the word's mean guesses minus those if ``words`` had no recall after turn 1."""
        recall = self._players.recall.copy()
        recall[1:, self._lexicon.find_indices(words)] = 1e-12
        players = self._players._replace(recall=recall)
        shares = simulate_answer(players, self._answer, GAME_COUNT, self._seed)[0]
        return self._compute_cost(shares, self._answer.features)

    @cached_property
    def wasted_guesses(self) -> pd.DataFrame:
        """``word, tiles, players``: the percentage who play each listed candidate and miss."""
        is_listed = self._lexicon.entries["listed"][self._records.guess[:, 1:]]
        is_wasted = is_listed & (self._records.move[:, 1:] == SOLVE)
        wasted_counts = np.bincount(
            self._records.guess[:, 1:][is_wasted], self._survival[:, 1:][is_wasted], minlength=1
        )
        row_count = min(300, np.count_nonzero(wasted_counts))
        word_indices = np.argsort(-wasted_counts, kind="stable")[:row_count]
        return self._tabulate_tiles(word_indices).assign(
            players=100 * wasted_counts[word_indices] / GAME_COUNT
        )

    def find_traps(self) -> pd.DataFrame:
        """Return ``pattern, guesses_lost, words``, in descending order of ``guesses_lost``.

        A trap is a pattern in which at most two tiles are not green.
        """
        green_counts = self.wasted_guesses["tiles"].str.count("G")
        near_misses = self.wasted_guesses[green_counts >= self._lexicon.length - 2]
        patterns = [
            "".join(
                letter if tile == "G" else "_"
                for letter, tile in zip(self._word, tiles, strict=True)
            )
            for tiles in near_misses["tiles"]
        ]
        groups = near_misses.assign(pattern=patterns).groupby("pattern")
        table = pd.DataFrame(
            {"guesses_lost": groups["players"].sum() / 100, "words": groups["word"].agg(" ".join)}
        )
        return table.sort_values("guesses_lost", ascending=False, kind="stable").reset_index()

    def compare_openers(self, opener_count: int) -> pd.DataFrame:
        """Return ``opener, tiles, players, candidates, mean_guesses, fail`` for the top openers."""
        recall, features = self._players.recall[0], self._answer.features[None]
        opener_indices = np.argsort(-recall, kind="stable")
        opener_indices = opener_indices[opener_indices != self._answer.word_index][:opener_count]
        # The opener is forced, so the answer's first-stage recall must be negligible.
        answer = self._answer._replace(recall=self._answer.recall * [1e-9, 1, 1, 1])
        shares, candidate_counts = [], []
        for opener in opener_indices:
            forced_recall = self._players.recall.copy()
            forced_recall[0] = np.arange(len(recall)) == opener
            players = self._players._replace(
                recall=forced_recall,
                cumulative_opener_recall=np.cumsum(forced_recall[0], dtype=float),
            )
            simulated_shares, _, candidates = simulate_answer(
                players, answer, GAME_COUNT // 10, self._seed
            )
            shares.append(simulated_shares)
            remaining = candidates.word_indices[1, : candidates.word_counts[1]]
            candidate_counts.append(1 + self._lexicon.entries["listed"][remaining].sum())
        expected = self._crowd.calibration.apply(np.array(shares), features, self._day)
        total_recall = self._players.cumulative_opener_recall[-1]
        return (
            self._tabulate_tiles(opener_indices)
            .rename(columns={"word": "opener"})
            .assign(
                players=100 * recall[opener_indices].astype(float) / total_recall,
                candidates=candidate_counts,
                mean_guesses=compute_mean_guesses(expected),
                fail=100 * expected[:, -1],
            )
        )

    def compute_mean_colored_tiles(self, words: Sequence[str]) -> Floats:
        """Return the mean number of green or yellow tiles of a first guess on each of ``words``."""
        word_indices, opener_counts = np.unique(self._records.guess[:, 0], return_counts=True)
        patterns = compute_feedback_matrix(
            self._lexicon.letters[word_indices], self._lexicon.encode(words)
        )
        colored_counts = sum(
            patterns // 3**position % 3 > 0 for position in range(self._lexicon.length)
        )
        return opener_counts @ colored_counts / GAME_COUNT

    def sample_typical_games(self, rng: np.random.Generator) -> pd.DataFrame:
        """Return ``game, turn, guess, tiles, squares, move`` for three sampled games.

        Their lengths are the 0.1, 0.5 and 0.9 quantiles of the outcome distribution.
        """
        guesses, moves = self._records.guess, self._records.move
        # Exclude stalls, which have no word, and unlisted words, which readers may not know.
        is_displayable = (moves != STALL) & self._lexicon.entries["listed"][guesses]
        # A probe can equal the answer, but the simulator counts it as a miss.
        is_displayable &= guesses != self._answer.word_index
        is_prefix_displayable = np.pad(
            is_displayable.cumprod(axis=1), [(0, 0), (1, 0)], constant_values=1
        )
        recall_fraction = (
            self._records.move_probabilities[..., SOLVE]
            * self._records.answer_share
            / self._records.hit_probability
        )
        weights = (
            self._outcome_probabilities
            * is_prefix_displayable
            * np.pad(recall_fraction, [(0, 0), (0, 1)], constant_values=1)
        )
        expected = self._crowd.calibration.apply(
            self._shares[None], self._answer.features[None], self._day
        )
        miss_counts = np.searchsorted(expected.cumsum(), [0.1, 0.5, 0.9])

        rows = []
        for name, miss_count in zip(("quick", "usual", "slow"), miss_counts, strict=True):
            if (total := weights[:, miss_count].sum()) > 0:
                game = rng.choice(GAME_COUNT, p=weights[:, miss_count] / total)
                words = [*self._lexicon.words[guesses[game, :miss_count]].tolist(), self._word]
                move_names = ["open", *(MOVES[move] for move in moves[game, 1:miss_count]), "solve"]
                turns = zip(words[:TURN_COUNT], move_names, strict=False)
                for turn, (word, move_name) in enumerate(turns, start=1):
                    tiles = compute_feedback(word, self._word)
                    rows.append((name, turn, word, tiles, tiles.translate(TILE_EMOJI), move_name))
        return pd.DataFrame(rows, columns=["game", "turn", "guess", "tiles", "squares", "move"])

    def _tabulate_tiles(self, word_indices: Ints) -> pd.DataFrame:
        words = self._lexicon.words[word_indices].tolist()
        tiles = [compute_feedback(word, self._word) for word in words]
        return pd.DataFrame({"word": words, "tiles": tiles}, dtype="str")

    def _compute_cost(self, shares: Floats, features: Floats) -> float:
        """Return the word's mean guesses minus those of a counterfactual."""
        factual = self._compute_mean_guesses(self._shares, self._answer.features)
        return factual - self._compute_mean_guesses(shares, features)

    def _compute_mean_guesses(self, shares: Floats, features: Floats) -> float:
        expected = self._crowd.calibration.apply(shares[None], features[None], self._day)
        return float(compute_mean_guesses(expected)[0])
