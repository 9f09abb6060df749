import numpy as np
import pytest

from crowdlens.wordle.crowd.hazards import (
    compute_hazard_jacobian,
    compute_share_jacobian,
    to_hazards,
    to_shares,
)

SHARES = np.random.default_rng(0).dirichlet(np.full(7, 3), 5)


def test_to_shares_inverts_to_hazards():
    assert to_shares(to_hazards(SHARES)) == pytest.approx(SHARES)


@pytest.mark.parametrize(
    ("function", "compute_jacobian", "point"),
    [
        (to_hazards, compute_hazard_jacobian, SHARES),
        (to_shares, compute_share_jacobian, to_hazards(SHARES)),
    ],
)
def test_jacobian_matches_finite_differences(function, compute_jacobian, point):
    steps = 1e-6 * np.eye(point.shape[1])
    numeric = [(function(point + step) - function(point - step)) / 2e-6 for step in steps]
    assert compute_jacobian(SHARES) == pytest.approx(np.stack(numeric, axis=2), abs=1e-5)
