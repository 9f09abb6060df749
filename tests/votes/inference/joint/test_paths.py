import numpy as np
import pytest
from scipy.stats import multivariate_normal

from crowdlens.votes.inference.joint import paths

SCALES = np.array([0.5, 0.15, 0.3])
STEPS = np.arange(5)
COVARIANCE = (
    SCALES[0] ** 2 + SCALES[1] ** 2 * np.minimum.outer(STEPS, STEPS) + SCALES[2] ** 2 * np.eye(5)
)


@pytest.fixture
def factors():
    factors = paths.create_factors(5)
    paths.factorize_covariance(np.log(SCALES), factors)
    paths.fill_precision(factors)
    return factors


def test_precision_of_each_length(factors):
    for n in range(1, 6):
        assert factors.precision[n - 1, :n, :n] == pytest.approx(np.linalg.inv(COVARIANCE[:n, :n]))


def test_colouring_is_the_cholesky_factor(factors):
    columns = np.eye(5)
    for column in columns:
        paths.colour_path(factors, column)
    assert pytest.approx(np.linalg.cholesky(COVARIANCE)) == columns.T


def test_whitening_inverts_the_cholesky_factor(factors):
    path = np.random.default_rng(0).normal(size=4)
    expected = np.linalg.solve(np.linalg.cholesky(COVARIANCE[:4, :4]), path)
    paths.whiten_path(factors, path)
    assert path == pytest.approx(expected)


def test_density_of_paths_of_mixed_length(factors):
    values, lengths = np.random.default_rng(0).normal(size=(4, 5)), np.array([5, 1, 3, 3])
    expected = sum(
        multivariate_normal(cov=COVARIANCE[:n, :n]).logpdf(path[:n]) + n / 2 * np.log(2 * np.pi)
        for path, n in zip(values, lengths, strict=True)
    )
    assert paths.compute_log_density(
        factors, *paths.summarize_paths(values, lengths)
    ) == pytest.approx(expected)
