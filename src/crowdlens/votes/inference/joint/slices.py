"""The shrinkage procedure of elliptical slice sampling (Murray, Adams and MacKay, 2010).

One update moves along ``mean + position * cos(theta) + momentum * sin(theta)``, where ``position``
is the current offset from the Gaussian prior's mean and ``momentum`` is a draw of that offset::

    bracket = sample_bracket(current_log_likelihood, rng)
    while is_rejected(bracket, move_to(bracket.theta)):
        bracket = shrink_bracket(bracket, rng)

The caller supplies ``move_to``, which sets the state and returns its log likelihood.
"""

import math
from typing import NamedTuple

import numpy as np

from crowdlens.core.compiled import inner_kernel

_MIN_WIDTH = 1e-12


class Bracket(NamedTuple):
    """The slice's log likelihood ``threshold``, and the proposal ``theta`` within its bounds."""

    threshold: float
    theta: float
    theta_min: float
    theta_max: float


@inner_kernel
def sample_bracket(log_likelihood: float, rng: np.random.Generator) -> Bracket:
    """Sample a threshold below the current ``log_likelihood``, and a bracket of width 2 pi."""
    threshold = log_likelihood - rng.standard_exponential()
    theta = 2 * math.pi * rng.random()
    return Bracket(threshold, theta, theta - 2 * math.pi, theta)


@inner_kernel
def is_rejected(bracket: Bracket, log_likelihood: float) -> bool:
    """Return whether a proposal is outside the slice. The current point, theta = 0, never is."""
    return bracket.theta != 0 and not log_likelihood > bracket.threshold


@inner_kernel
def shrink_bracket(bracket: Bracket, rng: np.random.Generator) -> Bracket:
    """Move one bound to the rejected ``theta`` and propose another: 0 at ``_MIN_WIDTH`` or less."""
    threshold, theta, theta_min, theta_max = bracket
    theta_min, theta_max = (theta, theta_max) if theta < 0 else (theta_min, theta)
    width = theta_max - theta_min
    theta = theta_min + width * rng.random() if width > _MIN_WIDTH else 0.0
    return Bracket(threshold, theta, theta_min, theta_max)
