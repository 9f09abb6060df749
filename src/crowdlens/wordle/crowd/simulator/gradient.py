"""The Jacobian of the outcome probabilities with respect to the population parameters.

Hit probabilities are differentiated exactly. A sampled miss contributes the gradient of its log
probability times the game's advantage over the mean of all games at that turn. This is the
likelihood-ratio estimator with a baseline (Glynn 1990; Williams 1992). One pass over the recorded
games gives every derivative, at about the cost of simulating them.
"""

import numpy as np

from crowdlens.core.arrays import Floats
from crowdlens.core.compiled import vector_kernel
from crowdlens.wordle.crowd.simulator.candidates import TURN_COUNT, CandidateSet, filter_candidates
from crowdlens.wordle.crowd.simulator.players import (
    LOOK_UP,
    MOVES,
    RECALL,
    SOLVE,
    STAGE_COUNT,
    STAGE_LOADINGS,
    EncodedAnswer,
    EncodedPlayers,
    GameRecords,
    is_new_state,
)

OUTCOME_COUNT = TURN_COUNT + 1


def compute_outcome_jacobian(
    players: EncodedPlayers,
    answer: EncodedAnswer,
    candidates: CandidateSet,
    records: GameRecords,
    features: Floats,
    mean_opener_features: Floats,
) -> Floats:
    """Return the Jacobian of the outcome probabilities, shaped (7, parameters).

    ``features`` is the lexicon's feature matrix, shaped (words, features), and
    ``mean_opener_features`` is its mean weighted by first-stage recall.
    """
    if answer.word_index >= 0:
        opener_probability = (
            players.recall[0, answer.word_index] / players.cumulative_opener_recall[-1]
        )
        mean_opener_features = (
            mean_opener_features - opener_probability * features[answer.word_index]
        ) / (1 - opener_probability)
    log_odds_gradient, answer_gradient, feature_gradient = _accumulate_gradients(
        players, candidates, records, features, mean_opener_features.astype(np.float32)
    )
    recall_jacobian = np.tensordot(
        STAGE_LOADINGS, feature_gradient + answer_gradient[:, :, None] * answer.features, (0, 0)
    )
    move_jacobian = np.tensordot(log_odds_gradient, records.state_features, ([0, 1], [0, 1]))
    return np.column_stack([*recall_jacobian, *move_jacobian]) / len(records.hit_probability)


