import numpy as np
import pytest
from scipy.stats import multivariate_normal

from crowdlens.votes.contest import read_contest
from crowdlens.votes.inference.joint import Joint
from crowdlens.votes.inference.joint.cache import create_cache
from crowdlens.votes.inference.joint.stretch import _stretch_popularity
from crowdlens.votes.inference.predictors import build_predictors
from crowdlens.votes.rules import Rules
from crowdlens.votes.simulation import simulate_show
from tests.votes import oracle

POWER = 1.05


@pytest.fixture(params=[0.3, 0.5, 0.7])
def chain(request):
    rules = Rules(judges_weight=request.param)
    contest = read_contest(simulate_show(3, 9, rules=rules, seed=2), rules)
    terms, rng = build_predictors(contest, contest.prior), np.random.default_rng(0)
    model, chains, _ = Joint()._initialize_chains(contest, contest.prior, terms, rng)
    return contest, model, chains[0][0]


def stretch_state(model, state, power):
    log_popularity, votes = np.empty((2, len(state.log_popularity)))
    log_ratio = _stretch_popularity(
        model, state, create_cache(model, state), power, log_popularity, votes
    )
    scales = state.parameters + np.log(power) * (np.arange(6) < 3)
    stretched = state._replace(
        log_popularity=log_popularity, parameters=scales, effects=power * state.effects
    )
    return stretched, log_ratio


def compute_log_prior(contest, model, state):
    level, drift, noise = np.exp(2 * state.parameters[:3])
    residual, total = state.log_popularity - create_cache(model, state).mean, 0.0
    for contestant in np.unique(contest.contestant_indices):
        path = residual[contest.contestant_indices == contestant]
        steps = np.arange(len(path))
        covariance = level + drift * np.minimum.outer(steps, steps) + noise * np.eye(len(path))
        total += multivariate_normal(cov=covariance).logpdf(path)
    return total


def test_the_reciprocal_power_inverts_a_stretch(chain):
    _, model, state = chain
    stretched, log_ratio = stretch_state(model, state, POWER)
    restored, inverse_log_ratio = stretch_state(model, stretched, 1 / POWER)
    assert stretched.log_popularity != pytest.approx(POWER * state.log_popularity)
    assert restored.log_popularity == pytest.approx(state.log_popularity)
    assert log_ratio == pytest.approx(-inverse_log_ratio)


def test_the_log_ratio_matches_the_prior_with_a_numerical_jacobian(chain):
    contest, model, state = chain
    stretched, log_ratio = stretch_state(model, state, POWER)
    perturbed = [
        stretch_state(
            model, state._replace(log_popularity=state.log_popularity + perturbation), POWER
        )[0].log_popularity
        for perturbation in 1e-7 * np.eye(len(state.log_popularity))
    ]
    log_jacobian = np.linalg.slogdet((perturbed - stretched.log_popularity) / 1e-7)[1]
    expected = (
        compute_log_prior(contest, model, stretched)
        - compute_log_prior(contest, model, state)
        + log_jacobian
    )
    assert log_ratio == pytest.approx(expected, abs=1e-4)


def test_a_stretch_preserves_every_elimination(chain):
    contest, model, state = chain
    votes = np.exp(stretch_state(model, state, 0.3)[0].log_popularity)
    for week in (week for week in contest.weeks if week.elimination_count):
        shares = votes[None, week.rows] / votes[week.rows].sum()
        weight = week.rule.judges_weight
        ranks = oracle.rank_totals(contest.scores[week.rows], shares, by_rank=False, weight=weight)
        assert oracle.matches_outcomes(ranks, contest.outcomes[week.rows], save=0).all()
