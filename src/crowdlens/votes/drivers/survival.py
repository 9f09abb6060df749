"""Covariate effects on survival: a discrete-time hazard model that uses no inferred votes.

The likelihood is the partial likelihood of Cox (1972), with one risk set for each week and the
approximation of Efron (1977) for tied eliminations. Withdrawals and finals are censored.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from crowdlens.core.arrays import Floats, Ints
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest
from crowdlens.votes.drivers.pooling import CoefficientDraws, PriorScales, sample_coefficients
from crowdlens.votes.drivers.terms import RegressionDesign

PRIOR_SCALES = PriorScales(unpooled_sd=1.5, pooled_sd=0.3)


def sample_survival_effects(
    contest: Contest, design: RegressionDesign, draw_count: int, seed: int
) -> CoefficientDraws | None:
    """Sample the coefficients of ``log hazard = -design.matrix @ coefficients``.

    Return None if no week has an elimination.
    """
    risk_sets, eliminated_rows = _build_risk_sets(contest)
    if not len(eliminated_rows):
        return None
    x, prior_precision = (
        design.matrix,
        PRIOR_SCALES.get_covariate_sds(design)[design.covariate_index] ** -2,
    )
    eliminated_sum = x[eliminated_rows].sum(axis=0)

    def compute_probabilities(coefficients: Floats) -> tuple[sparse.csr_array, Floats]:
        weighted = risk_sets * np.exp(-x @ coefficients)
        totals = weighted.sum(axis=1)
        return (weighted / totals[:, None]).tocsr(), totals

    def compute_loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        probabilities, totals = compute_probabilities(coefficients)
        value = (
            eliminated_sum @ coefficients
            + np.log(totals).sum()
            + prior_precision @ coefficients**2 / 2
        )
        return value, eliminated_sum - probabilities.sum(
            axis=0
        ) @ x + prior_precision * coefficients

    def compute_information(coefficients: Floats) -> Floats:
        probabilities, _ = compute_probabilities(coefficients)
        means = probabilities @ x
        return x.T @ (probabilities.sum(axis=0)[:, None] * x) - means.T @ means

    # Laplace approximation: expand the log likelihood to second order at the posterior mode.
    mode = minimize(
        compute_loss_and_gradient,
        np.zeros(len(prior_precision)),
        jac=True,
        hess=lambda coefficients: compute_information(coefficients) + np.diag(prior_precision),
        method="trust-exact",
    ).x
    precision = compute_information(mode)
    approximation = precision, precision @ mode + prior_precision * mode
    return sample_coefficients(
        lambda *_: approximation, design, PRIOR_SCALES, draw_count, np.random.default_rng([seed, 2])
    )


def _build_risk_sets(contest: Contest) -> tuple[sparse.csr_array, Ints]:
    """Return the Efron weights, of shape (eliminations, rows), and each elimination's row index."""
    set_indices: list[int] = []
    rows: list[int] = []
    weights: list[float] = []
    eliminated_rows: list[int] = []
    for week in contest.weeks:
        at_risk = np.arange(week.rows.start, week.rows.stop)
        at_risk = at_risk[contest.outcomes[at_risk] != Outcome.IMMUNE]
        is_eliminated = contest.outcomes[at_risk] == Outcome.ELIMINATED
        for tie_index, row in enumerate(at_risk[is_eliminated] if not is_eliminated.all() else ()):
            set_indices += [len(eliminated_rows)] * len(at_risk)
            rows += list(at_risk)
            weights += list(1 - is_eliminated * tie_index / week.elimination_count)
            eliminated_rows.append(row)
    shape = len(eliminated_rows), len(contest.frame)
    return sparse.csr_array((weights, (set_indices, rows)), shape=shape), np.array(
        eliminated_rows, dtype=int
    )
