"""Identification of the shares: fan ranks, hard bounds, and prior-to-posterior contraction."""

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.progress import track_progress
from crowdlens.core.stats.intervals import compute_interval, summarize_draws
from crowdlens.votes.contest import KEYS, Contest
from crowdlens.votes.inference.predictive import sample_prior_shares
from crowdlens.votes.inference.protocol import Posterior, merge_chains
from crowdlens.votes.likelihood import build_tally_rounds
from crowdlens.votes.priors import Prior
from crowdlens.votes.tally import compute_fan_ranks

MIN_INFORMATIVE_CHANGE = 0.1
"""The narrowing or shift, as a fraction of the prior interval, from which data set a share."""


def tabulate_fan_ranks(contest: Contest, posterior: Posterior) -> pd.DataFrame:
    """Return the posterior probability of each fan rank, for each contestant and week."""
    shares = merge_chains(posterior.share)
    rows: list[int] = []
    ranks: list[int] = []
    probabilities: list[float] = []
    for index, week in enumerate(contest.weeks):
        if index not in posterior.unexplained:
            count = week.contestant_count
            flat_indices = compute_fan_ranks(shares[:, week.rows]) - 1 + count * np.arange(count)
            contestant_index, rank_index = np.divmod(np.arange(count**2), count)
            probabilities.extend(
                np.bincount(flat_indices.ravel(), minlength=count**2) / len(shares)
            )
            rows.extend(week.rows.start + contestant_index)
            ranks.extend(rank_index + 1)
    table = contest.frame[KEYS].iloc[rows].reset_index(drop=True)
    return table.assign(fan_rank=ranks, probability=probabilities)


def tabulate_timing(contest: Contest, posterior: Posterior) -> pd.DataFrame:
    """Return the probability that each elimination of unknown timing used last week's votes."""
    p_lagged = merge_chains(posterior.lagged).mean(axis=0)
    has_unknown_timing = np.diff(build_tally_rounds(contest).round_offsets) == 2
    rows = [
        (week.season, week.number, p_lagged[index])
        for index, week in enumerate(contest.weeks)
        if has_unknown_timing[index]
        and week.elimination_count
        and index not in posterior.unexplained
    ]
    return pd.DataFrame(rows, columns=["season", "week", "p_last_week"])


def tabulate_identification(
    contest: Contest, posterior: Posterior, prior: Prior, level: float
) -> pd.DataFrame:
    """Return each share and fan rank with its hard bounds and its prior interval.

    ``narrowed`` is ``1 - posterior width / prior width``. ``set_by`` is "prior" if both that and
    ``|posterior mean - prior mean| / prior width`` are below ``MIN_INFORMATIVE_CHANGE``.
    """
    shares = merge_chains(posterior.share)
    ranks = np.concatenate(
        [compute_fan_ranks(shares[:, week.rows]) for week in contest.weeks], axis=1
    )
    table = contest.frame[KEYS].assign(
        **summarize_draws("share", shares, level),
        **summarize_draws("fan_rank", ranks, level),
        **_compute_bounds(contest),
    )
    if not posterior.models_popularity:
        return table

    prior_draws = sample_prior_shares(contest, posterior, prior, np.random.default_rng(0))
    low, high = compute_interval(prior_draws, level)
    width = np.where(high > low, high - low, np.nan)
    narrowed = 1 - (table["share_high"] - table["share_low"]) / width
    shift = np.abs(table["share"] - prior_draws.mean(axis=0)) / width
    is_rank_week = np.array([week.rule.combine == "rank" for week in contest.weeks])
    source = np.where(is_rank_week[contest.week_indices], "order only", "data")
    return table.assign(
        prior_share=prior_draws.mean(axis=0),
        prior_share_low=low,
        prior_share_high=high,
        narrowed=narrowed,
        set_by=np.where(np.maximum(narrowed, shift) >= MIN_INFORMATIVE_CHANGE, source, "prior"),
    )


def _compute_bounds(contest: Contest) -> dict[str, Floats]:
    """Return bounds on each performance's share and fan rank, each of shape (rows,).

    A tally round of unknown timing constrains neither of its two candidate weeks.
    """
    from crowdlens.votes.bounds import compute_hard_bounds

    tally_rounds, row_count = build_tally_rounds(contest), len(contest.frame)
    contestant_counts = np.diff(tally_rounds.row_offsets)[contest.week_indices]
    share_min, share_max = np.zeros(row_count), np.ones(row_count)
    rank_best, rank_worst = np.ones(row_count), contestant_counts.astype(float)
    known_timing = tally_rounds.round_offsets[:-1][np.diff(tally_rounds.round_offsets) == 1]
    with track_progress("Finding hard bounds", len(known_timing)) as advance:
        for index in known_timing:
            tally_round, bounds = (
                tally_rounds.records[index],
                compute_hard_bounds(tally_rounds, index),
            )
            advance()
            entries = slice(tally_round["start"], tally_round["stop"])
            rows = tally_rounds.rows[entries]
            if bounds is None or (contestant_counts[rows] != len(rows)).any():
                continue
            if tally_round["carried"]:  # The bounds are on the mean of two weeks' shares.
                if (contestant_counts[tally_rounds.carried_rows[entries]] == len(rows)).all():
                    share_min[rows] = np.maximum(share_min[rows], 2 * bounds.share_min - 1)
                share_max[rows] = np.minimum(share_max[rows], 2 * bounds.share_max)
                continue
            share_min[rows] = np.maximum(share_min[rows], bounds.share_min)
            share_max[rows] = np.minimum(share_max[rows], bounds.share_max)
            rank_best[rows] = np.fmax(rank_best[rows], bounds.rank_best)
            rank_worst[rows] = np.fmin(rank_worst[rows], bounds.rank_worst)
    return {
        "share_min": share_min,
        "share_max": share_max,
        "rank_best": rank_best,
        "rank_worst": rank_worst,
    }
