"""Partial pooling: Gibbs sampling of coefficients whose likelihood is normal."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from crowdlens.core.arrays import Floats
from crowdlens.votes.drivers.terms import RegressionDesign

CHAIN_COUNT, WARMUP_STEPS = 4, 50
PRIOR_DEGREES_OF_FREEDOM = 3.0
"""The degrees of freedom of the scaled inverse chi-squared prior on a pooled variance."""

type GaussianLikelihood = Callable[[Floats, np.random.Generator], tuple[Floats, Floats]]
"""Maps the current coefficients to the likelihood's ``precision`` and ``precision @ mean``.

The shapes are (terms, terms) and (terms,). It may sample nuisance parameters, such as a variance.
"""


@dataclass(frozen=True)
class PriorScales:
    """Scales of the zero-mean normal priors on coefficients.

    ``unpooled_sd`` is the standard deviation of an unpooled coefficient. ``pooled_sd`` is the scale
    of the prior on a pooled covariate's standard deviation.
    """

    unpooled_sd: float
    pooled_sd: float

    def get_covariate_sds(self, design: RegressionDesign) -> Floats:
        return np.where(design.is_pooled, self.pooled_sd, self.unpooled_sd)


@dataclass(frozen=True, eq=False)
class CoefficientDraws:
    """Posterior draws of a regression.

    Attributes
    ----------
    coefficients
        Shape (chains, draws, terms).
    prior_sds
        The prior standard deviation of each covariate's terms; shape (chains, draws, covariates).
    """

    coefficients: Floats
    prior_sds: Floats


def sample_coefficients(
    likelihood: GaussianLikelihood,
    design: RegressionDesign,
    scales: PriorScales,
    draw_count: int,
    rng: np.random.Generator,
) -> CoefficientDraws:
    """Gibbs-sample the coefficients and the pooled standard deviations.

    The two conditional distributions are::

        coefficients ~ Normal(inv(Q) @ information_vector, inv(Q))
        prior_sd**2 ~ (nu * pooled_sd**2 + sum(coefficients**2)) / ChiSquared(nu + term_count)

    where ``Q = precision + diag(prior_sd**-2)`` and ``nu = PRIOR_DEGREES_OF_FREEDOM``. The second
    applies to each pooled covariate, over its own terms.
    """
    covariate_index, chain_length = design.covariate_index, -(-draw_count // CHAIN_COUNT)
    coefficients = np.empty((CHAIN_COUNT, chain_length, len(covariate_index)))
    prior_sds = np.empty((CHAIN_COUNT, chain_length, len(design.covariates)))
    degrees_of_freedom = PRIOR_DEGREES_OF_FREEDOM + np.bincount(covariate_index)
    for chain in range(CHAIN_COUNT):
        prior_sd, current = scales.get_covariate_sds(design), np.zeros(len(covariate_index))
        for step in range(-WARMUP_STEPS, chain_length):
            precision, information_vector = likelihood(current, rng)
            cholesky_factor = cholesky(
                precision + np.diag(prior_sd[covariate_index] ** -2), check_finite=False
            )
            whitened = solve_triangular(
                cholesky_factor, information_vector, trans="T", check_finite=False
            )
            current = solve_triangular(cholesky_factor, rng.normal(whitened), check_finite=False)
            sum_of_squares = PRIOR_DEGREES_OF_FREEDOM * scales.pooled_sd**2 + np.bincount(
                covariate_index, current**2
            )
            prior_sd = np.where(
                design.is_pooled,
                np.sqrt(sum_of_squares / rng.chisquare(degrees_of_freedom)),
                prior_sd,
            )
            if step >= 0:
                coefficients[chain, step], prior_sds[chain, step] = current, prior_sd
    return CoefficientDraws(coefficients, prior_sds)
