import arviz
import numpy as np
import pytest
from scipy.signal import lfilter

from crowdlens.core.stats.convergence import compute_ess_and_r_hat
from crowdlens.core.stats.intervals import compute_crps, compute_interval, compute_interval_score


@pytest.mark.parametrize("length", [200, 301])
def test_diagnostics_match_arviz(length):
    noise = np.random.default_rng(0).normal(size=(5, 4, length))
    chains = [
        lfilter([1], [1, -r], x) for r, x in zip([0, 0.5, 0.9, -0.4, 0.3], noise, strict=True)
    ]
    chains[0] = chains[0] * np.array([1, 1, 1, 3])[:, None]
    chains[4] = np.exp(chains[4] + np.array([0, 0, 0, 0.4])[:, None])
    ess, r_hat = compute_ess_and_r_hat(np.stack(chains, axis=-1))
    assert ess == pytest.approx([float(arviz.ess(x)) for x in chains], rel=0.02)
    assert r_hat == pytest.approx([float(arviz.rhat(x)) for x in chains], abs=1e-4)


@pytest.mark.parametrize("shape", [(1,), (50,), (33, 4), (20, 2, 3)])
def test_intervals_match_numpy(shape):
    draws = np.random.default_rng(0).normal(size=shape)
    original = draws.copy()
    assert np.array(compute_interval(draws, 0.8)) == pytest.approx(
        np.quantile(draws, [0.1, 0.9], axis=0)
    )
    assert (draws == original).all()


def test_crps_matches_its_definition():
    draws, truth = np.random.default_rng(0).integers(9, size=(40, 3)), np.array([-1, 4, 8.5])
    pairwise_distance = np.abs(draws[:, None] - draws[None]).mean(axis=(0, 1))
    assert compute_crps(truth, draws) == pytest.approx(
        np.abs(draws - truth).mean(axis=0) - pairwise_distance / 2
    )


def test_interval_score_matches_known_values():
    scores = compute_interval_score(np.array([0.0, 2, 4]), np.ones(3), np.full(3, 3.0), 0.9)
    assert scores == pytest.approx([22, 2, 22])


def test_tied_draws_share_their_average_rank_as_in_arviz():
    noise = lfilter([1], [1, -0.6], np.random.default_rng(0).normal(size=(4, 400)))
    chains = [noise.round(), (noise > 1).astype(float), np.maximum(noise, 0)]
    ess, r_hat = compute_ess_and_r_hat(np.stack(chains, axis=-1))
    assert ess == pytest.approx([float(arviz.ess(x)) for x in chains], rel=0.02)
    assert r_hat == pytest.approx([float(arviz.rhat(x)) for x in chains], abs=1e-4)
