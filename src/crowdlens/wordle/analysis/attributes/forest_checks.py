"""Diagnostics of the published random forest: importances, noise sensitivity and errors."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.wordle.lexicon.attributes import ATTRIBUTES

if TYPE_CHECKING:
    from crowdlens.wordle.outcomes.forest import FittedForest

FEATURE_NAMES = tuple(ATTRIBUTES)[:3]
NOISE_SCALES = (0.05, 0.1, 0.25, 0.5)


def get_importances(forest: FittedForest) -> pd.DataFrame:
    """Return each feature's impurity-based importance: its share of the variance reduction."""
    return pd.DataFrame(
        {"attribute": FEATURE_NAMES, "importance": forest.regressor.feature_importances_}
    )


def measure_noise_sensitivity(forest: FittedForest, rng: np.random.Generator) -> pd.DataFrame:
    """Return the mean absolute ``shift`` of the predictions under Gaussian noise in one feature.

    ``shift`` is in percentage points, and ``noise`` in standard deviations of that feature.
    """
    baseline, rows = forest.regressor.predict(forest.features), []
    for column, name in enumerate(FEATURE_NAMES[:2]):
        for scale in NOISE_SCALES:
            noisy = forest.features.copy()
            noisy[:, column] += rng.normal(0, scale * noisy[:, column].std(), len(noisy))
            rows.append((name, scale, np.abs(forest.regressor.predict(noisy) - baseline).mean()))
    return pd.DataFrame(rows, columns=["attribute", "noise", "shift"])


def summarize_residuals(forest: FittedForest, nested_residuals: Floats) -> pd.DataFrame:
    """Return the MSE and MAE of the in-sample residuals and of ``nested_residuals``."""
    residuals = {
        "in-sample": forest.shares - forest.regressor.predict(forest.features),
        "cross-validated": nested_residuals,
    }
    return pd.DataFrame(
        {"days": evaluation, "mse": np.mean(values**2), "mae": np.abs(values).mean()}
        | forest.hyperparameters._asdict()
        for evaluation, values in residuals.items()
    )
