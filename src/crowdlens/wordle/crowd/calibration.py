"""An additive calibration of the simulated hazards: a level over time, and feature effects."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.crowd.hazards import to_hazards, to_shares
from crowdlens.wordle.crowd.simulator.features import is_letter_feature

_SCALED_TURNS = np.linspace(-1, 1, 6)
TURN_BASIS = np.array(
    [np.ones(6), 0.7 * _SCALED_TURNS, 0.4 * (2 * _SCALED_TURNS**2 - 1), 2 * (_SCALED_TURNS == -1)]
)
"""Basis functions of the turn, shaped (4, 6): constant, linear, quadratic and first turn only."""

DAYS_PER_MONTH = 30
MAX_KNOT_INTERVALS = 48

# Prior standard deviations, in log odds.
LEVEL_SD = 0.2
MONTHLY_DRIFT_SD = 0.04
FEATURE_EFFECT_SD = 0.03


def to_day_numbers(dates: ArrayLike | Sequence[datetime.date]) -> Ints:
    """Return ``dates`` as days since 1970-01-01."""
    return np.asarray(dates, "datetime64[D]").astype(np.int64)


@dataclass(frozen=True, eq=False)
class HazardCalibration:
    """The terms added to the simulated log odds of solving at each turn.

    Attributes
    ----------
    knots, level
        Day numbers, and the level at each, shaped (knots, 6). The level is linear between knots
        and constant outside them.
    effects
        Each word feature's coefficients, shaped (features, 6).
    """

    knots: Ints
    level: Floats
    effects: Floats

    def apply(self, simulated_shares: Floats, features: Floats, days: Ints) -> Floats:
        """Return ``to_shares(to_hazards(simulated_shares) + level(days) + features @ effects)``.

        ``simulated_shares`` and the result are shaped (days, 7), and ``features`` (days, features).
        """
        level = np.column_stack(
            [np.interp(days, self.knots, turn_level) for turn_level in self.level.T]
        )
        return to_shares(to_hazards(simulated_shares) + level + features @ self.effects)


class CalibrationBasis:
    """A linear map to calibrations from coefficients with independent standard normal priors.

    The level is a random walk backward in time from the last day.
    """

    def __init__(self, days: Ints, features: Floats, feature_names: list[str]) -> None:
        span_days = max(days.max() - days.min(), 1)
        interval_count = min(-(-span_days // DAYS_PER_MONTH), MAX_KNOT_INTERVALS)
        self._knots = (
            np.linspace(days.max() - span_days, days.max(), interval_count + 1).round().astype(int)
        )
        step_sd = MONTHLY_DRIFT_SD * np.sqrt(span_days / interval_count / DAYS_PER_MONTH)
        self._level_basis = np.triu(np.full((interval_count + 1, interval_count + 1), step_sd))
        self._level_basis[:, -1] = LEVEL_SD
        is_included = [not is_letter_feature(name) for name in feature_names]
        self._effect_basis = FEATURE_EFFECT_SD * np.eye(len(feature_names))[:, is_included]

        levels = [np.interp(days, self._knots, column) for column in self._level_basis.T]
        self._design_matrix = np.column_stack([*levels, features @ self._effect_basis])

    def compute_jacobian(self) -> Floats:
        """Return the Jacobian of each day's log odds, shaped (days, 6, coefficients)."""
        return np.einsum("dc,st->dtcs", self._design_matrix, TURN_BASIS).reshape(
            len(self._design_matrix), 6, -1
        )

    def build_calibration(self, coefficients: Floats) -> HazardCalibration:
        """Return the calibration with these ``coefficients``."""
        level, effects = np.split(
            coefficients.reshape(-1, len(TURN_BASIS)) @ TURN_BASIS, [len(self._knots)]
        )
        return HazardCalibration(
            self._knots, self._level_basis @ level, self._effect_basis @ effects
        )
