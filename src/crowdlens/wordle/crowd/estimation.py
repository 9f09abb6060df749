"""MAP estimation of a population and its calibration, by damped stochastic Gauss-Newton."""

from dataclasses import dataclass

import numpy as np

from crowdlens.core.arrays import Floats
from crowdlens.core.progress import ignore_progress, redirect_progress, track_progress
from crowdlens.wordle.crowd.calibration import CalibrationBasis, HazardCalibration
from crowdlens.wordle.crowd.hazards import compute_hazard_jacobian, compute_share_jacobian
from crowdlens.wordle.crowd.observations import Observations
from crowdlens.wordle.crowd.simulator import simulate_outcomes
from crowdlens.wordle.crowd.simulator.game import Game

# (games per day, damping) of each step. A damping below one averages out Monte Carlo noise: it
# scales the step, and is the weight of the new Jacobian in a moving average.
JACOBIAN_STEPS = ((60, 1.0), (60, 1.0), (100, 0.7), (100, 0.5), (150, 0.4), (200, 0.4))
REFINEMENT_STEPS = ((400, 0.5), (400, 0.4))
"""Cheaper steps, which simulate only the shares and reuse the Jacobian."""

FINAL_GAME_COUNT = 500
BLOCK_DAYS = 256
MAX_STEP_SIZE = 2.0
"""The largest change of any parameter in one step, in prior standard deviations."""

VARIANCE_OFFSET = 0.05
"""The model error of a share has a variance proportional to ``share + VARIANCE_OFFSET``."""

LOSS_DEGREES_OF_FREEDOM = 5
"""Of the Student t loss, which limits the influence of outliers."""

DESIGN_EFFECT = 2.5
"""A day's seven residuals are correlated: their effective number is ``7 / DESIGN_EFFECT``."""


@dataclass(frozen=True, eq=False)
class PopulationEstimate:
    """The posterior mode of a population and its calibration.

    Attributes
    ----------
    population_sd
        The posterior standard deviation of each parameter, by the Laplace approximation.
    loo_shares
        Each day's leave-one-out forecast, to first order, shaped (days, 7).
    """

    population: Floats
    population_sd: Floats
    calibration: HazardCalibration
    loo_shares: Floats


def estimate_population(
    game: Game,
    observed: Observations,
    prior_mean: Floats,
    prior_sd: Floats,
    *,
    rng: np.random.Generator,
    jobs: int | None = None,
) -> PopulationEstimate:
    """Return the posterior mode under independent normal priors.

    The optimizer's ``coefficients`` have standard normal priors: first
    ``(population - prior_mean) / prior_sd``, then those of ``CalibrationBasis``.
    """
    features = game.compute_answer_features(observed.words)
    basis = CalibrationBasis(observed.days, features, game.feature_names)
    parameter_count = len(prior_mean)
    # Keep the total game count, and so the Monte Carlo error of the fit, roughly constant.
    game_count_scale = np.clip(400 / len(observed.words), 0.3, 3)

    def simulate_at(coefficients: Floats, game_count: int, *, with_jacobian: bool) -> Floats:
        population = prior_mean + prior_sd * coefficients[:parameter_count]
        seed = int(rng.integers(2**63))
        scaled_count = round(game_count * game_count_scale)
        with redirect_progress(ignore_progress):
            return simulate_outcomes(
                game, population, observed.words,
                game_count=scaled_count, seed=seed, jobs=jobs, with_jacobian=with_jacobian,
            )  # fmt: skip

    def linearize_at(coefficients: Floats, simulated_shares: Floats) -> _LinearizedModel:
        calibration = basis.build_calibration(coefficients[parameter_count:])
        expected = calibration.apply(simulated_shares, features, observed.days)
        return _LinearizedModel(observed, expected, jacobian, coefficients)

    def update_jacobian(coefficients: Floats, game_count: int, damping: float) -> Floats:
        """Update the moving average in ``jacobian``, and return the simulated shares."""
        simulated = simulate_at(coefficients, game_count, with_jacobian=True)
        for days in _split_days(len(simulated)):
            new_jacobian = (
                compute_hazard_jacobian(simulated[days, :, 0]) @ simulated[days, :, 1:] * prior_sd
            )
            jacobian[days, :, :parameter_count] += damping * (
                new_jacobian - jacobian[days, :, :parameter_count]
            )
        return simulated[..., 0].copy()

    jacobian = np.pad(basis.compute_jacobian(), [(0, 0), (0, 0), (parameter_count, 0)])
    coefficients = np.zeros(jacobian.shape[2])
    step_count = len(JACOBIAN_STEPS) + len(REFINEMENT_STEPS) + 1
    with track_progress("Fitting the crowd", step_count) as advance:
        for game_count, damping in JACOBIAN_STEPS:
            shares = update_jacobian(coefficients, game_count, damping)
            coefficients += damping * linearize_at(coefficients, shares).compute_step()
            advance()
        for game_count, damping in REFINEMENT_STEPS:
            shares = simulate_at(coefficients, game_count, with_jacobian=False)
            coefficients += damping * linearize_at(coefficients, shares).compute_step()
            advance()
        # The last step holds the population fixed, so the calibration absorbs the remaining bias.
        shares = simulate_at(coefficients, FINAL_GAME_COUNT, with_jacobian=False)
        final_model = linearize_at(coefficients, shares)
        calibration_slice = slice(parameter_count, None)
        coefficients[calibration_slice] += final_model.compute_partial_step(calibration_slice)
        advance()

    return PopulationEstimate(
        population=prior_mean + prior_sd * coefficients[:parameter_count],
        population_sd=prior_sd * np.sqrt(np.diag(final_model.covariance)[:parameter_count]),
        calibration=basis.build_calibration(coefficients[parameter_count:]),
        loo_shares=final_model.compute_loo_shares(),
    )


