"""Rank-normalised split R-hat and bulk effective sample size (ESS).

The estimators are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021),
"Rank-normalization, folding, and localization", Bayesian Analysis 16(2). They match ArviZ's, and
are compiled because samplers evaluate them for thousands of quantities between batches.
"""

import math
from statistics import NormalDist

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.compiled import vector_kernel
from crowdlens.core.parallel import parallel_map

_BLOCK_SIZE = 256


def compute_ess_and_r_hat(draws: Floats, *, jobs: int | None = None) -> tuple[Floats, Floats]:
    """Return the bulk ESS and the R-hat of each quantity, both of shape (quantities,).

    ``draws`` has shape (chains, draws, quantities). R-hat is the larger of the values for the draws
    and for their absolute deviations from the median. A constant has full ESS and R-hat 1.
    """
    chain_count, length, quantity_count = draws.shape
    split_length = length // 2
    if length % 2:
        draws = np.delete(draws, split_length, axis=1)
    flat, sample_size = (
        draws.reshape(2 * chain_count * split_length, quantity_count),
        2 * chain_count * split_length,
    )
    normal = NormalDist()
    # Indexed by twice the 0-based rank, because tied values share the average of their ranks.
    ranks = np.arange(2 * sample_size - 1) / 2
    z_of_rank = np.array([normal.inv_cdf((rank + 0.625) / (sample_size + 0.25)) for rank in ranks])
    blocks = [
        flat[:, start : start + _BLOCK_SIZE] for start in range(0, quantity_count, _BLOCK_SIZE)
    ]
    tasks = [(block, z_of_rank, split_length) for block in blocks]
    parts = parallel_map(_diagnose_block, tasks, label="Checking convergence", jobs=jobs)
    ess, r_hat = np.concatenate(parts, axis=1)
    return ess, r_hat


def _diagnose_block(task: tuple[Floats, Floats, int]) -> Floats:
    block, z_of_rank, split_length = task
    values = np.ascontiguousarray(block.T, dtype=float)
    return _compute_diagnostics(values, values.argsort(axis=1), z_of_rank, split_length)


@vector_kernel
def _compute_diagnostics(
    values: Floats, order: Ints, z_of_rank: Floats, split_length: int
) -> Floats:
    """Return ESS and R-hat, shape (2, quantities), of ``values``, shape (quantities, draws).

    Each row concatenates split chains of ``split_length`` draws, and ``order`` is its argsort.
    """
    quantity_count, sample_size = values.shape
    result, z = np.empty((2, quantity_count)), np.empty(sample_size)
    distance, by_distance = np.empty(sample_size), np.empty(sample_size, order.dtype)
    for q in range(quantity_count):
        value, by_rank = values[q], order[q]
        if value[by_rank[0]] == value[by_rank[-1]]:
            result[0, q], result[1, q] = sample_size, 1.0
            continue
        _normalize_ranks(value, by_rank, z_of_rank, z)
        within, pooled = _compute_variances(z.reshape(-1, split_length))
        result[0, q] = _compute_ess(z.reshape(-1, split_length), within, pooled)

        # Rank the distances from the median by merging the two tails, farthest first.
        median = (value[by_rank[sample_size // 2 - 1]] + value[by_rank[sample_size // 2]]) / 2
        for index in range(sample_size):
            distance[index] = abs(value[index] - median)
        low, high = 0, sample_size - 1
        for rank in range(sample_size - 1, -1, -1):
            upper = int(distance[by_rank[high]] > distance[by_rank[low]])
            by_distance[rank] = by_rank[low + upper * (high - low)]
            low, high = low + 1 - upper, high - upper
        _normalize_ranks(distance, by_distance, z_of_rank, z)
        folded_within, folded_pooled = _compute_variances(z.reshape(-1, split_length))
        result[1, q] = math.sqrt(max(pooled / within, folded_pooled / folded_within))
    return result


@vector_kernel
def _normalize_ranks(values: Floats, order: Ints, z_of_rank: Floats, z: Floats) -> None:
    """Fill ``z`` with the normal score of each value's average rank. ``order`` sorts ``values``."""
    first = 0
    for last in range(len(order)):
        if last + 1 == len(order) or values[order[last + 1]] != values[order[last]]:
            for rank in range(first, last + 1):
                z[order[rank]] = z_of_rank[first + last]
            first = last + 1


@vector_kernel
def _compute_variances(z: Floats) -> tuple[float, float]:
    """Centre ``z``, shape (chains, N), in place. Return ``W`` and ``W (N - 1) / N + B / N``.

    ``W`` is the within-chain variance, and ``B / N`` the variance of the chain means.
    """
    chain_count, length = z.shape
    means, sum_of_squares = np.empty(chain_count), 0.0
    for chain in range(chain_count):
        mean = means[chain] = z[chain].mean()
        for t in range(length):
            z[chain, t] -= mean
            sum_of_squares += z[chain, t] ** 2
    within = sum_of_squares / (chain_count * (length - 1))
    return within, within * (length - 1) / length + means.var() * chain_count / (chain_count - 1)


@vector_kernel
def _compute_autocorrelation(z: Floats, lag: int, within: float, pooled: float) -> float:
    """Return ``1 - (within - mean autocovariance at lag) / pooled`` for centred chains ``z``."""
    total = 0.0
    for chain in range(len(z)):
        leading, lagged = z[chain, : z.shape[1] - lag], z[chain, lag:]
        for t in range(len(lagged)):
            total += leading[t] * lagged[t]
    return 1 - (within - total / z.size) / pooled


@vector_kernel
def _compute_ess(z: Floats, within: float, pooled: float) -> float:
    """Return ``z.size / tau``, with ``tau`` from Geyer's (1992) initial monotone sequence."""
    even_term, pair_sum = 1.0, 1 + _compute_autocorrelation(z, 1, within, pooled)
    total, monotone_bound, lag = 0.0, math.inf, 2
    while pair_sum > 0 and lag < z.shape[1] - 2:
        monotone_bound = min(pair_sum, monotone_bound)
        total += monotone_bound
        even_term = _compute_autocorrelation(z, lag, within, pooled)
        pair_sum = even_term + _compute_autocorrelation(z, lag + 1, within, pooled)
        lag += 2
    return z.size / max(2 * total - 1 + max(even_term, 0.0), 1 / math.log10(z.size))
