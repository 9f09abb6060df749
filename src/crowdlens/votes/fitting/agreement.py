"""Each contestant's mean score and share, and the agreement between judges and fans."""

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import InputError
from crowdlens.core.stats.intervals import summarize_draws
from crowdlens.votes.contest import Contest
from crowdlens.votes.inference.protocol import Posterior, merge_chains
from crowdlens.votes.tally import compute_fan_ranks


def tabulate_contestants(contest: Contest, posterior: Posterior, level: float) -> pd.DataFrame:
    """Return each contestant's score and share relative to the week's mean, averaged over weeks."""
    from scipy.sparse import csr_array

    rows = np.flatnonzero(~np.isin(contest.week_indices, list(posterior.unexplained)))
    scores = pd.Series(contest.get_column("judge_score"))
    frame = contest.frame.assign(
        judges=scores / scores.groupby(contest.week_indices).transform("mean")
    )
    grouped = frame.iloc[rows].groupby(["season", "contestant"], sort=False)
    table = grouped.agg(
        weeks=("week", "size"), outcome=("outcome", "last"), judges=("judges", "mean")
    ).reset_index()
    contestant_index, contestant_counts = (
        grouped.ngroup().to_numpy(),
        np.bincount(contest.week_indices)[contest.week_indices],
    )
    weights = contestant_counts[rows] / table["weeks"].to_numpy()[contestant_index]
    averaging_matrix = csr_array(
        (weights, (rows, contestant_index)), shape=(len(frame), len(table))
    )
    return table.assign(
        **summarize_draws("fans", merge_chains(posterior.share) @ averaging_matrix, level)
    )


def tabulate_agreement(contest: Contest, posterior: Posterior, level: float) -> pd.DataFrame:
    """Return the agreement of scores with votes, averaged over the weeks whose scores differ.

    ``rank_correlation`` is Spearman's correlation. ``same_favourite`` is the fraction of weeks in
    which the contestant with the largest share has the highest score.
    """
    shares = merge_chains(posterior.share)
    statistics = [
        _compute_agreement(contest.scores[week.rows], shares[:, week.rows])
        for index, week in enumerate(contest.weeks)
        if index not in posterior.unexplained and np.ptp(contest.scores[week.rows]) > 0
    ]
    if not statistics:
        raise InputError(f"{contest.name} has no week in which the judges' scores differ.")
    correlation, same_favourite = np.mean(statistics, axis=0)
    row = summarize_draws("rank_correlation", correlation, level) | summarize_draws(
        "same_favourite", same_favourite, level
    )
    return pd.DataFrame([{"weeks": len(statistics), **row}]).astype(dict.fromkeys(row, float))


def _compute_agreement(scores: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Return Spearman's correlation and whether the top share has the top score, for each draw.

    ``scores`` has shape (contestants,) and ``shares`` has shape (draws, contestants).
    """
    ranks = np.vstack([pd.Series(scores).rank(ascending=False), compute_fan_ranks(shares)])
    ranks -= ranks.mean(axis=1, keepdims=True)
    ranks /= np.linalg.norm(ranks, axis=1, keepdims=True)
    return ranks[1:] @ ranks[0], scores[shares.argmax(axis=1)] == scores.max()