@vector_kernel
def _accumulate_gradients(
    players: EncodedPlayers,
    candidates: CandidateSet,
    records: GameRecords,
    features: Floats,
    mean_opener_features: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Return the derivatives of each outcome's probability, before division by the game count.

    Returns
    -------
    log_odds_gradient
        With respect to each move's log odds, shaped (games, turns, 3, outcomes).
    answer_gradient
        With respect to the answer's log recall, shaped (stages, outcomes).
    feature_gradient
        With respect to the coefficients of the candidates' log recall, shaped
        (stages, outcomes, features).
    """
    questions = players.questions
    recall = players.recall
    move_coefficients = players.move_coefficients
    guesses, moves, hit_probabilities, _, move_probabilities, answer_shares = records
    survival, conditional, baseline = _compute_conditional_outcomes(hit_probabilities)
    log_odds_gradient = np.zeros(
        (len(hit_probabilities), TURN_COUNT, len(MOVES) - 1, OUTCOME_COUNT), np.float32
    )
    answer_gradient = np.zeros((STAGE_COUNT, OUTCOME_COUNT))
    feature_gradient = np.zeros((STAGE_COUNT, OUTCOME_COUNT, features.shape[1]), np.float32)
    mean_features = np.zeros((TURN_COUNT, features.shape[1]), np.float32)
    for feature in range(len(mean_opener_features)):
        mean_features[0, feature] = mean_opener_features[feature]

    for game in range(len(hit_probabilities)):
        for turn in range(TURN_COUNT):
            stage, move, guess = min(turn, STAGE_COUNT - 1), moves[game, turn], guesses[game, turn]
            if turn and is_new_state(guesses, game, turn):
                total_recall = filter_candidates(
                    candidates, turn, questions[guesses[game, turn - 1]], recall[stage]
                )
                mean_features[turn] = 0
                for index in range(candidates.word_counts[turn]):
                    word_index = candidates.word_indices[turn, index]
                    weight = np.float32(recall[stage, word_index] / total_recall)
                    for feature in range(features.shape[1]):
                        mean_features[turn, feature] += weight * features[word_index, feature]

            answer_share = answer_shares[game, turn]
            for outcome in range(turn, OUTCOME_COUNT):
                # Each event's advantage over the baseline, weighted by its probability.
                hit_advantage = survival[game, turn] * ((outcome == turn) - baseline[turn, outcome])
                recall_advantage = (
                    hit_advantage * move_probabilities[game, turn, SOLVE] * answer_share
                )
                miss_advantage = survival[game, turn + 1] * (
                    conditional[game, turn + 1, outcome] - baseline[turn, outcome]
                )
                guess_advantage = miss_advantage if move == SOLVE else 0.0

                total_gradient = -recall_advantage - guess_advantage
                for other_move in range(1, len(MOVES)):
                    probability = move_probabilities[game, turn, other_move]
                    move_advantage = (
                        hit_advantage * probability
                        if other_move == LOOK_UP
                        else miss_advantage * (move == other_move)
                    )
                    derivative = move_advantage - probability * (
                        hit_advantage * hit_probabilities[game, turn] + miss_advantage
                    )
                    log_odds_gradient[game, turn, other_move - 1, outcome] = derivative
                    total_gradient += (
                        derivative * move_coefficients[other_move - 1, RECALL] * (turn > 0)
                    )
                answer_gradient[stage, outcome] += recall_advantage + total_gradient * answer_share

                if turn == 0 or candidates.word_counts[turn]:
                    guess_weight = np.float32(guess_advantage)
                    mean_weight = np.float32(total_gradient * (1 - answer_share))
                    for feature in range(features.shape[1]):
                        feature_gradient[stage, outcome, feature] += (
                            guess_weight * features[guess, feature]
                            + mean_weight * mean_features[turn, feature]
                        )
    return log_odds_gradient, answer_gradient, feature_gradient


@vector_kernel
def _compute_conditional_outcomes(hit_probabilities: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the survival and conditional outcome probabilities, by backward recursion.

    Returns
    -------
    survival
        The probability of reaching each turn, shaped (games, turns + 1).
    conditional
        The outcome probabilities given that a turn is reached, shaped (games, turns + 1, outcomes).
    baseline
        The survival-weighted mean of ``conditional`` over games, shaped (turns, outcomes).
    """
    survival = np.ones((len(hit_probabilities), TURN_COUNT + 1))
    conditional = np.zeros((len(hit_probabilities), TURN_COUNT + 1, OUTCOME_COUNT))
    baseline = np.zeros((TURN_COUNT, OUTCOME_COUNT))
    for game in range(len(hit_probabilities)):
        for turn in range(TURN_COUNT):
            survival[game, turn + 1] = survival[game, turn] * (1 - hit_probabilities[game, turn])
        conditional[game, TURN_COUNT, TURN_COUNT] = 1
        for turn in range(TURN_COUNT - 1, -1, -1):
            hit_probability = hit_probabilities[game, turn]
            conditional[game, turn, turn] = hit_probability
            for outcome in range(turn, OUTCOME_COUNT):
                after_miss = conditional[game, turn + 1, outcome]
                conditional[game, turn, outcome] += (1 - hit_probability) * after_miss
                baseline[turn, outcome] += survival[game, turn] * conditional[game, turn, outcome]
    for turn in range(TURN_COUNT):
        total_survival = survival[:, turn].sum() + 1e-300
        for outcome in range(OUTCOME_COUNT):
            baseline[turn, outcome] /= total_survival
    return survival, conditional, baseline
