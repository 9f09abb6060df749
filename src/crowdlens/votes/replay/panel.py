"""A season as a dense array of weeks by contestants, with unobserved cells imputed.

Scores and popularity are sampled from the posterior predictive distribution for the weeks after
a contestant's elimination, and for the remaining weeks of an unfinished season. A replay can then
eliminate any contestant in any week.
"""

from dataclasses import dataclass, replace

import numpy as np

from crowdlens.core.arrays import Bools, Floats, Ints
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest, Week
from crowdlens.votes.inference.predictive import PosteriorPredictive


@dataclass(frozen=True, eq=False)
class Panel:
    """One season, as arrays shaped (steps, contestants) unless stated otherwise.

    Attributes
    ----------
    names
        The contestants' names.
    weeks
        The weeks in the data. Steps from ``len(weeks)`` on are future weeks.
    row
        Each cell's row in ``Contest.frame``, or -1 if it has no performance.
    outcomes
        Each cell's observed outcome, or an empty string.
    available
        Whether the contestant performed, or would have if not eliminated.
    scores, votes
        Shaped (draws, steps, contestants). Imputed where ``row`` is -1.
    """

    names: tuple[str, ...]
    weeks: tuple[Week, ...]
    row: Ints
    outcomes: np.ndarray
    available: Bools
    scores: Floats
    votes: Floats


def build_observed_panel(
    contest: Contest, season: str, votes: Floats, *, future_week_count: int = 0
) -> Panel:
    """Return the observed performances of ``season``, with ``future_week_count`` empty steps.

    ``votes`` is shaped (draws, performances of the contest). Unobserved cells are zero.
    """
    weeks = tuple(week for week in contest.weeks if week.season == season)
    rows = np.arange(weeks[0].rows.start, weeks[-1].rows.stop)
    contestants = contest.contestant_indices[rows] - contest.contestant_indices[rows[0]]
    row = np.full((len(weeks) + future_week_count, contestants.max() + 1), -1)
    row[contest.week_indices[rows] - contest.week_indices[rows[0]], contestants] = rows
    performed = row >= 0
    return Panel(
        names=tuple(contest.frame["contestant"].iloc[row.max(axis=0)]),
        weeks=weeks,
        row=row,
        outcomes=np.where(performed, contest.outcomes[row], ""),
        available=performed,
        scores=np.tile(contest.scores[row] * performed, (len(votes), 1, 1)),
        votes=np.ascontiguousarray(votes[:, row] * performed),
    )


def impute_panel(
    predictive: PosteriorPredictive,
    season: str,
    rng: np.random.Generator,
    *,
    future_week_count: int = 0,
) -> Panel:
    """Return the panel of ``season`` and ``future_week_count`` more weeks, with gaps imputed."""
    contest = predictive.contest
    panel = build_observed_panel(
        contest, season, np.empty((0, len(contest.frame))), future_week_count=future_week_count
    )
    table, row = contest.table, panel.row
    withdrawn = table["contestant"][
        (table["season"] == season) & (table["outcome"] == Outcome.WITHDREW)
    ]
    step = np.arange(len(row))[:, None]
    continues = (panel.outcomes == Outcome.ELIMINATED).any(axis=0) | (step >= len(panel.weeks))
    is_imputed = (step > row.argmax(axis=0)) & continues & ~np.isin(panel.names, withdrawn)
    available = panel.available | is_imputed
    scores, votes = _sample_scores_and_votes(predictive, panel.weeks, row, available, rng)
    return replace(panel, available=available, scores=scores, votes=votes)


def _sample_scores_and_votes(
    predictive: PosteriorPredictive,
    weeks: tuple[Week, ...],
    row: Ints,
    available: Bools,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Return ``(scores, votes)``, shaped (draws, steps, contestants), sampling unobserved cells.

    ``score_z`` follows ``ScoreModel``: a regression on ``form``, the running mean z-score.
    Log popularity is ``mean + state + noise``, where ``state`` is a random walk. A Kalman filter
    tracks it for each contestant, and each unobserved value is sampled from the filter's one-step
    predictive distribution, then treated as an observation.
    """
    contest, model = predictive.contest, predictive.score_model
    shape = (len(predictive.draws), row.shape[1])
    level_variance, drift_variance, noise_variance = np.exp(2 * predictive.log_scales).T[:, :, None]
    state_mean, state_variance = np.zeros(shape), np.broadcast_to(level_variance, shape)
    form, performance_count = np.zeros(shape), np.zeros(row.shape[1])
    scores, votes = np.zeros((2, shape[0], *row.shape))
    # Integer scores often tie, so sampled scores are rounded if the observed ones are.
    has_integer_scores = np.mean(contest.scores[row[row >= 0]] % 1 == 0) > 0.25
    for step, is_available in enumerate(available):
        week, is_observed = weeks[min(step, len(weeks) - 1)], row[step] >= 0
        rows, in_reference_week = row[step, is_observed], row[min(step, len(weeks) - 1)] >= 0

        observed_scores = contest.scores[week.rows]
        centred_form = form - form[:, in_reference_week].mean(axis=1, keepdims=True)
        score_z = model.memory * centred_form + model.noise * rng.normal(size=shape)
        score_z *= observed_scores.std() > 0
        score_z[:, is_observed] = contest.score_z[rows]
        horizon = max(step + 1 - len(weeks), 0)
        size_ratio = max(week.contestant_count - horizon, 2) / max(week.contestant_count, 2)
        sd_ratio = size_ratio**model.convergence
        sampled_scores = observed_scores.mean() + sd_ratio * observed_scores.std() * score_z
        sampled_scores = sampled_scores.round() if has_integer_scores else sampled_scores
        scores[:, step] = np.clip(sampled_scores, 0, np.inf if horizon else observed_scores.max())
        scores[:, step, is_observed] = contest.scores[rows]
        performance_count += is_available
        form += is_available * (score_z - form) / np.maximum(performance_count, 1)

        covariate_rows = np.where(is_observed, row[step], row.max(axis=0))
        mean = predictive.mean(covariate_rows, form, score_z) + state_mean
        popularity = mean + np.sqrt(state_variance + noise_variance) * rng.normal(size=shape)
        popularity[:, is_observed] = predictive.get_log_popularity(rows)
        votes[:, step] = np.exp(popularity)
        gain = state_variance / (state_variance + noise_variance)
        state_mean += is_available * gain * (popularity - mean)
        state_variance = np.where(
            is_available, gain * noise_variance + drift_variance, state_variance
        )
    return scores, votes