class _LinearizedModel:
    """The weighted ridge regression that approximates the model near ``coefficients``.

    ``jacobian`` is that of each day's log odds, shaped (days, 6, coefficients). With the weighted
    design matrix X and weighted residuals r, the Gauss-Newton step solves
    ``(X.T @ X + I) @ step = X.T @ r - coefficients``.
    """

    def __init__(
        self, observed: Observations, expected: Floats, jacobian: Floats, coefficients: Floats
    ) -> None:
        self._observed = observed.shares
        self._weights = _compute_weights(observed, expected)
        self._residuals = (observed.shares - expected) * self._weights
        self._design_matrix = compute_share_jacobian(expected) @ jacobian
        self._design_matrix *= self._weights[..., None]
        rows = self._design_matrix.reshape(-1, len(coefficients))
        self._precision = rows.T @ rows + np.eye(len(coefficients))
        self._gradient = rows.T @ self._residuals.ravel() - coefficients
        self.covariance = np.linalg.inv(self._precision)
        self._full_step = self.covariance @ self._gradient

    def compute_step(self) -> Floats:
        """Return the Gauss-Newton step, scaled down so that no entry exceeds ``MAX_STEP_SIZE``."""
        return self._full_step / max(1, np.abs(self._full_step).max() / MAX_STEP_SIZE)

    def compute_partial_step(self, subset: slice) -> Floats:
        """Return the Gauss-Newton step in ``subset``, with the other coefficients fixed."""
        return np.linalg.solve(self._precision[subset, subset], self._gradient[subset])

    def compute_loo_shares(self) -> Floats:
        """Return each day's leave-one-out shares, shaped (days, 7).

        A day's leave-one-out residuals are ``inv(I - H) @ r``, where H is its 7 by 7 block of the
        hat matrix and r its residuals after the full step.
        """
        blocks = (self._design_matrix[days] for days in _split_days(len(self._design_matrix)))
        leverage = np.concatenate(
            [np.tensordot(block, self.covariance, 1) @ block.mT for block in blocks]
        )
        residuals = self._residuals - self._design_matrix @ self._full_step
        loo_residuals = np.linalg.solve(np.eye(7) - leverage, residuals[..., None])[..., 0]
        shares = np.maximum(self._observed - loo_residuals / self._weights, 1e-4)
        return shares / shares.sum(axis=1, keepdims=True)


def _split_days(day_count: int) -> list[slice]:
    """Return slices of ``BLOCK_DAYS`` days, which bound the size of temporary arrays."""
    return [slice(start, start + BLOCK_DAYS) for start in range(0, day_count, BLOCK_DAYS)]


def _compute_weights(observed: Observations, expected: Floats) -> Floats:
    """Return each share's reciprocal standard error times its day's robust weight.

    The result is shaped (days, 7). The squared robust weight is that of iteratively reweighted
    least squares for a multivariate t loss: ``(df + dimension) / (df + squared_distance)``.
    """
    scale, noise_variance = expected + VARIANCE_OFFSET, observed.compute_noise_variance(expected)
    squared_residuals = (observed.shares - expected) ** 2
    # A short series can be fitted almost exactly, so add 10 pseudo-days with dispersion 0.05**2.
    excess_variance = ((squared_residuals - noise_variance) / scale).mean(axis=1)
    dispersion = (max(excess_variance.sum(), 0) + 10 * 0.05**2) / (len(excess_variance) + 10)
    variance = DESIGN_EFFECT * dispersion * scale + noise_variance
    squared_distance = (squared_residuals / variance).sum(axis=1, keepdims=True)
    return np.sqrt(
        (LOSS_DEGREES_OF_FREEDOM + 7 / DESIGN_EFFECT)
        / (LOSS_DEGREES_OF_FREEDOM + squared_distance)
        / variance
    )
