"""Covariate effects on the judges' scores: a linear mixed model.

    score = week intercept + X @ coefficients + contestant intercept + noise

Week intercepts are fixed effects, so the stronger contestants of late weeks do not confound the
estimates. Contestant intercepts are random effects, which account for the correlation between one
contestant's scores.
"""

from functools import cache

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.votes.contest import Contest
from crowdlens.votes.drivers.pooling import CoefficientDraws, PriorScales, sample_coefficients
from crowdlens.votes.drivers.terms import RegressionDesign

VARIANCE_RATIOS = np.geomspace(0.02, 50, 80)
"""The support of the uniform prior on contestant variance divided by noise variance."""


def compute_centered_scores(contest: Contest) -> Floats:
    """Return ``(score / week mean - 1) * overall mean`` for each performance."""
    scores = pd.Series(contest.get_column("judge_score"))
    week_means = scores.groupby(contest.week_indices).transform("mean")
    return ((scores / week_means.where(week_means > 0) - 1) * scores.mean()).to_numpy()


def compute_score_sd(contest: Contest) -> float:
    """Return the standard deviation of the centered scores, or 0 for a show without judges."""
    return float(np.nan_to_num(pd.Series(compute_centered_scores(contest)).std()))


def sample_judge_effects(
    contest: Contest, design: RegressionDesign, draw_count: int, seed: int
) -> CoefficientDraws | None:
    """Sample the effects on the centered scores, or return None if scores never differ.

    Each Gibbs step samples the variance ratio with the noise variance integrated out (by the
    Gumbel-max trick), then the noise variance, then the coefficients.
    """
    if not (score_sd := compute_score_sd(contest)):
        return None
    between, eigenvalues, within, degrees_of_freedom = _decompose_variance(contest, design)
    inflation = 1 + np.outer(VARIANCE_RATIOS, eigenvalues)
    log_determinant = np.log(inflation).sum(axis=1)
    weights = 1 / inflation
    # One pseudo-observation keeps the noise variance positive when the scores fit exactly.
    prior_sum_of_squares, degrees_of_freedom = (score_sd / 2) ** 2, degrees_of_freedom + 1

    @cache
    def compute_cross_products(ratio_index: int) -> Floats:
        scaled = between * np.sqrt(weights[ratio_index])[:, None]
        return scaled.T @ scaled + within

    def sample_likelihood(coefficients: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        residual_weights = np.append(-coefficients, 1.0)
        sum_of_squares = (
            weights @ (between @ residual_weights) ** 2
            + residual_weights @ within @ residual_weights
            + prior_sum_of_squares
        )
        log_likelihood = -(log_determinant + degrees_of_freedom * np.log(sum_of_squares)) / 2
        ratio_index = np.argmax(rng.gumbel(log_likelihood))
        noise_variance = sum_of_squares[ratio_index] / rng.chisquare(degrees_of_freedom)
        moments = compute_cross_products(int(ratio_index)) / noise_variance
        return moments[:-1, :-1], moments[:-1, -1]

    scales = PriorScales(unpooled_sd=1.5 * score_sd, pooled_sd=0.25 * score_sd)
    return sample_coefficients(
        sample_likelihood, design, scales, draw_count, np.random.default_rng([seed, 1])
    )


def _decompose_variance(
    contest: Contest, design: RegressionDesign
) -> tuple[Floats, Floats, Floats, int]:
    """Rotate the week-centered ``[design.matrix, scores]`` into independent contrasts.

    Returns
    -------
    between
        The between-contestant contrasts, of shape (contrasts, terms + 1).
    eigenvalues
        Shape (contrasts,). A contrast's variance is ``noise_variance * (1 + ratio * eigenvalue)``.
    within
        The within-contestant cross-products, of shape (terms + 1, terms + 1).
    degrees_of_freedom
        The number of scores minus the number of scored weeks.
    """
    response = compute_centered_scores(contest)
    is_scored = ~np.isnan(response)
    data = np.column_stack([design.matrix, response])[is_scored]
    week_index, contestant_index = (
        contest.week_indices[is_scored],
        contest.contestant_indices[is_scored],
    )
    data = _center_by_week(data, week_index)
    contrasts, eigenvalues = [], []
    for rows in contest.frame[is_scored].groupby("season").indices.values():
        indicators = _center_by_week(
            pd.get_dummies(contestant_index[rows]).to_numpy(dtype=float), week_index[rows]
        )
        basis, singular_values, _ = np.linalg.svd(indicators, full_matrices=False)
        is_nonzero = singular_values > 1e-8
        contrasts.append(basis[:, is_nonzero].T @ data[rows])
        eigenvalues.append(singular_values[is_nonzero] ** 2)
    between = np.concatenate(contrasts)
    within = data.T @ data - between.T @ between
    degrees_of_freedom = len(week_index) - len(np.unique(week_index))
    return between, np.concatenate(eigenvalues), within, degrees_of_freedom


def _center_by_week(values: Floats, week_index: np.ndarray) -> Floats:
    return values - pd.DataFrame(values).groupby(week_index).transform("mean").to_numpy()
