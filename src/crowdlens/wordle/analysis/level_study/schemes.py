"""A common interface to the default levels and the two published clusterings, and its scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.analysis.clusterings import cluster_by_distribution, cluster_by_rate
from crowdlens.wordle.difficulty import LEVELS, DifficultyLevels
from crowdlens.wordle.outcomes.protocol import OutcomeForecast
from crowdlens.wordle.outcomes.shares import compute_mean_guesses, shares_of


@dataclass(frozen=True)
class Scheme:
    """A classifier of distributions, shaped (days, 7), into level indices; 0 is the easiest."""

    names: tuple[str, ...]
    classify: Callable[[Floats], Ints]
    silhouette: float = np.nan


def fit_schemes(days: pd.DataFrame, seed: int) -> dict[str, Scheme]:
    """Fit each scheme's thresholds or clusters to ``days``, which has no missing shares."""
    shares = shares_of(days)
    default_levels = DifficultyLevels.from_mean_guesses(compute_mean_guesses(shares))
    rate_clustering = cluster_by_rate(shares, seed=seed)
    distribution_clustering = cluster_by_distribution(shares, seed=seed)
    return {
        "default": Scheme(
            LEVELS, lambda shares: default_levels.classify_guesses(compute_mean_guesses(shares))
        ),
        "rate": Scheme(LEVELS, rate_clustering.classify, rate_clustering.silhouette),
        "distribution": Scheme(
            LEVELS[1:], distribution_clustering.classify, distribution_clustering.silhouette
        ),
    }


def classify_days(scheme: Scheme, actual: Floats, forecast: OutcomeForecast) -> pd.DataFrame:
    """Return the level of each day's observed distribution and of its forecast, from 1.

    ``brier`` is ``sum((probability - indicator) ** 2)`` over levels, where the probabilities are
    the levels' frequencies in ``forecast.draws``.
    """
    level_count, actual_indices = len(scheme.names), scheme.classify(actual)
    draw_indices = np.array([scheme.classify(draw) for draw in forecast.draws])
    probabilities = np.eye(level_count)[draw_indices].mean(axis=0)
    return pd.DataFrame(
        {
            "actual": actual_indices + 1,
            "predicted": scheme.classify(forecast.mean) + 1,
            "brier": ((probabilities - np.eye(level_count)[actual_indices]) ** 2).sum(axis=1),
            "actual_guesses": compute_mean_guesses(actual),
            "predicted_guesses": compute_mean_guesses(forecast.mean),
        }
    )


def summarize_accuracy(days: pd.DataFrame) -> dict[str, float]:
    """Summarise the output of ``classify_days``. Spearman's correlation is of mean guesses."""
    distances = (days["actual"] - days["predicted"]).abs()
    guesses = days[["actual_guesses", "predicted_guesses"]]
    return {
        "days": len(days),
        "accuracy": (distances == 0).mean(),
        "within_one": (distances <= 1).mean(),
        "brier": days["brier"].mean(),
        "spearman": guesses.corr("spearman").iloc[0, 1],
    }


def compute_confusion_counts(days: pd.DataFrame, level_count: int) -> pd.Series:
    """Count the days with each pair of actual and predicted level."""
    from sklearn.metrics import confusion_matrix

    levels = range(1, level_count + 1)
    counts = confusion_matrix(days["actual"], days["predicted"], labels=levels)
    pairs = pd.MultiIndex.from_product([levels] * 2, names=["actual", "predicted"])
    return pd.Series(counts.ravel(), pairs, name="days")


def compute_level_scores(counts: pd.Series) -> pd.DataFrame:
    """Return each level's one-vs-rest precision, recall and accuracy from confusion ``counts``."""
    actual, predicted = (counts.groupby(axis_name).sum() for axis_name in ("actual", "predicted"))
    true_positives = np.diag(counts.unstack())
    scores = {
        "days": actual,
        "precision": true_positives / predicted,
        "recall": true_positives / actual,
        "accuracy": 1 - (actual + predicted - 2 * true_positives) / counts.sum(),
    }
    return pd.DataFrame(scores).rename_axis("level")
