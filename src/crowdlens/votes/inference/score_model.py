"""Estimation of the model that predicts judges' scores from earlier weeks."""

import numpy as np

from crowdlens.core.arrays import Floats
from crowdlens.votes.contest import Contest
from crowdlens.votes.priors import ScoreModel


def fit_score_model(contest: Contest, prior: ScoreModel) -> ScoreModel:
    """Fit ``ScoreModel`` by least squares, with ``prior`` weighted as about one season of data.

    ``memory`` and ``noise`` are the slope and residual standard deviation of ``score_z`` on the
    centred form of the week before. ``convergence`` is the within-season slope of the scores' log
    coefficient of variation on the log contestant count.
    """
    form = np.full(contest.contestant_indices.max() + 1, np.nan)
    # The sums of x * x, x * y and y * y, and the observation count.
    moments = 80 * np.array([1, prior.memory, prior.memory**2 + prior.noise**2, 1])
    trend_moments = np.array([1, prior.convergence])
    for week in contest.weeks:
        contestants, y = contest.contestant_indices[week.rows], contest.score_z[week.rows]
        if not np.isnan(form[contestants]).any() and y.any():
            x = form[contestants] - form[contestants].mean()
            moments += [x @ x, x @ y, y @ y, week.contestant_count]
        form[contestants] = contest.form[week.rows]
    for season in contest.seasons:
        weeks = [w for w in contest.weeks if w.season == season and contest.score_z[w.rows].any()]
        if weeks:
            log_counts = np.log([week.contestant_count for week in weeks])
            log_cv = np.log([_compute_cv(contest.scores[week.rows]) for week in weeks])
            trend_moments += [
                (log_counts - log_counts.mean()) @ log_counts,
                (log_counts - log_counts.mean()) @ log_cv,
            ]
    memory = moments[1] / moments[0]
    noise = np.sqrt((moments[2] - memory * moments[1]) / moments[3])
    return ScoreModel(memory=memory, noise=noise, convergence=trend_moments[1] / trend_moments[0])


def _compute_cv(scores: Floats) -> float:
    """Return the coefficient of variation of ``scores``, or 0 if all are zero."""
    return float(scores.std() / scores.mean()) if scores.any() else 0.0
