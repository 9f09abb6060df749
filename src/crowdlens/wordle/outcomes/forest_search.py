"""Cross-validated grid search for the random forest, sharing trees between grid points."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeRegressor

from crowdlens.core.arrays import Floats
from crowdlens.core.progress import track_progress


class Hyperparameters(NamedTuple):
    """One point of the grid."""

    trees: int
    depth: int
    leaf: int
    split: int

    @property
    def tree_options(self) -> dict[str, int | str]:
        """The keyword arguments of scikit-learn's ``DecisionTreeRegressor``."""
        return {
            "max_depth": self.depth,
            "min_samples_leaf": self.leaf,
            "min_samples_split": self.split,
            "max_features": "sqrt",
        }

    def build_regressor(self, seed: int, *, oob_score: bool = False) -> RandomForestRegressor:
        """Return an unfitted forest with these hyperparameters."""
        return RandomForestRegressor(
            self.trees, **self.tree_options, oob_score=oob_score, random_state=seed
        )


class _BootstrapSample(NamedTuple):
    """One tree's seed, and the multiplicity of each row in its bootstrap sample."""

    seed: int
    weights: Floats


# scikit-learn's parameter validation takes longer per tree than fitting the tree.
@config_context(skip_parameter_validation=True, assume_finite=True)
def cross_validate_grid(
    features: Floats, shares: Floats, grid: list[Hyperparameters], *, fold_count: int, seed: int
) -> dict[Hyperparameters, float]:
    """Return the cross-validated sum of squared errors at each point of ``grid``.

    ``features`` is shaped (days, features) and ``shares`` (days, 7). With the same ``seed``, a
    smaller forest is a prefix of a larger one, so only the largest forests are fitted.
    """
    errors = dict.fromkeys(grid, 0.0)
    max_tree_count = max(hyperparameters.trees for hyperparameters in grid)
    largest_forests = dict.fromkeys(
        hyperparameters._replace(trees=max_tree_count) for hyperparameters in grid
    )
    features = features.astype(np.float32)
    get_samples = cache(partial(_draw_bootstrap_samples, max_tree_count, seed))
    with track_progress("Searching forests", fold_count * len(largest_forests)) as advance:
        for train_indices, test_indices in KFold(fold_count).split(features):
            samples = get_samples(len(train_indices))
            for hyperparameters in largest_forests:
                predictions = _predict_per_tree(
                    hyperparameters,
                    samples,
                    features[train_indices],
                    shares[train_indices],
                    features[test_indices],
                )
                for tree_count, prediction_sum in enumerate(accumulate(predictions), start=1):
                    if (prefix := hyperparameters._replace(trees=tree_count)) in errors:
                        errors[prefix] += np.sum(
                            (prediction_sum / tree_count - shares[test_indices]) ** 2
                        )
                advance()
    return errors


def _draw_bootstrap_samples(tree_count: int, seed: int, row_count: int) -> list[_BootstrapSample]:
    """Return the seed and bootstrap sample of each tree of a ``RandomForestRegressor``.

    They depend only on these arguments, so a forest fitted to zeros reproduces them.
    """
    forest = RandomForestRegressor(tree_count, random_state=seed)
    forest.fit(np.zeros((row_count, 1)), np.zeros(row_count))
    return [
        _BootstrapSample(
            tree.random_state, np.bincount(row_indices, minlength=row_count).astype(float)
        )
        for tree, row_indices in zip(forest.estimators_, forest.estimators_samples_, strict=True)
    ]


def _predict_per_tree(
    hyperparameters: Hyperparameters,
    samples: list[_BootstrapSample],
    features: Floats,
    shares: Floats,
    test_features: Floats,
) -> Iterator[Floats]:
    """Fit one tree per bootstrap sample, and yield its predictions for ``test_features``.

    Constructing estimators and random generators dominates a forest's run time, so one of each is
    reused.
    """
    random_state = np.random.RandomState()
    tree = DecisionTreeRegressor(**hyperparameters.tree_options, random_state=random_state)
    for sample in samples:
        random_state.seed(sample.seed)
        tree.fit(features, shares, sample_weight=sample.weights, check_input=False)
        yield tree.predict(test_features, check_input=False)
