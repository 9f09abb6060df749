"""Conversion between the seven outcome shares and six discrete-time hazards, as log odds.

The hazard of a turn is the probability of solving at that turn, given that it is reached. Any six
real log odds define a valid distribution, so calibrations and errors are additive on this scale.
"""

import numpy as np

from crowdlens.core.arrays import Floats


def to_hazards(shares: Floats) -> Floats:
    """Return ``log(shares[t] / sum(shares[t + 1:]))``, mapping shape (..., 7) to (..., 6).

    >>> to_hazards(np.array([32, 16, 8, 4, 2, 1, 1]) / 64)
    array([0., 0., 0., 0., 0., 0.])
    """
    return np.log(shares[..., :-1] / _sum_later_shares(shares))


def to_shares(hazards: Floats) -> Floats:
    """Invert ``to_hazards``, mapping shape (..., 6) to shares (..., 7) that sum to one."""
    miss_probabilities = 1 / (1 + np.exp(hazards))
    return -np.diff(np.cumprod(miss_probabilities, axis=-1), prepend=1, append=0)


def compute_hazard_jacobian(shares: Floats) -> Floats:
    """Return the Jacobian of ``to_hazards`` at ``shares`` (days, 7), shaped (days, 6, 7)."""
    return (
        np.eye(6, 7) / shares[:, :-1, None]
        - (1 - np.tri(6, 7)) / _sum_later_shares(shares)[:, :, None]
    )


def compute_share_jacobian(shares: Floats) -> Floats:
    """Return the Jacobian of ``to_shares`` at ``to_hazards(shares)``, shaped (days, 7, 6)."""
    hit_probabilities = shares[:, :-1] / (shares[:, :-1] + _sum_later_shares(shares))
    return shares[:, :, None] * (np.eye(7, 6) - np.tri(7, 6) * hit_probabilities[:, None, :])


def _sum_later_shares(shares: Floats) -> Floats:
    return np.cumsum(shares[..., :0:-1], axis=-1)[..., ::-1]
