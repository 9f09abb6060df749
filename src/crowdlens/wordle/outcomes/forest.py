"""A grid-searched random forest on word frequency, letter frequency and a repeated letter."""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import check_range
from crowdlens.core.parallel import parallel_map
from crowdlens.wordle.lexicon.attributes import compute_published_attributes
from crowdlens.wordle.outcomes.forest_search import Hyperparameters, cross_validate_grid
from crowdlens.wordle.outcomes.protocol import OutcomeForecast
from crowdlens.wordle.outcomes.shares import bootstrap_forecast, shares_of, with_shares

MIN_DAYS = 20


@dataclass(frozen=True, kw_only=True)
class Forest:
    """A random forest whose intervals come from resampling the out-of-bag residuals.

    Attributes
    ----------
    trees, depth, leaf, split
        The grids of scikit-learn's ``n_estimators``, ``max_depth``, ``min_samples_leaf`` and
        ``min_samples_split``. The search is skipped if each has one value.
    folds
        The number of cross-validation folds.
    language
        The words' language; by default that of the data.
    """

    trees: tuple[int, ...] = (100, 200)
    depth: tuple[int, ...] = (5, 10)
    leaf: tuple[int, ...] = (1, 2)
    split: tuple[int, ...] = (2, 10)
    folds: int = 5
    language: str | None = None

    def __post_init__(self) -> None:
        check_range("folds", self.folds, 2, 10)
        for name, minimum in (("trees", 20), ("depth", 1), ("leaf", 1), ("split", 2)):
            for value in np.atleast_1d(getattr(self, name)):
                check_range(name, value, minimum, 5000)

    def fit(self, days: pd.DataFrame, *, rng: np.random.Generator) -> FittedForest:
        features, shares = self._build_training_data(days)
        return self._search_and_fit(features, shares, int(rng.integers(2**31)))

    def compute_nested_residuals(
        self, days: pd.DataFrame, *, seed: int, jobs: int | None
    ) -> Floats:
        """Return the residuals of nested cross-validation, shaped (days, 7).

        The grid search and the fit both exclude the fold that is predicted.
        """
        features, shares = self._build_training_data(days)
        folds = list(KFold(self.folds).split(features))
        predict_fold = partial(self._predict_fold, features, shares, seed)
        label = "Cross-validating the forest"
        return shares - np.vstack(
            parallel_map(predict_fold, folds, label=label, jobs=jobs, processes=True)
        )

    def _build_training_data(self, days: pd.DataFrame) -> tuple[Floats, Floats]:
        """Return the word features, shaped (days, 3), and the shares, shaped (days, 7)."""
        days = with_shares(days, needed=MIN_DAYS, also=("word",))
        attributes = compute_published_attributes(days["word"], self.language or "en")
        return attributes.to_numpy(float), shares_of(days)

    def _predict_fold(self, features: Floats, shares: Floats, seed: int, fold: tuple) -> Floats:
        train_indices, test_indices = fold
        fitted = self._search_and_fit(features[train_indices], shares[train_indices], seed)
        return fitted.regressor.predict(features[test_indices])

    def _search_and_fit(self, features: Floats, shares: Floats, seed: int) -> FittedForest:
        """Select the hyperparameters with the lowest cross-validated error, and refit."""
        axes = (
            np.atleast_1d(axis).tolist() for axis in (self.trees, self.depth, self.leaf, self.split)
        )
        grid = [Hyperparameters(*point) for point in product(*axes)]
        best = grid[0]
        if len(grid) > 1:
            errors = cross_validate_grid(features, shares, grid, fold_count=self.folds, seed=seed)
            best = min(grid, key=errors.__getitem__)
        regressor = best.build_regressor(seed, oob_score=True).fit(features, shares)
        return FittedForest(regressor, best, features, shares, self.language or "en")


@dataclass(frozen=True)
class FittedForest:
    """The forest with the selected hyperparameters, and its training data."""

    regressor: RandomForestRegressor
    hyperparameters: Hyperparameters
    features: Floats
    shares: Floats
    language: str

    def forecast(
        self, schedule: pd.DataFrame, *, draws: int, rng: np.random.Generator
    ) -> OutcomeForecast:
        features = compute_published_attributes(schedule["word"], self.language).to_numpy(float)
        residuals = self.shares - self.regressor.oob_prediction_
        return bootstrap_forecast(self.regressor.predict(features), residuals, draws, rng)
