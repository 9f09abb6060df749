"""Probabilities of elimination, from draws of shares or from weights."""

import numpy as np

from crowdlens.core.arrays import Bools, Floats, Ints
from crowdlens.core.compiled import kernel
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest, Week
from crowdlens.votes.inference.protocol import Posterior, merge_chains
from crowdlens.votes.likelihood import TallyRounds, build_tally_rounds, tally_round
from crowdlens.votes.priors import PARAMETERS, SCALE_COUNT, Prior
from crowdlens.votes.seeds import create_season_rng
from crowdlens.votes.tally import create_workspace

_SAMPLE_COUNT = 20_000


def compute_elimination_probabilities(
    contest: Contest, posterior: Posterior, prior: Prior, week_index: int, elimination_count: int
) -> Floats:
    """Return each contestant's elimination probability in week ``week_index``.

    The result has shape (contestant_count,) and sums to ``elimination_count``. A save or timing
    parameter that ``posterior`` lacks is fixed at its mean in ``prior``.
    """
    rounds = build_tally_rounds(contest, elimination_counts={week_index: elimination_count})
    shares = merge_chains(posterior.share)
    behaviour = np.empty((len(shares), len(PARAMETERS[SCALE_COUNT:])))
    for column, name in zip(behaviour.T, PARAMETERS[SCALE_COUNT:], strict=True):
        is_sampled = name in posterior.parameters
        column[:] = (
            merge_chains(posterior.parameters[name]) if is_sampled else getattr(prior, name).mean
        )
    counts = _count_eliminations(rounds, shares, behaviour)
    return smooth_counts(counts, len(shares), ~rounds.immune[: len(counts)], elimination_count)


def smooth_counts(
    counts: Floats | Ints, draw_count: int, at_risk: Bools, elimination_count: int
) -> Floats:
    """Convert ``counts`` to probabilities by Laplace smoothing, so that none at risk is zero.

    With ``k`` at risk, each gets ``(count + elimination_count) / (draw_count + k)``.
    """
    pseudocount = at_risk.sum() if at_risk.sum() > elimination_count else 0
    return (counts + (pseudocount > 0) * at_risk * elimination_count) / (draw_count + pseudocount)


def convert_weights_to_probabilities(
    contest: Contest, week: Week, weights: Floats, seed: int
) -> Floats:
    """Return elimination probabilities for ``week``, when drawing in proportion to ``weights``.

    Several eliminations are drawn without replacement, by Monte Carlo on the keys
    ``weights / Exp(1)`` (Efraimidis and Spirakis, 2006).
    """
    weights = np.where(contest.outcomes[week.rows] == Outcome.IMMUNE, 0.0, weights)
    if week.elimination_count == 1 or np.ptp(weights[weights > 0]) == 0:
        return week.elimination_count * weights / weights.sum()
    rng = create_season_rng(seed, week.season, week.number)
    keys = weights / rng.exponential(size=(_SAMPLE_COUNT, week.contestant_count))
    counts = np.bincount(
        np.argsort(-keys)[:, : week.elimination_count].ravel(), minlength=week.contestant_count
    )
    return smooth_counts(counts, _SAMPLE_COUNT, weights > 0, week.elimination_count)


@kernel
def _count_eliminations(rounds: TallyRounds, shares: Floats, behaviour: Floats) -> Floats:
    """Sum each contestant's elimination probability over the draws, for one week's ``rounds``.

    ``shares`` is shaped (draws, rows). ``behaviour``, shaped (draws, 3), holds the two save
    coefficients and the log odds of last week's timing.
    """
    contestant_count = rounds.records[0].stop
    counts, workspace = np.zeros(contestant_count), create_workspace(contestant_count)
    for draw in range(len(shares)):
        save_coefficients = behaviour[draw, 0], behaviour[draw, 1]
        p_lagged = 1 / (1 + np.exp(-behaviour[draw, 2]))
        for index in range(len(rounds.records)):
            weight = 1.0 if len(rounds.records) == 1 else p_lagged if index else 1 - p_lagged
            _, bottom_size = tally_round(rounds, index, shares[draw], save_coefficients, workspace)
            for k in range(bottom_size):
                counts[workspace.order[k]] += weight * workspace.probabilities[k]
    return counts
