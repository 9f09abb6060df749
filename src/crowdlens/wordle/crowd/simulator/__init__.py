"""Parallel Monte Carlo simulation of a population's games on many answers."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from crowdlens.core.arrays import Floats
from crowdlens.core.parallel import parallel_map
from crowdlens.wordle.crowd.simulator.candidates import CandidateSet, initialize_candidates
from crowdlens.wordle.crowd.simulator.game import Game
from crowdlens.wordle.crowd.simulator.gradient import compute_outcome_jacobian
from crowdlens.wordle.crowd.simulator.players import (
    SHIFT_COUNT,
    EncodedAnswer,
    EncodedPlayers,
    GameRecords,
    allocate_records,
    play_games,
)

GAMES_PER_TASK = 40_000


def simulate_outcomes(
    game: Game,
    population: Floats,
    words: Sequence[str],
    *,
    game_count: int,
    seed: int,
    jobs: int | None = None,
    with_jacobian: bool = False,
) -> Floats:
    """Return the probability of each outcome on each of ``words``, shaped (words, 7).

    With ``with_jacobian`` the shape is (words, 7, 1 + parameters): the probability, then its
    derivatives. A word's result depends on ``seed`` and ``game_count``, not on the other words.
    """
    players, answers = game.encode_players(population), game.encode_answers(population, words)
    batch_size = max(1, GAMES_PER_TASK // game_count)
    batches = [answers[start : start + batch_size] for start in range(0, len(answers), batch_size)]
    simulate_batch = (
        partial(_simulate_batch_with_jacobian, game.features) if with_jacobian else _simulate_batch
    )
    task = partial(simulate_batch, players, game_count, seed)
    return np.concatenate(parallel_map(task, batches, label="Playing games", jobs=jobs))


def simulate_answer(
    players: EncodedPlayers, answer: EncodedAnswer, game_count: int, seed: int
) -> tuple[Floats, GameRecords, CandidateSet]:
    """Return the outcome probabilities on ``answer``, the game records and the workspace."""
    candidates = initialize_candidates(
        players.question_bitsets, len(players.questions), answer.questions, answer.word_index
    )
    shift = np.random.default_rng([seed, *answer.questions.tolist()]).random(SHIFT_COUNT)
    records = allocate_records(game_count)
    return play_games(players, answer, candidates, shift, records), records, candidates


def _simulate_batch(
    players: EncodedPlayers, game_count: int, seed: int, answers: list[EncodedAnswer]
) -> Floats:
    return np.array([simulate_answer(players, answer, game_count, seed)[0] for answer in answers])


def _simulate_batch_with_jacobian(
    features: Floats,
    players: EncodedPlayers,
    game_count: int,
    seed: int,
    answers: list[EncodedAnswer],
) -> Floats:
    mean_opener_features = np.einsum(
        "w,wt->t", players.recall[0] / players.cumulative_opener_recall[-1], features
    )
    results = []
    for answer in answers:
        outcomes, records, candidates = simulate_answer(players, answer, game_count, seed)
        jacobian = compute_outcome_jacobian(
            players, answer, candidates, records, features, mean_opener_features
        )
        results.append(np.column_stack([outcomes, jacobian]))
    return np.array(results)
