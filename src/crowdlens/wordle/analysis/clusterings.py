"""The two published k-means clusterings of days by difficulty."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.errors import InputError
from crowdlens.wordle.outcomes.shares import compute_mean_guesses, normalize_shares

SILHOUETTE_SAMPLE_SIZE = 5000


@dataclass(frozen=True)
class Clustering:
    """Clusters of distributions, ordered from easy to hard.

    Attributes
    ----------
    compute_features
        Maps percentages, shaped (days, 7), to the feature space that was clustered.
    centres
        Each cluster's centre, shaped (clusters, features).
    silhouette
        The mean silhouette coefficient.
    """

    compute_features: Callable[[Floats], Floats]
    centres: Floats
    silhouette: float

    def classify(self, shares: Floats) -> Ints:
        """Return the index of each distribution's nearest cluster; 0 is the easiest."""
        return np.linalg.norm(self.compute_features(shares)[:, None] - self.centres, axis=2).argmin(
            axis=1
        )


def compute_difficulty_rate(shares: Floats, reference: Floats) -> Floats:
    """Return the average of the solvers' mean guesses and the failure rate, each min-max scaled.

    ``shares`` and ``reference`` are shaped (days, 7). The minima and maxima are those of
    ``reference``, on which the rate is therefore from 0 to 1.
    """
    reference_values = _compute_rate_components(reference)
    value_range = np.ptp(reference_values, axis=0)
    scaled = (_compute_rate_components(shares) - reference_values.min(axis=0)) / np.where(
        value_range > 0, value_range, 1
    )
    return scaled.mean(axis=1)


def cluster_by_rate(shares: Floats, *, seed: int = 0) -> Clustering:
    """Return five levels, by k-means++ on the difficulty rate."""
    compute_features = partial(_compute_rate_feature, shares)
    return _fit_clustering(
        shares, compute_features, compute_difficulty_rate(shares, shares), 5, seed
    )


def cluster_by_distribution(shares: Floats, *, seed: int = 0) -> Clustering:
    """Return four classes, by k-means on the seven standardised shares."""
    return _fit_clustering(
        shares, partial(_standardize_shares, shares), compute_mean_guesses(shares), 4, seed
    )


def _compute_rate_components(shares: Floats) -> Floats:
    """Return the solvers' mean guesses and the failure percentage, shaped (days, 2)."""
    solver_guesses = normalize_shares(shares[:, :6]) @ np.arange(1, 7) / 100
    return np.column_stack([solver_guesses, normalize_shares(shares)[:, 6]])


def _compute_rate_feature(reference: Floats, shares: Floats) -> Floats:
    return compute_difficulty_rate(shares, reference)[:, None]


def _standardize_shares(reference: Floats, shares: Floats) -> Floats:
    """Return z-scores of ``shares`` relative to ``reference``; 0 for a constant outcome."""
    reference_shares = normalize_shares(reference)
    sd = reference_shares.std(axis=0)
    return (normalize_shares(shares) - reference_shares.mean(axis=0)) / np.where(
        sd > 1e-9, sd, np.inf
    )


def _fit_clustering(
    shares: Floats,
    compute_features: Callable[[Floats], Floats],
    difficulty: Floats,
    cluster_count: int,
    seed: int,
) -> Clustering:
    """Run k-means on the features of ``shares``, and sort the clusters by mean ``difficulty``."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score
    from threadpoolctl import threadpool_limits

    points, random_state = compute_features(shares), seed % 2**32
    if len(np.unique(points, axis=0)) <= cluster_count:
        raise InputError(
            f"{cluster_count} clusters need at least {cluster_count + 1} days with "
            "different results."
        )
    # With so few points, OpenMP synchronisation dominates, and takes seconds on busy cores.
    with threadpool_limits(1, user_api="openmp"):
        kmeans = KMeans(cluster_count, init="k-means++", n_init=10, random_state=random_state).fit(
            points
        )
    order = np.argsort(np.bincount(kmeans.labels_, difficulty) / np.bincount(kmeans.labels_))
    silhouette = silhouette_score(
        points, kmeans.labels_, sample_size=SILHOUETTE_SAMPLE_SIZE, random_state=random_state
    )
    return Clustering(compute_features, kmeans.cluster_centers_[order], float(silhouette))
